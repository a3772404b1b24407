//! Joins the folders of plans to the roadmap's phases, and settles how far along each phase is.

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::canonical::Json;
use serde_json::json;

use super::names::{Number, PHASES, PlanFile, ROADMAP};
use super::roadmap::{Entry, Line, Roadmap};
use crate::declarations::{Declared, Progress, Reference, Relation};
use crate::model::{Class, Finding, Kind, Meaning, Origin, Status, Uri, Withheld};

pub(super) struct Phase<'a> {
    /// Empty for a folder without one.
    pub(super) number: Number,
    pub(super) entry: Option<&'a Entry<'a>>,
    /// Whether it is a folder that the roadmap has left behind.
    pub(super) is_stray: bool,
    pub(super) task: Declared,
    /// In the order of their numbers.
    pub(super) plans: Vec<Declared>,
}

/// Every phase that has an entry or a folder, in the order of their numbers.
pub(super) fn gather<'a>(
    roadmap: &'a Roadmap<'a>,
    plans: Vec<Declared>,
    findings: &mut Vec<Finding>,
) -> Vec<Phase<'a>> {
    let mut folders = BTreeMap::<Number, BTreeMap<String, Vec<Declared>>>::new();
    for plan in plans {
        let Some(folder) = PlanFile::at(&plan.entity.source_ledger).map(|name| name.folder.to_owned()) else {
            continue;
        };
        // A phase can be numbered within its milestone, as `2-01`.
        let within_milestone = Number::leading(&folder, 2).filter(|number| roadmap.0.contains_key(number));
        let number = within_milestone.or_else(|| Number::leading(&folder, 1)).unwrap_or_default();
        folders.entry(number).or_default().entry(folder).or_default().push(plan);
    }
    let mut phases = Vec::new();
    for (number, entry) in &roadmap.0 {
        let own = folders.get_mut(number).and_then(|namesakes| {
            let folder = namesakes.keys().max_by_key(|folder| shared_words(folder, &entry.name))?.clone();
            namesakes.remove(&folder)
        });
        phases.extend(Phase::listed(number, entry, own.unwrap_or_default()));
    }
    let last_listed = roadmap.0.keys().rfind(|number| !number.is_backlog());
    for (number, namesakes) in folders {
        let is_stray = number.is_backlog() || last_listed.is_some_and(|last| number <= *last);
        phases.extend(
            namesakes
                .into_iter()
                .filter_map(|(folder, plans)| Phase::unlisted(&number, &folder, plans, is_stray, findings)),
        );
    }
    phases.sort_by(|a, b| a.number.cmp(&b.number));
    phases
}

/// The phases and their plans. A finished phase without plans has been archived, and would show as yet to be planned.
pub(super) fn entities(phases: Vec<Phase<'_>>) -> Vec<Declared> {
    let (archived, kept): (Vec<_>, Vec<_>) =
        phases.into_iter().partition(|phase| phase.plans.is_empty() && !phase.task.is_open());
    let archived: BTreeSet<&str> = archived.iter().map(|phase| phase.task.entity.uri.as_str()).collect();
    let mut entities: Vec<Declared> =
        kept.into_iter().flat_map(|phase| phase.plans.into_iter().chain([phase.task])).collect();
    for entity in &mut entities {
        entity.references.retain(|reference| !archived.contains(reference.target.as_str()));
    }
    entities
}

/// The number of `plan`, with that of its `phase` before it.
pub(super) fn number_of(plan: &Declared, phase: &Number) -> Option<Number> {
    let id = plan.entity.uri.as_str().rsplit('/').next()?;
    let (first, whole) = (Number::leading(id, 1)?, Number::leading(id, 3)?);
    Some(if first == whole { phase.then(&first) } else { whole })
}

fn shared_words(folder: &str, name: &str) -> usize {
    let name = name.to_lowercase();
    folder
        .to_lowercase()
        .split('-')
        .filter(|word| name.split(|c: char| !c.is_alphanumeric()).any(|own| own == *word))
        .count()
}

