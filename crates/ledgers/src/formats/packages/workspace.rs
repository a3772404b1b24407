//! What the four ecosystems share: members, their dependencies by folder, and the faults met on the way.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use project_state_base::canonical::Json;
use project_state_base::{Code, Error, Place, Result};
use serde::de::DeserializeOwned;

use super::folders::Folders;
use crate::declarations::{Declarations, Declared, Progress, Reference, Relation};
use crate::model::{Class, Ecosystem, Finding, Kind, Origin, Package, Status, Tool};
use crate::paths::folder_of;
use crate::source::{Source, Sources};

/// One ecosystem's packages in a project.
pub(super) struct Workspace<'a> {
    pub(super) sources: &'a Sources,
    pub(super) members: Vec<Member>,
    findings: Vec<Finding>,
    has_unread_file: bool,
}

pub(super) struct Member {
    manifest: String,
    pub(super) package: Package,
    pub(super) uses: Vec<Use>,
}

/// A dependency on a folder of the project.
pub(super) struct Use {
    pub(super) folder: String,
    pub(super) is_dev: bool,
    origin: Origin,
}

impl Member {
    pub(super) fn new(manifest: &str, ecosystem: Ecosystem, tool: Tool, name: String) -> Self {
        let path = Some(folder_of(manifest)).filter(|folder| !folder.is_empty()).unwrap_or(Package::ROOT).into();
        let package = Package {
            builds_with_dev_dependencies: false,
            description: None,
            ecosystem,
            features: Vec::new(),
            has_test_script: false,
            name,
            nx_name: None,
            other_folders: Vec::new(),
            path,
            root_script: None,
            runs_alone: false,
            serves_all: false,
            shared_tests: Vec::new(),
            shares_name: false,
            tool,
            version: None,
        };
        Self { manifest: manifest.into(), package, uses: Vec::new() }
    }

    pub(super) fn folder(&self) -> &str {
        folder_of(&self.manifest)
    }

    /// Adds a dependency that is written at `pointer`.
    pub(super) fn add_use(&mut self, folder: String, is_dev: bool, pointer: &str) {
        let origin = Origin::file(&self.manifest).node(None, pointer);
        self.uses.push(Use { folder, is_dev, origin });
    }

    /// Adds a dependency that is written at `pointer` in another file than its manifest.
    pub(super) fn add_use_in(&mut self, folder: String, file: &str, pointer: &str) {
        self.uses.push(Use { folder, is_dev: false, origin: Origin::file(file).node(None, pointer) });
    }

    /// Adds a dependency from a file that has lines and no keys.
    pub(super) fn add_use_at_line(&mut self, folder: String, line: usize) {
        self.uses.push(Use {
            folder,
            is_dev: false,
            origin: Origin { line: Some(line), ..Origin::file(&self.manifest) },
        });
    }

    fn declared(mut self, uris: &HashMap<String, String>) -> Result<Declared> {
        let own_folder = self.folder().to_owned();
        let mut by_folder = BTreeMap::<&str, &Use>::new();
        for it in self.uses.iter().filter(|it| it.folder != own_folder) {
            // What is needed both to build and to test is a normal dependency.
            let first = by_folder.entry(&it.folder).or_insert(it);
            if first.is_dev && !it.is_dev {
                *first = it;
            }
        }
        let mut references = Vec::new();
        for (folder, it) in by_folder {
            let relation = if it.is_dev { Relation::TestsWith } else { Relation::Calls };
            match uris.get(folder) {
                Some(uri) => references.push(Reference::new(relation, uri, it.origin.clone())),
                None => self.package.other_folders.push(if folder.is_empty() { Package::ROOT } else { folder }.into()),
            }
        }
        self.package.other_folders.sort();
        self.package.other_folders.dedup();
        let package = &self.package;
        let mut declared =
            Declared::bare(Kind::Package, package.uri(), Origin::file(&self.manifest), Json::of(package)?)?;
        declared.entity.set_title(package.description.as_deref());
        declared.entity.tests.push(package.folder());
        declared.progress = Some(Progress::at(Status::Verified));
        declared.references = references;
        Ok(declared)
    }
}

