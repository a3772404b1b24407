//! What every landing keeps to.

use serde_json::json;

use super::{
    PLAN, TEST, add_hook, commit_of, desk, done, fields, git_lines, hand_in, history, land, outcomes, plan, runs, uri,
    with_plan, work_on,
};
use crate::support::Outcome;

#[test]
fn the_tree_that_lands_is_the_one_tested_and_a_moved_trunk_is_tested_again() {
    let lead = with_plan("-", "test: sh check.sh\n");
    let check = "git rev-parse 'HEAD^{tree}' >> ../../trees\n\
                 test -e moved || (cd ../../the\\ proj*ct && touch moved && git add moved && git commit -m meanwhile)\n";
    lead.write("check.sh", check);
    lead.commit_all("check");
    done(&lead, 1, &[("one", "1")]);
    let reply = land(&lead, "", 0);
    assert_eq!((outcomes(&reply), runs(&reply)), (vec!["Step 1: landed".into()], 2));
    assert_eq!(history(&lead), ["first", "check", "meanwhile", "Step 1"]);
    assert_eq!(lead.read("../trees").lines().nth(1).unwrap(), commit_of(&lead, "trunk^{tree}"));
}

#[test]
fn a_task_is_one_merge_with_its_change_its_close_its_title_and_its_trailer() {
    let lead = with_plan("--", TEST);
    let first = commit_of(&lead, "trunk");
    done(&lead, 1, &[("one", "1")]);
    done(&lead, 2, &[("two", "2")]);
    let reply = land(&lead, "", 0);
    assert_eq!(history(&lead), ["first", "Step 1", "Step 2"]);
    assert_eq!(fields(&reply["tasks"][0], &["task", "commit"]), json!([uri(1), commit_of(&lead, "trunk~")]));
    assert_eq!(git_lines(&lead, "rev-parse trunk~^@"), [first, commit_of(&lead, "a1")]);
    assert_eq!(git_lines(&lead, "diff --name-only trunk~2 trunk~"), ["one", PLAN]);
    assert_eq!(lead.git(&format!("show trunk~:{PLAN}")), plan("x-"));
    assert_eq!(git_lines(&lead, "log --first-parent --format=%(trailers:key=Task,valueonly)"), [uri(2), uri(1)]);
    assert_eq!((lead.read(PLAN), lead.git("status --porcelain")), (plan("xx"), String::new()));
    assert_eq!(fields(&land(&lead, "", 0), &["tasks", "waiting", "logs"]), json!([[], [], []]));
}

#[test]
fn squashes_give_a_linear_history() {
    let lead = with_plan("--", &format!("{TEST}merge: squash\n"));
    done(&lead, 1, &[("one", "1")]);
    done(&lead, 2, &[("two", "2")]);
    land(&lead, "", 0);
    assert_eq!(git_lines(&lead, "log --format=%s"), ["Step 2", "Step 1", "first"]);
    assert_eq!(git_lines(&lead, "diff --name-only trunk~ trunk"), [PLAN, "two"]);
    assert_eq!(lead.read(PLAN), plan("xx"));
    assert_eq!(land(&lead, "", 0)["tasks"], json!([]));
}

