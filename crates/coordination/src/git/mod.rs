//! Asks git about the checkout. It never fetches and never writes, not even the index.

mod changes;
mod committed;
mod drift;
mod layout;
mod question;
mod uncommitted;

use std::path::Path;

use project_state_base::Result;

pub(crate) use self::changes::Work;
pub use self::changes::{ChangeSearch, changed_files, ignored_files};
use self::drift::{Distance, WorkingTree};
pub use self::drift::{RepoFinding, RepoState};
pub(crate) use self::layout::Repository;
pub use self::layout::project_in_worktree;
use self::question::Question;
use crate::model::GitHead;

pub(crate) struct Git<'a> {
    root: &'a Path,
    /// The top of the worktree, which is `root` or above it.
    top: &'a Path,
}

impl<'a> Git<'a> {
    /// None outside a repository.
    pub(crate) fn at(root: &'a Path) -> Option<Self> {
        let depth = Repository::around(root)?.project.iter().count();
        Some(Self { root, top: root.ancestors().nth(depth)? })
    }

    pub(crate) fn head(&self) -> Result<GitHead> {
        // One question is enough once there is a commit.
        if let Some((commit, name)) = self
            .ask(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"])?
            .as_ref()
            .and_then(|it| it.split_once('\n'))
        {
            return Ok(GitHead::new(Some(commit.into()), name.strip_prefix("refs/heads/").map(String::from)));
        }
        // Neither of the others can tell "there is none" from "this is no usable repository".
        self.require(&["rev-parse", "--git-dir"])?;
        let branch = self.ask(&["symbolic-ref", "--quiet", "HEAD"])?;
        let branch = branch.map(|name| name.strip_prefix("refs/heads/").unwrap_or(&name).to_owned());
        Ok(GitHead::new(self.ask(&["rev-parse", "--quiet", "--verify", "HEAD"])?, branch))
    }

    /// The checkout now, against what the last checkpoint `recorded`.
    pub(crate) fn state(&self, recorded: Option<&GitHead>) -> Result<RepoState> {
        let tree = WorkingTree::parse(&self.require(&["status", "--porcelain=v2", "--branch", "--ahead-behind"])?);
        let distance = recorded.map(|recorded| self.distance(recorded.head.as_deref(), tree.head.head.as_deref()));
        Ok(RepoState::judge(tree, recorded.zip(distance.transpose()?)))
    }

    /// The folders that HEAD has, from the top of the worktree.
    pub(crate) fn committed_folders(&self) -> Vec<String> {
        self.paths(&["ls-tree", "-r", "-d", "-z", "--name-only", "--full-tree", "HEAD"])
    }

    /// The files under the root that git tracks or does not ignore.
    pub(crate) fn files(&self) -> Vec<String> {
        self.paths(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    }

    /// The paths that git lists, each ended by a NUL; none if it cannot be asked.
    fn paths(&self, arguments: &[&str]) -> Vec<String> {
        self.ask(arguments).ok().flatten().unwrap_or_default().split_terminator('\0').map(String::from).collect()
    }

    fn distance(&self, recorded: Option<&str>, now: Option<&str>) -> Result<Distance> {
        let count = |range: &str| Ok(self.ask(&["rev-list", "--count", range, "--"])?.and_then(|n| n.parse().ok()));
        let (ahead, behind): (Option<u64>, Option<u64>) = match (recorded, now) {
            _ if recorded == now => (Some(0), Some(0)),
            (None, Some(now)) => (count(now)?, Some(0)),
            (Some(recorded), Some(now)) if is_commit(recorded) => {
                let counts = (count(&format!("{recorded}..{now}"))?, count(&format!("{now}..{recorded}"))?);
                // A shallow clone can have both commits and lack the history that joins them.
                let is_cut_off = matches!(counts, (Some(1..), Some(1..)))
                    && self.require(&["rev-parse", "--is-shallow-repository"])? == "true"
                    && self.ask(&["merge-base", recorded, now])?.is_none();
                if is_cut_off { (None, None) } else { counts }
            }
            _ => (None, None),
        };
        Ok(ahead.zip(behind).map_or(Distance::Unknown, |(ahead, behind)| Distance::Commits { ahead, behind }))
    }

    fn require(&self, arguments: &[&str]) -> Result<String> {
        self.start(arguments)?.require()
    }

    /// What git prints, or None if it exits with a failure.
    fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        self.start(arguments)?.answer()
    }

    fn start(&self, arguments: &[&str]) -> Result<Question> {
        Question::start(self.root, arguments)
    }
}

/// What was imported could otherwise pass for an option.
fn is_commit(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}
