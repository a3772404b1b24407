//! The order within a phase. GSD runs a wave's plans together, and starts the next wave when all are finished.

use std::collections::{BTreeMap, HashMap};

use project_state_base::canonical::Json;
use serde::Deserialize;
use serde_json::json;

use crate::declarations::{Declared, Reference, Relation};
use crate::model::{Kind, Uri};

/// Between two waves that are both larger than this, one entity keeps the number of edges linear.
const MOST_DIRECT_WAITS: usize = 4;

#[derive(Deserialize)]
struct Stated {
    wave: Option<u32>,
}

/// Makes the open `plans` of the phase at `phase_position` wait for the wave before theirs. Gives the ends of large waves.
pub(super) fn order(plans: &mut [Declared], phase_position: i64) -> Vec<Declared> {
    let mut open: Vec<&mut Declared> = plans.iter_mut().filter(|plan| plan.is_open()).collect();
    let mut waves = BTreeMap::<i64, Vec<usize>>::new();
    for (position, wave) in waves_of(&open).into_iter().enumerate() {
        open[position].entity.rank = vec![0, phase_position, wave, position as i64];
        waves.entry(wave).or_default().push(position);
    }
    let mut ends = Vec::new();
    for ((wave, earlier), later) in waves.iter().zip(waves.values().skip(1)) {
        let mut awaited: Vec<Uri> = earlier.iter().map(|position| open[*position].entity.uri.clone()).collect();
        if earlier.len().min(later.len()) > MOST_DIRECT_WAITS
            && let Some(mut end) = end_of(*wave, open[earlier[0]])
        {
            follow(&mut end, &awaited);
            awaited = vec![end.entity.uri.clone()];
            ends.push(end);
        }
        later.iter().for_each(|position| follow(open[*position], &awaited));
    }
    ends
}

fn follow(task: &mut Declared, awaited: &[Uri]) {
    let origin = task.origin();
    task.references.extend(awaited.iter().map(|uri| Reference::new(Relation::Follows, uri.as_str(), origin.clone())));
}

/// An entity that stands for all of the `wave` that `member` is in.
fn end_of(wave: i64, member: &Declared) -> Option<Declared> {
    let (folder, _) = member.entity.uri.as_str().rsplit_once('/')?;
    let uri = Uri::known(&format!("{folder}/wave-{wave}"));
    let mut end = Declared::bare(Kind::Task, uri, member.origin(), Json::of(&json!({})).ok()?).ok()?;
    end.entity.title = Some(format!("The plans of wave {wave}"));
    end.entity.descriptive = true;
    end.references.extend(member.references.iter().find(|reference| reference.relation == Relation::ChildOf).cloned());
    Some(end)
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
