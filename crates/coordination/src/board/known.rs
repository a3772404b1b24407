//! The board's claims and histories, sorted by the task that each is about today.

use std::collections::HashMap;

use super::claims::Claims;
use super::histories::{Finished, History};
use super::identity::{Found, Identities};
use crate::model::{Claim, Reopening, Subject, TaskId};

/// What the journal has on one task.
#[derive(Debug, Default)]
pub(super) struct Known<'a> {
    /// Those that have not ended, each with whether it is surely on this task.
    pub(super) claims: Vec<(&'a Claim, bool)>,
    pub(super) claims_on_parts: Vec<&'a Claim>,
    pub(super) histories: Vec<&'a History>,
    /// Those that may be this task's.
    pub(super) doubtful: Vec<&'a History>,
}

impl<'a> Known<'a> {
    pub(super) fn of_tasks(claims: &'a Claims) -> HashMap<&'a TaskId, Self> {
        let mut tasks: HashMap<&TaskId, Self> = HashMap::new();
        for claim in &claims.open {
            claim.task_id.iter().for_each(|id| tasks.entry(id).or_default().claims.push((claim, true)));
        }
        for history in &claims.histories.all {
            if let Subject::Task { task_id } = &history.subject {
                tasks.entry(task_id).or_default().histories.push(history);
            }
        }
        tasks
    }

    /// By their URIs in `plan`.
    pub(super) fn of_items(
        claims: &'a Claims,
        elsewhere: &[&'a Claim],
        plan: &'a Identities,
    ) -> HashMap<&'a str, Self> {
        let mut items: HashMap<&str, Self> = HashMap::new();
        for claim in claims.open.iter().chain(elsewhere.iter().copied()) {
            let found = claim.entity.as_ref().map_or(Found::Gone, |entity| plan.find(entity, claim.title.as_deref()));
            for node in found.candidates() {
                items.entry(node.name).or_default().claims.push((claim, found.item().is_some()));
                node.ancestors().iter().for_each(|it| items.entry(it.name).or_default().claims_on_parts.push(claim));
            }
        }
        for history in &claims.histories.all {
            let Subject::Item { entity, title } = &history.subject else { continue };
            let found = plan.find(entity, title.as_deref());
            for node in found.candidates() {
                let known = items.entry(node.name).or_default();
                if found.item().is_some() { &mut known.histories } else { &mut known.doubtful }.push(history);
            }
        }
        items
    }

    /// The newest finish, and whether a person has sent it back.
    pub(super) fn finish(&self) -> Option<(&'a Finished, Option<Reopening>)> {
        let finishes = self.histories.iter().filter_map(|it| Some((it.finish.as_ref()?, it.reopened)));
        finishes.max_by_key(|(finish, _)| finish.claimed_at)
    }

    /// The histories, doubtful ones too, that its newest finish has not overtaken.
    pub(super) fn since_finish(&self) -> impl Iterator<Item = &'a History> {
        let finished_at = self.finish().map(|(finish, _)| finish.claimed_at);
        self.histories.iter().chain(&self.doubtful).copied().filter(move |history| Some(history.at) >= finished_at)
    }
}
