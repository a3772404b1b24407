//! The files that a checkout has, or should have.

use crate::question::{Git, Result};

/// A path under the root that git tracks or does not ignore.
#[derive(Debug)]
pub struct Entry {
    /// The path.
    pub path: String,
    /// What git knows of it.
    pub kind: EntryKind,
}

/// What git knows of a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    /// A regular file, though it may have been deleted.
    File,
    /// A link, or anything that is untracked.
    Other,
    /// A submodule.
    Submodule,
    /// A file that git does not look for on disk, as outside a sparse checkout.
    Skipped,
}

impl Git {
    /// Every entry under the root. A repository inside it that is no submodule is left out.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let untracked = self.start(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        let tracked = self.start(&["ls-files", "-z", "-t", "--stage"])?.entries()?;
        let entry = |row: &String| {
            let (facts, path) = row.split_once('\t')?;
            let kind = match facts.get(.."H 100".len())? {
                start if start.ends_with("160") => EntryKind::Submodule,
                start if start.starts_with('S') => EntryKind::Skipped,
                start if start.ends_with("100") => EntryKind::File,
                _ => EntryKind::Other,
            };
            Some(Entry { path: path.into(), kind })
        };
        let untracked = untracked.entries()?.into_iter().filter(|path| !path.ends_with('/'));
        Ok(tracked
            .iter()
            .filter_map(entry)
            .chain(untracked.map(|path| Entry { path, kind: EntryKind::Other }))
            .collect())
    }
}
