//! Turns what the files name into uses. Whether a mention is a use depends on the kind of file that has it.

use std::collections::HashMap;

use project_state_ledgers::mentions::{FileKind, Mention, Mentions};
use project_state_ledgers::model::Ecosystem;
use project_state_ledgers::paths::{folder_of, name_of};

use super::by_packages::Ownership;
use super::roles;
use super::survey::Survey;
use super::targets::Targets;
use super::tree::{Content, SourceTree};
use crate::packages::{Part, Uses};

pub(super) struct Linker<'l, 'a> {
    pub(super) ownership: &'a Ownership<'a>,
    pub(super) survey: &'a Survey,
    pub(super) targets: &'l Targets<'a>,
    pub(super) tree: &'l dyn SourceTree,
}

#[derive(Clone, Copy)]
enum Speaker {
    /// The manifest of this member.
    Member(usize),
    /// The manifest of a workspace's root that is no package.
    Workspace,
    /// A script or settings outside every package. It names folders and gives aliases in order to serve the members.
    SharedTool,
    /// A script or settings in a member.
    OwnTool,
    /// Code, a test, or anything in a package that no workspace lists.
    Code,
}

impl<'a> Linker<'_, 'a> {
    pub(super) fn link(&self, read: &[(&'a str, Mentions)], uses: &mut Uses<'a>) {
        let manifests: HashMap<usize, &str> =
            self.survey.members.iter().map(|(path, member)| (*member, &**path)).collect();
        for (file, mentions) in read {
            let speaker = self.speaker(file);
            let (code, tests) = match speaker {
                Speaker::Member(member) => (Part::Code(member), Part::Tests(member)),
                _ => (Part::File(file), Part::File(file)),
            };
            for (user, mentions) in [(code, &mentions.for_code), (tests, &mentions.for_tests)] {
                let used = mentions.iter().flat_map(|mention| self.used_by(speaker, file, mention, &manifests));
                used.for_each(|used| uses.add(user, used));
            }
            match speaker {
                // The settings of test runners in a root package's manifest hold for the other members too.
                Speaker::Member(_) if self.ownership.is_shared(file) => {
                    let used = mentions
                        .for_tests
                        .iter()
                        .flat_map(|mention| self.used_by(Speaker::Workspace, file, mention, &manifests));
                    used.filter(|part| !self.is_within_holder(file, *part))
                        .for_each(|used| uses.add(Part::File(file), used));
                }
                Speaker::Member(_) | Speaker::Workspace => {}
                _ => self.link_to_holders(file, uses),
            }
        }
        for (link, target) in &self.survey.listing.links {
            let used = self.targets.of(link, &Mention::Import(target.clone()));
            used.into_iter().for_each(|used| uses.add(Part::File(link), used));
            self.link_to_holders(link, uses);
        }
        // A package in a member's own folder is built from it, as bindings are.
        for manifest in self.survey.unlisted.keys() {
            let beside = self.ownership.packages.iter().filter(|(_, package)| package.path == folder_of(manifest));
            beside.for_each(|(position, _)| uses.add(Part::File(manifest), Part::Code(position)));
        }
    }

    fn speaker(&self, file: &str) -> Speaker {
        if let Some(member) = self.survey.members.get(file) {
            return Speaker::Member(*member);
        }
        match (FileKind::of(file), self.ownership.is_shared(file)) {
            (Some(FileKind::Manifest(_)), _) if !file.contains('/') => Speaker::Workspace,
            _ if self.survey.unlisted_around(self.ownership.packages, file).is_some() => Speaker::Code,
            (Some(FileKind::Code(_)), false) => Speaker::Code,
            (Some(FileKind::Code(_) | FileKind::Script), true) if roles::is_test(file) => Speaker::Code,
            (_, true) => Speaker::SharedTool,
            (_, false) => Speaker::OwnTool,
        }
    }

    fn used_by(
        &self,
        speaker: Speaker,
        file: &str,
        mention: &Mention,
        manifests: &HashMap<usize, &'a str>,
    ) -> Vec<Part<'a>> {
        let meant = || self.targets.of(file, mention);
        match (speaker, mention) {
            // The graph has a member's dependencies, but not one that a new version has just turned away.
            (Speaker::Member(_), Mention::Dependency(name)) => {
                self.targets.named(name).filter_map(|named| manifests.get(&named).copied()).map(Part::File).collect()
            }
            (Speaker::Member(_) | Speaker::Workspace, Mention::Dependency(_) | Mention::DependencyIn(_)) => Vec::new(),
            (Speaker::Member(_), _) if name_of(file) == "go.mod" => Vec::new(),
            (Speaker::OwnTool, Mention::Dependency(_)) if name_of(file) == "project.json" => Vec::new(),
            (Speaker::Member(_) | Speaker::Code, _) => meant(),
            // Saying where a package's tests are does not make them a part of its code.
            (Speaker::OwnTool, _) => meant().into_iter().filter(|part| !self.is_within_holder(file, *part)).collect(),
            (_, Mention::Setting { .. } | Mention::AnyIn(_) | Mention::Scoped(_)) => Vec::new(),
            (Speaker::Workspace | Speaker::SharedTool, _) => {
                let parts = meant();
                let files: Vec<_> = parts.iter().copied().filter(|part| matches!(part, Part::File(_))).collect();
                let is_loaded = matches!(speaker, Speaker::SharedTool) && !matches!(mention, Mention::Path(_));
                let only_names_a_folder = !is_loaded && parts.iter().any(|part| matches!(part, Part::Folder(_)));
                let needs_no_package = !files.is_empty() && files.iter().all(|file| self.stands_alone(*file));
                if only_names_a_folder || needs_no_package { files } else { parts }
            }
        }
    }

    /// Whether `part` is a JavaScript file that uses nothing else of the project. Otherwise a setup file that lies in a
    /// member would bring all of that member's dependencies into every test.
    fn stands_alone(&self, part: Part<'_>) -> bool {
        let Part::File(file) = part else { return false };
        let is_from_outside = |mention: &Mention| match mention {
            // These start the aliases that a package has for its own files.
            Mention::Module(_, name) if name.starts_with(['~', '#', '$']) || name.starts_with("@/") => false,
            Mention::Module(_, name) if name.contains('/') && !name.starts_with('@') => false,
            _ => self.targets.of(file, mention).is_empty(),
        };
        FileKind::of(file) == Some(FileKind::Code(Some(Ecosystem::Npm)))
            && matches!(&self.tree.read(&[file])[..], [Content::Read(read)] if read.for_code.iter().all(is_from_outside))
    }

    fn link_to_holders(&self, file: &'a str, uses: &mut Uses<'a>) {
        let is_shared = self.ownership.is_shared(file);
        for part in self.ownership.parts_with(file) {
            uses.add(part.package().filter(|_| is_shared).map_or(part, Part::Tests), Part::File(file));
        }
    }

    fn is_within_holder(&self, file: &str, part: Part<'_>) -> bool {
        let holders = self.ownership.packages.holding(file);
        match part {
            Part::Code(position) | Part::Tests(position) => holders.contains(&position),
            // Its other settings can lead on to another package.
            Part::File(path) if FileKind::of(path) == Some(FileKind::Settings) => false,
            Part::File(path) | Part::Folder(path) => self.ownership.packages.holding(path) == holders,
        }
    }
}
