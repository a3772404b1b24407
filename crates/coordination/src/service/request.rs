//! What can be asked, and what comes back.

use std::path::PathBuf;

use project_state_projector::query::FocusRequest;
use project_state_projector::work::WorkFilter;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    BranchList, Brief, BriefOptions, CheckpointList, CheckpointView, ClaimList, Claimed, EndedClaim, Forked,
    OtherStore, Overview, Recalled, Standup, TaskList,
};
use crate::model::{
    Agent, BranchName, Claim, Disposition, IdPrefix, Intent, Note, NoteKind, NoteText, Sentence, Since, Task, TaskId,
    TaskStatus, Ttl,
};
use crate::{CheckpointDraft, Comparison, ListEdits, TaskDraft};

/// One coordination command.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "each variant is a command, and its fields are that command's arguments")]
pub enum Request {
    CreateCheckpoint {
        draft: Box<CheckpointDraft>,
        branch: BranchName,
        parent: Option<IdPrefix>,
    },
    /// Without an id, main's head.
    ShowCheckpoint {
        id: Option<IdPrefix>,
    },
    ListCheckpoints {
        branch: Option<BranchName>,
        limit: usize,
    },
    AddNote {
        checkpoint: IdPrefix,
        text: NoteText,
        author: Agent,
        kind: NoteKind,
    },
    Fork {
        checkpoint: IdPrefix,
        branch: Option<BranchName>,
    },
    /// Each side is a branch's name or a checkpoint's id.
    Compare {
        a: String,
        b: String,
    },
    ListBranches,
    MarkBranch {
        name: BranchName,
        disposition: Disposition,
    },
    AddTask {
        draft: TaskDraft,
        branch: BranchName,
    },
    MarkTask {
        id: TaskId,
        status: TaskStatus,
    },
    ListTasks {
        status: Option<TaskStatus>,
        branch: Option<BranchName>,
    },
    CreateClaim(ClaimRequest),
    ClaimNext(Terms),
    RenewClaim {
        id: IdPrefix,
        ttl: Ttl,
    },
    FinishClaim {
        id: IdPrefix,
    },
    AbandonClaim {
        id: IdPrefix,
    },
    ListClaims {
        all: bool,
    },
    State(BriefOptions),
    Current,
    Export,
    Import {
        name: String,
        bytes: Vec<u8>,
    },
    /// `CreateCheckpoint`, with edits to the parent's lists.
    SaveCheckpoint {
        draft: Box<CheckpointDraft>,
        edits: Box<ListEdits>,
        branch: BranchName,
        parent: Option<IdPrefix>,
    },
    TakeWork(Box<TakeWork>),
    ChangeClaim(Box<ClaimChange>),
    /// `State`, for this agent.
    StateFor(BriefOptions, Agent),
    Standup(Since),
    Recall(RecallRequest),
    AdoptStore(PathBuf),
    IgnoreStore(PathBuf),
}

/// A request for work.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TakeWork {
    /// Who claims; by default whoever is speaking.
    pub agent: Option<Agent>,
    /// The kind of work; by default the task's.
    pub intent: Option<Intent>,
    /// The branch that they write checkpoints to.
    pub branch: BranchName,
    /// How long.
    pub ttl: Ttl,
    /// Which work.
    pub target: Target,
    /// The most tokens that the focus pack in the reply may have.
    pub pack_ceiling: usize,
}

/// Which work to claim.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the commands' flags")]
pub enum Target {
    /// The next that is free. With `resume`, the agent's live claim if there is one.
    Next { filter: WorkFilter, resume: bool },
    /// This task or entity. With neither, the claim excludes nobody.
    Named { scope: Option<Sentence>, task_id: Option<TaskId>, uri: Option<String> },
}

impl TakeWork {
    /// A request by whoever is speaking, for work of any kind.
    pub fn new(target: Target, branch: BranchName, ttl: Ttl) -> Self {
        Self { agent: None, intent: None, branch, ttl, target, pack_ceiling: FocusRequest::DEFAULT_CEILING }
    }

    pub(super) fn on(Terms { agent, intent, branch, ttl }: Terms, target: Target) -> Self {
        Self { agent: Some(agent), intent, ..Self::new(target, branch, ttl) }
    }
}

/// A renewal of a claim, or its end.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ClaimChange {
    /// The claim; by default the speaker's one live claim from this checkout.
    pub id: Option<IdPrefix>,
    /// What to do.
    pub action: ClaimAction,
    /// Who does it; by default whoever is speaking.
    pub agent: Option<Agent>,
    /// What they want the next agent to know.
    pub note: Option<NoteText>,
    /// Whether they may end another agent's claim.
    pub force: bool,
}

