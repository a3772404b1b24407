//! What happens to a claim after it is made, and what it leaves behind when it ends.

use project_state_base::{Digest, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checkpoint::GitHead;
use super::values::{Agent, NoteText};
use super::waiting::Wait;
use super::work::{Claim, Finish};

/// A sign of life on a claim: a renewal, or its end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ClaimUpdate {
    /// When.
    pub at: Timestamp,
    /// Who gave it, if that is known.
    pub by: Option<Agent>,
    /// Whether the claim ends with it.
    pub is_end: bool,
    /// Whether it says that the work is done, of a claim that `run` will end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub says_done: bool,
    /// Where git stood in the claim's worktree, if that is known.
    pub git: Option<GitHead>,
    /// What they said.
    pub note: Option<NoteText>,
    /// What the claim holds, for `recall`.
    pub about: Vec<String>,
}

/// A claim that has ended, and the state that it left the work in.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Attempt {
    /// The claim.
    #[serde(flatten)]
    pub claim: Claim,
    /// When it ended.
    pub ended_at: Timestamp,
    /// Its evidence.
    #[serde(flatten)]
    pub evidence: Evidence,
    /// Where its entity stood, if it was work on one and is done.
    pub finish: Option<Finish>,
    /// What its task was left waiting for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<Wait>,
}

/// What could be seen of the work when its claim ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    /// Whether the worktree had uncommitted changes; null if that is unknown.
    pub dirty: Option<bool>,
    /// The first 200 files that changed since the claim, committed or not; null if that is unknown.
    pub changed_files: Option<Vec<String>>,
    /// How many there are.
    pub changed_files_total: usize,
    /// The git ref that keeps its commits, if it made any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept_as: Option<String>,
    /// The command that passed on exactly these files.
    pub checked: Option<String>,
}

/// What done work did to one file, by git's ids for its contents. That is how the work is recognised in the trunk,
/// whatever became of its commits.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileChange {
    /// The file, from the project's root.
    pub path: String,
    /// Null if it is new.
    pub before: Option<String>,
    /// Null if it was removed.
    pub after: Option<String>,
}

impl Attempt {
    /// The id that all attempts at the entity or task called `name` are stored under.
    pub(crate) fn key(name: &str) -> String {
        Digest::of(format!("work {name}")).to_string()
    }

    /// The id that the attempt under `claim` is stored under.
    pub(crate) fn key_of(claim: &Claim) -> String {
        Self::key(claim.subjects().first().map_or(&claim.id, String::as_str))
    }
}
