//! Plans whose tasks are headings, such as `### Task 3: Price a crossing`, with their steps and files beneath.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::dialect::{HeadingsAsTasks, Rules, Tags};
use super::item::Item;
use super::line::{BoxLine, Label, State};
use super::task_index::TaskIndex;
use super::task_names::{stage_number, task_number};
use crate::formats::markdown::page::{Heading, Page};
use crate::formats::marking::{Mark, Setting, marks};
use crate::formats::vocabulary::{self, CHECKLISTS, CONDITIONS, STATUS_LABELS, Sense};

/// What closing adds to a heading.
pub(crate) const CLOSED: &str = " ✅";

#[derive(Default)]
pub(super) struct HeadingTasks<'a> {
    pub(super) by_line: HashMap<usize, HeadingTask<'a>>,
    pub(super) index: TaskIndex<'a>,
}

pub(super) struct HeadingTask<'a> {
    heading: &'a Heading,
    /// What its id has before its number: `task-`, `phase-` or `U`; nothing for a number such as `T003`.
    prefix: String,
    number: &'a str,
    body: Range<usize>,
}

impl<'a> HeadingTasks<'a> {
    /// None, unless `page` is such a plan.
    pub(super) fn of(page: &'a Page, rules: &Rules) -> Self {
        let tasks = match rules.headings_as_tasks {
            HeadingsAsTasks::Never => Vec::new(),
            HeadingsAsTasks::WithoutNumberedBoxes if has_numbered_boxes(page, rules) => Vec::new(),
            HeadingsAsTasks::WithoutNumberedBoxes => outermost(page, task_number),
            HeadingsAsTasks::Always => Some(outermost(page, task_number))
                .filter(|tasks| !tasks.is_empty())
                .unwrap_or_else(|| stages(page, rules)),
        };
        if tasks.is_empty() {
            return Self::default();
        }
        let index = TaskIndex::of(page, &numbers(&tasks), &boxes_outside(page, &tasks, rules));
        Self { by_line: tasks.into_iter().map(|task| (task.heading.line, task)).collect(), index }
    }
}

fn has_numbered_boxes(page: &Page, rules: &Rules) -> bool {
    page.prose(page.body())
        .filter_map(|(_, text)| BoxLine::parse(text, rules))
        .any(|found| found.label.number.is_some())
}

/// Headings such as `Phase 2`, which are the tasks only where nothing finer is.
fn stages<'a>(page: &'a Page, rules: &Rules) -> Vec<HeadingTask<'a>> {
    let stages = outermost(page, stage_number);
    let is_step = |found: BoxLine<'_>| vocabulary::after("step", found.label.text.trim_start_matches('*')).is_some();
    let has_status = |stage: &HeadingTask<'_>| stage.status_line(page).is_some();
    let are_whole = stages.iter().all(|stage| has_status(stage) || stage.steps(page, rules).all(is_step));
    let are_tracked = stages.iter().any(|stage| has_status(stage) || stage.steps(page, rules).next().is_some());
    if are_whole && (are_tracked || !has_work_outside(page, &stages, rules)) { stages } else { Vec::new() }
}

/// Whether any box outside `stages` is more than a check, or a row of their index.
fn has_work_outside(page: &Page, stages: &[HeadingTask<'_>], rules: &Rules) -> bool {
    let boxes = boxes_outside(page, stages, rules);
    let index = TaskIndex::of(page, &numbers(stages), &boxes);
    let is_over_checks =
        |heading: &Heading| [CONDITIONS, CHECKLISTS].iter().any(|words| vocabulary::is_any_in(words, &heading.words()));
    let are_over_checks: Vec<bool> =
        page.headings.iter().map(|heading| heading.level > 1 && is_over_checks(heading)).collect();
    let is_check = |line: usize| {
        let above = page.headings.partition_point(|heading| heading.line < line).checked_sub(1);
        above.is_some_and(|heading| are_over_checks[heading])
    };
    boxes.iter().any(|(line, _)| !index.lines.contains(line) && !is_check(*line))
}

/// The boxes that are in none of `tasks`, with their lines.
fn boxes_outside<'a>(page: &'a Page, tasks: &[HeadingTask<'_>], rules: &Rules) -> Vec<(usize, BoxLine<'a>)> {
    let starts = [page.body().start].into_iter().chain(tasks.iter().map(|task| task.lines().end));
    let ends = tasks.iter().map(|task| task.lines().start).chain([page.len()]);
    let lines = starts.zip(ends).flat_map(|(start, end)| page.prose(start..end));
    lines.filter_map(|(line, text)| Some((line, BoxLine::parse(text, rules)?))).collect()
}

fn numbers<'a>(tasks: &[HeadingTask<'a>]) -> HashSet<&'a str> {
    tasks.iter().map(|task| task.number).collect()
}

