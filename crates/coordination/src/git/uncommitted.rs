//! The files that `git status` would list. That command searches for untracked files last, though this takes the
//! longest, so here a second git searches meanwhile.

use project_state_base::{OBSERVATIONS_FOLDER, RUNS_FOLDER, Result, both};

use super::Git;

impl Git<'_> {
    /// From the top of the worktree.
    pub(super) fn uncommitted(&self) -> Result<Vec<String>> {
        let git = Git { root: self.top, ..*self };
        // Not `git diff`, which would refresh the index and so collide with an agent's `git add`.
        let status = |scope: &[&str]| git.require(&[&["status", "--porcelain", "-z", "--no-renames"], scope].concat());
        // An untracked file in a submodule is a change to it. `git status` sees that only if it makes the search itself,
        // or is told to ignore nothing, which would overrule what the user has set for each submodule.
        let (status, searched) = if self.top.join(".gitmodules").exists() {
            (status(&["--untracked-files=all"]), Ok(String::new()))
        } else {
            let search = || git.require(&["ls-files", "-z", "--others", "--exclude-standard"]);
            both(|| status(&["--untracked-files=no", "--ignore-submodules=none"]), search)
        };
        let (status, searched) = (status?, searched?);
        let entries = status.split('\0').filter(|entry| !entry.strip_prefix("?? ").is_some_and(is_own_output));
        let untracked = searched.split_terminator('\0').filter(|path| !is_own_output(path));
        Ok(entries.filter_map(|entry| entry.get("XY ".len()..)).chain(untracked).map(String::from).collect())
    }
}

/// The folders that a build makes hide themselves from git, but git may look at one before it has its rules.
fn is_own_output(path: &str) -> bool {
    path.split('/').any(|folder| [RUNS_FOLDER, OBSERVATIONS_FOLDER].contains(&folder))
}
