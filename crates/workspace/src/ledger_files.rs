//! Finds the ledgers, on disk or in a commit.

use std::collections::HashSet;

use project_state_base::{Error, Result};
use project_state_ledgers::{Catalog, Found, Layout, LedgerSurvey, Part, Source, Sources};

use crate::checkout::Tree;

/// Where one project's ledgers are, by its side files as they were a moment ago.
pub struct LedgerFiles<T> {
    /// All the project's files.
    pub tree: T,
    pub(crate) side_files: Sources,
    /// The files that had to be read to find each other.
    pub(crate) linked: Vec<Source>,
    unreadable: Vec<(String, Error)>,
    /// Which files are whose.
    pub layout: Layout,
}

impl<T: Tree> LedgerFiles<T> {
    pub(crate) fn locate(tree: T, catalog: &Catalog) -> Self {
        let mut side_files = Sources::default();
        let mut unreadable = Vec::new();
        let mut tried = HashSet::new();
        loop {
            let mut paths = catalog.side_files(&side_files);
            paths.retain(|path| tried.insert(path.clone()));
            if paths.is_empty() {
                break;
            }
            for path in paths {
                match tree.read(&path) {
                    Ok(None) => {}
                    Ok(file) => side_files = side_files.into_iter().chain(file).collect(),
                    Err(error) => unreadable.push((path, error)),
                }
            }
        }
        let mut layout = catalog.layout(&side_files);
        layout.choose(&side_files, &tree);
        let linked =
            layout.follow_links(|folder| tree.list(folder), |path, is_needed| tree.read_linked(path, is_needed));
        Self { tree, layout, side_files, linked, unreadable }
    }

    /// Where each kind of ledger was looked for, and what is there.
    pub fn survey(&self) -> Vec<LedgerSurvey> {
        self.layout.survey(&self.side_files, &self.tree)
    }

    /// The file at `path`, if there is one.
    pub(crate) fn read(&self, path: &str) -> Result<Option<Source>> {
        self.tree.read(path)
    }

    /// The folders in which a plan that is not read now could appear or change.
    pub fn standby_folders(&self) -> impl Iterator<Item = String> + use<T> {
        let mut found = Found::default();
        for pattern in self.layout.standby_patterns() {
            // One that cannot be listed cannot be watched either.
            let _ = pattern.find(&|folder| self.tree.list(folder), &mut found);
        }
        found.folders.into_iter()
    }

    /// A side file that cannot be read is an error only where its ledger exists.
    pub fn find(&self) -> Result<Found> {
        let found = self.layout.find(|folder| self.tree.list(folder))?;
        let mut in_use = self.layout.parts().iter().filter(|part| found.files.iter().any(|it| part.declares_in(it)));
        let error_of = |part: &Part| self.unreadable.iter().find(|(path, _)| part.has_side_file(path));
        in_use.find_map(error_of).map_or(Ok(found), |(_, error)| Err(error.clone()))
    }
}
