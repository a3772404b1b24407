//! Work that is sent back or reverted is offered again, and lands when it has been redone.

use serde_json::json;

use super::{
    PLAN, TEST, commit_of, desk, done, fields, hand_in, history, land, outcomes, plan, uri, with_plan, work_on,
};

#[test]
fn a_conflict_is_sent_back_with_its_files_and_lands_once_it_is_resolved() {
    for style in ["merge", "squash"] {
        let lead = with_plan("--", &format!("{TEST}merge: {style}\n"));
        done(&lead, 1, &[("shared", "ann\n")]);
        let bob = done(&lead, 2, &[("shared", "bob\n")]);
        assert_eq!(outcomes(&land(&lead, "", 1)), ["Step 1: landed", "Step 2: sent_back"]);
        assert_eq!([lead.read("shared"), lead.read(PLAN)], ["ann\n".into(), plan("x-")]);
        assert_eq!(land(&lead, "", 0)["tasks"], json!([]));

        let order = bob.json("claim next --json --agent a2");
        let why = json!({
            "cause": "it conflicts with trunk", "files": ["shared"], "failed_check": null,
            "landed_meanwhile": ["Step 1"], "work": commit_of(&lead, "a2"),
        });
        assert_eq!(fields(&order, &["uri", "sent_back"]), json!([uri(2), why]));
        assert_eq!(bob.try_git("merge trunk").status.code(), Some(1));
        hand_in(&bob, &[("shared", "ann and bob\n")]);
        assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 2: landed"]);
        assert_eq!(history(&lead), ["first", "Step 1", "Step 2"]);
        assert_eq!([lead.read("shared"), lead.read(PLAN)], ["ann and bob\n".into(), plan("xx")]);
    }
}

#[test]
fn a_failure_is_sent_back_with_its_output_and_another_agent_goes_on_from_the_kept_work() {
    let lead = with_plan("--", TEST);
    done(&lead, 1, &[("bad", ""), ("one", "1")]);
    done(&lead, 2, &[("two", "2")]);
    let work = commit_of(&lead, "a1");
    assert_eq!(outcomes(&land(&lead, "", 1)), ["Step 1: sent_back", "Step 2: landed"]);
    for command in ["worktree remove ../a1", "branch -D a1", "reflog expire --expire=now --all", "gc --prune=now"] {
        lead.git(command);
    }

    let cleo = desk(&lead, "cleo");
    let why = &cleo.json("claim next --json --agent cleo")["sent_back"];
    assert_eq!(fields(why, &["cause", "work"]), json!(["it fails the test on trunk", work]));
    assert_eq!(fields(&why["failed_check"], &["cause", "output"]), json!(["failed (exit status: 1)", "a bad file"]));
    cleo.git(&format!("merge --no-edit {work}"));
    cleo.remove("bad");
    hand_in(&cleo, &[]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 1: landed"]);
    assert_eq!(history(&lead), ["first", "Step 2", "Step 1"]);
    assert_eq!([lead.read("one"), lead.read(PLAN)], ["1".into(), plan("xx")]);
}

#[test]
fn the_next_order_has_what_landed_after_the_failure_too() {
    let lead = with_plan("--", TEST);
    let ann = done(&lead, 1, &[("bad", "")]);
    done(&lead, 2, &[("two", "2")]);
    assert_eq!(outcomes(&land(&lead, "", 1)), ["Step 1: sent_back", "Step 2: landed"]);
    assert_eq!(ann.json("claim next --json --agent a1")["sent_back"]["landed_meanwhile"], json!(["Step 2"]));
}

#[test]
fn work_that_waited_for_a_task_lands_when_that_has_been_mended_on_the_same_branch() {
    let lead = with_plan("--", TEST);
    let ann = done(&lead, 1, &[("bad", ""), ("one", "1")]);
    work_on(&ann, "a1", &uri(2), &[("two", "2")]);
    assert_eq!(outcomes(&land(&lead, "", 1)), ["Step 1: sent_back"]);

    // The mend is on the same branch, so each task's work now contains commits of the other.
    assert_eq!(ann.json("claim next --json --agent a1")["uri"], uri(1));
    ann.remove("bad");
    hand_in(&ann, &[]);
    let reply = land(&lead, "", 0);
    assert_eq!((lead.read(PLAN), &reply["waiting"]), (plan("xx"), &json!([])));
    assert_eq!([lead.read("one"), lead.read("two")], ["1", "2"]);
}

#[test]
fn reverting_a_landed_commit_reopens_its_task_and_the_work_does_not_land_by_itself_again() {
    for (style, revert) in [("merge", "revert --no-edit -m 1 HEAD"), ("squash", "revert --no-edit HEAD")] {
        let lead = with_plan("-", &format!("{TEST}merge: {style}\n"));
        done(&lead, 1, &[("one", "1")]);
        land(&lead, "", 0);
        lead.git(revert);
        assert_eq!(land(&lead, "", 0)["tasks"], json!([]), "{style}");
        assert_eq!((lead.read(PLAN), lead.path("one").exists()), (plan("-"), false), "{style}");

        let bob = desk(&lead, "bob");
        let order = bob.json("claim next --json --agent bob");
        assert_eq!(fields(&order, &["uri", "returned"]), json!([uri(1), "reverted"]), "{style}");
        hand_in(&bob, &[("one", "better")]);
        assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 1: landed"], "{style}");
        assert_eq!([lead.read("one"), lead.read(PLAN)], ["better".into(), plan("x")], "{style}");
    }
}

#[test]
fn work_on_top_of_work_that_was_sent_back_still_waits_while_that_is_redone() {
    let lead = with_plan("--", TEST);
    let ann = done(&lead, 1, &[("bad", "")]);
    work_on(&ann, "a1", &uri(2), &[("two", "2")]);
    let waiting = land(&lead, "", 1)["waiting"].clone();
    assert_eq!(waiting[0]["task"], uri(2));

    assert_eq!(ann.json("claim next --json --agent a1")["uri"], uri(1));
    let reply = lead.run("land --json").json();
    assert_eq!(fields(&reply, &["tasks", "waiting"]), json!([[], waiting]));
}

#[test]
fn reverted_work_that_is_mended_on_its_own_branch_does_not_land_in_part() {
    // A merge would skip the commits that the trunk has had; a squash brings them again.
    for (style, revert, exit, outcome, files) in [
        ("squash", "revert --no-edit HEAD", 0, "Step 1: landed", "mend\none\n"),
        ("merge", "revert --no-edit -m 1 HEAD", 1, "Step 1: sent_back", ""),
    ] {
        let lead = with_plan("-", &format!("{TEST}merge: {style}\n"));
        let ann = done(&lead, 1, &[("one", "1")]);
        land(&lead, "", 0);
        lead.git(revert);
        work_on(&ann, "a1", &uri(1), &[("mend", "")]);
        assert_eq!(outcomes(&land(&lead, "", exit)), [outcome], "{style}");
        assert_eq!(lead.git("ls-files mend one"), files, "{style}");
    }
}

#[test]
fn a_discarded_attempt_does_not_land_with_the_work_on_top_of_it() {
    let lead = with_plan("--", "test: test ! -e bad || test -e two\n");
    let ann = done(&lead, 1, &[("bad", "")]);
    assert_eq!(outcomes(&land(&lead, "", 1)), ["Step 1: sent_back"]);
    work_on(&ann, "a1", &uri(2), &[("two", "2")]);
    work_on(&desk(&lead, "bob"), "bob", &uri(1), &[("one", "1")]);
    let reply = lead.run("land --json").json();
    assert_eq!(lead.git("ls-files bad one"), "one\n", "{reply}");
}
