//! Which tasks their author keeps from being offered: by a mark on one, a heading over it, or a banner over all.

use std::collections::HashMap;

use super::dialect::Rules;
use super::item::Item;
use super::line::{Label, State, is_task_id};
use crate::formats::markdown::page::{Heading, Page};
use crate::formats::marking::{Mark, Setting, marks};
use crate::formats::vocabulary::{self, BOX_MARKS, CHECKLISTS, CONDITIONS, Sense};
use crate::model::{Meaning, Remark};

/// Gives each unfinished item its remark. `unapproved` is what a file beside the plan says.
pub(super) fn reserve(items: &mut [Item<'_>], page: &Page, rules: &Rules, unapproved: Option<&Remark>) {
    let is_begun = items.iter().any(|item| item.state == State::Done);
    let has_numbers = items.iter().any(|item| item.is_work && item.label.number.is_some());
    let banners = banners(page, items.first().map_or(0, |item| item.line));
    if banners.iter().any(|(mark, _)| mark.sense == Sense::Done) {
        // Nobody ticks a plan of headings, so its status is all there is.
        let headings = items.iter_mut().filter(|item| item.is_work && item.mark.is_none());
        headings.for_each(|item| (item.state, item.remark) = (State::Done, None));
    }
    let banner = banners.into_iter().filter(|(mark, _)| mark.sense != Sense::Proposed || !is_begun);
    let banner = banner.filter_map(|(mark, line)| remark(&mark, page, line)).next();
    let over_all = banner.or(unapproved.filter(|_| !is_begun).cloned());

    let mut of_headings = HashMap::new();
    for position in 0..items.len() {
        let item = &items[position];
        if item.state == State::Done || item.mark.is_none() && !item.is_work {
            continue;
        }
        let inherited = item.parent.and_then(|parent| items[parent].remark.clone());
        let is_odd_one = has_numbers
            && item.label.number.is_none()
            && item.parent.is_none_or(|parent| !items[parent].is_work && !items[parent].heads_a_task());
        let above = item.headings.iter().filter_map(|heading| {
            of_headings
                .entry((heading.line, is_odd_one))
                .or_insert_with(|| of_heading(heading, page, rules, is_odd_one))
                .clone()
        });
        let own = item.remark.clone().or_else(|| of_box(item, page, rules));
        let all = own.into_iter().chain(inherited).chain(above).chain(over_all.clone());
        items[position].remark = all.min_by_key(|remark| remark.meaning);
    }
}

fn remark(mark: &Mark, page: &Page, line: usize) -> Option<Remark> {
    Some(Remark::new(mark.sense.meaning()?, &mark.words, page.origin(line)))
}

fn of_box(item: &Item<'_>, page: &Page, rules: &Rules) -> Option<Remark> {
    let character = item.mark?;
    let in_box = BOX_MARKS.iter().find(|(_, characters)| characters.contains(character)).map(|(sense, _)| *sense);
    let in_box = in_box.or((rules.dropped == Some(character)).then_some(Sense::SetAside));
    let in_box = in_box.map(|sense| Mark { sense, start: 0, words: format!("[{character}]") });
    let in_tags = item.label.tags.iter().flat_map(|tag| marks(tag, Setting::Task));
    let on_its_line =
        marks(&item.text(), Setting::Task).into_iter().chain(in_tags).chain(in_box).map(|mark| (mark, item.line));
    // Its details describe the work, so only a status or a line that opens with a loud mark counts there.
    let in_details = item.details.iter().filter(|line| !page.is_quoted(**line)).flat_map(|&line| {
        let text = page.line(line).trim_start_matches([' ', '\t', '-', '>']);
        let found = match vocabulary::labelled("status", text) {
            Some(status) => marks(status, Setting::Task),
            None if text.starts_with(['*', '_', '[']) => marks(text, Setting::Task),
            None => Vec::new(),
        };
        found.into_iter().filter(|mark| mark.start == 0 && mark.sense != Sense::ForPerson).map(move |mark| (mark, line))
    });
    let found = on_its_line.chain(in_details).filter(|(mark, _)| !only_names_a_need(mark));
    found.filter_map(|(mark, line)| remark(&mark, page, line)).min_by_key(|remark| remark.meaning)
}

/// "Blocked by T003" ends when T003 does, as "Blocked on `add-fares`" does with that change.
fn only_names_a_need(mark: &Mark) -> bool {
    let words = mark.words.trim_start_matches(|c: char| !c.is_alphabetic());
    let need = ["blocked by", "blocked on"].iter().find_map(|phrase| vocabulary::after(phrase, words));
    let need =
        need.and_then(|rest| rest.trim_start_matches([':', '*', '_', ' ']).split([' ', ',', ')', '–', '_']).next());
    need.is_some_and(|need| {
        is_task_id(need)
            || vocabulary::has("none|nothing|task|tasks", need)
            || need.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// `is_odd_one` says that the box in question lacks the number that the plan's tasks have.
fn of_heading(heading: &Heading, page: &Page, rules: &Rules, is_odd_one: bool) -> Option<Remark> {
    let (name, text) = (heading.words(), Label::parse(&heading.text, rules).text);
    let is_condition = vocabulary::each(CONDITIONS).any(|words| name.starts_with(words))
        && (is_odd_one || !rules.stands_alone)
        || is_odd_one && vocabulary::is_any_in(CHECKLISTS, &name) && !super::ids::is_phase(&heading.text);
    let meaning = marks(&text, Setting::Heading)
        .into_iter()
        .filter(|mark| !only_names_a_need(mark))
        .find_map(|mark| mark.sense.meaning());
    let meaning = meaning.or(is_condition.then_some(Meaning::Condition))?;
    Some(Remark::new(meaning, &heading.text, page.origin(heading.line)))
}

/// What the head of the plan says of all of it, with the line; what counts most first. The head ends with the first
/// heading that is no title or status, or else at the line `first_item`.
fn banners(page: &Page, first_item: usize) -> Vec<(Mark, usize)> {
    let is_of_head = |heading: &&Heading| {
        heading.level == 1 || heading.words().split(':').next().is_some_and(|name| name.ends_with("status"))
    };
    let end = page
        .headings
        .iter()
        .find(|heading| !is_of_head(heading))
        .map_or(first_item, |heading| heading.line.min(first_item));
    let mut is_under_status = false;
    let mut found = Vec::new();
    for (line, text) in page.prose(0..end).filter(|(_, text)| text.contains(char::is_alphanumeric)) {
        let status = vocabulary::labelled("status", text).or(is_under_status.then_some(text));
        is_under_status = text.starts_with('#') && text.to_lowercase().trim_end().ends_with("status");
        let is_banner = text.starts_with(['>', '*', '#']) && !text.starts_with("* ");
        let is_about_all = |mark: &Mark| match mark.sense {
            // The start of a line of prose may be the middle of a sentence.
            Sense::NotApproved => status.is_some() || mark.words.starts_with(char::is_uppercase),
            Sense::ForPerson | Sense::Begun => false,
            // A feature that it names is a need, which ends by itself.
            Sense::Blocked if mark.words.contains('`') || only_names_a_need(mark) => false,
            Sense::Blocked => status.is_some() && mark.start < 20,
            Sense::SetAside if status.is_none() => {
                is_banner
                    && mark.start == 0
                    && !mark
                        .words
                        .split([' ', ':', '*'])
                        .find(|word| word.is_ascii() && word.len() > 2)
                        .is_some_and(|word| word.contains(char::is_lowercase))
            }
            _ => status.is_some() && mark.start == 0,
        };
        found.extend(
            marks(status.unwrap_or(text), Setting::Status).into_iter().filter(is_about_all).map(|mark| (mark, line)),
        );
    }
    found.sort();
    found
}
