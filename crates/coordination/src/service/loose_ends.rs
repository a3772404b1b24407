//! Work that would otherwise be forgotten: claims that lapsed or were abandoned, and finished work that is still open.

use project_state_base::Timestamp;
use project_state_projector::model::Uri;
use schemars::JsonSchema;
use serde::Serialize;

use super::Session;
use crate::board::Board;
use crate::model::{Agent, Claim, Id};

/// Work whose claim ended `done`, and that this checkout's ledger has as open.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DoneButOpen {
    /// The entity.
    pub uri: Uri,
    /// What people call it.
    pub title: Option<String>,
    /// Who finished it.
    pub agent: Agent,
    /// Under which claim.
    pub claim_id: Id,
    /// The git branch that the work is on.
    pub git_branch: Option<String>,
    /// Whether it was closed there, so that merging that branch is all that is left.
    pub closed_there: bool,
}

impl Session<'_> {
    /// The claims that have lapsed with their work unfinished, newest first.
    pub(super) fn expired_claims(&self, board: &Board, now: Timestamp) -> Vec<Claim> {
        let lapsed = board.claims.open.iter().rev().filter(|claim| !claim.is_live(now));
        lapsed.filter(|claim| !self.is_closed(claim, board)).map(|claim| claim.as_of(now)).collect()
    }

    /// The claims from this checkout that have lapsed, newest first; only those of `agent` if one is known.
    pub(super) fn expired_here(&self, agent: Option<&Agent>, board: &Board) -> Vec<Claim> {
        let (root, machine, now) = (self.root(), self.machine(), self.store.now());
        let is_own =
            |it: &&Claim| it.is_from(&root, machine.as_deref()) && agent.is_none_or(|agent| it.agent == *agent);
        board.claims.open.iter().rev().filter(|claim| !claim.is_live(now)).filter(is_own).cloned().collect()
    }

    /// Whether the task or the entity of `claim` is closed in this checkout.
    pub(super) fn is_closed(&self, claim: &Claim, board: &Board) -> bool {
        board.task_of(claim).is_some_and(|task| !task.is_open())
            || self.node_of(claim).is_some_and(|(_, node)| node.is_finished())
    }

    /// Whether nobody has claimed or finished the work of `claim` since it ended.
    pub(super) fn is_left_undone(&self, claim: &Claim, board: &Board) -> bool {
        let is_done = |(view, node)| board.claims.finished.covers(view, node, &self.checkout());
        board.claims.rivals(claim.task_id.as_ref(), claim.entity.as_ref()).is_empty()
            && !self.is_closed(claim, board)
            && !self.node_of(claim).is_some_and(is_done)
    }

    /// Newest first.
    pub(super) fn done_but_open(&self, board: &Board) -> Vec<DoneButOpen> {
        let Some(view) = (!board.claims.finished.is_empty()).then(|| self.projection()).flatten() else {
            return Vec::new();
        };
        let open = board.claims.finished.still_open(view, &self.checkout()).into_iter();
        open.map(|(node, finished)| DoneButOpen {
            uri: node.uri(),
            title: node.title.map(String::from),
            agent: finished.agent.clone(),
            claim_id: finished.claim.clone(),
            git_branch: finished.git_branch.clone(),
            closed_there: finished.was_closed(),
        })
        .collect()
    }
}
