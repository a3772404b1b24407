//! What must be retested when an entity changes.

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::View;
use crate::graph::{Step, dependants};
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

pub(super) fn impact(view: &View, changed: usize) -> Result<Impact> {
    let topology = view.topology();
    let steps = dependants(topology, [changed]);
    let others = steps.iter().filter(|step| step.entity != changed);
    let via: BTreeMap<Uri, Uri> =
        others.map(|step| (topology.uri(step.entity), topology.uri(step.via.unwrap_or(changed)))).collect();
    Ok(Impact {
        uri: topology.uri(changed),
        found: true,
        retest_set: via.keys().cloned().collect(),
        retest_count: via.len(),
        tests: tests_of(view, &steps)?,
        via,
    })
}

/// The test paths of the entities that `steps` reached, sorted.
pub(super) fn tests_of(view: &View, steps: &[Step]) -> Result<Vec<String>> {
    // A capability is tested by its component's tests as well as its own.
    let tested: BTreeSet<usize> = steps.iter().flat_map(|step| view.topology().with_parent(step.entity)).collect();
    let mut tests = BTreeSet::new();
    for position in tested {
        tests.extend(own_tests(view, position)?);
    }
    Ok(tests.into_iter().collect())
}

/// The test paths that the entity at `position` lists itself.
pub(super) fn own_tests(view: &View, position: usize) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Tested {
        tests: Vec<String>,
    }
    Ok(view.fields::<Tested>(position)?.tests)
}
