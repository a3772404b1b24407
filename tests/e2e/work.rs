//! Tasks and work claims.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{HEALTHY, LEDGER, MAP, Project, at_once, each, eventually, rounds, short_id};

fn next(project: &Project) -> Value {
    project.json("claim next --agent a --json")
}

#[test]
fn in_every_round_of_sixteen_claimants_there_is_one_winner() {
    let project = Project::empty();
    for round in 1..=rounds(10, 100) {
        project.text("task add work");
        let outcomes =
            at_once(|agent| project.run(&format!("claim create --agent agent-{agent} --task-id t-{round} --json")));
        let (winners, losers): (Vec<_>, Vec<_>) =
            outcomes.into_iter().map(Result::unwrap).partition(|it| it.code == Some(0));
        assert_eq!(winners.len(), 1, "round {round}");
        let claim = winners[0].json();
        let told =
            format!("held by {} until {}", claim["agent"].as_str().unwrap(), claim["expires_at"].as_str().unwrap());
        losers.into_iter().for_each(|loser| drop(loser.refuses("ALREADY_CLAIMED").says(&told)));
        assert_eq!(each(&project.json("state --json")["active_claims"], "id"), [claim["id"].clone()]);
        project.text(&format!("claim done {}", short_id(&claim)));
    }
}

#[test]
fn sixteen_racing_for_the_next_get_sixteen_different_items() {
    let project = Project::with_map("components: [c1, c2, c3, c4, c5, c6, c7, c8]");
    project.checkpoint("", json!({"message": "m", "tasks": ["1", "2", "3", "4", "5", "6", "7", "8"]}));
    let claims = at_once(|_| next(&project)).into_iter().map(Result::unwrap);
    assert_eq!(claims.map(|claim| format!("{} {}", claim["task_id"], claim["uri"])).collect::<BTreeSet<_>>().len(), 16);
    project.run("claim next --agent late").refuses("NOTHING_TO_CLAIM");
}

#[test]
fn after_a_takeover_the_old_holder_can_neither_renew_nor_finish() {
    let project = Project::empty();
    project.text("task add work");
    let old = short_id(&project.json("claim next --agent old --ttl 0.00001 --json"));
    let statuses = || each(&project.json("claim list --all --json")["claims"], "status");
    eventually(|| statuses() == ["expired"]);
    assert_eq!(project.text("claim list"), "No claims.\n");

    let new = short_id(&next(&project));
    for verb in ["renew", "done", "abandon"] {
        project.run(&format!("claim {verb} {old}")).refuses("CLAIM_ENDED").says("taken over");
    }
    assert!(project.json(&format!("claim renew {new} --ttl 8000 --json"))["expires_at"].is_string());
    project.text(&format!("claim abandon {new}"));
    assert_eq!(statuses(), ["abandoned", "taken_over"]);
    assert_eq!(next(&project)["task_id"], "t-1");
}

#[test]
fn a_claim_on_an_entity_needs_a_known_one_and_covers_its_family() {
    let project = Project::with_map("components: [{id: cart, capabilities: [add, save]}]");
    let claim = |uri: &str| project.run(&format!("claim create --agent a --json --uri {uri}"));
    claim("nothing").refuses("URI_NOT_FOUND");
    Project::empty().run("claim create --agent a --uri cart").refuses("URI_NOT_FOUND");
    assert_eq!(claim("add").exits(0).json()["uri"], "capability://cart.add");
    claim("capability://cart.add").refuses("ALREADY_CLAIMED");
    claim("cart").refuses("ALREADY_CLAIMED");
    assert_eq!(next(&project)["uri"], "capability://cart.save");
}

#[test]
fn a_finished_entity_is_passed_over_until_its_stage_changes() {
    let project = Project::with_map("components: [x, {id: reviewed, status: IN_REVIEW}]").in_git();
    project.git("worktree add ../other");
    let stage = |stage: &str| project.write(LEDGER, format!("| WP-1 | x | {stage} | 0 | |"));
    let claim = next(&project.at("../other"));
    assert_eq!(claim["focus_pack"], project.json("query focus_pack --uri x"));

    stage("SCAFFOLDED");
    project.text(&format!("claim done {}", short_id(&claim)));
    for checkout in [&project, &project.at("../other")] {
        checkout.run("claim next --agent b").refuses("NOTHING_TO_CLAIM");
    }
    assert!(project.text("state").contains("## Done, but still open\n- component://x"));
    stage("PLANNED");
    assert_eq!(next(&project)["uri"], "component://x");
    project.write(MAP, "[");
    project.run("claim next --agent b").refuses("LEDGER_INVALID");
}

