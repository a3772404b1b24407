//! Which package holds a file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use project_state_base::Result;
use project_state_ledgers::model::Package;
use project_state_ledgers::paths::with_folders;

use crate::View;
use crate::model::Uri;

/// The packages of one projection.
#[derive(Debug, Default)]
pub struct Packages {
    /// By the position of its entity.
    pub(super) all: Arc<BTreeMap<usize, Package>>,
    /// Several ecosystems can each have a package in one folder.
    by_folder: BTreeMap<String, Vec<usize>>,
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
