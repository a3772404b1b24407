//! What those who finished the work before a claim's work have left for whoever comes next.

use project_state_base::Result;
use project_state_projector::Node;
use project_state_projector::work::WorkItem;
use schemars::JsonSchema;
use serde::Serialize;

use super::memory::StandingDecision;
use crate::board::{Lives, Piece};
use crate::model::{Agent, Claim, ClaimStatus, NoteText};
use crate::workplace::Workplace;

const LISTED: usize = 5;
/// Each is a read of the journal, and most may have nothing to say.
const LOOKED_AT: usize = 12;

/// Finished work that a claim's work builds on.
#[derive(Debug, Serialize, JsonSchema)]
pub struct EarlierWork {
    /// Its entity's URI, or its task's id.
    pub subject: String,
    /// What people call it.
    pub title: Option<String>,
    /// Who finished it.
    pub agent: Agent,
    /// Their last note on it.
    pub last_note: Option<NoteText>,
    /// The standing decisions about it.
    pub decisions: Vec<String>,
}

/// The work before that of `claim` that has a note, or that any of `decisions` is about.
pub(super) fn earlier_work(
    here: &Workplace<'_>,
    claim: &Claim,
    item: Option<&WorkItem>,
    lives: &Lives<'_>,
    decisions: &[StandingDecision],
) -> Result<Vec<EarlierWork>> {
    let blockers = lives.board.task_of(claim).into_iter().flat_map(|task| &task.blocked_by).map(|label| &**label);
    let entities = here.plan.node_of(claim).zip(item).map(|((_, node), item)| finished_before(node, item, lives));
    let mut found = Vec::new();
    for subject in blockers.chain(entities.into_iter().flatten()).take(LOOKED_AT) {
        let last = here.store.attempts([subject])?.into_iter().next();
        let Some(done) = last.map(|it| it.claim).filter(|it| it.status == ClaimStatus::Done) else { continue };
        let about_it = decisions.iter().filter(|decision| decision.about.iter().any(|about| about == subject));
        let decisions = Vec::from_iter(about_it.map(|decision| decision.text.clone()));
        let last_note = done.progress.last_note;
        if last_note.is_some() || !decisions.is_empty() {
            let subject = subject.to_owned();
            found.push(EarlierWork { subject, title: done.title, agent: done.agent, last_note, decisions });
        }
    }
    found.truncate(LISTED);
    Ok(found)
}

/// What was finished under a claim among the needs and the parts of `node`, and then among its siblings; each newest first.
fn finished_before<'a>(node: Node<'_>, item: &WorkItem, lives: &Lives<'a>) -> Vec<&'a str> {
    let is_needed = |it: &Node<'_>| it.name == node.name || item.needs.iter().any(|need| need.uri.as_str() == it.name);
    let parent = item.parent.as_ref().map(|(parent, _)| parent.uri.as_str());
    let (mut needed, mut siblings) = (Vec::new(), Vec::new());
    for piece in lives.worked_on().into_iter().filter(|piece| piece.name() != node.name) {
        let (Piece::Item(finished), Some(finish)) = (piece, lives.finish_of(piece)) else { continue };
        let ancestors = finished.ancestors();
        if is_needed(&finished) || ancestors.iter().any(is_needed) {
            needed.push(finish.filed_under.as_str());
        } else if ancestors.first().is_some_and(|its| Some(its.name) == parent) {
            siblings.push(finish.filed_under.as_str());
        }
    }
    [needed, siblings].concat()
}
