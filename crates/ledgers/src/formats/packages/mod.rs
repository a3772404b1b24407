//! The project's packages, from the manifests of Cargo, npm, pnpm, Yarn, Bun, uv and Go. No build tool is run.
//!
//! Whether a manifest counts, and what its dependencies mean, depends on the workspace's root manifest. So the
//! files are read together, in [`Ledger::settle`].

mod cargo;
mod cargo_features;
mod folders;
mod go;
mod npm;
mod npm_range;
mod npm_scripts;
mod nx;
mod python;
mod starter;
mod workspace;

use project_state_base::Result;

pub(crate) use self::python::normalised as python_name;
use self::workspace::Workspace;
use crate::declarations::Declarations;
use crate::ledger::{Context, Ledger, Role};
use crate::model::Kind;
use crate::paths::name_of;
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

const ROOT_MANIFESTS: [&str; 6] =
    [cargo::MANIFEST, npm::MANIFEST, npm::PNPM_WORKSPACE, python::MANIFEST, go::WORKSPACE, go::MANIFEST];

pub(crate) struct Packages;

impl Ledger for Packages {
    fn name(&self) -> &'static str {
        "packages"
    }

    fn role(&self) -> Role {
        Role::Descriptive
    }

    fn is_enough(&self) -> bool {
        true
    }

    /// Nearly every project has manifests, and they are no plan.
    fn is_suggested(&self) -> bool {
        false
    }

    fn is_work(&self, _: Kind) -> bool {
        false
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        ROOT_MANIFESTS.map(Pattern::path).into()
    }

    fn has_links(&self) -> bool {
        true
    }

    fn linked_files(&self, file: &Source) -> Vec<Pattern> {
        // A manifest that does not parse leads nowhere, and `settle` reports it.
        let links = match file.path() {
            npm::MANIFEST | npm::PNPM_WORKSPACE => npm::linked_files(file),
            _ if file.file_name() == npm::MANIFEST => npm::nested_members(file),
            python::MANIFEST => python::linked_files(file),
            go::WORKSPACE | go::MANIFEST => go::linked_files(file),
            _ if file.file_name() == cargo::MANIFEST => cargo::linked_files(file),
            _ => Ok(Vec::new()),
        };
        links.unwrap_or_default()
    }

    fn needs_content(&self, path: &str) -> bool {
        path != python::UV_LOCK
            && path != nx::WORKSPACE
            && name_of(path) != python::PYTEST_SETTINGS
            && !python::ROOT_TESTS.contains(&path)
            && npm::TOOL_MARKERS.iter().all(|(marker, _)| path != *marker)
    }

    fn read(&self, _: &Source, _: &Context<'_>, _: &mut Declarations) -> Result<()> {
        Ok(())
    }

    fn settle(&self, sources: &Sources, declarations: &mut Declarations) {
        // An unreadable manifest is reported below, and only if it is a member's.
        declarations.findings.clear();
        for read in [cargo::read, npm::read, python::read, go::read] {
            let mut workspace = Workspace::new(sources);
            read(&mut workspace);
            workspace.declare(declarations);
        }
    }
}
