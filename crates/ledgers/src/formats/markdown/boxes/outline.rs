//! A file's items with their ids and states, and what is wrong with them.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use project_state_base::Result;

use super::Feature;
use super::dialect::Rules;
use super::ids::own_id;
use super::item::{Item, Tally};
use super::line::{BoxLine, Label, State, after_marker, is_task_id};
use super::nesting::nest;
use super::order_sections::side_by_side;
use super::reservations::reserve;
use crate::formats::markdown::page::{Heading, Page};
use crate::formats::vocabulary::{self, FAILING_TEST, TESTS_FIRST};
use crate::model::{Class, Finding};

pub(super) struct Outline<'a> {
    pub(super) items: Vec<Item<'a>>,
    /// The first item with each number.
    pub(super) by_number: HashMap<&'a str, usize>,
}

impl<'a> Outline<'a> {
    pub(super) fn of(page: &'a Page, feature: &Feature, findings: &mut Vec<Finding>) -> Result<Self> {
        let rules = feature.dialect.rules();
        let mut outline = Self { items: nest(page, rules)?, by_number: HashMap::new() };
        outline.give_ids(page, findings);
        reserve(&mut outline.items, page, rules, feature.unapproved.as_ref());
        outline.find_tests_first(page);
        outline.find_parallel_headings(page);
        if rules.has_only_leaves {
            outline.find_optional_groups(page);
            outline.leave_work_to_leaves();
        }
        outline.derive_states();
        findings.extend(hidden_boxes(page, rules).or_else(|| outline.tasks_without_boxes(page, rules)));
        Ok(outline)
    }

