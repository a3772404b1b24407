//! What the binary hands out from a tracker, where that takes the disk, the clock or the caller.

use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::{BEADS, Project, each};

fn with_items(items: &[serde_json::Value]) -> Project {
    let project = Project::empty();
    project.write(BEADS, String::from_iter(items.iter().map(|item| format!("{item}\n"))));
    project
}

#[test]
fn an_agent_gets_its_own_work_first_and_never_anothers() {
    let project = with_items(&[
        json!({"id": "theirs", "priority": 0, "assignee": "worker-a"}),
        json!({"id": "free", "priority": 1}),
        json!({"id": "mine", "priority": 4, "assignee": "worker-b"}),
    ]);
    for expected in ["task://beads/mine", "task://beads/free"] {
        assert_eq!(project.json("claim next --agent worker-b --json")["uri"], expected);
    }
    project.run("claim next --agent worker-b").refuses("NOTHING_TO_CLAIM").says("assigned");
}

#[test]
fn a_deferral_that_has_passed_hides_nothing_and_stays_in_the_projection() {
    let deferred =
        |id: &str, until: &str| json!({"id": id, "updated_at": "2020-01-01T00:00:00Z", "defer_until": until});
    let project = with_items(&[deferred("past", "2020-01-02T00:00:00Z"), deferred("future", "2999-01-01T00:00:00Z")]);
    project.json("reconcile --promote");
    assert_eq!(each(&project.latest()["deferred"], "until"), ["2999-01-01T00:00:00Z", "2020-01-02T00:00:00Z"]);
    assert_eq!(project.buildable(), ["task://beads/past"]);
    assert_eq!(project.json("claim next --agent a --json")["uri"], "task://beads/past");
}

#[test]
fn a_database_without_an_export_is_never_taken_for_finished_work() {
    for file in [".beads/beads.db", ".beads/embeddeddolt/shop/.dolt/noms/manifest", ".beads/config.yaml"] {
        let project = Project::empty();
        project.write(file, "");
        project.run("query next_buildable").refuses("LEDGER_MISSING").says("bd export -o .beads/issues.jsonl");
        project.run("claim next --agent a").refuses("NOTHING_TO_CLAIM").says("export.auto");
        assert!(
            project.text("state").contains("bd export") && project.run("doctor").exits(1).stdout.contains("bd export")
        );
    }
}

#[test]
fn a_database_that_is_newer_than_its_export_is_said_wherever_work_is_offered() {
    let project = with_items(&[json!({"id": "a"})]);
    project.write(".beads/beads.db", "");
    let mentions = || ["state", "doctor"].map(|command| project.run(command).stdout.contains("newer than this export"));
    let set_time = |path: &str, seconds| {
        project.open(path).set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    };
    set_time(".beads/beads.db", 1000);
    assert_eq!(mentions(), [false, false]);
    set_time(BEADS, 900);
    assert_eq!(mentions(), [true, true]);
    for command in ["query next_buildable", "claim next --agent a", "claim next --agent a --resume"] {
        project.run(command).exits(0).says("EXPORT_BEHIND").says("bd export");
    }
}

#[test]
fn a_redirect_is_followed_by_a_relative_or_a_full_path_and_with_its_config() {
    let project = with_items(&[json!({"id": "stale"})]);
    project.write("../shared/.beads/issues.jsonl", json!({"id": "real", "status": "triaged"}).to_string());
    project.write("../shared/.beads/config.yaml", "status.custom: triaged:active");
    for target in ["../shared/.beads".into(), project.at("../shared/.beads").root] {
        project.write(".beads/redirect", target.to_str().unwrap());
        assert_eq!(project.buildable(), ["task://beads/real"]);
    }
    project.write(".beads/redirect", "../gone/.beads");
    project.run("query next_buildable").refuses("LEDGER_MISSING").says(".beads/redirect leads to ../gone/.beads");
}

#[test]
fn a_linked_worktree_has_the_main_checkouts_items_unless_it_has_a_database_of_its_own() {
    let main = with_items(&[json!({"id": "committed"})]);
    main.write(".beads/metadata.json", "{}");
    let main = main.in_git();
    main.git("worktree add ../desk");
    let desk = main.at("../desk");
    for id in ["first", "second"] {
        main.write(BEADS, json!({"id": id}).to_string());
        assert_eq!(desk.buildable(), [format!("task://beads/{id}")]);
    }
    assert_eq!(desk.json("reconcile")["projection_id"], main.json("reconcile")["projection_id"]);

    main.write(".beads/beads.db", "");
    main.open(BEADS).set_modified(SystemTime::UNIX_EPOCH).unwrap();
    desk.run("claim next --agent a").exits(0).says("EXPORT_BEHIND").says(main.root.to_str().unwrap());

    main.write("data/.beads/issues.jsonl", json!({"id": "redirected"}).to_string());
    main.write(".beads/redirect", "data/.beads");
    assert_eq!(desk.buildable(), ["task://beads/redirected"]);
    desk.write(".beads/beads.db", "");
    assert_eq!(desk.buildable(), ["task://beads/committed"]);
}
