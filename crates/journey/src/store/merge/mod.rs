//! `journey merge` on disk: reads both sides, has theirs replayed, and stores the result.

mod side;
mod sides;
mod write;

use std::collections::BTreeMap;

use project_state_base::{Code, Error, Place, Result, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use self::sides::MergeInputs;
use super::folder::JourneyStore;
use super::seals::Seals;
use crate::change::merge::{Merge, Replayed, Revision, Sides, unexplained_change};
use crate::ids::HighestIds;
use crate::state::{PATH, State};

/// What `merge` did.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Merged {
    /// The revision now.
    pub revision: u64,
    /// Their revisions that were added to ours.
    pub replayed: Vec<Replayed>,
    /// The new id of each record whose id our side had used, by its id on their side.
    pub renamed: BTreeMap<String, String>,
    /// Copies of their snapshots, and of other files that had to make room.
    pub kept: Vec<String>,
    /// Other files in the journey's folder that git still has in conflict.
    pub unresolved: Vec<String>,
}

impl JourneyStore<'_> {
    /// Adds the other side's revisions to ours, but for those in `leave_out`. A refusal writes nothing.
    pub(crate) fn merge(&self, from: Option<&str>, leave_out: &[u64]) -> Result<Merged> {
        self.require_folder()?;
        let _lock = self.lock()?;
        let unmerged = self.git.unmerged(&self.folder)?;
        let inputs = self.sides(from, &unmerged)?;
        let MergeInputs { ours, theirs, base, is_only_snapshots } = &inputs;
        ours.file.state.require_valid()?;

        let (shared, shared_state) = ours.last_shared(theirs)?;
        let their_revisions = theirs.revisions(shared, &shared_state)?;
        if *is_only_snapshots {
            require_shared_past(&shared_state, &their_revisions)?;
        }
        let mut unwanted = base.as_ref().map(|base| base.origins_after(shared)).transpose()?.unwrap_or_default();
        for &revision in leave_out {
            if revision <= shared || revision > theirs.newest {
                let message = format!("--leave-out: their side has no new revision {revision}");
                return Err(Error::new(Code::NotFound, message, "give the numbers that the refusal named"));
            }
            unwanted.insert(theirs.origin(revision)?);
        }
        let sides = Sides { ours: &ours.revisions(shared, &shared_state)?, theirs: &their_revisions, unwanted };
        let merge = sides.merge(self.spent_ids(&inputs, shared)?, Timestamp::now())?;
        if !leave_out.contains(&theirs.newest) {
            require_no_lost_edit(&inputs, &merge)?;
        }

        let written = self.write_merge(&inputs, shared, &merge, leave_out)?;
        merge.warnings.into_iter().for_each(|warning| self.notices.add(Code::Adjusted, warning));
        let replayed = Vec::from_iter(merge.revisions.into_iter().map(|(replayed, _)| replayed));
        Ok(Merged {
            revision: replayed.last().map_or(ours.newest, |last| last.to),
            replayed,
            renamed: merge.renamed,
            kept: written.kept.into_iter().collect(),
            unresolved: unmerged.into_iter().filter(|path| !written.paths.contains(path)).collect(),
        })
    }

    /// The ids in our seals and in the names of filed records, but for the files that git brought from their side.
    fn spent_ids(&self, MergeInputs { ours, theirs, .. }: &MergeInputs<'_>, shared: u64) -> Result<HighestIds> {
        let mut highest_ids = Seals::parse(&self.folder, &ours.seal_lines)?.highest_ids().clone();
        for (kind, id) in self.filed_ids()? {
            let is_theirs = theirs.versions_after(shared).any(|it| it.kind == kind && it.id == id);
            let is_ours = |slot| ours.own_file(&slot, theirs).map(|file| file.is_some());
            if !is_theirs || is_ours(self.current_slot(kind, &id))? || is_ours(self.other_tools_slot(kind, &id))? {
                highest_ids.note(&id);
            }
        }
        Ok(highest_ids)
    }
}

/// Refuses snapshots that only seem to go on from ours.
fn require_shared_past(shared: &State, theirs: &[Revision]) -> Result<()> {
    let first = theirs.iter().skip(1).find(|it| !it.is_stand_in);
    let Some(what) = first.and_then(|first| unexplained_change(shared, &first.state)) else { return Ok(()) };
    let message = format!("the snapshots that are ahead come from a branch on which {what} is another");
    let next_step =
        "nothing was changed; name that branch with --from, or set them aside with `project-state journey repair`";
    Err(Error::new(Code::JourneyConflict, message, next_step).at(Place::file(PATH)))
}

/// An edit by hand is replayed with their newest revision. If that is not new, the edit would be lost.
fn require_no_lost_edit(MergeInputs { ours, theirs, base, .. }: &MergeInputs<'_>, merge: &Merge) -> Result<()> {
    let document = theirs.file.state.document();
    let is_replayed = merge.revisions.last().is_some_and(|(last, _)| last.from == theirs.newest);
    if is_replayed || base.iter().chain([ours]).any(|side| side.file.state.document() == document) {
        return Ok(());
    }
    let snapshot = theirs.snapshot(theirs.newest)?.map(|bytes| State::parse(PATH, &bytes)).transpose()?;
    if snapshot.is_some_and(|it| it.document() == document) {
        return Ok(());
    }
    let next_step =
        "nothing was changed; any mutation on that branch makes the edit part of a revision, which can be merged";
    Err(Error::new(Code::JourneyConflict, "their side was edited by hand, in no revision", next_step)
        .at(Place::file(PATH)))
}
