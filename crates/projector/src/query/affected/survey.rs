//! The project's files, and the packages among them that no workspace lists.

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::Result;
use project_state_ledgers::mentions::FileKind;
use project_state_ledgers::model::{Ecosystem, Tool};
use project_state_ledgers::paths::{folder_of, join, name_of, with_folders};

use super::ignore::Ignore;
use super::roles;
use super::tree::{Content, Listing, SourceTree};
use crate::packages::Packages;

pub(super) struct Survey {
    /// Its files include the changed ones, since a file that is gone can still be named.
    pub(super) listing: Listing,
    /// The position of each member, by its manifest.
    pub(super) members: BTreeMap<String, usize>,
    /// The packages that can have tests and are no members, by their manifests.
    pub(super) unlisted: BTreeMap<String, Unlisted>,
    /// The folder of each of those, and its manifest.
    unlisted_folders: BTreeMap<String, String>,
}

pub(super) struct Unlisted {
    /// What tests it. None for a tool that we do not know, and in a submodule, which has tests of its own.
    pub(super) runner: Option<(Ecosystem, Tool)>,
}

impl Survey {
    pub(super) fn of(
        tree: &dyn SourceTree,
        packages: &Packages,
        changed: &BTreeSet<String>,
        ignore: &Ignore,
    ) -> Result<Self> {
        let mut listing = tree.list()?;
        let new: Vec<String> =
            changed.iter().filter(|path| files_in(&listing.files, path).next().is_none()).cloned().collect();
        listing.files.extend(new.into_iter().filter(|path| !path.is_empty()));

        let (mut members, mut others) = (BTreeMap::new(), BTreeSet::new());
        for path in &listing.files {
            let Some(FileKind::Manifest(ecosystem)) = FileKind::of(path) else { continue };
            match member_with(packages, path, ecosystem) {
                Some(position) => _ = members.insert(path.clone(), position),
                None if stands_by_itself(packages, &listing, path, ecosystem) => _ = others.insert(path.clone()),
                None => {}
            }
        }
        let ignored = ignore.listed_among(&others)?;
        let others: Vec<&str> = others.difference(&ignored).map(String::as_str).collect();
        let mut unlisted = BTreeMap::new();
        for (path, content) in others.iter().zip(tree.read(&others)) {
            if matches!(content, Content::Read(manifest) if manifest.may_have_tests) {
                unlisted.insert((*path).to_owned(), Unlisted { runner: runner(packages, &listing, path) });
            }
        }
        let unlisted_folders = unlisted.keys().map(|path| (folder_of(path).to_owned(), path.clone())).collect();
        Ok(Self { listing, members, unlisted, unlisted_folders })
    }

    /// The manifest of the innermost unlisted package that `file` is in, unless a member lies in between.
    pub(super) fn unlisted_around(&self, packages: &Packages, file: &str) -> Option<&str> {
        let manifest = with_folders(file).find_map(|folder| self.unlisted_folders.get(folder))?;
        (packages.holding(file) == packages.holding(manifest)).then_some(manifest)
    }
}

/// Those of `files` that are inside `folder`.
pub(super) fn files_in<'a>(files: &'a BTreeSet<String>, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    starting_with(files, join(folder, ""))
}

pub(super) fn starting_with(files: &BTreeSet<String>, start: String) -> impl Iterator<Item = &str> {
    files.range(start.clone()..).map(String::as_str).take_while(move |file| file.starts_with(&start))
}

fn member_with(packages: &Packages, manifest: &str, ecosystem: Option<Ecosystem>) -> Option<usize> {
    let folder = Some(folder_of(manifest)).filter(|folder| !folder.is_empty()).unwrap_or(".");
    packages.holding(manifest).iter().copied().find(|position| {
        packages.get(*position).is_some_and(|package| package.path == folder && Some(package.ecosystem) == ecosystem)
    })
}

/// Whether the manifest at `path` is of a package in its own right, and not a part of the member around it.
fn stands_by_itself(packages: &Packages, listing: &Listing, path: &str, ecosystem: Option<Ecosystem>) -> bool {
    let holder = packages.holding(path).first().and_then(|position| packages.get(*position));
    let is_fixture = || holder.is_some_and(|holder| roles::is_among_tests(path.trim_start_matches(&holder.folder())));
    let has_test_files = || {
        let folder = folder_of(path);
        let mut inside = files_in(&listing.files, folder).map(|file| file[folder.len()..].to_lowercase());
        inside.any(|file| file.contains("test") || file.contains("spec"))
    };
    let is_apart = match ecosystem {
        None => holder.is_none_or(|holder| holder.is_root()) && has_test_files(),
        // Only a script says that it has tests, so one among tests is a suite too.
        Some(Ecosystem::Npm) => true,
        Some(Ecosystem::Python) => !is_fixture() && has_test_files(),
        Some(Ecosystem::Cargo | Ecosystem::Go) => !is_fixture(),
    };
    is_apart && path.contains('/') && !roles::is_sample(path) && !roles::is_vendored(path)
}

fn runner(packages: &Packages, listing: &Listing, manifest: &str) -> Option<(Ecosystem, Tool)> {
    let FileKind::Manifest(Some(ecosystem)) = FileKind::of(manifest)? else { return None };
    let uses = |tool: Tool, lockfile: &str| {
        listing.files.contains(&join(folder_of(manifest), lockfile))
            || packages.iter().any(|(_, member)| member.tool == tool)
    };
    let tool = match ecosystem {
        Ecosystem::Cargo => Tool::Cargo,
        Ecosystem::Go => Tool::Go,
        Ecosystem::Npm if name_of(manifest) != "package.json" || uses(Tool::Pnpm, "pnpm-lock.yaml") => Tool::Pnpm,
        Ecosystem::Npm => Tool::Npm,
        Ecosystem::Python if uses(Tool::Uv, "uv.lock") => Tool::Uv,
        Ecosystem::Python => Tool::Python,
    };
    (!with_folders(manifest).any(|folder| listing.submodules.contains_key(folder))).then_some((ecosystem, tool))
}
