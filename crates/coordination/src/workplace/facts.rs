//! Answers what the state of a task depends on, from the plan, the worktree and the trunk.

use project_state_git::Commit;

use super::{Tip, Workplace};
use crate::board::presence::Presence;
use crate::board::{Board, Checkout, Facts, Finished, Identities, Lives};
use crate::model::{Claim, Subject};

impl Workplace<'_> {
    /// The state of every task, as this checkout finds it now.
    pub(crate) fn lives<'a>(&'a self, board: &'a Board) -> Lives<'a> {
        Lives::new(board, self, self.store.now(), self.project.settings.max_attempts)
    }

    /// The trunk, if there is one. Why it cannot be found is a notice.
    pub(crate) fn tip(&self) -> Option<&Tip> {
        self.notices.tolerate(self.trunk.find(&self.worktree))
    }

    /// The trunk's name.
    pub(crate) fn trunk_name(&self) -> Option<String> {
        self.tip().map(|tip| tip.name.clone())
    }

    /// Whether work that is done here reaches the trunk through `land`, as it does once the project has a test.
    pub(crate) fn lands_work(&self) -> bool {
        self.project.settings.commands.test.is_some() && self.tip().is_some() && !self.is_on_trunk()
    }

    fn head_commit(&self) -> Option<Commit> {
        Commit::parse(self.worktree.head()?.head.as_ref()?)
    }

    fn fork(&self) -> Option<&Commit> {
        self.trunk.fork(&self.head_commit()?, self.tip()?)
    }
}

impl Facts for Workplace<'_> {
    fn plan(&self) -> Option<&Identities> {
        self.plan.identities()
    }

    fn is_newer_than_plan(&self, finish: &Finished) -> bool {
        self.plan.may_predate(finish)
    }

    fn claims_elsewhere(&self) -> Vec<&Claim> {
        self.hazards.claims_elsewhere()
    }

    fn checkout(&self) -> &Checkout {
        self.worktree.checkout()
    }

    fn has_trunk(&self) -> bool {
        // A git that fails has not landed anything.
        !matches!(self.trunk.find(&self.worktree), Ok(None))
    }

    fn is_on_trunk(&self) -> bool {
        self.tip().is_some_and(|tip| self.checkout().git_branch.as_ref() == Some(&tip.name))
    }

    fn is_behind(&self) -> bool {
        self.tip().is_some_and(|tip| self.fork().is_some_and(|fork| *fork != tip.commit))
    }

    fn plan_on_trunk(&self) -> Option<&Identities> {
        self.trunk.plan(self.tip()?)
    }

    fn plan_at_fork(&self) -> Option<&Identities> {
        self.trunk.plan_at_fork(self.fork()?)
    }

    fn in_trunk(&self, finish: &Finished) -> Presence {
        self.tip().map_or(Presence::Unknown, |tip| self.trunk.presence(&tip.commit, finish))
    }

    fn in_checkout(&self, finish: &Finished) -> Presence {
        self.head_commit().map_or(Presence::Unknown, |head| self.trunk.presence(&head, finish))
    }

    fn was_closed_on_trunk(&self, finish: &Finished) -> bool {
        let file_now = || {
            let (Subject::Item { entity, title }, plan) = (&finish.subject, self.plan.identities()?) else {
                return None;
            };
            Some(plan.view.entity(plan.find(entity, title.as_deref()).item()?).ok()?.source_ledger.to_string())
        };
        self.tip().is_some_and(|tip| self.trunk.was_closed(&tip.commit, finish, file_now))
    }
}
