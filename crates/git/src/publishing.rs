//! Moves a branch forward, and never in any other way.

use std::path::PathBuf;

use project_state_storage::disk;

use crate::error::GitError;
use crate::layout::{Repository, branch_being_rebased};
use crate::objects::Commit;
use crate::question::{Git, Result};

/// A branch that work can be put on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Branch {
    /// One of this repository.
    Local(String),
    /// A remote, and its branch.
    Remote(String, String),
}

impl Git {
    /// What `name` stands for. A local branch comes first.
    pub fn branch_called(&self, name: &str) -> Result<Branch> {
        if name.contains('/') && self.commit(&format!("refs/heads/{name}"))?.is_none() {
            for remote in self.text(&["remote"])?.lines() {
                if let Some(branch) = name.strip_prefix(remote).and_then(|rest| rest.strip_prefix('/')) {
                    return Ok(Branch::Remote(remote.into(), branch.into()));
                }
            }
        }
        Ok(Branch::Local(name.into()))
    }

    /// The tip of `branch` now. A remote's is fetched.
    pub fn latest(&self, branch: &Branch) -> Result<Option<Commit>> {
        match branch {
            Branch::Local(name) => self.commit(&format!("refs/heads/{name}")),
            Branch::Remote(remote, name) => {
                let tracking = format!("refs/remotes/{remote}/{name}");
                let refspec = format!("+refs/heads/{name}:{tracking}");
                self.act(&["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, &refspec], "")?;
                self.commit(&tracking)
            }
        }
    }

    /// Moves `branch` from `from` to `to`, which follows it. False if somebody else has moved it meanwhile. Where it
    /// is checked out, those files move with it, or nothing does.
    pub fn advance(&self, branch: &Branch, from: &Commit, to: &Commit) -> Result<bool> {
        let moved = match branch {
            Branch::Remote(remote, name) => {
                self.act(&["push", "--quiet", "--no-follow-tags", "--", remote, &format!("{to}:refs/heads/{name}")], "")
            }
            Branch::Local(name) => match self.checkout_with_tip(name)? {
                // A trunk that was set back meanwhile must not get its old commits again.
                Some((_, tip)) if tip.as_ref() != Some(from) => return Ok(false),
                Some((top, _)) => self.in_folder(&top).act_to_the_end(&[
                    "merge",
                    "--quiet",
                    "--ff-only",
                    "--no-squash",
                    "--no-overwrite-ignore",
                    to.as_str(),
                ]),
                None => self.act_to_the_end(&[
                    "update-ref",
                    "-m",
                    "land",
                    &format!("refs/heads/{name}"),
                    to.as_str(),
                    from.as_str(),
                ]),
            },
        };
        if moved.is_ok() && matches!(branch, Branch::Local(_)) {
            return Ok(true);
        }
        // A push can be accepted although its answer is lost, and it need not move our copy of the remote's branch.
        match (moved, self.latest(branch)) {
            (Ok(_), _) => Ok(true),
            (Err(_), Ok(Some(tip))) if tip != *from => self.is_ancestor(to, &tip),
            (Err(failure), _) => Err(failure),
        }
    }

    /// The top of the worktree that has the local branch `name` checked out. Fails while that is being rebased.
    pub fn checkout_of(&self, name: &str) -> Result<Option<PathBuf>> {
        Ok(self.checkout_with_tip(name)?.map(|(top, _)| top))
    }

    fn checkout_with_tip(&self, name: &str) -> Result<Option<(PathBuf, Option<Commit>)>> {
        self.require_no_rebase_of(name)?;
        let (wanted, listed) = (format!("refs/heads/{name}"), self.text(&["worktree", "list", "--porcelain"])?);
        let checkout = |entry: &str| {
            let field = |label: &str| entry.lines().find_map(|line| line.strip_prefix(label));
            let top = field("worktree ").filter(|_| field("branch ") == Some(&wanted))?;
            Some((PathBuf::from(top), field("HEAD ").and_then(Commit::parse)))
        };
        Ok(listed.split("\n\n").filter_map(checkout).find(|(top, _)| top.is_dir()))
    }

    /// Fails while the local branch `name` is being rebased in any worktree.
    pub fn require_no_rebase_of(&self, name: &str) -> Result<()> {
        let Some(Repository { common_dir: common, .. }) = Repository::around(&self.root) else { return Ok(()) };
        let linked = disk::list(&common.join("worktrees")).unwrap_or_default();
        let mut folders = linked.iter().map(|name| common.join("worktrees").join(name)).chain([common.clone()]);
        if folders.any(|folder| branch_being_rebased(&folder).as_deref() == Some(name)) {
            return Err(GitError::Rebasing(name.into()));
        }
        Ok(())
    }

    /// The value of one of this repository's own settings.
    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        self.text_if_any(&["config", "--local", "--get", key])
    }

    /// Sets or removes one.
    pub fn set(&self, key: &str, value: Option<&str>) -> Result<()> {
        let change = value.map_or(["--unset", key], |value| [key, value]);
        self.text(&[&["config", "--local"], &change[..]].concat()).map(drop)
    }
}
