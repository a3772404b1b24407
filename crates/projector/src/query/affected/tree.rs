//! What `affected` asks of the project's files, beyond what the projection has.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use project_state_base::Result;
use project_state_ledgers::mentions::Mentions;

/// The project's files as they are now. It is asked only when that decides something.
pub trait SourceTree: Debug + Send + Sync {
    /// Every file that can be the project's own.
    fn list(&self) -> Result<Listing>;

    /// What is at each of `paths`, in their order.
    fn read(&self, paths: &[&str]) -> Vec<Content>;

    /// Each version that any of `manifests` had before the change, with its path. None if that is not known.
    fn read_former(&self, manifests: &[&str]) -> Option<Vec<(String, Mentions)>>;
}

/// Paths from the project's root.
#[derive(Debug, Default)]
pub struct Listing {
    /// Files and links.
    pub files: BTreeSet<String>,
    /// Where each link leads, from its folder.
    pub links: BTreeMap<String, String>,
    /// The files that a sparse checkout lacks.
    pub absent: BTreeSet<String>,
    /// Each submodule, and whether it is checked out.
    pub submodules: BTreeMap<String, bool>,
}

/// What is at a path.
#[derive(Debug)]
pub enum Content {
    /// A file that names these.
    Read(Mentions),
    /// Nothing.
    Gone,
    /// A file that cannot be read, or is too large.
    Unreadable,
}
