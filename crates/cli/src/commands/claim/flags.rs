//! The flags that several commands about claims share.

use clap::Args;
use project_state_coordination::model::{Agent, BranchName, IdPrefix, Intent, NoteText, Ttl};
use project_state_coordination::service::claiming::Terms;
use project_state_coordination::service::ending::ClaimChange;

#[derive(Debug, Args)]
pub(super) struct TermsArgs {
    /// Who claims [default: PROJECT_STATE_AGENT, or the one agent with live claims from this worktree]
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
    /// implement, review, test, docs or investigate; `next` takes only work of this kind [default: the task's]
    #[arg(long)]
    intent: Option<Intent>,
    /// The line of reasoning that you write checkpoints to; `next` offers its tasks too
    #[arg(long, value_name = "NAME", default_value = "main")]
    branch: BranchName,
    #[command(flatten)]
    lasting: TtlArg,
}

#[derive(Debug, Args)]
pub(super) struct TtlArg {
    /// How long until others may take the work over; fractions are allowed
    #[arg(long, value_name = "HOURS", default_value = "4", allow_negative_numbers = true)]
    pub(super) ttl: Ttl,
}

#[derive(Debug, Args)]
pub(super) struct SpeakerArgs {
    /// Who is speaking [default: PROJECT_STATE_AGENT, or the one agent with live claims from this worktree]
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
    /// What the next agent should know
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<NoteText>,
}

#[derive(Debug, Args)]
pub(super) struct EndingArgs {
    /// The claim [default: your one live claim from this worktree]
    id: Option<IdPrefix>,
    #[command(flatten)]
    speaker: SpeakerArgs,
    /// End it even if it is another agent's
    #[arg(long)]
    force: bool,
}

impl TermsArgs {
    pub(super) fn terms(&self) -> Terms {
        Terms { agent: self.agent.clone(), intent: self.intent, branch: self.branch.clone(), ttl: self.lasting.ttl }
    }
}

impl SpeakerArgs {
    pub(super) fn change(&self, id: Option<&IdPrefix>) -> ClaimChange {
        ClaimChange { id: id.cloned(), agent: self.agent.clone(), note: self.note.clone(), force: false }
    }
}

impl EndingArgs {
    pub(super) fn change(&self) -> ClaimChange {
        ClaimChange { force: self.force, ..self.speaker.change(self.id.as_ref()) }
    }
}