/// What to do to a claim.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum ClaimAction {
    /// Make it last so long from now.
    Renew(Ttl),
    /// Leave its work to others.
    Abandon,
    /// Declare its work done.
    Finish {
        /// Whether to close its item in the ledger.
        close: bool,
        /// A program and its arguments, which must pass first. Never from a file or a tool call.
        check: Vec<String>,
    },
}

impl ClaimChange {
    /// A change by whoever is speaking, without a note.
    pub fn new(id: impl Into<Option<IdPrefix>>, action: ClaimAction) -> Self {
        Self { id: id.into(), action, agent: None, note: None, force: false }
    }
}

/// What to recall. A hit must pass both conditions.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RecallRequest {
    /// Words that it must all hold, in any letter case.
    pub words: String,
    /// An entity, task or path that it must be about.
    pub about: Option<String>,
    /// How many hits to list.
    pub limit: usize,
}

impl RecallRequest {
    /// A request with these conditions.
    pub fn new(words: String, about: Option<String>, limit: usize) -> Self {
        Self { words, about, limit }
    }
}

/// Who claims, and for how long.
#[derive(Debug, Clone)]
pub struct Terms {
    /// Who.
    pub agent: Agent,
    /// The kind of work; by default the task's.
    pub intent: Option<Intent>,
    /// The branch that they write checkpoints to.
    pub branch: BranchName,
    /// How long.
    pub ttl: Ttl,
}

/// A claim on named work. With neither a task nor a URI it excludes nobody.
#[derive(Debug, Clone)]
pub struct ClaimRequest {
    /// Who, and for how long.
    pub terms: Terms,
    /// What they are doing; by default the task's text or the URI.
    pub scope: Option<Sentence>,
    /// The task to hold.
    pub task_id: Option<TaskId>,
    /// The entity to hold, by URI or bare name.
    pub uri: Option<String>,
}

/// The reply to a [`Request`].
#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
#[allow(missing_docs, reason = "each variant is documented on its content")]
pub enum Response {
    Checkpoint(Box<CheckpointView>),
    Checkpoints(CheckpointList),
    Note(Note),
    Forked(Forked),
    Comparison(Box<Comparison>),
    Branches(BranchList),
    Task(Task),
    Tasks(TaskList),
    Claimed(Box<Claimed>),
    Claim(Box<Claim>),
    Claims(ClaimList),
    Brief(Box<Brief>),
    Overview(Box<Overview>),
    /// JSON lines.
    #[serde(skip)]
    Export(String),
    Imported(Imported),
    Ended(Box<EndedClaim>),
    Standup(Box<Standup>),
    Recalled(Recalled),
    OtherStore(OtherStore),
}

/// What an import added.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Imported {
    /// The events that the store did not have.
    pub imported: usize,
    /// The events in the export.
    pub total: usize,
}

impl Request {
    /// Whether it leaves the store as it is.
    pub fn only_reads(&self) -> bool {
        matches!(
            self,
            Self::ShowCheckpoint { .. }
                | Self::ListCheckpoints { .. }
                | Self::Compare { .. }
                | Self::ListBranches
                | Self::ListTasks { .. }
                | Self::ListClaims { .. }
                | Self::State(_)
                | Self::Current
                | Self::StateFor(..)
                | Self::Standup(_)
                | Self::Recall(_)
                | Self::Export
        )
    }

    /// The command's name, for traces.
    pub fn command(&self) -> &'static str {
        match self {
            Self::CreateCheckpoint { .. }
            | Self::SaveCheckpoint { .. }
            | Self::ShowCheckpoint { .. }
            | Self::ListCheckpoints { .. }
            | Self::AddNote { .. } => "checkpoint",
            Self::Fork { .. } => "fork",
            Self::Compare { .. } => "compare",
            Self::ListBranches | Self::MarkBranch { .. } => "branch",
            Self::AddTask { .. } | Self::MarkTask { .. } | Self::ListTasks { .. } => "task",
            Self::CreateClaim(_)
            | Self::TakeWork(_)
            | Self::ChangeClaim(_)
            | Self::ClaimNext(_)
            | Self::RenewClaim { .. }
            | Self::FinishClaim { .. }
            | Self::AbandonClaim { .. }
            | Self::ListClaims { .. } => "claim",
            Self::State(_) | Self::StateFor(..) => "state",
            Self::Standup(_) => "standup",
            Self::Recall(_) => "recall",
            Self::AdoptStore(_) | Self::IgnoreStore(_) => "store",
            Self::Current => "current",
            Self::Export => "export",
            Self::Import { .. } => "import",
        }
    }
}
