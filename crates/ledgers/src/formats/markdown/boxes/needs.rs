//! The dependencies that a task names in its text: `(depends on T002–T004)`, `_Depends: 1.2_`.

use super::item::with_ancestors;
use super::line::is_task_id;
use super::outline::Outline;
use crate::formats::markdown::page::Page;
use crate::formats::vocabulary::{self, DEPENDENCY_LABELS, NOTHING, TASK_WORDS};

/// The phrases that introduce a list of dependencies.
const PHRASES: [(&str, Numbers); 3] = [
    (vocabulary::BEFORE_ANY_NUMBER, Numbers::Any),
    (vocabulary::BEFORE_A_TASK, Numbers::Unambiguous),
    (vocabulary::BEFORE_AN_ID, Numbers::KnownTaskIds),
];
/// A range counts for its last so many boxes, which keeps edges in proportion. File order covers the earlier ones.
const LONGEST_RANGE: usize = 32;
/// A phrase counts so often in one line, which keeps the time in proportion to the line.
const MOST_USES: usize = 8;

/// Which words after a phrase are tasks, since prose has other numbers too.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Numbers {
    Any,
    /// An id like `T005`, a number after the word "task", or a dotted number that the file has.
    Unambiguous,
    /// Only an id like `T005` that the file has.
    KnownTaskIds,
}

#[derive(Default)]
pub(super) struct Needs {
    /// Each item that is needed, with the line that says so.
    pub(super) items: Vec<(usize, usize)>,
    /// Whether the author has listed all that it needs, so that its place in the file does not count.
    pub(super) is_complete: bool,
    /// Ids that the file does not have.
    pub(super) unknown: Vec<String>,
}

impl Needs {
    /// Those of each item.
    pub(super) fn of_all(outline: &Outline<'_>, page: &Page) -> Vec<Self> {
        let items = &outline.items;
        let mut all: Vec<Self> = items.iter().map(|_| Self::default()).collect();
        for (position, item) in items.iter().enumerate() {
            let is_box = item.mark.is_some();
            if is_box || item.is_work {
                all[position].take_phrases(&item.text(), item.line, outline);
            }
            for &line in &item.details {
                if !all[position].take_dependency_line(page, line, outline) && is_box {
                    all[position].take_phrases(page.line(line), line, outline);
                }
            }
            if let Some(task) = item.parent.filter(|parent| items[*parent].heads_a_task()) {
                item.sequel.iter().for_each(|line| _ = all[task].take_dependency_line(page, *line, outline));
            }
        }
        all
    }

    /// Leaves out what the item at `position` is a part of, and what is there twice.
    pub(super) fn tidy(&mut self, position: usize, outline: &Outline<'_>) {
        self.items.retain(|(need, _)| with_ancestors(&outline.items, position).all(|own| own != *need));
        self.items.sort_unstable();
        self.items.dedup_by_key(|(need, _)| *need);
    }

    /// Says whether `line` is one such as `_Depends: 1.2_`.
    fn take_dependency_line(&mut self, page: &Page, line: usize, outline: &Outline<'_>) -> bool {
        let Some(list) = vocabulary::labelled(DEPENDENCY_LABELS, page.line(line)).filter(|_| !page.is_quoted(line))
        else {
            return false;
        };
        // "Requires: 2.1" may as well cite a requirement.
        let numbers = if vocabulary::labelled("requires", page.line(line)).is_some() {
            Numbers::KnownTaskIds
        } else {
            Numbers::Any
        };
        let before = self.items.len();
        let is_all_read = self.take_list(list, line, numbers, outline);
        let (is_none, has_found) = (says_nothing(list), self.items.len() > before);
        self.is_complete |= is_none || is_all_read && has_found;
        is_none || has_found || !self.unknown.is_empty()
    }

