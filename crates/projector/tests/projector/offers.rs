//! Nothing is offered that the tracker itself would not hand out.

use project_state_base::canonical;
use project_state_ledgers::Source;
use project_state_projector::View;
use project_state_projector::query::Query;
use serde_json::{Value, json};

use crate::trackers::{BEADS, TASKS, bead, beads, ready};
use crate::{Projected, project, to_json};

const STATE: &str = ".taskmaster/state.json";

fn status(word: &str) -> Value {
    json!({"status": word})
}

fn severities(projected: &Projected) -> Vec<String> {
    projected
        .0
        .findings
        .iter()
        .map(|it| format!("{} {}", it.severity, it.subject.rsplit('/').next().unwrap()))
        .collect()
}

#[test]
fn only_an_active_custom_status_is_ready_however_the_config_is_written() {
    let lines = ["triaged", "in_qa", "shipped", "on_ice", "bare", "wontfix"].map(|word| bead(word, "", status(word)));
    let export = format!("{}\n{}", lines.join("\n"), bead("after", "blocks:shipped", json!({})));
    for config in [
        "status.custom: 'triaged:active,in_qa:wip,shipped:done,on_ice:frozen,bare'",
        "status:\n  custom: 'Triaged: active, in_qa:wip'",
        "status:\n  custom:\n    - triaged:active\n    - in_qa:wip",
    ] {
        let projected = project(&[(BEADS, &export), (".beads/config.yaml", config)]);
        assert_eq!((ready(&projected), projected.findings()), (vec!["triaged"], vec![]), "{config}");
        projected.check("task://beads/in_qa", json!({"status": "WIP", "withheld": "custom_status"}));
    }
    let broken = project(&[(BEADS, &export), (".beads/config.yaml", "a: [")]);
    assert_eq!((ready(&broken), severities(&broken)), (vec![], vec!["warning config.yaml".into()]));
    let why = broken.ask(&Query::Obstacles { uri: "after".into(), limit: 9 });
    assert_eq!(why["root_causes"][0]["cause"], "withheld");
}

#[test]
fn of_two_lines_with_one_id_the_newer_wins_in_either_order() {
    let older = bead("a", "parent-child:epic", json!({"updated_at": "2026-03-02T09:00:00+02:00"}));
    let newer = bead("a", "", json!({"status": "closed", "updated_at": "2026-03-02T08:00:00Z"}));
    for pair in [[&older, &newer], [&newer, &older]] {
        let others = [bead("b", "blocks:a", json!({})), bead("epic", "", json!({}))];
        let projected = beads(&[pair.map(String::clone), others].concat());
        assert_eq!((ready(&projected), severities(&projected)), (vec!["b", "epic"], vec!["warning a".into()]));
    }
}

#[test]
fn a_pinned_blocker_holds_nothing_and_a_deferred_ancestor_holds_everything() {
    let projected = beads(&[
        bead("note", "", status("pinned")),
        bead("free", "blocks:note parent-child:note", json!({})),
        bead("later", "", status("deferred")),
        bead("middle", "parent-child:later", status("closed")),
        bead("deep", "parent-child:middle", json!({})),
    ]);
    assert_eq!(ready(&projected), ["free"]);
}

#[test]
fn a_deferral_ends_on_its_date_and_the_work_takes_its_rank() {
    let until = |date: &str, priority: u8| json!({"defer_until": date, "priority": priority});
    let projected = beads(&[
        bead("plain", "", json!({"priority": 2, "updated_at": "2026-01-01T00:00:00Z"})),
        bead("epic", "", until("2026-06-01T00:00:00Z", 3)),
        bead("story", "parent-child:epic", until("2026-02-01T00:00:00Z", 3)),
        bead("step", "parent-child:story", json!({"priority": 3})),
        bead("soon", "", until("2026-03-01T00:00:00Z", 1)),
        bead("shelved", "", json!({"status": "deferred", "defer_until": "2026-02-01T00:00:00Z"})),
    ]);
    assert_eq!(ready(&projected), ["plain"]);
    for (now, expected) in [
        ("2026-02-28T23:59:59Z", &["plain"][..]),
        ("2026-03-01T00:00:00Z", &["soon", "plain"]),
        ("2027-01-01T00:00:00Z", &["soon", "plain", "step"]),
    ] {
        let view = View::read(&canonical::to_string(&projected.0).unwrap()).unwrap().as_of(now.parse().unwrap());
        let offered: Vec<_> =
            view.buildable().map(|(node, _)| (node.name.rsplit('/').next().unwrap(), node.modifier)).collect();
        assert_eq!(offered, Vec::from_iter(expected.iter().map(|id| (*id, None))), "{now}");
        assert_eq!(view.id(), projected.1.id());
    }
}

#[test]
fn work_ranks_by_the_best_priority_that_waits_for_it() {
    let at = |priority: u8| json!({"priority": priority});
    let projected = beads(&[
        bead("long", "", at(3)),
        bead("long-2", "blocks:long", at(3)),
        bead("long-3", "blocks:long-2", at(3)),
        bead("fire", "", at(0)),
        bead("chore", "parent-child:chores", at(4)),
        bead("chores", "", at(4)),
        bead("launch", "blocks:chores", at(1)),
        bead("usual", "", at(2)),
        bead("was-urgent", "blocks:long", json!({"priority": 0, "status": "closed"})),
    ]);
    assert_eq!(ready(&projected), ["fire", "chore", "usual", "long"]);
}

