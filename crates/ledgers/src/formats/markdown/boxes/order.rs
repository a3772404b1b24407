//! The order that each format gives a file's boxes.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::dialect::{Ordering, Rules};
use super::item::{Item, with_ancestors};
use super::line::Label;
use super::needs::Needs;
use super::outline::Outline;
use super::stated_order::Phases;
use crate::formats::markdown::page::Page;
use crate::formats::vocabulary::{self, NUMBERED_SECTIONS};
use crate::model::{Class, Finding};

pub(super) enum Order {
    Box(usize),
    InTurn(Vec<Order>),
    Together(Vec<Order>),
    /// It waits for nothing by its place, since its author has said what it needs.
    Free(Box<Order>),
}

/// A box that is in no other, and the order of it and those inside it: each after its children.
type Unit = (usize, Order);

pub(super) struct Orderer<'a> {
    pub(super) outline: &'a Outline<'a>,
    pub(super) needs: &'a [Needs],
    pub(super) rules: &'a Rules,
}

impl Orderer<'_> {
    pub(super) fn order(&self, page: &Page, phases: &Phases, findings: &mut Vec<Finding>) -> Order {
        let in_file_order = || self.steps(self.units(), 0);
        match self.rules.ordering {
            Ordering::File => in_file_order(),
            Ordering::Waves => waves(page, self.outline, findings).unwrap_or_else(in_file_order),
            Ordering::Phases => self.phases(phases),
            Ordering::Sections => self.sections(page),
        }
    }

    fn units(&self) -> Vec<Unit> {
        let mut units = Vec::new();
        let (mut open, mut ended) = (Vec::<usize>::new(), Vec::new());
        let work = self.outline.items.iter().enumerate().filter(|(_, item)| item.is_work).map(Some);
        for next in work.chain([None]) {
            while let Some(item) = open.pop_if(|top| next.is_none_or(|(_, item)| item.parent != Some(*top))) {
                let is_free = self.needs[item].is_complete && !open.is_empty();
                ended.push(if is_free { Order::Free(Order::Box(item).into()) } else { Order::Box(item) });
                if open.is_empty() {
                    units.push((item, Order::InTurn(std::mem::take(&mut ended))));
                }
            }
            open.extend(next.map(|(position, _)| position));
        }
        units
    }

    /// File order, but for what is free of it. The `depth` outermost levels have been dealt with.
    fn steps(&self, units: Vec<Unit>, depth: usize) -> Order {
        let freed = |item: usize| {
            let line: Vec<usize> = with_ancestors(&self.outline.items, item).collect();
            line.into_iter()
                .rev()
                .enumerate()
                .skip(depth)
                .take(DEEPEST_FREED.saturating_sub(depth))
                .find(|(_, whole)| self.needs[*whole].is_complete)
        };
        let step = |(freed, units): (Option<(usize, usize)>, Vec<Unit>)| match freed {
            Some((depth, _)) => Order::Free(self.steps(units, depth + 1).into()),
            None => self.runs(units),
        };
        Order::InTurn(neighbours(units, freed).into_iter().map(step).collect())
    }

    /// File order, in which neighbours that are marked as parallel run together.
    fn runs(&self, units: Vec<Unit>) -> Order {
        let mut steps: Vec<Order> = Vec::new();
        let mut previous: Option<&Item<'_>> = None;
        for (item, order) in units.into_iter().map(|(item, order)| (&self.outline.items[item], order)) {
            let is_beside = |other: &Item<'_>| {
                let is_in_reach = self.rules.ordering == Ordering::Phases || other.parent == item.parent;
                let makes_it_pass = other.is_test_first && !item.is_test_first && item.is_open();
                other.label.is_parallel && is_in_reach && !makes_it_pass
            };
            match steps.last_mut() {
                Some(Order::Together(run))
                    if item.is_beside_previous || item.label.is_parallel && previous.is_some_and(is_beside) =>
                {
                    run.push(order);
                    previous = previous.filter(|other| other.is_test_first).or(Some(item));
                }
                _ => {
                    steps.push(Order::Together(vec![order]));
                    previous = Some(item);
                }
            }
        }
        Order::InTurn(steps)
    }

    /// Phases in turn, except that neighbouring stories run side by side.
    fn phases(&self, phases: &Phases) -> Order {
        let mut stages = Vec::new();
        let mut stories: Vec<Order> = Vec::new();
        let mut previous = None;
        for (phase, units) in neighbours(self.units(), |item| with_ancestors(&self.outline.items, item).skip(1).last())
        {
            let story = phase.and_then(|phase| phases.stories.get(&phase));
            let order = self.steps(units, usize::from(story.is_some()));
            match stories.last_mut() {
                _ if story.is_none() => stages.extend([Order::Together(std::mem::take(&mut stories)), order]),
                Some(Order::InTurn(same_story)) if story == previous => same_story.push(order),
                _ => stories.push(Order::InTurn(vec![order])),
            }
            previous = story;
        }
        stages.push(Order::Together(stories));
        Order::InTurn(stages)
    }

    /// Numbered sections in turn, and every other section beside them.
    fn sections(&self, page: &Page) -> Order {
        // Beside tasks that are headings, a list of boxes is a preparation or a final check.
        if self.outline.items.iter().any(|item| item.is_work && item.mark.is_none()) {
            return self.steps(self.units(), 0);
        }
        let numbered = page.headings.iter().filter(|heading| is_numbered(&heading.text, self.rules));
        let mut numbered: HashSet<usize> = numbered.map(|heading| heading.line).collect();
        // One alone is no sequence, and says nothing about the sections in it.
        if numbered.len() == 1 {
            numbered.clear();
        }
        let lane = |item: usize| {
            let item = &self.outline.items[item];
            let is_in_turn = item.headings.iter().any(|heading| numbered.contains(&heading.line));
            (!is_in_turn).then_some(item.parent)
        };
        let (numbered, others): (Vec<Unit>, Vec<Unit>) =
            self.units().into_iter().partition(|(item, _)| lane(*item).is_none());
        let lanes = neighbours(others, lane).into_iter().map(|(_, units)| units).chain([numbered]);
        Order::Together(lanes.map(|units| self.steps(units, 0)).collect())
    }
}

