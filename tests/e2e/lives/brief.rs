//! What one agent among many is told.

use serde_json::json;

use super::{TWO_TASKS, section, with_boxes};
use crate::support::{Project, short_id};

/// Ann and Bob, each with a claim in a worktree.
fn two_agents() -> [Project; 2] {
    let lead = with_boxes(&TWO_TASKS);
    ["ann", "bob"].map(|name| {
        let checkout = lead.branch_off(name);
        checkout.take(name);
        checkout
    })
}

#[test]
fn anothers_next_step_is_counted_and_not_shown() {
    let [ann, bob] = two_agents();
    ann.checkpoint("", json!({ "message": "Weighing", "summary": "Next, the north row" }));
    let newest = bob.run_with_text("checkpoint create --json -m Counting --summary", "Next, the sticky boards");
    let newest = short_id(&newest.exits(0).json());

    let brief = ann.text("state");
    let counted = format!("- 1 summary by bob, about their own task: `project-state checkpoint show {newest}`");
    assert_eq!(section(&brief, "Where we are"), [counted]);
    assert_eq!(section(&brief, "Your work")[1], "  - Last summary: Next, the north row");
    assert_eq!(section(&bob.text("state"), "Where we are"), ["Next, the sticky boards"]);
}

#[test]
fn the_compact_brief_has_the_agents_own_decisions_and_counts_the_rest() {
    let [ann, bob] = two_agents();
    ann.text("checkpoint create -m weighing --add-decision Kilograms");
    let decisions: Vec<String> = (1..=12).map(|board| format!("--add-decision Board-{board}")).collect();
    bob.text(&format!("checkpoint create -m counting {}", decisions.join(" ")));

    let expected = ["- Kilograms", "- … and 12 more: `project-state state`"];
    assert_eq!(section(&ann.text("state --compact"), "Decisions"), expected);
    assert_eq!(section(&ann.text("state"), "Decisions").len(), 13);
}

#[test]
fn a_decision_for_reverted_work_says_so_everywhere() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    let ann = lead.branch_off("ann");
    ann.take("ann");
    ann.text("checkpoint create -m weighing --add-decision Kilograms");
    ann.commit_file("scale.txt", "kilograms\n");
    ann.text("claim done --close");
    ann.commit_all("close");
    lead.git("merge --no-ff --no-edit ann");
    assert_eq!(section(&lead.text("state"), "Decisions"), ["- Kilograms"]);

    lead.git("revert --no-edit -m 1 HEAD");
    assert_eq!(section(&lead.text("state"), "Decisions"), ["- Kilograms (made for work that was reverted)"]);
    assert_eq!(lead.standup_rows("decisions", &["text", "reverted"]), json!([["Kilograms", true]]));
    assert_eq!(lead.json("recall Kilograms --json")["hits"][0]["reverted"], true);
    let order = lead.text("claim next --agent bob");
    assert_eq!(section(&order, "Decisions that stand"), ["- Kilograms (ann) (made for work that was reverted)"]);
}

#[test]
fn a_work_order_has_its_title_once() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    lead.run_with_text("task add", "Level the stands").exits(0);
    let orders = ["ann", "bob"].map(|agent| lead.text(&format!("claim next --agent {agent}"))).concat();
    assert_eq!(["Weigh every hive", "Level the stands"].map(|title| orders.matches(title).count()), [1, 1], "{orders}");
}
