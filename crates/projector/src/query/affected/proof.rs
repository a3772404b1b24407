//! The proof that `some` and `none` need: every source that could use what has changed has been read, and all that the
//! change reaches is tested by a member's command. What is missing from that is a doubt.

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::Result;
use project_state_ledgers::mentions::FileKind;
use project_state_ledgers::model::{Ecosystem, RootScript};
use project_state_ledgers::paths::ending_of;

use super::by_packages::Ownership;
use super::ignore::Ignore;
use super::linker::Linker;
use super::roles;
use super::survey::{Survey, files_in};
use super::targets::Targets;
use super::tree::{Content, SourceTree};
use super::verdict::{Ground, ReasonKind};
use crate::graph::Topology;
use crate::packages::{Packages, Part, Reach, Uses};

/// A change for which the manifests give no reason to test everything.
pub(super) struct Inquiry<'a> {
    pub(super) topology: &'a Topology,
    pub(super) packages: &'a Packages,
    pub(super) tree: &'a dyn SourceTree,
    pub(super) survey: &'a Survey,
    pub(super) ignore: &'a Ignore,
    pub(super) changed: &'a BTreeSet<String>,
    /// Those of the changed files that need no test unless something names them.
    pub(super) prose: &'a BTreeSet<String>,
    /// The parts of packages that hold the others.
    pub(super) touched: &'a [Part<'static>],
}

pub(super) struct Proof {
    /// If none of these holds, `retested` has every package that can break.
    pub(super) doubts: Vec<Ground>,
    /// Each with the package through which it was reached.
    pub(super) retested: BTreeMap<usize, Option<usize>>,
    /// The files through which the manifests alone would not have led, or failing that their packages.
    pub(super) undeclared: Vec<String>,
    /// The prose that a test depends on.
    pub(super) used_prose: BTreeSet<String>,
}

impl<'a> Inquiry<'a> {
    pub(super) fn prove(&self) -> Result<Proof> {
        let ownership = Ownership::of(self.packages);
        let mut uses = Uses::declared(self.packages, self.topology);
        let declared = uses.reach(self.touched.iter().copied());

        let sources = self.sources_to_read(&ownership, &declared)?;
        let (mut read, mut gone, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
        for (file, content) in sources.iter().copied().zip(self.tree.read(&sources)) {
            match content {
                Content::Read(mentions) => read.push((file, mentions)),
                Content::Gone => gone.push(file),
                Content::Unreadable => unreadable.push(file),
            }
        }
        let targets = Targets::new(&ownership, self.survey, self.prose, &read);
        Linker { ownership: &ownership, survey: self.survey, targets: &targets, tree: self.tree }
            .link(&read, &mut uses);

        // A changed folder, such as a submodule, stands for all that is in it.
        let files = &self.survey.listing.files;
        let changed = self.changed.iter().flat_map(|path| files_in(files, path).chain([path.as_str()]));
        let reach = uses.reach(changed.map(Part::File).chain(self.touched.iter().copied()));
        let (unlisted, unowned) = self.beyond_members(&ownership, &reach);
        let is_used = |prose: &&String| {
            let reach = uses.reach([Part::File(prose)]);
            !reach.packages().is_empty() || self.beyond_members(&ownership, &reach) != (Vec::new(), Vec::new())
        };
        let doubts = [
            (ReasonKind::UnlistedPackage, unlisted),
            (ReasonKind::RenamedMember, self.renamed(&gone)),
            (ReasonKind::UnownedUser, unowned),
            (ReasonKind::NotCheckedOut, self.not_checked_out()),
            (ReasonKind::UnreadSource, unreadable),
        ];
        let unless_ignored = |(kind, paths): (ReasonKind, Vec<&str>)| {
            let paths: BTreeSet<String> = paths.into_iter().map(String::from).collect();
            Ok((kind, paths.difference(&self.ignore.listed_among(&paths)?).cloned().collect()))
        };
        let retested = reach.packages();
        Ok(Proof {
            doubts: doubts.into_iter().map(unless_ignored).collect::<Result<_>>()?,
            undeclared: self.undeclared(&declared, &reach, &retested),
            used_prose: self.prose.iter().filter(is_used).cloned().collect(),
            retested,
        })
    }

    /// A file that is known to be affected need not be read, since nothing that it names can add to that.
    fn sources_to_read(&self, ownership: &Ownership<'_>, declared: &Reach<'_>) -> Result<Vec<&'a str>> {
        let is_open = |file: &&String| match FileKind::of(file) {
            None => false,
            Some(FileKind::Manifest(_)) => true,
            Some(_) if ownership.is_shared(file) => !roles::is_vendored(file),
            Some(_) => {
                !ownership.parts_with(file).all(|part| declared.has(part))
                    || self.survey.unlisted_around(self.packages, file).is_some()
            }
        };
        let sources: Vec<&String> = self.survey.listing.files.iter().filter(is_open).collect();
        let hidden = sources.iter().filter(|file| file.starts_with('.')).map(|file| (*file).clone()).collect();
        let of_plans = self.ignore.defaults_among(&hidden)?;
        Ok(sources.into_iter().filter(|file| !of_plans.contains(*file)).map(String::as_str).collect())
    }

