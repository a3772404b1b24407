//! The projection as it is stored and answered from.

mod entity;
mod finding;
mod uri;
mod words;

use std::collections::BTreeMap;

pub(crate) use project_state_events::pipeline::SourceEntry;
use project_state_events::seal::Sealed;
use project_state_events::{Digest, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::entity::{Entity, Kind};
pub use self::finding::{Class, Finding, Origin, Severity};
pub use self::uri::Uri;
pub use self::words::{EntryPoint, Modifier, Stage, Status};
use crate::graph::Index;
use crate::observations::{ObservationsSummary, OpenObservation};
use crate::query::lookup;
pub(crate) use project_state_events::UnknownWord;

/// The level of every bucket that holds a cycle. Ordinary levels skip it.
pub const CYCLE_LEVEL: u32 = 99;

/// A project's ledgers as one graph, with the facts derived from it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Projection {
    /// Entities by level, lowest first.
    pub build_order: Vec<Bucket>,
    /// How many entities have each status and each modifier. Zeros are left out.
    pub by_status: BTreeMap<String, usize>,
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

impl Projection {
    /// Reads a verified projection that this projector made.
    pub fn decode(sealed: &Sealed) -> Result<Self> {
        serde_json::from_str(sealed.text()).map_err(Error::internal)
    }

    /// The entity with this URI, current or former.
    pub fn entity(&self, uri: &str) -> Option<&Entity> {
        let uri = self.renames.get(uri).map_or(uri, Uri::as_str);
        self.entities.get(self.entities.binary_search_by(|entity| entity.uri.as_str().cmp(uri)).ok()?)
    }

    /// A capability's component.
    pub fn component_of(&self, entity: &Entity) -> Option<&Entity> {
        self.entity(entity.parent.as_ref()?.as_str())
    }

    /// The findings that close the gate.
    pub fn blocking_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Blocking)
    }

    /// The entity that a user means by a URI or a bare name.
    pub fn find(&self, name: &str) -> Result<&Entity> {
        let position = lookup::find(&Index::new(&self.entities), &self.renames, name);
        position.map(|position| &self.entities[position]).map_err(|not_found| not_found.to_error())
    }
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
    /// How far along it is.
    pub status: Status,
    /// The length of the longest chain of unfinished entities that waits for it.
    pub waiting_chain: u32,
}

/// A capability or component that no entry point reaches.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Orphan {
    /// The entity.
    pub uri: Uri,
    /// Its identity across renames, if a ledger gives one.
    pub entity_uuid: Option<String>,
    /// Why it is an orphan.
    pub reason: String,
    /// The SHA-256 of the canonical, sorted list of the roots that were walked from.
    pub root_set_hash: Digest,
}
