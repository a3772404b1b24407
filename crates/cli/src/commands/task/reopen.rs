//! `task reopen`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::model::{Task, TaskId, TaskStatus};
use project_state_coordination::service::tasks;

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::task;
use crate::text::markdown::bullet;

/// Open a done or dropped task again
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state task reopen refund-test")]
pub(crate) struct Reopen {
    /// The task
    id: TaskId,
}

impl Command for Reopen {
    type Reply = Task;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Task> {
        context.coordinate(Purpose::Write, |here| tasks::mark(here, &self.id, TaskStatus::Open))
    }

    fn text(&self, reply: &Task) -> String {
        bullet(&task(reply))
    }
}