    /// Boxes choose first, so that no heading can take a box's id.
    fn give_ids(&mut self, page: &Page, findings: &mut Vec<Finding>) {
        let mut uses = HashMap::<String, usize>::new();
        let mut repeats = Vec::new();
        let (boxes, headings): (Vec<_>, Vec<_>) = self.items.iter_mut().enumerate().partition(|(_, item)| item.is_work);
        for (position, item) in boxes.into_iter().chain(headings) {
            let id = own_id(item);
            let count = uses.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1);
            item.id = if *count == 1 { id } else { format!("{id}+{count}") };
            if let Some(number) = item.label.number {
                self.by_number.entry(number).or_insert(position);
                repeats.extend((*count > 1 && item.mark.is_some()).then_some((number, position)));
            }
        }
        if let Some(&(number, position)) = repeats.first() {
            let Item { id, line, .. } = &self.items[position];
            let first = self.items[self.by_number[number]].line + 1;
            let more = if repeats.len() > 1 { format!("; {} more are repeated", repeats.len() - 1) } else { "".into() };
            let message = format!("`{number}` is already the number of line {first}, so this box is `{id}`{more}");
            findings.push(page.finding(Class::RepeatedId, *line, message));
        }
    }

    fn find_tests_first(&mut self, page: &Page) {
        let wants_tests_first =
            LazyCell::new(|| vocabulary::is_any_in(TESTS_FIRST, &page.lines(page.body()).to_lowercase()));
        let is_over_tests = |heading: &&Heading| heading.words().split([' ', ':']).take(4).any(|word| word == "tests");
        let over_tests: HashSet<usize> =
            page.headings.iter().filter(is_over_tests).map(|heading| heading.line).collect();
        for item in self.items.iter_mut().filter(|item| item.is_work && item.is_open()) {
            let is_test = item.headings.last().is_some_and(|heading| over_tests.contains(&heading.line));
            let is_said_to_fail = vocabulary::is_any_in(FAILING_TEST, &format!(" {}", item.label.text.to_lowercase()));
            item.is_test_first = is_said_to_fail || is_test && *wants_tests_first;
        }
    }

    /// Tasks that are headings have no tag for this, so their authors say it in a sentence.
    fn find_parallel_headings(&mut self, page: &Page) {
        let is_heading = |item: &Item<'_>| item.is_work && item.mark.is_none();
        if !self.items.iter().any(is_heading) {
            return;
        }
        for numbers in side_by_side(page) {
            let named = numbers.iter().filter_map(|number| self.by_number.get(*number).copied());
            let named: HashSet<usize> = named.filter(|task| is_heading(&self.items[*task])).collect();
            for task in named.iter().map(|task| task + 1).filter(|next| named.contains(next)) {
                self.items[task].is_beside_previous = true;
            }
        }
    }

    /// A task that is nothing but a title over several optional subtasks is optional too, and has no work of its own.
    fn find_optional_groups(&mut self, page: &Page) {
        // For each item, whether each of its subtasks is optional.
        let mut subtasks = vec![Vec::new(); self.items.len()];
        for item in &self.items {
            if let Some(parent) = item.parent {
                subtasks[parent].push(item.label.is_optional);
            }
        }
        for (item, are_optional) in self.items.iter_mut().zip(subtasks).filter(|(item, _)| item.is_work) {
            let is_bare = item.details.iter().chain(&item.sequel).all(|line| page.line(*line).trim().is_empty());
            item.label.is_optional |= is_bare && are_optional.len() > 1 && !are_optional.contains(&false);
        }
    }

    /// In Kiro a task with subtasks is done by doing them. One whose subtasks are all optional is work itself, and
    /// they stand beside it, where they cannot hold it.
    fn leave_work_to_leaves(&mut self) {
        for position in 0..self.items.len() {
            let Some(parent) = self.items[position].parent else { continue };
            self.items[position].label.is_optional |= self.items[parent].label.is_optional;
            if self.items[position].label.is_optional == self.items[parent].label.is_optional {
                self.items[parent].is_work = false;
            }
        }
        for position in 0..self.items.len() {
            if let Some(parent) = self.items[position].parent.filter(|parent| self.items[*parent].is_work) {
                self.items[position].parent = self.items[parent].parent;
            }
        }
    }

    fn derive_states(&mut self) {
        let mut tallies = vec![Tally::default(); self.items.len()];
        let mut set_aside = vec![None; self.items.len()];
        for (position, item) in self.items.iter_mut().enumerate().rev() {
            let mut tally = tallies[position];
            if !item.is_work && item.state != State::Done && tally.all > 0 {
                item.state = tally.state();
            }
            // A heading over nothing but what is set aside must not hold up what names it.
            if !item.is_work && tally.all == 0 && item.remark.is_none() {
                item.remark = set_aside[position].take();
            }
            if let Some(parent) = item.parent.filter(|_| item.is_set_aside()) {
                set_aside[parent].clone_from(&item.remark);
            }
            tally.add(Tally::of([&*item]));
            if let Some(parent) = item.parent {
                tallies[parent].add(tally);
            }
        }
    }

    /// A plan that is written without boxes would otherwise pass for one with nothing to do.
    fn tasks_without_boxes(&self, page: &Page, rules: &Rules) -> Option<Finding> {
        let is_left_out = |heading: &&Heading| {
            let number = Label::parse(&heading.text, rules).number;
            number.is_some_and(|number| is_task_id(number) && !self.by_number.contains_key(number))
        };
        let has_list =
            || page.prose(page.body()).any(|(_, text)| after_marker(text).is_some_and(|rest| rest.starts_with(' ')));
        match page.headings.iter().find(is_left_out) {
            Some(heading) => {
                let message = "this task has no box, so it is not read; put `[ ]` before its id";
                Some(page.finding(Class::WrongShape, heading.line, message))
            }
            None if self.items.is_empty()
                && (!rules.stands_alone || has_list() || page.lines(page.body()).trim().is_empty()) =>
            {
                Some(page.finding(Class::WrongShape, 0, "it has no line like `- [ ] text`, so it gives no task"))
            }
            None => None,
        }
    }
}

fn hidden_boxes(page: &Page, rules: &Rules) -> Option<Finding> {
    let fence = page
        .fences
        .last()
        .filter(|fence| !rules.counts_lines && page.lines(fence.end..page.len()).trim().is_empty())?;
    let is_closed = page.line(fence.end - 1).trim_start().starts_with(['`', '~']) && fence.len() > 1;
    let hides_a_box = fence.clone().any(|line| BoxLine::parse(page.line(line), rules).is_some());
    let message = "this code fence is never closed, so the boxes after it are not read";
    (!is_closed && hides_a_box).then(|| page.finding(Class::WrongShape, fence.start, message))
}
