//! What the pipeline's commands say of a projection.

use project_state_actors::Reconciled;
use project_state_base::{Digest, Place};
use project_state_projector::model::Finding;

use super::{facts, table};

pub(crate) const FRESH: &str = "latest.json was already fresh";

pub(crate) fn projection(id: Digest, generation: u64) -> String {
    format!("{}, generation {generation}", id.short())
}

pub(crate) fn findings(findings: &[Finding], if_empty: &str) -> String {
    let row = |finding: &Finding| {
        [finding.severity.to_string(), Place::from(&finding.place).to_string(), finding.message.clone()]
    };
    table(["SEVERITY", "PLACE", "FINDING"], findings.iter().map(row), if_empty)
}

pub(crate) fn reconciled(reply: &Reconciled) -> String {
    let outcome = match (reply.idempotent_noop, reply.rebuilt, reply.promoted) {
        (true, ..) => FRESH,
        (_, true, true) => "built a run and promoted it",
        (_, true, false) => "built a run; it waits for `project-state promote`",
        (_, false, true) => "promoted a waiting run",
        (_, false, false) => "a fresh run already waits for `project-state promote`",
    };
    facts([
        ("outcome", Some(outcome.into())),
        ("projection", Some(projection(reply.projection_id, reply.projection_generation))),
        ("run", reply.run_id.map(|run| run.to_string())),
        ("request", reply.request_path.clone()),
        ("evidence", reply.evidence_path.clone()),
        ("observations", (reply.observations_emitted > 0).then(|| reply.observations_emitted.to_string())),
        ("elapsed", Some(format!("{} s", reply.elapsed_s))),
    ])
}
