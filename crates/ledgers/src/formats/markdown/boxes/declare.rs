//! The entities of one file of boxes.

use project_state_base::Result;
use project_state_base::canonical::Json;
use serde::Serialize;

use super::Feature;
use super::item::{Item, Tally};
use super::line::{State, indent};
use super::needs::Needs;
use super::order::Order;
use super::outline::Outline;
use super::waits::{Step, Waits};
use crate::declarations::{Declarations, Declared, Progress, Reference, Relation};
use crate::formats::markdown::page::Page;
use crate::model::{Kind, Origin, Status, Uri};
use crate::paths::named_paths;

/// The first number of an optional box's `rank`, which is higher than any feature's.
const OPTIONAL_TIER: i64 = 3;

/// An entity's `detail`.
#[derive(Default, Serialize)]
struct Detail<'a> {
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    mark: Option<char>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    acceptance_criteria: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    documentation: Vec<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    labels: &'a [&'a str],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    parallel: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    optional: bool,
}

impl Detail<'_> {
    /// Declares a task with this detail. It is descriptive until the caller makes it work.
    fn declare(mut self, uri: Uri, origin: Origin, state: State) -> Result<Declared> {
        let title = crate::model::title_from(&self.title);
        if title.as_ref().is_some_and(|title| *title != self.title) {
            self.description = format!("{}\n\n{}", self.title, self.description).trim_end().into();
        }
        let mut declared = Declared::bare(Kind::Task, uri, origin, Json::of(&self)?)?;
        declared.entity.title = title;
        declared.entity.descriptive = true;
        declared.progress = Some(Progress::at(match state {
            State::Open => Status::Planned,
            State::Begun => Status::Wip,
            State::Done => Status::Verified,
        }));
        Ok(declared)
    }
}

pub(super) fn feature(feature: &Feature, path: &str, heading: Option<&str>, tally: Tally) -> Result<Declared> {
    let goal = feature.goal.as_ref();
    let beside = [goal.map(|goal| &*goal.path), feature.design.as_deref()].into_iter().flatten();
    let documentation = Vec::from_iter(beside.filter(|other| *other != path).chain([path]));
    let detail = Detail {
        title: goal.and_then(|goal| goal.title.as_deref()).or(heading).unwrap_or(&feature.name).into(),
        description: goal.map(|goal| goal.text.clone()).unwrap_or_default(),
        documentation,
        ..Detail::default()
    };
    detail.declare(feature.uri.clone(), Origin::file(path), tally.state())
}

pub(super) fn plan(plan: &Feature, page: &Page, outline: &Outline<'_>, into: &mut Declarations) -> Result<()> {
    let items = &outline.items;
    let needs = Vec::from_iter(items.iter().enumerate().map(|(position, item)| match item.mark {
        Some(_) => Needs::of(position, outline),
        None => Needs::default(),
    }));
    let waits = Waits::of(items, &Order::of(page, outline, plan.dialect, &mut into.findings), &needs);
    let uri = |id: &str| Uri::known(&format!("{}/{id}", plan.uri));
    // A join is named after its first and its last box.
    let end_of = |mut step: Step, pick: fn(&[Step]) -> Option<&Step>| loop {
        match step {
            Step::Item(item) => break &items[item],
            Step::Join(join) => step = pick(&waits.joins[join]).copied().unwrap_or(Step::Item(0)),
        }
    };
    let ends = |step: Step| (end_of(step, <[Step]>::first), end_of(step, <[Step]>::last));
    let step_uri = |step: &Step| match (step, ends(*step)) {
        (Step::Item(_), (only, _)) => uri(&only.id),
        (Step::Join(_), (first, last)) => uri(&format!("{}..{}", first.id, last.id)),
    };
    let refer = |relation, target: &Uri, line| Reference::new(relation, target.as_str(), page.origin(line));

    let tally = Tally::of(items);
    // Old features keep stray open boxes, so the current one comes first, and then the newest that are begun.
    let tier = if plan.is_current { 0 } else { 1 + i64::from(tally.state() != State::Begun) };
    // In a feature's folder, the title of the file of boxes is as a rule just "Tasks".
    let heading = page.title().filter(|_| plan.dialect == super::Dialect::Checklist).map(|it| it.text.as_str());
    into.entities.push(feature(plan, &page.path, heading, tally)?);

    for (position, item) in items.iter().enumerate() {
        let mut declared = detail(item, plan).declare(uri(&item.id), page.origin(item.line), item.state)?;
        declared.entity.descriptive = !item.is_work;
        if item.is_work && item.is_open() {
            declared.entity.rank =
                vec![if item.label.is_optional { OPTIONAL_TIER } else { tier }, -plan.recency, position as i64];
        }
        let parent = item.parent.map_or_else(|| plan.uri.clone(), |parent| uri(&items[parent].id));
        let references = &mut declared.references;
        references.push(refer(Relation::ChildOf, &parent, item.line));
        references
            .extend(needs[position].items.iter().map(|it| refer(Relation::Needs, &uri(&items[*it].id), item.line)));
        let unknown = needs[position].unknown.iter().filter(|_| item.is_open());
        references
            .extend(unknown.map(|id| Reference { may_dangle: true, ..refer(Relation::Needs, &uri(id), item.line) }));
        references
            .extend(waits.after[position].iter().map(|step| refer(Relation::Follows, &step_uri(step), item.line)));
        into.entities.push(declared);
    }
    for (join, steps) in waits.joins.iter().enumerate() {
        let (first, last) = ends(Step::Join(join));
        let detail = Detail { title: format!("The parallel tasks {} to {}", first.id, last.id), ..Detail::default() };
        let mut declared = detail.declare(step_uri(&Step::Join(join)), page.origin(last.line), State::Open)?;
        declared.references.push(refer(Relation::ChildOf, &plan.uri, last.line));
        declared.references.extend(steps.iter().map(|step| refer(Relation::Follows, &step_uri(step), last.line)));
        into.entities.push(declared);
    }
    Ok(())
}

fn detail<'a>(item: &'a Item<'_>, plan: &Feature) -> Detail<'a> {
    let (title, description) = (item.text(), unindented(&item.details));
    Detail {
        mark: item.mark,
        id: item.label.number,
        acceptance_criteria: cited_criteria(item, plan),
        // The paths under a heading are not those of every box there.
        files: if item.is_work { named_paths(&format!("{title}\n{description}")) } else { Vec::new() },
        labels: &item.label.tags,
        parallel: item.label.is_parallel,
        optional: item.label.is_optional,
        documentation: Vec::new(),
        title,
        description,
    }
}

/// The criteria that `_Requirements: 2.1, 2.3_` cites.
fn cited_criteria(item: &Item<'_>, plan: &Feature) -> Vec<String> {
    let lists = item.details.iter().filter_map(|line| line.split_once("Requirements")).map(|(_, list)| list);
    let numbers = lists.flat_map(|list| list.split(|c: char| !c.is_ascii_digit() && c != '.'));
    let mut seen = std::collections::HashSet::new();
    let cite = |number: &str| Some(format!("{number} {}", plan.goal.as_ref()?.criteria.get(number)?));
    numbers.filter(|number| seen.insert(*number)).filter_map(cite).collect()
}

fn unindented(lines: &[&str]) -> String {
    let margin = lines.iter().filter(|line| !line.trim().is_empty()).map(|line| indent(line)).min().unwrap_or(0);
    let moved = lines.iter().map(|line| " ".repeat(indent(line).saturating_sub(margin)) + line.trim());
    Vec::from_iter(moved).join("\n").trim().into()
}
