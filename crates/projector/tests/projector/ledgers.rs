//! What each ledger contributes.

use project_state_base::Code;
use project_state_projector::gate;
use project_state_projector::query::Query;
use serde_json::json;

use crate::{FLOWS, INDEX, LEDGER, MAP, SCREEN, project, try_project};

#[test]
fn needing_and_calling_are_different_graphs() {
    let map = "components:
  - {id: a, dependencies: [b], callees: [c], flow_entry_point: yes}
  - {id: b, dependencies: null}
  - {id: c, blocking: 'b, component://d'}
  - {id: d, callers: [a], dependencies_uris: []}";
    let projected = project(&[(MAP, map)]);
    projected
        .check("component://a", json!({"blocked_by": ["component://b"], "calls": ["component://c", "component://d"]}));
    projected.check("component://c", json!({"blocking": ["component://b", "component://d"], "blocked_by": []}));
    assert_eq!(projected.buildable(), ["component://c"]);
    assert!(projected.orphans().is_empty() && projected.findings().is_empty());
}

#[test]
fn capabilities_come_as_a_map_or_a_list_and_resolve_to_their_node() {
    let map = "components:
  - {id: a, capabilities: {x/y: {purpose: p}, z: null}}
  - {id: b, capabilities: [two, {name: one, blocked_by: [two, a.z]}]}";
    let projected = project(&[(MAP, map)]);
    projected.check("component://a", json!({"detail": {"id": "a"}}));
    projected.check("capability://a.x/y", json!({"source_jsonpointer": "/components/0/capabilities/x~1y"}));
    projected.check(
        "capability://b.one",
        json!({"parent": "component://b", "blocked_by": ["capability://a.z", "capability://b.two"]}),
    );
    let file: serde_json::Value = serde_yaml::from_str(map).unwrap();
    for uri in projected.uris() {
        let answer = projected.ask(&Query::Resolve { uri: uri.into() });
        assert_eq!(file.pointer(answer["jsonpointer"].as_str().unwrap()), Some(&answer["node"]), "{uri}");
    }
}

#[test]
fn a_status_comes_from_the_row_then_the_node_then_the_family() {
    let map = "components:
  - {id: row, status: verified, capabilities: {own: {status: draft}, bare: {}}}
  - {id: done, capabilities: {covered: {status: WIP}}}
  - {id: least, capabilities: {x: {status: VERIFIED}, y: {status: in review}}}
  - {id: held, capabilities: {x: {status: WIP, modifier: tbc}}}
  - {id: staged, stage: integrated}
  - {id: both, status: BLOCKED, modifier: TBC}
  - {id: odd, status: nearly}";
    let ledger = "| W1 | row | UNIT_TESTED | 0 | |\n| W2 | done | DOCUMENTED | 0 | |\n| W3 | held | BLOCKED | 0 | |";
    let projected = project(&[(MAP, map), (LEDGER, ledger)]);
    for (uri, status, modifier, stage) in [
        ("component://row", "WIP", None, Some("UNIT_TESTED")),
        ("capability://row.own", "DRAFT", None, None),
        ("capability://row.bare", "WIP", None, Some("UNIT_TESTED")),
        ("capability://done.covered", "VERIFIED", None, Some("DOCUMENTED")),
        ("component://least", "IN_REVIEW", None, None),
        ("component://held", "PLANNED", Some("BLOCKED"), Some("BLOCKED")),
        ("capability://held.x", "WIP", Some("BLOCKED"), None),
        ("component://staged", "IN_REVIEW", None, Some("INTEGRATED")),
        ("component://both", "PLANNED", Some("BLOCKED"), Some("BLOCKED")),
        ("component://odd", "PLANNED", None, None),
    ] {
        projected.check(uri, json!({"status": status, "modifier": modifier, "stage": stage}));
    }
    assert_eq!(projected.findings(), ["unknown_word component://odd"]);
    assert_eq!(projected.0.by_status["BLOCKED"], 3);
}

#[test]
fn numeric_ids_keep_their_spelling() {
    let projected =
        project(&[(MAP, "components: [{id: 7}, {id: 1.10}, {id: 1.1, dependencies: [1.10, 7, 007]}, {id: 007}]")]);
    projected.check("component://1.1", json!({"blocked_by": ["component://007", "component://1.10", "component://7"]}));
}

