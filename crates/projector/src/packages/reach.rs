//! What uses what, and so how far a change reaches.

use std::collections::{BTreeMap, HashMap, VecDeque};

use project_state_ledgers::model::Ecosystem;

use super::index::{Packages, folders_around};
use crate::graph::{List, Topology};

/// Something that a change can break. A package is given by the position of its entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Part<'a> {
    /// What a package's users get.
    Code(usize),
    /// What only its own tests need.
    Tests(usize),
    File(&'a str),
    /// Anything in this folder.
    Folder(&'a str),
}

impl Part<'_> {
    pub(crate) fn package(self) -> Option<usize> {
        match self {
            Self::Code(package) | Self::Tests(package) => Some(package),
            Self::File(_) | Self::Folder(_) => None,
        }
    }
}

/// The users of each part.
pub(crate) struct Uses<'a> {
    packages: &'a Packages,
    users: HashMap<Part<'a>, Vec<Part<'a>>>,
}

/// The parts that a change reaches, each with the one before it.
pub(crate) struct Reach<'a>(BTreeMap<Part<'a>, Option<Part<'a>>>);

impl<'a> Uses<'a> {
    /// Those that the manifests declare.
    pub(crate) fn declared(packages: &'a Packages, topology: &Topology) -> Self {
        let mut uses = Self { packages, users: HashMap::new() };
        for (position, package) in packages.iter() {
            let (code, tests) = (Part::Code(position), Part::Tests(position));
            let of_dev_dependencies = if package.builds_with_dev_dependencies { code } else { tests };
            uses.add(tests, code);
            topology.listed(position, List::Calls).for_each(|used| uses.add(code, Part::Code(used)));
            topology.listed(position, List::TestsWith).for_each(|used| uses.add(of_dev_dependencies, Part::Code(used)));
            package.other_folders.iter().for_each(|folder| uses.add(code, Part::Folder(folder)));
            // An npm or Python package in a crate's folder is built from that crate, as with napi-rs and maturin.
            if package.ecosystem == Ecosystem::Cargo {
                packages.holding(&package.path).iter().for_each(|other| uses.add(Part::Code(*other), code));
            }
            if package.serves_all {
                let served = packages.iter().filter(|(_, other)| other.ecosystem == package.ecosystem);
                served.for_each(|(other, _)| uses.add(Part::Code(other), code));
            }
        }
        uses
    }

    pub(crate) fn add(&mut self, user: Part<'a>, used: Part<'a>) {
        let users = self.users.entry(used).or_default();
        if user != used && users.last() != Some(&user) {
            users.push(user);
        }
    }

    pub(crate) fn reach(&self, changed: impl IntoIterator<Item = Part<'a>>) -> Reach<'a> {
        let mut reached: BTreeMap<_, _> = changed.into_iter().map(|part| (part, None)).collect();
        let mut pending: VecDeque<Part<'a>> = reached.keys().copied().collect();
        while let Some(part) = pending.pop_front() {
            let path = match part {
                Part::File(path) => Some(path),
                Part::Code(position) => self.packages.get(position).map(|package| package.path.as_str()),
                Part::Tests(_) | Part::Folder(_) => None,
            };
            let folders = path.into_iter().flat_map(folders_around).map(Part::Folder);
            let used_folders = folders.filter(|folder| self.users.contains_key(folder));
            for user in self.users.get(&part).into_iter().flatten().copied().chain(used_folders) {
                reached.entry(user).or_insert_with(|| {
                    pending.push_back(user);
                    Some(part)
                });
            }
        }
        Reach(reached)
    }
}

impl<'a> Reach<'a> {
    pub(crate) fn has(&self, part: Part<'a>) -> bool {
        self.0.contains_key(&part)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &'a str> {
        self.0.keys().filter_map(|part| if let Part::File(file) = part { Some(*file) } else { None })
    }

    /// The packages to retest. Each has the package through which it was reached, unless it has changed itself.
    pub(crate) fn packages(&self) -> BTreeMap<usize, Option<usize>> {
        let via = |package: usize| self.way_to(package).filter_map(Part::package).find(|other| *other != package);
        self.0.keys().filter_map(|part| part.package()).map(|package| (package, via(package))).collect()
    }

    /// The file through which `package` was reached, if it was not through its manifest.
    pub(crate) fn file_before(&self, package: usize) -> Option<&'a str> {
        if let Part::File(file) = self.way_to(package).nth(1)? { Some(file) } else { None }
    }

    /// From `package` back to a change.
    fn way_to(&self, package: usize) -> impl Iterator<Item = Part<'a>> {
        let (code, tests) = (Part::Code(package), Part::Tests(package));
        let end = if self.has(code) && self.0.get(&tests) != Some(&None) { code } else { tests };
        std::iter::successors(Some(end), |part| *self.0.get(part)?)
    }
}
