//! From changed files to what must be retested.

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::Result;
use project_state_base::canonical::Json;
use project_state_ledgers::paths::{DeclaredPath, FileIndex, normal};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::impact::{dependants, tests_of};
use crate::View;
use crate::model::{Kind, Quoted, Uri};

/// What a change to some files touches.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Affected {
    /// Each entity whose `source_paths` cover a changed file, with those files.
    pub changed: BTreeMap<Uri, Vec<String>>,
    /// The changed files that no `source_paths` cover. Nothing is known of what they affect.
    pub unowned: Vec<String>,
    /// The changed entities, and all that needs or calls them, sorted.
    pub retest_set: Vec<Uri>,
    /// The size of `retest_set`.
    pub retest_count: usize,
    /// The test paths of that set, and those that cover a changed file, sorted.
    pub tests: Vec<String>,
}

pub(super) fn affected(view: &View, files: &[String]) -> Result<Affected> {
    let files: BTreeSet<String> = files.iter().filter(|it| !it.trim().is_empty()).map(|file| normal(file)).collect();
    let declared = if files.is_empty() { BTreeMap::new() } else { declared_paths(view)? };
    let index = FileIndex::new(&files, declared.values().map(|uses| &uses.path))?;
    let (mut changed, mut tests) = (BTreeMap::<usize, BTreeSet<&String>>::new(), BTreeSet::new());
    for (written, uses) in &declared {
        let mut covered = index.covered(&uses.path)?.peekable();
        if uses.is_test && covered.peek().is_some() {
            tests.insert(written.clone());
        }
        if !uses.owners.is_empty() {
            for file in covered {
                uses.owners.iter().for_each(|owner| _ = changed.entry(*owner).or_default().insert(file));
            }
        }
    }
    let steps = dependants(view.topology(), changed.keys().copied());
    tests.extend(tests_of(view, &steps)?);
    let owned: BTreeSet<&String> = changed.values().flatten().copied().collect();
    Ok(Affected {
        unowned: files.iter().filter(|file| !owned.contains(file)).cloned().collect(),
        changed: changed
            .iter()
            .map(|(at, own)| (view.topology().uri(*at), own.iter().copied().cloned().collect()))
            .collect(),
        retest_set: view.topology().uris(steps.iter().map(|step| step.entity).collect::<BTreeSet<_>>()),
        retest_count: steps.len(),
        tests: tests.into_iter().collect(),
    })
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
    for node in view.nodes().filter(|node| node.kind != Kind::Task) {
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
