//! What is reported, and that reporting can hurt nothing.

use std::os::unix::fs::symlink;

use crate::schemas;
use crate::support::{ACTIVE, BROKEN, Fault, HEALTHY, MAP, Outcome, Project, files_under};

const EVENTS: &str = ".process-observations/events.jsonl";

/// The promoted projection is fresh, whatever its run reported.
#[track_caller]
fn assert_settled(project: &Project) {
    project.json("query orphans --no-self-heal");
    let again = project.json("reconcile");
    assert_eq!((&again["idempotent_noop"], &again["observations_emitted"]), (&true.into(), &0.into()));
}

#[test]
fn each_class_is_reported_then_resolved_and_the_run_stays_fresh() {
    let project = Project::with_map("components: [{id: a, dependencies: [a, ghost, 'token://ink']}]");
    let mut slow = project.command("reconcile --promote");
    slow.env("PROJECT_STATE_SLOW_RECONCILE_S", "0").env("FORGE_SESSION_ID", "night-shift");
    assert_eq!(Outcome::of(&mut slow).exits(0).json()["observations_emitted"], 4);
    let classes =
        ["external_tool_slow degraded", "flow_gap blocking", "schema_mismatch warning", "schema_mismatch blocking"];
    assert_eq!(project.observations(), classes.map(|class| format!("{class} open")));
    assert_eq!(project.latest()["observations_summary"]["unresolved_blocking"], 2);
    assert_eq!(project.read(".process-observations/.gitignore"), "*\n");
    assert_settled(&project);

    project.write(MAP, HEALTHY);
    project.json("reconcile --promote");
    assert_eq!(project.observations(), classes.map(|class| format!("{class} resolved")));
    assert_settled(&project);
    let session = |line| schemas::parse("observation-event", line)["session_id"].clone();
    assert_eq!(project.read(EVENTS).lines().map(session).collect::<Vec<_>>(), ["night-shift"; 4]);
}

#[test]
fn a_healthy_build_removes_what_was_resolved_long_ago() {
    let project = Project::with_map(HEALTHY);
    let entry = "{category: flow_gap, severity: blocking, status: resolved, last_seen: '2020-01-01T00:00:00Z'}";
    let keys = ["flow_gap:project-state:unresolved-reference-1", "flow_gap:another-tool:unresolved-reference-1"];
    project.write(ACTIVE, format!("observations: {{'{}': {entry}, '{}': {entry}}}", keys[0], keys[1]));
    project.json("reconcile --promote");
    assert_eq!(keys.map(|key| project.read(ACTIVE).contains(key)), [false, true]);
    assert_settled(&project);
}

#[test]
fn a_missing_map_is_reported() {
    let project = Project::empty();
    project.run("reconcile --project-root .").refuses("LEDGER_MISSING");
    assert_eq!(project.observations(), ["schema_mismatch blocking open"]);
    project.write(MAP, HEALTHY);
    project.json("reconcile");
    assert_eq!(project.observations(), ["schema_mismatch blocking resolved"]);
}

#[test]
fn a_reused_run_reports_nothing_but_queries_still_mention_its_findings() {
    let project = Project::with_map(BROKEN);
    project.run("query orphans").exits(0).says("contract-map.yaml:3: component://b needs `ghost`");
    let reported = (project.read(ACTIVE), project.read(EVENTS));
    project.run("query orphans").exits(0).says("1 finding(s), 1 blocking");
    assert_eq!(project.run("query orphans --log-level error").stderr, "");
    assert_eq!(project.json("reconcile --promote")["observations_emitted"], 0);
    assert_eq!((project.read(ACTIVE), project.read(EVENTS)), reported);
}

#[test]
fn a_held_lock_fails_open() {
    let project = Project::with_map(BROKEN);
    let _held = project.hold_lock(".process-observations/.write.lock");
    project.run("reconcile --promote").exits(0).says("warning[OBSERVER_FAILED]");
    assert!(project.path(EVENTS).exists() && !project.path(ACTIVE).exists());
    assert_settled(&project);
}

#[test]
fn an_unparsable_active_file_fails_open_and_is_left_alone() {
    let project = Project::with_map(BROKEN);
    project.write(ACTIVE, "observations: {half");
    project.run("reconcile --promote").exits(0).says("warning[OBSERVER_FAILED]").says("active.yaml:");
    assert_eq!(project.read(ACTIVE), "observations: {half");
    assert_settled(&project);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_full_or_stuck_disk_fails_open() {
    for (mode, path) in [("fail", ".process-observations"), ("pause", "active.yaml")] {
        let project = Project::with_map(BROKEN);
        let (outcome, call) = project.run_with(Fault { mode, path, at: 0 }, "reconcile --promote");
        outcome.exits(0).says("warning[OBSERVER_FAILED]");
        assert!(call.is_some() && !project.path(ACTIVE).exists());
        assert_settled(&project);

        project.json("reconcile --force");
        assert_eq!(project.read(".process-observations/.gitignore"), "*\n");
    }
}

#[test]
fn nothing_is_written_outside_the_project() {
    let (project, outside) = (Project::with_map(BROKEN), tempfile::tempdir().unwrap());
    let homed = || {
        Outcome::of(
            project.command("reconcile --force").envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, outside.path()))),
        )
    };
    assert_eq!(homed().json()["observations_emitted"], 1);
    project.remove(".process-observations");
    symlink(outside.path(), project.path(".process-observations")).unwrap();
    homed().exits(0).says("leads out of the project");
    assert_eq!(files_under(outside.path()), []);
}
