//! Entities whose last claim ended `done`, which a checkout's ledger may not show yet.

use std::collections::BTreeMap;

use project_state_base::Timestamp;
use project_state_projector::model::Uri;
use project_state_projector::{Node, View};
use serde::{Deserialize, Serialize};

use crate::model::{Agent, Claim, ClaimedEntity, Finish, Id};

/// Past this many, the oldest that are closed in their ledger leave the board, down to half as many.
const MOST_KEPT: usize = 128;

/// One entity's last claim, which ended `done`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finished {
    pub(crate) claim: Id,
    pub(crate) agent: Agent,
    stage_when_claimed: String,
    finish: Finish,
    /// That of the claim's worktree.
    pub(crate) git_branch: Option<String>,
    was_ended_in_its_worktree: bool,
    /// None if the journal has no attempt for it, which keeps it on the board.
    pub(crate) ended_at: Option<Timestamp>,
}

/// The checkout that is asking.
#[derive(Debug, Clone, Default)]
pub(crate) struct Checkout {
    /// None where a path does not tell checkouts apart.
    pub(crate) root: Option<String>,
    pub(crate) git_branch: Option<String>,
}

impl Finished {
    /// None unless `claim` held an entity.
    pub(crate) fn of(claim: &Claim, finish: &Finish) -> Option<Self> {
        Some(Self {
            claim: claim.id.clone(),
            agent: claim.agent.clone(),
            stage_when_claimed: claim.entity.as_ref()?.stage.clone(),
            finish: finish.clone(),
            git_branch: claim.progress.git_branch.clone(),
            was_ended_in_its_worktree: claim.project_root == finish.project_root,
            ended_at: None,
        })
    }

    /// Whether the finisher's own ledger had it as closed.
    pub(crate) fn was_closed(&self) -> bool {
        self.finish.is_closed()
    }

    /// Whether it still stands for an entity at `stage`. Another checkout or git branch may not have
    /// the finisher's ledger yet, so there the earlier stage counts too.
    pub(crate) fn stands_at(&self, stage: &str, here: &Checkout) -> bool {
        let ledger_branch = self.git_branch.as_ref().filter(|_| self.was_ended_in_its_worktree);
        let is_same_branch = ledger_branch.is_none() || ledger_branch == here.git_branch.as_ref();
        let is_same_ledger = here.root.as_ref() == Some(&self.finish.project_root) && is_same_branch;
        stage == self.finish.stage || stage == self.stage_when_claimed && !is_same_ledger
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finishes {
    pub(super) by_uri: BTreeMap<Uri, Finished>,
    /// Whether the journal has finishes that are no longer here.
    pub(crate) has_archive: bool,
}

impl Finishes {
    pub(crate) fn is_empty(&self) -> bool {
        self.by_uri.is_empty()
    }

    /// Whether the work on `entity` or its component was declared done, at the stage that it still has.
    pub(crate) fn covers(&self, view: &View, entity: Node<'_>, here: &Checkout) -> bool {
        entity.parent().into_iter().chain([entity]).map(|each| ClaimedEntity::of(view, each)).any(|each| {
            each.names().filter_map(|name| self.by_uri.get(name)).any(|finished| finished.stands_at(&each.stage, here))
        })
    }

    /// Whether `entity` has a finish that `earlier` lacks.
    pub(crate) fn has_since(&self, earlier: &Self, entity: Node<'_>) -> bool {
        let [now, then] = [self, earlier].map(|it| it.by_uri.get(entity.name).map(|finished| &finished.claim));
        now.is_some() && now != then
    }

    /// Whether one of a task's subtasks was finished under a claim.
    pub(super) fn has_child_of(&self, task: Node<'_>) -> bool {
        !self.is_empty() && task.children().any(|child| self.by_uri.contains_key(child.name))
    }

    /// The work that is done here and open in the ledger, newest first.
    pub(crate) fn still_open<'a>(&'a self, view: &'a View, here: &Checkout) -> Vec<(Node<'a>, &'a Finished)> {
        let known = self.by_uri.iter().filter_map(|(uri, finished)| Some((view.node(uri.as_str())?, finished)));
        let mut open: Vec<_> =
            known.filter(|(node, _)| !node.is_finished() && self.covers(view, *node, here)).collect();
        open.sort_by_key(|(_, finished)| std::cmp::Reverse(finished.ended_at));
        open
    }

    /// The entities of `view` that have one.
    pub(crate) fn newest_first<'v>(&self, view: &'v View) -> impl Iterator<Item = Node<'v>> {
        let mut all = Vec::from_iter(&self.by_uri);
        all.sort_by_key(|(_, finished)| finished.ended_at);
        all.into_iter().rev().filter_map(|(uri, _)| view.node(uri.as_str()))
    }

    /// Those that are due to leave the board.
    pub(crate) fn to_archive(&self, view: &View) -> Vec<Uri> {
        let is_closed = |uri: &Uri| view.node(uri.as_str()).is_none_or(|node| node.is_finished());
        let dated = self.by_uri.iter().filter_map(|(uri, finished)| Some((finished.ended_at?, uri)));
        let mut closed: Vec<_> = dated.filter(|(_, uri)| is_closed(uri)).collect();
        closed.sort();
        let due = if closed.len() > MOST_KEPT { closed.len() - MOST_KEPT / 2 } else { 0 };
        closed.into_iter().take(due).map(|(_, uri)| uri.clone()).collect()
    }
}
