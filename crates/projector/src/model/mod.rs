//! The projection as it is stored and answered from.

mod bundle;
mod edge;
mod observations;

use std::collections::BTreeMap;

pub(crate) use project_state_base::SourceEntry;
use project_state_base::{Digest, Timestamp};
pub(crate) use project_state_ledgers::model::Quoted;
pub use project_state_ledgers::model::{
    Class, DecisionRecord, Description, Ecosystem, Entity, EntryPoint, Finding, Kind, Meaning, Modifier, Origin,
    Remark, Severity, Stage, Standing, Status, Uri, Withheld,
};
pub use project_state_ledgers::paths::DeclaredPath;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::bundle::EdgeBundle;
pub(crate) use self::bundle::PairLimits;
pub use self::edge::{Declaration, EdgeKind, EdgeSource};
pub use self::observations::{HotSubject, LastSevenDays, ObservationsSummary, OpenObservation};

/// The level of every bucket that holds a cycle. Ordinary levels skip it.
pub(crate) const CYCLE_LEVEL: u32 = 99;

/// A project's ledgers as one graph, with the facts derived from it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Projection {
    /// Entities by level, lowest first.
    pub build_order: Vec<Bucket>,
    /// How many entities have each status and each modifier. Zeros are left out.
    pub by_status: BTreeMap<String, usize>,
    /// The decision records, sorted by URI.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<DecisionRecord>,
    /// The work that only a date keeps out of `next_buildable`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deferred: Vec<DeferredWork>,
    /// The edges to large groups. Only a large project has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edge_bundles: Vec<EdgeBundle>,
    /// Where the edges that one entity depends on another by are declared.
    pub edge_sources: Vec<EdgeSource>,
    /// Every entity, sorted by URI.
    pub entities: Vec<Entity>,
    /// Every problem met while projecting.
    pub findings: Vec<Finding>,
    /// The projector and its version.
    pub generated_by: String,
    /// Every source ledger that exists, sorted by path.
    pub generated_from: Vec<SourceEntry>,
    /// The work that can start now, most urgent first.
    pub next_buildable: Vec<Buildable>,
    /// The unresolved observations that are about an entity.
    pub observations: Vec<OpenObservation>,
    /// What the tools around the project have reported.
    pub observations_summary: ObservationsSummary,
    /// The code that no entry point reaches.
    pub orphans: Vec<Orphan>,
    /// Each former URI, with the URI that it has now.
    pub renames: BTreeMap<Uri, Uri>,
    /// The format of this document.
    pub schema: Schema,
}

/// The projection's format.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub enum Schema {
    /// The only one so far.
    #[serde(rename = "project-state.v1")]
    V1,
}

/// The entities of one level, or the members of one cycle.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Bucket {
    /// One more than the highest level needed; 99 for a cycle.
    pub level: u32,
    /// The entities, sorted.
    pub entities: Vec<Uri>,
    /// Says that the bucket is a cycle.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Identifies a cycle by its members.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scc_id: Option<String>,
}

/// Work whose needs are all verified.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Buildable {
    /// The entity.
    pub uri: Uri,
    /// What people call it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// How far along it is.
    pub status: Status,
    /// The length of the longest chain of unfinished entities that waits for it.
    pub waiting_chain: u32,
}

/// Work that becomes buildable on a date.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DeferredWork {
    /// The work.
    #[serde(flatten)]
    pub row: Buildable,
    /// The date.
    pub until: Timestamp,
    /// Its place in `next_buildable`, from 0, once every date has passed.
    pub rank: usize,
}

/// A capability or component that no entry point reaches.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Orphan {
    /// The entity.
    pub uri: Uri,
    /// What people call it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Its identity across renames, if a ledger gives one.
    pub entity_uuid: Option<String>,
    /// Why it is an orphan.
    pub reason: String,
    /// The SHA-256 of the canonical, sorted list of the roots that were walked from.
    pub root_set_hash: Digest,
}
