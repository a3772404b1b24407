//! A person's word on work that is done and has not landed.

use super::*;

#[track_caller]
fn finish(desk: &Project, claim: &str, file: &str) {
    desk.text(&format!("claim create --agent ann {claim}"));
    hand_in(desk, &[(file, "1")]);
}

#[test]
fn work_that_was_dropped_does_not_land_under_later_work() {
    let lead = with_plan("-", TEST);
    lead.text("task add Smoker --id smoker");
    let ann = desk(&lead, "ann");
    finish(&ann, "--task-id smoker", "smoker");
    finish(&ann, &format!("--uri {}", uri(1)), "one");
    lead.text("task drop smoker");
    assert_eq!(land(&lead, "", 0)["waiting"][0]["cause"], "it contains commits of smoker, which has not landed");
    assert_eq!(history(&lead), ["first"]);
}

#[test]
fn work_whose_task_has_left_the_plan_lands_neither_under_later_work_nor_by_our_advice() {
    let lead = with_plan("--", TEST);
    let ann = desk(&lead, "ann");
    finish(&ann, &format!("--uri {}", uri(1)), "one");
    finish(&ann, &format!("--uri {}", uri(2)), "two");
    lead.write(PLAN, plan("--").replace("- [ ] T001 [P] Step 1\n", ""));
    lead.commit_all("less");
    assert_eq!(outcomes(&land(&lead, "", 0)), [""; 0]);
    assert_eq!(lead.json("standup --json")["needs_you"][0]["command"], format!("$EDITOR {PLAN}"));

    lead.git("revert --no-edit HEAD");
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 1: landed", "Step 2: landed"]);
}

#[test]
fn saying_once_more_that_a_task_is_done_leaves_its_work_in_the_queue() {
    let lead = with_plan("-", TEST);
    lead.text("task add Smoker --id smoker");
    finish(&desk(&lead, "ann"), "--task-id smoker", "smoker");
    lead.run("task done smoker").exits(0).says("has yet to land");
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Smoker: landed"]);
}

#[test]
fn reopening_says_so_when_it_would_stop_nothing() {
    let in_turn = |marks| plan(marks).replace("[P] ", "");
    let lead = with_files(&[(PLAN, &in_turn("--")), (SETTINGS, TEST)]);
    let ann = desk(&lead, "ann");
    ann.text("claim next --agent ann --unit group");
    lead.run("task reopen T001").exits(0).says("ann is at work on it");
    hand_in(&ann, &[("one", "1"), (PLAN, &in_turn("xx"))]);
    lead.run("task reopen T001").refuses("INPUT_INVALID").says("task reopen task://speckit/004-hives/phase-1");
}

#[test]
fn a_rest_that_is_committed_under_the_next_claim_is_not_called_an_amendment() {
    let lead = with_plan("--", TEST);
    let ann = desk(&lead, "ann");
    ann.text("claim next --agent ann");
    ann.write("one", "1");
    ann.commit_all("work");
    ann.write("rest", "1");
    ann.text("claim done");
    ann.text("claim next --agent ann");
    ann.commit_all("the rest");
    assert!(land(&lead, "", 1)["tasks"][0]["cause"].as_str().unwrap().contains("after the next task had begun"));
}
