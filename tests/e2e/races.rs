//! Many real processes on one project.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use project_state_storage::key::Key;
use project_state_storage::seal::Sealed;

use crate::support::{BROKEN, CLAIM, HEALTHY, LATEST, MAP, Outcome, Project, at_once, rounds};

#[test]
fn sixteen_editors_never_tear_the_file_or_repeat_a_generation() {
    let project = Project::with_map(HEALTHY);
    project.write(".forge/session.key", "key");
    project.write(".project-state.yaml", "keep_generations: 2");
    project.json("reconcile --promote");
    let edit_and_promote = |worker: usize| {
        let mut promotions = Vec::new();
        for round in 0..rounds(2, 4) {
            project.write(MAP, format!("{}- {{id: w{worker}r{round}}}", [HEALTHY, BROKEN][round % 2]));
            let outcome = if worker.is_multiple_of(2) {
                project.run("reconcile --promote")
            } else {
                project.run("reconcile").exits(0);
                project.run("promote")
            };
            match outcome.code {
                Some(0) => promotions.extend(Some(outcome.json()).filter(|reply| reply["promoted"] == true)),
                Some(75) => {}
                _ => drop(outcome.refuses("NOTHING_TO_PROMOTE")),
            }
            assert_eq!(project.buildable()[0], "component://a");
        }
        promotions
    };

    let is_over = AtomicBool::new(false);
    let promotions = thread::scope(|scope| {
        scope.spawn(|| {
            let (key, mut highest) = (Key::new("key", b"key").unwrap(), 0);
            while !is_over.load(Ordering::SeqCst) {
                let generation =
                    Sealed::verify(fs::read(project.path(LATEST)).unwrap(), &key).unwrap().header().generation;
                assert!(generation >= highest);
                highest = generation;
            }
        });
        let promotions = at_once(edit_and_promote);
        is_over.store(true, Ordering::SeqCst);
        promotions
    });

    let entry = |promotion: &serde_json::Value| {
        (promotion["projection_generation"].as_u64().unwrap(), promotion["run_id"].clone())
    };
    let journalled: Vec<_> = project.events("--type Promoted").iter().map(|event| entry(&event["payload"])).collect();
    assert!(
        journalled.len() > 1 && journalled.iter().map(|(generation, _)| *generation).eq(1..=journalled.len() as u64)
    );
    let journalled = BTreeMap::from_iter(journalled);
    for (generation, run) in promotions.into_iter().flat_map(Result::unwrap).map(|promotion| entry(&promotion)) {
        assert_eq!(journalled[&generation], run);
    }
    project.json("reconcile --promote");
    project.assert_sound();
}

#[test]
fn of_sixteen_first_runs_one_builds_and_all_agree() {
    let project = Project::with_map(BROKEN);
    let replies: Vec<_> = at_once(|_| project.json("reconcile --promote")).into_iter().map(Result::unwrap).collect();
    assert_eq!(replies.iter().filter(|reply| reply["rebuilt"] == true).count(), 1);
    assert!(replies.iter().all(|reply| reply["projection_id"] == project.latest()["projection_id"]));
    assert_eq!(project.generation(), 1);
}

#[test]
fn a_reconcile_that_was_overtaken_does_not_build_the_older_ledgers() {
    let project = Project::with_map(BROKEN);
    project.issue_claim();
    let claims_lock = project.hold_lock(".ledger/claims/.lock");
    let mut command = project.command(&format!("reconcile --claim-uuid {CLAIM} --log-level info"));
    let mut slow = command.spawn().unwrap();
    let mut log = BufReader::new(slow.stderr.as_mut().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("INFO read")));

    project.write(MAP, HEALTHY);
    project.json("reconcile --promote");
    drop(claims_lock);
    assert_eq!(Outcome::wait(&command, slow).exits(0).json()["idempotent_noop"], true);
    project.json("query orphans --no-self-heal");
}

#[test]
fn queries_beside_a_reconcile_never_leave_its_projection_stale() {
    let project = Project::with_map(BROKEN);
    for round in 1..=rounds(3, 10) as u64 {
        project.write(MAP, format!("{BROKEN}- {{id: n{round}}}"));
        let replies = at_once(|worker| project.json(if worker < 3 { "reconcile --promote" } else { "query orphans" }));
        assert!(replies.iter().all(Result::is_ok));
        project.json("query orphans --no-self-heal");
        assert_eq!(project.generation(), round);
    }
}
