//! Work that would otherwise be forgotten: claims that lapsed, and finished work that is still open.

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
        let is_unfinished = |claim: &&Claim| {
            board.task_of(claim).is_none_or(|task| task.is_open())
                && self.node_of(claim).is_none_or(|(_, node)| !node.is_finished())
        };
        let lapsed = board.claims.open.iter().rev().filter(|claim| !claim.is_live(now));
        lapsed.filter(is_unfinished).map(|claim| claim.as_of(now)).collect()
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
