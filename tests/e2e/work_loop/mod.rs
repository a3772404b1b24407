//! Agents in worktrees take work, finish it and hand it over.

mod choosing;
mod closing;
mod handover;
mod memory;
mod team;

use serde_json::{Value, json};

use crate::support::{Project, short_id};

const TASKS: &str = ".taskmaster/tasks/tasks.json";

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
    project.write(TASKS, serde_json::to_string_pretty(&file).unwrap());
    project.in_git()
}

impl Project {
    /// A new worktree on a new git branch, both called `name`.
    fn worktree(&self, name: &str) -> Self {
        self.git(&format!("worktree add ../{name} -b {name}"));
        self.at(&format!("../{name}"))
    }

    fn commit_all(&self, message: &str) {
        self.git("add --all");
        self.git(&format!("commit -m {message}"));
    }

    /// Gives the claim's short id.
    #[track_caller]
    fn claim(&self, agent: &str, id: usize) -> String {
        short_id(&self.json(&format!("claim create --json --agent {agent} --uri {}", uri(id))))
    }

    fn statuses(&self) -> Vec<Value> {
        let file: Value = serde_json::from_str(&self.read(TASKS)).unwrap();
        crate::support::each(&file["master"]["tasks"], "status")
    }
}