impl<'a> Workspace<'a> {
    pub(super) fn new(sources: &'a Sources) -> Self {
        Self { sources, members: Vec::new(), findings: Vec::new(), has_unread_file: false }
    }

    /// What `parse` makes of the file at `path`, if there is one. A fault is reported.
    pub(super) fn parse<T>(&mut self, path: &str, parse: impl FnOnce(&Source) -> Result<T>) -> Option<T> {
        let file = self.sources.get(path)?;
        let unreadable = |cause| Err(Error::new(Code::LedgerUnreadable, format!("cannot read it: {cause}"), ""));
        let parsed = file.fault().map_or_else(|| parse(file), unreadable);
        self.has_unread_file |= parsed.is_err();
        parsed.map_err(|error| self.report_error(path, &error)).ok()
    }

    /// The paths of the manifests in `folders`, which the file `root` lists.
    pub(super) fn manifests_in(&mut self, folders: &Folders, root: &str) -> BTreeSet<String> {
        folders.faults.iter().for_each(|fault| self.report(root, format!("the member {fault}")));
        self.sources.iter().map(Source::path).filter(|path| folders.has(path)).map(String::from).collect()
    }

    /// Reports each of `manifests`, which the file `root` names, that does not exist.
    pub(super) fn require<'m>(&mut self, manifests: impl IntoIterator<Item = &'m String>, root: &str) {
        for path in manifests.into_iter().filter(|path| self.sources.get(path).is_none()) {
            self.report(root, format!("it names `{}`, but there is no {path}", folder_of(path)));
        }
    }

    pub(super) fn report(&mut self, path: &str, message: String) {
        self.report_error(path, &Error::new(Code::LedgerInvalid, message, ""));
    }

    /// Reports that the manifest at `path` asks for `name` as a member. Where a file could not be read, that may be
    /// the member's, and its own finding is the one to act on.
    pub(super) fn report_non_member(&mut self, path: &str, name: &str) {
        if !self.has_unread_file {
            self.report(path, format!("it asks the workspace for `{name}`, which is no member"));
        }
    }

    fn report_error(&mut self, path: &str, error: &Error) {
        let consequence = "until that is fixed, `affected` asks for all tests";
        self.findings.push(Finding::of_error(Class::BrokenManifest, path, error, consequence));
    }

    pub(super) fn declare(mut self, declarations: &mut Declarations) {
        let mut first_with_name = HashMap::<String, String>::new();
        let mut kept = Vec::new();
        for member in std::mem::take(&mut self.members) {
            let name = &member.package.name;
            let first = first_with_name.entry(name.clone()).or_insert_with(|| member.manifest.clone());
            if *first != member.manifest {
                self.report(&member.manifest, format!("{first} has the name `{name}` too"));
            } else if name.is_empty() || name.starts_with('-') || name.contains(char::is_control) {
                // A name becomes an argument of a test command.
                self.report(&member.manifest, format!("`{name}` cannot be the name of a package"));
            } else {
                kept.push(member);
            }
        }
        let uris = kept.iter().map(|member| (member.folder().to_owned(), member.package.uri().to_string())).collect();
        for member in kept {
            let path = member.manifest.clone();
            match member.declared(&uris) {
                Ok(declared) => declarations.entities.push(declared),
                Err(error) => self.report_error(&path, &error),
            }
        }
        // Only an entity that could not be made leaves a reference dangling, and that must not close the gate.
        let references = declarations.entities.iter_mut().flat_map(|declared| &mut declared.references);
        references.for_each(|reference| reference.may_dangle = true);
        declarations.findings.append(&mut self.findings);
    }
}

pub(super) fn from_toml<T: DeserializeOwned>(file: &Source) -> Result<T> {
    let text = file.input().text()?;
    toml::from_str(&text).map_err(|cause| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Error::new(Code::LedgerInvalid, format!("invalid TOML: {}", cause.message().trim()), "")
            .at(Place::after(file.path(), before))
    })
}
