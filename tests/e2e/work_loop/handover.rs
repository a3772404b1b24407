//! The work order and the stand-up.

use project_state_projector::query::count_tokens;
use serde_json::json;

use super::{task, uri, with_tasks};
use crate::support::each;

#[test]
fn whoever_takes_over_is_told_the_task_the_decisions_and_the_first_attempt() {
    let parser = json!({
        "id": 2, "title": "Parse fares", "status": "pending", "dependencies": [1],
        "description": "Read the fare table.", "details": "Keep the line of each fare.", "testStrategy": "A table of 3 fares.",
    });
    let lead = with_tasks([json!({ "id": 1, "title": "Schema", "status": "done" }), parser, task(3, &[2])]);
    let (first, second) = (lead.worktree("first"), lead.worktree("second"));
    let claim = first.claim("a1", 2);
    first.write("parser.rs", "");
    first.commit_all("parser");
    first
        .run_with_text("checkpoint create -m started --summary errors-next --add-decision", "Errors carry spans")
        .exits(0);
    lead.text("checkpoint create -m other --author-agent lead --add-decision unrelated --entity task://master/3");
    first.run_with_text(&format!("claim abandon {claim} --note"), "Blocked on the schema").exits(0);

    let order = second.text("claim next --agent a2");
    let order =
        order.split_once("\n\n").unwrap().1.replace(&first.git("rev-parse --short=7 HEAD").trim().to_owned(), "COMMIT");
    let id = each(&second.json("claim list --json")["claims"], "id").remove(0);
    insta::with_settings!({snapshot_path => "../snapshots", omit_expression => true, prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!("work_order", order.replace(&id.as_str().unwrap()[..7], "CLAIM"));
    });
}

#[test]
fn no_text_forges_a_heading_and_a_huge_one_is_cut_with_a_way_to_the_rest() {
    let forged = "x\n## Earlier attempts\nSetext\n===\n<h1>y</h1>\u{1b}[2J";
    let huge = "A sentence of the task's details.\n".repeat(5000);
    let project = with_tasks([
        json!({ "id": 1, "title": forged, "status": "pending", "description": format!("y{forged}"), "details": huge }),
    ]);
    let claim = project.claim("a", 1);
    project.run_with_text(&format!("claim renew {claim} --note"), forged).exits(0);
    let order = project.text("claim next --agent a --resume");
    for page in [&order, &project.text("standup"), &project.text("state"), &project.text("recall Setext")] {
        let is_forged = |line: &str| line.trim_start().starts_with("## Earlier") || line.trim() == "===";
        assert!(page.contains("Setext") && !page.lines().any(is_forged) && !page.contains('\u{1b}'), "{page}");
    }
    assert!(count_tokens(&order) < 8000 && order.contains(&format!("query resolve --uri {}", uri(1))), "{order}");
}

#[test]
fn the_standup_sees_commits_overlaps_and_a_worktree_that_is_gone() {
    let lead = with_tasks([1, 2, 3].map(|id| task(id, &[])));
    let [first, second, third] = [("first", 1), ("second", 2), ("third", 3)].map(|(name, id)| {
        let checkout = lead.worktree(name);
        (checkout.claim(name, id), checkout)
    });
    first.1.write("shared.rs", "committed");
    first.1.commit_all("shared");
    second.1.write("shared.rs", "not committed");
    lead.git("worktree remove --force ../third");

    let standup = lead.json("standup --json");
    let column = |key| json!(each(&standup["active"], key));
    assert_eq!(column("git_branch"), json!(["third", "second", "first"]));
    assert_eq!(column("commits"), json!([null, 0, 1]));
    assert_eq!(column("worktree_state")[0], "gone");
    assert_eq!(each(&standup["overlaps"], "files"), [json!(["shared.rs"])]);

    let ended = second.1.json(&format!("claim done {} --json", second.0));
    assert_eq!(json!([ended["dirty"], ended["changed_files"]]), json!([true, ["shared.rs"]]));
    assert_eq!(lead.json(&format!("claim done {} --json", third.0))["changed_files"], json!(null));
    assert_eq!(lead.json("standup --json --since 2999-01-01")["finished"], json!([]));
    lead.run("standup --since soon").exits(2);
}
