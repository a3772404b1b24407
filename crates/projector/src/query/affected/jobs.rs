//! The tests that a verdict asks for, as commands and in parts that can run side by side.

use std::collections::{BTreeSet, HashSet};

use project_state_base::Result;
use project_state_ledgers::model::Package;
use project_state_ledgers::paths::folder_of;

use super::by_map;
use super::survey::Survey;
use crate::View;
use crate::model::Ecosystem;
use crate::packages::{Commands, Packages, for_unread_root, in_folder, in_turn};

/// One package to test, the tests in the root of a workspace, or one test path of a contract map.
#[derive(Debug)]
pub struct Job {
    /// The package's name, the ecosystem for the root's tests, or the test path.
    pub name: String,
    /// The package's folder, or the test path.
    pub path: String,
    /// The package's ecosystem, and the program and arguments that test it.
    pub command: Option<(Ecosystem, Vec<String>)>,
}

/// What tests the `retested` packages, or without any packages, the paths in `tests`.
pub(super) fn for_some(
    packages: &Packages,
    retested: &BTreeSet<usize>,
    tests: &BTreeSet<String>,
) -> (Commands, Vec<Job>) {
    if packages.is_empty() {
        return (Commands::new(), tests.iter().cloned().map(of_path).collect());
    }
    let jobs =
        retested.iter().filter_map(|position| packages.get(*position)).map(|package| of_package(packages, package));
    (packages.commands_for(retested), without_repeats(jobs))
}

/// What tests all that is known: the members, the tests between them, and the packages that no workspace lists.
pub(super) fn for_all(
    view: &View,
    packages: &Packages,
    broken_manifests: &[String],
    survey: Option<&Survey>,
) -> Result<(Commands, Vec<Job>)> {
    let in_root = packages.commands_for_root();
    let is_tested_in_root = |package: &Package| {
        package.ecosystem == Ecosystem::Npm && in_root.contains_key(&Ecosystem::Npm) && !package.has_test_script
    };
    let members = packages.iter().map(|(_, package)| package).filter(|package| !is_tested_in_root(package));
    let mut jobs: Vec<Job> = members.map(|package| of_package(packages, package)).collect();
    jobs.extend(in_root.into_iter().map(|(ecosystem, command)| Job {
        name: ecosystem.to_string(),
        path: Package::ROOT.into(),
        command: Some((ecosystem, command)),
    }));

    let mut commands = packages.commands_for_all();
    // A root's manifest that cannot be read leaves no member, but its own tool must still get to refuse it.
    for (ecosystem, command) in broken_manifests.iter().filter_map(|manifest| for_unread_root(manifest)) {
        commands.entry(ecosystem).or_insert_with(|| {
            jobs.push(Job {
                name: ecosystem.to_string(),
                path: Package::ROOT.into(),
                command: Some((ecosystem, command.clone())),
            });
            command
        });
    }
    for (manifest, package) in survey.iter().flat_map(|survey| &survey.unlisted) {
        let Some((ecosystem, tool)) = package.runner else { continue };
        let (folder, command) = (folder_of(manifest), in_folder(folder_of(manifest), tool));
        let earlier = commands.remove(&ecosystem);
        commands.insert(ecosystem, in_turn(earlier.into_iter().chain([command.clone()])));
        jobs.push(Job { name: folder.into(), path: folder.into(), command: Some((ecosystem, command)) });
    }
    if packages.is_empty() {
        jobs.extend(by_map::test_paths(view)?.into_iter().map(of_path));
    }
    Ok((commands, without_repeats(jobs)))
}

fn of_path(path: String) -> Job {
    Job { name: path.clone(), path, command: None }
}

fn of_package(packages: &Packages, package: &Package) -> Job {
    let command = Some((package.ecosystem, packages.command(&[package])));
    Job { name: package.name.clone(), path: package.path.clone(), command }
}

/// Members without a script of their own can all stand for the root's script, which needs to run only once.
fn without_repeats(jobs: impl IntoIterator<Item = Job>) -> Vec<Job> {
    let mut commands = HashSet::new();
    jobs.into_iter()
        .filter(|job| job.command.as_ref().is_none_or(|(_, words)| commands.insert(words.clone())))
        .collect()
}
