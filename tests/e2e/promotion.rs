//! `promote`, the runs that are kept, and `log`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{HEALTHY, JOURNAL, LATEST, MAP, Outcome, Project};

const LOCK: &str = ".project-state/.promote.lock";

fn run_path(reply: &serde_json::Value) -> &str {
    reply["run_projection_path"].as_str().unwrap()
}

#[test]
fn promote_copies_the_run_byte_for_byte_once() {
    let project = Project::with_map(HEALTHY);
    project.run("promote").refuses("NOTHING_TO_PROMOTE");
    let run = project.json("reconcile");
    let promotion = project.json("promote");
    assert_eq!((&promotion["promoted"], &promotion["run_id"]), (&true.into(), &run["run_id"]));
    assert_eq!(project.read(LATEST), project.read(run_path(&run)));
    assert_eq!(project.json("promote")["idempotent_noop"], true);

    assert!(!project.path(".ledger").exists(), "without a claim there is no request file");
    assert_eq!(fs::metadata(project.path(".project-state/signing.key")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_held_lock_is_exit_75_unless_it_is_waited_for() {
    let project = Project::with_map(HEALTHY);
    project.json("reconcile");
    let lock = project.hold_lock(LOCK);
    project.run("promote").exits(75).says("error[BUSY]");

    let mut waiting = [project.command("promote --wait 60"), project.command("reconcile --promote")];
    let children: Vec<_> = waiting.iter_mut().map(|command| command.spawn().unwrap()).collect();
    project.run("promote --wait 0.2").exits(75);
    assert!(!project.path(LATEST).exists());
    drop(lock);
    waiting.iter().zip(children).for_each(|(command, child)| drop(Outcome::wait(command, child).exits(0)));
    assert_eq!(project.generation(), 1);
    assert!(project.path(LOCK).exists());
}

#[test]
fn a_run_that_is_outdated_or_edited_is_not_promoted() {
    let project = Project::with_map(HEALTHY);
    let run = project.json("reconcile");
    project.write(MAP, "components: [other]");
    project.run("promote").refuses("NOTHING_TO_PROMOTE").says("the ledgers have changed");

    project.write(MAP, HEALTHY);
    project.edit(run_path(&run), "PLANNED", "VERIFIED");
    project.run("promote").refuses("RUN_DAMAGED");
    assert!(!project.path(LATEST).exists());
    assert_eq!(project.buildable(), ["component://a"]);
    assert_ne!(project.json("promote")["run_id"], run["run_id"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_source_that_moves_during_reconcile_is_projected_again() {
    let project = Project::with_map(HEALTHY);
    project
        .run_paused_at("projection.json", "reconcile --promote", || project.write(MAP, "components: [new]"))
        .exits(0);
    assert_eq!((project.generation(), &project.latest()["entities"][0]["uri"]), (1, &"component://new".into()));
}

#[test]
fn of_two_runs_of_one_generation_only_the_chosen_one_is_promoted() {
    let project = Project::with_map(HEALTHY);
    let [older, newer] = [(); 2].map(|()| project.json("reconcile --force")["run_id"].as_str().unwrap().to_owned());
    assert_eq!(project.json(&format!("promote --run-id {older}"))["run_id"], older);
    assert_eq!(project.json(&format!("promote --run-id {newer}"))["promoted"], false);
    assert_eq!(project.generation(), 1);
}

#[test]
fn a_copy_by_another_promoter_is_journalled_by_the_next_holder_of_the_lock() {
    let project = Project::with_map(HEALTHY);
    let run = project.json("reconcile");
    project.write(LATEST, project.read(run_path(&run)));
    project.assert_sound();

    project.write(MAP, "components: [next]");
    assert_eq!(project.json("reconcile --promote")["projection_generation"], 2);
    let promotions = project.events("--type Promoted");
    assert_eq!(promotions.iter().map(|event| &event["payload"]["adopted"]).collect::<Vec<_>>(), [true, false]);
    assert_eq!(promotions[0]["payload"]["run_id"], run["run_id"]);
}

#[test]
fn a_generation_outlives_the_loss_of_either_latest_or_the_journal() {
    let project = Project::promoted();
    project.remove(LATEST);
    assert_eq!(project.json("reconcile --promote")["projection_generation"], 2);
    project.remove(JOURNAL);
    assert_eq!(project.json("reconcile --force --promote")["projection_generation"], 3);
    project.assert_sound();
}

#[test]
fn old_runs_are_pruned() {
    let project = Project::with_map(HEALTHY);
    project.write(".project-state.yaml", "keep_generations: 2");
    let commands = [["reconcile --force --promote"; 3].as_slice(), &["reconcile --force"; 4]].concat();
    let runs: Vec<_> = commands.into_iter().map(|command| project.json(command)).collect();
    let kept: Vec<bool> = runs.iter().map(|run| project.path(run_path(run)).parent().unwrap().exists()).collect();
    assert_eq!(kept, [false, true, true, false, true, true, true]);
    project.assert_sound();
}

#[test]
fn the_log_is_filtered_and_says_when_it_is_cut() {
    let project = Project::with_map(HEALTHY);
    assert_eq!(project.run("log").exits(0).stdout, "No events.\n");
    assert_eq!(project.files().len(), 1);
    let run = project.json("reconcile --promote")["run_id"].as_str().unwrap().to_owned();
    project.json("reconcile --force");

    let numbers =
        |filter: &str| project.events(filter).iter().map(|event| event["seq"].as_u64().unwrap()).collect::<Vec<_>>();
    assert_eq!(numbers(""), (1..=9).collect::<Vec<_>>());
    assert_eq!(numbers("--type runprojected --type Promoted"), [3, 5, 8]);
    assert_eq!(numbers("--actor reader"), [2, 7]);
    assert_eq!(numbers(&format!("--run-id {run}")), [3, 4, 5]);
    assert_eq!(
        numbers(&format!("--trace-id {:.8}", project.events("")[8]["trace_id"].as_str().unwrap())),
        [6, 7, 8, 9]
    );
    assert_eq!(numbers("--after 7 --since 2001-01-01"), [8, 9]);
    assert_eq!(numbers("--since 2999-01-01"), [0; 0]);
    assert_eq!(numbers("--limit 2"), [8, 9]);
    project.run("log --limit 2").says("total of 9");
}
