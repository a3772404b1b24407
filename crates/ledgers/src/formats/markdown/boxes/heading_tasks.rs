//! Plans whose tasks are headings, such as `### Task 3: Price a crossing`, with their steps and files beneath.

use std::collections::HashMap;
use std::ops::Range;

use super::dialect::Rules;
use super::item::Item;
use super::line::{BoxLine, Label, State, is_task_id};
use crate::formats::markdown::page::{Heading, Page};
use crate::formats::marking::{Mark, Setting, marks};
use crate::formats::vocabulary::{self, Sense};
use crate::model::Remark;

/// What closing adds to a heading.
pub(crate) const CLOSED: &str = " ✅";
/// These are always tasks. The next are tasks only where nothing finer is.
const TASKS: &str = "task|u";
const STAGES: &str = "phase|stage|step|milestone";

pub(super) struct HeadingTask<'a> {
    heading: &'a Heading,
    /// `task` or `phase`, in lower case; nothing for a number such as `T003`.
    word: &'static str,
    number: &'a str,
    pub(super) body: Range<usize>,
    /// Its cell in a table of statuses, with that line.
    listed: Option<(usize, &'a str)>,
}

/// The tasks of `page` by their lines, if it is such a plan.
pub(super) fn heading_tasks<'a>(page: &'a Page, rules: &Rules) -> HashMap<usize, HeadingTask<'a>> {
    let mut tasks = outermost(page, TASKS);
    if tasks.is_empty() {
        tasks = outermost(page, STAGES);
        let is_whole = |task: &HeadingTask<'_>| {
            task.status_line(page).is_some()
                || task
                    .steps(page, rules)
                    .all(|step| vocabulary::after("step", step.label.text.trim_start_matches('*')).is_some())
        };
        if !tasks.iter().all(is_whole) {
            tasks.clear();
        }
    }
    let listed = if tasks.is_empty() { HashMap::new() } else { listed_statuses(page) };
    tasks
        .into_iter()
        .map(|task| (task.heading.line, HeadingTask { listed: listed.get(task.number).copied(), ..task }))
        .collect()
}

fn outermost<'a>(page: &'a Page, words: &'static str) -> Vec<HeadingTask<'a>> {
    let mut tasks: Vec<HeadingTask<'a>> = Vec::new();
    for (at, heading) in page.headings.iter().enumerate() {
        let is_taken = tasks.last().is_some_and(|task| task.body.contains(&heading.line))
            || page.title().is_some_and(|title| title.line == heading.line);
        let Some((word, number)) = numbered(&heading.text, words).filter(|_| !is_taken) else { continue };
        let next = page.headings[at + 1..].iter().find(|later| later.level <= heading.level);
        let body = heading.line + 1..next.map_or(page.len(), |next| next.line);
        tasks.push(HeadingTask { heading, word, number, body, listed: None });
    }
    tasks
}

/// The word and the number of `Task 3: Fares`, whatever box or emoji is before them.
fn numbered<'t>(text: &'t str, words: &'static str) -> Option<(&'static str, &'t str)> {
    let text = ["[x]", "[X]"].iter().find_map(|tick| text.strip_prefix(tick)).unwrap_or(text);
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let token = |text: &'t str| {
        text.split(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c))
            .next()
            .unwrap_or_default()
            .trim_end_matches(['.', '-'])
    };
    if words == TASKS && is_task_id(token(text)) {
        return Some(("", token(text)));
    }
    vocabulary::each(words).find_map(|word| {
        let (start, rest) = text.split_at_checked(word.len())?;
        let number = token(if word == "u" { rest } else { rest.strip_prefix([' ', '-'])?.trim_start_matches('#') });
        let digits =
            if word == "u" { number } else { number.strip_prefix(|c: char| c.is_ascii_uppercase()).unwrap_or(number) };
        let is_number = digits.starts_with(|c: char| c.is_ascii_digit()) || digits.is_empty() && !number.is_empty();
        (start.eq_ignore_ascii_case(word) && is_number).then_some((word, number))
    })
}

