//! The order within a phase. GSD runs a wave's plans together, and starts the next wave when all are finished.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use crate::declarations::{Declared, Reference, Relation};
use crate::model::Uri;

#[derive(Deserialize)]
struct Stated {
    wave: Option<u32>,
}

/// Makes the open `plans` of the phase at `phase_position` wait for the wave before theirs, which is one of `groups`.
pub(super) fn order(plans: &mut [Declared], phase_position: i64, groups: &mut HashMap<Uri, Vec<Uri>>) {
    let mut open: Vec<&mut Declared> = plans.iter_mut().filter(|plan| plan.is_open()).collect();
    let mut waves = BTreeMap::<i64, Vec<usize>>::new();
    for (position, wave) in waves_of(&open).into_iter().enumerate() {
        open[position].entity.rank = vec![0, phase_position, wave, position as i64];
        waves.entry(wave).or_default().push(position);
    }
    for ((wave, earlier), later) in waves.iter().zip(waves.values().skip(1)) {
        let members: Vec<Uri> = earlier.iter().map(|position| open[*position].entity.uri.clone()).collect();
        let folder = members[0].as_str().rsplit_once('/').unwrap_or_default().0;
        let group = Uri::known(&format!("{folder}/wave-{wave}"));
        for position in later {
            let reference = Reference::new(Relation::Follows, group.as_str(), open[*position].origin());
            open[*position].references.push(reference);
        }
        groups.insert(group, members);
    }
}

/// Each plan's stated wave, or a later one if what it needs is not before that. A plan without one comes after those before it.
fn waves_of(plans: &[&mut Declared]) -> Vec<i64> {
    let (mut waves, mut latest) = (Vec::new(), 0);
    for plan in plans {
        let stated = plan.entity.detail.read::<Stated>().and_then(|stated| stated.wave);
        let wave = stated.map_or(latest + 1, i64::from);
        latest = latest.max(wave);
        waves.push(wave);
    }
    let positions: HashMap<&str, usize> = plans.iter().map(|plan| plan.entity.uri.as_str()).zip(0..).collect();
    let (mut needed_by, mut unplaced_needs) = (vec![Vec::new(); plans.len()], vec![0; plans.len()]);
    for (position, plan) in plans.iter().enumerate() {
        for need in plan.references.iter().filter_map(|reference| positions.get(reference.target.as_str())) {
            needed_by[*need].push(position);
            unplaced_needs[position] += 1;
        }
    }
    // Plans that need each other are never placed. The linker reports them.
    let mut placed: Vec<usize> = (0..plans.len()).filter(|position| unplaced_needs[*position] == 0).collect();
    while let Some(need) = placed.pop() {
        for &position in &needed_by[need] {
            waves[position] = waves[position].max(waves[need] + 1);
            unplaced_needs[position] -= 1;
            placed.extend((unplaced_needs[position] == 0).then_some(position));
        }
    }
    waves
}
