//! What could let two agents hold the same work: other stores of the project, and wrong clocks.

use std::path::Path;

use project_state_base::text::first_few;
use project_state_base::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::Session;
use crate::board::Board;
use crate::model::{Claim, ClaimStatus, ClaimedEntity, Event};

/// What was done about another store.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct OtherStore {
    /// Its folder.
    pub folder: String,
    /// How many events it had, if it was adopted; null if it is to be ignored.
    pub adopted_events: Option<usize>,
}

impl Session<'_> {
    pub(super) fn hazards(&self, board: &Board) -> Vec<Error> {
        let now = self.store.now();
        let left_behind = Vec::from_iter(self.left_behind.iter().flat_map(|store| store.live_claims(now)));
        let is_known = |claim: &Claim| left_behind.contains(claim) || self.store.has_claim(&claim.id);
        let mut hazards = self.service.location.second_stores(now, is_known);
        let future = board.claims.open.iter().filter(|claim| claim.is_from_the_future(now));
        let future = Vec::from_iter(future.map(|claim| format!("{} of {}", claim.id.short(), claim.agent)));
        if !future.is_empty() {
            let message =
                format!("claim {} is dated after the present, so anyone can take its work over", first_few(&future));
            let next_step = "check this machine's clock; if it is right, the holder can run `claim renew`";
            hazards.push(Error::new(Code::ClaimFromTheFuture, message, next_step));
        }
        hazards
    }

    /// The board, after a warning for each hazard.
    pub(super) fn board_with_warnings(&self) -> Result<Board> {
        let board = self.store.board()?;
        self.warn_of_hazards(&board);
        Ok(board)
    }

    pub(super) fn warn_of_hazards(&self, board: &Board) {
        self.hazards(board).iter().for_each(|hazard| self.warn_of(hazard));
    }

    /// Refuses an entity that a store which was left behind has given to somebody.
    pub(super) fn require_unheld_elsewhere(&self, entity: &ClaimedEntity) -> Result<()> {
        for store in &self.left_behind {
            if let Some(holder) = store.live_claims(self.store.now()).iter().find(|claim| claim.overlaps(entity)) {
                let message = format!("`{}` is held by {} in a store that was left behind", entity.uri, holder.agent);
                return Err(Error::new(Code::AlreadyClaimed, message, store.warning().next_step));
            }
        }
        Ok(())
    }

    pub(super) fn adopt_store(&self, folder: &Path) -> Result<OtherStore> {
        let (count, events) = self.store.adopt(folder, self.service.trace_id)?;
        if let Some(Event::StoreAdopted { renamed_tasks, .. }) = events.last() {
            let renamed = Vec::from_iter(renamed_tasks.iter().map(|(old, new)| format!("{old} is now {new}")));
            if !renamed.is_empty() {
                self.warn(Code::Adjusted, format!("adopted tasks had ids that are taken: {}", first_few(&renamed)));
            }
        }
        // The other store's own takeovers are each followed by a new claim.
        for event in events.iter().rev().take_while(|event| !matches!(event, Event::ClaimMade(_))) {
            if let Event::AttemptRecorded { attempt, .. } = event
                && attempt.claim.status == ClaimStatus::TakenOver
            {
                let Claim { agent, scope, id, .. } = &attempt.claim;
                self.warn(
                    Code::Adjusted,
                    format!("{scope} was held twice, so claim {} of {agent} has ended", id.short()),
                );
            }
        }
        Ok(OtherStore { folder: folder.to_string_lossy().into_owned(), adopted_events: Some(count) })
    }

    pub(super) fn ignore_store(&self, folder: &Path) -> Result<OtherStore> {
        let folder = self.service.location.ignore(folder, &self.left_behind)?;
        Ok(OtherStore { folder, adopted_events: None })
    }
}
