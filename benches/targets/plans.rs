//! Answers from a folder of Backlog.md tasks, against that tool's own command.

use std::fs;
use std::io::{Error, Result};
use std::process::Command;

use serde_json::Value;

use crate::measure::{Project, cost, medians};
use crate::{Target, timed};

const TASKS: usize = 2000;
const ASK: &str = "query next_buildable";
const CONFIG: &str = "project_name: bench\nstatuses: [To Do, In Progress, Done]\nfilesystem_only: true\n\
                      remote_operations: false\ncheck_active_branches: false\n";

pub(crate) fn rows() -> Result<()> {
    let project = Project::empty()?;
    fs::create_dir_all(project.path("backlog/tasks"))?;
    fs::write(project.path("backlog/config.yml"), CONFIG)?;
    let path = |number: usize| project.path(format!("backlog/tasks/task-{number} - Step-{number}.md"));
    (1..=TASKS).try_for_each(|number| fs::write(path(number), task(number)))?;

    let backlog = || {
        let mut command = Command::new("backlog");
        command.args(["task", "list", "--ready", "--json"]).current_dir(project.path("")).env("DO_NOT_TRACK", "1");
        command
    };
    let missing =
        |cause| Error::other(format!("the baseline needs `backlog` from the npm package backlog.md: {cause}"));
    let theirs: Value = serde_json::from_slice(&backlog().output().map_err(missing)?.stdout)?;
    let ours: Value = serde_json::from_slice(&project.command(ASK).output()?.stdout)?;
    if ours["total"].is_null() || theirs["tasks"].as_array().map(|tasks| tasks.len() as u64) != ours["total"].as_u64() {
        return Err(Error::other("the two commands do not give the same number of ready tasks"));
    }

    let first = || fs::remove_dir_all(project.path(".project-state")).and_then(|()| project.run(ASK));
    let after_an_edit = || {
        fs::write(path(TASKS), fs::read_to_string(path(TASKS))? + "One more note.\n")?;
        project.run(ASK)
    };
    let [baseline, first, edited, fresh] =
        medians(15, [&|| cost(&mut backlog()), &first, &after_an_edit, &|| project.run(ASK)])?;
    let work = |what: &str| format!("{TASKS} Backlog.md files: {what}");
    timed(&work("a fresh answer"), fresh, ("`backlog`", baseline), Target::AtLeast(20.0));
    timed(&work("a first answer"), first, ("`backlog`", baseline), Target::AtLeast(3.0));
    timed(&work("an answer after one edit"), edited, ("the first", first), Target::AtMost(0.5));
    Ok(())
}

/// Of about 2 KB. The first half are done, and each needs up to three earlier ones.
fn task(number: usize) -> String {
    let status = if number <= TASKS / 2 { "Done" } else { "To Do" };
    let needs = [number / 2, number * 2 / 3, number * 3 / 4].into_iter().filter(|need| *need > 0);
    let needs = String::from_iter(needs.map(|need| format!("\n  - TASK-{need}")));
    let prose =
        format!("Step {number} prices a crossing by the length of the vehicle, in `src/step_{number}.rs`. ").repeat(8);
    let criteria = String::from_iter((1..=5).map(|at| format!("- [ ] #{at} A fare of kind {at} is charged once\n")));
    format!(
        "---\nid: TASK-{number}\ntitle: Step {number}\nstatus: {status}\nassignee: []\n\
         created_date: '2026-03-01 09:00'\nlabels:\n  - fares\ndependencies:{needs}\npriority: medium\n---\n\n\
         ## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\n{prose}\n<!-- SECTION:DESCRIPTION:END -->\n\n\
         ## Acceptance Criteria\n<!-- AC:BEGIN -->\n{criteria}<!-- AC:END -->\n\n\
         ## Implementation Notes\n\n<!-- SECTION:NOTES:BEGIN -->\n{prose}\n<!-- SECTION:NOTES:END -->\n"
    )
}
