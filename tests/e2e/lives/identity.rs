//! A task is known by its words and its place, whatever becomes of its id.

use serde_json::json;

use super::{PLAN, TWO_TASKS, fields, plan_of, uri, with_boxes, with_file};
use crate::support::{Project, SETTINGS, short_id};

#[test]
fn a_claim_follows_its_task_to_a_new_number() {
    let lead = with_boxes(&TWO_TASKS);
    lead.branch_off("ann").take("ann");
    lead.replan(&["[ ] T001 [P] Count mites", "[ ] T002 [P] Weigh every hive"]);
    assert_eq!(fields(&lead.take("bob"), &["uri", "title"]), json!([uri(1), "Count mites"]));
    assert_eq!(lead.why_idle(), json!(["wait", [["Count mites", "claimed"], ["Weigh every hive", "claimed"]]]));
}

#[test]
fn closing_ticks_the_box_with_the_claims_words() {
    let lead = with_boxes(&TWO_TASKS);
    lead.take("ann");
    lead.replan(&["[x] T001 [P] Order jars", "[ ] T002 [P] Count mites", "[ ] T003 [P] Weigh every hive"]);
    assert_eq!(lead.json("claim done --close --json")["closed"], true);
    let ticked = ["[x] T001 [P] Order jars", "[ ] T002 [P] Count mites", "[x] T003 [P] Weigh every hive"];
    assert_eq!(lead.read(PLAN), plan_of(&ticked));
}

#[test]
fn closing_is_refused_when_other_words_have_taken_the_id() {
    let lead = with_boxes(&TWO_TASKS);
    lead.take("ann");
    lead.replan(&["[ ] T001 [P] Order jars"]);
    lead.run("claim done --close").refuses("ITEM_IN_DOUBT").says("its title is now `Order jars`");
    assert_eq!(lead.read(PLAN), plan_of(&["[ ] T001 [P] Order jars"]));
}

#[test]
fn a_reworded_task_is_in_doubt_and_is_not_held_twice() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    let claim = short_id(&lead.branch_off("ann").take("ann"));
    lead.replan(&["[ ] T001 [P] Weigh every hive twice"]);
    assert_eq!(lead.why_idle(), json!(["wait", [["Weigh every hive twice", "in_doubt"]]]));
    let command = format!("project-state claim abandon {claim} --force");
    assert_eq!(lead.standup_rows("needs_you", &["kind", "command"]), json!([["in_doubt", command]]));
}

#[test]
fn of_two_boxes_with_equal_words_the_one_under_the_claimed_heading_is_ticked() {
    let lead = with_file(SETTINGS, "checklists: [CHORES.md]\n");
    lead.commit_file("CHORES.md", "## Orchard\n- [ ] Mend the fence\n");
    lead.take("ann");
    lead.write("CHORES.md", "## Meadow\n- [ ] Mend the fence\n\n## Orchard\n- [ ] Mend the fence\n");
    lead.text("claim done --close");
    assert_eq!(lead.read("CHORES.md"), "## Meadow\n- [ ] Mend the fence\n\n## Orchard\n- [x] Mend the fence\n");
}

#[test]
fn a_new_task_under_a_finished_tasks_id_is_offered_without_its_history() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    lead.branch_off("ann").deliver("ann", "scale.txt");
    lead.git("merge ann");
    lead.replan(&["[ ] T001 [P] Order jars"]);
    let order = lead.take("bob");
    assert_eq!(fields(&order, &["uri", "title", "returned", "attempts"]), json!([uri(1), "Order jars", null, []]));
}

#[test]
fn a_change_under_an_archived_changes_name_is_new_work() {
    let tasks = "openspec/changes/spring/tasks.md";
    let lead = with_file(tasks, "- [ ] 1.1 Feed syrup\n");
    lead.branch_off("ann").deliver("ann", "syrup.txt");
    lead.git("merge ann");
    lead.write("openspec/changes/archive/2026-04-02-spring/tasks.md", lead.read(tasks));
    lead.commit_file(tasks, "- [ ] 1.1 Mark queens\n");
    assert_eq!(fields(&lead.take("bob"), &["title", "attempts"]), json!(["Mark queens", []]));
}

#[test]
fn claims_and_finishes_follow_a_folder_that_is_moved() {
    let lead = with_boxes(&TWO_TASKS);
    lead.branch_off("ann").deliver("ann", "scale.txt");
    lead.branch_off("bob").take("bob");
    lead.git("mv specs/004-hives specs/009-colonies");
    lead.commit_all("move");
    assert_eq!(lead.why_idle(), json!(["wait", [["Weigh every hive", "done"], ["Count mites", "claimed"]]]));
}

#[test]
fn a_finish_survives_adopting_a_store_where_the_task_was_abandoned() {
    let lead = Project::empty();
    lead.write(PLAN, plan_of(&TWO_TASKS[..1]));
    lead.text("claim next --agent bob --store ../other");
    lead.text("claim abandon --store ../other");
    lead.take("ann");
    lead.text("claim done");
    lead.text("store adopt ../other");
    assert_eq!(lead.why_idle(), json!(["person", [["Weigh every hive", "done"]]]));
}

#[test]
fn work_that_landed_without_its_tick_is_not_offered_again_after_its_folder_is_moved() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    lead.branch_off("ann").deliver("ann", "scale.txt");
    lead.git("merge ann~1");
    assert_eq!(lead.standup_rows("finished", &["merged", "state"]), json!([[true, "landed"]]));
    lead.git("mv specs/004-hives specs/009-colonies");
    lead.commit_all("move");
    assert_eq!(lead.standup_rows("finished", &["merged", "state"]), json!([[true, "landed"]]));
    assert_eq!(lead.idle()["reason"], "finished");
}

#[test]
fn an_old_checkout_is_not_offered_landed_work_whose_id_a_similar_task_has_taken() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    let old = lead.branch_off("old");
    lead.branch_off("ann").deliver("ann", "scale.txt");
    lead.git("merge ann");
    lead.replan(&["[ ] T001 [P] Paint every hive"]);
    assert_eq!(fields(&old.idle(), &["reason", "behind"]), json!(["wait", true]));
}
