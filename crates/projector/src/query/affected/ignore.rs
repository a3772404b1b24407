//! The changed files that need no test, and those that need every test.

use std::collections::BTreeSet;

use project_state_base::{OBSERVATIONS_FOLDER, RUNS_FOLDER, Result};
use project_state_ledgers::model::Ecosystem;
use project_state_ledgers::paths::{DeclaredPath, FileIndex, name_of};

use super::roles;
use crate::packages::Packages;

/// Prose, changesets and plans.
const IGNORED_BY_DEFAULT: [&str; 16] = [
    "**/*.{md,markdown,rst,adoc}",
    "{LICENSE,LICENCE,COPYING,NOTICE,AUTHORS}{,.txt,-[A-Z]*}",
    ".changeset",
    ".beads",
    ".taskmaster",
    ".kiro",
    ".specify",
    ".planning",
    "openspec/**/{.openspec,config}.yaml",
    "{backlog,.backlog}/config.yml",
    "progress/contract-map.{yaml,yml}",
    ".design-council",
    ".design-ledger",
    ".ledger",
    OBSERVATIONS_FOLDER,
    RUNS_FOLDER,
];

/// Root manifests, lockfiles and toolchain files. A name that ends in `/` is a folder.
const SHARED_BY_ALL: [&str; 34] = [
    "Cargo.toml",
    "Cargo.lock",
    "rust-toolchain",
    "rust-toolchain.toml",
    ".cargo/",
    "package.json",
    "package.json5",
    "package.yaml",
    "package-lock.json",
    "npm-shrinkwrap.json",
    ".npmrc",
    ".nvmrc",
    ".node-version",
    "pnpm-workspace.yaml",
    "pnpm-lock.yaml",
    ".pnpmfile.cjs",
    "yarn.lock",
    ".yarnrc.yml",
    ".yarn/",
    "bun.lock",
    "bun.lockb",
    "bunfig.toml",
    "pyproject.toml",
    "uv.lock",
    "uv.toml",
    "poetry.lock",
    ".python-version",
    "go.work",
    "go.work.sum",
    "go.mod",
    ".go-version",
    ".tool-versions",
    "mise.toml",
    ".mise.toml",
];

/// The changed files that `affected` leaves out of its verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ignore {
    listed: Vec<DeclaredPath>,
    has_defaults: bool,
}

impl Default for Ignore {
    fn default() -> Self {
        Self { listed: Vec::new(), has_defaults: true }
    }
}

impl Ignore {
    /// The files, folders and globs in `listed`, wherever they are; and with `has_defaults`, the prose, changesets and
    /// plans that nothing owns. Fails with the cause if an entry is no glob.
    pub fn new(listed: Vec<String>, has_defaults: bool) -> Result<Self, String> {
        for entry in &listed {
            let fault = if entry.trim().is_empty() { Some("it is empty".into()) } else { DeclaredPath::fault(entry) };
            if let Some(fault) = fault {
                return Err(format!("`{entry}`: {fault}"));
            }
        }
        Ok(Self { listed: listed.iter().map(|entry| DeclaredPath::new(entry)).collect(), has_defaults })
    }

    pub(super) fn listed_among(&self, files: &BTreeSet<String>) -> Result<BTreeSet<String>> {
        covered(files, &self.listed)
    }

    pub(super) fn defaults_among(&self, files: &BTreeSet<String>) -> Result<BTreeSet<String>> {
        let defaults = IGNORED_BY_DEFAULT.iter().filter(|_| self.has_defaults).map(|entry| DeclaredPath::new(entry));
        let mut ignored = covered(files, &defaults.collect::<Vec<_>>())?;
        // Among tests, prose is their data. The hidden folders are plans, in which `tests` is a topic.
        ignored.retain(|file| file.starts_with('.') || !roles::is_among_tests(file));
        Ok(ignored)
    }
}

fn covered(files: &BTreeSet<String>, paths: &[DeclaredPath]) -> Result<BTreeSet<String>> {
    let mut covered = BTreeSet::new();
    if !files.is_empty() && !paths.is_empty() {
        let index = FileIndex::new(files, paths)?;
        for path in paths {
            // A changed folder, such as a submodule, that holds an ignored path has more in it than that.
            covered.extend(index.covered(path)?.filter(|file| !path.is_inside(file)).cloned());
        }
    }
    Ok(covered)
}

pub(super) fn is_shared_by_all(file: &str, packages: &Packages) -> bool {
    // The members of a Go or Cargo workspace are built with one set of versions and features, which each can change.
    let holders = packages.holding(file).iter().filter_map(|position| packages.get(*position));
    let holder = |ecosystem| holders.clone().find(|package| package.ecosystem == ecosystem);
    let module = holder(Ecosystem::Go);
    let sets_the_build = match name_of(file) {
        "Cargo.toml" => holder(Ecosystem::Cargo).is_some_and(|member| file == member.folder() + "Cargo.toml"),
        "go.sum" => module.is_none_or(|module| !module.runs_alone),
        "go.mod" => module.is_some_and(|module| !module.runs_alone && file == module.folder() + "go.mod"),
        _ => false,
    };
    sets_the_build || SHARED_BY_ALL.iter().any(|name| file == *name || name.ends_with('/') && file.starts_with(name))
}
