//! A decision record. It is no entity, so it is in no list of work and in no count.

use project_state_base::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Modifier, Status, Uri};

/// An architecture decision record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DecisionRecord {
    /// The entities and paths that it names.
    pub about: Vec<String>,
    /// The start of the day that it gives as its date.
    pub date: Option<Timestamp>,
    /// What it has under a heading such as `Decision`, or else the start of its text.
    pub decision: String,
    /// Its file.
    pub path: String,
    /// What its status comes to.
    pub standing: Standing,
    /// Its status in its own words.
    pub status: Option<String>,
    /// The record that supersedes it.
    pub successor: Option<Uri>,
    /// Its whole text, cut after 32 KiB.
    pub text: String,
    /// Its first heading, without the number.
    pub title: String,
    /// `decision://` and its file's stem.
    pub uri: Uri,
}

/// Whether a decision is in force.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "DecisionStanding")]
pub enum Standing {
    /// It is proposed, pending or a draft.
    Proposed,
    /// It is accepted, or says nothing to the contrary.
    Accepted,
    /// It was superseded, rejected or withdrawn.
    Ended,
}

impl Standing {
    /// The standing as an entity's status and modifier.
    pub fn as_status(self) -> (Status, Option<Modifier>) {
        match self {
            Self::Proposed => (Status::Draft, None),
            Self::Accepted => (Status::Approved, None),
            Self::Ended => (Status::Draft, Some(Modifier::Retired)),
        }
    }
}
