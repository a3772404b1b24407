//! Which files have changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use project_state_base::{Code, Error, Result};

use super::committed::Committed;
use super::uncommitted::Uncommitted;
use super::{Git, is_commit};
use crate::model::GitHead;

/// Every file, from `root`, that is uncommitted or was changed by a commit since the checkout left
/// `base`. That includes untracked files, both names of a moved one, and those
/// outside `root`.
pub fn changed_files(root: &Path, base: Option<&str>) -> Result<Vec<String>> {
    ChangeSearch::start(root, base)?.finish()
}

/// [`changed_files`] in two steps, so that git works while its caller does something else.
#[derive(Debug)]
#[non_exhaustive]
pub struct ChangeSearch {
    root: PathBuf,
    top: PathBuf,
    uncommitted: Uncommitted,
    committed: Option<Committed>,
}

impl ChangeSearch {
    /// Starts git, and does not wait for it.
    pub fn start(root: &Path, base: Option<&str>) -> Result<Self> {
        let no_repository = || {
            Error::new(Code::GitUnavailable, "the project is not in a git repository", "name the files with --files")
        };
        let git = Git::at(root).ok_or_else(no_repository)?;
        let uncommitted = Uncommitted::start(&git)?;
        let committed = base.map(|base| Committed::start(&git, base)).transpose()?;
        Ok(Self { root: root.into(), top: git.top.into(), uncommitted, committed })
    }

    /// Waits for the files.
    pub fn finish(self) -> Result<Vec<String>> {
        let git = Git { root: &self.root, top: &self.top };
        let prefix = git.prefix()?;
        let committed = self.committed.map(|committed| committed.paths(&git)).transpose()?.unwrap_or_default();
        Ok(from_root(&prefix, committed.split('\0').chain(self.uncommitted.files()?.iter().map(String::as_str))))
    }
}

/// Those of `paths`, from `root`, that git ignores; none if git cannot be asked.
pub fn ignored_files<'p>(root: &Path, mut paths: Vec<&'p str>) -> Vec<&'p str> {
    let Some(git) = Git::at(root) else { return Vec::new() };
    // One at a time, since git gives up on all of them if one lies beyond a link.
    paths.retain(|path| matches!(git.ask(&["check-ignore", "--quiet", "--", path]), Ok(Some(_))));
    paths
}

/// What has happened in a worktree since a claim was made there.
#[derive(Debug, Clone)]
pub(crate) struct Work {
    pub(crate) head: GitHead,
    pub(crate) is_dirty: bool,
    /// None if the commit that it started from is not here.
    pub(crate) commits: Option<u64>,
    /// From the project's root, committed or not.
    pub(crate) files: BTreeSet<String>,
}

impl Git<'_> {
    /// What merges brought in is somebody else's work, so only first parents count.
    pub(crate) fn work_since(&self, start: Option<&str>) -> Result<Work> {
        let head = self.head()?;
        let prefix = self.prefix()?;
        let uncommitted = Uncommitted::start(self)?.files()?;
        let mut files = BTreeSet::from_iter(from_root(&prefix, uncommitted.iter().map(String::as_str)));
        let is_dirty = !files.is_empty();
        let range = match start.filter(|start| is_commit(start)) {
            _ if start == head.head.as_deref() => return Ok(Work { head, is_dirty, commits: Some(0), files }),
            Some(start) => format!("{start}..HEAD"),
            None => "HEAD".into(),
        };
        let own = ["--first-parent", "--no-merges", &range, "--"];
        let commits = self.ask(&[&["rev-list", "--count"], &own[..]].concat())?.and_then(|count| count.parse().ok());
        let log = ["log", "--format=", "--name-only", "--no-renames", "--no-relative", "--no-show-signature", "-z"];
        let committed = self.ask(&[&log[..], &own].concat())?.unwrap_or_default();
        files.extend(from_root(&prefix, committed.split('\0')));
        Ok(Work { head, is_dirty, commits, files })
    }

    /// Whether `commit` is in HEAD's history; none if it is not here.
    pub(crate) fn has_merged(&self, commit: &str) -> Option<bool> {
        let beyond_head = is_commit(commit).then(|| self.ask(&["rev-list", "-1", &format!("HEAD..{commit}"), "--"]))?;
        beyond_head.ok()?.map(|commits| commits.is_empty())
    }

    /// The commit that follows `commit` on `branch`, or `Some(None)` if none does. None if either is not here.
    pub(crate) fn commit_after(&self, commit: &str, branch: &str) -> Option<Option<String>> {
        let range = is_commit(commit).then(|| format!("{commit}..refs/heads/{branch}"))?;
        let later = self.ask(&["rev-list", "--first-parent", &range, "--"]).ok()??;
        Some(later.lines().next_back().map(String::from))
    }

    /// The way from the top of the worktree to the root.
    fn prefix(&self) -> Result<String> {
        if self.root == self.top { Ok(String::new()) } else { self.require(&["rev-parse", "--show-prefix"]) }
    }
}

/// Turns `paths` from the top of the worktree into paths from the project's root, which is at `prefix`.
fn from_root<'a>(prefix: &str, paths: impl Iterator<Item = &'a str>) -> Vec<String> {
    let convert = |path: &str| match path.strip_prefix(prefix) {
        Some(inside) => inside.to_owned(),
        None => format!("{}{path}", "../".repeat(prefix.matches('/').count())),
    };
    paths.filter(|path| !path.is_empty()).map(convert).collect()
}
