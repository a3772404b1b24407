//! Which branch is the trunk, and when it has a task's work.

use serde_json::{Value, json};

use super::{TWO_TASKS, fields, rows, uri, with_boxes};
use crate::support::{Project, SETTINGS, short_id};

/// The branch `ann` has the first task's work and its tick, and the trunk has moved on without them.
fn with_done_work() -> (Project, String) {
    let lead = with_boxes(&TWO_TASKS);
    let claim = short_id(&lead.branch_off("ann").deliver("ann", "scale.txt"));
    lead.commit_file("unrelated.txt", "meanwhile\n");
    (lead, claim)
}

fn verdicts(checkout: &Project) -> Value {
    checkout.standup_rows("finished", &["merged", "reverted", "state"])
}

/// The trunk's name, and whether it has the one piece of finished work.
fn trunk_and_merged(checkout: &Project, flags: &str) -> Value {
    let standup = checkout.json(&format!("standup --json {flags}"));
    json!([standup["trunk"], standup["finished"][0]["merged"]])
}

#[track_caller]
fn assert_lands_by(commands: &[&str]) {
    let (lead, _) = with_done_work();
    let bystander = lead.branch_off("bob");
    assert_eq!(verdicts(&lead), json!([[false, false, "done"]]));
    assert_eq!(verdicts(&lead.at("../ann")), json!([[false, false, "done"]]));
    for command in commands {
        lead.git(command);
    }
    for checkout in [&lead, &lead.at("../ann"), &bystander] {
        assert_eq!(verdicts(checkout), json!([[true, false, "finished"]]), "in {}", checkout.root.display());
    }
    assert_eq!(lead.json("standup --json")["needs_you"], json!([]));
}

#[test]
fn a_merge_lands_work() {
    assert_lands_by(&["merge --no-edit ann"]);
}

#[test]
fn a_squash_lands_work() {
    assert_lands_by(&["merge --squash ann", "commit -m squashed"]);
}

#[test]
fn a_rebase_lands_work() {
    assert_lands_by(&["-C ../ann rebase trunk", "merge --ff-only ann"]);
}

#[test]
fn a_cherry_pick_lands_work() {
    assert_lands_by(&["cherry-pick ann~1 ann"]);
}

#[test]
fn work_stays_merged_when_later_work_renames_its_file() {
    assert_lands_by(&["merge --squash ann", "commit -m squashed", "mv scale.txt balance.txt", "commit -m renamed"]);
}

#[test]
fn reverted_work_is_offered_again_with_its_history() {
    let (lead, _) = with_done_work();
    lead.git("merge --no-edit ann");
    lead.git("revert --no-edit -m 1 HEAD");
    assert_eq!(verdicts(&lead), json!([[false, true, "open"]]));
    assert_eq!(lead.json("standup --json")["needs_you"], json!([]));

    let order = lead.branch_off("bob").take("bob");
    assert_eq!(fields(&order, &["title", "returned"]), json!(["Weigh every hive", "reverted"]));
    assert_eq!(rows(&order["attempts"], &["agent", "status"]), json!([["ann", "done"]]));
}

#[test]
fn a_box_that_the_trunk_has_opened_again_is_offered_as_reopened() {
    let (lead, _) = with_done_work();
    lead.git("merge --no-edit ann");
    lead.replan(&TWO_TASKS);
    assert_eq!(fields(&lead.take("bob"), &["title", "returned"]), json!(["Weigh every hive", "reopened"]));
}

#[test]
fn done_work_outlives_its_branch_and_its_worktree() {
    let (lead, claim) = with_done_work();
    let (kept, commit) = (format!("refs/project-state/work/{claim}"), lead.git("rev-parse ann~1"));
    for command in ["worktree remove ../ann", "branch -D ann", "reflog expire --expire=now --all", "gc --prune=now"] {
        lead.git(command);
    }
    assert_eq!(lead.git(&format!("rev-parse {kept}")), commit);
    assert_eq!(lead.standup_rows("finished", &["kept_as", "merged"]), json!([[kept, false]]));
    let merge = format!("git merge {kept}");
    assert_eq!(lead.standup_rows("needs_you", &["kind", "task", "command"]), json!([["land", uri(1), merge]]));

    lead.git(&format!("merge --no-edit {kept}"));
    assert_eq!(lead.read("scale.txt"), "scale.txt by ann\n");
    let close = format!("project-state claim done {claim} --close");
    assert_eq!(lead.standup_rows("needs_you", &["kind", "command"]), json!([["close", close]]));
}

