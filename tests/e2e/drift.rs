//! The repo's state, on real git repositories.

use std::fs;

use serde_json::Value;

use crate::support::{Outcome, Project};

fn commit(project: &Project, message: &str) {
    project.git(&format!("commit --allow-empty -m {message}"));
}

fn checkpointed() -> Project {
    let project = Project::empty().in_git();
    commit(&project, "second");
    project.text("checkpoint create -m here");
    project
}

/// The relation, then each finding with its count.
fn drift(project: &Project) -> String {
    let state = project.json("state --json")["repo_state"].clone();
    let finding = |it: &Value| {
        format!(" {}{}", it["kind"].as_str().unwrap(), it["count"].as_u64().map_or(String::new(), |n| format!("={n}")))
    };
    state["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(finding)
        .fold(state["relation"].as_str().unwrap_or("none").into(), |a, b| a + &b)
}

#[test]
fn unchanged_ahead_behind_diverged_and_another_branch() {
    let project = checkpointed();
    assert_eq!(drift(&project), "in_sync");
    assert!(project.text("state").contains("unchanged since the last checkpoint"));
    ["a", "b"].into_iter().for_each(|message| commit(&project, message));
    project.text("task add does-not-move-the-baseline");
    assert_eq!(drift(&project), "ahead ahead_of_checkpoint=2");
    assert!(project.text("state").contains("2 commit(s) ahead"));
    project.git("reset --hard HEAD~3");
    assert_eq!(drift(&project), "behind behind_checkpoint=1");
    commit(&project, "elsewhere");
    assert_eq!(drift(&project), "diverged diverged_from_checkpoint");
    project.git("switch --create other");
    assert_eq!(drift(&project), "diverged diverged_from_checkpoint checkpoint_branch_changed");
}

#[test]
fn a_detached_head_is_on_no_other_branch() {
    let project = checkpointed();
    project.git("switch --detach");
    assert_eq!(drift(&project), "in_sync detached_head");
    assert_eq!(project.json("checkpoint create -m m --json")["context_blob"]["repo_state"]["branch"], Value::Null);
    project.git("switch trunk");
    assert_eq!(drift(&project), "in_sync");
}

#[test]
fn before_the_first_commit() {
    let project = Project::empty();
    project.git("init");
    assert_eq!(drift(&project), "none");
    project.text("checkpoint create -m unborn");
    assert_eq!(drift(&project), "in_sync");
    commit(&project, "first");
    assert_eq!(drift(&project), "ahead ahead_of_checkpoint=1");
}

#[test]
fn each_linked_worktree_has_its_own_head() {
    let project = checkpointed();
    project.git("worktree add ../feature");
    let feature = project.at("../feature");
    commit(&feature, "work");
    assert_eq!(drift(&feature), "ahead ahead_of_checkpoint=1 checkpoint_branch_changed");
    assert_eq!(drift(&project), "in_sync");

    // As inside a git hook of the other checkout.
    let hooked = Outcome::of(feature.command("state --json").env("GIT_DIR", project.path(".git")));
    assert_eq!(hooked.json()["repo_state"]["branch"], "feature");
}

#[test]
fn the_working_tree_and_upstream_are_read_without_a_fetch_or_a_write() {
    let origin = Project::empty();
    origin.write("tracked", "1");
    origin.write("touched", "1");
    let origin = origin.in_git();
    origin.git("clone . ../clone");
    let clone = origin.at("../clone");
    commit(&origin, "fetched");
    clone.git("fetch");
    commit(&origin, "unfetched");
    commit(&clone, "unpushed");
    ["tracked", "new"].into_iter().for_each(|file| clone.write(file, "2"));
    clone.write("touched", "1");

    let before = clone.files();
    assert_eq!(drift(&clone), "none dirty_worktree=1 untracked_files=1 behind_upstream=1 ahead_upstream=1");
    assert!(clone.files() == before);
}

#[test]
fn a_shallow_clone_says_what_it_cannot_know() {
    let origin = checkpointed();
    origin.git("branch recorded");
    ["a", "b"].into_iter().for_each(|message| commit(&origin, message));
    origin.git("clone --no-local --depth 1 . ../shallow");
    let shallow = origin.at("../shallow");
    shallow.pipe("import", origin.text("export")).exits(0);
    assert_eq!(drift(&shallow), "unknown checkpoint_commit_missing");
    shallow.git("fetch --depth 1 origin recorded");
    assert_eq!(drift(&shallow), "unknown checkpoint_commit_missing");
    shallow.git("fetch --unshallow");
    assert_eq!(drift(&shallow), "ahead ahead_of_checkpoint=2");
}

#[test]
fn without_a_repository_or_without_git_the_brief_still_comes() {
    let plain = Project::empty();
    plain.text("checkpoint create -m outside");
    assert!(!plain.text("state").contains("Repo state"));
    assert_eq!(drift(&plain.in_git()), "none");

    let project = checkpointed();
    let without_git = |arguments| Outcome::of(project.command(arguments).env("PATH", project.path("nowhere"))).exits(0);
    assert!(without_git("state").says("GIT_UNAVAILABLE").stdout.contains(": here\n"));
    without_git("checkpoint create -m still").says("GIT_UNAVAILABLE");

    fs::write(project.path(".git/config"), "[broken").unwrap();
    assert!(project.text("state").contains("## Warnings\n- GIT_UNAVAILABLE"));
}
