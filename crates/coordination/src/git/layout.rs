//! Finds a repository's folders from its files. Where the store lies must not depend on whether
//! git is installed, or on its variables.

use std::path::{Path, PathBuf};

use project_state_storage::disk;

#[derive(Debug)]
pub(crate) struct Repository {
    /// The folder that all worktrees share.
    pub(crate) common_dir: PathBuf,
    /// The project's root, from the top of its worktree.
    pub(crate) project: PathBuf,
}

impl Repository {
    pub(crate) fn around(root: &Path) -> Option<Self> {
        Self::all_around(root).next()
    }

    /// The innermost first.
    pub(crate) fn all_around(root: &Path) -> impl Iterator<Item = Self> {
        root.ancestors().filter_map(move |top| {
            let dot_git = top.join(".git");
            let git_dir = match first_line(&dot_git) {
                Some(pointer) => top.join(pointer.strip_prefix("gitdir:")?.trim()),
                None => dot_git,
            };
            git_dir.join("HEAD").symlink_metadata().ok()?;
            let common_dir = git_dir.join(first_line(&git_dir.join("commondir")).unwrap_or_default());
            Some(Self { common_dir: common_dir.canonicalize().ok()?, project: root.strip_prefix(top).ok()?.to_owned() })
        })
    }

    /// The same project in the main worktree, unless the repository is bare.
    pub(crate) fn main_checkout(&self) -> Option<PathBuf> {
        self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git")).map(|top| top.join(&self.project))
    }
}

fn first_line(path: &Path) -> Option<String> {
    String::from_utf8(disk::read(path).ok()??).ok()?.lines().next().map(String::from)
}
