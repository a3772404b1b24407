//! The files that `git status` would list. That command searches for untracked files last, though this takes the
//! longest, so here a second git searches meanwhile.

use std::path::Path;

use project_state_base::{OBSERVATIONS_FOLDER, RUNS_FOLDER, Result};

use super::Question;

/// The uncommitted files of a worktree, while git looks for them.
pub(super) struct Uncommitted {
    untracked: Question,
    tracked: Question,
}

impl Uncommitted {
    pub(super) fn start(top: &Path) -> Result<Self> {
        let untracked = Question::start(top, &["ls-files", "-z", "--others", "--exclude-standard"])?;
        // An untracked file in a submodule is a change to it. Git sees that only if it searches too, or is told to
        // ignore nothing, which would overrule what the user has set for each submodule.
        let scope: &[&str] = if top.join(".gitmodules").exists() {
            &["--untracked-files=normal"]
        } else {
            &["--untracked-files=no", "--ignore-submodules=none"]
        };
        // Not `git diff`, which would refresh the index and so collide with an agent's `git add`.
        let tracked = Question::start(top, &[&["status", "--porcelain", "-z", "--no-renames"], scope].concat())?;
        Ok(Self { untracked, tracked })
    }

    /// From the top of the worktree.
    pub(super) fn paths(self) -> Result<Vec<String>> {
        let (status, untracked) = (self.tracked.required()?, self.untracked.required()?);
        let entries = status.split('\0').filter(|entry| !entry.starts_with("?? "));
        let untracked = untracked.split_terminator('\0').filter(|path| !is_own_output(path));
        Ok(entries.filter_map(|entry| entry.get("XY ".len()..)).chain(untracked).map(String::from).collect())
    }
}

/// The folders that a build makes hide themselves from git, but git may look at one before it has its rules.
fn is_own_output(path: &str) -> bool {
    path.split('/').any(|folder| [RUNS_FOLDER, OBSERVATIONS_FOLDER].contains(&folder))
}
