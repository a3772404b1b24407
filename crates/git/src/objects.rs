//! Commits, and the files in them.

use std::collections::HashMap;
use std::fmt;

use crate::error::GitError;
use crate::question::{Git, Result};

/// A commit's id. It is all hex digits, so it cannot pass for an option or a range.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Commit(String);

impl Commit {
    /// None unless `id` has the form of an id. The commit need not exist.
    pub fn parse(id: &str) -> Option<Self> {
        (!id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| Self(id.into()))
    }

    /// The id in hex.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Where git has a version of the files.
#[derive(Debug, Clone)]
pub enum Snapshot {
    /// The commit that is checked out.
    Head,
    /// Any commit.
    Commit(Commit),
    /// The index's version of a file in conflict: 1 is the base, 2 ours and 3 theirs.
    Stage(u8),
}

impl Git {
    /// The commit that `name` stands for, if it does.
    pub fn commit(&self, name: &str) -> Result<Option<Commit>> {
        let id = self.text_if_any(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit_at(name)])?;
        Ok(id.as_deref().and_then(Commit::parse))
    }

    /// The same for many `names` at once. Those that stand for no commit are left out.
    pub fn commits(&self, names: impl IntoIterator<Item = String>) -> Result<HashMap<String, Commit>> {
        let names: Vec<String> = names.into_iter().filter(|name| !name.contains(char::is_control)).collect();
        if names.is_empty() {
            return Ok(HashMap::new());
        }
        let asked = names.iter().map(|name| commit_at(name));
        let answers = self.start_with(&["cat-file", "--batch-check=%(objectname)"], asked)?.text()?;
        Ok(names.into_iter().zip(answers.lines()).filter_map(|(name, id)| Some((name, Commit::parse(id)?))).collect())
    }

    /// The stashes, newest first.
    pub fn stashes(&self) -> Result<Vec<Commit>> {
        Ok(self.text(&["stash", "list", "--format=%H"])?.lines().filter_map(Commit::parse).collect())
    }

    /// The file at `path` in `snapshot`, if that has it.
    pub fn file(&self, snapshot: &Snapshot, path: &str) -> Result<Option<Vec<u8>>> {
        let name = match snapshot {
            Snapshot::Head => format!("HEAD:./{path}"),
            Snapshot::Commit(commit) => format!("{commit}:./{path}"),
            Snapshot::Stage(stage) => format!(":{stage}:./{path}"),
        };
        match self.start(&["cat-file", "blob", &name])?.bytes() {
            // `cat-file` fails in the same way whatever is wrong.
            Err(GitError::Failed { .. })
                if self.text_if_any(&["rev-parse", "--quiet", "--verify", &name])?.is_none() =>
            {
                Ok(None)
            }
            bytes => bytes.map(Some),
        }
    }

    /// The folders that HEAD has, from the top of the worktree.
    pub fn committed_folders(&self) -> Result<Vec<String>> {
        self.start(&["ls-tree", "-r", "-d", "-z", "--name-only", "--full-tree", "HEAD"])?.entries()
    }
}

pub(crate) fn commit_at(name: &str) -> String {
    format!("{name}^{{commit}}")
}
