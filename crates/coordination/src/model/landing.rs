//! What became of done work on its way to the trunk.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::work::FailedCheck;

/// The last word on one claim's done work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Landing {
    /// It is on the trunk.
    Landed {
        /// The trunk's commit for it.
        commit: String,
        /// The test that the trunk passed with it; none after `--no-test`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tested_with: Option<String>,
    },
    /// Its task is open again, and its commits are kept.
    SentBack(SentBack),
    /// It waits for a person's `land --approve`.
    Held {
        /// Why.
        cause: String,
    },
    /// It contains commits of a task that has not landed, and waits for that.
    BuiltOn {
        /// That task's URI or id.
        other: String,
    },
    /// The last landing stopped through no fault of this work, and the next tries it again.
    Stalled {
        /// Why.
        cause: String,
    },
    /// A person has let it go on.
    Approved,
}

/// Why work did not land.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SentBack {
    /// In a few words.
    pub cause: String,
    /// The first 20 of the files in conflict.
    pub files: Vec<String>,
    /// The test that failed.
    pub failed_check: Option<FailedCheck>,
    /// The commit that has the work.
    pub work: String,
}
