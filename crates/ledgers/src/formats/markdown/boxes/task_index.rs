//! What a plan of headings says of its tasks in another place: in a table of statuses, or in a list with a box for each.

use std::collections::{HashMap, HashSet};

use super::line::{BoxLine, State};
use super::task_names::number_of;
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
    /// `numbers` are those of the tasks, and `boxes` the boxes that are in none of them, with their lines.
    pub(super) fn of(page: &'a Page, numbers: &HashSet<&str>, boxes: &[(usize, BoxLine<'_>)]) -> Self {
        let mut index = Self { statuses: statuses(page), ..Self::default() };
        for (line, found) in boxes {
            let named = named_task(&found.label.text).filter(|number| numbers.contains(number));
            index.lines.extend(named.map(|_| *line));
            index.ticked.extend(named.filter(|_| found.state == State::Done).map(String::from));
        }
        index
    }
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
