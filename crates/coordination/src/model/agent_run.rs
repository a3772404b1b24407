//! What `run` saw of one agent's process.

use std::fmt;
use std::ops::Add;

use project_state_base::vocabulary;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

vocabulary! {
    /// What came of an attempt. One that was interrupted, as by a signal or a rate limit, does not count as one.
    RunOutcome { Done = "done", Failed = "failed", Asked = "asked", Blocked = "blocked", Interrupted = "interrupted" }
}

/// One agent's process, under one claim.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AgentRun {
    /// What came of it.
    pub outcome: RunOutcome,
    /// Why, or the question that it asked; null if it is done.
    pub detail: Option<String>,
    /// How long it took.
    pub milliseconds: u64,
    /// What its client said that it cost.
    pub cost_usd: Option<Cost>,
    /// The file that has its output.
    pub log: String,
}

/// US dollars, kept in millionths so that sums are exact.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(from = "f64", into = "f64")]
pub struct Cost(#[schemars(with = "f64")] u64);

impl Cost {
    /// What is left of it after `spent`.
    #[must_use]
    pub fn less(self, spent: Self) -> Self {
        Self(self.0.saturating_sub(spent.0))
    }
}

impl From<f64> for Cost {
    fn from(dollars: f64) -> Self {
        Self((dollars * 1e6).round() as u64)
    }
}

impl From<Cost> for f64 {
    fn from(cost: Cost) -> Self {
        cost.0 as f64 / 1e6
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${:.2}", f64::from(*self))
    }
}

/// `run` gives each of its agents the id of its claim in this variable.
pub(crate) const CLAIM_VARIABLE: &str = "PROJECT_STATE_CLAIM";
