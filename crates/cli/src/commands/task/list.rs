//! `task list`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::model::{BranchName, TaskStatus};
use project_state_coordination::service::tasks::{self, TaskList};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::live_task;

/// List tasks in the order in which they were added
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state task list --status open")]
pub(crate) struct List {
    /// open, done or dropped
    #[arg(long)]
    status: Option<TaskStatus>,
    /// Only those of the main line of reasoning, and of this one
    #[arg(long, value_name = "NAME")]
    branch: Option<BranchName>,
}

impl Command for List {
    type Reply = TaskList;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<TaskList> {
        context.coordinate(Purpose::Read, |here| tasks::list(here, self.status, self.branch.as_ref()))
    }

    fn text(&self, reply: &TaskList) -> String {
        let lines: Vec<String> = reply.tasks.iter().map(live_task).collect();
        if lines.is_empty() { "No tasks.".into() } else { lines.join("\n") }
    }
}
