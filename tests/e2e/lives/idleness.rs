//! Why there is nothing to claim, and waiting until there is.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{TWO_TASKS, fields, uri, with_boxes, with_file, with_task_master};
use crate::support::Outcome;

#[test]
fn without_a_plan_the_reason_is_no_plan() {
    assert_eq!(with_file("README.md", "Bees\n").why_idle(), json!(["no_plan", []]));
}

#[test]
fn the_reason_is_wait_until_the_last_work_has_landed_and_then_finished() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    let ann = lead.branch_off("ann");
    ann.take("ann");
    assert_eq!(lead.why_idle(), json!(["wait", [["Weigh every hive", "claimed"]]]));
    ann.commit_file("scale.txt", "kilograms\n");
    ann.text("claim done --close");
    ann.commit_all("close");
    assert_eq!(lead.why_idle(), json!(["wait", [["Weigh every hive", "done"]]]));
    lead.git("merge ann");
    assert_eq!(fields(&lead.idle(), &["reason", "counts"]), json!(["finished", { "finished": 1 }]));
}

#[test]
fn an_item_in_progress_that_nobody_holds_needs_a_person() {
    let lead = with_task_master(json!([
        { "id": 1, "title": "Extract", "status": "in-progress", "dependencies": [] },
        { "id": 2, "title": "Bottle", "status": "pending", "dependencies": [1] },
    ]));
    assert_eq!(lead.why_idle(), json!(["person", [["Extract", "in_progress"]]]));
    assert_eq!(lead.standup_rows("needs_you", &["kind", "task"]), json!([["in_progress", "task://master/1"]]));
    assert_eq!(lead.json("standup --json")["idle"], lead.idle());
}

#[test]
fn waiting_ends_with_the_task_that_becomes_free() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    let ann = lead.branch_off("ann");
    ann.take("ann");
    let mut command = lead.command("claim next --json --agent bob --wait 60");
    let mut child = command.spawn().unwrap();
    thread::sleep(Duration::from_secs(1));
    assert_eq!(child.try_wait().unwrap(), None);
    ann.text("claim abandon");
    assert_eq!(fields(&Outcome::wait(&command, child).exits(0).json(), &["agent", "uri"]), json!(["bob", uri(1)]));
}

#[test]
fn waiting_ends_when_its_time_is_up() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    lead.take("ann");
    let started = Instant::now();
    assert_eq!(lead.run("claim next --json --agent bob --wait 1").exits(1).json()["reason"], "wait");
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[test]
fn there_is_no_waiting_for_a_person() {
    let lead = with_boxes(&TWO_TASKS[..1]);
    lead.take("ann");
    lead.text("claim ask When?");
    let started = Instant::now();
    assert_eq!(lead.run("claim next --json --agent bob --wait 60").exits(1).json()["reason"], "person");
    assert!(started.elapsed() < Duration::from_secs(60));
}