impl<'a> Phase<'a> {
    fn listed(number: &Number, entry: &'a Entry<'a>, mut plans: Vec<Declared>) -> Option<Self> {
        let mut written = BTreeSet::new();
        for plan in &mut plans {
            let own = number_of(plan, number);
            let is_blocked = plan.entity.remarks.iter().any(|remark| remark.meaning == Meaning::Blocked);
            // A plan that is added to a complete phase gets an open box. Any other there was dropped, or done by hand.
            let settled = match own.as_ref().and_then(|own| entry.plans.get(own)) {
                Some((line, is_ticked)) => (*is_ticked && (!is_blocked || entry.completed.is_some())).then_some(*line),
                None => entry.completed,
            };
            if let Some(line) = entry.dropped.or(settled).filter(|_| plan.is_open()) {
                set_aside(plan, line);
            }
            written.extend(own);
        }
        let title = format!("Phase {number}: {}", entry.name);
        let detail = json!({"description": entry.goal, "details": entry.section, "documentation": [ROADMAP]});
        let uri = Uri::new(Kind::Task, format_args!("gsd/phase-{number}"));
        let task = Declared::bare(Kind::Task, uri, entry.line.origin(), Json::of(&detail).ok()?).ok()?;
        let mut phase = Self::new(number, task, title.trim_end_matches([':', ' ']), plans);
        phase.entry = Some(entry);

        let unwritten = entry.plans.iter().find(|(plan, (_, is_ticked))| !is_ticked && !written.contains(*plan));
        let unplanned = match unwritten {
            _ if phase.plans.is_empty() => entry.plan_count.or(Some(entry.line)),
            Some((_, (line, _))) if !phase.task.is_open() => Some(*line),
            _ => None,
        };
        if let Some(line) = unplanned.filter(|_| entry.completed.is_none() && entry.dropped.is_none()) {
            // Planning is a conversation with a person, and it is all that can be done on this phase.
            phase.task.entity.descriptive = false;
            phase.task.progress = Some(Progress { stage: Some("unplanned".into()), ..Progress::at(Status::Planned) });
            phase.task.heed(line.remark(Meaning::ForPerson));
        }
        Some(phase)
    }

    fn unlisted(
        number: &Number,
        folder: &str,
        mut plans: Vec<Declared>,
        is_stray: bool,
        findings: &mut Vec<Finding>,
    ) -> Option<Self> {
        for plan in plans.iter_mut().filter(|plan| is_stray && plan.is_open()) {
            let message = format!(
                "{} is not offered, since {ROADMAP} has no phase for its folder; add one, or move the folder out of {PHASES}",
                plan.entity.uri
            );
            findings.push(Finding::new(Class::WrongShape, &plan.entity.uri, plan.origin(), message));
            plan.entity.withheld = Some(Withheld::NotApproved);
        }
        let (uri, origin) =
            (Uri::new(Kind::Task, format_args!("gsd/{folder}")), Origin::file(&plans.first()?.entity.source_ledger));
        let task = Declared::bare(Kind::Task, uri, origin, Json::of(&json!({})).ok()?).ok()?;
        Some(Self { is_stray, ..Self::new(number, task, folder, plans) })
    }

    fn new(number: &Number, mut task: Declared, title: &str, mut plans: Vec<Declared>) -> Self {
        plans.sort_by_cached_key(|plan| number_of(plan, number).map_or((true, Number::default()), |own| (false, own)));
        for plan in &mut plans {
            plan.references.push(Reference::new(Relation::ChildOf, task.entity.uri.as_str(), plan.origin()));
        }
        task.entity.set_title([title]);
        task.entity.descriptive = true;
        task.progress =
            Some(Progress::at(if plans.iter().any(Declared::is_open) { Status::Planned } else { Status::Verified }));
        Self { number: number.clone(), entry: None, is_stray: false, task, plans }
    }
}

/// The roadmap's word overrules what the plan says of itself, such as that it is for a person.
fn set_aside(task: &mut Declared, line: Line<'_>) {
    task.entity.withheld = None;
    task.entity.remarks.clear();
    task.heed(line.remark(Meaning::SetAside));
}
