//! What changed files touch, by the paths in the contract map.

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::Result;
use project_state_base::canonical::Json;
use project_state_ledgers::paths::{DeclaredPath, FileIndex};
use serde::Deserialize;

use super::Touched;
use crate::View;
use crate::model::{Kind, Quoted};
use crate::query::impact::own_tests;

pub(super) fn touched<'a>(view: &View, files: &'a BTreeSet<String>) -> Result<Touched<'a>> {
    let declared = if files.is_empty() { BTreeMap::new() } else { declared_paths(view)? };
    let index = FileIndex::new(files, declared.values().map(|uses| &uses.path))?;
    let mut touched = Touched::default();
    for (written, uses) in &declared {
        for file in index.covered(&uses.path)? {
            for owner in &uses.owners {
                touched.owners.entry(*owner).or_default().insert(file);
            }
            if uses.is_test {
                touched.tests.entry(written.clone()).or_default().insert(file);
            }
        }
    }
    Ok(touched)
}

/// The components among `retested` that have no test path, on themselves or on a capability that is retested.
pub(super) fn untested(view: &View, retested: &BTreeSet<usize>) -> Result<Vec<usize>> {
    let topology = view.topology();
    let mut has_tests = BTreeMap::<usize, bool>::new();
    for node in retested.iter().map(|at| topology.node(*at)) {
        if node.is_code() && (node.is_work || topology.has_children(node.position)) {
            let known = has_tests.entry(topology.parent_or_self(node.position)).or_default();
            for at in topology.with_parent(node.position) {
                *known = *known || !own_tests(view, at)?.is_empty();
            }
        }
    }
    Ok(has_tests.into_iter().filter(|(_, has_tests)| !has_tests).map(|(component, _)| component).collect())
}

/// Every test path of the map, sorted.
pub(super) fn test_paths(view: &View) -> Result<Vec<String>> {
    Ok(declared_paths(view)?.into_iter().filter(|(_, uses)| uses.is_test).map(|(written, _)| written).collect())
}

/// What the ledgers use one path for.
struct Uses {
    path: DeclaredPath,
    /// The entities that have it among their `source_paths`.
    owners: Vec<usize>,
    is_test: bool,
}

/// By their spelling. Many entities can share one glob, which is then matched once.
fn declared_paths(view: &View) -> Result<BTreeMap<String, Uses>> {
    #[derive(Deserialize)]
    struct Owner {
        detail: Json,
        tests: Vec<String>,
    }
    let unused = |written: &String| Uses { path: DeclaredPath::new(written), owners: Vec::new(), is_test: false };
    let mut declared = BTreeMap::new();
    for node in view.nodes().filter(|node| !matches!(node.kind, Kind::Task | Kind::Package)) {
        let owner: Owner = view.fields(node.position)?;
        for written in Quoted::of(&owner.detail).source_paths() {
            declared.entry(written).or_insert_with_key(unused).owners.push(node.position);
        }
        for written in owner.tests {
            declared.entry(written).or_insert_with_key(unused).is_test = true;
        }
    }
    Ok(declared)
}
