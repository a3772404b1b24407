//! Only real evidence or a complete experiment settles an assumption; council and synthetic material does not.

use super::breach::Breach;
use crate::catalog::Catalog;
use crate::kinds::Kind;
use crate::shape::learning::{
    Assumption, Evidence, EvidenceStatus, Experiment, ExperimentStatus, HypothesisStatus, Provenance,
};

/// Whether the evidence or experiment `id` can settle an assumption.
pub(crate) fn is_backing(catalog: &Catalog<'_>, id: &str) -> bool {
    let experiment = catalog.get(Kind::Experiment, id).and_then(|entry| entry.read::<Experiment>());
    match experiment {
        Some(Experiment { status, hypothesis_status, new_evidence_ids: found, .. }) => {
            status == ExperimentStatus::Complete
                && hypothesis_status != HypothesisStatus::Inconclusive
                && (found.is_empty() || found.iter().any(|id| counts(catalog, id)))
        }
        None => counts(catalog, id),
    }
}

fn counts(catalog: &Catalog<'_>, id: &str) -> bool {
    use Provenance::{Assumption, DesignCouncil, Unknown};
    catalog.get(Kind::Evidence, id).and_then(|entry| entry.read::<Evidence>()).is_some_and(|evidence| {
        evidence.status == EvidenceStatus::Active
            && !super::evidence::lacks_consent(catalog, &evidence)
            && !evidence.provenance.is_synthetic()
            && !matches!(evidence.provenance, DesignCouncil | Assumption | Unknown)
    })
}

pub(super) fn check(catalog: &Catalog<'_>, assumption: &Assumption) -> Option<Breach> {
    let experiments = assumption.experiment_ids.iter().flat_map(|ids| ids.iter().map(String::as_str));
    let mut linked = assumption.evidence_ids.iter().map(|id| &**id).chain(experiments);
    Breach::when(
        assumption.status.is_settled() && !linked.any(|id| is_backing(catalog, id)),
        format!(
            "{} needs active evidence or a complete experiment with a verdict; council, synthetic and assumed material does not count",
            assumption.status
        ),
        "use `project-state journey assumption ID --status S` with --evidence-id or --experiment-id",
    )
}