    fn take_phrases(&mut self, text: &str, line: usize, outline: &Outline<'_>) {
        let lower = text.to_ascii_lowercase();
        for (phrases, numbers) in PHRASES {
            for (at, phrase) in vocabulary::each(phrases).flat_map(|phrase| lower.match_indices(phrase).take(MOST_USES))
            {
                // In `T012 depends on T011` and `not blocked by T003`, this task needs nothing.
                let before = text[..at].trim_end().rsplit([' ', '(']).next().unwrap_or_default();
                let has_other_subject = is_task_id(before) && !before.ends_with(['.', ';', ':']);
                if before != "not" && !has_other_subject {
                    self.take_list(&text[at + phrase.len()..], line, numbers, outline);
                }
            }
        }
    }

    /// Says whether the list has nothing but tasks in it.
    fn take_list(&mut self, list: &str, line: usize, numbers: Numbers, outline: &Outline<'_>) -> bool {
        let (mut previous, mut is_range, mut is_announced) = (None, false, numbers == Numbers::Any);
        for word in words(list) {
            let bare = word.trim_end_matches('.').trim_start_matches('#');
            // `U2` is the second of the headings `U1`, `U2` and so on.
            let bare = bare
                .strip_prefix('U')
                .filter(|number| numbers == Numbers::Any && outline.by_number.contains_key(number))
                .unwrap_or(bare);
            let is_number = bare.starts_with(|c: char| c.is_ascii_digit())
                && numbers != Numbers::KnownTaskIds
                && (is_announced || bare.contains('.') && outline.by_number.contains_key(bare));
            if vocabulary::has(vocabulary::RANGES, word) {
                is_range = true;
            } else if vocabulary::has(TASK_WORDS, word.trim_end_matches('s')) {
                is_announced = true;
            } else if vocabulary::has(vocabulary::JOINERS, word) {
                continue;
            } else if !is_number && !is_task_id(bare) {
                return false;
            } else if let Some(&last) = outline.by_number.get(bare) {
                let first = previous.filter(|first| is_range && *first < last).unwrap_or(last);
                let between = (first..last).skip(1).rev().take(LONGEST_RANGE);
                self.items
                    .extend(between.filter(|item| outline.items[*item].is_work).chain([last]).map(|item| (item, line)));
                previous = Some(last);
                is_range = false;
            } else if numbers != Numbers::KnownTaskIds {
                self.unknown.push(bare.into());
            }
            if word.ends_with('.') {
                break;
            }
        }
        true
    }
}

/// A word such as "none" may have a reason after it. A dash may be the bullet of a list, so it has to stand alone.
fn says_nothing(list: &str) -> bool {
    vocabulary::each(NOTHING).any(|word| {
        vocabulary::after(word, list).is_some_and(|rest| word.contains(char::is_alphabetic) || rest.len() < 2)
    })
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || ",+&/*_`:、，".contains(c)
}

/// The words up to the end of the clause, with `–` for each way to write a range.
fn words(list: &str) -> impl Iterator<Item = &str> {
    // `T001 (the table), T002` goes on after the remark.
    let outside = list
        .split('(')
        .enumerate()
        .map(|(at, part)| if at == 0 { part } else { part.split_once(')').map_or("", |(_, rest)| rest) });
    let pieces = outside.flat_map(|part| part.split_inclusive(is_separator));
    let mut has_ended = false;
    let in_clause = pieces.map_while(move |piece| {
        let kept = piece.split([')', ']', ';', '—']).next().unwrap_or_default();
        (!std::mem::replace(&mut has_ended, kept.len() < piece.len())).then_some(kept)
    });
    let words = in_clause.map(|word| word.trim_end_matches(is_separator));
    let split = words.flat_map(|word| {
        let hyphenated = word.split_once('-').filter(|(first, _)| first.contains(|c: char| c.is_ascii_digit()));
        match word.split_once('–').or(word.split_once("..")).or(hyphenated) {
            Some((first, last)) => [first, "–", last],
            None => [word, "", ""],
        }
    });
    split.filter(|word| !word.is_empty())
}