#[test]
fn uncommitted_work_is_shown_as_that_and_nothing_is_committed_for_it() {
    let lead = with_boxes(&TWO_TASKS);
    let ann = lead.branch_off("ann");
    ann.take("ann");
    ann.write("scale.txt", "kilograms\n");
    ann.text("claim done");
    assert_eq!(lead.standup_rows("finished", &["dirty", "merged", "kept_as"]), json!([[true, false, null]]));
    assert_eq!(lead.standup_rows("needs_you", &["kind", "task"]), json!([["uncommitted", uri(1)]]));
    assert_eq!(ann.git("status --porcelain"), "?? scale.txt\n");

    ann.commit_all("scale");
    assert_eq!(lead.standup_rows("needs_you", &["kind", "command"]), json!([["land", "git merge ann"]]));
}

#[test]
fn the_flag_names_the_trunk_before_the_setting_and_that_before_the_main_worktree() {
    let (lead, _) = with_done_work();
    lead.git("branch release ann");
    lead.git("branch frozen");
    assert_eq!(trunk_and_merged(&lead, ""), json!(["trunk", false]));
    lead.write(SETTINGS, "trunk: release\n");
    assert_eq!(trunk_and_merged(&lead, ""), json!(["release", true]));
    assert_eq!(trunk_and_merged(&lead, "--trunk frozen"), json!(["frozen", false]));
}

#[test]
fn the_trunk_follows_the_main_worktrees_branch() {
    let (lead, _) = with_done_work();
    lead.git("switch -c 004-hives ann");
    assert_eq!(trunk_and_merged(&lead.at("../ann"), ""), json!(["004-hives", true]));
}

#[test]
fn a_trunk_that_is_no_branch_is_refused() {
    let lead = with_boxes(&TWO_TASKS);
    for command in ["standup", "claim next --agent ann"] {
        lead.run(&format!("{command} --trunk nowhere")).says("error[SETTING_INVALID]").says("`nowhere` is no branch");
    }
    assert_eq!(lead.json("claim list --json")["claims"], json!([]));
}

#[test]
fn a_remote_trunk_has_work_once_that_is_fetched() {
    let (lead, _) = with_done_work();
    lead.git("init --bare ../hub.git");
    lead.git("remote add origin ../hub.git");
    lead.git("push origin trunk:main");
    lead.git("merge --no-edit ann");
    assert_eq!(trunk_and_merged(&lead, "--trunk origin/main"), json!(["origin/main", false]));

    // A push to a path leaves `origin/main` where it was.
    lead.git("push ../hub.git trunk:main");
    assert_eq!(trunk_and_merged(&lead, "--trunk origin/main"), json!(["origin/main", false]));
    lead.git("fetch origin");
    assert_eq!(trunk_and_merged(&lead, "--trunk origin/main"), json!(["origin/main", true]));
}

#[test]
fn the_standup_does_not_ask_to_merge_kept_commits_that_the_trunk_has() {
    let lead = with_boxes(&TWO_TASKS);
    let ann = lead.branch_off("ann");
    let claim = short_id(&ann.take("ann"));
    ann.commit_file("scale.txt", "kilograms\n");
    ann.write("scale.txt", "kilograms\nless the tare\n");
    ann.text("claim done");
    lead.git("worktree remove --force ../ann");
    let merge = format!("merge refs/project-state/work/{claim}");
    lead.git(&merge);
    let commands = lead.standup_rows("needs_you", &["command"]);
    assert_eq!(commands.as_array().unwrap().len(), 1);
    assert_ne!(commands[0][0], format!("git {merge}"));
}

#[test]
fn the_standup_does_not_ask_for_a_commit_in_a_worktree_that_has_moved_on() {
    let lead = with_boxes(&TWO_TASKS);
    let ann = lead.branch_off("ann");
    ann.take("ann");
    ann.write("scale.txt", "kilograms\n");
    ann.text("claim done");
    ann.commit_all("scale");
    ann.git("switch -c counting trunk");
    lead.git("branch -D ann");
    let reopen = format!("project-state task reopen {}", uri(1));
    assert_eq!(lead.standup_rows("needs_you", &["command"]), json!([[reopen]]));
}
