//! Hashes decide what is fresh, and queries heal what is not.

use std::fs;
use std::io::Write;

use project_state_base::Digest;
use serde_json::{Value, json};

use crate::support::{HEALTHY, LATEST, LEDGER, MAP, Project};

#[test]
fn an_edit_that_keeps_size_and_mtime_is_seen() {
    let project = Project::with_map(HEALTHY);
    let row = |stage: &str| format!("| WP-1 | a | {stage} | 0 | |");
    project.write(LEDGER, row("INTEGRATED"));
    project.json("reconcile --promote");
    let (latest, before) = (project.read(LATEST), fs::metadata(project.path(LEDGER)).unwrap());

    for (stage, expected) in [("DOCUMENTED", "component://b"), ("SCAFFOLDED", "component://a")].repeat(2) {
        let mut file = project.open(LEDGER);
        file.write_all(row(stage).as_bytes()).unwrap();
        file.set_modified(before.modified().unwrap()).unwrap();
        assert_eq!(file.metadata().unwrap().len(), before.len());
        assert_eq!(project.buildable(), [expected]);
    }
    assert_eq!(project.read(LATEST), latest, "a query never promotes");
}

#[test]
fn without_self_heal_a_stale_projection_is_refused_with_what_changed() {
    let project = Project::with_map(HEALTHY);
    let ask = || project.run("query orphans --no-self-heal");
    ask().refuses("STALE_PROJECTION_HASH_MISMATCH");
    project.json("reconcile");
    ask().refuses("STALE_PROJECTION_HASH_MISMATCH").says("nothing has been promoted");
    project.json("promote");
    ask().exits(0);

    project.write("progress/flows.yaml", "flows: {}");
    let refusal = ask().refuses("STALE_PROJECTION_HASH_MISMATCH").says("progress/flows.yaml");
    assert!(!refusal.stderr.contains(MAP));
    project.json("reconcile --promote");
    project.remove("progress/flows.yaml");
    ask().refuses("STALE_PROJECTION_HASH_MISMATCH").says("progress/flows.yaml");
}

#[test]
fn reading_fresh_state_writes_nothing_and_needs_no_lock() {
    let project = Project::with_map(HEALTHY);
    let first = project.json("reconcile --promote");
    let _held = [".project-state/.promote.lock", ".project-state/.build.lock"].map(|lock| project.hold_lock(lock));
    let before = project.files();

    let mut again = project.json("reconcile --promote");
    again["elapsed_s"] = Value::Null;
    let expected = json!({
        "projection_id": first["projection_id"], "projection_generation": 1, "run_id": first["run_id"],
        "run_projection_path": null, "request_path": null, "idempotent_noop": true, "rebuilt": false,
        "promoted": false, "observations_emitted": 0, "elapsed_s": null,
    });
    assert_eq!(again, expected);
    assert_eq!(project.run("query orphans").exits(0).stderr, "");
    assert_eq!(project.files(), before);
}

#[test]
fn a_healed_query_leaves_a_run_that_others_reuse_and_git_does_not_see() {
    let project = Project::with_map(HEALTHY);
    project.git("init");
    let answer = project.json("query orphans");
    let after_healing = project.files();
    assert_eq!(project.json("query orphans"), answer);
    assert_eq!(project.files(), after_healing);
    assert_eq!(project.json("reconcile")["rebuilt"], false);
    assert_eq!(project.json("reconcile --force")["rebuilt"], true);
    assert!(!project.path(LATEST).exists());
    assert_eq!(project.git("status --porcelain"), "?? progress/\n");
}

#[test]
fn the_same_bytes_give_the_same_id_anywhere_and_from_memory() {
    let (stored, unwritable) = (Project::with_map(HEALTHY), Project::with_map(HEALTHY));
    unwritable.write(".project-state", "a file where the folder should be");
    let from_memory = unwritable.run("query orphans").exits(0).says("answered from memory");
    assert_eq!(from_memory.json(), stored.json("query orphans"));
    unwritable.run("reconcile").refuses("STORE_UNAVAILABLE");
}

#[test]
fn age_never_makes_a_projection_stale_but_another_projector_does() {
    let project = Project::with_map(HEALTHY);
    project.write(".forge/session.key", "secret\n");
    project.json("reconcile --promote");
    let long_ago = "2001-01-01".parse().unwrap();

    project.reseal(".forge/session.key", 7, long_ago, |_| {});
    project.json("query orphans --no-self-heal");
    project.reseal(".forge/session.key", 7, long_ago, |it| it["generated_by"] = "another-tool@1".into());
    project.run("query orphans --no-self-heal").refuses("STALE_PROJECTION_HASH_MISMATCH").says("another-tool@1");
    assert_eq!(project.json("reconcile --promote")["projection_generation"], 8);
}

#[test]
fn a_callers_hashes_are_checked_as_well_and_never_instead() {
    let project = Project::promoted();
    project.write(".forge/session-inputs.json", json!({"source_hashes": {MAP: Digest::of(HEALTHY)}}).to_string());
    assert_eq!(project.run("query orphans").exits(0).stderr, "");

    project.write(MAP, "components: [new]");
    let answer = project.run("query orphans").exits(0).says("warning[CALLER_HASHES_BEHIND]").json();
    assert_eq!(answer["orphans"][0]["uri"], "component://new");
}

#[test]
fn a_pinned_query_fails_once_the_ledgers_move() {
    let project = Project::promoted();
    let pinned = format!("query orphans --projection-id {:.12}", project.latest()["projection_id"].as_str().unwrap());
    project.json(&pinned);
    project.write(MAP, "components: [new]");
    project.run(&pinned).refuses("PROJECTION_ID_MISMATCH");
}
