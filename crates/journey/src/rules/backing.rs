//! Only real evidence or a complete experiment settles an assumption; council and synthetic material does not.

use super::breach::Breach;
use crate::catalog::Catalog;
use crate::kinds::Kind;
use crate::shape::learning::{
    Assumption, AssumptionStatus, Evidence, EvidenceStatus, Experiment, ExperimentStatus, HypothesisStatus, Prototype,
    Provenance, RelationType,
};

/// Whether the evidence or experiment `id` can settle an assumption, one way or the other.
pub(super) fn is_backing(catalog: &Catalog<'_>, id: &str) -> bool {
    match experiment(catalog, id) {
        Some(Experiment { status, hypothesis_status, new_evidence_ids: found, .. }) => {
            status == ExperimentStatus::Complete
                && hypothesis_status != HypothesisStatus::Inconclusive
                && (found.is_empty() || found.iter().any(|id| is_real_evidence(catalog, id)))
        }
        None => is_real_evidence(catalog, id),
    }
}

/// Whether `id` is backing that does not speak against the status of `assumption`.
pub(crate) fn backs(catalog: &Catalog<'_>, id: &str, assumption: &Assumption) -> bool {
    is_backing(catalog, id) && !speaks_against(catalog, id, assumption)
}

/// Whether the backing `id` rests on nothing but evidence of strength 0.
pub(super) fn has_no_strength(catalog: &Catalog<'_>, id: &str) -> bool {
    let ids = experiment(catalog, id).map_or_else(|| vec![id.to_owned()], |it| it.new_evidence_ids);
    let mut counted = ids.iter().filter(|id| is_real_evidence(catalog, id)).filter_map(|id| evidence(catalog, id));
    !ids.is_empty() && counted.all(|it| it.evidence_strength.0 == 0)
}

fn speaks_against(catalog: &Catalog<'_>, id: &str, assumption: &Assumption) -> bool {
    use HypothesisStatus::{Falsified, Supported, Weakened};
    let (contrary_verdicts, contrary_relation): (&[_], _) = match assumption.status {
        AssumptionStatus::Resolved => (&[Falsified, Weakened], RelationType::Contradicts),
        AssumptionStatus::Falsified => (&[Supported], RelationType::Supports),
        _ => return false,
    };
    let tested_it = |experiment: &Experiment| {
        let prototype = catalog.read::<Prototype>(Kind::Prototype, &experiment.prototype_id);
        experiment.status == ExperimentStatus::Complete
            && prototype.is_some_and(|it| it.critical_assumption_id == assumption.id)
    };
    let is_contrary = |it: &Experiment| contrary_verdicts.contains(&it.hypothesis_status) && tested_it(it);
    if let Some(experiment) = experiment(catalog, id) {
        return is_contrary(&experiment);
    }
    // What a falsifying experiment found must not resolve the assumption in the experiment's place.
    let falsified_with_it =
        |it: &Experiment| it.hypothesis_status == Falsified && it.new_evidence_ids.iter().any(|found| found == id);
    let relations = evidence(catalog, id).and_then(|it| it.relations.0).unwrap_or_default();
    relations.iter().any(|it| it.r#type == contrary_relation && it.target_id == *assumption.id)
        || catalog.state.all::<Experiment>(Kind::Experiment).iter().any(|it| falsified_with_it(it) && is_contrary(it))
}

fn experiment(catalog: &Catalog<'_>, id: &str) -> Option<Experiment> {
    catalog.read(Kind::Experiment, id)
}

fn evidence(catalog: &Catalog<'_>, id: &str) -> Option<Evidence> {
    catalog.read(Kind::Evidence, id)
}

fn is_real_evidence(catalog: &Catalog<'_>, id: &str) -> bool {
    use Provenance::{Assumption, DesignCouncil, Unknown};
    evidence(catalog, id).is_some_and(|evidence| {
        evidence.status == EvidenceStatus::Active
            && !super::evidence::lacks_consent(catalog, &evidence)
            && !evidence.provenance.is_synthetic()
            && !matches!(evidence.provenance, DesignCouncil | Assumption | Unknown)
    })
}

pub(super) fn check(catalog: &Catalog<'_>, assumption: &Assumption) -> Option<Breach> {
    let status = assumption.status;
    if !status.is_settled() || assumption.linked_ids().any(|id| backs(catalog, id, assumption)) {
        return None;
    }
    let cause = match assumption.linked_ids().find(|id| is_backing(catalog, id)) {
        Some(contrary) => format!("{contrary} shows the opposite of {status} for this assumption"),
        None => "council, synthetic and assumed material does not count".into(),
    };
    Some(Breach::new(
        format!("{status} needs active evidence or a complete experiment with a verdict; {cause}"),
        "use `project-state journey assumption ID --status S` with --evidence-id or --experiment-id",
    ))
}
