//! `task drop`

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

/// Mark a task as no longer wanted
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state task drop refund-test")]
pub(crate) struct Drop {
    /// The task
    id: TaskId,
}

impl Command for Drop {
    type Reply = Task;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Task> {
        context.coordinate(Purpose::Write, |here| tasks::mark(here, &self.id, TaskStatus::Dropped))
    }

    fn text(&self, reply: &Task) -> String {
        bullet(&task(reply))
    }
}