/// The headings in which `numbered` finds a prefix and a number, less those that are under another.
fn outermost<'a>(page: &'a Page, numbered: fn(&str) -> Option<(String, &str)>) -> Vec<HeadingTask<'a>> {
    let mut tasks: Vec<HeadingTask<'a>> = Vec::new();
    for (at, heading) in page.headings.iter().enumerate().skip(usize::from(page.title().is_some())) {
        if tasks.last().is_some_and(|task| task.body.contains(&heading.line)) {
            continue;
        }
        let Some((prefix, number)) = numbered(&heading.text) else { continue };
        let next = page.headings[at + 1..].iter().find(|later| later.level <= heading.level);
        let body = heading.line + 1..next.map_or(page.len(), |next| next.line).max(heading.line + 1);
        tasks.push(HeadingTask { heading, prefix, number, body });
    }
    tasks
}

impl<'a> HeadingTask<'a> {
    /// Its heading and its body.
    pub(super) fn lines(&self) -> Range<usize> {
        self.heading.line..self.body.end
    }

    pub(super) fn item(&self, page: &'a Page, rules: &Rules, index: &TaskIndex<'_>) -> Item<'a> {
        let Heading { text, line, .. } = self.heading;
        let own_box = BoxLine::parse(page.line(*line), rules);
        let text = text.split_once("] ").filter(|_| own_box.is_some()).map_or(text.as_str(), |(_, rest)| rest);
        let name = text.trim_end_matches(CLOSED);
        let label = Label {
            number: Some(self.number),
            is_parallel: rules.tags == Tags::Round && name.contains("(P)"),
            text: name.into(),
            ..Label::default()
        };

        let mut steps = self.steps(page, rules).peekable();
        let is_ticked = page.line(*line).trim_end().ends_with(CLOSED)
            || own_box.as_ref().is_some_and(|found| found.state == State::Done)
            || index.ticked.contains(self.number)
            || steps.peek().is_some() && steps.all(|step| step.state == State::Done);
        let strongest = self.marks(text, page, index).into_iter().min().filter(|_| !is_ticked);
        let state = match strongest.as_ref().map(|(mark, _)| mark.sense) {
            _ if is_ticked => State::Done,
            Some(Sense::Done) => State::Done,
            Some(Sense::Begun) => State::Begun,
            _ => State::Open,
        };
        Item {
            id: format!("{}{}", self.prefix, self.number),
            mark: own_box.map(|found| found.mark),
            state,
            remark: strongest.and_then(|(mark, line)| mark.remark(page.origin(line))),
            details: self.body.clone().collect(),
            is_work: true,
            ..Item::new(*line, None, label)
        }
    }

    /// What its heading, which says `text`, and its statuses say of it, with the lines.
    fn marks(&self, text: &str, page: &'a Page, index: &TaskIndex<'_>) -> Vec<(Mark, usize)> {
        let line = self.heading.line;
        // A task's name is over no other tasks, so "Future work" is not read into it as it is into a section's.
        let mut own = marks(text.split_once(':').map_or(text, |(_, name)| name), Setting::Task);
        own.extend(marks(text, Setting::Heading).into_iter().filter(|mark| mark.sense == Sense::Done));
        if page.line(line).trim_start_matches(['#', ' ']).starts_with("~~") {
            own.push(Mark::whole(Sense::SetAside, text));
        }
        let mut found: Vec<(Mark, usize)> = own.into_iter().map(|mark| (mark, line)).collect();
        for (line, status) in self.status_line(page).into_iter().chain(index.statuses.get(self.number).copied()) {
            found.extend(marks(status, Setting::Status).into_iter().map(|mark| (mark, line)));
        }
        found
    }

    fn status_line(&self, page: &'a Page) -> Option<(usize, &'a str)> {
        page.prose(self.body.clone()).find_map(|(line, text)| Some((line, vocabulary::labelled(STATUS_LABELS, text)?)))
    }

    fn steps(&self, page: &'a Page, rules: &Rules) -> impl Iterator<Item = BoxLine<'a>> {
        page.prose(self.body.clone()).filter_map(|(_, text)| BoxLine::parse(text, rules))
    }
}
