//! The order of the phases: what the roadmap says each depends on, and otherwise that of their numbers.

use std::collections::{BTreeMap, BTreeSet};

use super::names::Number;
use super::phases::Phase;
use crate::declarations::{Reference, Relation};
use crate::model::{Class, Finding, Uri};

/// The words after which a clause names phases that are not needed.
const DISCLAIMERS: [&str; 6] = ["parallel", "independent", "independently", "alongside", "not", "before"];

pub(super) fn link(phases: &mut [Phase<'_>], findings: &mut Vec<Finding>) {
    let current = phases.iter().filter(|phase| !phase.is_stray);
    let uris: BTreeMap<Number, Uri> =
        current.map(|phase| (phase.number.clone(), phase.task.entity.uri.clone())).collect();
    // The open phases that no later one follows yet, and those that wait for a later one and so hold up none.
    let (mut unfollowed, mut postponed) = (Vec::<Uri>::new(), BTreeSet::<Number>::new());
    let mut earlier_open = BTreeMap::<Number, Uri>::new();
    for phase in phases.iter_mut().filter(|phase| !phase.is_stray && phase.task.is_open()) {
        let (own, task) = (&phase.number, &mut phase.task);
        let line = phase.entry.and_then(|entry| entry.depends_on);
        let origin = line.map_or_else(|| task.origin(), |line| line.origin());
        let refer = |relation, uri: &Uri| Reference::new(relation, uri.as_str(), origin.clone());
        let stated = line.and_then(|line| stated_needs(line.value(), &uris));
        if stated.is_none() {
            task.references.extend(unfollowed.drain(..).map(|uri| refer(Relation::Follows, &uri)));
        }
        for need in stated.iter().flatten().filter(|need| *need != own) {
            match uris.get(need) {
                Some(uri) => task.references.push(refer(Relation::Needs, uri)),
                // It was archived with its milestone.
                None if need < own => {}
                None => {
                    let message = format!("{} needs phase {need}, which the roadmap does not have", task.entity.uri);
                    findings.push(Finding::new(Class::UnresolvedReference, &task.entity.uri, origin.clone(), message));
                    task.entity.unresolved.push(format!("Phase {need}"));
                }
            }
            // When GSD inserts 2.1 as urgent, it leaves phase 3 depending on phase 2.
            let inserted = earlier_open.range(need..).take_while(|(number, _)| number.is_within(need));
            let inserted = inserted.filter(|(number, _)| *number != need && !own.is_within(need));
            task.references.extend(inserted.map(|(_, uri)| refer(Relation::Follows, uri)));
        }
        if stated.iter().flatten().any(|need| need > own || postponed.contains(need)) {
            postponed.insert(own.clone());
        } else {
            unfollowed.push(task.entity.uri.clone());
            earlier_open.insert(own.clone(), task.entity.uri.clone());
        }
    }
}

/// The phases that a `Depends on` line names. None if it has other words only, such as "all earlier work".
fn stated_needs(text: &str, known: &BTreeMap<Number, Uri>) -> Option<Vec<Number>> {
    let text = outside_brackets(text).to_lowercase().replace('–', "-").replace(" through ", "-");
    let is_gap = |c: char| !c.is_ascii_alphanumeric() && !".-".contains(c);
    if text
        .split(is_gap)
        .find(|word| !word.is_empty())
        .is_some_and(|word| ["nothing", "none"].contains(&word.trim_end_matches('.')))
    {
        return Some(Vec::new());
    }
    let mut needs = Vec::new();
    for clause in text.split([';', '—']) {
        let words = clause.split(is_gap).map(|word| word.trim_matches(['.', '-'])).filter(|word| !word.is_empty());
        // A number counts at the start or in a list after "phase", and not in "needs 3 servers".
        let mut is_in_list = true;
        for word in words.take_while(|word| !DISCLAIMERS.contains(word)) {
            let numbers = numbers_in(word.trim_start_matches("phase-"), known)
                .filter(|_| is_in_list || word.starts_with("phase-"));
            is_in_list = numbers.is_some() || word.starts_with("phase") || is_in_list && word == "and";
            needs.extend(numbers.into_iter().flatten());
        }
    }
    Some(needs).filter(|needs| !needs.is_empty())
}

/// The one phase that `word` is, or the known ones in its range. `2-01` is a phase of the second milestone.
fn numbers_in(word: &str, known: &BTreeMap<Number, Uri>) -> Option<Vec<Number>> {
    let whole = Number::parse(word)?;
    let Some((first, last)) =
        word.split_once('-').filter(|(_, last)| !(last.starts_with('0') && known.contains_key(&whole)))
    else {
        return Some(vec![whole]);
    };
    let (first, last) = (Number::parse(first)?, Number::parse(last)?);
    let between = known.range(&first..).map(|(number, _)| number).take_while(|number| **number < last);
    Some(between.chain([&last]).cloned().collect())
}

fn outside_brackets(text: &str) -> String {
    let mut depth = 0_usize;
    let is_outside = |c: &char| {
        depth += usize::from("(（".contains(*c));
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(")）".contains(*c)));
        is_outside
    };
    text.chars().filter(is_outside).collect()
}
