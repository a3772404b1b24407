//! `claim done`: the check, the edit to the ledger and the record.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{DRAFT, task, uri, with_tasks};
use crate::support::{Fault, HEALTHY, Project, TASK_MASTER, at_once, each, short_id};

#[test]
fn closing_changes_one_status_and_no_other_byte() {
    let file = |status: &str| {
        let lines = [
            "\u{feff}{ \"master\" : { \"tasks\" : [",
            "\t{ \"id\" : 1, \"title\" : \"\\u00e9 \\\"status\\\": \\\"pending\\\"\", \"status\" : \"pending\", \"size\": 1.50,",
            &format!(
                "\t  \"subtasks\": [ {{\"status\":\"pending\",\"id\":1,\"title\":\"a\"}}, {{\"status\":   \"{status}\" ,\"id\":2,\"title\":\"b\"}} ] }}"
            ),
            "] } }",
        ];
        lines.join("\r\n")
    };
    let project = Project::empty();
    project.write(TASK_MASTER, file("in-progress"));
    fs::set_permissions(project.path(TASK_MASTER), Permissions::from_mode(0o640)).unwrap();
    let claim = short_id(&project.json("claim create --json --agent a --uri task://master/1.2"));
    let ended = project.json(&format!("claim done {claim} --close --json"));
    assert_eq!(json!([ended["closed"], ended["next_step"], ended["git_commit"]]), json!([true, null, null]));
    assert_eq!(project.read(TASK_MASTER), file("done"));
    assert_eq!(fs::metadata(project.path(TASK_MASTER)).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(project.path(".taskmaster/tasks")).unwrap().count(), 1);
}

