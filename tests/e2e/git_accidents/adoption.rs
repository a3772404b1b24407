//! `store adopt` on two stores that both have a history.

use serde_json::json;

use crate::support::{Fault, HEALTHY, Project, each, short_id};

const OTHER: &str = "--store ../other";

/// Both stores have a task `t-1`, checkpoints on main and on `idea`, and a live claim on `a`.
fn with_two_stores() -> Project {
    let project = Project::with_map(HEALTHY);
    for (side, store) in [("theirs", OTHER), ("ours", "")] {
        let run = |command: String| project.json(&format!("{command} --json {store}"));
        run(format!("task add first-of-{side}"));
        run(format!("task add second-of-{side} --blocked-by t-1"));
        let claim = short_id(&run(format!("claim create --agent {side} --task-id t-1")));
        run(format!("checkpoint create -m one --author-agent {side} --add-decision {side}-1 --summary {side}"));
        run(format!("checkpoint create -m two --author-agent {side} --add-decision {side}-2"));
        run(format!("checkpoint create -m aside --branch idea --add-decision {side}-aside"));
        run(format!("claim abandon {claim} --note note-of-{side}"));
        run(format!("claim create --agent {side} --uri a"));
        // As if it had been made in another clone, so that the stores do not know of each other.
        std::fs::remove_file(project.path(".project-state-store/chosen-store")).ok();
    }
    project
}

#[test]
fn all_that_stood_in_either_store_stands_afterwards() {
    let project = with_two_stores();
    let old = project.json(&format!("checkpoint show --json {OTHER}"));
    project.run("store adopt ../other").exits(0).says("t-1 is now t-3").says("held twice");
    project.text("verify");

    let decisions =
        |checkpoint: &str| project.json(&format!("checkpoint show --json {checkpoint}"))["decisions"].clone();
    assert_eq!(decisions(""), json!(["theirs-1", "theirs-2", "ours-1", "ours-2"]));
    assert_eq!(decisions(&short_id(&old)), old["decisions"]);
    assert_eq!(project.json("recall theirs-aside --json")["hits"][0]["stands"], true);
    let history = project.json("checkpoint list --branch main --json");
    assert_eq!(each(&history["checkpoints"], "number_on_branch"), [5, 4, 3, 2, 1]);

    assert_eq!(each(&project.json("claim list --json")["claims"], "agent"), ["theirs"]);
    assert_eq!(each(&project.json("task list --json")["tasks"], "blocked_by")[3], json!(["t-3"]));
    let order = project.json("claim create --agent next --task-id t-3 --json");
    assert_eq!(each(&order["attempts"], "last_note"), ["note-of-theirs"]);
    assert_eq!(each(&order["decisions"], "author"), ["theirs", "theirs"]);

    project.text(&format!("task add forwarded {OTHER}"));
    assert_eq!(project.task_texts().len(), 5);
    project.run("store adopt ../other").refuses("INPUT_INVALID").says("adopted already");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn after_a_kill_the_same_command_finishes_and_adds_nothing_twice() {
    for at in 1.. {
        let project = Project::empty();
        project.text(&format!("task add theirs {OTHER}"));
        project.text("task add ours");
        let (_, call) = project.run_with(Fault { mode: "kill", path: "/other/", at }, "store adopt ../other");
        project.text(&format!("task add late {OTHER}"));
        // It is refused if the killed command had finished its work.
        project.run("store adopt ../other");
        let mut texts = project.task_texts();
        texts.sort_by_key(ToString::to_string);
        assert_eq!(texts, ["late", "ours", "theirs"], "{call:?}");
        if call.is_none() {
            return assert!(at > 3);
        }
    }
}

#[test]
fn two_copies_that_have_both_been_written_to_are_left_as_they_are() {
    let project = Project::empty();
    project.text("task add shared");
    project.pipe(&format!("import {OTHER}"), project.text("export")).exits(0);
    ["", OTHER].into_iter().for_each(|store| drop(project.text(&format!("task add apart {store}"))));
    project.run("store adopt ../other").refuses("IMPORT_CONFLICT");
    assert_eq!(project.json(&format!("task list --json {OTHER}"))["tasks"][1]["text"], "apart");
}
