//! What the coordination journal records. An event's `id` names what it is about.

use std::collections::BTreeMap;

use project_state_base::{Digest, Timestamp};
use project_state_projector::model::Uri;
use project_state_storage::journal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attempt::{Attempt, ClaimUpdate};
use super::checkpoint::{Artifact, Checkpoint, Disposition, Headline, Note};
use super::saved::{ListChange, SavedCheckpoint};
use super::values::{BranchName, Id, TaskId};
use super::work::{Claim, ClaimStatus, Finish, Task};

/// Each entity's status, with its modifier in brackets.
pub(crate) type Statuses = BTreeMap<Uri, String>;

/// Anything that the coordination journal records.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "payload")]
#[allow(missing_docs, reason = "the fields are those of the types that they belong to")]
pub enum Event {
    /// A set of statuses that no earlier checkpoint had.
    StatusesRecorded { id: Digest, statuses: Statuses },
    /// A checkpoint, stored whole, became its branch's head. Only version 1 wrote these.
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
    /// A checkpoint became its branch's head.
    CheckpointSaved(Box<SavedCheckpoint>),
    /// The checkpoint that follows changed one of its lists.
    ListChanged(Box<ListChange>),
    /// An artifact that the parent of the checkpoint that follows did not have.
    ArtifactSaved { id: String, artifact: Artifact },
    /// A new set of statuses, as its differences from the set `base`. Null stands for an entity that is gone.
    StatusesChanged { id: Digest, base: Digest, changed: BTreeMap<Uri, Option<String>> },
    /// The claim `id` is being renewed or ended.
    ClaimUpdated { id: Id, update: ClaimUpdate },
    /// A claim has ended. `id` is a hash of the name of the work that it held.
    AttemptRecorded { id: String, attempt: Box<Attempt> },
    /// These finished entities are closed in their ledger, so only their attempts now say that they are done.
    FinishesArchived { uris: Vec<Uri> },
    /// The `events` of the store whose first hash is `id` were appended before this, with these tasks renamed.
    StoreAdopted { id: String, events: usize, renamed_tasks: BTreeMap<TaskId, TaskId> },
}

impl Event {
    pub(crate) const CHECKPOINT_CREATED: &str = "CheckpointCreated";
    pub(crate) const CHECKPOINT_SAVED: &str = "CheckpointSaved";
    pub(crate) const LIST_CHANGED: &str = "ListChanged";
    pub(crate) const CLAIM_UPDATED: &str = "ClaimUpdated";
    pub(crate) const ATTEMPT_RECORDED: &str = "AttemptRecorded";
    pub(crate) const NOTE_ADDED: &str = "NoteAdded";
    pub(crate) const TASK_SAVED: &str = "TaskSaved";
    pub(crate) const OF_CLAIMS: [&str; 4] = ["ClaimMade", "ClaimRenewed", Self::CLAIM_UPDATED, "ClaimEnded"];
    /// Members of a payload to search for. Users' text cannot pass for one, since its quotes are escaped.
    pub(crate) const DONE_MEMBER: &str = r#""status":"done""#;
    pub(crate) const ABANDONED_MEMBER: &str = r#""status":"abandoned""#;
    pub(crate) const DECISIONS_MEMBER: &str = r#""list":"decisions""#;

    /// The headline, if it adds a checkpoint.
    pub(crate) fn headline(&self) -> Option<&Headline> {
        match self {
            Self::CheckpointCreated(checkpoint) => Some(&checkpoint.headline),
            Self::CheckpointSaved(checkpoint) => Some(&checkpoint.headline),
            _ => None,
        }
    }
}

impl Claim {
    /// Applies `event`, if it is about this claim.
    pub(crate) fn evolve(&mut self, event: &Event) {
        let progress = &mut self.progress;
        match event {
            Event::ClaimRenewed { id, expires_at } if *id == self.id => self.expires_at = *expires_at,
            Event::ClaimEnded { id, status, .. } if *id == self.id => self.status = *status,
            Event::ClaimUpdated { id, update } if *id == self.id => {
                progress.move_to(update.git.as_ref());
                progress.last_note = update.note.clone().or(progress.last_note.take());
                if update.is_end {
                    progress.ended_by.clone_from(&update.by);
                } else {
                    progress.last_activity_at = Some(update.at);
                }
            }
            Event::CheckpointSaved(checkpoint) if checkpoint.claims.contains(&self.id) => {
                let id = Some(checkpoint.headline.id.clone());
                progress.last_activity_at = Some(checkpoint.headline.created_at);
                if checkpoint.has_own_summary {
                    progress.summary_checkpoint_id.clone_from(&id);
                }
                progress.last_checkpoint_id = id;
                if checkpoint.project_root == self.project_root {
                    progress.move_to(checkpoint.context_blob.repo_state.as_ref());
                }
            }
            _ => {}
        }
    }
}

impl journal::Event for Event {
    const VERSION: u32 = 2;

    fn actor(&self) -> &str {
        let agent = match self {
            Self::CheckpointCreated(_) | Self::CheckpointSaved(_) => {
                self.headline().and_then(|it| it.author_agent.as_deref())
            }
            Self::ListChanged(change) => change.author.as_deref(),
            Self::ClaimUpdated { update, .. } => update.by.as_deref(),
            Self::NoteAdded { note, .. } => Some(&*note.author),
            Self::ClaimMade(claim) => Some(&*claim.agent),
            _ => None,
        };
        agent.unwrap_or("caller")
    }
}
