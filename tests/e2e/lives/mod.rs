//! The life of a task, from its claim to the trunk: what is said about it is true, whoever asks.

mod brief;
mod evidence;
mod handover;
mod identity;
mod idleness;
mod offers;
mod random;
mod trunk;
mod waiting;

use serde_json::{Value, json};

use crate::support::{Project, TASK_MASTER};

const PLAN: &str = "specs/004-hives/tasks.md";

/// Two tasks that can be worked on side by side.
const TWO_TASKS: [&str; 2] = ["[ ] T001 [P] Weigh every hive", "[ ] T002 [P] Count mites"];

fn uri(number: usize) -> String {
    format!("task://speckit/004-hives/T{number:03}")
}

/// Blank lines keep two ticks from conflicting.
fn plan_of(boxes: &[impl AsRef<str>]) -> String {
    boxes.iter().fold("## Phase 1: Apiary\n".into(), |plan, line| format!("{plan}\n- {}\n", line.as_ref()))
}

/// A repository whose plan has these boxes, on the branch `trunk`.
fn with_boxes(boxes: &[&str]) -> Project {
    with_file(PLAN, &plan_of(boxes))
}

fn with_task_master(tasks: Value) -> Project {
    with_file(TASK_MASTER, &serde_json::to_string_pretty(&json!({ "master": { "tasks": tasks } })).unwrap())
}

fn with_file(path: &str, text: &str) -> Project {
    let project = Project::empty();
    project.write(path, text);
    project.in_git()
}

/// The values at `keys` in `object`.
fn fields(object: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|key| object[key].clone()).collect()
}

/// The values at `keys` in each item of `list`.
#[track_caller]
fn rows(list: &Value, keys: &[&str]) -> Value {
    list.as_array().unwrap().iter().map(|row| fields(row, keys)).collect()
}

/// The lines under `heading` in a page of Markdown, up to the first blank one.
fn section<'a>(page: &'a str, heading: &str) -> Vec<&'a str> {
    let heading = format!("## {heading}");
    page.lines().skip_while(|line| *line != heading).skip(1).take_while(|line| !line.is_empty()).collect()
}

impl Project {
    /// A new worktree on a new git branch, both called `name`.
    fn branch_off(&self, name: &str) -> Self {
        self.git(&format!("worktree add ../{name} -b {name}"));
        self.at(&format!("../{name}"))
    }

    fn replan(&self, boxes: &[&str]) {
        self.write(PLAN, plan_of(boxes));
        self.commit_all("replan");
    }

    fn commit_file(&self, path: &str, text: &str) {
        self.write(path, text);
        self.commit_all(path);
    }

    /// The work order that `claim next` gives.
    #[track_caller]
    fn take(&self, agent: &str) -> Value {
        self.json(&format!("claim next --json --agent {agent}"))
    }

    /// Takes the next task, commits `file` for it, closes it and commits that. Gives the work order.
    #[track_caller]
    fn deliver(&self, agent: &str, file: &str) -> Value {
        let order = self.take(agent);
        self.commit_file(file, &format!("{file} by {agent}\n"));
        self.text("claim done --close");
        self.commit_all("close");
        order
    }

    /// The reply of a `claim next` that must find nothing.
    #[track_caller]
    fn idle(&self) -> Value {
        self.run("claim next --json --agent idler").exits(1).says("error[NOTHING_TO_CLAIM]").json()
    }

    /// The `reason` for being idle, and the title and state of each task in the way.
    #[track_caller]
    fn why_idle(&self) -> Value {
        let idle = self.idle();
        json!([idle["reason"], rows(&idle["in_the_way"], &["title", "state"])])
    }

    /// The values at `keys` in each row of the stand-up's `list`.
    #[track_caller]
    fn standup_rows(&self, list: &str, keys: &[&str]) -> Value {
        rows(&self.json("standup --json")[list], keys)
    }
}
