//! The work order and the stand-up.

use project_state_projector::query::count_tokens;
use serde_json::{Value, json};

use super::{task, uri, with_tasks};
use crate::support::{Project, each};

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
fn what_was_said_on_the_work_before_reaches_whoever_builds_on_it() {
    let part = |id: usize| json!({ "id": id, "title": format!("Part {id}"), "status": "pending" });
    let whole = json!({ "id": 1, "title": "Schema", "status": "pending", "subtasks": [part(1), part(2)] });
    let project = with_tasks([whole, task(2, &[]), task(3, &[1])]);
    let before = |order: Value| each(&order["earlier_work"], "subject");
    project.text("claim create --agent a1 --uri task://master/1.1");
    project.text("checkpoint create -m schema --add-decision pence");
    project.text("claim done --close --note see-fares.sql");
    assert_eq!(before(project.json("claim next --json --agent a1 --under task://master/1")), ["task://master/1.1"]);
    project.text("claim done --close");
    project.claim("a1", 1);
    project.text("claim done --close");

    assert!(before(project.json("claim next --json --agent a2")).is_empty());
    let order = project.text("claim next --agent a3");
    let expected = "## From the work before it
- task://master/1.1: Part 1, by a1
  - Note: see-fares.sql
  - Decided: pence

";
    assert!(order.contains(expected), "{order}");
    for (subject, total) in [("task://master/1", 2), ("task://master", 2), ("task://master/2", 0)] {
        assert_eq!(project.json(&format!("recall --json --about {subject}"))["total"], total, "{subject}");
    }
}

#[test]
fn a_note_on_one_of_our_own_tasks_reaches_the_task_that_it_blocked() {
    let project = Project::empty();
    project.text("task add Schema --id schema");
    project.text("task add Parser --blocked-by schema");
    project.text("claim next --agent a1");
    project.text("claim done --note see-fares.sql");
    assert_eq!(each(&project.json("claim next --json --agent a2")["earlier_work"], "last_note"), ["see-fares.sql"]);
}

#[test]
fn abandoned_work_is_in_the_standup_until_somebody_takes_it() {
    let project = with_tasks([task(1, &[])]);
    let notes = || each(&project.json("standup --json")["abandoned"], "last_note");
    for note in ["no-schema", "still-no-schema"] {
        project.claim("a1", 1);
        assert!(notes().is_empty());
        project.text(&format!("claim abandon --note {note}"));
        assert_eq!(notes(), [note]);
    }
    let page = project.text("standup");
    assert!(page.contains("## Abandoned, and not taken since") && page.contains("Note: still-no-schema"), "{page}");
    project.claim("a2", 1);
    project.text("claim done");
    assert!(notes().is_empty());
}

#[test]
fn work_that_was_thrown_away_uncommitted_is_not_called_merged() {
    let lead = with_tasks([1, 2].map(|id| task(id, &[])));
    let checkout = lead.worktree("first");
    checkout.claim("a1", 1);
    checkout.write("lost.rs", "");
    checkout.text("claim done --close");
    checkout.git("stash --include-untracked");
    checkout.write("other.rs", "");
    checkout.commit_all("other");
    lead.git("merge first");
    assert_eq!(lead.json("standup --json")["finished"][0]["merged"], false);
}

#[test]
fn the_standup_says_that_claimed_work_is_already_closed() {
    let project = with_tasks([json!({ "id": 1, "title": "Schema", "status": "done" }), task(2, &[])]);
    project.claim("a1", 1);
    project.claim("a2", 2);
    assert_eq!(each(&project.json("standup --json")["active"], "closed"), [false, true]);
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
