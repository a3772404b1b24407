//! What the brief says of the projection.

use std::collections::BTreeSet;

use project_state_base::{Digest, Result, Timestamp, canonical};
use project_state_projector::model::{Buildable, Modifier, Uri};
use project_state_projector::{Node, View};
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
pub(super) fn statuses(view: &View) -> Result<(Digest, Statuses)> {
    let statuses: Statuses = view.nodes().map(|node| (node.uri(), node.status.with(node.modifier))).collect();
    Ok((Digest::of(canonical::to_string(&statuses)?), statuses))
}

impl Session<'_> {
    pub(super) fn projection_brief(
        &self,
        view: &View,
        recorded: Option<&Context>,
        board: Option<&Board>,
        now: Timestamp,
    ) -> Result<ProjectionBrief> {
        let (claims, projection_id) = (board.map(|board| &board.claims), view.id());
        let offer = |(node, row): (Node<'_>, Buildable)| Offer {
            row,
            claimed_by: claims
                .and_then(|it| it.holder_of(&ClaimedEntity::of(view, node), now))
                .map(|it| it.agent.clone()),
            finished: claims.is_some_and(|claims| claims.is_finished(view, node, self.checkout().as_deref())),
        };
        let is_blocked = |node: Node<'_>| node.modifier == Some(Modifier::Blocked);
        let marked = view.nodes().filter(|it| is_blocked(*it) && !it.parent().is_some_and(is_blocked));
        let findings = view.blocking_findings()?;
        let blocking =
            findings.iter().map(ToString::to_string).chain(marked.map(|it| format!("{} is marked BLOCKED", it.name)));

        let then =
            recorded.filter(|context| context.projection_id != Some(projection_id)).and_then(|it| it.statuses_id);
        let status_changes = match then.map(|id| self.store.statuses(id)).transpose()?.flatten() {
            Some(then) => changes(&then, &statuses(view)?.1),
            None => Vec::new(),
        };
        Ok(ProjectionBrief {
            projection_id,
            next_buildable: view.buildable().take(LISTED).map(offer).collect(),
            next_buildable_total: view.buildable().len(),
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
