//! `answer`. It is a person's command, so no tool has it.

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::model::{Agent, NoteText};
use project_state_coordination::service::waiting::{self, Released};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::released;

/// Answer an agent's question, and free its task
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state answer T013 'Use pence'")]
pub(crate) struct Answer {
    /// The task, as `standup` names it
    task: String,
    /// The answer, which every later work order for the task has
    #[arg(allow_hyphen_values = true)]
    text: NoteText,
    /// Who answers [default: PROJECT_STATE_AGENT]
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
}

impl Command for Answer {
    type Reply = Released;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Released> {
        context.coordinate(Purpose::Write, |here| waiting::answer(here, &self.task, &self.text, self.agent.as_ref()))
    }

    fn text(&self, reply: &Released) -> String {
        released(reply)
    }
}
