//! A run ends, and says how, whatever its agents and its lead do to the plan.

use super::*;

const TODO: &str = "TODO.md";

fn with_todo() -> Project {
    with_files(&[(TODO, "- [ ] Saw the boards\n- [ ] Nail the frame\n"), (SETTINGS, TEST)])
}

/// Edits the line of the first open box.
fn editing_its_box(edit: &str) -> String {
    format!("{WORKS}; n=$(grep -n -m1 -F '[ ]' {TODO} | cut -d: -f1); sed \"${{n}}{edit}\" {TODO} > new; mv new {TODO}")
}

#[test]
fn work_that_is_held_is_told_of_once_and_the_run_ends() {
    let lead = with_plan("-", TEST);
    let ran = run(&lead, "", &format!("echo 'test: exit 0' > {SETTINGS}"), 1);
    assert_eq!(ran.news.iter().filter(|news| news["event"] == "settled").count(), 1);
    assert_eq!(ran.needs(), ["approve"]);
    let how_to_read = ran.summary["needs_you"][0]["text"].as_str().unwrap().split('`').nth(1).unwrap();
    assert!(lead.git(how_to_read.strip_prefix("git ").unwrap()).contains("+test: exit 0"));
}

#[test]
fn a_wait_for_what_has_landed_is_refused() {
    let lead = with_plan("--", TEST);
    let ran = run(&lead, "", &format!("test $id = T001 && project-state claim block --on T002 || {WORKS}"), 0);
    assert!(ran.attempts_at("T001").len() <= 2);
}

#[test]
fn a_phase_cannot_wait_for_one_of_its_boxes() {
    let lead = with_files(&[(PLAN, "## Phase 1: Hives\n- [ ] T001 Saw\n- [ ] T002 Nail\n")]);
    lead.text("claim next --unit group --agent a");
    lead.run("claim block --on T002").refuses("WAIT_CYCLE");
}

#[test]
fn a_box_without_a_number_is_done_once_if_its_agent_ticks_and_rewords_it_or_removes_it() {
    for (edit, left) in [("s/ ]\\(.*\\)/x]\\1, see $id.txt/", 2), ("d", 0)] {
        let lead = with_todo();
        assert_eq!(run(&lead, "", &editing_its_box(edit), 0).summary["attempts"], 2);
        assert_eq!((lead.read(TODO).matches("[x]").count(), lead.read(TODO).lines().count()), (left, left));
    }
}

#[test]
fn a_box_without_a_number_that_is_reworded_and_left_open_is_sent_back() {
    let lead = with_todo();
    let ran = run(&lead, "", &editing_its_box("s/$/ (sawn)/"), 1);
    assert!(ran.summary["needs_you"][0]["text"].as_str().unwrap().contains("it rewords its own box"));
}

#[test]
fn agents_that_add_work_without_end_are_stopped() {
    let lead = with_plan("-", TEST);
    let ran = run(&lead, "--agents 1", &format!("{WORKS}; project-state task add \"After $id\""), 1);
    assert_eq!((&ran.summary["attempts"], &ran.summary["stopped"]["code"]), (&json!(23), &json!("RUN_STOPPED")));
}

#[test]
fn a_plan_that_breaks_during_the_run_is_named_and_its_done_work_lands_once_it_is_mended() {
    let lead = with_plan("-", TEST);
    give_agent(&lead, &format!("until_there go; {WORKS}"));
    let started = start(&lead, "");
    eventually(|| !starts(&lead).is_empty());
    lead.write(PLAN, format!("<<<<<<< ours\n{}=======\n>>>>>>> theirs\n", plan("-")));
    lead.commit_all("conflict");
    lead.write("../box/go", "");
    assert!(started.exits(1).summary["stopped"]["message"].as_str().unwrap().contains(PLAN));
    assert_eq!(lead.json("standup --json")["needs_you"], json!([]));

    lead.git("revert --no-edit HEAD");
    assert_eq!(start(&lead, "").exits(0).summary["attempts"], 0);
}
