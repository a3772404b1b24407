//! Edges to a large group, which are not written out pair by pair.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Declaration, EdgeKind};

/// An edge from each of some entities to each of some others. The entities' own lists leave these out.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct EdgeBundle {
    /// For each of `from`, where it names the group.
    pub declared: Vec<Declaration>,
    /// The places in `entities` of the ends that depend, sorted.
    pub from: Vec<usize>,
    /// The name of the group: a work package, or a URI that stands for several entities.
    pub group: String,
    /// `blocked_by` or `uses_token`.
    pub kind: EdgeKind,
    /// The places of the ends that are depended on, sorted.
    pub to: Vec<usize>,
}

/// Says which edges between two sets are written out as pairs, so that the pairs stay in proportion to the entities.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PairLimits {
    /// With no more pairs than this among all the sets, every pair is written.
    pub(crate) in_all: usize,
    /// Otherwise, only those of two sets that have no more than this for each of their entities.
    pub(crate) per_entity: usize,
}

impl PairLimits {
    pub(crate) const STANDARD: Self = Self { in_all: 100_000, per_entity: 8 };

    /// The limits that hold among pairs of sets of these `sizes`.
    pub(crate) fn among(self, sizes: impl Iterator<Item = (usize, usize)>) -> Self {
        let pairs = sizes.map(|(from, to)| from.saturating_mul(to)).fold(0, usize::saturating_add);
        if pairs <= self.in_all { Self { per_entity: usize::MAX, ..self } } else { self }
    }

    pub(crate) fn writes_out(self, from: usize, to: usize) -> bool {
        from.saturating_mul(to) <= self.per_entity.saturating_mul(from + to)
    }
}
