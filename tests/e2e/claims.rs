//! Working under a ledger claim.

use crate::schemas;
use crate::support::{CLAIM, HEALTHY, LATEST, LEDGER, Outcome, Project};

fn claimed() -> (Project, String) {
    let project = Project::with_map(HEALTHY);
    let claim = project.issue_claim();
    (project, claim)
}

fn under_claim(command: &str) -> String {
    format!("{command} --claim-uuid {CLAIM}")
}

fn request_path() -> String {
    format!(".ledger/requests/{CLAIM}.request.yaml")
}

#[test]
fn reconcile_writes_a_request_that_another_process_promotes() {
    let (project, claim) = claimed();
    let run = project.json(&under_claim("reconcile"));
    assert_eq!(run["request_path"], project.path(request_path()).to_str().unwrap());
    assert!(!project.path(LATEST).exists());
    let renewed = project.yaml(&claim);
    assert!(renewed["last_heartbeat"].is_string() && renewed["lease_until"].as_str() < Some("2999"));
    assert_eq!(renewed["wp"], "WP-2");

    assert_eq!(project.json(&under_claim("promote"))["run_id"], run["run_id"]);
    let (request, latest) = (project.yaml(&request_path()), project.latest());
    assert_eq!(schemas::validate("request", &request), Ok(()));
    assert_eq!(request["request_id"], format!("{CLAIM}-{}", latest["projection_id"].as_str().unwrap()));
    for key in ["projection_id", "projection_generation", "generated_from"] {
        assert_eq!(request[key], latest[key]);
    }
    assert_eq!(project.json(&under_claim("promote"))["promoted"], false);
}

#[test]
fn a_run_that_a_query_built_is_requested_again_under_the_claim() {
    let (project, _) = claimed();
    project.json("query orphans");
    assert_eq!(project.json(&under_claim("reconcile"))["rebuilt"], false);
    assert_eq!(project.json(&under_claim("promote"))["promoted"], true);
}

#[test]
fn a_lapsed_claim_is_exit_1_with_no_request() {
    for (from, to, code) in [
        ("revoked: false", "revoked: true", "CLAIM_REVOKED"),
        ("stale: false", "stale: true", "CLAIM_STALE"),
        ("2999", "1999", "CLAIM_EXPIRED"),
        ("wp: WP-2", "wp: [", "CLAIM_MISSING"),
    ] {
        let (project, claim) = claimed();
        project.edit(&claim, from, to);
        let before = project.files();
        project.run(&under_claim("reconcile --promote")).refuses(code);
        assert_eq!(project.files(), before);
    }
    Project::promoted().run(&under_claim("reconcile")).refuses("CLAIM_MISSING");
}

#[test]
fn a_heartbeat_marks_a_claim_whose_dependency_has_moved() {
    let (project, claim) = claimed();
    project.edit(LEDGER, "| 0 |", "| 1 |");
    project.run(&under_claim("reconcile")).refuses("CLAIM_STALE").says("`a`");
    assert_eq!(project.yaml(&claim)["stale"], true);
}

#[test]
fn the_claim_is_written_only_under_its_lock() {
    let (project, claim) = claimed();
    let (issued, lock) = (project.read(&claim), project.hold_lock(".ledger/claims/.lock"));
    let mut beating = project.command(&under_claim("reconcile --force"));
    let child = beating.spawn().unwrap();
    assert_eq!(project.run(&under_claim("reconcile --skip-heartbeat")).exits(0).stderr, "");
    assert_eq!(project.read(&claim), issued);

    project.edit(&claim, "revoked: false", "revoked: true");
    drop(lock);
    Outcome::wait(&beating, child).refuses("CLAIM_REVOKED");
    assert_eq!(project.yaml(&claim)["revoked"], true);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_claim_that_is_revoked_mid_run_leaves_nothing_to_promote() {
    let (project, claim) = claimed();
    let revoke = || project.edit(&claim, "revoked: false", "revoked: true");
    project.run_paused_at("projection.json", &under_claim("reconcile"), revoke).refuses("CLAIM_REVOKED");
    assert!(!project.path(".ledger/requests").exists());
    project.run("promote").refuses("NOTHING_TO_PROMOTE");
}

#[test]
fn the_promoter_checks_the_request_and_the_claim_again() {
    let (project, claim) = claimed();
    project.json(&under_claim("reconcile"));
    project.edit(&request_path(), "projection_generation: 1", "projection_generation: 2");
    project.run("promote").refuses("REQUEST_MISMATCH");
    project.remove(request_path());
    project.run("promote").refuses("REQUEST_MISMATCH");

    project.json(&under_claim("reconcile"));
    project.edit(&claim, "revoked: false", "revoked: true");
    project.json("query orphans");
    project.run("promote").refuses("CLAIM_REVOKED");
    assert_eq!(project.json("promote --skip-claim-check")["promoted"], true);
}

#[test]
fn an_unchecked_claim_need_not_exist() {
    let project = Project::with_map(HEALTHY);
    project.json(&under_claim("reconcile --promote --skip-claim-check"));
    assert!(project.path(request_path()).exists() && !project.path(".ledger/claims").exists());
}

#[test]
fn a_claim_whose_file_is_named_in_upper_case_is_found_and_renewed() {
    let (project, claim) = claimed();
    let shouted = claim.replace(CLAIM, &CLAIM.to_uppercase());
    std::fs::rename(project.path(claim), project.path(&shouted)).unwrap();
    project.json(&format!("reconcile --promote --claim-uuid {}", CLAIM.to_uppercase()));
    assert!(project.yaml(&shouted)["last_heartbeat"].is_string());
}
