//! Needs on groups that are too large to write out as pairs.

use project_state_base::canonical;
use project_state_projector::diff::Diff;
use project_state_projector::gate::{GateVerdict, Transition};
use project_state_projector::picture::Picture;
use project_state_projector::query::{Outline, Query};
use serde_json::{Value, json};

use crate::trackers::{BEADS, bead, beads, ready};
use crate::{INDEX, LEDGER, MAP, Projected, SCREEN, project, to_json};

/// `size` components in each of the packages A and B. `deps` gives those of each component of B.
fn packages(size: usize, deps: impl Fn(usize) -> String) -> Projected {
    let ids: Vec<String> = (0..size).flat_map(|n| [format!("a{n}"), format!("b{n}")]).collect();
    let rows = (0..size).map(|n| format!("| A | a{n} | PLANNED | 0 | - |\n| B | b{n} | PLANNED | 0 | {} |\n", deps(n)));
    let table =
        format!("| WP | component | stage | generation | deps |\n|---|---|---|---|---|\n{}", String::from_iter(rows));
    project(&[(MAP, &json!({"components": ids}).to_string()), (LEDGER, &table)])
}

fn b_needs_a(size: usize) -> Projected {
    packages(size, |_| "A".into())
}

/// An epic with `size` children, and `size` tasks with the `edges`.
fn waiters(size: usize, edges: &str) -> Projected {
    let pair = |n| [bead(&format!("c{n}"), "parent-child:epic", json!({})), bead(&format!("w{n}"), edges, json!({}))];
    beads(&(0..size).flat_map(pair).chain([bead("epic", "", json!({}))]).collect::<Vec<_>>())
}

fn token_users(size: usize) -> Projected {
    let tokens = Value::from_iter((0..size).map(|n| (format!("t{n}"), n)));
    let interactions = json!([{"event": "click", "visual_only": true}]);
    let element = |n| json!({"id": format!("e{n}"), "tokens_used": ["token://all"], "interactions": interactions});
    project(&[
        (MAP, "components: [a]"),
        (INDEX, &json!({"tokens": {"all": tokens}}).to_string()),
        (SCREEN, &json!({"elements": Value::from_iter((0..size).map(element))}).to_string()),
    ])
}

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn the_projection_its_picture_and_its_outline_grow_no_faster_than_the_groups() {
    let shapes: [fn(usize) -> Projected; 4] = [
        b_needs_a,
        |size| waiters(size, "waits-for:epic"),
        |size| waiters(size, "waits-for:epic parent-child:epic"),
        token_users,
    ];
    for (number, shape) in shapes.into_iter().enumerate() {
        let [small, large] = [400, 1600].map(|size| {
            let Projected(projection, view) = shape(size);
            let (picture, outline) = (Picture::of(&view, None).unwrap(), Outline::of(&view).unwrap());
            canonical::to_string(&(projection, picture, outline)).unwrap().len()
        });
        assert!(large < 5 * small, "shape {number}: {small} bytes, and {large} at four times the size");
    }
}

#[test]
fn pairs_are_written_out_in_a_small_project_and_for_a_group_that_few_need() {
    let small = b_needs_a(316);
    assert_eq!((length(&small.entity("component://b0")["blocked_by"]), small.0.edge_bundles.len()), (316, 0));

    let large = packages(400, |n| if n == 0 { "B".into() } else { "A".into() });
    assert_eq!((length(&large.entity("component://b0")["blocked_by"]), large.0.edge_bundles.len()), (400, 1));
    large.check("component://b1", json!({"blocked_by": [], "bundled": {"blocked_by": ["A"]}}));
    large.check("component://a1", json!({"blocking": [], "bundled": {"blocking": ["A"]}}));
}

#[test]
fn a_bundled_need_holds_its_work_and_tells_where_it_is_written() {
    let projected = b_needs_a(400);
    assert!(projected.buildable().len() == 400 && projected.buildable().iter().all(|uri| uri.contains("/a")));
    assert_eq!(projected.impact("a7")["retest_count"], 400);
    let why = projected.ask(&Query::Obstacles { uri: "b1".into(), limit: 1 });
    assert_eq!((&why["waits_for_total"], &why["waits_for"][0]["line"]), (&json!(400), &json!(6)));
    let gate = GateVerdict::of(&projected.1, 1, Transition::Verified, Some("b1")).unwrap();
    assert_eq!(gate.strict(&projected.1).unwrap().unfinished.len(), 400);
    assert_eq!(Picture::of(&projected.1, Some(("b1", 1))).unwrap().edges.len(), 400);
}

#[test]
fn a_diff_gives_a_few_edges_one_by_one_and_very_many_as_a_bundle() {
    let diff = |from: &Projected, to: &Projected| to_json(&Diff::between((1, &from.1), (2, &to.1)).unwrap());
    // The second step is the one from pairs to a bundle.
    for size in [400, 316] {
        let grown = diff(&b_needs_a(size), &b_needs_a(size + 1));
        assert_eq!([length(&grown["edges"]["added"]), length(&grown["edges"]["removed"])], [2 * size + 1, 0]);
        assert_eq!(grown["edge_bundles"], Value::Null);
    }
    let tied = diff(&packages(400, |n| format!("a{n}")), &b_needs_a(400));
    assert_eq!(tied["edges"], json!({"added": [], "removed": []}));
    assert_eq!(["from", "to", "except"].map(|key| length(&tied["edge_bundles"]["added"][0][key])), [400; 3]);
}

#[test]
fn a_task_waits_for_its_siblings_but_not_for_itself() {
    let projected = beads(&[
        bead("epic", "", json!({})),
        bead("done", "parent-child:epic", json!({"status": "closed"})),
        bead("last", "parent-child:epic waits-for:epic", json!({})),
    ]);
    assert_eq!((ready(&projected), projected.findings()), (vec!["last"], vec![]));
}

#[test]
fn a_child_that_cannot_be_read_holds_what_waits_for_it() {
    let unreadable = bead("child", "parent-child:epic", json!({"size": 0})).replace(":0", ":1e999");
    let export = [bead("epic", "", json!({})), unreadable, bead("after", "waits-for:epic", json!({}))].join("\n");
    project(&[(BEADS, &export)]).check("task://beads/after", json!({"unresolved": ["task://beads/child"]}));
}