#[test]
fn a_capability_named_like_a_component_needs_that_component() {
    let projected =
        project(&[(MAP, "components: [{id: auth}, {id: web, capabilities: {auth: {blocked_by: [auth]}}}]")]);
    projected.check("capability://web.auth", json!({"blocked_by": ["component://auth"]}));
}

#[test]
fn only_the_flows_of_the_flows_file_are_work() {
    let map = "components: [{id: a, status: VERIFIED, flow_refs: [told]}]\nflows: [{id: mapped, path: [a]}]";
    let projected = project(&[(MAP, map), (FLOWS, "flows: {v1.filed: {calls: ['component://a']}, told: {}}")]);
    assert_eq!(projected.buildable(), ["flow://told", "flow://v1.filed"]);
    let flows = json!(["flow://mapped", "flow://told", "flow://v1.filed"]);
    projected.check("component://a", json!({"flow_refs": flows, "blocking": ["flow://mapped", "flow://v1.filed"]}));
    assert_eq!(projected.impact("a")["retest_set"], flows);
}

#[test]
fn screens_bind_roots_and_a_draft_counts_only_without_its_frozen_screen() {
    let screen = "draft: true
elements:
- id: row.2
  tokens_used: {color: 'token://color'}
  interactions:
  - {event: click, binds_to: 'capability://a.go'}
  - {event: hover, binds_to: 'capability://a.idle', visual_only: true}
  - {event: drag, binds_to: null}";
    let projected = project(&[
        (MAP, "components: [{id: a, capabilities: [go, idle]}]"),
        (SCREEN, screen),
        (".design-ledger/skeletons/home.draft.yaml", "{ not even parsed"),
        (".design-ledger/skeletons/next.draft.yaml", "elements: {ok: {interactions: [{event: click}]}}"),
        (INDEX, "tokens: {color: {ink: '#000', paper: {value: '#fff', entity_uuid: u1}}}\ncomponents: {card: {}}"),
    ]);
    projected.check(
        "skeleton://home#row.2.click",
        json!({
            "blocked_by": ["capability://a.go"], "tokens": ["token://color.ink", "token://color.paper"],
            "source_jsonpointer": "/elements/0/interactions/0",
        }),
    );
    projected.check("skeleton://home#row.2.hover", json!({"blocked_by": [], "modifier": "TBC"}));
    projected.check("skeleton://next#ok.click", json!({"source_jsonpointer": "/elements/ok/interactions/0"}));
    projected.check("capability://a.go", json!({"visual_refs": ["skeleton://home#row.2.click"]}));
    projected.check("token://color.paper", json!({"entity_uuid": "u1"}));
    projected.check("component://card", json!({"source_ledger": INDEX}));
    assert_eq!(projected.orphans(), ["capability://a.idle"]);
    assert_eq!(projected.buildable(), ["capability://a.go", "capability://a.idle"]);
    assert_eq!(projected.findings(), ["unbound_interaction skeleton://home#row.2.drag"]);
}

#[test]
fn live_wiring_edges_become_calls_and_referenced_symbols_become_wires() {
    let edge = |from: &str, to: &str, status: &str| {
        let component = |symbol: &str| symbol.split('.').next().unwrap().to_owned();
        json!({
            "src_component": component(from), "src_symbol": from,
            "dst_component": component(to), "dst_symbol": to, "status": status,
        })
    };
    let edges = [
        edge("a.go", "b.helper", "live"),
        edge("a.go", "a.helper", "live"),
        edge("a.go", "c.old", "stale"),
        edge("b.helper", "elsewhere.x", "live"),
        json!({"status": "live"}),
    ];
    let wiring = json!({"snapshot_id": "00ff", "snapshot_generation": 3, "edges": edges}).to_string();
    let map = "components:
  - {id: a, capabilities: {go: {entry_point: cli}, idle: {}}}
  - {id: b}
  - {id: c, callees: ['wire://b.helper']}";
    let projected = project(&[(MAP, map), (".wiring/latest.json", &wiring)]);
    projected.check("capability://a.go", json!({"calls": ["component://b", "wire://b.helper"]}));
    projected.check("wire://b.helper", json!({"source_jsonpointer": "/edges/0", "detail": edges[0]}));
    assert_eq!(projected.uris().iter().filter(|uri| uri.starts_with("wire://")).count(), 1);
    assert_eq!(projected.orphans(), ["capability://a.idle", "component://c"]);
    assert_eq!(projected.findings(), ["wrong_shape .wiring/latest.json"]);
    assert_eq!(projected.0.generated_from[0].snapshot_generation, Some(3));
}

