//! The files that commits have changed since HEAD left a base.

use project_state_base::{Code, Error, Result};

use super::{Git, Question};

/// Not `git diff`, which the user's settings can change or break.
const COMPARE: [&str; 6] = ["diff-tree", "-r", "--name-only", "--no-renames", "--no-relative", "-z"];

/// The git that is listing them.
#[derive(Debug)]
pub(super) struct Committed {
    base: String,
    comparison: Question,
}

impl Committed {
    pub(super) fn start(git: &Git<'_>, base: &str) -> Result<Self> {
        let sides = ["--merge-base", "--end-of-options", &commit_at(base), "HEAD", "--"];
        Ok(Self { base: base.into(), comparison: git.start(&[&COMPARE[..], &sides].concat())? })
    }

    /// From the top of the worktree, each ended by a NUL.
    pub(super) fn paths(self, git: &Git<'_>) -> Result<String> {
        if let Some(paths) = self.comparison.answer()? {
            return Ok(paths);
        }
        // `--merge-base` refuses a history with several merge bases, and does not tell why it failed.
        let tip = commit_at(&self.base);
        let Some(start) = git.ask(&["merge-base", "--end-of-options", &tip, "HEAD"])? else {
            let exists = git.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &tip])?.is_some();
            let cause = if exists { "shares no history with HEAD" } else { "is not a commit here" };
            let next_step = "check the name; in CI, fetch it with its history";
            return Err(Error::new(Code::NotFound, format!("`{}` {cause}", self.base), next_step));
        };
        git.require(&[&COMPARE[..], &[&start, "HEAD"]].concat())
    }
}

fn commit_at(name: &str) -> String {
    format!("{name}^{{commit}}")
}