#[test]
fn what_a_sound_export_lacks_holds_its_item_but_not_the_gate() {
    let projected = beads(&[
        bead("abroad", "blocks:external:billing:invoices", json!({})),
        bead("fleeting", "blocks:shop-wisp-7", json!({})),
        bead("old", "blocks:purged parent-child:purged", status("closed")),
        bead("typo", "blocks:nowhere", json!({})),
    ]);
    assert_eq!(ready(&projected), [""; 0]);
    assert_eq!(
        severities(&projected),
        ["blocking typo", "warning abroad", "warning fleeting", "warning old", "warning old"]
    );
}

#[test]
fn bytes_that_are_not_utf8_are_a_finding_on_their_line() {
    let findings = |export: &[u8]| {
        let sources = [Source::new(BEADS, export)].into_iter().collect();
        let projection = crate::projection_of(&sources).unwrap();
        assert_eq!(projection.entities.len(), 2);
        Vec::from_iter(projection.findings.iter().map(|finding| finding.place.line))
    };
    assert_eq!(findings(b"{\"id\": \"a\"}\n{\"id\": \"b\", \"title\": \"caf\xe9\"}"), [Some(2)]);
    assert_eq!(findings("{\"id\": \"a\"}\n{\"id\": \"b\", \"title\": \"\u{fffd}\"}".as_bytes()), []);
}

#[test]
fn the_export_is_found_through_a_redirect_and_under_its_older_names() {
    let [near, far] = ["near", "far"].map(|id| bead(id, "", json!({})));
    for (files, expected) in [
        (&[(".beads/beads.jsonl", &*far)][..], "far"),
        (&[(".beads/beads.jsonl", &far), (BEADS, &near)], "near"),
        (&[(".beads/metadata.json", r#"{"jsonl_export": "work.jsonl"}"#), (".beads/work.jsonl", &far)], "far"),
        (
            &[
                (".beads/redirect", "# shared\r\n../m[1]/.beads/\r\n"),
                (BEADS, &near),
                ("../m[1]/.beads/issues.jsonl", &far),
            ],
            "far",
        ),
    ] {
        assert_eq!(ready(&project(files)), [expected], "{files:?}");
    }
}

#[test]
fn without_a_current_tag_work_is_offered_from_the_default_one() {
    let tasks = (TASKS, r#"{"rework": {"tasks": [{"id": 1}]}, "master": {"tasks": [{"id": 1}]}}"#);
    let config = (".taskmaster/config.json", r#"{"global": {"defaultTag": "rework"}}"#);
    assert_eq!(project(&[tasks]).buildable(), ["task://master/1"]);
    assert_eq!(project(&[tasks, config]).buildable(), ["task://rework/1"]);
    assert_eq!(project(&[tasks, config, (STATE, r#"{"currentTag": "master"}"#)]).buildable(), ["task://master/1"]);
}

#[test]
fn work_is_offered_from_the_current_tag_alone() {
    let file = r#"{"zebra": {"tasks": [{"id": 1}]}, "rework": {"tasks": [{"id": 1}]}}"#;
    for (state, expected, findings) in [
        (r#"{"currentTag": "rework"}"#, &["task://rework/1"][..], 0),
        (r#"{"currentTag": "master"}"#, &["task://zebra/1"], 0),
        (r#"{"currentTag": "gone"}"#, &[], 1),
        (r#"{"currentTag": "#, &["task://zebra/1"], 1),
        ("{}", &["task://zebra/1"], 0),
    ] {
        let projected = project(&[(TASKS, file), (STATE, state)]);
        assert_eq!((&*projected.buildable(), projected.findings().len()), (expected, findings), "{state}");
        assert_eq!(projected.uris().len(), 2);
        assert_eq!(projected.ask(&Query::CriticalPath)["waves"].get(0).unwrap_or(&json!([])), &to_json(&expected));
    }
}

#[test]
fn nothing_is_offered_beneath_a_task_that_is_finished_stopped_or_unknown() {
    let task = |(id, word): (usize, &str)| json!({"id": id, "status": word, "subtasks": [{"id": 1}]});
    let tasks = ["pending", "done", "completed", "deferred", "cancelled", "someday"].into_iter().enumerate().map(task);
    let projected = project(&[(TASKS, &json!({"tasks": Value::from_iter(tasks)}).to_string())]);
    assert_eq!(ready(&projected), ["0.1"]);
    projected.check("task://master/1.1", json!({"withheld": "finished_parent"}));
}

#[test]
fn the_old_place_counts_only_for_task_masters_own_content_and_without_the_new_one() {
    let theirs = r#"{"tasks": [{"id": 7, "title": "Old", "status": "pending", "dependencies": []}]}"#;
    assert_eq!(ready(&project(&[("tasks/tasks.json", theirs)])), ["7"]);
    assert_eq!(ready(&project(&[("tasks/tasks.json", theirs), (TASKS, r#"{"tasks": [{"id": 1}]}"#)])), ["1"]);
    let foreign = crate::try_project(&[("tasks/tasks.json", r#"{"tasks": [{"label": "build", "id": 1}]}"#)]);
    assert_eq!(foreign.err().unwrap().code, project_state_base::Code::LedgerMissing);
}
