//! Races, crashes, edits by hand, and files that the other tool wrote.

use std::collections::BTreeSet;
use std::thread;

use serde_json::{Value, json};

use super::inquiry::{STUDY, draft};
use super::{STATE, snapshot};
use crate::support::{Fault, Project, each, rounds};

#[test]
fn eight_processes_lose_no_write_and_repeat_no_id() {
    let project = Project::with_journey();
    let turns = rounds(5, 25);
    let write = |writer: usize| {
        let add =
            |turn| project.did(&format!("add need --statement {writer}.{turn}"))["id"].as_str().unwrap().to_owned();
        (0..turns).map(add).collect::<Vec<_>>()
    };
    let ids: BTreeSet<String> = thread::scope(|scope| {
        let writers: Vec<_> = (0..8).map(|writer| scope.spawn(move || write(writer))).collect();
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    let statements: BTreeSet<_> =
        each(&project.state()["needs"], "statement").iter().map(ToString::to_string).collect();
    assert_eq!((ids.len(), statements.len()), (8 * turns, 8 * turns));
    let revisions = 8 * turns + 1;
    assert_eq!(
        project.did("verify"),
        json!({"ok": true, "revision": revisions, "snapshots": revisions, "sealed": revisions, "problems": []})
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_failure_or_a_crash_at_every_step_is_all_or_nothing() {
    let template = Project::with_journey();
    template.add("internal-study", &draft("internal-study"));
    for mode in ["fail", "kill"] {
        let mut outcomes = BTreeSet::new();
        for at in 1.. {
            let project = Project::copy_of(&template.root);
            let (outcome, call) =
                project.run_with(Fault { mode, path: "the projèct", at }, "journey update STUDY-001 --status ACTIVE");
            let Some(call) = call else { break };
            let is_stored = project.state()["revision"] == 3;
            assert!(mode == "kill" || is_stored == (outcome.code == Some(0)), "{call}: {outcome}");
            assert_eq!(project.journey("verify --json").json()["problems"], json!([]), "{mode} at {call}");
            assert_eq!(project.record("STUDY-001")["status"] == "ACTIVE", is_stored, "{mode} at {call}");
            project.journey("add need --statement next").exits(0);
            assert_eq!(project.read(STUDY).contains("ACTIVE"), is_stored, "{mode} at {call}");
            project.did("verify");
            outcomes.insert(is_stored);
        }
        assert_eq!(outcomes.len(), 2, "faults must fall on both sides of the commit");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_write_by_a_program_that_takes_no_lock_is_not_overwritten() {
    let project = Project::with_journey();
    let meanwhile = || project.edit(STATE, "Ferry", "Renamed");
    project.run_paused_at("rev-000002", "journey add need --statement s", meanwhile).exits(75);
    assert!(project.read(STATE).contains("Renamed") && !project.path(snapshot(2)).exists());
}

#[test]
fn a_lost_file_is_made_again_on_request_and_history_is_never_written_over() {
    let project = Project::with_journey();
    ["a", "b"].iter().for_each(|text| drop(project.did(&format!("add need --statement {text}"))));
    let whole = project.files();
    project.remove(snapshot(3));
    project.warns("show", "the snapshot of revision 3 is missing");
    assert_eq!(project.did("repair")["restored"], json!([snapshot(3)]));
    project.remove(STATE);
    project.wont("show", "journey repair");
    assert_eq!(project.did("repair")["restored"], json!([STATE]));
    assert!(project.files() == whole);

    project.write(STATE, project.read(snapshot(1)));
    project.wont("add need --statement c", "the snapshots go up to 3");
    project.write(STATE, project.read(snapshot(1)).replace("\"UNKNOWN\"", "\"unknown\""));
    project.wont("add need --statement c", "the snapshots go up to 3");
    project.write(STATE, project.read(snapshot(2)).replace("Ferry", "Edited"));
    project.wont("add need --statement c", "the snapshots go up to 3");
    project.remove(STATE);
    project.wont("init --name n --prompt p", "its history is here");
}

#[test]
fn finishing_a_mutation_keeps_an_edit_that_was_made_since_the_crash() {
    let project = Project::with_journey();
    project.add("internal-study", &draft("internal-study"));
    project.remove(snapshot(2));
    project.edit(STUDY, "DRAFT", "ACTIVE");
    let edited = project.read(STUDY);
    assert_eq!(project.read(project.did("repair")["set_aside"][0].as_str().unwrap()), edited);
    project.did("verify");
}

#[test]
fn snapshots_in_other_spellings_read_the_same_and_still_verify() {
    let project = Project::with_journey();
    ["a", "b"]
        .iter()
        .for_each(|it| drop(project.did(&format!("add-assumption --statement {it} --risk HIGH --importance LOW"))));
    let answers =
        || ["show --revision 2", "burndown", "diff 1 3"].map(|command| project.journey(command).exits(0).stdout);
    let clean = answers();
    project.remove(".design-council/seals.jsonl");
    for path in (1..=3).map(snapshot).chain([STATE.into()]) {
        let text = project.read(&path).replace("OPEN_HIGH_RISK", "open_high_risk");
        let began = serde_json::from_str::<Value>(&text).unwrap()["history"][0]["at"].as_str().unwrap().to_owned();
        project.write(&path, text.replace(&began, &began.replace('T', " ")));
    }
    assert_eq!(answers(), clean);
    project.journey("add need --statement s").exits(0).says("ADJUSTED");
    project.journey("verify").exits(0);
}

#[test]
fn an_id_is_not_recycled_when_its_record_is_removed_by_hand() {
    for is_sealed in [true, false] {
        let project = Project::with_journey();
        project.did("add-assumption --statement s --risk HIGH --importance LOW");
        // No event names a debt, or a record that was put in by hand.
        project.edit_state(|state| state["needs"] = json!([{"id": "N-999"}]));
        project.did("override --note n");
        project.edit_state(|state| {
            ["assumptions", "design_debt", "needs"].iter().for_each(|list| state[list] = json!([]))
        });
        if !is_sealed {
            project.remove(".design-council/seals.jsonl");
        }
        assert_eq!(project.did("add-assumption --statement s --risk HIGH --importance LOW")["id"], "A-002");
        assert_eq!(project.did("override --note n")["other_ids"], json!(["DD-002"]));
        project.wont("add need --id N-999 --statement s", "never used again");
        assert_eq!(project.did("add need --statement s")["id"], "N-1000");
    }
}

#[test]
fn an_older_state_with_open_content_and_breaches_opens_whole() {
    let project = Project::with_journey();
    project.edit_state(|state| {
        let without = |object: &mut serde_json::Value, keys: &[&str]| {
            object.as_object_mut().unwrap().retain(|key, _| !keys.contains(&&**key))
        };
        without(state, &["visual_artifacts", "participation_sessions"]);
        without(&mut state["journey"], &["starting_point", "starting_point_basis", "current_decision"]);
        without(&mut state["classification"], &["process_view"]);
        state["stakeholders"] = json!([{"role": "Purser", "odd": "ODD"}]);
        state["needs"] = json!([{"id": "N-001", "evidence_ids": ["E-007"]}, {"id": "N-001"}]);
        state["history"][0]["at"] = "2026-05-04T09:30:00.123456789012+01:00".into();
        state["journey"]["cycle"] = json!(1.0);
    });
    let odd = r#"{"z":1.10,"a":[123456789012345678901234567890,1e400],"b":null,"s":"\ud800"}"#;
    project.write(STATE, format!("\u{feff}{}", project.read(STATE).replace("\"ODD\"", odd).replace('\n', "\r\n")));
    project.write(".design-council/.project.json.x1.tmp", "left by a crash");
    project.remove(".design-council/inquiry");

    let validation = project.did("validate");
    assert_eq!((&validation["valid"], validation["warnings"].as_array().unwrap().len()), (&true.into(), 2));
    project.journey("show").exits(0).says("warning[CONTRACT_BREACH]");
    project.wont("retire N-001 --reason r", "need:1 or need:2");
    for change in [
        "retire need:1 --reason r",
        "update stakeholder:1 --stake Tills",
        "view --mode COMPACT",
        "participate-start --activity POV_HMW",
    ] {
        project.did(change);
    }
    assert_eq!(project.did("add-evidence --claim c --provenance UNKNOWN --confidence 0 --strength 0")["id"], "E-008");
    let text = project.read(STATE);
    assert!(
        text.starts_with('{') && text.replace([' ', '\n'], "").contains(odd) && text.contains(".123456789012+01:00"),
        "{text}"
    );
    assert!(project.path(".design-council/.project.json.x1.tmp").exists());
}

#[test]
fn an_invalid_state_is_shown_and_explained_but_not_written() {
    let project = Project::example();
    project.edit_state(|state| {
        state["extra"] = 1.into();
        state["evidence"][1]["confidence"] = 2.into();
        state["ideas"][0]["status"] = "RETIRED".into();
        state["povs"][1]["statement"] = serde_json::Value::Null;
    });
    let errors = project.journey("validate").exits(1).json()["errors"].to_string();
    for place in ["evidence[1].confidence", "ideas[0].status", "povs[1].statement"] {
        assert!(errors.contains(place), "{errors}");
    }
    project.journey("show").exits(0).says("warning[JOURNEY_INVALID]");
    project.wont("view --mode COMPACT", "project.json: `evidence[1].confidence`");
    project.edit(STATE, "\"schema_version\": \"1.0.0\"", "\"schema_version\": \"1.1.0\"");
    project.wont("view --mode COMPACT", "NEWER_FORMAT");
    project.write(STATE, "{\n<<<<<<< ours\n");
    assert_eq!(project.journey("validate").exits(1).says("project.json:2:1").json()["valid"], false);

    let none = Project::empty();
    ["show", "view --mode COMPACT", "validate", "export"]
        .iter()
        .for_each(|command| none.wont(command, "JOURNEY_NOT_FOUND"));
    assert!(!none.path(".design-council").exists());
}
