//! Which tasks their author keeps from being offered: by a mark on one, a heading over it, or a banner over all.

use std::collections::HashMap;

use super::banners::{banners, is_own_list};
use super::dialect::Rules;
use super::item::Item;
use super::line::{Label, State};
use super::task_names::is_only_a_need;
use crate::formats::markdown::page::{Heading, Page};
use crate::formats::marking::{Mark, Setting, in_place_of_files, lead, marks};
use crate::formats::vocabulary::{self, BOX_MARKS, CHECKLISTS, CONDITIONS, STATUS_LABELS, Sense};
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
    let mut banner = banners.into_iter().filter(|(mark, _)| mark.sense != Sense::Proposed || !is_begun);
    let banner = banner.find_map(|(mark, line)| mark.remark(page.origin(line)));
    let over_all = banner.or(unapproved.filter(|_| !is_begun).cloned());

    let mut of_headings = HashMap::new();
    for position in 0..items.len() {
        let item = &items[position];
        if item.state == State::Done || item.mark.is_none() && !item.is_work {
            continue;
        }
        let inherited = item.parent.and_then(|parent| items[parent].remark.clone());
        let is_step = item.parent.is_some_and(|parent| items[parent].is_work || items[parent].heads_a_task());
        let is_odd_one = has_numbers && item.label.number.is_none() && !is_step;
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

fn of_box(item: &Item<'_>, page: &Page, rules: &Rules) -> Option<Remark> {
    let character = item.mark?;
    let in_box = BOX_MARKS.iter().find(|(_, characters)| characters.contains(character)).map(|(sense, _)| *sense);
    let in_box = in_box.or((rules.dropped == Some(character)).then_some(Sense::SetAside));
    let in_box = in_box.map(|sense| Mark::whole(sense, &format!("[{character}]")));
    let in_tags = item.label.tags.iter().flat_map(|tag| marks(tag, Setting::Task));
    let in_text = marks(&item.text(), Setting::Task).into_iter().chain(lead(&item.label.text));
    let on_its_line = in_text.chain(in_tags).chain(in_box).map(|mark| (mark, item.line));
    // Its details describe the work, so only a status or a line that opens with a loud mark counts there.
    let in_details = item.details.iter().filter(|line| !page.is_quoted(**line)).flat_map(|&line| {
        let text = page.line(line).trim_start_matches([' ', '\t', '-', '>']);
        let found = match vocabulary::labelled(STATUS_LABELS, text) {
            Some(status) => marks(status, Setting::Task),
            None if text.starts_with(['*', '_', '[']) => marks(text, Setting::Task),
            None => Vec::new(),
        };
        found.into_iter().filter(|mark| mark.start == 0 && mark.sense != Sense::ForPerson).map(move |mark| (mark, line))
    });
    let lines = [item.line].into_iter().chain(item.details.iter().copied().filter(|line| !page.is_quoted(*line)));
    let in_fields = lines.filter_map(|line| Some((in_place_of_files(page.line(line))?, line)));
    let found = on_its_line.chain(in_details).chain(in_fields).filter(|(mark, _)| !is_only_a_need(mark));
    let remarks = found.filter_map(|(mark, line)| mark.remark(page.origin(line)));
    remarks.chain(as_condition(item, page)).min_by_key(|remark| remark.meaning)
}

/// A box such as "Success criteria: nobody queues". One that has a number is among the tasks.
fn as_condition(item: &Item<'_>, page: &Page) -> Option<Remark> {
    let is_condition = item.label.number.is_none() && vocabulary::labelled(CONDITIONS, &item.label.text).is_some();
    is_condition.then(|| Remark::new(Meaning::Condition, &item.label.text, page.origin(item.line)))
}

/// `is_odd_one` says that the box in question lacks the number that the plan's tasks have.
fn of_heading(heading: &Heading, page: &Page, rules: &Rules, is_odd_one: bool) -> Option<Remark> {
    let origin = page.origin(heading.line);
    let mut found = marks(&Label::parse(&heading.text, rules).text, Setting::Heading);
    found.retain(|mark| !is_only_a_need(mark));
    let meaning = match found.iter().find_map(|mark| mark.remark(origin.clone())) {
        Some(remark) => remark.meaning,
        None if is_own_list(heading) => Meaning::ForPerson,
        None if is_over_conditions(heading, rules, is_odd_one) => Meaning::Condition,
        None => return None,
    };
    Some(Remark::new(meaning, &heading.text, origin))
}

fn is_over_conditions(heading: &Heading, rules: &Rules, is_odd_one: bool) -> bool {
    let name = heading.words();
    if vocabulary::each(CONDITIONS).any(|words| name.starts_with(words)) {
        // In a checklist that has no other tasks, the criteria are all the work there is.
        return is_odd_one || !rules.stands_alone;
    }
    is_odd_one && vocabulary::is_any_in(CHECKLISTS, &name) && !super::ids::is_phase(&heading.text)
}
