//! The worktree that a command runs in.

use std::cell::OnceCell;

use project_state_base::{Error, Notices, Timestamp};
use project_state_git::Git;
use project_state_workspace::Project;

use crate::board::{Board, Checkout};
use crate::model::{Agent, Claim, GitHead};

pub(crate) struct Worktree<'a> {
    /// The project's root in it, as claims record that.
    pub(crate) root: String,
    /// This machine's name, where others share the store.
    pub(crate) machine: Option<String>,
    /// None outside a repository.
    pub(crate) git: Option<Git>,
    head: OnceCell<Option<GitHead>>,
    checkout: OnceCell<Checkout>,
    is_store_shared: bool,
    notices: &'a Notices,
}

impl<'a> Worktree<'a> {
    pub(super) fn new(project: &Project, notices: &'a Notices, is_store_shared: bool) -> Self {
        Self {
            root: project.root.to_string_lossy().into_owned(),
            machine: is_store_shared.then(|| whoami::hostname().ok()).flatten(),
            git: Git::at(&project.root),
            head: OnceCell::new(),
            checkout: OnceCell::new(),
            is_store_shared,
            notices,
        }
    }

    /// Where git stands; none outside git, or if it cannot be asked.
    pub(crate) fn head(&self) -> Option<&GitHead> {
        let ask = || self.git.as_ref().map(|git| git.head().map(GitHead::from).map_err(Error::from)).transpose();
        self.head.get_or_init(|| self.notices.tolerate(ask())).as_ref()
    }

    /// Saves asking git for what it has just said.
    pub(crate) fn remember_head(&self, head: Option<GitHead>) {
        self.head.get_or_init(|| head);
    }

    /// With a database, the same path on another machine is another checkout.
    pub(crate) fn checkout(&self) -> &Checkout {
        let root = || (!self.is_store_shared).then(|| self.root.clone());
        self.checkout
            .get_or_init(|| Checkout { root: root(), git_branch: self.head().and_then(|it| it.branch.clone()) })
    }

    /// The claims from here that have lapsed, newest first; only those of `agent` if one is known.
    pub(crate) fn expired_claims(&self, agent: Option<&Agent>, board: &Board, now: Timestamp) -> Vec<Claim> {
        let is_own = |claim: &&Claim| {
            claim.is_from(&self.root, self.machine.as_deref()) && agent.is_none_or(|agent| claim.agent == *agent)
        };
        board.claims.open.iter().rev().filter(|claim| !claim.is_live(now)).filter(is_own).cloned().collect()
    }
}
