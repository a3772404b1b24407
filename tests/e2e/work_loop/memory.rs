//! What agents decide and note is kept, found again, and stored once.

use serde_json::{Value, json};

use super::{task, uri, with_tasks};
use crate::support::{Project, TASK_MASTER, at_once, each};

fn decisions(project: &Project) -> Vec<Value> {
    project.json("state --json")["commit"]["decisions"].as_array().unwrap().clone()
}

#[test]
fn racing_writers_all_keep_their_decisions() {
    let project = Project::empty();
    project.text("checkpoint create -m first --decision old");
    let add =
        |worker| project.text(&format!("checkpoint create -m m --author-agent a{worker} --add-decision d{worker}"));
    at_once(add).into_iter().for_each(|added| drop(added.unwrap()));
    assert!((0..16).all(|worker| decisions(&project).contains(&format!("d{worker}").into())));

    project.run("checkpoint create -m m --drop-decision unknown").exits(1).says("unknown");
    project.text("checkpoint create -m m --drop-decision old");
    assert_eq!(decisions(&project).len(), 16);
}

#[test]
fn after_a_compaction_each_agent_is_briefed_with_its_own_work() {
    let lead = with_tasks([task(1, &[]), task(2, &[])]);
    let (first, second) = (lead.worktree("first"), lead.worktree("second"));
    let claim = first.claim("a1", 1);
    second.claim("a2", 2);
    first.text("checkpoint create -m m --summary mine");
    first.text(&format!("claim renew {claim} --note my-note"));
    second.text("checkpoint create -m m --summary theirs");

    let brief = first.text("state --compact");
    let own = brief.split("\n## ").nth(1).unwrap();
    assert!(
        ["Your work", "Step 1", "Last summary: mine", "Last note: my-note"].iter().all(|it| own.contains(it)),
        "{brief}"
    );
    assert!(brief.contains("1 summary by a2") && !brief.contains("theirs"), "{brief}");
    assert!(!lead.text("state").contains("Your work"));
}

#[test]
fn a_task_that_was_closed_on_another_git_branch_is_no_regression() {
    let lead = with_tasks([task(1, &[])]);
    let agent = lead.worktree("agent");
    agent.text(&format!("claim done {} --close", agent.claim("a", 1)));
    agent.text("checkpoint create -m closed");
    assert_eq!(lead.json("state --json")["projection"]["status_changes"], json!([]));
}

#[test]
fn recall_finds_what_was_said_by_its_words_and_by_its_subject() {
    let project = with_tasks([task(1, &[]), task(2, &[])]);
    let claim = project.claim("a", 1);
    project.text("checkpoint create -m m --add-decision Spans-are-bytes --add-decision Größe_100%");
    project.text("checkpoint create -m m --drop-decision Spans-are-bytes --add-decision spans-are-chars");
    project.text(&format!("claim renew {claim} --note check-SPANS"));
    project.text("journey init --name n --prompt p");
    project.run_with_text("journey add need --statement", &format!("Spans for {}.", uri(2))).exits(0);

    let found = |question: &str| {
        let hits = project.json(&format!("recall --json {question}"))["hits"].as_array().unwrap().clone();
        let mut hits =
            Vec::from_iter(hits.iter().map(|hit| format!("{} {}", hit["source"].as_str().unwrap(), hit["stands"])));
        hits.sort();
        hits
    };
    assert_eq!(found("spans"), ["decision false", "decision true", "journey true", "note true"]);
    assert_eq!(found(&format!("spans --about {}", uri(1))), ["decision false", "decision true", "note true"]);
    assert_eq!(found(&format!("--about {}", uri(2))), ["journey true"]);
    assert_eq!(found("GRÖßE_100%"), ["decision true"]);
    assert_eq!(found("%_"), [""; 0]);
    let changes = project.json("standup --json")["decisions"].clone();
    assert_eq!(each(&changes, "change"), ["added", "dropped", "added", "added"]);
}

#[test]
fn a_checkpoint_stores_only_what_changed_and_the_export_comes_back_whole() {
    let project = with_tasks((1..=300).map(|id| task(id, &[])));
    let artifact = json!({ "label": "log", "content": "a line\n".repeat(5000) });
    let decided = Vec::from_iter((0..100).map(|number| format!("decision number {number}")));
    project.checkpoint("", json!({ "message": "m", "artifacts": [artifact], "decisions": decided }));
    let before = project.text("export").len();
    project.edit(TASK_MASTER, "pending", "done");
    let last = project.checkpoint("", json!({ "message": "next" }));
    let export = project.text("export");
    assert!(export.len() - before < 2000, "{}", &export[before..]);

    let elsewhere = Project::empty();
    elsewhere.pipe("import", &export).exits(0);
    let shown = |project: &Project| project.json(&format!("checkpoint show {last} --json"));
    assert_eq!(shown(&elsewhere), shown(&project));
    assert_eq!(shown(&project)["artifacts"][0]["content"], artifact["content"]);
}

#[test]
fn finished_tasks_and_live_claims_fill_neither_the_brief_nor_the_overview() {
    let project = Project::empty();
    let done = Vec::from_iter((0..200).map(|number| json!({ "text": format!("feature {number}"), "status": "done" })));
    project.checkpoint("", json!({ "message": "m", "tasks": done }));
    (0..30).for_each(|number| drop(project.text(&format!("claim create --agent a{number} --scope s{number}"))));
    let brief = project.text("state");
    assert!(brief.matches("feature ").count() == 5 && brief.contains("195 more"), "{brief}");
    assert!(project.text("current").lines().count() <= 30);
}
