//! beads and Task Master files, with their oddities.

use std::collections::BTreeSet;

use fastrand::Rng;
use project_state_projector::query::Query;
use serde_json::{Value, json};

use crate::{MAP, Projected, project, strings, try_project};

pub(crate) const BEADS: &str = ".beads/issues.jsonl";
pub(crate) const TASKS: &str = ".taskmaster/tasks/tasks.json";

/// An item with edges such as `blocks:b`, and any other `fields`.
pub(crate) fn bead(id: &str, edges: &str, mut fields: Value) -> String {
    let edge =
        |edge: &str| edge.split_once(':').map(|(sort, to)| json!({"issue_id": id, "depends_on_id": to, "type": sort}));
    fields["id"] = id.into();
    fields["dependencies"] = edges.split_whitespace().filter_map(edge).collect();
    fields.to_string()
}

pub(crate) fn beads(lines: &[String]) -> Projected {
    project(&[(BEADS, &lines.join("\n"))])
}

pub(crate) fn ready(projected: &Projected) -> Vec<&str> {
    projected.buildable().into_iter().map(|uri| uri.rsplit('/').next().unwrap()).collect()
}

fn sorted(mut ids: Vec<&str>) -> Vec<&str> {
    ids.sort_unstable();
    ids
}

#[test]
fn an_item_waits_for_what_its_edge_names_and_priority_breaks_ties() {
    let projected = beads(&[
        bead("receipt", "blocks:pay related:gone parent_child:pay", json!({})),
        bead("calm", "", json!({"priority": 4})),
        bead("urgent", "discovered-from:pay", json!({"priority": 1})),
        bead(
            "pay",
            "conditional-blocks:cart blocks:dropped",
            json!({"priority": 3, "title": "Take payment", "description": "Long"}),
        ),
        bead("cart", "", json!({"status": "closed"})),
        bead("dropped", "", json!({"status": "tombstone"})),
        bead("kept", "", json!({"status": "hooked", "priority": 2, "deleted_at": "2026-01-01T00:00:00Z"})),
    ]);
    assert_eq!(ready(&projected), ["pay", "urgent", "kept", "calm"]);
    projected.check(
        "task://beads/receipt",
        json!({"kind": "task", "blocked_by": ["task://beads/pay"], "parent": null, "stage": "open"}),
    );
    projected.check("task://beads/dropped", json!({"modifier": "RETIRED", "stage": "tombstone"}));
    projected.check("task://beads/kept", json!({"status": "WIP", "modifier": null}));
    assert_eq!((projected.findings(), projected.orphans()), (vec![], vec![]));
    assert_eq!(
        projected.ask(&Query::Search { text: "payment".into(), limit: 1 })["matches"][0]["purpose"],
        "Take payment"
    );
}

#[test]
fn what_bd_leaves_out_is_skipped_by_the_files_own_clock() {
    let projected = beads(&[
        bead("newest", "", json!({"updated_at": "2020-03-01T09:00:00.123456789-08:00"})),
        bead("woken", "", json!({"defer_until": "2020-03-01T16:00:00Z"})),
        bead("asleep", "", json!({"defer_until": "2020-03-01T18:00:00Z"})),
        bead("its-child", "parent-child:asleep", json!({})),
        bead("pinned", "", json!({"pinned": true})),
        bead("wisp", "", json!({"wisp": true})),
        bead("molecule", "", json!({"issue_type": "molecule"})),
        bead("its-step", "parent-child:molecule", json!({})),
        bead("custom", "", json!({"status": "triage"})),
        bead("stuck", "", json!({"status": "blocked"})),
        json!({"_type": "memory", "id": "note"}).to_string(),
    ]);
    assert_eq!(sorted(ready(&projected)), ["its-step", "newest", "woken"]);
}

