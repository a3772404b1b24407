//! `branch close`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::model::{BranchName, Disposition};
use project_state_coordination::service::checkpoints::{self, BranchList};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::branches;

/// Take a line of reasoning out of the brief; nothing is merged or deleted
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state branch close try-postgres --disposition abandoned")]
pub(crate) struct Close {
    /// The line
    name: BranchName,
    /// integrated or abandoned; or active, to undo this
    #[arg(long, default_value = "integrated")]
    disposition: Disposition,
}

impl Command for Close {
    type Reply = BranchList;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<BranchList> {
        context.coordinate(Purpose::Write, |here| checkpoints::mark_branch(here, &self.name, self.disposition))
    }

    fn text(&self, reply: &BranchList) -> String {
        branches(reply)
    }
}
