//! The list of ledger formats.

use project_state_base::Provenance;

use crate::formats;
use crate::layout::Layout;
use crate::ledger::{Ledger, Role};
use crate::model::{Entity, Uri};
use crate::pattern::Files;
use crate::source::{Source, Sources};

/// The formats that a project is read with. Where two declare the same URI, the earlier wins.
#[derive(Clone)]
pub struct Catalog(Vec<&'static dyn Ledger>);

impl Catalog {
    /// Every format that project-state knows.
    pub fn standard() -> Self {
        Self(vec![
            &formats::ContractMap,
            &formats::Flows,
            &formats::Skeletons,
            &formats::IntegrationLedger,
            &formats::Wiring,
            &formats::Lifecycles,
            &formats::Beads,
            &formats::TaskMaster,
            &formats::Backlog,
            &formats::SpecKit,
            &formats::OpenSpec,
            &formats::Kiro,
            &formats::Ralph,
            &formats::Gsd,
            &formats::Checklists,
            &formats::DecisionRecords,
            &formats::Packages,
        ])
    }

    /// These formats, and then `ledger`.
    #[must_use]
    pub fn with(mut self, ledger: &'static dyn Ledger) -> Self {
        self.0.push(ledger);
        self
    }

    /// Only the formats that have this role.
    #[must_use]
    pub fn only(&self, role: Role) -> Self {
        Self(self.0.iter().copied().filter(|ledger| ledger.role() == role).collect())
    }

    /// Without the formats that declare no work.
    #[must_use]
    pub fn of_plans(&self) -> Self {
        Self(self.0.iter().copied().filter(|ledger| ledger.role() != Role::Descriptive).collect())
    }

    /// The names that the setting `ledgers` takes.
    pub fn setting_names(&self) -> Vec<&'static str> {
        let mut names = Vec::from_iter(self.0.iter().map(|ledger| ledger.setting_name()));
        names.dedup();
        names
    }

    /// The paths of the files that [`Self::layout`] needs, as far as those already `found` tell.
    pub fn side_files(&self, found: &Sources) -> Vec<String> {
        self.0.iter().flat_map(|ledger| ledger.side_files(found)).collect()
    }

    /// Where each format's files are in a project that has these `side_files`.
    pub fn layout(&self, side_files: &Sources) -> Layout {
        Layout::new(&self.0, side_files)
    }

    /// The side files that tools keep out of git.
    pub fn ignored_files(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().flat_map(|ledger| ledger.ignored_files()).copied()
    }

    /// The files and folders that the linked `worktree` takes from the `main` checkout.
    pub fn borrowed_paths(&self, worktree: &dyn Files, main: &dyn Files) -> Vec<String> {
        let lacking = self.ignored_files().filter(|path| worktree.peek(path).is_none()).map(String::from);
        lacking.chain(self.0.iter().flat_map(|ledger| ledger.shared_folders(worktree, main))).collect()
    }

    /// The files that could be plans, but are read only if the settings list them.
    pub fn candidates(&self, files: &dyn Files) -> Vec<String> {
        self.0.iter().flat_map(|ledger| ledger.candidates(files)).collect()
    }

    /// What is worth reading for `item`, and is no source of the projection.
    pub fn documents(&self, item: &Entity, files: &dyn Files) -> Vec<String> {
        self.0.iter().flat_map(|ledger| ledger.documents(item, files)).collect()
    }

    /// The file that would have to declare `uri`, if that file does not exist.
    pub fn absent_file(&self, uri: &Uri, exists: impl Fn(&str) -> bool) -> Option<String> {
        let paths: Vec<String> = self.0.iter().flat_map(|ledger| ledger.files_for(uri)).collect();
        if paths.iter().any(|path| exists(path)) { None } else { paths.into_iter().next() }
    }
}

impl Sources {
    /// What a projection of these sources depends on, under the standard formats.
    pub fn provenance(&self) -> Provenance {
        Catalog::standard().layout(self).inventory(self.iter().map(Source::hash)).provenance
    }
}
