//! The entities of one file of boxes.

use std::collections::{BTreeSet, HashMap};

use project_state_base::Result;
use project_state_base::canonical::Json;
use project_state_base::text::clipped;
use serde::Serialize;

use super::dialect::Rules;
use super::item::{Item, Tally, with_ancestors};
use super::line::{State, after_marker, indent};
use super::needs::Needs;
use super::nesting::introduction;
use super::order::Orderer;
use super::outline::Outline;
use super::stated_order::Phases;
use super::waits::{Step, Waits};
use super::{Feature, feature_order, goal};
use crate::declarations::{Declarations, Declared, Progress, Reference, Relation};
use crate::formats::markdown::page::{Heading, Page};
use crate::formats::vocabulary;
use crate::model::{Kind, Meaning, Origin, Remark, Status, Uri};
use crate::paths::named_paths;

/// The first number of an optional box's `rank`, which is higher than any feature's.
const OPTIONAL_TIER: i64 = 3;
/// It is repeated in each box under its heading.
const LONGEST_INTRODUCTION: usize = 300;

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
    /// The headings above it that are not its parent, each with what it says.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    headings: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    constraints: String,
    /// The URI of what to hand out in its place, where an agent gets whole groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<Uri>,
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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    current: bool,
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

/// `boxes` is its file of tasks, if it has one.
pub(super) fn feature(feature: &Feature, path: &str, boxes: Option<(&Page, &[Item<'_>])>) -> Result<Declared> {
    let goal = feature.goal.as_ref();
    let beside =
        [goal.map(|goal| &*goal.path), feature.design.as_ref().map(|design| &*design.path)].into_iter().flatten();
    let (page, items) = boxes.map_or((None, &[][..]), |(page, items)| (Some(page), items));
    let first_item = items.first().map_or(0, |item| item.line);
    // In a feature's folder, the title of the file of boxes is as a rule just "Tasks".
    let alone = page.filter(|_| feature.dialect.rules().stands_alone);
    let heading = alone.and_then(Page::title).map(|title| title.text.as_str());
    let constraints = page
        .map(goal::constraints)
        .into_iter()
        .chain(goal.map(|goal| goal.constraints.clone()))
        .chain(feature.design.as_ref().map(|design| design.constraints.clone()))
        .filter(|text| !text.is_empty());
    let detail = Detail {
        title: goal.and_then(|goal| goal.title.as_deref()).or(heading).unwrap_or(&feature.name).into(),
        description: goal
            .map(|goal| goal.text.clone())
            .or(alone.map(|page| goal::head(page, first_item)))
            .unwrap_or_default(),
        constraints: constraints.collect::<Vec<_>>().join("\n\n").trim().into(),
        current: feature.is_current,
        documentation: beside.filter(|other| *other != path).chain([path]).collect(),
        ..Detail::default()
    };
    let tally = Tally::of(items);
    let mut declared = detail.declare(feature.uri.clone(), Origin::file(path), tally.state())?;
    if let Some(remark) =
        items.iter().find(|item| item.is_set_aside()).and_then(|item| item.remark.clone()).filter(|_| tally.all == 0)
    {
        declared.heed(remark);
    }
    // Old features keep stray open boxes. Whoever has begun this one, or made it the current one, has what it needs.
    if let Some(page) = page.filter(|_| tally.state() == State::Open && !feature.is_current && alone.is_none()) {
        let in_goal = goal.into_iter().flat_map(|goal| goal.needs.iter().cloned());
        feature_order::refer(&mut declared, feature_order::named_in(page, first_item).into_iter().chain(in_goal));
    }
    Ok(declared)
}

pub(super) fn plan(plan: &Feature, page: &Page, outline: &Outline<'_>, into: &mut Declarations) -> Result<()> {
    let (items, rules) = (&outline.items, plan.dialect.rules());
    let (mut needs, phases) = (Needs::of_all(outline, page), Phases::of(items, rules));
    if items.iter().any(|item| item.is_work && item.is_open()) {
        phases.add_stated(page, outline, &mut needs);
    }
    needs.iter_mut().enumerate().for_each(|(position, needs)| needs.tidy(position, outline));
    let order = Orderer { outline, needs: &needs, rules }.order(page, &phases, &mut into.findings);
    let waits = Waits::of(items, &order, &needs, &phases);
    // A task that is a heading is a unit as it is.
    let has_units = !rules.stands_alone && items.iter().all(|item| !item.is_work || item.mark.is_some());
    let units = if has_units { units(items) } else { HashMap::new() };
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
    into.entities.push(feature(plan, &page.path, Some((page, items)))?);

    let mut introductions = HashMap::new();
    for (position, item) in items.iter().enumerate() {
        let is_parent = |line: usize| item.parent.is_some_and(|parent| items[parent].line == line);
        let headings = item.headings.iter().filter(|heading| item.is_open() && !is_parent(heading.line));
        let introduced = |heading: &&Heading| {
            introductions.entry(heading.line).or_insert_with(|| with_introduction(heading, page, rules)).clone()
        };
        let unit = units.get(&position).map(|unit| uri(&items[*unit].id));
        let detail = Detail { unit, headings: headings.map(introduced).collect(), ..detail(item, page, plan) };
        let mut declared = detail.declare(uri(&item.id), page.origin(item.line), item.state)?;
        declared.entity.descriptive = !item.is_work;
        if item.is_work && item.is_open() {
            declared.entity.rank =
                vec![if item.label.is_optional { OPTIONAL_TIER } else { tier }, -plan.recency, position as i64];
        }
        item.remark.iter().for_each(|remark| declared.heed(remark.clone()));
        let holding = needs[position].items.iter().filter(|(need, _)| item.is_open() && items[*need].is_open());
        for line in holding.map(|(_, line)| *line).collect::<BTreeSet<_>>() {
            declared.heed(Remark::new(Meaning::Order, page.line(line), page.origin(line)));
        }
        let parent = item.parent.map_or_else(|| plan.uri.clone(), |parent| uri(&items[parent].id));
        let references = &mut declared.references;
        references.push(refer(Relation::ChildOf, &parent, item.line));
        references.extend(
            needs[position].items.iter().map(|&(need, line)| refer(Relation::Needs, &uri(&items[need].id), line)),
        );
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

/// For each open box that is too small or cannot pass the tests alone, the phase or the task that it is a part of.
fn units(items: &[Item<'_>]) -> HashMap<usize, usize> {
    let mut parts: HashMap<usize, Vec<usize>> = HashMap::new();
    for position in (0..items.len()).filter(|position| items[*position].is_work && items[*position].is_open()) {
        let task = with_ancestors(items, position).find(|whole| items[*whole].heads_a_task());
        parts.entry(task.or(with_ancestors(items, position).last()).unwrap_or(position)).or_default().push(position);
    }
    let stands_alone = |part: &usize| items[*part].label.is_parallel && !items[*part].is_test_first;
    parts.retain(|_, parts| parts.len() > 1 && !parts.iter().all(stands_alone));
    parts.into_iter().flat_map(|(unit, parts)| parts.into_iter().map(move |part| (part, unit))).collect()
}

/// The heading, and the first lines under it.
fn with_introduction(heading: &Heading, page: &Page, rules: &Rules) -> String {
    let lines = introduction(page, heading, rules).take(4);
    let said: Vec<&str> = lines.map(|line| page.line(line).trim_start_matches(['>', ' '])).collect();
    clipped(format!("{}: {}", heading.text, said.join(" ")).trim_end_matches([':', ' ']), LONGEST_INTRODUCTION)
}

fn detail<'a>(item: &'a Item<'_>, page: &Page, plan: &Feature) -> Detail<'a> {
    let text_of = |lines: &[usize]| unindented(&lines.iter().map(|line| page.line(*line)).collect::<Vec<_>>());
    let (title, own) = (item.text(), text_of(&item.details));
    let sequel = text_of(&item.sequel);
    Detail {
        mark: item.mark,
        id: item.label.number,
        acceptance_criteria: cited_criteria(&own, plan),
        files: match item.mark {
            // The paths under a heading are not those of every box there.
            _ if !item.is_work => Vec::new(),
            Some(_) => named_paths(&format!("{title}\n{own}")),
            None => named_paths(&listed_files(item, page)),
        },
        description: format!("{own}\n\n{}", sequel.trim_end_matches(['-', '\n']))
            .trim()
            .trim_end_matches("\n---")
            .trim_end()
            .into(),
        labels: &item.label.tags,
        parallel: item.label.is_parallel,
        optional: item.label.is_optional,
        title,
        ..Detail::default()
    }
}

/// The list under `Files` in a task that is a heading; without one, all its prose.
fn listed_files(item: &Item<'_>, page: &Page) -> String {
    let prose: Vec<&str> =
        item.details.iter().filter(|line| !page.is_quoted(**line)).map(|line| page.line(*line)).collect();
    let Some(start) = prose.iter().position(|text| vocabulary::labelled("files|file", text).is_some()) else {
        return prose.join("\n");
    };
    let depth = after_marker(prose[start]).filter(|rest| rest.starts_with(' ')).map(|_| indent(prose[start]));
    let is_in_list = |text: &&&str| {
        after_marker(text).is_some_and(|rest| rest.starts_with(' ') && !rest.starts_with(" ["))
            && Some(indent(text)) > depth
    };
    let list = prose[start + 1..].iter().skip_while(|text| text.trim().is_empty()).take_while(is_in_list);
    [prose[start]].into_iter().chain(list.copied()).collect::<Vec<_>>().join("\n")
}

/// The criteria that `_Requirements: 2.1, 2.3_` cites.
fn cited_criteria(details: &str, plan: &Feature) -> Vec<String> {
    let lists = details.lines().filter_map(|line| line.split_once("Requirements")).map(|(_, list)| list);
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
