//! The tests that a verdict asks for, in parts that can run side by side.

use std::collections::{BTreeSet, HashSet};

use project_state_base::Result;
use project_state_ledgers::model::Package;

use super::{Verdict, by_map};
use crate::View;
use crate::model::Ecosystem;
use crate::packages::Packages;

/// One package to test, the `test` script of a JavaScript root, or one test path of a contract map.
#[derive(Debug)]
pub struct Job {
    /// The package's name, `npm` for the root's script, or the test path.
    pub name: String,
    /// The package's folder, or the test path.
    pub path: String,
    /// The package's ecosystem, and the program and arguments that test it.
    pub command: Option<(Ecosystem, Vec<String>)>,
}

pub(super) fn jobs(
    view: &View,
    packages: &Packages,
    verdict: Verdict,
    retested: &BTreeSet<usize>,
    tests: &BTreeSet<String>,
) -> Result<Vec<Job>> {
    let is_all = verdict == Verdict::All;
    if packages.is_empty() {
        let paths = if is_all { by_map::test_paths(view)? } else { tests.iter().cloned().collect() };
        return Ok(paths.into_iter().map(|path| Job { name: path.clone(), path, command: None }).collect());
    }
    // A JavaScript root's script can run tests that lie in no member. It also tests the members without a script.
    let in_root = packages.javascript_root_command().filter(|_| is_all).map(|command| Job {
        name: Ecosystem::Npm.to_string(),
        path: Package::ROOT.into(),
        command: Some((Ecosystem::Npm, command)),
    });
    let is_tested_in_root = |it: &Package| in_root.is_some() && it.ecosystem == Ecosystem::Npm && !it.has_test_script;
    let chosen = packages.iter().filter(|(at, it)| (is_all || retested.contains(at)) && !is_tested_in_root(it));
    let mut jobs = Vec::from_iter(chosen.map(|(_, package)| Job {
        name: package.name.clone(),
        path: package.path.clone(),
        command: Some((package.ecosystem, packages.command(&[package]))),
    }));
    jobs.extend(in_root);
    // Members without a script of their own can all stand for the root's script, which needs to run only once.
    let mut commands = HashSet::new();
    jobs.retain(|job| commands.insert(job.command.as_ref().map(|(_, words)| words.clone())));
    Ok(jobs)
}
