//! The folders that a workspace lists, by name or by glob.

use std::collections::BTreeSet;

use globset::Glob;

use crate::paths;
use crate::pattern::Pattern;

/// The manifests in some folders.
pub(super) struct Folders {
    /// The manifests that are named without a glob, and so must exist.
    pub(super) named: BTreeSet<String>,
    globs: Vec<Pattern>,
    /// The entries that cannot be followed, each with the cause.
    pub(super) faults: Vec<String>,
}

impl Folders {
    /// The files called `manifest` in the folders that `entries` name.
    pub(super) fn new(entries: impl IntoIterator<Item = impl AsRef<str>>, manifest: &str) -> Self {
        let mut folders = Self { named: BTreeSet::new(), globs: Vec::new(), faults: Vec::new() };
        for entry in entries {
            let entry = entry.as_ref();
            let is_glob = |part: &str| !part.contains('(') && Glob::new(part).is_ok();
            match resolved("", entry).map(|folder| paths::join(&folder, manifest)) {
                None => folders.faults.push(format!("`{entry}` is outside the project")),
                Some(path) if !path.contains(paths::GLOB_MARKS) => _ = folders.named.insert(path),
                Some(path) if path.split('/').all(is_glob) => folders.globs.push(Pattern::in_source_tree(&path)),
                Some(_) => folders.faults.push(format!("`{entry}` is not a glob that can be read")),
            }
        }
        folders
    }

    pub(super) fn has(&self, manifest: &str) -> bool {
        self.named.contains(manifest) || self.globs.iter().any(|glob| glob.matches(manifest))
    }

    pub(super) fn into_patterns(self) -> impl Iterator<Item = Pattern> {
        self.named.into_iter().map(|path| Pattern::path(&path)).chain(self.globs)
    }
}

/// The folder at `path` from `folder`, unless it is outside the project. The root is the empty path.
pub(super) fn resolved(folder: &str, path: &str) -> Option<String> {
    let joined = paths::normal(&paths::join(folder, path));
    (!path.starts_with('/') && joined.split('/').next() != Some("..")).then_some(joined)
}
