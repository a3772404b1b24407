//! Tasks that wait for a person or for another task, and what frees them.

use serde_json::json;

use super::{TWO_TASKS, fields, rows, uri, with_boxes};
use crate::support::{Project, SETTINGS};

const QUESTION: &str = "Before or after feeding?";

/// Ann has begun the only task, and has asked [`QUESTION`].
fn with_question() -> Project {
    let lead = with_boxes(&TWO_TASKS[..1]);
    let ann = lead.branch_off("ann");
    ann.take("ann");
    ann.commit_file("scale.txt", "kilograms\n");
    ann.run_with_text("claim ask", QUESTION).exits(0);
    lead
}

fn abandon_first_task(checkout: &Project, times: usize) {
    for attempt in 0..times {
        assert_eq!(checkout.take(&format!("agent-{attempt}"))["uri"], uri(1));
        checkout.text("claim abandon");
    }
}

#[test]
fn a_question_ends_the_claim_and_the_task_waits_for_a_person() {
    let lead = with_question();
    assert_eq!(lead.json("claim list --json")["claims"], json!([]));
    assert_eq!(lead.why_idle(), json!(["person", [["Weigh every hive", "waiting"]]]));
    let need = json!(["question", format!("ann asks: {QUESTION}"), format!("project-state answer {} TEXT", uri(1))]);
    assert_eq!(lead.standup_rows("needs_you", &["kind", "text", "command"]), json!([need]));
    assert_eq!(lead.text("standup").lines().find(|line| line.starts_with("## ")), Some("## Needs you"));
}

#[test]
fn an_answer_frees_the_task_and_is_in_every_later_order_with_the_work_so_far() {
    let lead = with_question();
    lead.text("answer T001 Before --agent lead");
    assert_eq!(lead.json("standup --json")["needs_you"], json!([]));
    for agent in ["bob", "cy"] {
        let order = lead.take(agent);
        assert_eq!(rows(&order["answers"], &["by", "questions", "text"]), json!([["lead", [QUESTION], "Before"]]));
        let first = order["attempts"].as_array().unwrap().last().unwrap();
        assert_eq!(fields(first, &["status", "changed_files"]), json!(["waiting", ["scale.txt"]]));
        assert_eq!(lead.git(&format!("show {}:scale.txt", first["kept_as"].as_str().unwrap())), "kilograms\n");
        lead.text("claim abandon");
    }
}

#[test]
fn an_answer_is_recalled_with_its_question() {
    let lead = with_question();
    lead.text("answer T001 Before --agent lead");
    let hits = rows(&lead.json("recall feeding --json")["hits"], &["source", "text", "author", "about"]);
    assert_eq!(hits, json!([["answer", format!("{QUESTION} → Before"), "lead", [uri(1)]]]));
}

#[test]
fn an_answer_to_no_question_is_refused() {
    with_boxes(&TWO_TASKS).run("answer T002 Yes").refuses("NOT_FOUND").says("nobody has asked anything");
}

#[test]
fn a_blocked_task_waits_until_the_other_has_landed() {
    let lead = with_boxes(&TWO_TASKS);
    lead.take("ann");
    lead.text("claim block --on T002");
    assert_eq!(lead.branch_off("bob").deliver("bob", "mites.txt")["uri"], uri(2));
    assert_eq!(lead.why_idle(), json!(["wait", [["Weigh every hive", "waiting"], ["Count mites", "done"]]]));
    lead.git("merge bob");
    assert_eq!(lead.take("ann")["uri"], uri(1));
}

#[test]
fn a_cycle_of_waits_is_refused_and_the_claim_stays() {
    let lead = with_boxes(&TWO_TASKS);
    lead.take("ann");
    lead.text("claim block --on T002");
    lead.take("bob");
    for task in ["T001", "T002"] {
        lead.run(&format!("claim block --on {task}")).refuses("WAIT_CYCLE");
    }
    assert_eq!(lead.standup_rows("active", &["agent", "uri"]), json!([["bob", uri(2)]]));
}

#[test]
fn a_wait_for_a_task_that_the_plan_puts_later_is_a_cycle() {
    let lead = with_boxes(&["[ ] T001 Extract", "[ ] T002 Bottle"]);
    lead.take("ann");
    lead.run("claim block --on T002").refuses("WAIT_CYCLE");
}

#[test]
fn after_three_attempts_a_task_waits_for_a_person() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    abandon_first_task(&lead, 3);
    assert_eq!(lead.why_idle(), json!(["person", [["Weigh every hive", "waiting"]]]));
    let need = json!(["attempts", format!("project-state task reopen {} --note TEXT", uri(1))]);
    assert_eq!(lead.standup_rows("needs_you", &["kind", "command"]), json!([need]));

    lead.text("task reopen T001 --note Again");
    abandon_first_task(&lead, 3);
    assert_eq!(lead.idle()["reason"], "person");
}

#[test]
fn max_attempts_sets_when_other_work_is_offered_instead() {
    let lead = with_boxes(&TWO_TASKS);
    lead.commit_file(SETTINGS, "max_attempts: 1\n");
    abandon_first_task(&lead, 1);
    assert_eq!(lead.take("bob")["uri"], uri(2));
}

#[test]
fn reopening_offers_a_done_item_again_with_the_note() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    lead.branch_off("ann").deliver("ann", "scale.txt");
    lead.run_with_text("task reopen T001 --agent lead --note", "The tare is missing").exits(0);
    assert_eq!(lead.json("standup --json")["needs_you"], json!([]));
    let order = lead.take("bob");
    assert_eq!(rows(&order["answers"], &["by", "text"]), json!([["lead", "The tare is missing"]]));
    assert_eq!(rows(&order["attempts"], &["agent", "status"]), json!([["ann", "done"]]));
}

#[test]
fn reopening_frees_an_item_that_waits() {
    let lead = with_question();
    lead.text("task reopen T001");
    assert_eq!(lead.take("bob")["uri"], uri(1));
}

#[test]
fn an_item_that_the_trunk_has_closed_is_reopened_only_in_the_plan() {
    let lead = with_boxes(&["[x] T001 Order jars"]);
    lead.run("task reopen T001").refuses("TASK_CLOSED").says("open it in specs/004-hives/tasks.md");
}
