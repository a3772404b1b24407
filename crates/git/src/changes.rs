//! Which files have changed.

use std::path::Path;

use project_state_base::{OBSERVATIONS_FOLDER, RUNS_FOLDER};

use crate::blobs::Blob;
use crate::checkout::Head;
use crate::error::GitError;
use crate::objects::{Commit, commit_at};
use crate::question::{Git, Question, Result};

/// Not `git diff`, which the user's settings can change or break.
const COMPARE: [&str; 7] =
    ["diff-tree", "-r", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none", "-z"];

/// The gits that are listing the changed files, while their caller does something else.
#[derive(Debug)]
pub struct ChangeSearch {
    git: Git,
    statuses: Vec<Question>,
    /// `git status` searches for untracked files last, though that takes the longest, so a second git searches
    /// meanwhile. None if one of `statuses` has to do it.
    untracked: Option<Question>,
    /// The base, and the git that compares it with HEAD.
    committed: Option<(String, Question)>,
}

/// A file that is not as HEAD has it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Uncommitted {
    /// The file.
    pub path: String,
    /// HEAD's version; none for a new file.
    pub committed: Option<Blob>,
}

impl Git {
    /// Starts to look for every file that is uncommitted, or was changed by a commit since the checkout left `base`.
    /// That includes untracked files, both names of a moved one, and those outside the root.
    pub fn search_for_changes(&self, base: Option<&str>) -> Result<ChangeSearch> {
        let git = self.at_top();
        // Not `git diff`, which would refresh the index and so collide with an agent's `git add`.
        let status = |scope: &[&str]| git.start(&[&["status", "--porcelain", "-z", "--no-renames"], scope].concat());
        // An untracked file in a submodule is a change to it. `git status` sees that only if it makes the search itself,
        // or is told to ignore nothing, which would overrule a submodule's `ignore = untracked`. No setting may hide
        // another commit or an edit, so a second git looks for those.
        let (untracked, statuses) = if git.top.join(".gitmodules").exists() {
            let in_submodules = status(&["--untracked-files=no", "--ignore-submodules=untracked"])?;
            (None, vec![status(&["--untracked-files=all"])?, in_submodules])
        } else {
            let untracked = git.start(&["ls-files", "-z", "--others", "--exclude-standard"])?;
            (Some(untracked), vec![status(&["--untracked-files=no", "--ignore-submodules=none"])?])
        };
        let compare = |base: &str| {
            let sides = ["--merge-base", "--end-of-options", &commit_at(base), "HEAD", "--"];
            Ok((base.to_owned(), git.start(&[&COMPARE[..], &sides].concat())?))
        };
        Ok(ChangeSearch { git: self.clone(), statuses, untracked, committed: base.map(compare).transpose()? })
    }

    /// `--merge-base` refuses a history with several merge bases, and does not tell why it failed.
    fn compare_in_steps(&self, base: &str) -> Result<Vec<String>> {
        self.start(&[&COMPARE[..], &[self.fork_from(base)?.as_str(), "HEAD"]].concat())?.entries()
    }

    /// The commit at which the checkout left `base`.
    pub fn fork_from(&self, base: &str) -> Result<Commit> {
        let tip = self.commit(base)?.ok_or_else(|| GitError::NotACommit(base.into()))?;
        let start = self.commit("HEAD")?.map(|head| self.merge_base(&tip, &head)).transpose()?.flatten();
        start.ok_or_else(|| GitError::Unrelated(base.into()))
    }

    /// Turns a `path` from the top of the worktree into one from the root.
    pub(crate) fn path_from_root(&self, path: String) -> String {
        let project = self.root.strip_prefix(&self.top).unwrap_or(Path::new(""));
        if project.as_os_str().is_empty() {
            return path;
        }
        let inside = path.strip_prefix(&format!("{}/", project.display()));
        inside.map_or_else(|| format!("{}{path}", "../".repeat(project.iter().count())), String::from)
    }

    /// Where HEAD is and every file that differs from it, as of one moment.
    pub fn uncommitted(&self) -> Result<(Head, Vec<Uncommitted>)> {
        let arguments = ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall"];
        let entries = self.at_top().start(&arguments)?.entries()?;
        let file = |entry: &String| {
            // Each kind of entry has its own number of fields before the path, and HEAD's version at its own place.
            let (fields, committed) = match entry.get(..2)? {
                "1 " => (8, Some(6)),
                "u " => (10, Some(8)),
                "? " if !is_own_output(entry.get(2..)?) => (1, None),
                _ => return None,
            };
            let words = Vec::from_iter(entry.splitn(fields + 1, ' '));
            let committed = committed.and_then(|place| Blob::parse(words.get(place)?));
            Some(Uncommitted { path: self.path_from_root((*words.get(fields)?).into()), committed })
        };
        Ok((Head::in_status(entries.iter().map(String::as_str)), entries.iter().filter_map(file).collect()))
    }
}

impl ChangeSearch {
    /// Waits for the files.
    pub fn finish(self) -> Result<Vec<String>> {
        // First, since a git that refuses the whole repository says so here, and may only miss the base below.
        let status = self.statuses.into_iter().map(Question::entries).collect::<Result<Vec<_>>>()?.concat();
        let mut paths = match self.committed.map(|(base, comparison)| (base, comparison.entries())) {
            Some((base, Err(GitError::Failed { .. }))) => self.git.compare_in_steps(&base)?,
            Some((_, compared)) => compared?,
            None => Vec::new(),
        };
        let changed = status.iter().filter(|entry| !entry.strip_prefix("?? ").is_some_and(is_own_output));
        paths.extend(changed.filter_map(|entry| entry.get("XY ".len()..)).map(String::from));
        let untracked = self.untracked.map(Question::entries).transpose()?.unwrap_or_default();
        paths.extend(untracked.into_iter().filter(|path| !is_own_output(path)));
        Ok(paths.into_iter().map(|path| self.git.path_from_root(path)).collect())
    }
}

/// The folders that a build makes hide themselves from git, but git may look at one before it has its rules.
fn is_own_output(path: &str) -> bool {
    path.split('/').any(|folder| [RUNS_FOLDER, OBSERVATIONS_FOLDER].contains(&folder))
}
