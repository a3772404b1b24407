//! Whose a claim is, and what the next agent learns from it.

use std::collections::BTreeSet;

use serde_json::json;

use super::{PLAN, TWO_TASKS, fields, plan_of, rows, section, uri, with_boxes};
use crate::support::{at_once, eventually, short_id};

#[test]
fn an_agent_that_is_known_by_its_worktree_needs_force_to_end_anothers_claim() {
    let lead = with_boxes(&TWO_TASKS);
    let claim = short_id(&lead.branch_off("ann").take("ann"));
    let bob = lead.branch_off("bob");
    bob.take("bob");
    bob.run(&format!("claim done {claim} --close")).refuses("NOT_YOUR_CLAIM").says("held by ann, not by bob");
    assert_eq!(bob.read(PLAN), plan_of(&TWO_TASKS));
    bob.text(&format!("claim abandon {claim} --force"));
    assert_eq!(lead.standup_rows("active", &["agent"]), json!([["bob"]]));
}

#[test]
fn resuming_elsewhere_takes_a_claim_only_once_its_worktree_is_gone() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    lead.branch_off("first").take("ann");
    let second = lead.branch_off("second");
    assert_eq!(second.run("claim next --json --resume --agent ann").exits(1).json()["reason"], "wait");

    lead.git("worktree remove ../first");
    assert_eq!(second.json("claim next --json --resume --agent ann")["uri"], uri(1));
    assert_eq!(lead.standup_rows("active", &["agent", "git_branch"]), json!([["ann", "second"]]));
}

#[test]
fn resuming_many_times_at_once_makes_one_claim() {
    let lead = with_boxes(&TWO_TASKS);
    let claims = at_once(|_| short_id(&lead.json("claim next --json --resume --agent ann")));
    assert_eq!(claims.into_iter().map(Result::unwrap).collect::<BTreeSet<_>>().len(), 1);
    assert_eq!(lead.standup_rows("active", &["uri"]), json!([[uri(1)]]));
}

#[test]
fn an_expired_claim_hands_over_its_own_work_and_not_the_next_in_its_folder() {
    let lead = with_boxes(&TWO_TASKS);
    let shared = lead.branch_off("weighing");
    shared.take("ann");
    shared.commit_file("scale.txt", "kilograms\n");
    shared.text("claim renew --ttl 0.00001");
    eventually(|| lead.standup_rows("expired", &["agent"]) == json!([["ann"]]));
    shared.git("switch -c counting trunk");
    shared.text("claim create --agent bob --uri T002");
    shared.commit_file("mites.txt", "eleven\n");

    let attempts = rows(&lead.take("cy")["attempts"], &["agent", "git_branch", "changed_files"]);
    assert_eq!(attempts, json!([["ann", "weighing", ["scale.txt"]]]));
}

#[test]
fn a_failed_test_is_in_the_next_order_with_the_end_of_its_output() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    let ann = lead.branch_off("ann");
    ann.take("ann");
    ann.commit_file("tare.sh", "seq 40\nexit 4\n");
    ann.run("claim done --close -- sh tare.sh").exits(1).says("error[CHECK_FAILED]");
    ann.text("claim abandon");

    let output: Vec<String> = (11..=40).map(|line| line.to_string()).collect();
    let failure = json!({ "command": "sh tare.sh", "cause": "failed (exit status: 4)", "output": output.join("\n") });
    assert_eq!(rows(&lead.take("bob")["attempts"], &["failed_check"]), json!([[failure]]));
    let order = lead.text("claim next --resume");
    assert_eq!(section(&order, "The test that failed last"), ["`sh tare.sh` failed (exit status: 4)"]);
}

#[test]
fn the_note_that_frees_a_claim_does_not_hide_its_holders() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    let ann = lead.branch_off("ann");
    let claim = short_id(&ann.take("ann"));
    ann.run_with_text("claim renew --note", "Six of nine are weighed").exits(0);
    lead.run_with_text(&format!("claim abandon {claim} --force --agent lead --note"), "No sign of ann").exits(0);

    let order = lead.text("claim next --agent bob");
    let notes = ["  - Last note: Six of nine are weighed", "  - Note by lead: No sign of ann"];
    assert_eq!(section(&order, "Earlier attempts")[1..], notes);
}

#[test]
fn an_open_question_is_in_the_standup_and_the_next_order_until_it_is_answered() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    let ann = lead.branch_off("ann");
    ann.take("ann");
    ann.run_with_text("checkpoint create -m paused --add-open-question", "With the roof on?").exits(0);
    ann.text("claim abandon");
    let needs = lead.standup_rows("needs_you", &["kind", "task", "text"]);
    assert_eq!(needs, json!([["open_question", uri(1), "ann asks: With the roof on?"]]));
    assert_eq!(section(&lead.text("claim next --agent bob"), "Open questions"), ["- With the roof on? (ann)"]);

    lead.text("answer T001 Without");
    assert_eq!(lead.json("standup --json")["needs_you"], json!([]));
    assert_eq!(fields(&lead.json("claim next --json --resume"), &["open_questions"]), json!([[]]));
}