#[test]
fn a_label_that_names_an_entity_is_evaluated() {
    let project = Project::with_map(HEALTHY);
    project.text("task add document --intent docs --blocked-by component://a");
    assert_eq!(each(&project.json("task list --json")["tasks"], "blocked"), [true]);
    project.run("claim next --agent a --intent docs").refuses("NOTHING_TO_CLAIM");
    project.edit(MAP, "{id: a}", "{id: a, status: VERIFIED}");
    assert!(project.text("state").contains("blocked by: component://a\n  - no longer blocked\n"));
    assert_eq!(next(&project)["intent_type"], "docs");
}

#[test]
fn a_task_is_shown_the_same_way_everywhere() {
    let project = Project::empty();
    let task = json!({"id": "x", "text": "Test it", "intent_hint": "test", "blocked_by": [" a ", "", "b", "c"]});
    let id = project.checkpoint("", json!({"message": "m", "tasks": [task]}));
    for command in ["state", "state --compact", "current", "task list", "checkpoint show", &format!("restore {id}")] {
        assert!(project.text(command).contains("- Test it [test] (id: x) → blocked by: a, b, c\n"), "{command}");
    }
    assert_eq!(project.text("task drop x"), "- Test it [test] (id: x) (dropped) → blocked by: a, b, c\n");
    project
        .pipe("checkpoint create", r#"{"message": "m", "tasks": [{"id": "x", "status": "open"}]}"#)
        .says("stays dropped");
    assert_eq!(project.json("task reopen x --json")["status"], "open");
    project.run("task add again --id x").refuses("ID_TAKEN");
}

#[test]
fn a_writer_hears_when_a_task_is_not_merged_as_written() {
    let project = Project::empty().in_git();
    let write = |flags: &str, tasks: Value| {
        project.pipe(&format!("checkpoint create {flags}"), json!({"message": "m", "tasks": tasks}).to_string())
    };
    assert_eq!(write("", json!(["Run tests", "Write docs", {"id": "db", "text": "Use SQLite"}])).stderr, "");
    project.text("task done t-1");
    write("", json!(["Run tests"])).exits(0).says("`t-1` stays done");
    write("", json!([{"id": "docs", "text": "Write docs"}])).exits(0).says("same text as `t-2`");
    write("", json!(["Pay", {"text": "Pay", "intent_hint": "test"}])).refuses("INPUT_INVALID").says("tasks[1].text");
    write("--branch side", json!([{"id": "db", "text": "Use files"}])).exits(0).says("`db` is the main line's");
    assert!(project.text("state").contains("- Use SQLite (id: db)"));
}

#[test]
fn a_fork_can_claim_the_tasks_that_it_inherits() {
    let project = Project::empty();
    let tasks = json!([{"text": "Parse, then check", "status": "done"}, {"text": "Go on", "blocked_by": ["Parse, then check"]}]);
    let first = project.checkpoint("--branch first", json!({"message": "m", "tasks": tasks}));
    project.text(&format!("fork {first} --branch second"));
    project.run("claim next --agent a").refuses("NOTHING_TO_CLAIM");
    assert_eq!(project.json("claim next --agent a --branch second --json")["scope"], "Go on");
}

#[test]
fn a_claim_holds_across_a_rename_in_either_direction() {
    let rename = "events: [{event: Renamed, from_uri: 'component://fares', to_uri: 'component://pricing'}]";
    let old = Project::with_map("components: [fares]").in_git();
    old.git("worktree add ../new");
    let new = old.at("../new");
    new.write(crate::support::MAP, "components: [pricing]");
    new.write(".design-ledger/entity-lifecycle/fares.history.yaml", rename);
    for (first, second) in [(&old, &new), (&new, &old)] {
        let claim = short_id(&first.json("claim next --agent first --json"));
        second.run("claim create --agent second --uri component://fares").refuses("ALREADY_CLAIMED");
        second.run("claim next --agent second").refuses("NOTHING_TO_CLAIM");
        first.text(&format!("claim abandon {claim}"));
    }
}

#[test]
fn finishing_a_claim_does_not_revive_a_dropped_task() {
    let project = Project::empty();
    project.text("task add work");
    let claim = short_id(&project.json("claim next --agent a --json"));
    project.text("task drop t-1");
    project.run(&format!("claim done {claim}")).exits(0).says("was dropped meanwhile");
    assert_eq!(project.json("task list --json")["tasks"][0]["status"], "dropped");
}
