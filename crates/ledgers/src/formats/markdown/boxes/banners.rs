//! What the head of a plan says of all of it: its status, a warning, or a title that makes it somebody's own list.

use super::task_names::is_only_a_need;
use crate::formats::markdown::page::{Heading, Page};
use crate::formats::marking::{Mark, Setting, marks};
use crate::formats::vocabulary::{self, BANS, STATUS_LABELS, Sense, THE_WHOLE_PLAN};

/// How far into a status "blocked" may be, as in `Draft - blocked`. Further on it is about a part of the plan.
const LATEST_BLOCK: usize = 20;

/// Each mark with its line, the one that counts most first. `first_item` is the line of the plan's first item.
pub(super) fn banners(page: &Page, first_item: usize) -> Vec<(Mark, usize)> {
    let end = page.headings.iter().find(|heading| !is_of_head(heading)).map_or(first_item, |heading| heading.line);
    let mut is_under_status = false;
    let mut found = Vec::new();
    for (line, text) in page.prose(0..end.min(first_item)).filter(|(_, text)| text.contains(char::is_alphanumeric)) {
        let status = vocabulary::labelled(STATUS_LABELS, text).or(is_under_status.then_some(text));
        is_under_status = text.starts_with('#') && text.to_lowercase().trim_end().ends_with("status");
        let said = status.map_or_else(|| in_prose(text), in_status);
        found.extend(said.into_iter().chain(ban(text)).map(|mark| (mark, line)));
    }
    let own_list = page.title().filter(|title| is_own_list(title));
    found.extend(own_list.map(|title| (Mark::whole(Sense::ForPerson, &title.text), title.line)));
    found.sort();
    found
}

/// Whether `heading` is over things that the author means to read or learn.
pub(super) fn is_own_list(heading: &Heading) -> bool {
    let words = heading.words();
    let name = words.split([':', '—', '–', '(']).next().unwrap_or_default();
    vocabulary::has(vocabulary::OWN_LISTS, name.split(" - ").next().unwrap_or_default().trim())
}

fn is_of_head(heading: &Heading) -> bool {
    heading.level == 1 || heading.words().split(':').next().is_some_and(|name| name.ends_with("status"))
}

fn in_status(status: &str) -> Vec<Mark> {
    let mut found = marks(status, Setting::Status);
    found.retain(|mark| match mark.sense {
        Sense::NotApproved => true,
        Sense::ForPerson | Sense::Begun => false,
        // A feature that it names is a need, which ends by itself.
        Sense::Blocked => mark.start < LATEST_BLOCK && !mark.words.contains('`') && !is_only_a_need(mark),
        Sense::Done | Sense::SetAside | Sense::Proposed => mark.start == 0,
    });
    found
}

fn in_prose(text: &str) -> Vec<Mark> {
    let mut found = marks(text, Setting::Status);
    found.retain(|mark| match mark.sense {
        // The start of a line may be the middle of a sentence.
        Sense::NotApproved => mark.words.chars().find(|c| c.is_alphabetic()).is_some_and(char::is_uppercase),
        Sense::SetAside => stands_out(text) && mark.start == 0 && is_shouted(&mark.words),
        _ => false,
    });
    found
}

/// A warning such as "> This list must not be executed", in which the words that count are in mid-sentence.
fn ban(text: &str) -> Option<Mark> {
    let is_ban = |sentence: &&str| {
        let sentence = sentence.to_lowercase();
        vocabulary::is_any_in(THE_WHOLE_PLAN, &sentence) && vocabulary::is_any_in(BANS, &sentence)
    };
    let sentence = text.split(". ").flat_map(|part| part.split('。')).find(is_ban).filter(|_| stands_out(text))?;
    Some(Mark::whole(Sense::NotApproved, sentence))
}

/// Whether a line is a quotation, a heading or in bold.
fn stands_out(text: &str) -> bool {
    text.starts_with(['>', '*', '#']) && !text.starts_with("* ")
}

/// Whether the first word has no small letter.
fn is_shouted(words: &str) -> bool {
    let first = words.split([' ', ':', '*']).find(|word| word.is_ascii() && word.len() > 2);
    first.is_none_or(|word| !word.contains(char::is_lowercase))
}
