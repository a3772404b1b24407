//! Replays another branch's revisions on top of ours.
//!
//! A revision is known by its origin: the hash of the snapshot in which it was first made. A replayed event carries
//! that along, so no revision is taken twice, however often branches are merged, rebased or picked from.

mod records;
mod renames;
mod step;

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::{Code, Error, Place, Result, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::records::unexplained_change;
use self::records::{introduced, last_event};
use self::renames::Renames;
use self::step::{Findings, Step};
use super::edit::Edit;
use crate::ids::HighestIds;
use crate::json::Json;
use crate::lists::some_of;
use crate::state::{PATH, State};

/// The key in a replayed event's `details`.
const MERGED_FROM: &str = "merged_from";

/// One revision of one side.
pub(crate) struct Revision {
    pub(crate) number: u64,
    pub(crate) origin: String,
    pub(crate) state: State,
    /// Its snapshot is lost, so `state` has its event, and its changes show only in the next revision.
    pub(crate) is_stand_in: bool,
}

/// What is to be merged. Both lists begin with the last revision that the sides share.
pub(crate) struct Sides<'a> {
    pub(crate) ours: &'a [Revision],
    pub(crate) theirs: &'a [Revision],
    /// The origins of their revisions that are not to be taken.
    pub(crate) unwanted: BTreeSet<String>,
}

/// One of their revisions, and what it became.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Replayed {
    /// Its number on their side.
    pub from: u64,
    /// Its number now.
    pub to: u64,
    /// The action of its history event.
    pub action: String,
}

/// The result of a merge, not yet stored.
#[derive(Default)]
pub(crate) struct Merge {
    /// The new revisions, each with the state after it.
    pub(crate) revisions: Vec<(Replayed, State)>,
    pub(crate) renamed: BTreeMap<String, String>,
    pub(crate) warnings: BTreeSet<String>,
}

/// What the merge does with one of their revisions.
#[derive(Clone, Copy)]
enum Treatment<'a> {
    Replay,
    /// We have it already, between these two states.
    Known(&'a State, &'a State),
    Skip,
}

/// The origin that an earlier merge noted in `event`.
pub(crate) fn noted_origin(event: &Json) -> Option<&str> {
    event.get("details")?.get(MERGED_FROM)?.text("sha256")
}

impl<'a> Sides<'a> {
    /// Works out the new revisions. `highest_ids` are the ids that our side has spent outside its state.
    pub(crate) fn merge(&self, highest_ids: HighestIds, now: Timestamp) -> Result<Merge> {
        let ours = &self.ours.last().ok_or_else(|| Error::internal("a side has no revision"))?.state;
        let steps = self.steps()?;
        if self.is_continuation(ours, &steps) {
            let unchanged = |it: &Revision| (it.replayed_as(it.number), it.state.clone());
            return Ok(Merge { revisions: self.theirs.iter().skip(1).map(unchanged).collect(), ..Merge::default() });
        }

        // Every id is settled first, since a link can come before its record.
        let mut edit = Edit::new(ours.clone(), highest_ids, now);
        let mut renames = Renames::default();
        let mut counts = BTreeMap::new();
        for (step, treatment) in &steps {
            let new = introduced(&step.before.state, &step.after.state);
            match treatment {
                Treatment::Known(before, after) => {
                    if !renames.pair_names(new, introduced(before, after)) {
                        return Err(missing_snapshot(step.after.number));
                    }
                    renames.pair_filings(last_event(&step.after.state), last_event(after));
                }
                Treatment::Skip => new.into_iter().for_each(|(_, name)| renames.leave_behind(name)),
                Treatment::Replay => {
                    for (kind, name) in new {
                        let count = counts.entry(kind).or_insert_with(|| ours.records(kind).len());
                        *count += 1;
                        renames.allocate(kind, name, *count, &mut edit.highest_ids);
                    }
                }
            }
        }

        let (mut revisions, mut findings) = (Vec::new(), Findings::default());
        for (step, _) in steps.iter().filter(|(_, treatment)| matches!(treatment, Treatment::Replay)) {
            let number = step.replay(&mut edit, &mut renames, &mut findings)?;
            revisions.push((step.after.replayed_as(number), edit.state.clone()));
        }
        if !findings.conflicts.is_empty() {
            return Err(refusal(&findings.conflicts));
        }
        let next_step = "nothing was changed; correct the journey on the other branch, then merge again";
        edit.state.require_valid().map_err(|error| Error { next_step: next_step.into(), ..error })?;
        Ok(Merge { revisions, renamed: renames.into_fresh(), warnings: findings.warnings })
    }

    /// Each of their revisions after the shared one, with its treatment.
    fn steps(&self) -> Result<Vec<(Step<'a>, Treatment<'a>)>> {
        let pairs = |side: &'a [Revision]| side.iter().zip(side.iter().skip(1));
        let known: BTreeMap<&str, Treatment<'a>> = pairs(self.ours)
            .map(|(before, after)| (after.origin.as_str(), Treatment::Known(&before.state, &after.state)))
            .collect();
        let mut steps: Vec<(Step<'a>, Treatment<'a>)> = Vec::new();
        for (before, after) in pairs(self.theirs) {
            let if_unknown = if self.unwanted.contains(&after.origin) { Treatment::Skip } else { Treatment::Replay };
            let treatment = known.get(after.origin.as_str()).copied().unwrap_or(if_unknown);
            let is_treated_otherwise =
                |(_, last): &(_, Treatment<'_>)| std::mem::discriminant(last) != std::mem::discriminant(&treatment);
            if before.is_stand_in && steps.last().is_some_and(is_treated_otherwise) {
                return Err(missing_snapshot(before.number));
            }
            steps.push((Step { before, after }, treatment));
        }
        Ok(steps)
    }

    /// Whether their revisions go on from exactly our state, and so can be taken as they are.
    fn is_continuation(&self, ours: &State, steps: &[(Step<'_>, Treatment<'_>)]) -> bool {
        let is_whole = |(step, treatment): &(Step<'_>, Treatment<'_>)| {
            matches!(treatment, Treatment::Replay) && !step.after.is_stand_in
        };
        self.theirs.first().is_some_and(|shared| shared.state.document() == ours.document())
            && self.theirs.last().is_some_and(|newest| newest.state.problems().is_empty())
            && steps.iter().all(is_whole)
    }
}

impl Revision {
    fn replayed_as(&self, to: u64) -> Replayed {
        let action = last_event(&self.state).and_then(|event| event.text("action")).unwrap_or_default();
        Replayed { from: self.number, to, action: action.into() }
    }
}

fn missing_snapshot(revision: u64) -> Error {
    let message = format!("a snapshot is missing, so what their revision {revision} changed is unknown");
    let next_step = "nothing was changed; `project-state journey verify` on each branch names the missing snapshot";
    Error::new(Code::SnapshotDamaged, message, next_step).at(Place::file(PATH))
}

fn refusal(conflicts: &BTreeSet<(u64, String)>) -> Error {
    let causes =
        Vec::from_iter(conflicts.iter().map(|(revision, cause)| format!("{cause} (their revision {revision})")));
    let mut revisions = Vec::from_iter(conflicts.iter().map(|(revision, _)| revision.to_string()));
    revisions.dedup();
    let next_step = format!(
        "nothing was changed; add `--leave-out {}` to merge the rest, then make those changes again if you want them",
        revisions.join(",")
    );
    Error::new(Code::JourneyConflict, some_of(&causes, 20), next_step).at(Place::file(PATH))
}
