//! Work that would otherwise be forgotten: claims that lapsed or were abandoned, and finished work that is still open.

use project_state_projector::model::Uri;
use schemars::JsonSchema;
use serde::Serialize;

use crate::board::{Life, Lives, Piece};
use crate::model::{Agent, Claim, Id};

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
    /// Whether the trunk has the work.
    pub landed: bool,
}

/// The claims that have lapsed with their work unfinished, newest first.
pub(super) fn expired_claims(lives: &Lives<'_>) -> Vec<Claim> {
    let lapsed = lives.board.claims.open.iter().rev().filter(|claim| !claim.is_live(lives.now));
    let is_finished = |claim: &Claim| lives_of(lives, claim).any(|life| matches!(life, Life::Finished));
    lapsed.filter(|claim| !is_finished(claim)).map(|claim| claim.as_of(lives.now)).collect()
}

/// Whether nobody has claimed or finished the work of `claim` since it ended.
pub(super) fn is_left_undone(lives: &Lives<'_>, claim: &Claim) -> bool {
    claim.held().filter_map(|subject| lives.find(&subject)).all(|piece| lives.rivals(piece).is_empty())
        && !lives_of(lives, claim).any(|life| matches!(life, Life::Finished | Life::Done(_) | Life::Landed(_)))
}

fn lives_of<'a>(lives: &Lives<'a>, claim: &Claim) -> impl Iterator<Item = Life<'a>> {
    claim.held().filter_map(|subject| lives.find(&subject)).map(|piece| lives.of(piece))
}

/// Newest first.
pub(super) fn done_but_open(lives: &Lives<'_>) -> Vec<DoneButOpen> {
    let row = |piece| {
        let Piece::Item(node) = piece else { return None };
        let life = (!node.is_finished()).then(|| lives.of(piece))?;
        let (Life::Done(finish) | Life::Landed(finish)) = life else { return None };
        Some(DoneButOpen {
            uri: node.uri(),
            title: node.title.map(String::from),
            agent: finish.agent.clone(),
            claim_id: finish.claim.clone(),
            git_branch: finish.git_branch.clone(),
            closed_there: finish.was_closed(),
            landed: matches!(life, Life::Landed(_)),
        })
    };
    lives.worked_on().into_iter().filter_map(row).collect()
}
