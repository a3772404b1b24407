//! `checkpoint create`

use std::path::{Path, PathBuf};

use clap::Args;
use project_state_base::{Result, Timestamp};
use project_state_coordination::model::{Agent, BranchName, IdPrefix, Message, Sentence};
use project_state_coordination::service::checkpoints::{self, CheckpointView};
use project_state_coordination::{CheckpointDraft, Purpose, TaskDraft};
use serde_json::{Map, Value};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::headline;
use crate::text::markdown::inline;

/// Record a turning point, from flags or from JSON on standard input. What is left out is carried over
#[derive(Debug, Args)]
#[command(
    after_help = "Example: project-state checkpoint create -m 'Fares round per leg' --add-decision 'Store pence'"
)]
pub(crate) struct Create {
    /// Read the checkpoint from this JSON file, or - for standard input [default without --message: -]
    #[arg(long, value_name = "PATH")]
    from_json: Option<PathBuf>,
    /// What happened, in one line
    #[arg(short, long)]
    message: Option<Message>,
    /// What the work is for
    #[arg(long, value_name = "TEXT")]
    objective: Option<String>,
    /// Where it stands
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    /// Add a decision to the parent's; may be repeated
    #[arg(long = "add-decision", value_name = "TEXT")]
    add_decisions: Vec<String>,
    /// Drop a decision from the parent's, by its text; may be repeated
    #[arg(long = "drop-decision", value_name = "TEXT")]
    drop_decisions: Vec<String>,
    /// Add an assumption to the parent's; may be repeated
    #[arg(long = "add-assumption", value_name = "TEXT")]
    add_assumptions: Vec<String>,
    /// Drop an assumption from the parent's, by its text; may be repeated
    #[arg(long = "drop-assumption", value_name = "TEXT")]
    drop_assumptions: Vec<String>,
    /// Add an open question to the parent's; may be repeated
    #[arg(long = "add-open-question", value_name = "TEXT")]
    add_open_questions: Vec<String>,
    /// Drop an open question from the parent's, by its text; may be repeated
    #[arg(long = "drop-open-question", value_name = "TEXT")]
    drop_open_questions: Vec<String>,
    /// A decision; repeat it to give the whole list, which replaces everybody's
    #[arg(long = "decision", value_name = "TEXT")]
    decisions: Option<Vec<String>>,
    /// An assumption; repeat it to give the whole list
    #[arg(long = "assumption", value_name = "TEXT")]
    assumptions: Option<Vec<String>>,
    /// An open question; repeat it to give the whole list
    #[arg(long = "open-question", value_name = "TEXT")]
    open_questions: Option<Vec<String>>,
    /// An entity or a path that it and its new decisions are about; repeat it to give the whole list
    #[arg(long = "entity", value_name = "TEXT")]
    entities: Option<Vec<String>>,
    /// A task, added unless one has this text; may be repeated
    #[arg(long = "task", value_name = "TEXT")]
    tasks: Vec<Sentence>,
    /// Who writes it [default: PROJECT_STATE_AGENT, or the one agent with live claims from this worktree]
    #[arg(long, value_name = "NAME")]
    author_agent: Option<Agent>,
    /// The line of reasoning to write to; a new one starts at the main line's newest checkpoint
    #[arg(long, value_name = "NAME", default_value = "main")]
    branch: BranchName,
    /// Write only if this is still the line's newest checkpoint, and allow dropping others' entries
    #[arg(long, value_name = "ID")]
    parent: Option<IdPrefix>,
}

impl Command for Create {
    type Reply = CheckpointView;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<CheckpointView> {
        let draft = self.draft(context)?;
        context.coordinate(Purpose::Write, |here| {
            checkpoints::create(here, draft.clone(), &self.branch, self.parent.as_ref())
        })
    }

    fn text(&self, reply: &CheckpointView) -> String {
        inline(&format!("Checkpoint {}", headline(&reply.checkpoint.headline, Timestamp::now())))
    }

    /// The JSON can say more than the flags, such as a task's id.
    fn take_json(_: &str, arguments: &mut Map<String, Value>) -> Option<Value> {
        let flags = ["branch", "parent"].into_iter().filter_map(|flag| arguments.remove_entry(flag)).collect();
        Some(std::mem::replace(arguments, flags).into())
    }
}

impl Create {
    /// Flags outrank the JSON, and add to its tasks and edits.
    fn draft(&self, context: &Context<'_>) -> Result<CheckpointDraft> {
        let path = self.from_json.as_deref().or(self.message.is_none().then_some(Path::new("-")));
        let json: CheckpointDraft = path.map(|path| context.json_object(path)).transpose()?.unwrap_or_default();
        let joined = |given: Option<Vec<String>>, flags: &[String]| Some([&given.unwrap_or_default(), flags].concat());
        Ok(CheckpointDraft {
            message: self.message.clone().or(json.message),
            author_agent: self.author_agent.clone().or(json.author_agent),
            objective: self.objective.clone().or(json.objective),
            summary: self.summary.clone().or(json.summary),
            decisions: self.decisions.clone().or(json.decisions),
            assumptions: self.assumptions.clone().or(json.assumptions),
            open_questions: self.open_questions.clone().or(json.open_questions),
            entities: self.entities.clone().or(json.entities),
            tasks: json.tasks.into_iter().chain(self.tasks.iter().cloned().map(TaskDraft::from)).collect(),
            add_decisions: joined(json.add_decisions, &self.add_decisions),
            drop_decisions: joined(json.drop_decisions, &self.drop_decisions),
            add_assumptions: joined(json.add_assumptions, &self.add_assumptions),
            drop_assumptions: joined(json.drop_assumptions, &self.drop_assumptions),
            add_open_questions: joined(json.add_open_questions, &self.add_open_questions),
            drop_open_questions: joined(json.drop_open_questions, &self.drop_open_questions),
            ..json
        })
    }
}

#[cfg(test)]
mod tests {
    use clap::ArgAction;
    use serde_json::json;

    use super::*;

    /// A tool lists the flags, and hands them over as JSON.
    #[test]
    fn the_json_has_a_field_for_each_flag() {
        let command = Create::augment_args(clap::Command::new("create"));
        for arg in
            command.get_arguments().filter(|arg| !["branch", "parent", "from_json"].contains(&arg.get_id().as_str()))
        {
            let value = if matches!(arg.get_action(), ArgAction::Append) { json!(["a"]) } else { json!("a") };
            serde_json::from_value::<CheckpointDraft>(json!({arg.get_id().as_str(): value})).unwrap();
        }
    }
}
