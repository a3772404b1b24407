//! `task add`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::model::{Agent, BranchName, Intent, Sentence, Task, TaskId};
use project_state_coordination::service::tasks;
use project_state_coordination::{Purpose, TaskDraft};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::task;
use crate::text::markdown::bullet;

/// Add a task; under a claim, it records which task it came from
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state task add 'Test refunds' --id refund-test --intent test")]
pub(crate) struct Add {
    /// What is to be done
    text: Sentence,
    /// What its worker needs to know
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<Sentence>,
    /// Its id [default: t-1, t-2, …]
    #[arg(long)]
    id: Option<TaskId>,
    /// implement, review, test, docs or investigate
    #[arg(long)]
    intent: Option<Intent>,
    /// Task ids, URIs or free labels, with commas between them; may be repeated
    #[arg(long, value_name = "LABELS", value_delimiter = ',')]
    blocked_by: Option<Vec<String>>,
    /// The line of reasoning that lists it
    #[arg(long, value_name = "NAME", default_value = "main")]
    branch: BranchName,
    /// Who found it [default: PROJECT_STATE_AGENT, or the one agent with live claims from this worktree]
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
}

impl Command for Add {
    type Reply = Task;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Task> {
        let draft = TaskDraft {
            id: self.id.clone(),
            description: self.description.clone(),
            intent_hint: self.intent,
            blocked_by: self.blocked_by.clone(),
            ..self.text.clone().into()
        };
        context.coordinate(Purpose::Write, |here| tasks::add(here, &draft, &self.branch, self.agent.as_ref()))
    }

    fn text(&self, reply: &Task) -> String {
        bullet(&task(reply))
    }
}