#[test]
fn parents_hold_their_descendants_and_give_way_to_them() {
    let open = || json!({});
    let projected = beads(&[
        bead("gate", "", open()),
        bead("held", "blocks:gate", open()),
        bead("free", "blocks:only", open()),
        bead("middle", "parent-child:held", open()),
        bead("leaf", "parent-child:middle", open()),
        bead("shared", "parent-child:free parent-child:held", open()),
        bead("only", "parent-child:free", open()),
        bead("spent", "", open()),
        bead("done", "parent-child:spent", json!({"status": "closed"})),
        bead("all", "waits-for:free", open()),
        json!({"id": "any", "dependencies": [{"depends_on_id": "mixed", "type": "waits-for", "metadata": "{\"gate\":\"any-children\"}"}]}).to_string(),
        bead("mixed", "", json!({"status": "closed"})),
        bead("first", "parent-child:mixed", json!({"status": "closed"})),
        bead("second", "parent-child:mixed", open()),
    ]);
    assert_eq!(sorted(ready(&projected)), ["any", "gate", "only", "second", "spent"]);
    projected
        .check("task://beads/shared", json!({"parents": ["task://beads/free", "task://beads/held"], "blocked_by": []}));
    projected.check("task://beads/all", json!({"blocked_by": ["task://beads/only", "task://beads/shared"]}));
    let why = projected.ask(&Query::Obstacles { uri: "leaf".into(), limit: 9 });
    let edges = why["waits_for"].as_array().unwrap().iter().map(|it| format!("{} {}", it["kind"], it["jsonpointer"]));
    assert_eq!(
        edges.collect::<Vec<_>>(),
        [r#""part_of" "/4""#, r#""part_of" "/3""#, r#""blocked_by" "/1/dependencies""#]
    );
    assert_eq!(
        why["root_causes"],
        json!([{"uri": "task://beads/gate", "status": "PLANNED", "cause": "buildable", "unresolved": []}])
    );
}

#[test]
fn a_bad_line_is_a_finding_and_hides_nothing_else() {
    let lines = [
        format!("\u{feff}{}\r", bead("big", "", json!({"description": "<é>".repeat(32 << 10)}))),
        "<<<<<<< ours".into(),
        "{\"id\": \"cut".into(),
        "[\"x\"]".into(),
        String::new(),
        json!({"title": "no id"}).to_string(),
        bead("big", "", json!({"status": "closed"})),
        bead("lost", "blocks:external:x", json!({})),
        json!({"id": "odd", "dependencies": ["big"]}).to_string(),
        bead("a", "blocks:b", json!({})),
        bead("b", "blocks:a", json!({})),
        bead("last", "", json!({"priority": "high"})),
    ];
    let projected = beads(&lines);
    assert_eq!(ready(&projected), ["big", "last"]);
    assert_eq!(projected.entity("task://beads/big")["detail"]["description"].as_str().unwrap().len(), 128 << 10);
    let mut lines: Vec<_> = projected.0.findings.iter().map(|finding| finding.place.line.unwrap()).collect();
    lines.sort_unstable();
    assert_eq!(lines, [2, 3, 4, 6, 7, 8, 9, 10]);
}

#[test]
fn task_master_ids_are_text_and_a_bare_one_under_a_task_is_a_sibling_or_else_a_task() {
    let file = r#"{"master": {"tasks": [
        {"id": 7, "status": "completed"},
        {"id": "4", "status": "in-progress", "priority": "low", "dependencies": ["7"], "subtasks": [
            {"id": 1, "status": "done", "parentId": "undefined"},
            {"id": 10, "dependencies": [1]},
            {"id": 2, "priority": "critical", "dependencies": ["4.1"]},
            {"id": 2, "status": "done"},
            {"id": 3, "dependencies": [7]}]},
        {"id": 5, "dependencies": [4.10]},
        {"id": 6, "dependencies": ["4.1", 8]},
        {"id": 8, "status": "cancelled", "subtasks": [{"id": 1}]},
        {"id": "7", "status": "pending"},
        {"id": 9, "status": "done", "subtasks": [{"id": 1, "dependencies": [2]}, {"id": 2, "dependencies": [1]}, {"id": 3}]}
    ]}, "spike": {"tasks": [{"id": 7, "status": "review"}]}}"#;
    let projected = project(&[(TASKS, file)]);
    assert_eq!(
        projected.buildable(),
        ["master/4.2", "master/4.10", "master/6", "master/4.3"].map(|it| format!("task://{it}"))
    );
    projected.check("task://master/5", json!({"blocked_by": ["task://master/4.10"]}));
    projected.check(
        "task://master/4.3",
        json!({"blocked_by": ["task://master/7"], "priority": 3, "parent": "task://master/4"}),
    );
    let expected =
        ["circular_dependency task://master/9.1", "repeated_id task://master/4.2", "repeated_id task://master/7"];
    assert_eq!(projected.findings(), expected);
    let resolved = projected.ask(&Query::Resolve { uri: "9".into() });
    let written: Value = serde_json::from_str(file).unwrap();
    assert_eq!(written.pointer(resolved["jsonpointer"].as_str().unwrap()), Some(&resolved["node"]));
}

