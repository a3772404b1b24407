//! From changed files to what must be retested.

use std::collections::{BTreeMap, BTreeSet};

use glob::{MatchOptions, Pattern};
use project_state_base::Result;
use project_state_base::canonical::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::impact::{dependants, tests_of};
use crate::View;
use crate::model::{Kind, Quoted, Uri};
use crate::paths::{self, GLOB_MARKS, normal};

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

/// `path` and each folder above it.
fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| path.rsplit_once('/').map(|(folder, _)| folder))
}

/// The files that a declared file, folder or glob covers. A changed folder touches all that is in it.
fn covered<'a>(declared: &str, files: &'a BTreeSet<String>) -> Vec<&'a String> {
    let declared = paths::declared(declared);
    if declared.is_empty() {
        return files.iter().filter(|file| !file.starts_with("../") && !file.starts_with('/')).collect();
    }
    let inside = format!("{declared}/");
    let mut found: Vec<&String> = with_folders(&declared).filter_map(|path| files.get(path)).collect();
    found.extend(files.range(inside.clone()..).take_while(|file| file.starts_with(&inside)));
    if let Some(pattern) = declared.contains(GLOB_MARKS).then(|| Pattern::new(&declared).ok()).flatten() {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        found.extend(files.iter().filter(|file| with_folders(file).any(|path| pattern.matches_with(path, options))));
    }
    found
}

pub(super) fn affected(view: &View, files: &[String]) -> Result<Affected> {
    #[derive(Deserialize)]
    struct Owner {
        detail: Json,
        tests: Vec<String>,
    }
    let files: BTreeSet<String> = files.iter().filter(|it| !it.trim().is_empty()).map(|file| normal(file)).collect();
    let (mut changed, mut tests) = (BTreeMap::new(), BTreeSet::new());
    for node in view.nodes().filter(|node| !files.is_empty() && node.kind != Kind::Task) {
        let owner: Owner = view.fields(node.position)?;
        let own: BTreeSet<&String> =
            Quoted::of(&owner.detail).source_paths().iter().flat_map(|it| covered(it, &files)).collect();
        if !own.is_empty() {
            changed.insert(node.position, own);
        }
        tests.extend(owner.tests.into_iter().filter(|test| !covered(test, &files).is_empty()));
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
