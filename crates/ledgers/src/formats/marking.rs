//! Tells a mark on a task from a task that merely uses the word. A mark is a tag, a prefix, a bracket or a
//! strike-through: "Lend books (deferred)" has one, and "Retry blocked requests" has none.

use super::vocabulary::{self, BEFORE_A_VALUE, FILE_LABELS, LEADS, LINKS, Reach, Sense, TICKS};
use crate::declarations::Declared;
use crate::model::{Meaning, Modifier, Origin, Remark};

/// Nobody puts a mark further into a text, and it bounds the search.
const LONGEST_TEXT: usize = 2000;

/// What kind of text is searched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Task,
    Heading,
    /// What follows `Status:`, or a line at the head of a plan.
    Status,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mark {
    pub(super) sense: Sense,
    /// Where in the text its clause starts.
    pub(super) start: usize,
    pub(super) words: String,
}

/// How a clause begins, which says how sure its first words have to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Opener {
    /// The text's start, or a bracket that stands apart.
    Start,
    /// A dash or the end of a sentence.
    Pause,
    /// An arrow, which is also how transitions between states are written.
    Arrow,
    /// Bold type in the middle of a sentence.
    Emphasis,
}

impl Mark {
    /// One that takes all of its text.
    pub(super) fn whole(sense: Sense, words: &str) -> Self {
        Self { sense, start: 0, words: words.into() }
    }

    /// None for a mark that only says how far the work is.
    pub(super) fn remark(&self, origin: Origin) -> Option<Remark> {
        let meaning = match self.sense {
            Sense::SetAside => Meaning::SetAside,
            Sense::NotApproved | Sense::Proposed => Meaning::NotApproved,
            Sense::ForPerson => Meaning::ForPerson,
            Sense::Blocked => Meaning::Blocked,
            Sense::Done | Sense::Begun => return None,
        };
        Some(Remark::new(meaning, &self.words, origin))
    }
}

/// Does what a mark in the title of `declared` asks for, if it is still to be done.
pub(super) fn heed_title(declared: &mut Declared) {
    let is_retired = declared.progress.as_ref().is_some_and(|progress| progress.modifier == Some(Modifier::Retired));
    let Some(title) = declared.entity.title.as_deref().filter(|_| declared.is_open() && !is_retired) else { return };
    if let Some(remark) = marks(title, Setting::Task).iter().find_map(|mark| mark.remark(declared.origin())) {
        declared.heed(remark);
    }
}

/// The marks in `text`, the one that counts most first.
pub(super) fn marks(text: &str, setting: Setting) -> Vec<Mark> {
    let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    let prose = without_code(text);
    let in_clause = |(start, end, opener): (usize, usize, Opener)| {
        let sense = sense_of(&prose[start..end], opener, setting)?;
        let end = prose[start..end].find(". ").map_or(end, |stop| start + stop);
        let words = text[start..end].trim_matches(['*', '_', ' ', '>']);
        Some(Mark { sense, start, words: words.into() })
    };
    let mut marks: Vec<Mark> = clauses(&prose, setting).into_iter().filter_map(in_clause).collect();
    marks.extend(struck_through(text).map(|words| Mark::whole(Sense::SetAside, words)));
    let tick = prose.match_indices(|c| TICKS.contains(c)).next().filter(|_| setting != Setting::Task);
    let is_at_an_end = |&(at, tick): &(usize, &str)| !has_words(&prose[..at]) || !has_words(&prose[at + tick.len()..]);
    // "✅ Approved" is a status too.
    let tick = tick.filter(is_at_an_end).filter(|_| setting == Setting::Heading || !has_words(&prose));
    marks.extend(tick.map(|(start, tick)| Mark { sense: Sense::Done, start, words: tick.into() }));
    marks.sort();
    marks
}

/// The mark that the first words of a box are.
pub(super) fn lead(text: &str) -> Option<Mark> {
    let text = text.trim_start_matches(['*', '_']);
    LEADS.into_iter().find_map(|(sense, phrases)| {
        let phrase = vocabulary::each(phrases).find(|phrase| vocabulary::after(phrase, text).is_some())?;
        Some(Mark::whole(sense, &text[..phrase.len()]))
    })
}

/// A field such as "File: manual testing", which says that there is nothing to write.
pub(super) fn in_place_of_files(text: &str) -> Option<Mark> {
    text.split(". ").find_map(|sentence| {
        let value = vocabulary::labelled(FILE_LABELS, sentence)?.trim_end_matches(['.', ' ']);
        let is_all_of_it = |&(sense, reach, phrase): &(Sense, Reach, &str)| {
            sense == Sense::ForPerson && reach == Reach::Opening && phrase.eq_ignore_ascii_case(value)
        };
        vocabulary::marks_like(value).iter().any(is_all_of_it).then(|| Mark::whole(Sense::ForPerson, sentence.trim()))
    })
}

