//! Agents in worktrees take work, finish it and hand it over.

mod choosing;
mod closing;
mod handover;
mod memory;
mod team;

use serde_json::{Value, json};

use crate::support::{Project, TASK_MASTER, each, short_id};

/// Where the next content of a plan is written.
const DRAFT: &str = ".project-state.tmp/next";

fn task(id: usize, dependencies: &[usize]) -> Value {
    json!({ "id": id, "title": format!("Step {id}"), "status": "pending", "dependencies": dependencies })
}

fn uri(id: usize) -> String {
    format!("task://master/{id}")
}

/// A repository whose plan is Task Master's.
fn with_tasks(tasks: impl IntoIterator<Item = Value>) -> Project {
    let project = Project::empty();
    let file = json!({ "master": { "tasks": Vec::from_iter(tasks) } });
    project.write(TASK_MASTER, serde_json::to_string_pretty(&file).unwrap());
    project.in_git()
}

impl Project {
    /// A new worktree on a new git branch, both called `name`.
    fn worktree(&self, name: &str) -> Self {
        self.git(&format!("worktree add ../{name} -b {name}"));
        self.at(&format!("../{name}"))
    }

    /// Gives the claim's short id.
    #[track_caller]
    fn claim(&self, agent: &str, id: usize) -> String {
        short_id(&self.json(&format!("claim create --json --agent {agent} --uri {}", uri(id))))
    }

    fn statuses(&self) -> Vec<Value> {
        each(&self.parsed(TASK_MASTER)["master"]["tasks"], "status")
    }
}
