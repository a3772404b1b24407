//! The shapes of a focus pack and of its refusal.

use std::collections::BTreeMap;

use project_state_base::canonical::Json;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Entity, Kind, Modifier, OpenObservation, Status, Uri};

/// All that an agent needs to start on one entity.
#[derive(Debug, Serialize, JsonSchema)]
pub struct FocusPack {
    /// The entity in focus.
    pub uri: Uri,
    /// Always true.
    #[schemars(extend("const" = true))]
    pub found: bool,
    /// How many edges were walked.
    pub depth: u32,
    /// The most tokens that a reply may have.
    pub ceiling: usize,
    /// Which part of a larger pack this is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<usize>,
    /// The size of this whole reply in `o200k_base` tokens, estimated.
    pub token_count: usize,
    /// The size of `pack`.
    pub entity_count: usize,
    /// The members by URI.
    pub pack: BTreeMap<Uri, Member>,
    /// The members' tests, if they were asked for.
    pub tests: Vec<MemberTests>,
    /// The unresolved observations about the members, if they were asked for.
    pub observations: Vec<OpenObservation>,
}

/// An entity in a pack.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Member {
    /// The focus, or an entity nearer to it than the depth.
    Whole(Box<Entity>),
    /// An entity at the edge of the pack.
    Summary(Summary),
}

/// An entity in brief.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Summary {
    /// Its name.
    pub uri: Uri,
    /// What people call it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What it is.
    pub kind: Kind,
    /// How far along it is.
    pub status: Status,
    /// A condition beside the status.
    pub modifier: Option<Modifier>,
    /// What it is for.
    pub purpose: Option<String>,
    /// Always true.
    #[schemars(extend("const" = true))]
    pub summary_only: bool,
}

/// One member's tests.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct MemberTests {
    /// The member.
    pub uri: Uri,
    /// Its test paths.
    pub paths: Vec<String>,
    /// Its test scenarios, as the ledger has them.
    pub scenarios: Vec<Json>,
}

/// A pack that is over its ceiling. It is never cut; this says how to fetch it in parts.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TooBig {
    /// Always `FOCUS_PACK_TOO_BIG`.
    #[schemars(extend("const" = "FOCUS_PACK_TOO_BIG"))]
    pub error: &'static str,
    /// The entity in focus.
    pub uri: Uri,
    /// Always true.
    #[schemars(extend("const" = true))]
    pub found: bool,
    /// How many edges were walked.
    pub depth: u32,
    /// The most tokens that a reply may have.
    pub ceiling: usize,
    /// The size that the whole pack would have.
    pub token_count: usize,
    /// The number of entities in the whole pack.
    pub entity_count: usize,
    /// What to do.
    pub remediation: String,
    /// How two agents can share the pack.
    pub suggested_splits: Vec<SuggestedSplit>,
    /// What `--part N` returns, for the first 250 parts.
    pub parts: Vec<Part>,
    /// How many there are.
    pub parts_total: usize,
    /// The first 100 entities that fit in no part. A part has their summary if that fits.
    pub oversized: Vec<Oversized>,
    /// How many there are.
    pub oversized_total: usize,
}

/// A division of a pack between two agents. Each side starts with the focus.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SuggestedSplit {
    /// The first entity that is agent B's alone.
    pub cut_at: Uri,
    /// The first 100 of one side.
    pub agent_a_entities: Vec<Uri>,
    /// How many that side has.
    pub agent_a_total: usize,
    /// The first 100 of the other side.
    pub agent_b_entities: Vec<Uri>,
    /// How many that side has.
    pub agent_b_total: usize,
    /// Why here.
    pub rationale: String,
}

/// One part of a pack.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Part {
    /// Its number, from 1.
    pub part: usize,
    /// Its size in tokens.
    pub token_count: usize,
    /// Its number of entities, the focus included.
    pub entity_count: usize,
}

/// An entity that does not fit under the ceiling beside the focus.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Oversized {
    /// The entity.
    pub uri: Uri,
    /// Its own size in tokens.
    pub token_count: usize,
}
