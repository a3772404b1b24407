//! Which work `claim next` gives.

use serde_json::json;

use super::{task, uri, with_tasks};
use crate::support::{Outcome, Project, each};

#[test]
fn work_can_be_narrowed_to_an_epic_or_a_label() {
    let project = Project::empty();
    let part_of_epic = json!([{ "issue_id": "s-2", "depends_on_id": "s-epic", "type": "parent-child" }]);
    let items = [
        json!({ "id": "s-1", "title": "Urgent", "status": "open", "priority": 0 }),
        json!({ "id": "s-epic", "title": "Epic", "status": "open", "priority": 2, "issue_type": "epic" }),
        json!({ "id": "s-2", "title": "Part", "status": "open", "priority": 2, "dependencies": part_of_epic }),
        json!({ "id": "s-3", "title": "Docs", "status": "open", "priority": 3, "labels": ["docs"] }),
    ];
    project.write(".beads/issues.jsonl", items.map(|item| format!("{item}\n")).concat());
    for (filter, title) in [("--under s-epic", "Part"), ("--label docs", "Docs")] {
        assert_eq!(each(&project.json(&format!("query next_buildable {filter}"))["next_buildable"], "title"), [title]);
        assert_eq!(project.json(&format!("claim next --json --agent a {filter}"))["title"], title);
        project.run(&format!("claim next --agent b {filter}")).refuses("NOTHING_TO_CLAIM").says("1 held");
    }
    project.run("claim next --agent b --under s-typo").refuses("URI_NOT_FOUND");
}

#[test]
fn work_on_free_files_comes_first_and_an_overlap_is_only_a_warning() {
    let component = |id, path| format!("- {{id: {id}, entry_point: cli, source_paths: [{path}]}}\n");
    let map = [component("a", "src/a.rs"), component("b", "src/a.rs"), component("c", "src/c.rs")].concat();
    let project = Project::with_map(&format!("components:\n{map}")).in_git();
    let next = |agent: &str| project.run(&format!("claim next --json --agent {agent}")).exits(0);
    assert_eq!(["x", "y"].map(|agent| next(agent).json()["uri"].clone()), ["component://a", "component://c"]);
    assert_eq!(each(&next("z").says("FILES_OVERLAP").json()["overlaps"], "files"), [json!(["src/a.rs"])]);
}

#[test]
fn an_agent_that_holds_work_resumes_it_or_is_warned() {
    let project = with_tasks([task(1, &[]), task(2, &[]), task(3, &[1])]);
    project.run("claim next").exits(2);
    let first = Outcome::of(project.command("claim next --json --resume").env("PROJECT_STATE_AGENT", "a")).json();
    // The one agent with claims from this worktree needs no name.
    let again = project.json("claim next --resume --json");
    assert_eq!(json!([again["id"], first["resumed"], again["resumed"]]), json!([first["id"], false, true]));
    project.run("claim next --agent a").exits(0).says("ALREADY_HOLDING");
    project.run(&format!("claim create --agent b --uri {}", uri(3))).exits(0).says("WORK_NOT_READY");
    Project::empty().run("claim next --agent a").refuses("NOTHING_TO_CLAIM").says("no plan was found");
}

#[test]
fn work_that_an_agent_has_handed_over_comes_last_for_that_agent_alone() {
    let project = with_tasks([task(1, &[]), task(2, &[])]);
    project.text("task add Tidy");
    let next = |agent: &str| project.json(&format!("claim next --json --agent {agent}"))["title"].clone();
    for expected in ["Tidy", "Step 1", "Step 2", "Tidy"] {
        assert_eq!(next("a"), expected);
        project.text("claim abandon --note blocked");
    }
    assert_eq!(next("b"), "Tidy");
    assert_eq!(next("a"), "Step 1");
    project.text("claim abandon --agent a");
    assert_eq!(next("a"), "Step 1");
}

#[test]
fn an_agent_whose_claim_has_expired_is_told_so_and_keeps_its_work() {
    let project = with_tasks([task(1, &[]), task(2, &[])]);
    let expire = |claim: &str| project.text(&format!("claim renew {claim} --ttl 0.00000001"));
    let claim = project.claim("a", 2);
    expire(&claim);
    project.run("checkpoint create -m late").exits(0).says(&format!("claim {claim} has expired"));
    assert!(project.text("state --agent a").contains(&format!("claim renew {claim}")));
    assert_eq!(project.json("claim next --json --resume --agent a")["uri"], uri(2));
    expire("");
    project.run("claim done --agent b").exits(2).says("CLAIM_UNNAMED");
    project.text("claim done --close");
    assert_eq!(project.statuses(), ["pending", "done"]);
}
