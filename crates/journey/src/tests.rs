//! Random command sequences, with the contract checked after each step by plain reading of the JSON.

#![allow(clippy::print_stderr, reason = "a failure shows the commands that led to it")]

mod merge;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use project_state_base::Timestamp;
use serde_json::{Value, json};

use crate::catalog::Catalog;
use crate::change::{Edit, initial};
use crate::ids::HighestIds;
use crate::state::State;
use crate::words::*;
use crate::{Change, Control, Draft, FieldType, Framing, Kind, MemoryNote, SessionOptions, Step, Vocabulary, rules};

struct Generator {
    rng: Rng,
    /// Every id that was ever given out.
    ids: Vec<String>,
}

impl Generator {
    fn word<W: Vocabulary>(&mut self) -> W {
        *self.rng.choice(W::ALL).unwrap()
    }

    /// From few, so that records come to repeat contributions.
    fn text(&mut self) -> String {
        format!("remark {}", self.rng.u8(..12))
    }

    /// Mostly one with that prefix, sometimes any, and now and then one that does not exist.
    fn id(&mut self, prefix: &str) -> String {
        let prefix = if self.rng.u8(..8) == 0 { "" } else { prefix };
        let known: Vec<_> = self.ids.iter().filter(|id| id.starts_with(prefix)).collect();
        self.rng.choice(known).filter(|_| self.rng.u8(..20) > 0).map_or("E-900".into(), String::clone)
    }

    fn ids(&mut self, prefix: &str) -> Vec<String> {
        (0..self.rng.u8(..3)).map(|_| self.id(prefix)).collect()
    }

    fn draft(&mut self, kind: Kind, takes: fn(&mut Rng, bool) -> bool) -> Draft {
        let mut flags = Vec::new();
        for field in kind.fields().into_iter().filter(|field| field.holds != FieldType::Object) {
            let target =
                [("evidence_id", "E-"), ("assumption", "A-"), ("prototype_id", "PROTO"), ("experiment_id", "EXP")];
            let target = target.into_iter().chain([("participant_id", "P-"), ("study_id", "STUDY"), ("_id", "")]);
            let value = match (field.holds, target.clone().find(|(name, _)| field.name.contains(name))) {
                _ if !field.words.is_empty() => self.rng.choice(&field.words).unwrap().clone(),
                (_, Some((_, prefix))) => self.id(prefix),
                _ if field.name == "id" => self.id(kind.row().prefix),
                (FieldType::Integer | FieldType::Number, _) => self.rng.u8(..2).to_string(),
                (FieldType::Boolean, _) => self.rng.bool().to_string(),
                _ => self.text(),
            };
            let is_wanted =
                kind == Kind::Evidence && ["participant_id", "study_id", "source_refs"].contains(&&*field.name);
            if takes(&mut self.rng, field.is_required || is_wanted) {
                flags.push((field.name, value));
            }
        }
        Draft { flags, ..Draft::default() }
    }

