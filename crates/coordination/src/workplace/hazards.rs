//! What could let two agents hold the same work: other stores of the project, and wrong clocks.

use std::cell::OnceCell;

use project_state_base::secrets::masked;
use project_state_base::text::first_few;
use project_state_base::{Code, Error, Result};
use project_state_workspace::Project;

use crate::board::Board;
use crate::model::{Claim, ClaimedEntity};
use crate::store::{CoordinationStore, Elsewhere, LeftBehind};

pub(crate) struct Hazards<'a> {
    store: &'a CoordinationStore<'a>,
    pub(crate) left_behind: Vec<LeftBehind>,
    elsewhere: OnceCell<Vec<Elsewhere>>,
}

impl<'a> Hazards<'a> {
    pub(super) fn around(store: &'a CoordinationStore<'a>, project: &Project) -> Self {
        let left_behind = store.location.left_behind(&|folder| project.is_project(folder));
        Self { store, left_behind, elsewhere: OnceCell::new() }
    }

    /// The stores that were left behind, and then the second stores.
    fn elsewhere(&self) -> &[Elsewhere] {
        self.elsewhere.get_or_init(|| {
            let now = self.store.now();
            let mut stores = Vec::from_iter(self.left_behind.iter().map(|store| store.live_claims(now)));
            let is_known =
                |claim: &Claim| stores.iter().any(|it| it.claims.contains(claim)) || self.store.has_claim(&claim.id);
            let second = self.store.location.second_stores(now, is_known);
            stores.extend(second);
            stores
        })
    }

    /// The live claims in the project's other stores.
    pub(crate) fn claims_elsewhere(&self) -> Vec<&Claim> {
        self.elsewhere().iter().flat_map(|store| &store.claims).collect()
    }

    pub(crate) fn of_stores_left_behind(&self) -> impl Iterator<Item = Error> {
        self.left_behind.iter().map(LeftBehind::warning)
    }

    /// Second stores, and claims from the future.
    pub(crate) fn of(&self, board: &Board) -> Vec<Error> {
        let now = self.store.now();
        let mut hazards =
            Vec::from_iter(self.elsewhere()[self.left_behind.len()..].iter().map(|it| it.warning.clone()));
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

    /// Refuses an entity that another store has given to somebody.
    pub(crate) fn require_unheld_elsewhere(&self, entity: &ClaimedEntity, title: Option<&str>) -> Result<()> {
        for Elsewhere { claims, warning } in self.elsewhere() {
            if let Some(holder) = claims.iter().find(|claim| claim.overlaps(entity, title.map(masked).as_deref())) {
                let message = format!("`{}` is held by {} in another store of this project", entity.uri, holder.agent);
                return Err(Error::new(Code::AlreadyClaimed, message, warning.next_step.clone()));
            }
        }
        Ok(())
    }
}
