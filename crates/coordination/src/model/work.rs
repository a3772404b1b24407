//! Tasks, and claims on work.

use project_state_base::{Timestamp, vocabulary};
use project_state_projector::model::Status;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checkpoint::GitHead;
use super::subject::{ClaimedEntity, Subject};
use super::values::{Agent, BranchName, Id, NoteText, Sentence, TaskId};

vocabulary! {
    /// The kind of work.
    Intent { Implement = "implement", Review = "review", Test = "test", Docs = "docs", Investigate = "investigate" }
}

vocabulary! {
    /// Whether a task is still to be done. Being claimed is not a status.
    TaskStatus { Open = "open", Done = "done", Dropped = "dropped" }
}

vocabulary! {
    /// What became of a claim. An expired one can still be renewed or closed; one taken over cannot.
    ClaimStatus {
        Active = "active",
        Expired = "expired",
        Done = "done",
        Abandoned = "abandoned",
        Waiting = "waiting",
        Interrupted = "interrupted",
        TakenOver = "taken_over",
    }
}

/// A piece of work that someone wrote down.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    /// Its id.
    pub id: TaskId,
    /// What is to be done.
    pub text: Sentence,
    /// The kind of work.
    pub intent_hint: Option<Intent>,
    /// Labels. One that names a task or an entity is evaluated; any other blocks.
    pub blocked_by: Vec<String>,
    /// Whether it is still to be done.
    pub status: TaskStatus,
    /// What its worker needs to know.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<Sentence>,
    /// The task that its author held when they added it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub discovered_from: Option<String>,
}

impl Task {
    pub(crate) fn intent(&self) -> Intent {
        self.intent_hint.unwrap_or(Intent::Implement)
    }

    /// Whether it is still to be done.
    pub fn is_open(&self) -> bool {
        self.status == TaskStatus::Open
    }
}

/// An agent's word that it is working on something.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    /// Its id.
    pub id: Id,
    /// Who holds it.
    pub agent: Agent,
    /// What they are doing.
    pub scope: String,
    /// The kind of work.
    pub intent_type: Intent,
    /// The branch that they write checkpoints to.
    pub branch_name: BranchName,
    /// The task that it holds.
    pub task_id: Option<TaskId>,
    /// The entity that it holds.
    #[serde(flatten)]
    pub entity: Option<ClaimedEntity>,
    /// The checkout that it was made from.
    pub project_root: String,
    /// Main's head at the time.
    pub base_commit_id: Option<Id>,
    /// What became of it.
    pub status: ClaimStatus,
    /// When it was made.
    pub claimed_at: Timestamp,
    /// When others may take the work over.
    pub expires_at: Timestamp,
    /// The title of its entity, or the text of its task.
    #[serde(default)]
    pub title: Option<String>,
    /// Where the work is, and how it is going.
    #[serde(flatten)]
    pub progress: ClaimProgress,
}

/// What is known of the work under a claim. What is unknown is left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClaimProgress {
    /// The name of the machine that it was made on, if the store is a database.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    /// Whether `run` made it, and ends it when its agent exits.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub supervised: bool,
    /// Whether the agent of such a claim has said that it is done.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub said_done: bool,
    /// The files that its entity names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The git commit that it started from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_commit: Option<String>,
    /// The trunk's tip at that time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trunk_commit: Option<String>,
    /// The git branch of its worktree, as last seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git_branch: Option<String>,
    /// The commit there, as last seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git_commit: Option<String>,
    /// When it was last renewed or given a checkpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_activity_at: Option<Timestamp>,
    /// Its holder's newest note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_note: Option<NoteText>,
    /// The newest note of everybody else.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_notes: Vec<OtherNote>,
    /// The last test that failed under it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_check: Option<FailedCheck>,
    /// Its holder's newest checkpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_checkpoint_id: Option<Id>,
    /// The newest of those that gave a summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary_checkpoint_id: Option<Id>,
    /// Who ended it, or took it over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_by: Option<Agent>,
}

/// What somebody said of another's claim.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OtherNote {
    /// Who, if that is known.
    pub by: Option<Agent>,
    /// What.
    pub text: NoteText,
}

/// A test that was to prove the work, and did not.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FailedCheck {
    /// The command.
    pub command: String,
    /// How it ended.
    pub cause: String,
    /// The end of what it printed.
    pub output: String,
}

impl ClaimProgress {
    pub(crate) fn move_to(&mut self, git: Option<&GitHead>) {
        if let Some(git) = git {
            self.git_branch.clone_from(&git.branch);
            self.git_commit.clone_from(&git.head);
        }
    }
}

impl Claim {
    pub(crate) fn is_live(&self, now: Timestamp) -> bool {
        self.status == ClaimStatus::Active && now < self.expires_at && !self.is_from_the_future(now)
    }

    /// Whether it was made or last renewed under a clock that was ahead, so that its expiry means nothing.
    pub(crate) fn is_from_the_future(&self, now: Timestamp) -> bool {
        /// A clock that is set back by less than this frees nobody's work.
        const TOLERATED_SECONDS: i64 = 3600;
        self.progress.last_activity_at.unwrap_or(self.claimed_at).seconds_since(now) > TOLERATED_SECONDS
    }

    /// Whether it was made from the checkout at `root`.
    pub(crate) fn is_from(&self, root: &str, machine: Option<&str>) -> bool {
        self.project_root == root && self.progress.machine.as_deref() == machine
    }

    /// Whether it holds all or a part of the `entity` with this `title`, as far as that shows without a plan.
    pub(crate) fn overlaps(&self, entity: &ClaimedEntity, title: Option<&str>) -> bool {
        let Some(held) = &self.entity else { return false };
        let has_its_id = held.is_within(entity) || entity.is_within(held);
        let Some((ours, theirs)) = held.place.as_ref().zip(entity.place.as_ref()) else { return has_its_id };
        self.title.as_deref() == title && (has_its_id || title.is_some() && ours == theirs && ours.namesakes == 0)
    }

    /// Its entity and its task.
    pub(crate) fn held(&self) -> impl Iterator<Item = Subject> + use<> {
        let item = self.entity.clone().map(|entity| Subject::Item { entity: entity.into(), title: self.title.clone() });
        item.into_iter().chain(self.task_id.clone().map(|task_id| Subject::Task { task_id }))
    }

    pub(crate) fn title_or_scope(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.scope)
    }

    /// The URI of its entity and the id of its task.
    pub fn subjects(&self) -> Vec<String> {
        let uri = self.entity.iter().map(|entity| entity.uri.to_string());
        uri.chain(self.task_id.iter().map(ToString::to_string)).collect()
    }

    /// Expiry is never stored; it is worked out when a claim is read.
    pub(crate) fn as_of(&self, now: Timestamp) -> Self {
        let has_expired = self.status == ClaimStatus::Active && !self.is_live(now);
        Self { status: if has_expired { ClaimStatus::Expired } else { self.status }, ..self.clone() }
    }
}

/// Where an entity stood when its claim was done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finish {
    /// Its stage, or else its status.
    pub stage: String,
    /// The checkout whose ledgers said so.
    pub project_root: String,
}

impl Finish {
    pub(crate) fn is_closed(&self) -> bool {
        self.stage == Status::Verified.as_str()
    }
}