#[test]
fn an_item_in_doubt_is_left_alone_and_its_claim_stays_live() {
    let subtasks = r#""subtasks": [{"id": 1, "title": "new", "status": "pending"}], "id": 1"#;
    for (from, to) in
        [("Step 1", "Another task"), (r#""id": 2"#, r#""id": 1"#), (r#""id": 1"#, subtasks), ("pending", "cancelled")]
    {
        let project = with_tasks([task(1, &[]), task(2, &[])]);
        let claim = project.claim("a", 1);
        project.edit(TASK_MASTER, from, to);
        let before = project.read(TASK_MASTER);
        project.run(&format!("claim done {claim} --close")).refuses("ITEM_IN_DOUBT");
        assert_eq!(project.read(TASK_MASTER), before);
        assert_eq!(each(&project.json("standup --json")["active"], "agent"), ["a"]);
    }
}

#[test]
fn sixteen_processes_that_close_different_tasks_lose_none() {
    let project = with_tasks((1..=17).map(|id| task(id, &[])));
    let claims = Vec::from_iter((1..=16).map(|id| project.claim(&format!("a{id}"), id)));
    let closed = at_once(|worker| project.json(&format!("claim done {} --close --json", claims[worker])));
    closed.into_iter().for_each(|ended| assert_eq!(ended.unwrap()["closed"], true));
    assert_eq!(project.statuses(), [&["done"; 16][..], &["pending"]].concat());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_failed_write_closes_nothing_and_the_same_command_finishes_the_job() {
    // The write, the sync and the rename.
    for (path, at) in [(DRAFT, 1), (DRAFT, 2), (TASK_MASTER, 1)] {
        let project = with_tasks([task(1, &[])]);
        let (before, finish) = (project.read(TASK_MASTER), format!("claim done {} --close", project.claim("a", 1)));
        let (outcome, call) = project.run_with(Fault { mode: "fail", path, at }, &finish);
        assert!(call.is_some(), "{path} {at}");
        outcome.refuses("STORE_UNAVAILABLE");
        assert_eq!((project.read(TASK_MASTER), project.git("status --porcelain")), (before, String::new()));
        project.text(&finish);
        assert_eq!(project.statuses(), ["done"]);
    }
}

#[test]
fn work_that_is_done_and_still_open_is_listed_and_not_offered_again() {
    let project = with_tasks([task(1, &[]), task(2, &[1])]);
    let claim = project.claim("a", 1);
    let ended = project.json(&format!("claim done {claim} --json"));
    assert_eq!(ended["closed"], false);
    assert_eq!(ended["next_step"], format!("run `project-state claim done {claim} --close`"));
    let brief = project.text("state");
    assert!(brief.contains("## Done, but still open\n- task://master/1: Step 1, by a"), "{brief}");
    assert!(!brief.contains("Buildable") && project.text("current").contains("still open"), "{brief}");
    project.run("claim next --agent b").refuses("NOTHING_TO_CLAIM").says("1 done but still open").says("1 blocked");
    project.run(&format!("gate --to VERIFIED --uri {}", uri(2))).exits(0);
    project.run(&format!("gate --to VERIFIED --strict --uri {}", uri(2))).exits(1).says(&uri(1));

    project.text(&format!("claim done {claim} --close"));
    project.run(&format!("gate --to VERIFIED --strict --uri {}", uri(2))).exits(0);
    assert_eq!(project.json("claim next --agent b --json")["title"], "Step 2");
}

#[test]
fn a_ledger_that_has_its_own_writer_is_not_edited() {
    let beads = r#"{"id":"shop-1","title":"Cart","status":"open"}"#;
    for (path, text, next_step) in
        [(".beads/issues.jsonl", beads, "bd close shop-1"), (crate::support::MAP, HEALTHY, "gate")]
    {
        let project = Project::empty();
        project.write(path, text);
        let claim = short_id(&project.json("claim next --agent a --json"));
        let ended = project.json(&format!("claim done {claim} --close --json"));
        assert!(ended["closed"] == false && ended["next_step"].as_str().unwrap().contains(next_step), "{ended}");
        assert_eq!(project.read(path), text);
    }
}

#[test]
fn the_check_runs_with_no_shell_and_prints_to_standard_error() {
    let project = with_tasks([task(1, &[])]);
    let claim = project.claim("a", 1);
    project.run(&format!("claim done {claim} --close -- no-such-program")).refuses("CHECK_FAILED");
    let ended = project.run(&format!("claim done {claim} --json -- echo $PATH;")).exits(0).says("$PATH;").json();
    assert_eq!(ended["checked"], "echo '$PATH;'");
}

#[test]
fn ending_the_claim_of_another_agent_takes_force_and_is_recorded() {
    let project = with_tasks([task(1, &[])]);
    let claim = project.claim("a", 1);
    project.run(&format!("claim abandon {claim} --agent b")).refuses("NOT_YOUR_CLAIM");
    assert_eq!(project.json(&format!("claim abandon {claim} --agent b --force --json"))["ended_by"], "b");
}

#[test]
fn work_that_is_closed_before_it_is_committed_is_merged_only_with_that_commit() {
    let lead = with_tasks([task(1, &[])]);
    let agent = lead.worktree("first");
    let merged = || lead.json("standup --json")["finished"][0]["merged"].clone();
    agent.claim("a1", 1);
    agent.write("step-1", "");
    agent.run("claim done --close").exits(0);
    assert_eq!(merged(), false);
    agent.commit_all("one");
    assert_eq!(merged(), false);
    lead.git("merge first");
    agent.write("step-2", "");
    agent.commit_all("two");
    assert_eq!(merged(), true);
}

#[test]
fn without_an_id_only_the_callers_one_claim_from_this_worktree_is_meant() {
    let lead = with_tasks((1..=3).map(|id| task(id, &[])));
    let agent = lead.worktree("first");
    agent.claim("a1", 1);
    lead.run("claim done --agent a1").exits(2).says("CLAIM_UNNAMED");
    agent.claim("a2", 2);
    agent.run("claim abandon").exits(2).says("2 live claims");
    assert_eq!(agent.json("claim abandon --agent a2 --json")["uri"], uri(2));
    assert_eq!(agent.json("claim renew --json")["uri"], uri(1));
}

#[test]
fn a_plan_in_a_merge_conflict_does_not_pass_for_no_plan() {
    let project = Project::empty();
    project.write("specs/001-a/tasks.md", "<<<<<<< HEAD\n- [x] T001 A\n=======\n- [ ] T001 A\n>>>>>>> other\n");
    project.run("claim next --agent a1").refuses("NOTHING_TO_CLAIM").says("next: finish the merge");
}
