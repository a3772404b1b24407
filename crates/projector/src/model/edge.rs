//! Where the edges are declared.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How one entity is tied to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    /// It needs the other first.
    BlockedBy,
    /// It uses the other at run time.
    Calls,
    /// It is a flow that the other takes part in.
    PassesThrough,
    /// It is a capability or a subtask of the other.
    PartOf,
    /// The other is a capability or a subtask of it.
    Contains,
    /// It is an interaction that is bound to the other.
    BoundTo,
    /// The other is a design token that it uses.
    UsesToken,
    /// It is a package, and only its tests use the other.
    TestsWith,
}

impl std::fmt::Display for EdgeKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Edges that are declared alike. Grouping them keeps the projection small.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct EdgeSource {
    /// Where each is written.
    pub declared: Declaration,
    /// Each as the places of its two ends in `entities`.
    pub edges: Vec<[usize; 2]>,
    /// What they are.
    pub kind: EdgeKind,
}

/// Where an edge is written.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Declaration {
    /// At this pointer within the node of its first end.
    InFirst(Arc<str>),
    /// At this pointer within the node of its second end.
    InSecond(Arc<str>),
    /// Outside both.
    At(super::Origin),
    /// Nowhere: its second end comes first in their file of boxes.
    FileOrder,
}
