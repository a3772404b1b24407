//! Looking after the store itself: checking it, copying it, and settling what to do about other stores.

use std::path::Path;

use project_state_base::text::first_few;
use project_state_base::{Checkup, Code, Input, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Claim, ClaimStatus, Event};
use crate::store::Location;
use crate::workplace::{Caller, Purpose, Workplace};

/// What an import added.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Imported {
    /// The events that the store did not have.
    pub imported: usize,
    /// The events in the export.
    pub total: usize,
}

/// What was done about another store.
#[derive(Debug, Serialize, JsonSchema)]
pub struct OtherStore {
    /// Its folder.
    pub folder: String,
    /// How many events it had, if it was adopted; null if it is to be ignored.
    pub adopted_events: Option<usize>,
}

/// Moves the records of the store in `folder` into this one.
pub fn adopt_store(here: &Workplace<'_>, folder: &Path) -> Result<OtherStore> {
    let (count, events) = here.store.adopt(folder)?;
    if let Some(Event::StoreAdopted { renamed_tasks, .. }) = events.last() {
        let renamed = Vec::from_iter(renamed_tasks.iter().map(|(old, new)| format!("{old} is now {new}")));
        if !renamed.is_empty() {
            here.notices.add(Code::Adjusted, format!("adopted tasks had ids that are taken: {}", first_few(&renamed)));
        }
    }
    // The other store's own takeovers are each followed by a new claim.
    for event in events.iter().rev().take_while(|event| !matches!(event, Event::ClaimMade(_))) {
        if let Event::AttemptRecorded { attempt, .. } = event
            && attempt.claim.status == ClaimStatus::TakenOver
        {
            let Claim { agent, scope, id, .. } = &attempt.claim;
            here.notices
                .add(Code::Adjusted, format!("{scope} was held twice, so claim {} of {agent} has ended", id.short()));
        }
    }
    Ok(OtherStore { folder: folder.to_string_lossy().into_owned(), adopted_events: Some(count) })
}

/// Stops warning of the store in `folder`.
pub fn ignore_store(here: &Workplace<'_>, folder: &Path) -> Result<OtherStore> {
    let folder = here.store.location.ignore(folder, &here.hazards.left_behind)?;
    Ok(OtherStore { folder, adopted_events: None })
}

/// Checks the journal's whole hash chain, and gives its length.
pub fn verify(here: &Workplace<'_>) -> Result<u64> {
    here.store.verify()
}

/// What `doctor` reports beyond the hash chain. A store that cannot be found or read fails [`verify`].
pub fn examine(caller: &Caller<'_>) -> Checkup {
    let hazards = caller.enter(Purpose::Upkeep, |here| {
        let hazards = here.hazards.of_stores_left_behind().chain(here.hazards.of(&here.store.board()?));
        Ok(Vec::from_iter(hazards.chain(here.trunk.find(&here.worktree).err())))
    });
    let unwritable = Location::of(caller.project).ok().and_then(|location| location.try_writing().err());
    Checkup::of_problems(hazards.unwrap_or_default().into_iter().chain(unwritable))
}

/// Every event, as JSON lines.
pub fn export(here: &Workplace<'_>) -> Result<String> {
    here.store.export()
}

/// Adds what [`export`] gave.
pub fn import(here: &Workplace<'_>, input: Input<'_>) -> Result<Imported> {
    here.store.import(input).map(|(imported, total)| Imported { imported, total })
}
