//! What must be retested when an entity changes.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use crate::graph::{CALLS, Direction, FLOWS, Graph, Index, NEEDS};
use crate::model::Uri;

/// Everything that needs or calls an entity, however indirectly.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Impact {
    /// The entity that changes.
    pub uri: Uri,
    /// Always true.
    #[schemars(extend("const" = true))]
    pub found: bool,
    /// What must be retested, sorted, without `uri`.
    pub retest_set: Vec<Uri>,
    /// The size of `retest_set`.
    pub retest_count: usize,
    /// The test paths of `uri` and of that set, sorted.
    pub tests: Vec<String>,
    /// For each member of the set, the entity through which it was reached.
    pub via: BTreeMap<Uri, Uri>,
}

pub(super) fn impact(index: &Index<'_>, changed: usize) -> Impact {
    let graph = Graph::new(index, &[NEEDS, CALLS], &[FLOWS]);
    let steps = graph.walk(index.with_children(changed), &[Direction::Incoming], |_| true);

    let uri = |position: usize| index[position].uri.clone();
    let others = steps.iter().filter(|step| step.entity != changed);
    let via: BTreeMap<Uri, Uri> = others.map(|step| (uri(step.entity), uri(step.via.unwrap_or(changed)))).collect();
    // A capability is tested by its component's tests as well as its own.
    let tested = steps.iter().flat_map(|step| index.with_parent(step.entity));
    let tests: BTreeSet<&String> = tested.flat_map(|position| &index[position].tests).collect();
    Impact {
        uri: uri(changed),
        found: true,
        retest_set: via.keys().cloned().collect(),
        retest_count: via.len(),
        tests: tests.into_iter().cloned().collect(),
        via,
    }
}
