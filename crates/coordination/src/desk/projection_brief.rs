//! What the brief says of the projection.

use std::collections::BTreeSet;

use project_state_events::{Digest, Result, Timestamp, canonical};
use project_state_projector::model::{Buildable, Entity, Modifier, Projection, Uri};
use schemars::JsonSchema;
use serde::Serialize;

use super::Session;
use crate::board::Board;
use crate::model::{Agent, ClaimedEntity, Context, Statuses};

const LISTED: usize = 10;

/// What is buildable, what is blocking, and what has changed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ProjectionBrief {
    /// The projection that this is from.
    pub projection_id: Digest,
    /// The first ten of the work that can start.
    pub next_buildable: Vec<Offer>,
    /// How many there are.
    pub next_buildable_total: usize,
    /// Blocking findings, and then what is marked `BLOCKED`.
    pub blocking: Vec<String>,
    /// Since the last checkpoint.
    pub status_changes: Vec<StatusChange>,
}

/// Buildable work, and who has taken it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Offer {
    /// The work.
    #[serde(flatten)]
    pub row: Buildable,
    /// Who holds a live claim on it.
    pub claimed_by: Option<Agent>,
    /// Whether its last claim ended `done`, and its stage has not changed since.
    pub finished: bool,
}

/// An entity whose status or modifier is not what the last checkpoint recorded.
#[derive(Debug, Serialize, JsonSchema)]
pub struct StatusChange {
    /// The entity.
    pub uri: Uri,
    /// Null if it is new.
    pub from: Option<String>,
    /// Null if it is gone.
    pub to: Option<String>,
}

/// Every entity's status, and the hash of that set.
pub(super) fn statuses(projection: &Projection) -> Result<(Digest, Statuses)> {
    let status = |entity: &Entity| (entity.uri.clone(), entity.status.with(entity.modifier));
    let statuses: Statuses = projection.entities.iter().map(status).collect();
    Ok((Digest::of(canonical::to_string(&statuses)?), statuses))
}

impl Session<'_> {
    pub(super) fn projection_brief(
        &self,
        (projection, projection_id): (&Projection, Digest),
        recorded: Option<&Context>,
        board: Option<&Board>,
        now: Timestamp,
    ) -> Result<ProjectionBrief> {
        let offer = |row: &Buildable| {
            let claims = board.map(|board| &board.claims).zip(projection.entity(row.uri.as_str()));
            let holder = claims.and_then(|(claims, entity)| claims.holder_of(&ClaimedEntity::of(entity), now));
            let finished = claims.is_some_and(|(claims, entity)| claims.is_finished(entity, projection, &self.root()));
            Offer { row: row.clone(), claimed_by: holder.map(|claim| claim.agent.clone()), finished }
        };
        let findings = projection.blocking_findings();
        let is_blocked = |entity: &Entity| entity.modifier == Some(Modifier::Blocked);
        let marked = projection
            .entities
            .iter()
            .filter(|it| is_blocked(it) && !projection.component_of(it).is_some_and(is_blocked));
        let blocking =
            findings.map(ToString::to_string).chain(marked.map(|it| format!("{} is marked BLOCKED", it.uri)));

        let then =
            recorded.filter(|context| context.projection_id != Some(projection_id)).and_then(|it| it.statuses_id);
        let status_changes = match then.map(|id| self.store.statuses(id)).transpose()?.flatten() {
            Some(then) => changes(&then, &statuses(projection)?.1),
            None => Vec::new(),
        };
        Ok(ProjectionBrief {
            projection_id,
            next_buildable: projection.next_buildable.iter().take(LISTED).map(offer).collect(),
            next_buildable_total: projection.next_buildable.len(),
            blocking: blocking.collect(),
            status_changes,
        })
    }
}

fn changes(then: &Statuses, now: &Statuses) -> Vec<StatusChange> {
    let changed: BTreeSet<&Uri> = then.keys().chain(now.keys()).filter(|uri| then.get(*uri) != now.get(*uri)).collect();
    let change = |uri: &Uri| StatusChange { uri: uri.clone(), from: then.get(uri).cloned(), to: now.get(uri).cloned() };
    changed.into_iter().map(change).collect()
}