#[test]
fn a_flat_file_is_the_master_list_and_joins_a_contract_map() {
    let flat = "\u{feff}{\"tasks\": [{\"id\": 1}, {\"id\": 2, \"dependencies\": 1}, 3], \"metadata\": {}}";
    let projected =
        project(&[(TASKS, flat), (MAP, "components: [{id: a, entry_point: cli, blocked_by: ['task://master/1']}]")]);
    assert_eq!((projected.buildable(), projected.findings().len()), (vec!["task://master/1"], 2));
    for broken in ["", "[]", "{\"master\": {\n\"tasks\": [", "{\n<<<<<<< ours\n}"] {
        assert!(try_project(&[(TASKS, broken)]).err().unwrap().place.unwrap().line.is_some());
    }
}

#[test]
fn the_ready_rule_agrees_with_brute_force() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let size = rng.usize(1..10);
        let mut some = |most: usize| -> Vec<Vec<usize>> {
            (0..size)
                .map(|own| (0..rng.usize(..=most)).map(|_| rng.usize(..=size)).filter(|it| *it != own).collect())
                .collect()
        };
        // The item `size` does not exist.
        let (needs, parents) = (some(1), some(1));
        let statuses: Vec<_> =
            (0..size).map(|_| rng.choice(["open", "open", "open", "closed", "tombstone"]).unwrap()).collect();
        let line = |item: usize| {
            let edges = needs[item]
                .iter()
                .map(|it| format!("blocks:{it} "))
                .chain(parents[item].iter().map(|it| format!("parent-child:{it} ")));
            bead(&item.to_string(), &edges.collect::<String>(), json!({"status": statuses[item]}))
        };
        let projected = beads(&(0..size).map(line).collect::<Vec<_>>());

        let reach = |from: usize, edges: &[Vec<usize>]| {
            let step = |set: BTreeSet<usize>| {
                set.iter().flat_map(|it| edges.get(*it)).flatten().chain(&set).copied().collect()
            };
            (0..size).fold(BTreeSet::from_iter(edges.get(from).cloned().unwrap_or_default()), |set, _| step(set))
        };
        let is_open = |item: usize| statuses.get(item).is_none_or(|status| *status == "open");
        let is_ready = |item: &usize| {
            let mut ancestors = reach(*item, &parents).into_iter().filter(|it| *it < size && is_open(*it));
            is_open(*item)
                && !needs[*item].iter().any(|need| is_open(*need))
                && !reach(*item, &needs).contains(item)
                && !(0..size).any(|child| is_open(child) && parents[child].contains(item))
                && !ancestors
                    .any(|up| needs[up].iter().any(|need| is_open(*need) && !reach(*need, &parents).contains(&up)))
        };
        let expected: Vec<String> = (0..size).filter(is_ready).map(|item| item.to_string()).collect();
        assert_eq!(sorted(ready(&projected)), expected, "seed {seed}");
        let waves = projected.ask(&Query::CriticalPath);
        assert_eq!(waves["waves"].get(0).map_or(0, |first| strings(first).len()), expected.len(), "seed {seed}");
    }
}
