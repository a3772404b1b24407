//! `checkpoint list`

use clap::Args;
use project_state_base::{Result, Timestamp};
use project_state_coordination::Purpose;
use project_state_coordination::model::BranchName;
use project_state_coordination::service::checkpoints::{self, CheckpointList};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::blocks;
use crate::text::checkpoint::headline;
use crate::text::markdown::bullets;

/// List checkpoints, newest first
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state checkpoint list --branch main")]
pub(crate) struct List {
    /// Only those of this line of reasoning
    #[arg(long, value_name = "NAME")]
    branch: Option<BranchName>,
    /// List at most N [default: all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Command for List {
    type Reply = CheckpointList;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<CheckpointList> {
        context.coordinate(Purpose::Read, |here| {
            checkpoints::list(here, self.branch.as_ref(), self.limit.unwrap_or(usize::MAX))
        })
    }

    fn text(&self, reply: &CheckpointList) -> String {
        let (shown, total) = (reply.checkpoints.len(), reply.total);
        let cut = (total > shown as u64).then(|| format!("{shown} of a total of {total}; raise --limit for more."));
        let lines = reply.checkpoints.iter().map(|each| headline(each, Timestamp::now()));
        blocks([bullets(lines, if cut.is_some() { "" } else { "No checkpoints." })].into_iter().chain(cut))
    }
}
