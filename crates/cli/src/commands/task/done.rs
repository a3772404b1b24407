//! `task done`

use clap::Args;
use project_state_base::{Error, Result};
use project_state_coordination::Purpose;
use project_state_coordination::model::TaskStatus;
use project_state_coordination::service::{tasks, waiting};

use super::reopen::Changed;
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::task;
use crate::text::markdown::bullet;

/// Mark a task or a person's step as done, or accept a closed item whose work the trunk lacks
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state task done refund-test")]
pub(crate) struct Done {
    /// The task
    id: String,
}

impl Command for Done {
    type Reply = Changed;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Changed> {
        context.coordinate(Purpose::Write, |here| match waiting::settle(here, &self.id)? {
            Some(item) => Ok(Changed::Item(item)),
            None => tasks::mark(here, &self.id.parse().map_err(Error::internal)?, TaskStatus::Done).map(Changed::Task),
        })
    }

    fn text(&self, reply: &Changed) -> String {
        match reply {
            Changed::Task(own) => bullet(&task(own)),
            Changed::Item(item) => bullet(&format!("{} counts as finished", item.task)),
        }
    }
}