#[test]
fn renames_are_followed_unless_they_are_ambiguous_or_end_in_retirement() {
    let history = |uuid: &str, names: &[&str], status: &str| {
        let uri = |name: &str| format!("component://{name}");
        let renamed = |pair: &[&str]| json!({"event": "renamed", "from_uri": uri(pair[0]), "to_uri": uri(pair[1])});
        let events: Vec<_> = names.windows(2).map(renamed).collect();
        let current = json!({"status": status, "final_uris": [uri(names[names.len() - 1])]});
        let text = json!({"entity_uuid": uuid, "events": events, "current": current}).to_string();
        (format!(".design-ledger/entity-lifecycle/{uuid}.history.yaml"), text)
    };
    let histories = [
        history("u1", &["first", "second", "now"], "active"),
        history("u2", &["old", "gone"], "retired"),
        history("u3", &["twice", "x"], "active"),
        history("u4", &["twice", "y"], "active"),
        history("u5", &["there", "back", "there"], "active"),
    ];
    let mut files: Vec<_> = histories.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    files.push((MAP, "components: [{id: now}, {id: user, dependencies: [first, old, twice, there]}]"));
    files.push((LEDGER, "| W1 | second | INTEGRATED | 0 | |"));
    let projected = project(&files);
    projected
        .check("component://user", json!({"blocked_by": ["component://now"], "unresolved": ["old", "there", "twice"]}));
    projected.check("component://now", json!({"entity_uuid": "u1", "status": "IN_REVIEW"}));
    assert_eq!(projected.ask(&Query::Resolve { uri: "component://first".into() })["uri"], "component://now");
    assert!(projected.findings().contains(&"ambiguous_rename component://twice".into()));
}

#[test]
fn nothing_is_dropped_in_silence() {
    let map = "components:
  - {id: a, purpose: first}
  - {id: a, purpose: second, capabilities: [lost]}
  - {purpose: nameless}
  - {id: b, dependencies: [{with: a}], entry_point: true}
  - id: c
    callees:
      - ghost
      - token://color.ink
visual_entry_points: ['skeleton://absent#x.click']";
    let projected = project(&[(MAP, map), (LEDGER, "| W1 | stranger | PLANNED | 0 | |"), (FLOWS, "journeys: []")]);
    assert_eq!(
        projected.findings(),
        [
            "missing_file component://c",
            "missing_file progress/contract-map.yaml",
            "unresolved_reference component://b",
            "unresolved_reference component://c",
            "repeated_id component://a",
            "unknown_component stranger",
            "unknown_word component://b",
            "wrong_shape progress/contract-map.yaml",
            "wrong_shape component://b",
            "wrong_shape progress/flows.yaml",
        ]
    );
    let lines: Vec<_> = projected.0.findings.iter().take(5).map(|finding| finding.place.line.unwrap()).collect();
    assert_eq!(lines, [9, 10, 5, 8, 3]);
    assert_eq!(projected.uris(), ["component://a", "component://b", "component://c"]);
    assert_eq!(projected.buildable(), ["component://a", "component://c"]);
}

#[test]
fn a_screen_that_the_index_lists_must_exist() {
    let index = "screens: [{screen_id: home, file: home.yaml}, {id: gone}]\ncomponents: {a: {}}";
    let projected = project(&[(MAP, "components: [a]"), (INDEX, index), (SCREEN, "elements: []")]);
    assert_eq!(projected.findings(), ["missing_file .design-ledger/skeletons/gone.yaml", "repeated_id component://a"]);
    projected.check("component://a", json!({"source_ledger": MAP}));
}

