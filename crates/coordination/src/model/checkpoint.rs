//! Checkpoints and their notes.

use project_state_base::{Digest, Timestamp, vocabulary};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Agent, BranchName, Id, Message, NoteText};

/// Where things stood at one turning point. It is complete in itself, and never changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Checkpoint {
    /// What identifies it in a list.
    #[serde(flatten)]
    pub headline: Headline,
    /// What the work is for.
    pub objective: String,
    /// Where it stands.
    pub summary: String,
    /// What was decided.
    pub decisions: Vec<String>,
    /// What is relied on.
    pub assumptions: Vec<String>,
    /// What is still unknown.
    pub open_questions: Vec<String>,
    /// The things that it is about.
    pub entities: Vec<String>,
    /// Attached text.
    pub artifacts: Vec<Artifact>,
    /// The folder that it was written from.
    pub project_root: String,
    /// The state of the other layers at the time.
    pub context_blob: Context,
}

/// A checkpoint without its content.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Headline {
    /// Its id.
    pub id: Id,
    /// A longer form of the id, with the same first digits.
    pub commit_hash: Digest,
    /// The checkpoint before it.
    pub parent_commit_id: Option<Id>,
    /// Its branch.
    pub branch_name: BranchName,
    /// Its place among all checkpoints, from 1.
    pub number: u64,
    /// Its place on its own branch, from 1.
    pub number_on_branch: u64,
    /// When it was made.
    pub created_at: Timestamp,
    /// Who made it.
    pub author_agent: Option<Agent>,
    /// What it says in one line.
    pub message: Message,
}

/// Text that is attached to a checkpoint.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `label` and `content`")]
pub struct Artifact {
    /// What it is.
    pub label: String,
    /// The text.
    pub content: String,
}

impl Artifact {
    /// The hash that it is stored under.
    pub(crate) fn id(&self) -> String {
        Digest::of(format!("artifact {} {}{}", self.label.len(), self.label, self.content)).to_string()
    }
}

/// What a checkpoint records of git, the projection and the journey.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Context {
    /// Null outside git.
    pub repo_state: Option<GitHead>,
    /// Null without ledgers.
    pub projection_id: Option<Digest>,
    /// The hash of the projection's statuses, which are stored once for each distinct set.
    pub statuses_id: Option<Digest>,
    /// Null without a journey.
    pub journey_revision: Option<u64>,
}

/// Where git's HEAD is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GitHead {
    /// The commit; null before the first.
    pub head: Option<String>,
    /// Its first seven digits.
    pub head_short: Option<String>,
    /// The branch; null when detached.
    pub branch: Option<String>,
}

/// A remark that is added to a checkpoint afterwards, and never edited.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    /// Its id.
    pub id: Id,
    /// The checkpoint.
    pub checkpoint_id: Id,
    /// The remark.
    pub text: NoteText,
    /// Who made it.
    pub author: Agent,
    /// What sort of remark it is.
    pub kind: NoteKind,
    /// When it was made.
    pub created_at: Timestamp,
}

vocabulary! {
    /// What sort of remark a note is. None hides anything.
    NoteKind { Note = "note", Milestone = "milestone", Noise = "noise" }
}

vocabulary! {
    /// What became of a branch. Only an active one is in the brief.
    Disposition { Active = "active", Integrated = "integrated", Abandoned = "abandoned" }
}
