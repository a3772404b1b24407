//! Two random branches of one journey, merged and compared with plain reading of the JSON.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use project_state_base::{Code, Result, Timestamp};
use serde_json::Value;

use super::{Generator, records, starting_state};
use crate::change::Edit;
use crate::change::merge::{Merge, Revision, Sides, noted_origin};
use crate::ids::HighestIds;
use crate::state::State;

fn value(state: &State) -> Value {
    serde_json::to_value(state.document()).unwrap()
}

/// `start`, and the state after each of `length` random commands.
fn branch(start: &State, seed: u64, length: usize) -> Vec<State> {
    let mut generator = Generator { rng: Rng::with_seed(seed), ids: Vec::new() };
    let mut states = vec![start.clone()];
    while states.len() <= length {
        let last = states.last().unwrap();
        generator.ids = records(&value(last)).into_keys().map(String::from).collect();
        let mut edit = Edit::new(last.clone(), HighestIds::default(), Timestamp::now());
        if (0..20).any(|_| {
            let mut attempt = edit.clone();
            attempt.apply(&generator.change()).map(|_| edit = attempt).is_ok()
        }) {
            states.push(edit.state);
        }
    }
    states
}

fn merge(ours: &[State], theirs: &[State]) -> Result<Merge> {
    let revision = |state: &State| Revision {
        number: state.revision().unwrap(),
        origin: noted_origin(state.events().last().unwrap())
            .map_or_else(|| state.document().digest().unwrap().to_string(), String::from),
        state: state.clone(),
        is_stand_in: false,
    };
    let [ours, theirs] = [ours, theirs].map(|states| Vec::from_iter(states.iter().map(revision)));
    Sides { ours: &ours, theirs: &theirs, unwanted: BTreeSet::new() }.merge(HighestIds::default(), Timestamp::now())
}

/// Replaces ids wherever they stand in the text of `record`.
fn with_ids(record: &Value, renamed: &BTreeMap<String, String>) -> Value {
    let rename = |piece: &str| {
        let (word, end) = piece.split_at(piece.trim_end_matches(['"', ' ']).len());
        format!("{}{end}", renamed.get(word).map_or(word, String::as_str))
    };
    serde_json::from_str(&record.to_string().split_inclusive(['"', ' ']).map(rename).collect::<String>()).unwrap()
}

#[test]
fn a_merge_keeps_every_record_of_both_sides_once_or_names_what_both_changed() {
    let (mut merged, mut refused) = (0, 0);
    for seed in 0..30 {
        eprintln!("seed {seed}");
        let base = branch(&starting_state(), seed, 10).pop().unwrap();
        let (ours, theirs) = (branch(&base, 100 + seed, 6), branch(&base, 200 + seed, 6));
        let [before, mine, yours] = [&base, &ours[6], &theirs[6]].map(value);
        let [old, our_records, their_records] = [&before, &mine, &yours].map(records);
        let both_changed = old.iter().find(|(id, was)| {
            let (mine, yours) = (our_records[*id], their_records[*id]);
            mine != **was && yours != **was && mine != yours
        });
        let Merge { revisions, renamed, .. } = match merge(&ours, &theirs) {
            Ok(merge) => merge,
            Err(error) => {
                assert!(
                    error.code == Code::JourneyConflict && error.message.starts_with("both sides changed"),
                    "{error}"
                );
                refused += 1;
                continue;
            }
        };
        assert_eq!(both_changed, None);
        merged += 1;

        let result = Vec::from_iter(ours.iter().cloned().chain(revisions.into_iter().map(|(_, state)| state)));
        let after = value(result.last().unwrap());
        let mut expected: BTreeMap<&str, Value> = our_records.iter().map(|(id, it)| (*id, (*it).clone())).collect();
        for (id, record) in their_records.iter().filter(|(id, record)| old.get(*id) != Some(record)) {
            expected.insert(renamed.get(*id).map_or(*id, String::as_str), with_ids(record, &renamed));
        }
        assert_eq!(records(&after), expected.iter().map(|(id, record)| (*id, record)).collect());
        assert!(result.iter().all(|state| state.problems().is_empty()));
        assert!(merge(&result, &theirs).unwrap().revisions.is_empty(), "their revisions were taken twice");
    }
    assert!(merged >= 10 && refused >= 3, "{merged} merged, {refused} refused");
}
