//! Trunks that are not the branch checked out at the project's root.

use serde_json::json;

use super::{
    PLAN, TEST, add_hook, add_hub, desk, done, git_lines, history, land, outcomes, plan, runs, uri, with_files,
    with_plan, work_on,
};
use crate::support::SETTINGS;

#[test]
fn a_remote_trunk_is_fetched_and_pushed_and_no_local_branch_moves() {
    let lead = with_plan("-", &format!("{TEST}trunk: origin/main\n"));
    let hub = add_hub(&lead);
    done(&lead, 1, &[("one", "1")]);
    let other = desk(&lead, "other");
    other.write("theirs", "");
    other.commit_all("theirs");
    // A push to a path leaves `origin/main` where it was.
    other.git("push ../hub.git HEAD:main");

    let reply = land(&lead, "", 0);
    assert_eq!((outcomes(&reply), runs(&reply)), (vec!["Step 1: landed".into()], 1));
    assert_eq!(history(&hub), ["first", "theirs", "Step 1"]);
    assert_eq!(hub.git(&format!("show main:{PLAN}")), plan("x"));
    assert_eq!(history(&lead), ["first"]);
    assert_eq!(lead.json("standup --json")["finished"][0]["merged"], true);
}

#[test]
fn a_refused_push_keeps_the_work_and_suggests_another_trunk() {
    let lead = with_plan("-", &format!("{TEST}trunk: origin/main\n"));
    let hub = add_hub(&lead);
    add_hook(&hub, "hooks/update", "test $1 != refs/heads/main || { echo main is protected; exit 1; }");
    done(&lead, 1, &[("one", "1")]);
    let refused = lead.run("land --json").exits(1).says("error[TRUNK_REFUSED]").says("main is protected");
    assert_eq!(refused.says("land on another branch with --trunk").json()["tasks"], json!([]));
    assert_eq!(history(&hub), ["first"]);
    let journal = lead.text("export");
    add_hook(&hub, "hooks/update", "test $1 != refs/heads/main || { echo main is still protected; exit 1; }");
    lead.run("land").exits(1);
    assert_eq!(lead.text("export"), journal, "each try must not add to the journal");

    lead.git("push origin trunk:staging");
    assert_eq!(outcomes(&land(&lead, "--trunk origin/staging", 0)), ["Step 1: landed"]);
    assert_eq!(hub.git("show staging:one"), "1");
}

#[test]
fn a_trunk_that_is_not_checked_out_moves_alone() {
    let lead = with_plan("-", &format!("{TEST}trunk: release\n"));
    lead.git("branch release");
    done(&lead, 1, &[("one", "1")]);
    land(&lead, "", 0);
    assert_eq!(git_lines(&lead, "log --first-parent --format=%s release"), ["Step 1", "first"]);
    assert_eq!((history(&lead), lead.git("status --porcelain")), (vec!["first".into()], String::new()));
}

#[test]
fn a_project_in_a_subfolder_is_tested_there_and_lands_its_work_outside_too() {
    let (plan_path, settings_path) = (format!("apps/bees/{PLAN}"), format!("apps/bees/{SETTINGS}"));
    let top = with_files(&[(&plan_path, &plan("---")), (&settings_path, "test: test -d specs\n"), ("shared", "")]);
    let lead = top.at("apps/bees");
    let work: [&[(&str, &str)]; 3] = [
        &[("one", "1"), ("../../shared", "ann"), (PLAN, &plan("x-x"))],
        &[("two", "2"), (PLAN, &plan("-x-"))],
        &[("../../shared", "cleo")],
    ];
    for (number, files) in (1..).zip(work) {
        let agent = format!("a{number}");
        work_on(&desk(&top, &agent).at("apps/bees"), &agent, &uri(number), files);
    }
    let reply = land(&lead, "", 1);
    assert_eq!(outcomes(&reply), ["Step 1: landed", "Step 2: landed", "Step 3: sent_back"]);
    assert_eq!(reply["tasks"][2]["files"], json!(["../../shared"]));
    assert_eq!([lead.read("one"), top.read("shared"), lead.read(PLAN)], ["1", "ann", &plan("xx-")]);
    assert_eq!(top.git("status --porcelain"), "");
}
