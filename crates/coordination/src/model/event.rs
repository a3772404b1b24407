//! What the coordination journal records. An event's `id` names what it is about.

use std::collections::BTreeMap;

use project_state_base::{Digest, Timestamp};
use project_state_projector::model::Uri;
use project_state_storage::journal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BranchName, Checkpoint, Claim, ClaimStatus, Disposition, Finish, Headline, Id, Note, Task};

/// Each entity's status, with its modifier in brackets.
pub(crate) type Statuses = BTreeMap<Uri, String>;

/// Anything that the coordination journal records.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "payload")]
#[allow(missing_docs, reason = "the fields are those of the types that they belong to")]
pub enum Event {
    /// A set of statuses that no earlier checkpoint had.
    StatusesRecorded { id: Digest, statuses: Statuses },
    /// A checkpoint became its branch's head.
    CheckpointCreated(Box<Checkpoint>),
    /// A note was added to the checkpoint `id`.
    NoteAdded { id: Id, note: Note },
    /// A branch was started, from `base` if there was any checkpoint.
    BranchForked { name: BranchName, base: Option<Headline> },
    /// A branch was closed, or opened again.
    BranchMarked { name: BranchName, disposition: Disposition },
    /// A task was added or changed, and from now on is listed on `branch` too.
    TaskSaved { task: Task, branch: Option<BranchName> },
    /// Work was claimed.
    ClaimMade(Box<Claim>),
    /// The claim `id` lasts longer.
    ClaimRenewed { id: Id, expires_at: Timestamp },
    /// The claim `id` is over. `finish` is set if that was work on an entity, and is done.
    ClaimEnded { id: Id, status: ClaimStatus, finish: Option<Finish> },
}

impl Event {
    pub(crate) const CHECKPOINT_CREATED: &str = "CheckpointCreated";
    pub(crate) const NOTE_ADDED: &str = "NoteAdded";
    pub(crate) const TASK_SAVED: &str = "TaskSaved";
    pub(crate) const OF_CLAIMS: [&str; 3] = ["ClaimMade", "ClaimRenewed", "ClaimEnded"];
}

impl journal::Event for Event {
    const VERSION: u32 = 1;

    fn actor(&self) -> &str {
        let agent = match self {
            Self::CheckpointCreated(checkpoint) => checkpoint.headline.author_agent.as_deref(),
            Self::NoteAdded { note, .. } => Some(&*note.author),
            Self::ClaimMade(claim) => Some(&*claim.agent),
            _ => None,
        };
        agent.unwrap_or("caller")
    }
}