/// Whether a heading is one of a sequence: `2. Fares`, `v2`, `M2` or `Week 2`.
fn is_numbered(heading: &str, rules: &Rules) -> bool {
    let mut words = heading.trim_start_matches(|c: char| !c.is_alphanumeric()).split([' ', ':']);
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let opens_with_number = first.trim_start_matches(['v', 'V', 'M']).starts_with(|c: char| c.is_ascii_digit());
    let is_counted = second.len() == 1 || second.contains(|c: char| c.is_ascii_digit());
    opens_with_number
        || Label::parse(heading, rules).number.is_some()
        || is_counted && vocabulary::has(NUMBERED_SECTIONS, first)
}

/// Nesting in real plans is shallow, and this bounds the recursion.
const DEEPEST_FREED: usize = 8;

/// `units` in runs that have the same `key`.
fn neighbours<K: PartialEq>(units: Vec<Unit>, key: impl Fn(usize) -> K) -> Vec<(K, Vec<Unit>)> {
    let mut runs: Vec<(K, Vec<Unit>)> = Vec::new();
    for unit in units {
        let key = key(unit.0);
        match runs.last_mut() {
            Some((last, units)) if *last == key => units.push(unit),
            _ => runs.push((key, vec![unit])),
        }
    }
    runs
}

/// The order that Kiro's `{"waves": …}` gives. A box that is in no wave follows every box above it.
fn waves(page: &Page, outline: &Outline<'_>, findings: &mut Vec<Finding>) -> Option<Order> {
    let fence = page.fences.iter().find(|fence| page.lines((*fence).clone()).contains("\"waves\""))?;
    let json = serde_json::from_str::<Value>(page.lines(fence.start + 1..fence.end - 1)).unwrap_or_default();
    let mut wave_of = HashMap::new();
    for (wave, number) in json["waves"].as_array().into_iter().flatten().zip(0_usize..) {
        for task in wave.get("tasks").unwrap_or(wave).as_array().into_iter().flatten() {
            let id = task.as_str().map_or_else(|| task.to_string(), String::from);
            if let Some(item) = outline.by_number.get(id.trim_end_matches('.')) {
                wave_of.entry(*item).or_insert(number);
            }
        }
    }
    if wave_of.is_empty() {
        let message = "these waves are not JSON that lists this file's tasks, so the tasks go in file order";
        findings.push(page.finding(Class::WrongShape, fence.start, message));
        return None;
    }
    // Each wave, and then what is in none, after a place for what comes before them all.
    let mut steps = Vec::from_iter((0..=wave_of.values().max()? + 1).map(|_| (Vec::new(), Vec::new())));
    let mut latest = 0;
    for (position, item) in outline.items.iter().enumerate() {
        // The subtasks of a task that a wave lists go in turn.
        let listed = with_ancestors(&outline.items, position);
        let listed = listed.filter(|_| item.is_work).find_map(|it| Some((it, *wave_of.get(&it)? + 1)));
        match listed {
            _ if !item.is_work => {}
            Some((owner, wave)) => {
                let lanes: &mut Vec<(usize, Vec<Order>)> = &mut steps[wave].0;
                match lanes.last_mut().filter(|(last, _)| *last == owner) {
                    Some((_, lane)) => lane.push(Order::Box(position)),
                    None => lanes.push((owner, vec![Order::Box(position)])),
                }
                latest = latest.max(wave);
            }
            None => steps[latest].1.push(Order::Box(position)),
        }
    }
    let steps = steps.into_iter().flat_map(|(lanes, rest)| {
        [Order::Together(lanes.into_iter().map(|(_, lane)| Order::InTurn(lane)).collect()), Order::InTurn(rest)]
    });
    Some(Order::InTurn(steps.collect()))
}
