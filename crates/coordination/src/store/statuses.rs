//! The sets of statuses that checkpoints record, each stored as its differences from an earlier one.

use std::collections::BTreeMap;

use project_state_base::{Digest, Result};
use project_state_projector::model::Uri;
use project_state_storage::journal::Select;

use super::CoordinationStore;
use crate::model::{Event, Statuses};

/// Reading a set follows at most this many differences. The next is taken from the whole set beneath them.
const LONGEST_CHAIN: usize = 32;

type Differences = BTreeMap<Uri, Option<String>>;

/// A set that is stored whole, and the differences on top of it, newest first.
struct Chain {
    whole_id: Digest,
    whole: Statuses,
    differences: Vec<Differences>,
}

impl Chain {
    fn statuses(&self) -> Statuses {
        let mut statuses = self.whole.clone();
        for (uri, status) in self.differences.iter().rev().flatten() {
            match status {
                Some(status) => statuses.insert(uri.clone(), status.clone()),
                None => statuses.remove(uri),
            };
        }
        statuses
    }
}

/// Each entity whose status is not the same in both, with the one that it has `now`.
pub(crate) fn differences(then: &Statuses, now: &Statuses) -> Differences {
    let changed = then.keys().chain(now.keys()).filter(|uri| then.get(*uri) != now.get(*uri));
    changed.map(|uri| (uri.clone(), now.get(uri).cloned())).collect()
}

impl CoordinationStore<'_> {
    pub(crate) fn statuses(&self, id: Digest) -> Result<Option<Statuses>> {
        Ok(self.chain(id)?.map(|chain| chain.statuses()))
    }

    /// The event that stores `statuses` after the set `previous`; none if the journal has them.
    pub(crate) fn event_for_statuses(
        &self,
        id: Digest,
        statuses: &Statuses,
        previous: Option<Digest>,
    ) -> Result<Option<Event>> {
        if previous == Some(id) || !self.events(Select::Id(&id.to_string()))?.is_empty() {
            return Ok(None);
        }
        let chain = previous.map(|previous| self.chain(previous)).transpose()?.flatten();
        let step = previous.zip(chain).map(|(previous, chain)| match chain.differences.len() {
            ..LONGEST_CHAIN => (previous, differences(&chain.statuses(), statuses)),
            _ => (chain.whole_id, differences(&chain.whole, statuses)),
        });
        Ok(Some(match step.filter(|(_, changed)| changed.len() <= statuses.len() / 2) {
            Some((base, changed)) => Event::StatusesChanged { id, base, changed },
            None => Event::StatusesRecorded { id, statuses: statuses.clone() },
        }))
    }

    fn chain(&self, mut id: Digest) -> Result<Option<Chain>> {
        let mut differences = Vec::new();
        while differences.len() <= LONGEST_CHAIN {
            match self.events(Select::Id(&id.to_string()))?.into_iter().next() {
                Some((_, Event::StatusesRecorded { statuses, .. })) => {
                    return Ok(Some(Chain { whole_id: id, whole: statuses, differences }));
                }
                Some((_, Event::StatusesChanged { base, changed, .. })) => {
                    differences.push(changed);
                    id = base;
                }
                _ => break,
            }
        }
        Ok(None)
    }
}
