//! `branch list`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::service::checkpoints::{self, BranchList};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::branches;

/// List every line of reasoning
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state branch list")]
pub(crate) struct List {}

impl Command for List {
    type Reply = BranchList;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<BranchList> {
        context.coordinate(Purpose::Read, checkpoints::branches)
    }

    fn text(&self, reply: &BranchList) -> String {
        branches(reply)
    }
}
