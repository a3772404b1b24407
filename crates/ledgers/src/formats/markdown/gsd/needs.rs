//! From an id as `depends_on` writes it to the plan or the phase that it means.

use foldhash::HashMap;

use super::names::{Number, id_in};
use super::phases::{Phase, number_of};
use crate::declarations::{Reference, Relation};
use crate::model::{Class, Finding, Uri};

/// The names of one phase's plans.
struct Names {
    number: Number,
    uri: Uri,
    by_id: HashMap<String, Uri>,
    by_number: HashMap<Number, Uri>,
}

struct Directory {
    /// For each phase, in their order.
    phases: Vec<Names>,
    /// The place in that list of the phase that a number means now.
    current: HashMap<Number, usize>,
}

/// Makes each need a URI. One that names nothing holds an unfinished plan, unless it went with an earlier milestone.
pub(super) fn resolve(phases: &mut [Phase<'_>], findings: &mut Vec<Finding>) {
    let directory = Directory::of(phases);
    for (phase, own) in phases.iter_mut().zip(&directory.phases) {
        for plan in &mut phase.plans {
            let (is_open, entity) = (plan.is_open(), &mut plan.entity);
            plan.references.retain_mut(|Reference { relation, target, origin, .. }| {
                if *relation != Relation::Needs {
                    return true;
                }
                if let Some(uri) = directory.find(target, own, &entity.uri) {
                    *target = uri.to_string();
                    return true;
                }
                if is_open && !directory.is_archived(target, own) {
                    let message = format!("{} needs `{target}`, which is the id of no plan or phase", entity.uri);
                    findings.push(Finding::new(Class::UnresolvedReference, &entity.uri, origin.clone(), message));
                    entity.unresolved.push(target.clone());
                }
                false
            });
        }
    }
}

impl Directory {
    fn of(phases: &[Phase<'_>]) -> Self {
        let names = |phase: &Phase<'_>| {
            let uris = || phase.plans.iter().map(|plan| plan.entity.uri.clone());
            let numbers = phase.plans.iter().map(|plan| number_of(plan, &phase.number));
            Names {
                number: phase.number.clone(),
                uri: phase.task.entity.uri.clone(),
                by_id: uris().map(|uri| (id_in(uri.as_str()).to_lowercase(), uri)).collect(),
                by_number: numbers.zip(uris()).filter_map(|(number, uri)| Some((number?, uri))).collect(),
            }
        };
        let current = phases.iter().enumerate().filter(|(_, phase)| !phase.is_stray);
        Self {
            phases: phases.iter().map(names).collect(),
            current: current.map(|(place, phase)| (phase.number.clone(), place)).collect(),
        }
    }

    /// What `written` means in the plan `asking`, of the phase `own`.
    fn find<'a>(&'a self, written: &str, own: &'a Names, asking: &Uri) -> Option<&'a Uri> {
        let id = id_in(written).to_lowercase();
        if let Some(plan) = own.by_id.get(&id) {
            return Some(plan);
        }
        let (first, whole) = (Number::leading(&id, 1)?, Number::leading(&id, 3)?);
        let named_phase = self.current.get(&first).map(|place| &self.phases[*place]);
        let is_bare = Number::parse(id.trim_start_matches("plan").trim_start_matches(['-', ' '])).is_some();
        let sibling = own
            .by_number
            .get(&whole)
            .or_else(|| own.by_number.get(&own.number.then(&whole)).filter(|_| is_bare && first == whole));
        sibling.filter(|sibling| *sibling != asking).or_else(|| {
            let phase = named_phase.filter(|phase| phase.uri != own.uri)?;
            // An earlier phase's plans may have been archived, or never written, so the phase stands for them.
            let may_stand_in = first == whole || phase.by_id.is_empty();
            phase.by_id.get(&id).or(phase.by_number.get(&whole)).or(may_stand_in.then_some(&phase.uri))
        })
    }

    fn is_archived(&self, written: &str, own: &Names) -> bool {
        Number::leading(&id_in(written), 1)
            .is_some_and(|phase| phase < own.number && !self.current.contains_key(&phase))
    }
}
