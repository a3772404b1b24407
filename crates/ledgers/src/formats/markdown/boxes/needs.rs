//! The dependencies that a task names in its text: `(depends on T002–T004)`, `_Depends: 1.2_`.

use super::item::with_ancestors;
use super::line::is_task_id;
use super::outline::Outline;

/// The phrases that introduce a list of dependencies.
const PHRASES: [(&str, Numbers); 6] = [
    ("depends:", Numbers::Any),
    ("dependencies:", Numbers::Any),
    ("depends on", Numbers::Unambiguous),
    ("blocked by", Numbers::Unambiguous),
    ("requires", Numbers::KnownTaskIds),
    ("after", Numbers::KnownTaskIds),
];
const JOINING_WORDS: [&str; 4] = ["and", "task", "tasks", "both"];
const RANGE_WORDS: [&str; 3] = ["through", "to", "–"];
/// A range counts for its last so many boxes, which keeps edges in proportion. File order covers the earlier ones.
const LONGEST_RANGE: usize = 32;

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
    pub(super) items: Vec<usize>,
    /// Ids that the file does not have.
    pub(super) unknown: Vec<String>,
}

impl Needs {
    pub(super) fn of(position: usize, outline: &Outline<'_>) -> Self {
        let item = &outline.items[position];
        let mut needs = Self::default();
        for line in [item.text().as_str()].into_iter().chain(item.details.iter().copied()) {
            let lower = line.to_ascii_lowercase();
            for (phrase, numbers) in PHRASES {
                for (at, _) in lower.match_indices(phrase) {
                    // In `T012 depends on T011` and `not blocked by T003`, this task needs nothing.
                    let before = line[..at].trim_end().rsplit([' ', '(']).next().unwrap_or_default();
                    if !(before == "not" || is_task_id(before) && !before.ends_with(['.', ';', ':'])) {
                        needs.take_list(&line[at + phrase.len()..], numbers, outline);
                    }
                }
            }
        }
        let is_own = |need: &usize| with_ancestors(&outline.items, position).any(|own| own == *need);
        needs.items.retain(|need| !is_own(need));
        needs.items.sort_unstable();
        needs.items.dedup();
        needs
    }

    fn take_list(&mut self, list: &str, numbers: Numbers, outline: &Outline<'_>) {
        let (mut previous, mut is_range, mut is_announced) = (None, false, numbers == Numbers::Any);
        for word in words(list) {
            let bare = word.trim_end_matches('.');
            let is_number = bare.starts_with(|c: char| c.is_ascii_digit())
                && numbers != Numbers::KnownTaskIds
                && (is_announced || bare.contains('.') && outline.by_number.contains_key(bare));
            if RANGE_WORDS.contains(&word) {
                is_range = true;
            } else if JOINING_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)) {
                is_announced |= word.to_ascii_lowercase().starts_with("task");
            } else if !is_number && !is_task_id(bare) {
                return;
            } else if let Some(&last) = outline.by_number.get(bare) {
                let first = previous.filter(|first| is_range && *first < last).unwrap_or(last);
                let between = (first..last).skip(1).rev().take(LONGEST_RANGE);
                self.items.extend(between.filter(|item| outline.items[*item].is_work).chain([last]));
                previous = Some(last);
                is_range = false;
            } else if numbers != Numbers::KnownTaskIds {
                self.unknown.push(bare.into());
            }
            if word.ends_with('.') {
                return;
            }
        }
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || ",+&/*_`:".contains(c)
}

/// The words up to the end of the clause, with `–` for each way to write a range.
fn words(list: &str) -> impl Iterator<Item = &str> {
    let pieces = list.split_inclusive(is_separator);
    let mut has_ended = false;
    let in_clause = pieces.map_while(move |piece| {
        let kept = piece.split([')', ']', ';', '(', '—']).next().unwrap_or_default();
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
