//! `task reopen`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::model::{Agent, NoteText, Task};
use project_state_coordination::service::waiting::{self, Released};
use schemars::JsonSchema;
use serde::Serialize;

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::{released, task};
use crate::text::markdown::bullet;

/// Open a task again that is done, dropped or waiting; it may be an item of the plan
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state task reopen T013 --note 'It rounds the wrong way'")]
pub(crate) struct Reopen {
    /// The task
    id: String,
    /// What the next agent should know
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<NoteText>,
    /// Who says so [default: PROJECT_STATE_AGENT]
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
}

/// The task of the store, or the item of the plan, that was changed.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Changed {
    Task(Task),
    Item(Released),
}

impl Command for Reopen {
    type Reply = Changed;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Changed> {
        let Self { id, note, agent } = self;
        let mut it =
            context.coordinate(Purpose::Write, |here| waiting::reopen(here, id, note.as_ref(), agent.as_ref()))?;
        Ok(it.own.take().map_or(Changed::Item(it), Changed::Task))
    }

    fn text(&self, reply: &Changed) -> String {
        match reply {
            Changed::Task(own) => bullet(&task(own)),
            Changed::Item(item) => released(item),
        }
    }
}
