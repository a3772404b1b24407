//! The merge driver, for people who merge by hand.

use std::env;
use std::path::Path;

use super::{PLAN, TEST, desk, plan, with_plan};
use crate::support::Project;

const ATTRIBUTES: &str = ".git/info/attributes";

/// The lead and the branch `ann` have each committed their version of the plan.
fn with_versions(ours: &str, theirs: &str) -> Project {
    let lead = with_plan("--", TEST);
    for (checkout, text) in [(&desk(&lead, "ann"), theirs), (&lead, ours)] {
        checkout.write(PLAN, text);
        checkout.commit_all("edit");
    }
    lead
}

/// The exit code of a merge of `ann`, with the binary where git finds it.
fn merge(lead: &Project) -> Option<i32> {
    let ours = Path::new(env!("CARGO_BIN_EXE_project-state")).parent().unwrap().to_owned();
    let path = env::join_paths([ours].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    lead.git_command().args(["merge", "--no-edit", "ann"]).env("PATH", path).output().unwrap().status.code()
}

#[test]
fn two_ticks_merge_after_init_and_conflict_again_after_uninstall() {
    let lead = with_versions(&plan("x-"), &plan("-x"));
    lead.write(ATTRIBUTES, "*.png binary\n");
    let config = lead.read(".git/config");
    lead.text("init");
    assert_eq!((merge(&lead), lead.read(PLAN)), (Some(0), plan("xx")));

    lead.git("reset --hard HEAD~");
    lead.text("init --uninstall");
    assert_eq!([lead.read(ATTRIBUTES), lead.read(".git/config")], ["*.png binary\n", &config]);
    assert_eq!(merge(&lead), Some(1));
}

#[test]
fn a_real_conflict_gets_gits_markers() {
    let renamed = |title| plan("--").replace("Step 2", title);
    let lead = with_versions(&renamed("Weigh"), &renamed("Count"));
    lead.text("init");
    assert_eq!(merge(&lead), Some(1));
    let conflict = "<<<<<<< ours\n- [ ] T002 [P] Weigh\n=======\n- [ ] T002 [P] Count\n>>>>>>> theirs\n";
    assert_eq!(lead.read(PLAN), plan("-") + conflict);
}
