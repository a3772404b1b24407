//! `claim create`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::model::{Sentence, TaskId};
use project_state_coordination::service::claiming;
use project_state_coordination::service::work_order::Claimed;

use super::flags::TermsArgs;
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::work_order::work_order;

/// Claim a named task; of several who try at once, one wins
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state claim create --agent night-shift --task-id refund-test")]
pub(crate) struct Create {
    #[command(flatten)]
    terms: TermsArgs,
    /// The task to hold
    #[arg(long, value_name = "ID")]
    task_id: Option<TaskId>,
    /// The item of the plan to hold
    #[arg(long)]
    uri: Option<String>,
    /// What you are doing; alone, it informs others but excludes nobody
    #[arg(long, value_name = "TEXT", required_unless_present_any = ["task_id", "uri"])]
    scope: Option<Sentence>,
}

impl Command for Create {
    type Reply = Claimed;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Claimed> {
        let Self { terms, task_id, uri, scope } = self;
        context.coordinate(Purpose::Write, |here| {
            claiming::named(here, &terms.terms(), task_id.as_ref(), uri.as_deref(), scope.as_deref())
        })
    }

    fn text(&self, reply: &Claimed) -> String {
        work_order(reply)
    }
}
