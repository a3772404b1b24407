//! What `claim next` offers, and what it holds back.

use serde_json::{Value, json};

use super::{TWO_TASKS, fields, uri, with_boxes, with_file, with_task_master};
use crate::support::{BEADS, Project, TASK_MASTER};

/// A Task Master task with two parts.
fn with_parent(test_strategy: &str) -> Project {
    let part = |id: usize, title: &str| json!({ "id": id, "title": title, "status": "pending", "dependencies": [] });
    with_task_master(json!([{
        "id": 1, "title": "Harvest honey", "status": "pending", "dependencies": [], "testStrategy": test_strategy,
        "subtasks": [part(1, "Uncap frames"), part(2, "Spin them")],
    }]))
}

fn close_next(checkout: &Project) -> Value {
    checkout.take("ann");
    let ended = checkout.json("claim done --close --json");
    checkout.commit_all("close");
    ended
}

#[test]
fn an_old_checkout_is_not_offered_what_the_trunk_has_closed() {
    let lead = with_boxes(&TWO_TASKS);
    let ann = lead.branch_off("ann");
    lead.replan(&["[x] T001 [P] Weigh every hive", TWO_TASKS[1]]);
    let outcome = ann.run("claim next --json --agent ann").exits(0).says("this checkout is behind trunk");
    assert_eq!(outcome.json()["title"], "Count mites");
}

#[test]
fn a_task_is_offered_only_where_its_prerequisites_work_is() {
    let lead = with_boxes(&["[x] T001 Order jars"]);
    let (ann, bob) = (lead.branch_off("ann"), lead.branch_off("bob"));
    lead.text("task add Extract --id extract");
    lead.text("task add Bottle --id bottle --blocked-by extract");
    ann.deliver("ann", "extractor.txt");
    assert_eq!(bob.why_idle(), json!(["wait", [["Extract", "done"]]]));

    lead.git("merge ann");
    assert_eq!(bob.why_idle(), json!(["wait", [["Bottle", "behind"]]]));
    assert_eq!(bob.idle()["behind"], true);
    bob.git("merge trunk");
    assert_eq!(bob.take("bob")["task_id"], "bottle");
}

#[test]
fn work_that_is_committed_on_a_new_branch_after_its_close_is_not_offered_again() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    let ann = lead.branch_off("ann");
    ann.git("switch --detach");
    ann.take("ann");
    ann.write("scale.txt", "kilograms\n");
    ann.text("claim done --close");
    ann.git("switch -c weighing");
    ann.commit_all("scale");
    ann.git("switch --detach trunk");
    assert_eq!(ann.why_idle(), json!(["wait", [["Weigh every hive", "done"]]]));
}

#[test]
fn a_review_does_not_undo_a_finish() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    lead.branch_off("ann").deliver("ann", "scale.txt");
    for ending in ["done", "abandon"] {
        lead.text("claim create --agent critic --intent review --uri T001");
        lead.text(&format!("claim {ending}"));
        assert_eq!(lead.why_idle(), json!(["wait", [["Weigh every hive", "done"]]]), "{ending}");
    }
}

#[test]
fn a_claim_on_a_parent_holds_its_parts_and_those_added_later() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    lead.branch_off("ann").text("claim create --agent ann --uri task://speckit/004-hives/phase-1");
    lead.replan(&TWO_TASKS);
    assert_eq!(lead.why_idle(), json!(["wait", [["Weigh every hive", "claimed"], ["Count mites", "claimed"]]]));
}

#[test]
fn a_parent_is_closed_with_its_last_part() {
    let lead = with_parent("");
    assert_eq!(close_next(&lead)["closed_parents"], Value::Null);
    assert_eq!(close_next(&lead)["closed_parents"], json!(["task://master/1"]));
    assert_eq!(lead.parsed(TASK_MASTER)["master"]["tasks"][0]["status"], "done");
    assert_eq!(lead.why_idle(), json!(["finished", []]));
}

#[test]
fn a_parent_with_checks_of_its_own_is_offered_for_those_alone() {
    let lead = with_parent("Taste a spoonful");
    close_next(&lead);
    assert_eq!(close_next(&lead)["closed_parents"], Value::Null);
    assert_eq!(fields(&lead.take("bob"), &["title", "parts_finished"]), json!(["Harvest honey", true]));
}

/// Of two beads, the one that the other needs is done on the branch `ann`.
fn with_done_bead() -> Project {
    let blocks = json!([{ "issue_id": "bee-2", "depends_on_id": "bee-1", "type": "blocks" }]);
    let first = json!({ "id": "bee-1", "title": "Extract", "status": "open" });
    let second = json!({ "id": "bee-2", "title": "Bottle", "status": "open", "dependencies": blocks });
    let lead = with_file(BEADS, &format!("{first}\n{second}\n"));
    lead.branch_off("ann").deliver("ann", "extractor.txt");
    lead
}

#[test]
fn landed_work_frees_its_dependents_although_beads_has_it_open() {
    let lead = with_done_bead();
    assert_eq!(lead.why_idle(), json!(["wait", [["Extract", "done"]]]));
    lead.git("merge ann");
    assert_eq!(lead.take("bob")["title"], "Bottle");
}

#[test]
fn the_standup_has_the_command_that_closes_a_landed_bead() {
    let lead = with_done_bead();
    lead.git("merge ann");
    let needs = lead.standup_rows("needs_you", &["kind", "task", "command"]);
    assert_eq!(needs, json!([["close", "task://beads/bee-1", "bd close bee-1"]]));
}

#[test]
fn discovered_work_has_its_description_and_the_task_that_it_came_from() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    let ann = lead.branch_off("ann");
    ann.take("ann");
    let added = ann.run_with_text("task add Level --json --description", "The third stand leans").exits(0).json();
    assert_eq!(fields(&added, &["description", "discovered_from"]), json!(["The third stand leans", uri(1)]));
    assert_eq!(lead.take("bob")["task"], added);
    assert_eq!(lead.json("task add Sweep --json --agent lead")["discovered_from"], Value::Null);
}
