//! What a landing need not do, and what it must do all the same.

use super::{PLAN, TEST, done, land, outcomes, plan, with_plan};
use crate::support::{Outcome, SETTINGS};

#[test]
fn a_landing_runs_no_more_gits_for_the_tasks_that_have_landed() {
    for style in ["merge", "squash"] {
        let lead = with_plan("-------", &format!("{TEST}merge: {style}\n"));
        let gits_for = |number: usize| {
            // Each rewrites the last one's line, so that only the contents could show that the last is still there.
            done(&lead, number, &[("shared", &format!("{number}\n"))]);
            let trace = lead.path(format!("../trace-{number}"));
            Outcome::of(lead.command("land").env("GIT_TRACE", &trace)).exits(0);
            lead.read(trace).matches("built-in: git").count()
        };
        let gits: Vec<usize> = (1..=7).map(gits_for).collect();
        assert_eq!(gits[2..], [gits[2]; 5], "{style}");
    }
}

#[test]
fn work_lands_again_after_the_trunk_was_set_back() {
    let lead = with_plan("-", TEST);
    done(&lead, 1, &[("one", "1")]);
    land(&lead, "", 0);
    lead.git("reset --hard HEAD~");
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 1: landed"]);
}

#[test]
fn what_somebody_leaves_in_our_worktree_neither_counts_nor_lands() {
    let lead = with_plan("----", "test: test ! -e bad && mkdir empty\n");
    done(&lead, 1, &[("1", "")]);
    land(&lead, "", 0);
    let bench = lead.at("../the projèct.worktrees/land");
    let meddlings: [&dyn Fn(); 3] = [
        &|| [SETTINGS, PLAN].into_iter().for_each(|path| bench.write(path, "test: exit 1\n")),
        &|| {
            ["bad", "../../the projèct/.git/worktrees/land/ORIG_HEAD.lock"]
                .into_iter()
                .for_each(|path| bench.write(path, ""))
        },
        &|| drop(bench.git("merge --no-ff --no-commit --strategy=ours a4")),
    ];
    for (number, meddle) in (2..).zip(meddlings) {
        done(&lead, number, &[(&number.to_string(), "")]);
        meddle();
        assert_eq!(outcomes(&land(&lead, "", 0)), [format!("Step {number}: landed")]);
    }
    assert_eq!(lead.git("ls-files"), format!("{SETTINGS}\n1\n2\n3\n4\nshared\n{PLAN}\n"));
    assert_eq!(lead.read(PLAN), plan("xxxx"));
}
