//! Failures and crashes at every step leave `latest.json` whole, and the next command recovers.

use std::collections::BTreeSet;
use std::thread;
use std::time::Instant;

use crate::support::{BROKEN, CLAIM, Fault, HEALTHY, LATEST, MAP, Project, rounds};

/// After an interrupted command: `latest.json` is the old one or the next, everything verifies,
/// and an ordinary command finishes the work. Says whether the promotion had happened.
#[track_caller]
fn recovers(project: &Project, old: Option<&str>, context: &str) -> bool {
    let was_promoted = std::fs::read_to_string(project.path(LATEST)).ok().as_deref() != old;
    let generation = old.map_or(0, |old| {
        serde_json::from_str::<serde_json::Value>(old).unwrap()["projection_generation"].as_u64().unwrap()
    });
    let audit = project.run("verify");
    assert_eq!(audit.code, Some(0), "{context}: {audit}");
    assert_eq!(
        audit.json()["projection_generation"].as_u64().unwrap_or(0),
        generation + u64::from(was_promoted),
        "{context}"
    );

    let next = project.run("reconcile --promote");
    assert_eq!(next.code, Some(0), "{context}: {next}");
    assert_eq!(next.json()["projection_generation"], generation + 1, "{context}");
    was_promoted
}

/// Interrupts `arguments` at each write, sync and rename in turn, each time on a new copy.
fn at_every_step(template: &Project, mode: &str, arguments: &str) {
    let old = std::fs::read_to_string(template.path(LATEST)).ok();
    let (mut functions, mut outcomes) = (BTreeSet::new(), BTreeSet::new());
    for at in 1.. {
        let project = Project::copy_of(&template.root);
        let (outcome, call) = project.run_with(Fault { mode, path: "the projèct", at }, arguments);
        let Some(call) = call else { break };
        let context = format!("{mode} at step {at}, {call}");
        assert_eq!(outcome.code.is_none(), mode == "kill", "{context}: {outcome}");
        let was_promoted = recovers(&project, old.as_deref(), &context);
        assert!(was_promoted || outcome.code != Some(0), "{context}: success without a promotion");

        project.assert_sound();
        assert_eq!(
            project.events("--type Promoted --limit 1")[0]["payload"]["projection_generation"],
            project.generation()
        );
        functions.insert(call.split(' ').next().unwrap().to_owned());
        outcomes.insert(was_promoted);
    }
    assert!(["write", "pwrite64", "fsync", "rename"].iter().all(|name| functions.contains(*name)), "{functions:?}");
    assert_eq!(outcomes.len(), 2, "faults must fall on both sides of the commit");
}

/// Has a claim to renew, a request to write and a finding to report.
fn with_everything_to_do() -> Project {
    let project = Project::promoted();
    project.issue_claim();
    project.write(MAP, BROKEN);
    project
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_failure_at_every_step() {
    at_every_step(&with_everything_to_do(), "fail", &format!("reconcile --promote --claim-uuid {CLAIM}"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_kill_at_every_step() {
    at_every_step(&with_everything_to_do(), "kill", &format!("reconcile --promote --claim-uuid {CLAIM}"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_failure_or_a_kill_at_every_step_of_the_first_run() {
    for mode in ["fail", "kill"] {
        at_every_step(&Project::with_map(HEALTHY), mode, "reconcile --promote");
    }
}

#[test]
fn kills_at_seeded_moments() {
    let mut rng = fastrand::Rng::with_seed(9);
    let (mut kills, mut after_the_commit) = (0, 0);
    for batch in 0.. {
        let project = Project::promoted();
        // Measured for each batch, so that the kills spread over a whole run whatever the load.
        project.write(MAP, BROKEN);
        let started = Instant::now();
        project.run("reconcile --promote").exits(0);
        let duration = started.elapsed();

        for round in 0..10 {
            let old = project.read(LATEST);
            project.write(MAP, format!("{}- {{id: n{round}}}", rng.choice([HEALTHY, BROKEN]).unwrap()));
            let mut child = project.command("reconcile --promote").spawn().unwrap();
            thread::sleep(duration.mul_f64(rng.f64()));
            child.kill().unwrap();
            let was_killed = child.wait().unwrap().code().is_none();
            let was_promoted = recovers(&project, Some(&old), &format!("batch {batch}, round {round}"));
            kills += usize::from(was_killed);
            after_the_commit += usize::from(was_killed && was_promoted);
        }
        project.assert_sound();
        if kills >= rounds(30, 200) && after_the_commit > 0 {
            break;
        }
        assert!(batch < 200, "the kills keep missing");
    }
}