    fn change(&mut self) -> Change {
        use Kind::*;
        let common = [Evidence, Evidence, Assumption, Pov, Idea, Insight, Prototype, Experiment, Observation, Decision];
        let kind = self.rng.choice(common).unwrap();
        let prefix = format!("{}-", kind.row().prefix);
        let session_id = self.ids.iter().rfind(|id| id.starts_with("PS-")).cloned().unwrap_or_default();
        let step = |step| Change::Participate { session_id, step };
        match self.rng.u8(..30) {
            0..9 => Change::Add { kind, draft: self.draft(kind, |rng, is_required| is_required || rng.u8(..8) == 0) },
            9..12 => Change::Update { id: self.id(&prefix), draft: self.draft(kind, |rng, _| rng.u8(..8) == 0) },
            12..15 => Change::Assumption {
                id: self.id("A-"),
                status: self.word(),
                evidence_ids: self.ids("E-"),
                experiment_ids: self.ids("EXP").into_iter().filter(|id| id.starts_with("EXP")).collect(),
                note: None,
            },
            15 | 16 => Change::Supersede { id: self.id(&prefix), by: self.id(&prefix), because: self.ids("") },
            17 => Change::Retire { id: self.id(&prefix), reason: self.text() },
            18 => Change::Mode { to: self.word(), reason: self.text(), evidence_ids: self.ids("E-") },
            19 => Change::Memory(MemoryNote {
                member: Member::MeiTanaka,
                kind: self.word(),
                statement: self.text(),
                confidence: None,
                evidence_ids: self.ids("E-"),
                changed_because: self.ids("E-"),
            }),
            20 => match self.rng.u8(..3) {
                0 => Change::Override { note: self.text() },
                1 => Change::Set(Framing { frame: Some(self.text()), ..Framing::default() }),
                _ => Change::ApplyGate,
            },
            21 => Change::StartSession(SessionOptions {
                activity: self.word(),
                mode: Involvement::Collaborate,
                facilitator_level: self.word(),
                round_id: Some("CR-001".into()),
                sealed_phase: self.word(),
            }),
            22 => step(Step::Add {
                kind: self.word(),
                content: self.text(),
                board_change: None,
                sealed_disposition: None,
            }),
            23 => {
                let action = if self.rng.bool() { Control::Undo } else { self.word() };
                let replacement = (action == Control::Undo && self.rng.bool()).then(|| self.text());
                step(Step::Control { action, contribution_id: None, replacement })
            }
            _ => step(match self.rng.u8(..7) {
                0 => Step::Mode { mode: self.word() },
                1 => Step::Level { facilitator_level: self.word(), change_reason: None, change_source: self.word() },
                2..4 => Step::Prompt {
                    prompt: self.text(),
                    purpose: Some(self.text()),
                    mindset: Some(self.text()),
                    example: Some(self.text()),
                },
                _ => Step::Guide {
                    request: self.word(),
                    response: self.text(),
                    term: None,
                    adaptation_reason: None,
                    adaptation_source: self.word(),
                },
            }),
        }
    }
}

/// A journey with a study and a person in it, so that human evidence is possible.
fn starting_state() -> State {
    let mut edit =
        Edit::new(initial("DC-1", "n", "p", None, Timestamp::now()).unwrap(), HighestIds::default(), Timestamp::now());
    let consent = json!({
        "version": "1", "ai_disclosure": "a", "purpose": "p", "duration_minutes": 5, "reviewers": "r",
        "deidentified_quotes": true, "retention": "r", "contact": "c",
    });
    let study = json!({
        "title": "t", "study_type": "HUMAN", "research_goal": "g", "topics_to_cover": ["t"], "solution_blackout": true,
        "stop_conditions": ["s"], "consent": consent,
    });
    let person = json!({"study_id": "STUDY-001", "participant_type": "HUMAN", "consent_status": "consented"});
    for (kind, fields) in [(Kind::Study, study), (Kind::Participant, person)] {
        edit.apply(&Change::Add {
            kind,
            draft: Draft { fields: serde_json::from_value(fields).unwrap(), flags: Vec::new() },
        })
        .unwrap();
    }
    edit.state
}

/// Every object with an id, at any depth but in the history.
fn records(state: &Value) -> BTreeMap<&str, &Value> {
    let (mut found, mut pending) = (BTreeMap::new(), Vec::from_iter(state.as_object().unwrap().values()));
    while let Some(value) = pending.pop() {
        if let Some(id) = value["id"].as_str().filter(|id| !id.starts_with("DC-")) {
            assert!(found.insert(id, value).is_none(), "{id} is there twice");
        }
        pending.extend(
            value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|it| it.values())),
        );
    }
    found
}

fn strings(value: &Value) -> Vec<&str> {
    value.as_array().map_or(Vec::from_iter(value.as_str()), |items| items.iter().filter_map(Value::as_str).collect())
}

