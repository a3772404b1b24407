//! `fork`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::model::{BranchName, IdPrefix};
use project_state_coordination::service::checkpoints::{self, Forked};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::markdown::inline;

/// Start a line of reasoning from a checkpoint
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state fork 3f9a1c2 --branch try-postgres")]
pub(crate) struct Fork {
    /// The checkpoint to start from
    checkpoint: IdPrefix,
    /// The line's name; one that exists is joined [default: branch-YYYY-MM-DD]
    #[arg(long, value_name = "NAME")]
    branch: Option<BranchName>,
}

impl Command for Fork {
    type Reply = Forked;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Forked> {
        context.coordinate(Purpose::Write, |here| checkpoints::fork(here, &self.checkpoint, self.branch.as_ref()))
    }

    fn text(&self, reply: &Forked) -> String {
        let (verb, branch) = (if reply.joined { "Joined" } else { "Started" }, &reply.branch_name);
        let at = reply.parent_commit_id.as_ref().map_or("nothing", |id| id.short());
        inline(&format!(
            "{verb} the line of reasoning {branch} at {at}; write to it with `checkpoint create --branch {branch}`."
        ))
    }
}