#[test]
fn added_tasks_land_but_marks_on_other_tasks_do_not() {
    let lead = with_plan("---", TEST);
    done(&lead, 1, &[("one", "1"), (PLAN, &plan("xxx-"))]);
    done(&lead, 2, &[("two", "2"), (PLAN, &plan("-x-"))]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 1: landed", "Step 2: landed"]);
    assert_eq!([lead.git(&format!("show trunk~:{PLAN}")), lead.read(PLAN)], [plan("x---"), plan("xx--")]);
}

#[test]
fn work_that_removes_an_open_task_is_sent_back() {
    let lead = with_plan("---", TEST);
    done(&lead, 1, &[("one", "1"), (PLAN, &plan("--"))]);
    let cause = format!("it removes other open tasks: {}", uri(3));
    assert_eq!(fields(&land(&lead, "", 1)["tasks"][0], &["outcome", "cause"]), json!(["sent_back", cause]));
    assert_eq!(history(&lead), ["first"]);
}

#[test]
fn work_whose_task_the_trunk_has_closed_waits_for_a_person() {
    let lead = with_plan("--", TEST);
    done(&lead, 1, &[("one", "1")]);
    lead.write(PLAN, plan("x-"));
    lead.commit_all("tick");
    let held = json!(["held", "trunk has closed its task meanwhile"]);
    assert_eq!(fields(&land(&lead, "", 1)["tasks"][0], &["outcome", "cause"]), held);
    assert_eq!(history(&lead), ["first", "tick"]);
    assert_eq!(outcomes(&land(&lead, "--approve T001", 0)), ["Step 1: landed"]);
    assert_eq!([lead.read("one"), lead.read(PLAN)], ["1".into(), plan("x-")]);
}

#[test]
fn two_tasks_on_one_branch_land_as_a_commit_each() {
    for (style, is_together) in [("merge", true), ("squash", true), ("squash", false)] {
        let lead = with_plan("--", &format!("{TEST}merge: {style}\n"));
        let ann = done(&lead, 1, &[("shared", "one\n")]);
        if !is_together {
            land(&lead, "", 0);
        }
        work_on(&ann, "a1", &uri(2), &[("shared", "two\n")]);
        land(&lead, "", 0);
        assert_eq!(history(&lead), ["first", "Step 1", "Step 2"], "{style}");
        assert_eq!([lead.git("show trunk~:shared"), lead.read("shared")], ["one\n", "two\n"], "{style}");
        assert_eq!(lead.read(PLAN), plan("xx"), "{style}");
        assert_eq!(land(&lead, "", 0)["tasks"], json!([]), "{style}");
    }
}

#[test]
fn work_on_top_of_work_that_was_sent_back_waits_for_that() {
    let lead = with_plan("--", TEST);
    let ann = done(&lead, 1, &[("bad", "")]);
    work_on(&ann, "a1", &uri(2), &[("two", "2")]);
    let reply = land(&lead, "", 1);
    assert_eq!(outcomes(&reply), ["Step 1: sent_back"]);
    let cause = format!("it contains commits of {}, which has not landed", uri(1));
    assert_eq!(reply["waiting"], json!([{"task": uri(2), "cause": cause}]));
    assert_eq!(history(&lead), ["first"]);
}

#[test]
fn a_trunk_that_fails_by_itself_blames_nobody_until_a_task_mends_it() {
    let lead = with_plan("--", TEST);
    lead.write("bad", "");
    lead.commit_all("break");
    done(&lead, 1, &[("one", "1")]);
    let reply = lead.run("land --json").exits(1).says("error[TRUNK_FAILS]").json();
    assert_eq!((outcomes(&reply), runs(&reply)), (vec![], 2));
    assert_eq!(history(&lead), ["first", "break"]);

    let mender = desk(&lead, "mender");
    mender.text(&format!("claim create --agent mender --uri {}", uri(2)));
    mender.remove("bad");
    hand_in(&mender, &[]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 1: landed", "Step 2: landed"]);
}

#[test]
fn waiting_work_is_tested_together_and_halved_on_a_failure() {
    for (third, code, outcome, count, marks) in [("3", 0, "landed", 1, "xxxx"), ("bad", 1, "sent_back", 5, "xx-x")] {
        let lead = with_plan("----", TEST);
        for (number, file) in (1..).zip(["1", "2", third, "4"]) {
            done(&lead, number, &[(file, "")]);
        }
        let reply = land(&lead, "", code);
        let third = format!("Step 3: {outcome}");
        assert_eq!(outcomes(&reply), ["Step 1: landed", "Step 2: landed", &third, "Step 4: landed"]);
        assert_eq!((runs(&reply), lead.read(PLAN)), (count, plan(marks)));
    }
}

#[test]
fn uncommitted_changes_in_the_way_are_named_and_nothing_moves() {
    let lead = with_plan("-", TEST);
    done(&lead, 1, &[("shared", "ann\n")]);
    lead.write("shared", "mine\n");
    lead.write("notes", "mine too\n");
    let reply = lead.run("land --json").exits(1).says("error[TRUNK_REFUSED]").says("shared").json();
    assert_eq!(reply["tasks"], json!([]));
    assert_eq!(history(&lead), ["first"]);
    assert_eq!([lead.read("shared"), lead.read(PLAN), lead.git("stash list")], ["mine\n", &plan("-"), ""]);

    lead.git("restore shared");
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 1: landed"]);
    assert_eq!([lead.read("shared"), lead.git("status --porcelain")], ["ann\n", "?? notes\n"]);
}

#[test]
fn a_kill_just_after_the_trunk_has_moved_lands_nothing_twice() {
    for style in ["merge", "squash"] {
        let lead = with_plan("-", &format!("{TEST}merge: {style}\n"));
        done(&lead, 1, &[("one", "1")]);
        add_hook(
            &lead,
            ".git/hooks/post-merge",
            "test -e .git/HEAD || exit 0\nuntil test -e ../pid; do sleep 0.01; done\nkill -9 $(cat ../pid)",
        );
        let mut command = lead.command("land");
        let child = command.spawn().unwrap();
        lead.write("../pid", child.id().to_string());
        assert_eq!(Outcome::wait(&command, child).code, None);
        lead.remove(".git/hooks/post-merge");

        assert_eq!(fields(&land(&lead, "", 0), &["tasks", "waiting", "logs"]), json!([[], [], []]));
        assert_eq!(history(&lead), ["first", "Step 1"]);
        assert_eq!(
            fields(&lead.json("standup --json")["finished"][0], &["merged", "state"]),
            json!([true, "finished"])
        );
    }
}

#[test]
fn several_lands_at_once_land_each_task_once() {
    let lead = with_plan("--", TEST);
    let desks = [done(&lead, 1, &[("one", "1")]), done(&lead, 2, &[("two", "2")])];
    let started = [&lead, &desks[0], &desks[1]].map(|checkout| {
        let mut command = checkout.command("land --json");
        (command.spawn().unwrap(), command)
    });
    let replies = started.map(|(child, command)| Outcome::wait(&command, child).exits(0).json());
    assert_eq!(Vec::from_iter(replies.iter().flat_map(outcomes)), ["Step 1: landed", "Step 2: landed"]);
    assert_eq!(history(&lead), ["first", "Step 1", "Step 2"]);
}
