//! With default settings nothing leaks, and nobody's records or files are harmed.

mod files;
mod records;
mod secrets;

use crate::support::Project;

const PLAN: &str = "specs/001-pier/tasks.md";

fn with_plan(plan: &str) -> Project {
    let project = Project::empty();
    project.write(PLAN, plan);
    project.in_git()
}
