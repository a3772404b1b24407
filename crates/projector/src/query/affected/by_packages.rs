//! What changed files touch, by the packages that hold them.

use std::collections::{BTreeSet, HashMap};

use super::Touched;
use crate::packages::{Packages, folders_around};

pub(super) fn touched<'a>(packages: &Packages, files: &'a BTreeSet<String>) -> Touched<'a> {
    let mut users = HashMap::<&str, Vec<usize>>::new();
    for (at, package) in packages.iter() {
        package.other_folders.iter().for_each(|folder| users.entry(folder).or_default().push(at));
    }
    let ecosystems = BTreeSet::from_iter(packages.iter().map(|(_, package)| package.ecosystem));
    let mut touched = Touched::default();
    let mut beyond_tests = BTreeSet::new();
    for file in files {
        let users = folders_around(file).filter_map(|folder| users.get(folder)).flatten();
        for at in packages.touching(file).into_iter().chain(users.copied()) {
            touched.owners.entry(at).or_default().insert(file);
            if !packages.holding(file).contains(&at) || !packages.get(at).is_some_and(|package| package.is_test(file)) {
                beyond_tests.insert(at);
            }
        }
        // A `package.json` in the root of a Cargo workspace must not own the files that all crates share.
        let in_root =
            Vec::from_iter(packages.holding(file).iter().filter_map(|at| packages.get(*at)).filter(|it| it.is_root()));
        let ending = file.rsplit_once('.').map_or("", |(_, ending)| ending);
        if (1..ecosystems.len()).contains(&in_root.len()) && !in_root.iter().any(|it| it.ecosystem.has_ending(ending)) {
            touched.doubtful.insert(file);
        }
    }
    touched.only_in_tests = touched.owners.keys().filter(|at| !beyond_tests.contains(at)).copied().collect();
    touched
}
