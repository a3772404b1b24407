//! What is recorded of finished work is about one tree, or it is null.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use super::{PLAN, TWO_TASKS, fields, plan_of, with_boxes};
use crate::support::{Outcome, Project, eventually, short_id};

/// `claim done` with `script` as its test.
fn done_with(checkout: &Project, flags: &str, script: &str) -> Outcome {
    checkout.run_with_text(&format!("claim done --json {flags} -- sh -c"), script)
}

/// The reply of `claim done`, with a git that fails whenever it is given `argument`.
fn done_while_git_refuses(checkout: &Project, argument: &str) -> Value {
    let path = std::env::var("PATH").unwrap();
    let script = format!(
        "#!/bin/sh\nfor word; do [ \"$word\" = {argument} ] && exit 129; done\nPATH='{path}' exec git \"$@\"\n"
    );
    checkout.write("../tools/git", script);
    fs::set_permissions(checkout.path("../tools/git"), Permissions::from_mode(0o755)).unwrap();
    let tools = checkout.path("../tools");
    Outcome::of(checkout.command("claim done --json").env("PATH", format!("{}:{path}", tools.display())))
        .exits(0)
        .json()
}

/// A process that has ended and that nobody has waited for counts as gone.
fn is_running(pid: &str) -> bool {
    match fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => !stat.contains(") Z "),
        Err(_) => Command::new("sh").args(["-c", "kill -0 $0", pid]).output().unwrap().status.success(),
    }
}

fn with_committed_work() -> (Project, Project, String) {
    let lead = with_boxes(&TWO_TASKS);
    let ann = lead.branch_off("ann");
    let claim = short_id(&ann.take("ann"));
    ann.commit_file("scale.txt", "kilograms\n");
    (lead, ann, claim)
}

#[test]
fn a_test_that_passes_checks_the_commit_that_it_ran_on() {
    let (_lead, ann, _) = with_committed_work();
    let ended = ann.json("claim done --json -- grep -q kilograms scale.txt");
    let expected = json!(["grep -q kilograms scale.txt", ann.git("rev-parse HEAD").trim(), ["scale.txt"]]);
    assert_eq!(fields(&ended, &["checked", "git_commit", "changed_files"]), expected);
}

#[test]
fn work_is_not_checked_if_it_changes_during_the_test() {
    let commit = "git -c user.name=ann -c user.email=ann@example.invalid commit --quiet --all --message stones";
    for script in ["echo stones > scale.txt".into(), format!("echo stones > scale.txt && {commit}")] {
        let (lead, ann, _) = with_committed_work();
        done_with(&ann, "", &script).exits(0).says("the files changed while it ran");
        assert_eq!(lead.standup_rows("finished", &["checked"]), json!([[null]]), "{script}");
    }
}

#[test]
fn a_test_runs_in_the_worktree_that_holds_the_work() {
    let (lead, _ann, claim) = with_committed_work();
    lead.commit_file("scale.txt", "stones\n");
    lead.run(&format!("claim done {claim} -- grep -q stones scale.txt")).refuses("CHECK_FAILED");
    let ended = lead.json(&format!("claim done {claim} --json -- grep -q kilograms scale.txt"));
    let expected = json!(["grep -q kilograms scale.txt", lead.git("rev-parse ann").trim()]);
    assert_eq!(fields(&ended, &["checked", "git_commit"]), expected);
}

#[test]
fn a_claim_that_is_made_during_the_test_is_not_the_one_that_ends() {
    let lead = with_boxes(&TWO_TASKS);
    lead.take("ann");
    let binary = env!("CARGO_BIN_EXE_project-state");
    let script = format!("'{binary}' claim abandon && '{binary}' claim create --agent bob --uri T002");
    done_with(&lead, "--close", &script).exits(1).says("error[CLAIM_ENDED]");
    assert_eq!(lead.read(PLAN), plan_of(&TWO_TASKS));
    assert_eq!(lead.standup_rows("active", &["agent", "title"]), json!([["bob", "Count mites"]]));
}

#[test]
fn a_test_that_runs_out_of_time_is_stopped_and_closes_nothing() {
    let (lead, ann, _) = with_committed_work();
    ann.run("claim done --close --timeout 1 -- sleep 600").refuses("CHECK_FAILED");
    assert_eq!(ann.read(PLAN), plan_of(&TWO_TASKS));
    let failure = json!({ "command": "sleep 600", "cause": "was stopped after 1 s", "output": "" });
    assert_eq!(lead.standup_rows("active", &["agent", "failed_check"]), json!([["ann", failure]]));
}

#[test]
fn a_test_ends_with_the_command_that_runs_it() {
    let (lead, ann, _) = with_committed_work();
    let mut command = ann.command("claim done -- sh -c");
    let mut child = command.arg("echo $$ > ../starting && mv ../starting ../pid && exec sleep 90").spawn().unwrap();
    eventually(|| ann.path("../pid").exists());
    let test = ann.read("../pid");
    assert!(is_running(test.trim()));

    assert!(Command::new("sh").args(["-c", "kill -TERM $0", &child.id().to_string()]).status().unwrap().success());
    eventually(|| !is_running(test.trim()));
    assert!(!child.wait().unwrap().success());
    assert_eq!(lead.json("standup --json")["finished"], json!([]));
}

#[test]
fn work_that_is_claimed_in_the_main_checkout_and_done_in_a_worktree_is_not_merged() {
    let lead = with_boxes(&TWO_TASKS);
    let claim = short_id(&lead.take("ann"));
    let ann = lead.branch_off("ann");
    ann.commit_file("scale.txt", "kilograms\n");
    ann.text(&format!("claim done {claim} --agent ann --close"));
    let finished = lead.standup_rows("finished", &["git_branch", "changed_files", "merged"]);
    assert_eq!(finished, json!([["ann", ["scale.txt"], false]]));
}

#[test]
fn evidence_is_null_when_git_cannot_give_it() {
    let (lead, ann, _) = with_committed_work();
    done_while_git_refuses(&ann, "status");
    let finished = lead.standup_rows("finished", &["git_commit", "dirty", "changed_files", "merged"]);
    assert_eq!(finished, json!([[null, null, null, null]]));
}

#[test]
fn the_changed_files_are_null_and_not_empty_when_git_lacks_an_option() {
    let (_lead, ann, _) = with_committed_work();
    assert_eq!(done_while_git_refuses(&ann, "--no-relative").get("changed_files"), Some(&Value::Null));
}

#[test]
fn what_a_rebase_brings_in_is_not_the_claims_work() {
    let (lead, ann, _) = with_committed_work();
    let bob = lead.branch_off("bob");
    bob.take("bob");
    bob.commit_file("mites.txt", "eleven\n");
    lead.git("merge bob");
    ann.git("rebase trunk");
    assert_eq!(lead.json("standup --json")["overlaps"], json!([]));
    assert_eq!(ann.json("claim done --json")["changed_files"], json!(["scale.txt"]));
}