    /// What `reach` has that no command of a member tests: unlisted packages, and files outside every package.
    fn beyond_members<'r>(&'r self, ownership: &Ownership<'_>, reach: &Reach<'r>) -> (Vec<&'r str>, Vec<&'r str>) {
        let files: Vec<&str> = reach.files().filter(|file| !self.prose.contains(*file)).collect();
        if files.is_empty() {
            return (Vec::new(), Vec::new());
        }
        let retested = reach.packages();
        let runs_root_script = self.packages.runs_root_script(retested.keys().copied());
        let has_opaque_script = self.packages.iter().any(|(_, package)| {
            matches!(package.root_script, Some(RootScript::RunsEverything | RootScript::BuildsFirst))
        });
        let mut retested_packages = retested.keys().filter_map(|position| self.packages.get(*position));
        let python = retested_packages.find(|package| package.ecosystem == Ecosystem::Python);
        let is_run = |file: &str| match Ecosystem::of_ending(ending_of(file)) {
            Some(Ecosystem::Npm) => runs_root_script,
            _ => python
                .is_some_and(|python| python.shared_tests.iter().any(|tests| file.split('/').next() == Some(tests))),
        };
        let can_fail_tests = |file: &str| match FileKind::of(file) {
            _ if self.packages.is_empty() => !file.starts_with('.'),
            Some(FileKind::Manifest(_)) => !file.contains('/'),
            Some(FileKind::Settings) => roles::sets_up_tests(file),
            Some(FileKind::Code(Some(Ecosystem::Npm))) if has_opaque_script => !is_run(file),
            Some(FileKind::Code(Some(_))) => (roles::is_test(file) || roles::sets_up_tests(file)) && !is_run(file),
            _ => roles::is_among_tests(file) && !is_run(file),
        };
        let (mut unlisted, mut unowned) = (Vec::new(), Vec::new());
        for file in files {
            match self.survey.unlisted_around(self.packages, file) {
                Some(manifest) => unlisted.push(manifest),
                None if ownership.is_shared(file) && !self.changed.contains(file) && can_fail_tests(file) => {
                    unowned.push(file)
                }
                None => {}
            }
        }
        (unlisted, unowned)
    }

    /// The changed manifests whose former users the graph may have lost. JavaScript and Go find a member by its name
    /// alone, while Cargo and uv have its folder or refuse the name.
    fn renamed(&self, gone: &[&'a str]) -> Vec<&'a str> {
        let is_manifest = |file: &&str| matches!(FileKind::of(file), Some(FileKind::Manifest(Some(_))));
        let removed = gone
            .iter()
            .copied()
            .filter(is_manifest)
            .filter(|file| self.changed.contains(*file) && !roles::is_sample(file));
        let by_name = self.survey.members.iter().filter_map(|(manifest, position)| {
            let package = self.packages.get(*position)?;
            let is_by_name = matches!(package.ecosystem, Ecosystem::Npm | Ecosystem::Go);
            (is_by_name && self.changed.contains(manifest)).then_some((manifest.as_str(), package))
        });
        let mut members: BTreeMap<_, _> = by_name.collect();
        let manifests: Vec<&str> = members.keys().copied().collect();
        if let Some(former) = (!manifests.is_empty()).then(|| self.tree.read_former(&manifests)).flatten() {
            members.retain(|manifest, package| {
                let mut versions = former.iter().filter(|(path, _)| path == manifest);
                versions.any(|(_, version)| version.name.as_ref().is_some_and(|name| *name != package.name))
            });
        }
        removed.chain(members.into_keys()).collect()
    }

    fn not_checked_out(&self) -> Vec<&'a str> {
        let listing = &self.survey.listing;
        let submodules = listing.submodules.iter().filter(|(_, is_there)| !**is_there).map(|(folder, _)| folder);
        listing
            .absent
            .iter()
            .filter(|file| FileKind::of(file).is_some())
            .chain(submodules)
            .map(String::as_str)
            .collect()
    }

    fn undeclared(
        &self,
        declared: &Reach<'_>,
        reach: &Reach<'_>,
        retested: &BTreeMap<usize, Option<usize>>,
    ) -> Vec<String> {
        let added = retested.keys().copied().filter(|package| !declared.has(Part::Tests(*package)));
        let files: BTreeSet<&str> = added.clone().filter_map(|package| reach.file_before(package)).collect();
        if files.is_empty() {
            added.map(|package| self.topology.uri(package).to_string()).collect()
        } else {
            files.into_iter().map(String::from).collect()
        }
    }
}