/// The cells under `Status` in the page's tables, by the number that their row starts with.
fn listed_statuses(page: &Page) -> HashMap<&str, (usize, &str)> {
    let (mut listed, mut column) = (HashMap::new(), None);
    for (line, text) in page.prose(page.body()) {
        let Some(row) = text.trim().strip_prefix('|') else {
            column = None;
            continue;
        };
        let cells: Vec<&str> = row.split('|').map(|cell| cell.trim_matches([' ', '*'])).collect();
        match column {
            None => column = cells.iter().position(|cell| cell.eq_ignore_ascii_case("status")),
            Some(column) => {
                let named = numbered(cells[0], TASKS).or_else(|| numbered(cells[0], STAGES)).map(|(_, number)| number);
                let number = named.or(cells[0].split([' ', ':']).next().map(|first| first.trim_end_matches('.')));
                listed.extend(number.zip(cells.get(column).map(|cell| (line, *cell))));
            }
        }
    }
    listed
}

impl<'a> HeadingTask<'a> {
    pub(super) fn item(&self, page: &'a Page, rules: &Rules, parent: Option<usize>) -> Item<'a> {
        let Heading { text, line, .. } = self.heading;
        let in_box = BoxLine::parse(page.line(*line), rules);
        let text = text.split_once("] ").filter(|_| in_box.is_some()).map_or(text.as_str(), |(_, rest)| rest);
        let label = Label { number: Some(self.number), text: text.trim_end_matches(CLOSED).into(), ..Label::default() };

        let at = |line: usize, marks: Vec<Mark>| marks.into_iter().map(move |mark| (mark, line));
        let statuses = self.status_line(page).into_iter().chain(self.listed);
        let said = statuses.flat_map(|(line, status)| at(line, marks(status, Setting::Status)));
        // The name of a task is no heading over others, so "Future work" and "Deferred" are not read into it as easily.
        let name = text.split_once(':').map_or(text, |(_, name)| name);
        let ticked = marks(text, Setting::Heading).into_iter().filter(|mark| mark.sense == Sense::Done).collect();
        let strongest = said.chain(at(*line, ticked)).chain(at(*line, marks(name, Setting::Task))).min();
        let is_struck = page.line(*line).trim_start_matches(['#', ' ']).starts_with("~~");
        let strongest =
            strongest.or(is_struck.then(|| (Mark { sense: Sense::SetAside, start: 0, words: text.into() }, *line)));

        let mut steps = self.steps(page, rules).peekable();
        let are_steps_done = steps.peek().is_some() && steps.all(|step| step.state == State::Done);
        let state = match strongest.as_ref().map(|(mark, _)| mark.sense) {
            _ if are_steps_done || in_box.as_ref().is_some_and(|found| found.state == State::Done) => State::Done,
            Some(Sense::Done) => State::Done,
            Some(Sense::Begun) => State::Begun,
            _ => State::Open,
        };
        let remark = strongest
            .filter(|_| state != State::Done)
            .and_then(|(mark, line)| Some(Remark::new(mark.sense.meaning()?, &mark.words, page.origin(line))));
        Item {
            id: if self.word.len() > 1 {
                format!("{}-{}", self.word, self.number)
            } else {
                format!("{}{}", self.word.to_uppercase(), self.number)
            },
            mark: in_box.map(|found| found.mark),
            state,
            remark,
            details: self.body.clone().collect(),
            is_work: true,
            ..Item::new(*line, parent, label)
        }
    }

    fn status_line(&self, page: &'a Page) -> Option<(usize, &'a str)> {
        page.prose(self.body.clone()).find_map(|(line, text)| Some((line, vocabulary::labelled("status", text)?)))
    }

    fn steps(&self, page: &'a Page, rules: &Rules) -> impl Iterator<Item = BoxLine<'a>> {
        page.prose(self.body.clone()).filter_map(|(_, text)| BoxLine::parse(text, rules))
    }
}
