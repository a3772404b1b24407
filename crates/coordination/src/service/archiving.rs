//! Keeps the board small: the histories of tasks that are finished for good leave it.

use crate::board::{History, Life, Lives, Piece};
use crate::model::Subject;
use crate::workplace::Workplace;

/// Past this many, the oldest leave, down to half as many.
const MOST_KEPT: usize = 128;
/// After this long, a revert no longer reopens a task of the store, and its commits need not be searched for.
const TASKS_WATCHED_SECONDS: i64 = 30 * 24 * 3600;

/// The histories that are due to leave.
pub(super) fn due<'a>(lives: &Lives<'a>) -> Vec<&'a History> {
    let all = &lives.board.claims.histories.all;
    let is_over = |history: &&History| {
        // One without an attempt in the journal would be forgotten.
        history.finish.as_ref().is_none_or(|finish| finish.ended_at.is_some())
            && match lives.find(&history.subject) {
                // Asking about each would take git, and there may be a long queue of them.
                Some(piece @ Piece::Item(_)) if piece.is_open() && is_unlanded(history) => false,
                Some(piece) => matches!(lives.of(piece), Life::Finished),
                None => history.waiting.is_none() && lives.facts.plan().is_some() && !is_yet_to_land(lives, history),
            }
    };
    let mut over = if all.len() > MOST_KEPT { Vec::from_iter(all.iter().filter(is_over)) } else { Vec::new() };
    over.sort_by_key(|history| history.at);
    over.truncate(if over.len() > MOST_KEPT { over.len() - MOST_KEPT / 2 } else { 0 });
    let is_old_task = |it: &&History| {
        matches!(it.subject, Subject::Task { .. }) && lives.now.seconds_since(it.at) > TASKS_WATCHED_SECONDS
    };
    over.extend(all.iter().filter(is_old_task).filter(is_over));
    over
}

fn is_unlanded(history: &History) -> bool {
    history.finish.as_ref().is_some_and(|finish| finish.landing.is_none())
}

/// An item that this checkout lacks may be on a branch of its own.
fn is_yet_to_land(lives: &Lives<'_>, history: &History) -> bool {
    history.finish.as_ref().is_some_and(|finish| finish.is_kept && !lives.facts.in_trunk(finish).has_arrived())
}

/// Removes the refs of archived work that the trunk has.
pub(super) fn let_go(here: &Workplace<'_>, archived: &[&History]) {
    let finishes = archived.iter().filter_map(|history| history.finish.as_ref());
    let landed = finishes.filter(|it| {
        (it.is_kept || it.is_dirty) && here.tip().is_some_and(|tip| here.trunk.presence(&tip.commit, it).has_arrived())
    });
    let names = Vec::from_iter(landed.map(|finish| finish.claim.short()));
    if let Some(git) = here.worktree.git.as_ref().filter(|_| !names.is_empty()) {
        here.notices.tolerate(git.let_go(names).map_err(Into::into));
    }
}
