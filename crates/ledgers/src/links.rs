//! The files of a format that are found by reading its other files, as a workspace's members are.

use std::collections::BTreeMap;

use project_state_base::Result;

use crate::ledger::Ledger;
use crate::paths::folder_of;
use crate::pattern::{FolderEntry, Found, Pattern};
use crate::source::Source;

/// The paths and globs that one format's files link to.
#[derive(Default)]
pub(crate) struct Links {
    /// Each path that was tried, and whether a file is there.
    paths: BTreeMap<String, bool>,
    pub(crate) globs: Vec<Pattern>,
    listed: Vec<String>,
}

impl Links {
    /// Reads the files at `starts`, and all that those lead to.
    pub(crate) fn follow(
        &mut self,
        ledger: &dyn Ledger,
        starts: &[Pattern],
        list: &impl Fn(&str) -> Result<Vec<FolderEntry>>,
        read: &impl Fn(&str, bool) -> Option<Source>,
    ) -> Vec<Source> {
        // A folder that cannot be listed, such as a container's volume, holds no member that a build could use.
        let list = |folder: &str| Ok(list(folder).unwrap_or_default());
        let mut files = Vec::new();
        let mut pending = Vec::from_iter(starts.iter().filter_map(Pattern::as_path).map(String::from));
        while let Some(path) = pending.pop() {
            if self.has(&path) {
                continue;
            }
            let file = read(&path, ledger.needs_content(&path));
            self.paths.insert(path, file.is_some());
            for pattern in file.iter().flat_map(|file| ledger.linked_files(file)) {
                let mut found = Found::default();
                if let Some(path) = pattern.as_path() {
                    pending.push(path.into());
                } else if pattern.find(&list, &mut found).is_ok() {
                    pending.extend(found.files);
                    self.listed.extend(found.folders);
                    self.globs.push(pattern);
                }
            }
            files.extend(file);
        }
        files
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.paths.contains_key(path)
    }

    pub(crate) fn has_any_in(&self, folder: &str) -> bool {
        let start = format!("{folder}/");
        self.paths.range(start.clone()..).next().is_some_and(|(path, _)| path.starts_with(&start))
    }

    /// How many linked files exist. None if no link has been followed.
    pub(crate) fn count_files(&self) -> Option<usize> {
        (!self.paths.is_empty()).then(|| self.paths.values().filter(|exists| **exists).count())
    }

    /// The folders in which a change can matter.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &str> {
        self.paths.keys().map(|path| folder_of(path)).chain(self.listed.iter().map(String::as_str))
    }
}