#[test]
fn a_ledger_that_cannot_be_trusted_is_an_error_with_its_place() {
    for (files, place) in [
        (&[(MAP, "")][..], "progress/contract-map.yaml:1:1"),
        (&[(MAP, "revision: 1\ncomponents:\n")], "progress/contract-map.yaml:1:1"),
        (&[(MAP, "revision: 1\ncomponents: many")], "progress/contract-map.yaml:2:1"),
        (&[(MAP, "components: [a]"), (FLOWS, "- a")], "progress/flows.yaml:1:1"),
        (&[(MAP, "components: [a]"), (".wiring/latest.json", "{\n\"edges\": [}")], ".wiring/latest.json:2:11"),
        (&[(MAP, "components: [a]"), (LEDGER, "\n<<<<<<< ours\n")], "progress/integration-ledger.md:2:1"),
    ] {
        let error = try_project(files).err().unwrap();
        assert_eq!((error.code, error.place.unwrap().to_string()), (Code::LedgerInvalid, place.into()));
    }
    assert_eq!(try_project(&[(FLOWS, "flows: {}")]).err().unwrap().code, Code::LedgerMissing);
}

#[test]
fn a_bare_name_must_be_unique_and_a_miss_gets_suggestions() {
    let map = "components: [{id: cart, capabilities: [add, save]}, {id: list, capabilities: [save, cart]}]";
    let projected = project(&[(MAP, map)]);
    let resolve = |name: &str| projected.ask(&Query::Resolve { uri: name.into() });
    assert_eq!(resolve("add")["uri"], "capability://cart.add");
    assert_eq!(resolve("cart")["uri"], "component://cart");
    assert_eq!(resolve("list.save")["uri"], "capability://list.save");
    assert_eq!(resolve("save")["suggestions"], json!(["capability://cart.save", "capability://list.save"]));
    assert_eq!(resolve("component://lisp")["suggestions"][0], "component://list");
    assert_eq!(resolve("zzzzzzzz")["suggestions"], json!([]));
}

#[test]
fn the_gate_counts_findings_on_an_entity_and_on_what_it_needs() {
    let map = "components:
  - {id: top, dependencies: [middle], callees: [called]}
  - {id: middle, dependencies: [base.x]}
  - {id: base, callees: [ghost], capabilities: [x]}
  - {id: called, dependencies: [ghost]}
  - {id: apart, dependencies: [apart]}";
    let projected = project(&[(MAP, map)]);
    let verdict = |name| gate::GateVerdict::of(&projected.1, 1, gate::Transition::Verified, name);
    let subjects =
        |name| -> Vec<String> { verdict(name).unwrap().findings.into_iter().map(|finding| finding.subject).collect() };
    assert_eq!(subjects(None), ["component://base", "component://called"]);
    assert_eq!(subjects(Some("top")), ["component://base"]);
    assert!(subjects(Some("apart")).is_empty());
    assert_eq!(verdict(Some("nobody")).unwrap_err().code, Code::UriNotFound);
}

#[test]
fn a_word_alone_is_a_status_in_a_map_and_a_name_in_a_list() {
    let map = "components:
  email_verified: verified
  verified: verified
  typo: VERIFED
  NOT_VERIFED: VERIFED
  listed: {capabilities: [verified, other]}";
    let projected = project(&[(MAP, map)]);
    projected.check("component://email_verified", json!({"status": "VERIFIED"}));
    projected.check("component://verified", json!({"status": "VERIFIED"}));
    projected.check("component://typo", json!({"status": "PLANNED"}));
    projected.check("capability://listed.verified", json!({"status": "PLANNED"}));
    assert_eq!(projected.findings(), ["unknown_word component://typo", "unknown_word component://NOT_VERIFED"]);
}

#[test]
fn visual_entry_points_are_roots() {
    let map = "components:
  - {id: shell, callees: [menu]}
  - {id: menu}
  - {id: page, capabilities: [open, unused]}
  - {id: stray}
visual_entry_points: ['component://shell', 'capability://page.open']";
    assert_eq!(project(&[(MAP, map)]).orphans(), ["capability://page.unused", "component://stray"]);
}
