//! The code's packages: which one holds a file, and how to test some of them.

mod commands;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use project_state_base::Result;
use project_state_ledgers::model::{Ecosystem, Package};
use project_state_ledgers::paths::{normal, with_folders};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::commands::Commands;
use crate::View;
use crate::graph::{Step, Topology, dependants};
use crate::model::Uri;

/// The packages of one projection.
#[derive(Debug, Default)]
pub struct Packages {
    /// By the position of its entity.
    all: Arc<BTreeMap<usize, Package>>,
    /// Several ecosystems can each have a package in one folder.
    by_folder: BTreeMap<String, Vec<usize>>,
}

/// The code that some files are in.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TouchedCode {
    /// The packages that hold the files.
    pub packages: Vec<Uri>,
    /// The other packages that a change to those can break.
    pub dependents: Vec<Uri>,
    /// What tests them all.
    pub commands: Commands,
    /// The files that it was worked out from.
    #[serde(skip)]
    pub files: Vec<String>,
}

/// Whether the project has a contract map, which then decides what a change affects.
pub(crate) fn is_mapped(topology: &Topology) -> bool {
    topology.nodes().any(|node| node.is_work && node.is_code())
}

impl FromIterator<(usize, Package)> for Packages {
    fn from_iter<I: IntoIterator<Item = (usize, Package)>>(packages: I) -> Self {
        Self::new(Arc::new(BTreeMap::from_iter(packages)))
    }
}

impl Packages {
    /// Those of `view`.
    pub fn of(view: &View) -> Result<Self> {
        view.packages().map(Self::new)
    }

    fn new(all: Arc<BTreeMap<usize, Package>>) -> Self {
        let mut by_folder = BTreeMap::<String, Vec<usize>>::new();
        all.iter().for_each(|(at, package)| by_folder.entry(package.path.clone()).or_default().push(*at));
        Self { all, by_folder }
    }

    /// The packages that hold any of `files`. None where one folder holds all, since any two changes then meet there.
    pub fn telling_apart<'a>(&self, files: impl IntoIterator<Item = &'a String>) -> BTreeSet<Uri> {
        let files = files.into_iter().filter(|_| self.by_folder.len() > 1);
        files.flat_map(|file| self.holding(file)).map(|at| self.all[at].uri()).collect()
    }

    /// The code that `files` are in, which may be folders or globs too. None if they are in no package.
    pub fn touched_by(&self, view: &View, files: &[String]) -> Option<TouchedCode> {
        let own = BTreeSet::from_iter(files.iter().flat_map(|file| self.touching(&normal(file))));
        let reached = BTreeSet::from_iter(self.dependants(view, own.clone()).iter().map(|it| it.entity));
        let reached: BTreeSet<usize> = reached.into_iter().filter(|at| self.all.contains_key(at)).collect();
        (!own.is_empty()).then(|| TouchedCode {
            dependents: view.topology().uris(reached.difference(&own).copied()),
            commands: self.commands_for(&reached),
            packages: view.topology().uris(own),
            files: files.to_vec(),
        })
    }

    /// The `changed` entities and all that they can break. That includes an npm or Python package in the folder of a
    /// crate that is reached, since it is built from that crate, as with napi-rs and maturin.
    pub(crate) fn dependants(&self, view: &View, mut changed: BTreeSet<usize>) -> Vec<Step> {
        let mut built_from = BTreeMap::new();
        loop {
            let mut steps = dependants(view.topology(), changed.iter().copied());
            let crates = steps.iter().filter_map(|step| Some((step.entity, self.get(step.entity)?)));
            let count = changed.len();
            for (at, package) in crates.filter(|(_, package)| package.ecosystem == Ecosystem::Cargo) {
                let others = self.by_folder[&package.path].iter().filter(|other| **other != at);
                built_from.extend(others.filter(|other| changed.insert(**other)).map(|other| (*other, at)));
            }
            if changed.len() == count {
                steps.iter_mut().for_each(|step| step.via = step.via.or(built_from.get(&step.entity).copied()));
                return steps;
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &Package)> {
        self.all.iter().map(|(at, package)| (*at, package))
    }

    pub(crate) fn get(&self, position: usize) -> Option<&Package> {
        self.all.get(&position)
    }

    /// The deepest packages that hold `path`, which is in its normal form.
    pub(crate) fn holding(&self, path: &str) -> &[usize] {
        folders_around(path).find_map(|folder| self.by_folder.get(folder)).map_or(&[], Vec::as_slice)
    }

    /// The packages in the folders above that of `package`.
    pub(crate) fn around(&self, package: &Package) -> impl Iterator<Item = (usize, &Package)> {
        let above = folders_around(&package.path).filter(|folder| *folder != package.path);
        above.filter_map(|folder| self.by_folder.get(folder)).flatten().map(|at| (*at, &self.all[at]))
    }

    /// Those that hold `path`, and if it is a folder, the packages inside it.
    pub(crate) fn touching(&self, path: &str) -> Vec<usize> {
        let start = if path.is_empty() { String::new() } else { format!("{path}/") };
        let inside = self.by_folder.range(start.clone()..).take_while(|(folder, _)| folder.starts_with(&start));
        self.holding(path).iter().chain(inside.flat_map(|(_, packages)| packages)).copied().collect()
    }
}

/// `path`, then each folder above it up to the root, as a package's `path` is written. None if it is outside the project.
pub(crate) fn folders_around(path: &str) -> impl Iterator<Item = &str> {
    let is_inside = !path.starts_with('/') && path.split('/').next() != Some("..");
    with_folders(path).chain([Package::ROOT]).filter(move |_| is_inside)
}