fn check_step(before: &Value, after: &Value) {
    let grew = |path: &str| {
        after.pointer(path).unwrap().as_array().unwrap().starts_with(before.pointer(path).unwrap().as_array().unwrap())
    };
    assert_eq!(after["revision"], before["revision"].as_u64().unwrap() + 1);
    assert_eq!(after["history"].as_array().unwrap().len(), after["revision"]);
    assert!(grew("/history") && grew("/journey/transitions"));
    assert!(MemoryKind::ALL.iter().all(|list| grew(&format!("/council_memory/mei-tanaka/{list}"))));

    let (old, new) = (records(before), records(after));
    let words =
        ["claim", "statement", "user", "need", "insight", "concept", "hypothesis", "decision", "content", "provenance"];
    for (id, record) in &old {
        for field in words.iter().filter(|field| record[field].is_string()) {
            assert_eq!(new[id][field], record[field], "{id} was reworded");
        }
        assert!(strings(&record["evidence_ids"]).iter().all(|link| strings(&new[id]["evidence_ids"]).contains(link)));
        assert!(
            !["superseded", "retired", "SUPERSEDED"].contains(&record["status"].as_str().unwrap_or(""))
                || new[id] == *record
        );
    }
    let is_real = |id: &&str| {
        let provenance = new[id]["provenance"].as_str().unwrap_or("an experiment");
        !provenance.starts_with("SYNTHETIC") && !["DESIGN_COUNCIL", "ASSUMPTION", "UNKNOWN"].contains(&provenance)
    };
    for (id, record) in new.iter().filter(|(id, record)| old.get(*id) != Some(record)) {
        let links = record
            .as_object()
            .unwrap()
            .iter()
            .filter(|(key, _)| ["_id", "_ids", "_by"].iter().any(|it| key.ends_with(it)));
        for link in links.flat_map(|(_, value)| strings(value)) {
            assert!(new.contains_key(link), "{id} links to {link}");
        }
        let is_newly = |field: &str| old.get(id).is_none_or(|was| was[field] != record[field]);
        if is_newly("status")
            && id.starts_with("A-")
            && ["RESOLVED", "FALSIFIED"].contains(&record["status"].as_str().unwrap())
        {
            assert!(
                [&record["evidence_ids"], &record["experiment_ids"]]
                    .into_iter()
                    .flat_map(strings)
                    .any(|id| is_real(&id)),
                "{id}"
            );
        }
        if is_newly("claim") && record["provenance"].as_str().is_some_and(|it| it.contains("HUMAN")) {
            assert!(new.values().all(|other| other["content"] != record["claim"]), "{id} repeats a contribution");
        }
    }
}

#[test]
fn no_sequence_of_commands_breaks_the_contract() {
    let mut actions = BTreeSet::new();
    for seed in 0..10 {
        let mut generator = Generator { rng: Rng::with_seed(seed), ids: vec!["STUDY-001".into(), "P-001".into()] };
        let mut state = starting_state();
        for step in 0..200 {
            let (change, mut edit) =
                (generator.change(), Edit::new(state.clone(), HighestIds::default(), Timestamp::now()));
            let Ok(receipt) = edit.apply(&change) else { continue };
            eprintln!("seed {seed}, step {step}: {change:?}");
            let [before, after] = [&state, &edit.state].map(|state| serde_json::to_value(state.document()).unwrap());
            check_step(&before, &after);
            for id in records(&after).into_keys().filter(|id| !records(&before).contains_key(id)) {
                assert!(!generator.ids.iter().any(|spent| spent == id), "{id} was recycled");
                generator.ids.push(id.into());
            }
            let settled = after["history"].as_array().unwrap().last().unwrap().pointer("/details/changes/status/to");
            actions.extend([receipt.action].into_iter().chain(settled.and_then(Value::as_str).map(String::from)));
            state = edit.state;
        }
        assert_eq!(state.problems(), []);
        // Evidence can be withdrawn after it settled something, and a contribution can come after its like.
        let is_caused_later =
            |breach: &String| breach.contains("needs active evidence") || breach.contains("USER_PROVIDED material");
        let breaches = rules::audit(&Catalog::of(&state))
            .into_iter()
            .filter(|it| !is_caused_later(it) && !it.contains("participant"));
        assert_eq!(breaches.collect::<Vec<_>>(), [""; 0]);
    }
    let expected = "RESOLVED FALSIFIED EVIDENCE_ADDED EXPERIMENT_ADDED POV_UPDATED POV_SUPERSEDED IDEA_RETIRED \
                    PARTICIPATION_UNDO_SUPERSEDE PARTICIPATION_GUIDANCE_RECORDED BUILD_GATE_OVERRIDDEN";
    assert!(expected.split_whitespace().all(|action| actions.contains(action)), "too little was tried: {actions:?}");
}

#[test]
fn every_row_of_the_table_agrees_with_its_kinds_shape() {
    for kind in Kind::addable() {
        let (row, outline) = (kind.row(), kind.outline());
        assert!(!kind.fields().is_empty() && kind.plural().parse() == Ok(kind), "{kind}");
        if !kind.is_open() {
            assert!(row.headline.iter().chain(row.adjustable).all(|field| outline.has(field)), "{kind}");
            assert!(
                row.starts_as.iter().chain(&row.retires_as).all(|status| outline.takes("status", status)),
                "{kind}"
            );
        }
    }
}
