//! Shapes that overflow a recursive walk, or blow up a naive one.

use project_state_projector::query::{FocusRequest, Query};
use project_state_projector::work::WorkFilter;
use serde_json::json;

use crate::trackers::{bead, beads, ready};
use crate::{MAP, Projected, project};

/// Components `n0`, `n1`, … with the given needs. The last is the entry point.
fn graph(size: usize, needs: impl Fn(usize) -> Vec<usize>) -> Projected {
    let component = |n: usize| {
        let needs: Vec<String> = needs(n).iter().map(|need| format!("n{need}")).collect();
        let root = if n + 1 == size { ", entry_point: cli" } else { "" };
        format!("- {{id: n{n}, dependencies: [{}]{root}}}\n", needs.join(","))
    };
    project(&[(MAP, &format!("components:\n{}", (0..size).map(component).collect::<String>()))])
}

fn levels(projected: &Projected) -> Vec<u32> {
    projected.0.build_order.iter().map(|bucket| bucket.level).collect()
}

#[test]
fn a_chain_of_100_000() {
    let projected = graph(100_000, |n| n.checked_sub(1).into_iter().collect());
    assert!(levels(&projected).into_iter().eq((0..=100_000).filter(|level| *level != 99)));
    assert_eq!((projected.buildable(), projected.0.next_buildable[0].waiting_chain), (vec!["component://n0"], 99_999));
    assert_eq!(projected.impact("n0")["retest_count"], 99_999);
    assert!(projected.orphans().is_empty());
    assert_eq!(projected.ask(&Query::CriticalPath)["length"], 100_000);
    assert_eq!(projected.ask(&Query::Obstacles { uri: "n99999".into(), limit: 1 })["waits_for_total"], 99_999);
}

#[test]
fn a_cycle_of_1_000() {
    let projected = graph(1_001, |n| vec![(n + 1) % 1_000]);
    assert_eq!(levels(&projected), [99, 100]);
    let cycle = &projected.0.build_order[0];
    assert_eq!(cycle.entities.len(), 1_000);
    assert!(cycle.note.as_ref().unwrap().contains("strongly-connected") && cycle.scc_id.is_some());
    assert!(projected.0.findings[0].message.ends_with("and 992 more"));
    assert_eq!(projected.impact("n0")["retest_count"], 1_000);
}

#[test]
fn a_cycle_comes_after_the_cycle_that_it_needs() {
    let projected = graph(2, |n| if n == 0 { vec![0, 1] } else { vec![1] });
    let order: Vec<&str> = projected.0.build_order.iter().map(|bucket| bucket.entities[0].as_str()).collect();
    assert_eq!(order, ["component://n1", "component://n0"]);
}

#[test]
fn sixty_stacked_diamonds() {
    let projected = graph(181, |n| match n % 3 {
        _ if n == 0 => vec![],
        0 => vec![n - 1, n - 2],
        side => vec![n - side],
    });
    assert_eq!(levels(&projected).last(), Some(&121));
    assert_eq!(projected.0.next_buildable[0].waiting_chain, 120);
    assert_eq!(projected.impact("n0")["retest_count"], 180);
    let everything = FocusRequest { depth: u32::MAX, ..FocusRequest::of("n0") };
    assert_eq!(projected.ask(&Query::FocusPack(everything))["entity_count"], 181);
}

#[test]
fn one_edge_between_two_components_of_10_000_capabilities() {
    let capabilities = (0..10_000).map(|n| format!("k{n}")).collect::<Vec<_>>().join(",");
    let map = format!(
        "components: [{{id: a, capabilities: &all [{capabilities}]}}, {{id: b, capabilities: *all, dependencies: a}}]"
    );
    let projected = project(&[(MAP, &map)]);
    assert_eq!((levels(&projected), projected.buildable().len()), (vec![0, 1], 10_000));
    assert_eq!(projected.impact("a.k0")["retest_count"], 10_001);
}

#[test]
fn parents_20_000_deep_that_each_need_a_descendant() {
    let task = |n: usize| {
        let parent = n.checked_sub(1).map(|parent| format!("parent-child:t{parent}"));
        let need = (n < 19_999).then(|| "blocks:t19999".to_owned());
        bead(&format!("t{n}"), &Vec::from_iter(parent.into_iter().chain(need)).join(" "), json!({}))
    };
    let projected = beads(&Vec::from_iter((0..20_000).map(task)));
    assert_eq!(ready(&projected), ["t19999"]);
    let filter = WorkFilter { under: Some("t0".into()), label: None };
    assert_eq!(projected.ask(&Query::NextBuildable { filter, limit: None })["total"], 1);
}

#[test]
fn optional_boxes_after_3_000_that_are_free_of_the_order_share_one_wait() {
    let free = (1..=3_000).map(|n| format!("- [ ] {n}. Work\n  - _Depends: none_\n"));
    let optional = (3_001..=6_000).map(|n| format!("- [ ]* {n}. Extra\n"));
    let projected = project(&[(".kiro/specs/a/tasks.md", &free.chain(optional).collect::<String>())]);
    assert_eq!(projected.buildable().len(), 3_000);
    assert_eq!(projected.0.entities.iter().map(|task| task.blocked_by.len()).sum::<usize>(), 6_000);
}
