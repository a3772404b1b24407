//! What front ends ask of the pipeline, and what it replies.

use std::sync::Arc;

use project_state_base::{ClaimId, Digest, RunId};
use project_state_events::ReconcileRequested;
use project_state_projector::gate::Transition;
use project_state_projector::query::Query;
use project_state_workspace::{ClaimUse, HeldClaim, Project};
use schemars::JsonSchema;
use serde::Serialize;

/// Bring the projection up to date with the ledgers.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reconcile {
    /// What is asked for, as it is journalled.
    pub request: ReconcileRequested,
    /// What to do about the request's claim, if it has one.
    pub claim_use: ClaimUse,
}

impl Reconcile {
    /// Reconcile, and promote what comes of it.
    pub fn and_promote(claim_uuid: Option<ClaimId>, claim_use: ClaimUse) -> Self {
        Self { request: ReconcileRequested { force: false, promote: true, claim_uuid }, claim_use }
    }

    pub(crate) fn claim(&self, project: &Arc<Project>) -> Option<HeldClaim> {
        self.request.claim_uuid.map(|id| HeldClaim { project: project.clone(), id, usage: self.claim_use })
    }

    /// Only asking for both replaces a tampered `latest.json`.
    pub(crate) fn recovers(&self) -> bool {
        self.request.force && self.request.promote
    }
}

/// What a reconcile did.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Reconciled {
    /// The content hash of the current projection.
    pub projection_id: Digest,
    /// The generation that it is, or becomes when it is promoted.
    pub projection_generation: u64,
    /// Its run; null only for a fresh `latest.json` that the journal does not know.
    pub run_id: Option<RunId>,
    /// The full path of the run's file; null for a no-op.
    pub run_projection_path: Option<String>,
    /// The full path of the request file; null for a no-op, and without a claim.
    pub request_path: Option<String>,
    /// Whether `latest.json` was fresh already.
    pub idempotent_noop: bool,
    /// Whether a new run was built.
    pub rebuilt: bool,
    /// Whether the run is now `latest.json`.
    pub promoted: bool,
    /// How many observations were recorded.
    pub observations_emitted: usize,
    /// How long the command took, in seconds.
    pub elapsed_s: f64,
    /// Where the tampered `latest.json` that was replaced is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_path: Option<String>,
}

/// Answer a query from a fresh, verified projection.
#[derive(Debug, Clone)]
pub struct Ask {
    /// The question.
    pub query: Query,
    /// Whether to reconcile if `latest.json` is not fresh, rather than fail.
    pub self_heal: bool,
    /// Fail unless the projection's id starts with these hex digits.
    pub projection_id: Option<String>,
    /// Answer from this promoted generation, whatever the ledgers say now.
    pub at: Option<u64>,
    /// For `affected`: ask git for the files.
    pub changes: Option<Changes>,
}

impl Ask {
    pub(crate) fn add_files(&mut self, changed: Vec<String>) {
        let question = match &mut self.query {
            Query::Compat(question) => question,
            question => question,
        };
        if let Query::Affected(request) = question {
            request.files.extend(changed);
        }
    }
}

/// The files that git says have changed.
#[derive(Debug, Clone)]
pub struct Changes {
    /// Since the checkout left this commit; without one, since its last.
    pub base: Option<String>,
}

/// Check that a transition may go ahead.
#[derive(Debug, Clone)]
pub struct GateRequest {
    /// The transition.
    pub to: Transition,
    /// Count only the findings on this entity and on what it needs.
    pub uri: Option<String>,
    /// Refuse too while anything that the entity needs is unfinished.
    pub is_strict: bool,
    /// The claim to reconcile under.
    pub claim_uuid: Option<ClaimId>,
    /// What to do about that claim.
    pub claim_use: ClaimUse,
}
