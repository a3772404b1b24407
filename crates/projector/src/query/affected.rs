//! From changed files to what must be retested.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use project_state_base::Result;
use project_state_base::canonical::Json;
use project_state_ledgers::paths::{DeclaredPath, normal};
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
    #[derive(Deserialize)]
    struct Owner {
        detail: Json,
        tests: Vec<String>,
    }
    let files: BTreeSet<String> = files.iter().filter(|it| !it.trim().is_empty()).map(|file| normal(file)).collect();
    // Many entities can share one glob, which is then compiled once.
    let mut known: HashMap<String, Vec<&String>> = HashMap::new();
    let mut covered = |path: &str| {
        if !known.contains_key(path) {
            known.insert(path.into(), DeclaredPath::new(path).covered(&files)?);
        }
        Result::<_>::Ok(known[path].clone())
    };
    let (mut changed, mut tests) = (BTreeMap::new(), BTreeSet::new());
    for node in view.nodes().filter(|node| !files.is_empty() && node.kind != Kind::Task) {
        let owner: Owner = view.fields(node.position)?;
        let mut own: BTreeSet<&String> = BTreeSet::new();
        for path in Quoted::of(&owner.detail).source_paths() {
            own.extend(covered(&path)?);
        }
        if !own.is_empty() {
            changed.insert(node.position, own);
        }
        for test in owner.tests {
            if !covered(&test)?.is_empty() {
                tests.insert(test);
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
