//! The versions of the journey's files that git has, such as the two sides of a conflict.

use std::path::Path;
use std::time::Duration;

use project_state_base::Result;
use project_state_git::{Commit, Git, Snapshot};
use project_state_storage::disk::Folder;

/// Long, since a merge cannot go on without an answer.
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The commit that git is bringing in.
#[derive(Default)]
pub(super) struct Incoming {
    /// The commit and, for a stash, its untracked files.
    pub(super) trees: Vec<Snapshot>,
    /// What git takes its changes to start from.
    pub(super) base: Option<Snapshot>,
}

/// Outside a repository there are none.
pub(super) struct Versions(Option<Git>);

impl Versions {
    pub(super) fn at(root: &Path) -> Self {
        Self(Git::at(root).map(|git| git.time_limit(TIME_LIMIT)))
    }

    /// The files in `folder` that are in conflict, by their paths from the project's root.
    pub(super) fn unmerged(&self, folder: &Folder) -> Result<Vec<String>> {
        Ok(self.0.as_ref().map(|git| git.unmerged(&folder.relative_path(""))).transpose()?.unwrap_or_default())
    }

    /// The first version of `path` in `trees` that `is_wanted`.
    pub(super) fn find(
        &self,
        trees: &[Snapshot],
        path: &str,
        is_wanted: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<Vec<u8>>> {
        let Some(git) = &self.0 else { return Ok(None) };
        for tree in trees {
            if let Some(bytes) = git.file(tree, path)?.filter(|bytes| is_wanted(bytes)) {
                return Ok(Some(bytes));
            }
        }
        Ok(None)
    }

    pub(super) fn read(&self, trees: &[Snapshot], path: &str) -> Result<Option<Vec<u8>>> {
        self.find(trees, path, |_| true)
    }

    pub(super) fn commit(&self, name: &str) -> Result<Option<Commit>> {
        Ok(self.0.as_ref().map(|git| git.commit(name)).transpose()?.flatten())
    }

    /// Finds the commit by its content at the `unmerged` paths: git does not say which stash it is applying, and can
    /// leave `REBASE_HEAD` behind.
    pub(super) fn incoming(&self, unmerged: &[String]) -> Result<Incoming> {
        let Some(git) = &self.0 else { return Ok(Incoming::default()) };
        if let Some(commit) = git.commit("MERGE_HEAD")?
            && is_their_side(git, &commit, unmerged)?
        {
            let base = git.commit("HEAD")?.map(|head| git.merge_base(&head, &commit)).transpose()?.flatten();
            return Ok(Incoming { trees: vec![Snapshot::Commit(commit)], base: base.map(Snapshot::Commit) });
        }
        let mut candidates = Vec::new();
        for name in ["CHERRY_PICK_HEAD", "REBASE_HEAD", "MERGE_AUTOSTASH"] {
            candidates.extend(git.commit(name)?);
        }
        for commit in candidates.into_iter().chain(git.stashes()?) {
            if is_their_side(git, &commit, unmerged)? {
                let (base, untracked) = (git.commit(&format!("{commit}^1"))?, git.commit(&format!("{commit}^3"))?);
                let trees = [commit].into_iter().chain(untracked).map(Snapshot::Commit).collect();
                return Ok(Incoming { trees, base: base.map(Snapshot::Commit) });
            }
        }
        Ok(Incoming::default())
    }
}

fn is_their_side(git: &Git, commit: &Commit, unmerged: &[String]) -> Result<bool> {
    for path in unmerged {
        let theirs = git.file(&Snapshot::Stage(3), path)?;
        if theirs.is_some() && git.file(&Snapshot::Commit(commit.clone()), path)? != theirs {
            return Ok(false);
        }
    }
    Ok(true)
}
