//! Branches, and the refs that we keep work under.

use std::collections::HashMap;

use crate::checkout::Head;
use crate::layout::{Repository, branch_being_rebased};
use crate::objects::Commit;
use crate::question::{Git, Result};

const KEPT: &str = "refs/project-state/work";

impl Git {
    /// Where HEAD is in the repository's main worktree. A branch that is being rebased there is still its branch.
    pub fn main_head(&self) -> Result<Head> {
        let Some(common) = Repository::around(&self.root).map(|it| it.common_dir) else { return self.head() };
        match branch_being_rebased(&common) {
            Some(branch) => Ok(Head { commit: self.branch_tip(&branch)?, branch: Some(branch) }),
            None => self.in_folder(&common).head(),
        }
    }

    /// The branch that `origin` has as its default, or else the usual one; with its tip. A local one comes first.
    pub fn default_branch(&self) -> Result<Option<(String, Commit)>> {
        let remote = self.text_if_any(&["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"])?;
        let local = remote.as_deref().and_then(|name| name.strip_prefix("origin/"));
        let configured = self.text_if_any(&["config", "init.defaultBranch"])?;
        for name in
            [local, remote.as_deref(), configured.as_deref(), Some("main"), Some("master")].into_iter().flatten()
        {
            if let Some(tip) = self.branch_tip(name)? {
                return Ok(Some((name.into(), tip)));
            }
        }
        Ok(None)
    }

    /// The tip of the local branch `name`, or else of a remote's, such as `origin/main`. A tag is no branch.
    pub fn branch_tip(&self, name: &str) -> Result<Option<Commit>> {
        match self.commit(&format!("refs/heads/{name}"))? {
            None => self.commit(&format!("refs/remotes/{name}")),
            local => Ok(local),
        }
    }

    /// The local branches, with their tips.
    pub fn branches(&self) -> Result<HashMap<String, Commit>> {
        let listed = self.text(&["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"])?;
        let rows = listed.lines().filter_map(|line| line.split_once(' '));
        Ok(rows.filter_map(|(tip, name)| Some((name.into(), Commit::parse(tip)?))).collect())
    }

    /// The ref that work is kept under. `name` is made of hex digits.
    pub fn kept_ref(name: &str) -> String {
        format!("{KEPT}/{name}")
    }

    /// Keeps `commit` and its history, whatever becomes of its branch and its worktree.
    pub fn keep(&self, name: &str, commit: &Commit) -> Result<()> {
        self.text(&["update-ref", &Self::kept_ref(name), commit.as_str()]).map(drop)
    }

    /// Stops keeping the work with these names.
    pub fn let_go<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let deletions = names.into_iter().map(|name| format!("delete {}", Self::kept_ref(name)));
        self.start_with(&["update-ref", "--stdin"], deletions)?.bytes().map(drop)
    }
}
