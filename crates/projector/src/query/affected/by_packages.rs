//! What changed files touch, by the packages that hold them.

use std::collections::{BTreeSet, HashMap};

use project_state_ledgers::model::{Ecosystem, Package};
use project_state_ledgers::paths::{ending_of, folder_of};

use super::{Touched, roles};
use crate::packages::{Packages, Part, folders_around};

const FIXTURE_FOLDERS: [&str; 5] = ["test", "tests", "__tests__", "fixtures", "__fixtures__"];
const SETTING_WORDS: [&str; 8] = ["conf", "config", "configs", "jest", "preset", "setup", "test", "vitest"];

pub(super) fn touched<'a>(packages: &Packages, files: &'a BTreeSet<String>) -> Touched<'a> {
    let mut users = HashMap::<&str, Vec<usize>>::new();
    for (at, package) in packages.iter() {
        package.other_folders.iter().for_each(|folder| users.entry(folder).or_default().push(at));
    }
    let ownership = Ownership::of(packages);
    let mut touched = Touched::default();
    let mut beyond_tests = BTreeSet::new();
    for file in files {
        let users = folders_around(file).filter_map(|folder| users.get(folder)).flatten();
        // A member's settings hold for the members inside it too. The root's are doubtful.
        let scope = Some(folder_of(file)).filter(|folder| !folder.is_empty() && roles::sets_up_tests(file));
        let scope = scope.filter(|_| !ownership.is_shared(file)).unwrap_or(file);
        for at in packages.touching(scope).into_iter().chain(users.copied()) {
            touched.owners.entry(at).or_default().insert(file);
            if !packages.holding(file).contains(&at) || !packages.get(at).is_some_and(|package| package.is_test(file)) {
                beyond_tests.insert(at);
            }
        }
        let holders = Vec::from_iter(packages.holding(file).iter().filter_map(|at| packages.get(*at)));
        for at in holders.iter().flat_map(|holder| using_as_fixture(packages, holder)) {
            touched.owners.entry(at).or_default().insert(file);
        }
        if ownership.is_doubtful(file) {
            touched.doubtful.insert(file);
        }
    }
    touched.only_in_tests = touched.owners.keys().filter(|at| !beyond_tests.contains(at)).copied().collect();
    touched
}

/// Which files are one package's alone.
pub(super) struct Ownership<'a> {
    pub(super) packages: &'a Packages,
    ecosystems: usize,
    has_members: bool,
}

impl<'a> Ownership<'a> {
    pub(super) fn of(packages: &'a Packages) -> Self {
        let ecosystems: BTreeSet<_> = packages.iter().map(|(_, package)| package.ecosystem).collect();
        let has_members = packages.iter().any(|(_, package)| !package.is_root());
        Self { packages, ecosystems: ecosystems.len(), has_members }
    }

    /// Whether `file` is in no package, or may concern more than the one that it is in.
    pub(super) fn is_shared(&self, file: &str) -> bool {
        self.packages.holding(file).is_empty() || self.is_doubtful(file)
    }

    /// The parts of packages that `path` is in. A folder's path ends with `/`.
    pub(super) fn parts_with<'p>(&self, path: &str) -> impl Iterator<Item = Part<'p>> {
        self.packages.holding(path).iter().map(move |&position| match self.packages.get(position) {
            Some(package) if package.is_test(path) => Part::Tests(position),
            _ => Part::Code(position),
        })
    }

    fn is_doubtful(&self, file: &str) -> bool {
        let holders = self.packages.holding(file).iter().filter_map(|position| self.packages.get(*position));
        let in_root: Vec<&Package> = holders.filter(|package| package.is_root()).collect();
        if in_root.is_empty() {
            return false;
        }
        let ending = ending_of(file);
        // A `package.json` in the root of a Cargo workspace must not own the files that all crates share.
        let is_foreign =
            in_root.len() < self.ecosystems && !in_root.iter().any(|root| root.ecosystem.has_ending(ending));
        is_foreign || self.has_members && !in_root.iter().any(|root| is_own(root, file, ending))
    }
}

/// The packages that have `holder` among their tests, if it has no tests of its own and so is only their fixture.
fn using_as_fixture(packages: &Packages, holder: &Package) -> impl Iterator<Item = usize> {
    let is_fixture = holder.ecosystem == Ecosystem::Npm && !holder.has_test_script;
    let is_among_tests = |outer: &Package| {
        let inside = holder.path.strip_prefix(&outer.folder()).unwrap_or(&holder.path);
        inside.split('/').any(|folder| FIXTURE_FOLDERS.contains(&folder))
    };
    packages.around(holder).filter(move |(_, outer)| is_fixture && is_among_tests(outer)).map(|(at, _)| at)
}

/// Whether `file` concerns only the package in a workspace's root. The root also holds settings for all members,
/// such as `tsconfig.json`, `jest.config.js` and `Makefile`.
fn is_own(root: &Package, file: &str, ending: &str) -> bool {
    let is_setting = roles::sets_up_tests(file) || root.ecosystem == Ecosystem::Npm && is_javascript_setting(file);
    let is_code = root.ecosystem.has_ending(ending) && !is_setting && !file.starts_with('.');
    is_code || ending == "md" || file.starts_with("src/") || root.is_test(file)
}

/// JavaScript tools are configured in JavaScript, in the root or one folder down: `karma.conf.js`, `scripts/test.js`.
fn is_javascript_setting(file: &str) -> bool {
    let is_near_root = file.matches('/').count() <= 1 && !file.starts_with("lib/");
    is_near_root && file.split(['/', '.', '-', '_']).any(|word| SETTING_WORDS.contains(&word))
}
