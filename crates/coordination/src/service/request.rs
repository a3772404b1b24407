//! What can be asked, and what comes back.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    BranchList, Brief, BriefOptions, CheckpointList, CheckpointView, ClaimList, Claimed, Forked, Overview, TaskList,
};
use crate::model::{
    Agent, BranchName, Claim, Disposition, IdPrefix, Intent, Note, NoteKind, NoteText, Sentence, Task, TaskId,
    TaskStatus, Ttl,
};
use crate::{CheckpointDraft, Comparison, TaskDraft};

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
    /// The command's name, for traces.
    pub fn command(&self) -> &'static str {
        match self {
            Self::CreateCheckpoint { .. }
            | Self::ShowCheckpoint { .. }
            | Self::ListCheckpoints { .. }
            | Self::AddNote { .. } => "checkpoint",
            Self::Fork { .. } => "fork",
            Self::Compare { .. } => "compare",
            Self::ListBranches | Self::MarkBranch { .. } => "branch",
            Self::AddTask { .. } | Self::MarkTask { .. } | Self::ListTasks { .. } => "task",
            Self::CreateClaim(_)
            | Self::ClaimNext(_)
            | Self::RenewClaim { .. }
            | Self::FinishClaim { .. }
            | Self::AbandonClaim { .. }
            | Self::ListClaims { .. } => "claim",
            Self::State(_) => "state",
            Self::Current => "current",
            Self::Export => "export",
            Self::Import { .. } => "import",
        }
    }
}
