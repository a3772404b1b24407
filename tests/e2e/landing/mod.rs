//! `land`: only tested work reaches the trunk, and none is lost on the way.

mod added_tasks;
mod bad_input;
mod by_hand;
mod checkup;
mod groups;
mod growth;
mod gsd;
mod headings;
mod hooks;
mod ledgers;
mod mishaps;
mod ralph;
mod random;
mod rules;
mod run;
mod second_thoughts;
mod second_tries;
mod settings;
mod trunks;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Project, SETTINGS};

const PLAN: &str = "specs/004-hives/tasks.md";

/// Fails on a tree that has the file `bad`.
const TEST: &str = "test: if test -e bad; then echo a bad file; exit 1; fi\n";

fn uri(number: usize) -> String {
    format!("task://speckit/004-hives/T{number:03}")
}

/// One task for each mark, with `-` for an open one. They are on adjacent lines, where git finds two ticks in conflict.
fn plan(marks: &str) -> String {
    let line = |(mark, number): (char, usize)| {
        format!("- [{}] T{number:03} [P] Step {number}\n", if mark == '-' { ' ' } else { mark })
    };
    format!("## Phase 1: Apiary\n{}", String::from_iter(marks.chars().zip(1..).map(line)))
}

/// A repository with these files, on the branch `trunk`.
fn with_files(files: &[(&str, &str)]) -> Project {
    let lead = Project::empty();
    files.iter().for_each(|(path, text)| lead.write(path, text));
    let lead = lead.in_git();
    give_identity(&lead);
    lead
}

fn with_plan(marks: &str, settings: &str) -> Project {
    with_files(&[(PLAN, &plan(marks)), (SETTINGS, settings), ("shared", "nobody\n")])
}

fn give_identity(checkout: &Project) {
    checkout.git("config user.name lead");
    checkout.git("config user.email lead@example.invalid");
}

/// Makes `../hub.git` the remote `origin`, with the lead's branch as its `main`.
fn add_hub(lead: &Project) -> Project {
    lead.git("init --bare -b main ../hub.git");
    let hub = lead.at("../hub.git");
    hub.git("config core.logAllRefUpdates true");
    lead.git("config remote.origin.fetch +refs/heads/*:refs/remotes/origin/*");
    assert!(lead.git_command().args(["config", "remote.origin.url"]).arg(&hub.root).status().unwrap().success());
    lead.git("push origin HEAD:main");
    hub
}

fn add_hook(checkout: &Project, path: &str, script: &str) {
    checkout.write(path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(checkout.path(path), Permissions::from_mode(0o755)).unwrap();
}

/// A new worktree on a new git branch, both called `name`.
fn desk(lead: &Project, name: &str) -> Project {
    lead.git(&format!("worktree add ../{name} -b {name}"));
    lead.at(&format!("../{name}"))
}

/// Claims the task at `uri`, commits `files`, and says that it is done.
#[track_caller]
fn work_on(desk: &Project, agent: &str, uri: &str, files: &[(&str, &str)]) {
    desk.text(&format!("claim create --agent {agent} --uri {uri}"));
    hand_in(desk, files);
}

#[track_caller]
fn hand_in(desk: &Project, files: &[(&str, &str)]) {
    files.iter().for_each(|(path, text)| desk.write(path, text));
    desk.commit_all("work");
    desk.text("claim done");
}

/// The agent `a<number>` does that task in a worktree of its own.
#[track_caller]
fn done(lead: &Project, number: usize, files: &[(&str, &str)]) -> Project {
    let agent = format!("a{number}");
    let desk = desk(lead, &agent);
    work_on(&desk, &agent, &uri(number), files);
    desk
}

/// The reply of a `land` that must exit with `code`.
#[track_caller]
fn land(lead: &Project, flags: &str, code: i32) -> Value {
    lead.run(&format!("land --json {flags}")).exits(code).json()
}

/// Each task that `land` dealt with, as `title: outcome`.
fn outcomes(reply: &Value) -> Vec<String> {
    let line = |task: &Value| ["title", "outcome"].map(|key| task[key].as_str().unwrap()).join(": ");
    reply["tasks"].as_array().unwrap().iter().map(line).collect()
}

fn runs(reply: &Value) -> usize {
    reply["logs"].as_array().unwrap().len()
}

fn fields(object: &Value, keys: &[&str]) -> Value {
    json!(Vec::from_iter(keys.iter().map(|key| &object[key])))
}

#[track_caller]
fn git_lines(checkout: &Project, arguments: &str) -> Vec<String> {
    checkout.git(arguments).lines().filter(|line| !line.is_empty()).map(String::from).collect()
}

/// The subjects on the first-parent line of what is checked out, oldest first.
fn history(checkout: &Project) -> Vec<String> {
    git_lines(checkout, "log --first-parent --reverse --format=%s")
}

fn commit_of(checkout: &Project, name: &str) -> String {
    checkout.git(&format!("rev-parse {name}")).trim().into()
}
