//! What a plan of headings says of its tasks in another place: in a table of statuses, or in a list with a box for each.

use std::collections::{HashMap, HashSet};

use super::dialect::Rules;
use super::heading_tasks::{HeadingTask, number_of};
use super::line::{BoxLine, State};
use crate::formats::markdown::page::Page;
use crate::formats::vocabulary::{self, STATUS_LABELS};

#[derive(Default)]
pub(super) struct TaskIndex<'a> {
    /// The line and the text of a cell under `Status`, by the number that its row starts with.
    pub(super) statuses: HashMap<&'a str, (usize, &'a str)>,
    /// The numbers of the tasks whose box in the list is ticked.
    pub(super) ticked: HashSet<String>,
    /// The lines of those boxes, ticked or not. They are no tasks of their own.
    pub(super) lines: HashSet<usize>,
}

impl<'a> TaskIndex<'a> {
    pub(super) fn of(page: &'a Page, tasks: &[HeadingTask<'a>], rules: &Rules) -> Self {
        let mut index = Self { statuses: statuses(page), ..Self::default() };
        let numbers: HashSet<&str> = tasks.iter().map(|task| task.number).collect();
        for (line, found) in boxes_outside(page, tasks, rules) {
            let named = named_task(&found.label.text).filter(|number| numbers.contains(number));
            index.lines.extend(named.map(|_| line));
            index.ticked.extend(named.filter(|_| found.state == State::Done).map(String::from));
        }
        index
    }
}

/// The boxes that are in none of `tasks`, with their lines.
pub(super) fn boxes_outside<'a>(page: &'a Page, tasks: &[HeadingTask<'_>], rules: &Rules) -> Vec<(usize, BoxLine<'a>)> {
    let starts = [page.body().start].into_iter().chain(tasks.iter().map(|task| task.lines().end));
    let ends = tasks.iter().map(|task| task.lines().start).chain([page.len()]);
    let lines = starts.zip(ends).flat_map(|(start, end)| page.prose(start..end));
    lines.filter_map(|(line, text)| Some((line, BoxLine::parse(text, rules)?))).collect()
}

/// The 3 of `Task 3: Fares`, but not of `Task 3 needs a second look`.
fn named_task(text: &str) -> Option<&str> {
    let number = number_of(text)?;
    let (_, rest) = text.split_once(number)?;
    (!rest.trim_start().starts_with(char::is_alphanumeric)).then_some(number)
}

fn statuses(page: &Page) -> HashMap<&str, (usize, &str)> {
    let (mut statuses, mut column) = (HashMap::new(), None);
    for (line, text) in page.prose(page.body()) {
        let Some(row) = text.trim().strip_prefix('|') else {
            column = None;
            continue;
        };
        let cells: Vec<&str> = row.split('|').map(|cell| cell.trim_matches([' ', '*'])).collect();
        match column {
            None => column = cells.iter().position(|cell| vocabulary::has(STATUS_LABELS, cell)),
            Some(column) => {
                let first_word = cells[0].split([' ', ':']).next().unwrap_or_default().trim_end_matches('.');
                let number = number_of(cells[0]).unwrap_or(first_word);
                statuses.extend(cells.get(column).map(|cell| (number, (line, *cell))));
            }
        }
    }
    statuses
}
