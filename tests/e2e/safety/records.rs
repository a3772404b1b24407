//! What others have recorded or claimed stands.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::*;
use crate::support::{SETTINGS, short_id};

const TWO: &str = "- [ ] T001 [P] Drive piles\n- [ ] T002 [P] Lay planks\n";

#[test]
fn replacing_a_list_drops_others_entries_only_if_they_were_seen() {
    for (flag, key) in [("decision", "decisions"), ("assumption", "assumptions"), ("open-question", "open_questions")] {
        let project = Project::empty();
        let create = |flags: &str| project.run(&format!("checkpoint create --json -m m {flags}"));
        create(&format!("--author-agent a1 --{flag} old")).exits(0);
        let seen = short_id(&create(&format!("--author-agent a1 --{flag} oak")).exits(0).json());
        create(&format!("--author-agent a2 --{flag} pine")).refuses("DECISIONS_DROPPED").says("`oak` (a1)");
        create(&format!("--{flag} pine")).refuses("DECISIONS_DROPPED").says(&format!("--add-{flag}"));

        // Another line of reasoning may differ from main, but not from what others have added to it.
        create(&format!("--branch other --author-agent a3 --add-{flag} ash")).exits(0);
        create(&format!("--branch other --author-agent a2 --{flag} ash")).exits(0);
        create(&format!("--branch other --author-agent a2 --{flag} elm")).refuses("DECISIONS_DROPPED");

        let replaced = create(&format!("--author-agent a2 --{flag} pine --parent {seen}")).exits(0);
        assert_eq!(replaced.json()[key], json!(["pine"]));
    }
}

#[test]
fn a_name_that_has_moved_on_to_another_task_keeps_its_earlier_decisions() {
    let project = with_plan(TWO);
    let decide = |text: &str| project.run(&format!("checkpoint create -m m --author-agent a --decision {text}"));
    project.text("claim next --agent a");
    decide("elm").exits(0);
    decide("oak").exits(0);
    project.text("claim done --close");
    project.text("claim next --agent a");
    decide("pine").refuses("DECISIONS_DROPPED").says("`oak` (a)");
}

#[test]
fn work_that_is_live_in_a_second_store_is_passed_over() {
    let main = with_plan(TWO);
    main.git("worktree add ../linked");
    let apart = main.at("../linked").with_store("../apart");
    main.text("claim next --agent first");
    apart.run("claim create --agent second --uri T001").refuses("ALREADY_CLAIMED").says("store adopt");
    assert_eq!(apart.run("claim next --json --agent second").exits(0).json()["title"], "Lay planks");
    assert_eq!(main.run("claim next --json --agent third").exits(1).json()["reason"], "wait");
}

#[test]
fn a_project_that_is_named_for_a_database_claims_locally_only_if_told_to() {
    let project = with_plan(TWO);
    project.write(SETTINGS, "project: ferry\n");
    for command in ["claim next --agent a", "claim create --agent a --uri T001", "run --no-test -- true"] {
        project.run(command).refuses("STORE_IS_LOCAL");
    }
    project.text("claim next --agent a --store local");
}

#[test]
fn a_relative_store_is_one_folder_for_all_worktrees_of_a_bare_repository() {
    let origin = Project::empty();
    origin.write(PLAN, TWO);
    origin.write(SETTINGS, "store: ../store\n");
    let origin = origin.in_git();
    origin.git("clone --bare . ../bare.git");
    let [near, deep] = ["near", "feature/deep"].map(|name| {
        origin.at("../bare.git").git(&format!("worktree add -b {name} ../{name}"));
        origin.at(&format!("../{name}"))
    });
    // An earlier release went from each worktree.
    deep.text(&format!("task add earlier --store {}", origin.root.with_file_name("feature/store").display()));
    assert_eq!(deep.json("claim next --json --agent a")["title"], "earlier");
    assert_eq!(near.json("claim next --json --agent b")["title"], "Drive piles");
    assert_eq!(deep.json("claim next --json --agent c")["title"], "Lay planks");
}

#[test]
fn the_store_is_as_open_as_the_repository_is_set_to_be() {
    for (setting, folder_mode, file_mode) in
        [("group", 0o2770, 0o660), ("0640", 0o2750, 0o640), ("false", 0o700, 0o600)]
    {
        let project = with_plan(TWO);
        project.git(&format!("config core.sharedRepository {setting}"));
        let mut command = std::process::Command::new("sh");
        command.args(["-c", r#"umask 077; "$0" claim next --agent a"#, env!("CARGO_BIN_EXE_project-state")]);
        assert!(
            command.current_dir(&project.root).env_remove("PROJECT_STATE_STORE").output().unwrap().status.success()
        );
        let store = project.path(".git/project-state/root");
        let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o7777;
        assert_eq!([mode(&store), mode(store.parent().unwrap())], [folder_mode; 2], "{setting}");
        for file in store.read_dir().unwrap() {
            assert_eq!(mode(&file.as_ref().unwrap().path()), file_mode, "{setting}: {file:?}");
        }
    }
}

#[test]
fn a_slip_in_a_setting_that_guards_the_trunk_is_refused() {
    let project = with_plan(TWO);
    for (key, meant) in [("tests", "`test`"), ("Trunk", "`trunk`"), ("set_up", "`setup`")] {
        project.write(SETTINGS, format!("{key}: x\n"));
        project.run("land").refuses("SETTING_INVALID").says(meant);
    }
    project.write(SETTINGS, "colour: blue\n");
    project.run("land").exits(0).says("SETTING_UNKNOWN");
}
