//! The settings and the flags of `land`.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::{PLAN, TEST, done, fields, history, land, outcomes, plan, runs, uri, with_plan};
use crate::support::SETTINGS;

#[test]
fn a_test_that_is_a_list_runs_without_a_shell() {
    let lead = with_plan("-", "test: [echo, '$PATH; exit 1']\n");
    done(&lead, 1, &[("one", "1")]);
    let reply = land(&lead, "", 0);
    assert_eq!(lead.read(reply["logs"][0].as_str().unwrap()), "$PATH; exit 1\n");
}

#[test]
fn the_flag_overrides_the_test_and_each_log_is_named() {
    let lead = with_plan("-", "test: exit 1\n");
    done(&lead, 1, &[("one", "the work\n")]);
    let outcome = lead.run_with_text("land --json --test", "cat one").exits(0);
    let log = outcome.json()["logs"][0].as_str().unwrap().to_owned();
    outcome.says(&format!("Testing 1 task(s); log: {log}\n"));
    assert_eq!(lead.read(log), "the work\n");
}

#[test]
fn commands_come_from_the_trunk_and_not_from_the_checkout() {
    let lead = with_plan("-", TEST);
    done(&lead, 1, &[("bad", "")]);
    lead.write(SETTINGS, "test: exit 0\n");
    assert_eq!(outcomes(&land(&lead, "", 1)), ["Step 1: sent_back"]);
}

#[test]
fn setup_runs_before_each_test_in_a_worktree_that_keeps_ignored_files() {
    let lead = with_plan("--", "setup: echo setup >> cache\ntest: echo test >> cache\n");
    lead.write(".gitignore", "cache\n");
    lead.commit_all("ignore");
    for (number, file) in [(1, "one"), (2, "two")] {
        done(&lead, number, &[(file, "")]);
        land(&lead, "", 0);
    }
    assert_eq!(lead.read("../the projèct.worktrees/land/cache"), "setup\ntest\nsetup\ntest\n");
    assert!(!lead.path("cache").exists());
}

#[test]
fn on_land_runs_for_each_landed_task_and_its_failure_undoes_nothing() {
    let lead = with_plan("---", &format!("{TEST}on_land: echo $PROJECT_STATE_TASK >> ../landed; exit 3\n"));
    for (number, file) in (1..).zip(["one", "two", "bad"]) {
        done(&lead, number, &[(file, "")]);
    }
    let outcome = lead.run("land").exits(1).says("ON_LAND_FAILED");
    outcome.says(&format!("{} has landed, but `on_land` failed (exit status: 3)", uri(1)));
    assert_eq!(lead.read("../landed"), format!("{}\n{}\n", uri(1), uri(2)));
    assert_eq!(lead.read(PLAN), plan("xx-"));
}

#[test]
fn our_worktree_goes_where_the_setting_says_but_never_into_somebodys_folder() {
    let lead = with_plan("-", "test: pwd -P\nworktrees: ../yard\n");
    done(&lead, 1, &[("one", "1")]);
    lead.write("../yard/land/precious", "mine");
    lead.run("land").refuses("CANNOT_LAND").says("is not ours");
    assert_eq!(lead.read("../yard/land/precious"), "mine");

    lead.remove("../yard/land");
    let log = lead.read(land(&lead, "", 0)["logs"][0].as_str().unwrap());
    assert_eq!(log, format!("{}\n", lead.at("../yard/land").root.display()));
}

#[test]
fn work_that_changes_a_command_waits_for_approval_and_its_command_does_not_run() {
    let lead = with_plan("--", TEST);
    let changed = format!("{TEST}setup: touch ../../ran\n");
    done(&lead, 1, &[(SETTINGS, &changed)]);
    done(&lead, 2, &[("two", "2")]);
    let reply = land(&lead, "", 1);
    assert_eq!(outcomes(&reply), ["Step 1: held", "Step 2: landed"]);
    assert_eq!(reply["tasks"][0]["cause"], "it changes the commands in the settings");
    let command = format!("project-state land --approve {}", uri(1));
    assert_eq!(fields(&lead.json("standup --json")["needs_you"][0], &["task", "command"]), json!([uri(1), command]));
    assert_eq!((lead.read(SETTINGS), lead.path("../ran").exists()), (TEST.into(), false));

    lead.run("land --approve T002").refuses("NOT_FOUND");
    let reply = land(&lead, &format!("--approve {}", uri(1)), 0);
    assert_eq!((outcomes(&reply), runs(&reply)), (vec!["Step 1: landed".into()], 1));
    assert_eq!([lead.read(SETTINGS), lead.read(PLAN)], [changed, plan("xx")]);
}

/// Ends its process, also when the test fails.
struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_watcher_lands_work_as_it_is_done_and_goes_on_after_a_failure() {
    let lead = with_plan("--", TEST);
    done(&lead, 1, &[("bad", "")]);
    let mut watcher = Watcher(lead.command("land --watch --json").spawn().unwrap());
    let (sender, replies) = mpsc::channel();
    let lines = BufReader::new(watcher.0.stdout.take().unwrap()).lines();
    thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    // The limit only stops a broken test from hanging.
    let next = || crate::schemas::parse("land", &replies.recv_timeout(Duration::from_secs(60)).unwrap());
    assert_eq!(outcomes(&next()), ["Step 1: sent_back"]);
    done(&lead, 2, &[("two", "2")]);
    assert_eq!(outcomes(&next()), ["Step 2: landed"]);
    assert_eq!(history(&lead), ["first", "Step 2"]);
}
