//! `affected` finds the uncommitted files that `git status` lists.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;

use crate::support::{HEALTHY, MAP, Project, rounds};

/// Some are also the folder of another, and `build` is ignored.
const PATHS: [&str; 8] = ["a", "a/b", "a/b/é*", "c", "service/d", "service/e/f", "service/build/g", "build"];
const COMMANDS: [&str; 8] = [
    "add",
    "add --force",
    "add --intent-to-add",
    "rm --cached -r",
    "commit -m step",
    "restore",
    "restore --staged",
    "mv c",
];

#[test]
fn after_random_edits_and_git_commands_the_files_are_those_of_git_status() {
    let mut marks = BTreeSet::new();
    for seed in 0..rounds(4, 60) as u64 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let top = Project::empty();
        top.write(format!("service/{MAP}"), HEALTHY);
        top.write(".gitignore", "build\n");
        ["a/b", "c", "service/d"].iter().for_each(|path| top.write(path, ""));
        let top = top.in_git();
        for step in 0..20 {
            let path = rng.choice(PATHS).unwrap();
            if rng.bool() {
                remove(&top, path);
                if rng.u8(..4) > 0 {
                    top.write(path, step.to_string());
                }
            }
            if rng.bool() {
                // Git refuses many of these, which leaves a state as good as any.
                top.try_git(&format!("{} {path}", rng.choice(COMMANDS).unwrap()));
            }

            let status = top.git("status --porcelain -z --untracked-files=all --no-renames");
            let entries = Vec::from_iter(status.split_terminator('\0').map(|entry| entry.split_at(3)));
            let from_root = |path: &str| path.strip_prefix("service/").map_or(format!("../{path}"), String::from);
            let expected = BTreeSet::from_iter(entries.iter().map(|(_, path)| from_root(path)));
            assert_eq!(top.at("service").json("query affected")["unowned"], json!(expected), "seed {seed}, {status:?}");
            marks.extend(entries.iter().map(|(mark, _)| mark.trim_end().to_owned()));
        }
    }
    for mark in ["??", " M", " D", "A", "D"] {
        assert!(marks.contains(mark), "no step gave `{mark}`: {marks:?}");
    }
}

/// Removes what is at `path`, and any file that is in the way to it.
fn remove(top: &Project, path: &str) {
    let _ = fs::remove_dir_all(top.path(path));
    top.path(path).ancestors().filter(|it| it.is_file()).for_each(|file| fs::remove_file(file).unwrap());
}

#[test]
fn an_untracked_file_changes_its_submodule_unless_the_user_has_git_ignore_it() {
    let project = Project::with_map(HEALTHY).in_git();
    project.write("../library/old.rs", "");
    project.at("../library").in_git();
    project.git("-c protocol.file.allow=always submodule add ../library");
    project.commit_all("library");
    let changed = || project.json("query affected")["unowned"].take();
    assert_eq!(changed(), json!([]));

    project.write("library/new.rs", "");
    project.write("fresh/new.rs", "");
    assert_eq!(changed(), json!(["fresh/new.rs", "library"]));
    project.git("config submodule.library.ignore untracked");
    assert_eq!(changed(), json!(["fresh/new.rs"]));
}

#[test]
fn a_repository_that_was_cloned_into_the_project_is_one_change() {
    let project = Project::with_map(HEALTHY).in_git();
    project.write("library/old.rs", "");
    project.at("library").in_git();
    let changed = || project.json("query affected")["unowned"].take();
    assert_eq!(changed(), json!(["library"]));

    project.commit_all("library");
    assert_eq!(changed(), json!([]));
    project.write("library/new.rs", "");
    assert_eq!(changed(), json!(["library"]));
}
