//! Each of these gives a clear error or the right result, and loses nothing.

use std::fs;

use serde_json::{Value, json};

use super::{
    PLAN, TEST, add_hook, add_hub, done, fields, give_identity, history, land, outcomes, plan, runs, with_plan,
};
use crate::support::{Outcome, Project};

/// The first task is done, with the file `one`.
fn with_done_work(settings: &str) -> Project {
    let lead = with_plan("-", settings);
    done(&lead, 1, &[("one", "1")]);
    lead
}

#[track_caller]
fn assert_nothing_was_lost(lead: &Project, flags: &str) {
    assert_eq!(lead.read(PLAN), plan("-"));
    assert_eq!(outcomes(&land(lead, flags, 0)), ["Step 1: landed"]);
}

/// The cause and the output of the test that sends the one task back, and the whole reply.
#[track_caller]
fn failure(lead: &Project, flags: &str) -> (Value, Value) {
    let reply = land(lead, flags, 1);
    assert_eq!((outcomes(&reply), history(lead)), (vec!["Step 1: sent_back".into()], vec!["first".into()]));
    (fields(&reply["tasks"][0]["failed_check"], &["cause", "output"]), reply)
}

#[test]
fn without_a_repository_or_a_commit_there_is_no_trunk() {
    let lead = Project::empty();
    lead.write(PLAN, plan("-"));
    lead.run("land").refuses("CANNOT_LAND").says("there is no trunk");
    lead.git("init");
    lead.run("land").refuses("CANNOT_LAND").says("there is no trunk");
}

#[test]
fn without_a_test_nothing_lands_unless_that_is_asked_for() {
    let lead = with_done_work("merge: merge\n");
    lead.run("land").refuses("CANNOT_LAND").says("there is no test").says("--no-test");
    assert_eq!(history(&lead), ["first"]);
    let reply = land(&lead, "--no-test", 0);
    assert_eq!((outcomes(&reply), runs(&reply)), (vec!["Step 1: landed".into()], 0));
}

#[test]
fn a_test_that_hangs_is_stopped_and_the_trunk_stays() {
    let lead = with_done_work("test: sleep 600\n");
    let reply = lead.run("land --json --timeout 1").exits(1).says("error[TRUNK_FAILS]").json();
    assert_eq!((outcomes(&reply), runs(&reply)), (vec![], 2));
    assert_nothing_was_lost(&lead, "--test true");
}

#[test]
fn a_test_that_reads_its_input_does_not_wait() {
    assert_nothing_was_lost(&with_done_work("test: cat\n"), "");
}

#[test]
fn of_a_hundred_megabytes_of_output_the_start_and_the_end_are_kept() {
    let flood = "yes 123456789 | head -c 100000000; echo the end; exit 1";
    let lead = with_done_work(&format!("test: if test -e one; then {flood}; fi\n"));
    let (check, reply) = failure(&lead, "");
    assert_eq!(check, json!(["failed (exit status: 1)", "123456789\n".repeat(29) + "the end"]));
    let log = fs::read(reply["logs"][0].as_str().unwrap()).unwrap();
    assert!(log.starts_with(b"123456789\n") && log.ends_with(b"123456789\nthe end\n"));
    assert_eq!(log.len() >> 20, 16);
}

#[test]
fn a_test_that_edits_the_tree_proves_nothing() {
    for (edit, changed) in [("echo more >> shared", "shared"), ("git commit -q --allow-empty -m more", "HEAD")] {
        let lead = with_done_work(&format!("test: if test -e one; then {edit}; fi\n"));
        assert_eq!(failure(&lead, "").0, json!([format!("changed the tree that it was to prove: {changed}"), ""]));
    }
}

#[test]
fn files_that_a_test_leaves_behind_neither_land_nor_reach_the_next_test() {
    let lead = with_plan("--", "test: test ! -e litter && touch litter\n");
    for (number, file) in [(1, "one"), (2, "two")] {
        done(&lead, number, &[(file, "")]);
        land(&lead, "", 0);
    }
    assert_eq!(lead.git("ls-files"), format!(".project-state.yaml\none\nshared\n{PLAN}\ntwo\n"));
}

#[test]
fn a_hook_that_refuses_every_commit_blames_no_task() {
    let lead = with_done_work(TEST);
    add_hook(&lead, ".git/hooks/commit-msg", "echo no commits today; exit 1");
    lead.run("land").refuses("CANNOT_LAND").says("no commits today");
    lead.remove(".git/hooks/commit-msg");
    assert_nothing_was_lost(&lead, "");
}

#[test]
fn a_hook_that_refuses_one_tasks_files_sends_that_task_back() {
    let lead = with_plan("--", TEST);
    done(&lead, 1, &[("untidy", "")]);
    done(&lead, 2, &[("two", "2")]);
    add_hook(&lead, ".git/hooks/pre-commit", "test ! -e untidy || { echo tidy up; exit 1; }");
    let reply = land(&lead, "", 1);
    assert_eq!(outcomes(&reply), ["Step 1: sent_back", "Step 2: landed"]);
    assert_eq!(reply["tasks"][0]["cause"], "its commit was refused: `git commit` failed: tidy up");
}

#[test]
fn without_a_git_identity_nothing_lands_and_no_task_is_blamed() {
    let lead = with_done_work(TEST);
    lead.git("config --remove-section user");
    lead.git("config user.useConfigOnly true");
    Outcome::of(lead.command("land").env("GIT_CONFIG_NOSYSTEM", "1")).refuses("CANNOT_LAND").says("identity");
    give_identity(&lead);
    assert_nothing_was_lost(&lead, "");
}

#[test]
fn a_trunk_in_the_middle_of_a_rebase_is_left_alone() {
    for settings in [TEST.into(), format!("{TEST}trunk: trunk\n")] {
        let lead = with_done_work(&settings);
        lead.commit_all("second");
        assert_eq!(lead.try_git("rebase --exec false HEAD~").status.code(), Some(1));
        let refused = lead.run("land").exits(1).says("trunk is being rebased");
        assert_eq!(refused.stdout, "");
        lead.git("rebase --continue");
        assert_eq!(history(&lead), ["first", "second"]);
        assert_nothing_was_lost(&lead, "");
    }
}

#[test]
fn a_remote_that_is_missing_is_an_error_until_it_is_back() {
    let lead = with_plan("-", &format!("{TEST}trunk: origin/main\n"));
    let hub = add_hub(&lead);
    done(&lead, 1, &[("one", "1")]);
    fs::rename(&hub.root, lead.path("../away")).unwrap();
    lead.run("land").refuses("TRUNK_REFUSED").says("`git fetch` failed");
    fs::rename(lead.path("../away"), &hub.root).unwrap();
    assert_nothing_was_lost(&lead, "");
    assert_eq!(history(&hub), ["first", "Step 1"]);
}
