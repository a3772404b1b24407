//! Work that would otherwise be forgotten: claims that lapsed or were abandoned, and finished work that is still open.

use project_state_base::Timestamp;
use project_state_projector::model::Uri;
use schemars::JsonSchema;
use serde::Serialize;

use crate::board::Board;
use crate::model::{Agent, Claim, Id};
use crate::workplace::Workplace;

/// Work whose claim ended `done`, and that this checkout's ledger has as open.
#[derive(Debug, Serialize, JsonSchema)]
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

/// The claims that have lapsed with their work unfinished, newest first.
pub(super) fn expired_claims(here: &Workplace<'_>, board: &Board, now: Timestamp) -> Vec<Claim> {
    let lapsed = board.claims.open.iter().rev().filter(|claim| !claim.is_live(now));
    lapsed.filter(|claim| !here.plan.is_closed(claim, board)).map(|claim| claim.as_of(now)).collect()
}

/// Whether nobody has claimed or finished the work of `claim` since it ended.
pub(super) fn is_left_undone(here: &Workplace<'_>, claim: &Claim, board: &Board) -> bool {
    let is_done = |(view, node)| board.claims.finished.covers(view, node, &here.worktree.checkout());
    board.claims.rivals(claim.task_id.as_ref(), claim.entity.as_ref()).is_empty()
        && !here.plan.is_closed(claim, board)
        && !here.plan.node_of(claim).is_some_and(is_done)
}

/// Newest first.
pub(super) fn done_but_open(here: &Workplace<'_>, board: &Board) -> Vec<DoneButOpen> {
    let Some(view) = (!board.claims.finished.is_empty()).then(|| here.plan.view_if_readable()).flatten() else {
        return Vec::new();
    };
    let open = board.claims.finished.still_open(view, &here.worktree.checkout()).into_iter();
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
