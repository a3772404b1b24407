//! `gate`.

use crate::support::{BROKEN, CLAIM, HEALTHY, LATEST, MAP, Project};

#[test]
fn the_gate_promotes_and_opens_for_a_project_with_only_warnings() {
    let project = Project::with_map("components: [{id: a, dependencies: a, status: odd}]");
    let verdict = project.json("gate --to integrated");
    assert_eq!((&verdict["passed"], &verdict["projection_id"]), (&true.into(), &project.latest()["projection_id"]));
    project.assert_sound();
}

#[test]
fn a_blocking_finding_closes_it_for_those_who_need_its_entity() {
    let project = Project::promoted();
    project.write(MAP, format!("{BROKEN}- {{id: c, dependencies: [b]}}"));
    for scope in ["", "--uri b", "--uri component://c"] {
        let verdict = project.run(&format!("gate --to VERIFIED {scope}")).exits(1).says("error[GATE_CLOSED]").json();
        assert_eq!(
            verdict["reasons"][0],
            "progress/contract-map.yaml:3: component://b needs `ghost`, which no ledger declares"
        );
    }
    assert_eq!(project.json("gate --to VERIFIED --uri a")["uri"], "component://a");
    project.write(MAP, HEALTHY);
    project.json("gate --to VERIFIED");
}

#[test]
fn whatever_prevents_a_verified_projection_closes_it() {
    let closed = |project: &Project, extra: &str| {
        let verdict = project.run(&format!("gate --to VERIFIED {extra}")).exits(1).json();
        assert_eq!((&verdict["passed"], verdict["reasons"].as_array().unwrap().len()), (&false.into(), 1));
        verdict["error"]["code"].clone()
    };
    let project = Project::promoted();
    assert_eq!(closed(&project, "--uri nobody"), "URI_NOT_FOUND");
    assert_eq!(closed(&project, &format!("--claim-uuid {CLAIM}")), "CLAIM_MISSING");
    project.write(MAP, "components: [");
    assert_eq!(closed(&project, ""), "LEDGER_INVALID");
    project.edit(LATEST, "PLANNED", "VERIFIED");
    assert_eq!(closed(&project, ""), "PROJECTION_TAMPERED");
}

#[test]
fn a_lock_that_is_never_released_is_exit_75() {
    let project = Project::with_map(HEALTHY);
    let _held = project.hold_lock(".project-state/.promote.lock");
    assert_eq!(project.run("gate --to VERIFIED").exits(75).json()["passed"], false);
}
