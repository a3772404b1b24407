//! Where the coordination store lies, and carrying it elsewhere.

use crate::schemas;
use crate::support::{Fault, HEALTHY, MAP, Outcome, Project, at_once};

#[test]
fn worktrees_share_claims_but_not_projections_and_git_clean_spares_them() {
    let project = Project::with_map(HEALTHY);
    project.write(format!("nested/{MAP}"), HEALTHY);
    let project = project.in_git();
    project.git("worktree add ../other");
    let other = project.at("../other");
    other.write(MAP, "components: [a, only-here]");

    project.text("claim create --agent first --uri a");
    other.run("claim create --agent second --uri a").refuses("ALREADY_CLAIMED");
    assert_ne!(other.buildable(), project.buildable());
    other.at("nested").text("task add nested");
    assert_eq!(project.git("status --porcelain"), "");

    project.git("clean -xfd");
    assert_eq!(project.json("claim list --json")["claims"][0]["agent"], "first");
    assert_eq!((project.task_texts().len(), project.at("nested").task_texts()), (0, vec!["nested".into()]));
}

#[test]
fn nothing_is_lost_when_a_folder_becomes_a_repo() {
    let project = Project::empty();
    project.text("task add before");
    let project = project.in_git();
    assert_eq!(project.git("ls-files"), "");
    project.git("worktree add ../other");

    let checkouts = [project.at("../other"), project.at(".")];
    assert!(at_once(|writer| checkouts[writer % 2].text("task add after")).iter().all(Result::is_ok));
    project.git("clean -xfd");
    assert_eq!((project.task_texts().len(), &project.task_texts()[0]), (17, &"before".into()));
}

#[test]
fn nothing_is_lost_when_a_repos_subfolder_becomes_a_repo() {
    let outer = Project::empty().in_git();
    outer.write(format!("inner/{MAP}"), HEALTHY);
    outer.at("inner").text("task add before");
    assert_eq!(outer.at("inner").in_git().task_texts(), ["before"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_kill_at_any_step_of_the_move_loses_nothing() {
    let template = Project::empty();
    template.text("task add before");
    for at in 1.. {
        let project = Project::copy_of(&template.root);
        project.git("init");
        let (_, call) = project.run_with(Fault { mode: "kill", path: "project-state", at }, "task list");
        assert_eq!(project.task_texts(), ["before"], "{call:?}");
        if call.is_none() {
            return assert!(at > 10);
        }
    }
}

#[test]
fn an_unwritable_git_folder_names_the_setting_that_moves_the_store() {
    let project = Project::empty().in_git();
    project.write(".git/project-state", "in the way");
    project.run("task add x").refuses("STORE_UNAVAILABLE").says("PROJECT_STATE_STORE");

    let moved = |arguments, store| Outcome::of(project.command(arguments).env("PROJECT_STATE_STORE", store));
    moved("task add elsewhere", "../new/store").exits(0);
    project.git("worktree add ../deep/other");
    let from_worktree =
        Outcome::of(project.at("../deep/other").command("task list").env("PROJECT_STATE_STORE", "../new/store"));
    assert!(from_worktree.stdout.contains("elsewhere"));
}

#[test]
fn an_export_imports_whole_or_not_at_all() {
    let (source, target) = (Project::with_map(HEALTHY), Project::empty());
    source.text("checkpoint create -m first --task work");
    let earlier = source.text("export");
    source.text("claim next --agent a");
    let export = source.text("export");
    export.lines().skip(1).for_each(|line| drop(schemas::parse("coordination-event", line)));

    let cut_short = export.trim_end().rsplit_once('\n').unwrap().0;
    for (damaged, cause) in
        [(&*export.replace("first", "forged"), "was changed"), (cut_short, "should hold"), ("{}", "not an export")]
    {
        target.pipe("import", damaged).refuses("INPUT_INVALID").says(cause);
    }
    let deep = format!("{}\n{}", export.trim_end(), "[".repeat(101));
    let place = format!("stdin:{}", deep.lines().count());
    target.pipe("import", deep).refuses("INPUT_INVALID").says(&place).says("limit of 100 levels");
    target.write("huge.jsonl", "");
    target.open("huge.jsonl").set_len((96 << 20) + 1).unwrap();
    target.run("import huge.jsonl").exits(1).says("limit of 96 MiB");
    target.pipe("import", export.replacen("\"version\":3", "\"version\":4", 1)).refuses("NEWER_FORMAT");
    assert!(target.task_texts().is_empty());

    let imported = |text: &str| target.pipe("import --json", text).exits(0).json()["imported"].clone();
    assert_eq!([imported(&earlier), imported(&export.replace('\n', "\r\n")), imported(&earlier)], [3, 1, 0]);
    assert_eq!(target.text("export"), export);

    [&source, &target].into_iter().for_each(|side| drop(side.text("task add apart")));
    target.pipe("import", source.text("export")).refuses("IMPORT_CONFLICT");
}

#[test]
fn an_export_is_imported_whatever_its_size() {
    let (source, target) = (Project::empty(), Project::empty());
    source.text("task add work");
    // Blank lines make it large without making the test slow.
    let padding = format!("{}\n", " ".repeat(1 << 19)).repeat(200);
    target.pipe("import", source.text("export") + &padding).exits(0);
    assert_eq!(target.task_texts(), ["work"]);
}

#[test]
fn damage_to_users_data_is_found_and_never_met_with_advice_to_discard_it() {
    let project = Project::empty();
    project.text("task add original");
    let path = ".project-state-store/journal.db";
    let mut journal = std::fs::read(project.path(path)).unwrap();
    let text = journal.windows(8).position(|bytes| bytes == b"original").unwrap();
    journal[text] = b'O';
    project.write(path, journal);
    project.run("task list").refuses("JOURNAL_DAMAGED").says("keep this file");
    project.run("verify").exits(1).says("event 1 was changed");
}
