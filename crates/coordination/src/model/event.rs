//! What the coordination journal records. An event's `id` names what it is about.

use std::collections::BTreeMap;

use project_state_base::{Digest, Timestamp};
use project_state_projector::model::Uri;
use project_state_storage::journal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agent_run::AgentRun;
use super::attempt::{Attempt, ClaimUpdate, FileChange};
use super::checkpoint::{Artifact, Checkpoint, Disposition, Headline, Note};
use super::landing::Landing;
use super::saved::{ListChange, SavedCheckpoint};
use super::subject::Subject;
use super::values::{BranchName, Id, TaskId};
use super::waiting::Release;
use super::work::{Claim, ClaimStatus, FailedCheck, Finish, OtherNote, Task};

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
    AttemptRecorded {
        id: String,
        attempt: Box<Attempt>,
        /// What done work changed outside the plan, in up to 200 files; null if that is unknown.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        changes: Option<Vec<FileChange>>,
    },
    /// These tasks are finished for good, so only their attempts now say what happened to them. Version 2 gave `uris`.
    FinishesArchived {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        uris: Vec<Uri>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        subjects: Vec<Subject>,
    },
    /// A test failed under the claim `id`, which goes on.
    CheckFailed { id: Id, check: FailedCheck },
    /// The agent that `run` started under the claim `id` has exited.
    AgentExited { id: Id, run: AgentRun },
    /// `land` has dealt with the done work of the claim `id`.
    LandingRecorded { id: Id, landing: Landing },
    /// A task was answered or reopened. `id` is that of its attempts.
    TaskReleased { id: String, release: Box<Release> },
    /// The `events` of the store whose first hash is `id` were appended before this, with these tasks renamed.
    StoreAdopted { id: String, events: usize, renamed_tasks: BTreeMap<TaskId, TaskId> },
}

impl Event {
    pub(crate) const CHECKPOINT_CREATED: &str = "CheckpointCreated";
    pub(crate) const CHECKPOINT_SAVED: &str = "CheckpointSaved";
    pub(crate) const LIST_CHANGED: &str = "ListChanged";
    pub(crate) const CLAIM_UPDATED: &str = "ClaimUpdated";
    pub(crate) const ATTEMPT_RECORDED: &str = "AttemptRecorded";
    pub(crate) const AGENT_EXITED: &str = "AgentExited";
    pub(crate) const LANDING_RECORDED: &str = "LandingRecorded";
    pub(crate) const NOTE_ADDED: &str = "NoteAdded";
    pub(crate) const TASK_SAVED: &str = "TaskSaved";
    pub(crate) const OF_CLAIMS: [&str; 5] =
        ["ClaimMade", "ClaimRenewed", Self::CLAIM_UPDATED, "CheckFailed", "ClaimEnded"];
    pub(crate) const TASK_RELEASED: &str = "TaskReleased";
    /// Members of a payload to search for. Users' text cannot pass for one, since its quotes are escaped.
    pub(crate) const DONE_MEMBER: &str = r#""status":"done""#;
    pub(crate) const ABANDONED_MEMBER: &str = r#""status":"abandoned""#;
    pub(crate) const SUMMARY_MEMBER: &str = r#""list":"summary""#;
    pub(crate) const CLAIMS_MEMBER: &str = r#""claims":[""#;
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
            Event::CheckFailed { id, check } if *id == self.id => progress.failed_check = Some(check.clone()),
            Event::ClaimUpdated { id, update } if *id == self.id => {
                progress.move_to(update.git.as_ref());
                progress.said_done |= update.says_done;
                // Whoever is not known by name is taken for the holder, unless that would hide a note.
                let is_own = update.by.as_ref().map_or(progress.last_note.is_none(), |by| *by == self.agent);
                match update.note.clone() {
                    Some(text) if is_own => progress.last_note = Some(text),
                    Some(text) => {
                        progress.other_notes.retain(|note| note.by != update.by);
                        progress.other_notes.push(OtherNote { by: update.by.clone(), text });
                    }
                    None => {}
                }
                if update.is_end {
                    // Where the claim began says nothing of its work.
                    progress.git_commit.take_if(|_| update.git.is_none());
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
    const VERSION: u32 = 3;

    fn actor(&self) -> &str {
        let agent = match self {
            Self::CheckpointCreated(_) | Self::CheckpointSaved(_) => {
                self.headline().and_then(|it| it.author_agent.as_deref())
            }
            Self::ListChanged(change) => change.author.as_deref(),
            Self::ClaimUpdated { update, .. } => update.by.as_deref(),
            Self::NoteAdded { note, .. } => Some(&*note.author),
            Self::TaskReleased { release, .. } => release.word.by.as_deref(),
            Self::ClaimMade(claim) => Some(&*claim.agent),
            _ => None,
        };
        agent.unwrap_or("caller")
    }
}
