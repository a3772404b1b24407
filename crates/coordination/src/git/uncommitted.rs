//! The files that `git status` would list. That command searches for untracked files last, though this takes the
//! longest, so here a second git searches meanwhile.

use project_state_base::{OBSERVATIONS_FOLDER, RUNS_FOLDER, Result};

use super::{Git, Question};

/// The gits that are listing the uncommitted files.
#[derive(Debug)]
pub(super) struct Uncommitted {
    status: Question,
    /// None if `status` lists the untracked files too.
    untracked: Option<Question>,
}

impl Uncommitted {
    pub(super) fn start(git: &Git<'_>) -> Result<Self> {
        let git = Git { root: git.top, ..*git };
        // Not `git diff`, which would refresh the index and so collide with an agent's `git add`.
        let status = |scope: &[&str]| git.start(&[&["status", "--porcelain", "-z", "--no-renames"], scope].concat());
        // An untracked file in a submodule is a change to it. `git status` sees that only if it makes the search itself,
        // or is told to ignore nothing, which would overrule what the user has set for each submodule.
        if git.top.join(".gitmodules").exists() {
            return Ok(Self { status: status(&["--untracked-files=all"])?, untracked: None });
        }
        let untracked = Some(git.start(&["ls-files", "-z", "--others", "--exclude-standard"])?);
        Ok(Self { status: status(&["--untracked-files=no", "--ignore-submodules=none"])?, untracked })
    }

    /// From the top of the worktree.
    pub(super) fn files(self) -> Result<Vec<String>> {
        let status = self.status.require()?;
        let searched = self.untracked.map(Question::require).transpose()?.unwrap_or_default();
        let entries = status.split('\0').filter(|entry| !entry.strip_prefix("?? ").is_some_and(is_own_output));
        let untracked = searched.split_terminator('\0').filter(|path| !is_own_output(path));
        Ok(entries.filter_map(|entry| entry.get("XY ".len()..)).chain(untracked).map(String::from).collect())
    }
}

/// The folders that a build makes hide themselves from git, but git may look at one before it has its rules.
fn is_own_output(path: &str) -> bool {
    path.split('/').any(|folder| [RUNS_FOLDER, OBSERVATIONS_FOLDER].contains(&folder))
}
