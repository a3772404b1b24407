//! What a projection keeps of the observations.

use std::collections::BTreeMap;

use project_state_base::Timestamp;
use project_state_ledgers::model::Uri;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the tools around the project have reported.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ObservationsSummary {
    /// The week up to `active.yaml`'s own `generated_at`.
    pub last_7_days: LastSevenDays,
    /// How many blocking observations are not resolved, of any age.
    pub unresolved_blocking: usize,
}

/// Events of the observations that were last seen within a week.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LastSevenDays {
    /// The number of events in each category.
    pub by_category: BTreeMap<String, u64>,
    /// The ten subjects with the most events.
    pub hot_subjects: Vec<HotSubject>,
}

/// Something that was reported on often.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HotSubject {
    /// Its id.
    pub subject: String,
    /// The number of events.
    pub count: u64,
    /// The newest of them.
    pub last_seen: Timestamp,
}

/// An observation that is not resolved.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OpenObservation {
    /// Its key in `active.yaml`.
    pub dedup_key: String,
    /// The entities that its subject and its `related` list name.
    pub about: Vec<Uri>,
    /// Its category.
    pub category: String,
    /// Its severity.
    pub severity: String,
    /// What was reported.
    pub what_happened: Option<String>,
    /// What its reporter suggests.
    pub suggested_fix: Option<String>,
    /// How often it was reported.
    pub count: u64,
    /// When it was last reported.
    pub last_seen: Option<Timestamp>,
}
