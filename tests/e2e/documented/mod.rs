//! The whole output of the commands that the manual shows, as text and as JSON.
//!
//! These tests know only the binary, so they hold however the crates are arranged.

mod coordination;
mod flags;
mod journey;
mod mcp;
mod questions;
mod setting_up;

use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::{env, iter};

use crate::support::{Outcome, Project, assert_transcript, short_id};

const PLAN: &str = "specs/001-basket/tasks.md";

/// A small plan, in a repository.
fn shop() -> Project {
    let project = Project::empty();
    project.write(
        PLAN,
        "## Phase 1: Prices\n\
         - [ ] T001 [P] Add up the prices in total.py\n\n\
         - [ ] T002 [P] Work out the tax in tax.py\n\n\
         ## Phase 2: Checkout\n\
         - [ ] T003 [P] Charge the total with tax in checkout.py\n\n\
         - [ ] T004 [P] Format an amount in receipt.py\n",
    );
    project.git("init --initial-branch main");
    commit(&project, "Plan the basket");
    project
}

/// Runs git at a fixed time, so that a commit has the same id in each run.
#[track_caller]
fn git(project: &Project, arguments: &str) {
    let dates = ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2024-03-01T09:00:00Z"));
    Outcome::of(project.git_command().envs(dates).args(words(arguments)).stdout(Stdio::piped()).stderr(Stdio::piped()))
        .exits(0);
}

fn commit(project: &Project, message: &str) {
    git(project, "add --all");
    git(project, &format!("commit -m '{message}'"));
}

/// A new worktree on a new git branch, both called `name`.
fn worktree(project: &Project, name: &str) -> Project {
    git(project, &format!("worktree add ../{name}"));
    project.at(&format!("../{name}"))
}

/// Splits at spaces, except between single quotes.
fn words(line: &str) -> Vec<&str> {
    let parts = line.split('\'').enumerate();
    parts
        .flat_map(|(index, part)| if index % 2 == 0 { part.split_whitespace().collect() } else { vec![part] })
        .collect()
}

/// The short id of main's newest checkpoint.
fn newest_checkpoint(project: &Project) -> String {
    short_id(&project.json("checkpoint show --json"))
}

/// The short id of the live claim that `agent` holds.
fn claim_of(project: &Project, agent: &str) -> String {
    let list = project.json("claim list --json");
    short_id(list["claims"].as_array().unwrap().iter().find(|claim| claim["agent"] == agent).unwrap())
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Text,
    Json,
}

impl Form {
    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
        }
    }

    /// What makes `command` reply in this form. Nothing does if that is its default, or if it has only one.
    fn flags(self, command: &[&str]) -> &'static [&'static str] {
        let is_json_by_default = match command {
            ["export" | "graph" | "session-start" | "after-edit", ..] | ["journey", "hook", ..] => return &[],
            _ if command.contains(&"--format") || command.contains(&"--template") => return &[],
            ["query" | "reconcile" | "promote" | "gate" | "diff" | "verify", ..] => true,
            ["journey", "gate" | "validate", ..] => true,
            _ => false,
        };
        match (self, is_json_by_default) {
            (Self::Text, true) => &["--format", "text"],
            (Self::Json, false) => &["--json"],
            _ => &[],
        }
    }
}

/// What a series of commands printed, all in one form.
struct Transcript {
    form: Form,
    entries: Vec<String>,
}

impl Transcript {
    fn new(form: Form) -> Self {
        Self { form, entries: Vec::new() }
    }

    #[track_caller]
    fn run(&mut self, project: &Project, line: &str) -> Outcome {
        self.pipe(project, line, "")
    }

    /// Runs each line of `script`.
    #[track_caller]
    fn run_all(&mut self, project: &Project, script: &str) {
        for line in script.lines().filter(|line| !line.trim().is_empty()) {
            self.run(project, line);
        }
    }

    #[track_caller]
    fn pipe(&mut self, project: &Project, line: &str, input: &str) -> Outcome {
        let words = words(line);
        let (own, test_command) = words.split_at(words.iter().position(|word| *word == "--").unwrap_or(words.len()));
        let mut command = project.command("");
        command.args(own).args(self.form.flags(own)).args(test_command).stdin(Stdio::piped());
        // `init` and `doctor` look for the binary there.
        let binaries = Path::new(env!("CARGO_BIN_EXE_project-state")).parent().unwrap().to_owned();
        let path = env::var_os("PATH").unwrap();
        command.env("PATH", env::join_paths(iter::once(binaries).chain(env::split_paths(&path))).unwrap());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let outcome = Outcome::wait(&command, child);
        // A misspelt step would otherwise be recorded as if it were the command's reply.
        assert_ne!(outcome.code, Some(2), "{outcome}");
        self.entries.push(outcome.to_string().lines().map(|line| with_line_breaks(line) + "\n").collect());
        outcome
    }

    #[track_caller]
    fn assert_matches(self, name: &str, project: &Project) {
        assert_transcript(&format!("documented_{name}_{}", self.form.name()), project, &self.entries.join("\n"));
    }
}

/// Spreads a long JSON object over lines, one for each key and each object in a list, so that a difference is easy to
/// find. It is not parsed, so its order and spelling are kept.
fn with_line_breaks(line: &str) -> String {
    if !line.starts_with("{\"") || line.len() <= 160 {
        return line.into();
    }
    let (mut broken, mut depth, mut is_quoted, mut is_escaped) = (String::new(), 0, false, false);
    for (index, letter) in line.char_indices() {
        broken.push(letter);
        match letter {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '{' | '[' => depth += 1,
            '}' | ']' => depth -= 1,
            ',' if depth == 1 => broken += "\n ",
            ',' if depth <= 3 && line[index..].starts_with(",{") => broken += "\n   ",
            _ => {}
        }
    }
    broken
}
