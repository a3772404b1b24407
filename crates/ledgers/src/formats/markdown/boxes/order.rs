//! The order that each format gives a file's boxes.

use std::collections::HashMap;

use serde_json::Value;

use super::Dialect;
use super::item::{Item, with_ancestors};
use super::outline::Outline;
use crate::formats::markdown::page::Page;
use crate::model::{Class, Finding};

/// The phases that are no story, whatever their boxes are tagged with.
const SHARED_PHASES: [&str; 4] = ["setup", "foundational", "polish", "convergence"];

pub(super) enum Order {
    Box(usize),
    InTurn(Vec<Order>),
    Together(Vec<Order>),
}

impl Order {
    pub(super) fn of(page: &Page, outline: &Outline<'_>, dialect: Dialect, findings: &mut Vec<Finding>) -> Self {
        let items = &outline.items[..];
        match dialect {
            Dialect::SpecKit => phases(items),
            Dialect::Kiro => waves(page, outline, findings).unwrap_or_else(|| runs(items, units(items), true)),
            Dialect::OpenSpec | Dialect::Checklist => runs(items, units(items), true),
        }
    }
}

/// A box that is in no other, and the order of it and those inside it: each after its children.
type Unit = (usize, Order);

fn units(items: &[Item<'_>]) -> Vec<Unit> {
    let mut units = Vec::new();
    let (mut open, mut ended) = (Vec::<usize>::new(), Vec::new());
    let work = items.iter().enumerate().filter(|(_, item)| item.is_work).map(Some);
    for next in work.chain([None]) {
        while let Some(item) = open.pop_if(|top| next.is_none_or(|(_, item)| item.parent != Some(*top))) {
            ended.push(Order::Box(item));
            if open.is_empty() {
                units.push((item, Order::InTurn(std::mem::take(&mut ended))));
            }
        }
        open.extend(next.map(|(position, _)| position));
    }
    units
}

/// File order, in which neighbours that are marked as parallel run together.
fn runs(items: &[Item<'_>], units: Vec<Unit>, ends_with_parent: bool) -> Order {
    let mut steps: Vec<Order> = Vec::new();
    let mut previous: Option<&Item<'_>> = None;
    for (item, order) in units.into_iter().map(|(item, order)| (&items[item], order)) {
        let is_beside = |it: &Item<'_>| it.label.is_parallel && (!ends_with_parent || it.parent == item.parent);
        match steps.last_mut() {
            Some(Order::Together(run)) if item.label.is_parallel && previous.is_some_and(is_beside) => run.push(order),
            _ => steps.push(Order::Together(vec![order])),
        }
        previous = Some(item);
    }
    Order::InTurn(steps)
}

/// Phases in turn, except that neighbouring stories run side by side.
fn phases(items: &[Item<'_>]) -> Order {
    let mut phases: Vec<(Option<usize>, Vec<Unit>)> = Vec::new();
    for unit in units(items) {
        let phase = with_ancestors(items, unit.0).skip(1).last();
        match phases.last_mut() {
            Some((last, units)) if *last == phase => units.push(unit),
            _ => phases.push((phase, vec![unit])),
        }
    }
    let mut stages = Vec::new();
    let mut stories: Vec<Order> = Vec::new();
    let mut previous = None;
    for (phase, units) in phases {
        let story = phase.and_then(|phase| story_of(&items[phase], units.iter().map(|(item, _)| &items[*item])));
        let order = runs(items, units, false);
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

/// The number of the user story that a phase is, by its heading, or else by the tag that all its boxes have.
fn story_of<'a>(phase: &Item<'_>, boxes: impl Iterator<Item = &'a Item<'a>>) -> Option<u32> {
    let number = |text: &str| text.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    let heading = phase.label.text.to_lowercase();
    let name = heading.split_once(':').map_or(&*heading, |(_, name)| name).trim_start();
    if SHARED_PHASES.iter().any(|shared| name.starts_with(shared)) {
        return None;
    }
    let in_heading = heading.split_once("user story").and_then(|(_, rest)| number(rest));
    let mut tags = boxes.map(|item| item.label.tags.iter().find_map(|tag| number(tag.strip_prefix("US")?)));
    in_heading.or_else(|| tags.next()?.filter(|first| tags.all(|tag| tag.is_none_or(|tag| tag == *first))))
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
