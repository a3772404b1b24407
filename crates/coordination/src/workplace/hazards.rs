//! What could let two agents hold the same work: other stores of the project, and wrong clocks.

use project_state_base::text::first_few;
use project_state_base::{Code, Error, Result};
use project_state_workspace::Project;

use crate::board::Board;
use crate::model::{Claim, ClaimedEntity};
use crate::store::{CoordinationStore, LeftBehind};

pub(crate) struct Hazards<'a> {
    store: &'a CoordinationStore<'a>,
    pub(crate) left_behind: Vec<LeftBehind>,
}

impl<'a> Hazards<'a> {
    pub(super) fn around(store: &'a CoordinationStore<'a>, project: &Project) -> Self {
        Self { store, left_behind: store.location.left_behind(&|folder| project.is_project(folder)) }
    }

    pub(crate) fn of_stores_left_behind(&self) -> impl Iterator<Item = Error> {
        self.left_behind.iter().map(LeftBehind::warning)
    }

    /// Second stores, and claims from the future.
    pub(crate) fn of(&self, board: &Board) -> Vec<Error> {
        let now = self.store.now();
        let left_behind = Vec::from_iter(self.left_behind.iter().flat_map(|store| store.live_claims(now)));
        let is_known = |claim: &Claim| left_behind.contains(claim) || self.store.has_claim(&claim.id);
        let mut hazards = self.store.location.second_stores(now, is_known);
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

    /// Refuses an entity that a store which was left behind has given to somebody.
    pub(crate) fn require_unheld_elsewhere(&self, entity: &ClaimedEntity, title: Option<&str>) -> Result<()> {
        for store in &self.left_behind {
            if let Some(holder) = store.live_claims(self.store.now()).iter().find(|claim| claim.overlaps(entity, title))
            {
                let message = format!("`{}` is held by {} in a store that was left behind", entity.uri, holder.agent);
                return Err(Error::new(Code::AlreadyClaimed, message, store.warning().next_step));
            }
        }
        Ok(())
    }
}