/// `text` with each span of code overwritten, byte for byte.
fn without_code(text: &str) -> String {
    let spans = text.split('`').zip([false, true].into_iter().cycle());
    let spans: Vec<String> =
        spans.map(|(span, is_code)| if is_code { "x".repeat(span.len()) } else { span.into() }).collect();
    spans.join("`")
}

fn has_words(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// What is struck through at the start, unless the rest is the wording that replaces it.
fn struck_through(text: &str) -> Option<&str> {
    let (before, rest) = text.split_once("~~")?;
    let (struck, rest) = rest.split_once("~~")?;
    let is_replaced = rest.trim_start().starts_with(|c: char| c.is_alphanumeric() || "`→".contains(c));
    (!has_words(before) && (!is_replaced || rest.len() < struck.len() / 2))
        .then(|| &text[before.len()..text.len() - rest.len()])
}

/// Where each clause starts and ends.
fn clauses(text: &str, setting: Setting) -> Vec<(usize, usize, Opener)> {
    let mut clauses = vec![(0, text.len(), Opener::Start)];
    let mut bracket_end = 0;
    for (at, c) in text.char_indices() {
        let next = at + c.len_utf8();
        let (before, rest) = (&text[..at], &text[next..]);
        let opener = match c {
            _ if at < bracket_end => continue,
            '(' | '[' | '（' | '【' => {
                bracket_end = rest.find([')', ']', '）', '】']).map_or(text.len(), |length| next + length);
                if stands_apart(before, &text[bracket_end..]) {
                    clauses.extend(in_bracket(text, next, bracket_end));
                }
                continue;
            }
            ':' | '：' if setting != Setting::Task => Opener::Start,
            '—' | '–' | '-' if before.ends_with(' ') && rest.starts_with(' ') && setting != Setting::Task => {
                Opener::Start
            }
            '—' | '–' | '-' if before.ends_with(' ') && rest.starts_with(' ') => Opener::Pause,
            '.' | ';' if rest.trim_start_matches('*').starts_with(' ') => Opener::Pause,
            '→' => Opener::Arrow,
            '\u{2300}'..='\u{2bff}' | '\u{1f300}'.. => Opener::Pause,
            '*' if before.ends_with(' ') && rest.starts_with('*') => {
                let last_word = before.split_whitespace().next_back().unwrap_or_default();
                if vocabulary::has(BEFORE_A_VALUE, last_word) { continue } else { Opener::Emphasis }
            }
            _ => continue,
        };
        clauses.push((next, text.len(), opener));
    }
    clauses
}

/// Whether a bracket is neither a link nor in the middle of a sentence.
fn stands_apart(before: &str, from_its_end: &str) -> bool {
    let mut rest = from_its_end.chars();
    rest.next();
    let is_link = from_its_end.starts_with("](") || before.ends_with(|c: char| c == ']' || c.is_ascii_alphanumeric());
    let goes_on =
        rest.as_str().trim_start_matches(['*', '_', ' ']).starts_with(|c: char| c.is_alphanumeric() || c == '`');
    !is_link && (!goes_on || !has_words(before))
}

/// A bracket that only lists values, as in `(open, blocked)`, has no clauses.
fn in_bracket(text: &str, start: usize, end: usize) -> Vec<(usize, usize, Opener)> {
    let inside = &text[start..end];
    let is_value = |part: &str| !part.trim().contains(' ') && !part.trim().eq_ignore_ascii_case("optional");
    if inside.contains(',') && inside.split(',').all(is_value) || inside.matches(',').count() > 2 {
        return Vec::new();
    }
    let later = inside.match_indices([',', ';', '—']).map(|(at, separator)| start + at + separator.len());
    [start].into_iter().chain(later).map(|start| (start, end, Opener::Start)).collect()
}

fn sense_of(clause: &str, opener: Opener, setting: Setting) -> Option<Sense> {
    let words = clause.trim_start_matches(|c: char| !c.is_alphanumeric() && !"`\"'“([".contains(c));
    let first = words.split(|c: char| !c.is_ascii_alphabetic() && c != '-').next().unwrap_or_default();
    // As in `CROSS-TEAM-BLOCKED`.
    let words = match first.strip_suffix("BLOCKED").filter(|start| start.ends_with('-') && !start.ends_with("NON-")) {
        Some(start) => &words[start.len()..],
        None => words,
    };
    let is_bold = clause.trim_start().starts_with('*');
    let is_mark = |reach: Reach, phrase: &str| {
        let Some(rest) = vocabulary::after(phrase, words) else { return false };
        let rest = rest.trim_start_matches(['*', '_', ' ']);
        let is_shouted = phrase.is_ascii() && !words[..phrase.len()].contains(char::is_lowercase);
        let is_bare = !rest.starts_with(|c: char| c.is_alphabetic() || "`&+/=\"→".contains(c));
        let next_word = rest.split(|c: char| !c.is_alphanumeric() && c != '-').next().unwrap_or_default();
        let is_linked = is_bare || is_shouted || vocabulary::has(LINKS, next_word);
        // As in "Skip 3 rows" and "… - skip, then retry".
        let goes_on = rest.starts_with(|c: char| c.is_ascii_digit() || c == ',' && opener != Opener::Start);
        let is_in_reach = match reach {
            Reach::Opening => true,
            Reach::Linked => is_linked,
            Reach::Bare => is_shouted || is_bare && !goes_on,
            Reach::Heading => is_linked && setting == Setting::Heading,
            Reach::Status => is_linked && setting == Setting::Status,
        };
        let is_sure = match opener {
            Opener::Start => true,
            Opener::Pause => words.starts_with(char::is_uppercase) || is_bold || is_bare,
            Opener::Arrow => is_bold || rest.starts_with(':'),
            Opener::Emphasis => is_shouted,
        };
        is_in_reach && is_sure
    };
    let found = vocabulary::marks_like(words).iter().filter(|(_, reach, phrase)| is_mark(*reach, phrase));
    // In a plan's status, "do not execute" is about the whole of it, which is the sense that counts more.
    found.map(|(sense, ..)| *sense).min()
}

#[cfg(test)]
mod tests {
    use super::Sense::{Blocked, Done, ForPerson, NotApproved, SetAside};
    use super::Setting::{Heading, Status, Task};
    use super::marks;

    #[test]
    fn a_mark_is_told_from_a_word_that_the_task_uses() {
        for (setting, text, expected) in [
            (Task, "Sell season tickets (deferred: not this year)", Some(SetAside)),
            (Task, "Print tickets **[SKIPPED - no printer]**", Some(SetAside)),
            (Task, "**DEFERRED (needs the pier):** weigh lorries", Some(SetAside)),
            (Task, "Weigh lorries → Deferred: the scales are late", Some(SetAside)),
            (Task, "Sell snacks. Out of scope for the first release.", Some(SetAside)),
            (Task, "~~Sell snacks~~ (the kiosk does)", Some(SetAside)),
            (Task, "N/A — no schema changes", Some(SetAside)),
            (Task, "⛔ CROSS-TEAM-BLOCKED (pier) Moor the boat", Some(Blocked)),
            (Task, "Take cards (blocked on the bank's contract)", Some(Blocked)),
            (Task, "Manual test: sail once", Some(ForPerson)),
            (Task, "Manual end-to-end test of a booking", Some(ForPerson)),
            (Task, "Rotate the key (for the operator, do NOT run): `make rotate`", Some(ForPerson)),
            (Task, "Check the gangway (MANUAL TESTING)", Some(ForPerson)),
            (Task, "[HUMAN] Sign the contract", Some(ForPerson)),
            (Task, "Retry blocked requests", None),
            (Task, "Blocked cards cannot pay", None),
            (Task, "Show deferred fares on the receipt", None),
            (Task, "Add the states (booked, cancelled)", None),
            (Task, "Test the move BOOKED → CANCELLED", None),
            (Task, "Set the status to **BLOCKED**", None),
            (Task, "Seed the table (skip if it exists)", None),
            (Task, "Show the [BLOCKED] label in the list", None),
            (Task, "Log `(skipped)`", None),
            (Task, "Call retry(blocked)", None),
            (Task, "~~Round down~~ Round to the nearest cent", None),
            (Task, "Manual fare entry form", None),
            (Task, "Skip empty rows", None),
            (Task, "Make sure that hooks do not run twice", None),
            (Task, "Human-readable receipts", None),
            (Heading, "Phase 4: Future work", Some(SetAside)),
            (Heading, "Deferred follow-ups", Some(SetAside)),
            (Heading, "Gangway smoke (operator)", Some(ForPerson)),
            (Heading, "Task 2: Fares ✅", Some(Done)),
            (Heading, "Task 2: Complete the form", None),
            (Heading, "Manual-run gate", None),
            (Status, "Proposed. Not approved: do not implement this list.", Some(NotApproved)),
            (Status, "✅ Approved for building", None),
        ] {
            assert_eq!(marks(text, setting).first().map(|mark| mark.sense), expected, "{text}");
        }
    }
}
