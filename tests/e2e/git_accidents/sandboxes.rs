//! Agents that cannot write in `.git`.

use super::LEFT_BEHIND;
use crate::support::{HEALTHY, Project, SETTINGS};

#[test]
fn doctor_tries_a_write_and_the_setting_gives_all_worktrees_one_store() {
    let main = Project::with_map(HEALTHY).in_git();
    // Permissions would not stop root.
    main.write(".git/project-state", "in the way");
    assert!(main.run("doctor").exits(1).stdout.contains("`store: FOLDER`"));
    main.run("task add x").refuses("STORE_UNAVAILABLE").says("`store: FOLDER`");

    main.write(SETTINGS, "store: ../shared");
    let main = main.in_git();
    main.git("worktree add ../deep/linked");
    main.text("claim create --agent first --uri a");
    main.at("../deep/linked").run("claim create --agent second --uri a").refuses("ALREADY_CLAIMED");
    main.assert_no_warning();
    assert_eq!(main.git("status --porcelain"), "");
}

#[test]
fn a_new_setting_does_not_hide_the_records_from_before_it() {
    let project = Project::empty().in_git();
    project.git("worktree add ../linked");
    project.text("task add before");
    project.write(SETTINGS, "store: ../shared");
    project.follow(&project.run("task list").says(LEFT_BEHIND), "adopt");
    project.at("../linked").text("task add without-the-setting");
    assert_eq!(project.task_texts(), ["before", "without-the-setting"]);
}

#[test]
fn both_sides_are_warned_while_a_second_store_has_live_claims() {
    let main = Project::with_map(HEALTHY).in_git();
    main.git("worktree add ../linked");
    let apart = main.at("../linked").with_store("../apart");
    main.text("claim create --agent first --uri a");
    apart.run("claim create --agent second --uri b").exits(0).says("warning[SECOND_STORE]").says("first");
    let warned = main.run("state").exits(0).says("warning[SECOND_STORE]").says("second");
    main.run("doctor").exits(1);

    main.follow(&warned, "adopt");
    [&main, &apart].into_iter().for_each(Project::assert_no_warning);
    assert_eq!(apart.json("claim list --json"), main.json("claim list --json"));
}
