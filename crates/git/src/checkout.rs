//! The state of a worktree.

use crate::error::GitError;
use crate::objects::Commit;
use crate::question::{Git, Result};

/// Where HEAD is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Head {
    /// None before the first commit.
    pub commit: Option<Commit>,
    /// None when detached.
    pub branch: Option<String>,
}

/// What `git status` says, in numbers.
#[derive(Debug)]
pub struct Status {
    /// Where HEAD is.
    pub head: Head,
    /// The name of the branch's upstream; empty if it has none.
    pub upstream: String,
    /// The commits that the upstream lacks.
    pub ahead: u64,
    /// Its commits that HEAD lacks.
    pub behind: u64,
    /// The tracked files with uncommitted changes.
    pub changed: u64,
    /// The untracked paths.
    pub untracked: u64,
}

impl Head {
    /// From the entries of `git status --porcelain=v2 --branch`.
    pub(crate) fn in_status<'a>(entries: impl Iterator<Item = &'a str> + Clone) -> Self {
        let header = |name: &str| entries.clone().find_map(|entry| entry.strip_prefix(name));
        Self {
            commit: header("# branch.oid ").and_then(Commit::parse),
            branch: header("# branch.head ").filter(|name| *name != "(detached)").map(String::from),
        }
    }
}

impl Git {
    /// Where HEAD is.
    pub fn head(&self) -> Result<Head> {
        let branch = |name: &str| name.strip_prefix("refs/heads/").map(String::from);
        match self.text(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]) {
            Ok(answer) => {
                let (commit, name) = answer.split_once('\n').unwrap_or_default();
                Ok(Head { commit: Commit::parse(commit), branch: branch(name) })
            }
            // That question fails before the first commit too.
            Err(GitError::Failed { .. }) => Ok(Head {
                branch: self.text_if_any(&["symbolic-ref", "--quiet", "HEAD"])?.as_deref().and_then(branch),
                commit: self.commit("HEAD")?,
            }),
            Err(other) => Err(other),
        }
    }

    /// HEAD, its upstream, and how much is uncommitted.
    pub fn status(&self) -> Result<Status> {
        let status = self.text(&["status", "--porcelain=v2", "--branch", "--ahead-behind"])?;
        let header = |name: &str| status.lines().find_map(|line| line.strip_prefix("# branch.")?.strip_prefix(name));
        let (ahead, behind) = header("ab +").and_then(|counts| counts.split_once(" -")).unwrap_or_default();
        let entries = |marks: &[char]| status.lines().filter(|line| line.starts_with(marks)).count() as u64;
        Ok(Status {
            head: Head::in_status(status.lines()),
            upstream: header("upstream ").unwrap_or_default().into(),
            ahead: ahead.parse().unwrap_or(0),
            behind: behind.parse().unwrap_or(0),
            changed: entries(&['1', '2', 'u']),
            untracked: entries(&['?']),
        })
    }

    /// The files under the root that git tracks or does not ignore.
    pub fn files(&self) -> Result<Vec<String>> {
        self.start(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?.entries()
    }

    /// The files under `folder` that are in conflict.
    pub fn unmerged(&self, folder: &str) -> Result<Vec<String>> {
        let stages = self.start(&["ls-files", "--unmerged", "-z", "--", folder])?.entries()?;
        let mut paths: Vec<String> = stages.iter().filter_map(|row| Some(row.split_once('\t')?.1.into())).collect();
        paths.dedup();
        Ok(paths)
    }

    /// Whether git ignores `path`. It fails for one that lies beyond a link.
    pub fn ignores(&self, path: &str) -> Result<bool> {
        Ok(self.text_if_any(&["check-ignore", "--quiet", "--", path])?.is_some())
    }
}
