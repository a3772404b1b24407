//! Signals and kills: the work is kept, no process stays, and the same command carries on.

use std::thread;
use std::time::Duration;

use super::*;
use crate::support::rounds;

/// Begins some work, and goes on for ever unless an earlier attempt has.
const HANGS: &str = "if test -e $id.begun; then touch $id.txt; else touch $id.begun; echo $$ > $box/new-$id; mv $box/new-$id $box/pid-$id; exec sleep 600; fi";

#[track_caller]
pub(super) fn assert_gone(pid: &str) {
    eventually(|| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
        state.trim_ascii().first().is_none_or(|state| *state == b'Z')
    });
}

#[test]
fn the_first_ctrl_c_lets_agents_finish_and_starts_nothing_new() {
    let lead = with_plan("---", TEST);
    give_agent(&lead, &format!("touch $box/begun; until_there go; {WORKS}"));
    let started = start(&lead, "--agents 1");
    eventually(|| lead.path("../box/begun").exists());
    started.signal("INT");
    thread::sleep(Duration::from_millis(200));
    lead.write("../box/go", "");
    assert_eq!(started.exits(1).summary["stopped"]["code"], "RUN_STOPPED");
    assert_eq!(lead.read(PLAN), plan("x--"));
}

#[test]
fn whatever_ends_a_run_its_work_is_kept_and_costs_no_attempt() {
    for signals in [&["TERM"][..], &["INT", "INT"], &["KILL"]] {
        let lead = with_plan("--", &format!("{TEST}max_attempts: 1\n"));
        give_agent(&lead, HANGS);
        let mut started = start(&lead, "");
        eventually(|| ["T001", "T002"].iter().all(|id| lead.path(format!("../box/pid-{id}")).exists()));
        for signal in signals {
            started.signal(signal);
            thread::sleep(Duration::from_millis(200));
        }
        if signals == ["KILL"] {
            started.1.wait().unwrap();
        } else {
            assert_eq!(started.exits(1).attempts_at("T001"), ["interrupted: the run was stopped"]);
            assert_tidy(&lead);
        }
        ["T001", "T002"].iter().for_each(|id| assert_gone(&lead.read(format!("../box/pid-{id}"))));
        // With fewer agents, so that one seat is not even used.
        assert_eq!(start(&lead, "--agents 1").exits(0).summary["attempts"], 2, "{signals:?}");
        assert_tidy(&lead);
    }
}

#[test]
fn the_locks_of_a_git_that_was_ended_with_the_run_do_not_stop_the_next() {
    let lead = with_plan("-", TEST);
    give_agent(&lead, HANGS);
    let mut started = start(&lead, "");
    eventually(|| lead.path("../box/pid-T001").exists());
    started.1.kill().and_then(|()| started.1.wait()).unwrap();
    let branch = lead.git("for-each-ref --format=%(refname) refs/heads/project-state");
    lead.write(format!(".git/{}.lock", branch.trim()), "");
    lead.write(".git/packed-refs.lock", "");
    start(&lead, "").exits(0);
    assert_tidy(&lead);
}

#[test]
fn an_abandoned_lock_on_all_refs_is_removed_but_not_one_under_which_git_packs_them() {
    for (files, code) in [(&["lock"][..], 0), (&["lock", "new"], 1)] {
        let lead = with_plan("-", TEST);
        files.iter().for_each(|ending| lead.write(format!(".git/packed-refs.{ending}"), ""));
        give_agent(&lead, WORKS);
        Outcome::of(&mut run_command(&lead, "--max-tasks 1")).exits(code);
        assert_eq!(lead.path(".git/packed-refs.lock").exists(), code == 1);
    }
}

#[test]
fn a_test_that_sigterm_ends_sends_no_work_back() {
    let lead = with_plan("-", TEST);
    give_agent(&lead, WORKS);
    add_hook(&lead, "../box/test", "cd \"${0%/*}\"; echo $$ > new; mv new pid; exec sleep 600");
    let started = start(&lead, &format!("--test {}", outside(&lead, "box/test")));
    eventually(|| lead.path("../box/pid").exists());
    started.signal("TERM");
    started.exits(1);
    assert_gone(&lead.read("../box/pid"));
    assert_eq!(start(&lead, "").exits(0).summary["attempts"], 0);
}

#[test]
fn under_random_kills_every_task_lands_once_and_every_position_of_the_trunk_passes() {
    for seed in 0..rounds(2, 20) as u64 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let lead = with_plan("--------", &format!("{TEST}max_attempts: 0\n"));
        give_agent(
            &lead,
            &format!(
                "echo $$ >> $box/pids; rm -f bad; {WORKS}; case $id$try in T0021) kill -s KILL $$;; T0051) touch bad;; esac"
            ),
        );
        for _ in 0..3 {
            let mut started = start(&lead, "--agents 3");
            let seen = starts(&lead).len();
            eventually(|| starts(&lead).len() > seen || started.1.try_wait().unwrap().is_some());
            thread::sleep(Duration::from_millis(rng.u64(..500)));
            let _ = started.1.kill();
            started.1.wait().unwrap();
        }
        start(&lead, "--agents 3").exits(0);
        let mut landed = history(&lead).split_off(1);
        landed.sort();
        assert_eq!(landed, (1..=8).map(|number| format!("Step {number}")).collect::<Vec<_>>(), "seed {seed}");
        for position in git_lines(&lead, "rev-list -g trunk") {
            assert_eq!(lead.git(&format!("ls-tree {position} bad")), "", "seed {seed}");
        }
        assert_eq!(git_lines(&lead, "ls-files *.txt").len(), 8, "seed {seed}");
        lead.read("../box/pids").lines().for_each(assert_gone);
        assert_tidy(&lead);
    }
}
