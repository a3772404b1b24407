//! How often `land` runs the test, and what it costs without one.

use std::cell::Cell;
use std::io::{Error, Result};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::measure::{Cost, Project, cost, medians};
use crate::{Target, row, timed};

const TASKS: usize = 24;
pub(crate) const PLAN: &str = "main/specs/001-parts/tasks.md";

fn git(project: &Project, folder: &str, arguments: &str) -> Result<Cost> {
    let mut git = Command::new("git");
    // As bare as ours, so that the user's own settings weigh on neither.
    git.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
    cost(git.args(arguments.split(' ')).current_dir(project.path(folder)))
}

pub(crate) fn command_in(project: &Project, folder: &str, arguments: &str) -> Command {
    let mut command = project.command_in(folder, arguments);
    command.envs(env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

/// So many `tasks`, none of which waits for another.
pub(crate) fn write_plan(project: &Project, tasks: usize) -> Result<()> {
    fs::create_dir_all(project.path("main/specs/001-parts"))?;
    let task = |number| format!("- [ ] T{number:03} [P] Write part {number}\n");
    fs::write(project.path(PLAN), (1..=tasks).map(task).collect::<String>())
}

pub(crate) fn write_sources(project: &Project, files: usize) -> Result<()> {
    (0..files).try_for_each(|number| {
        let folder = project.path(format!("main/src/{}", number / 100));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{number}.rs")), format!("// File {number}\n"))
    })
}

/// Makes a repository of the folder `main`.
pub(crate) fn commit_trunk(project: &Project) -> Result<()> {
    let steps = [
        "init -q -b main",
        "config user.name bench",
        "config user.email bench@test",
        "config gc.auto 0",
        "add .",
        "commit -qm plan",
    ];
    steps.into_iter().try_for_each(|arguments| git(project, "main", arguments).map(drop))
}

/// A trunk with a plan and so many other `files`, and a worktree for an agent.
fn with_files(files: usize) -> Result<Project> {
    let project = Project::empty()?;
    write_plan(&project, TASKS)?;
    fs::write(project.path("main/.project-state.yaml"), "test: echo >> ../../runs; test ! -e bad\n")?;
    write_sources(&project, files)?;
    commit_trunk(&project)?;
    git(&project, "main", "worktree add -q ../agent")?;
    Ok(project)
}

/// The agent does a task by adding `file`, on the new branch `work-<number>`.
fn finish(project: &Project, number: usize, file: &str) -> Result<()> {
    git(project, "agent", &format!("switch -qc work-{number} main"))?;
    let claim = format!("claim create --agent bench --uri task://speckit/001-parts/T{number:03}");
    cost(&mut command_in(project, "agent", &claim))?;
    fs::write(project.path(format!("agent/{file}")), file)?;
    git(project, "agent", &format!("add {file}"))?;
    git(project, "agent", "commit -qm work")?;
    cost(&mut command_in(project, "agent", "claim done")).map(drop)
}

/// How often the test runs until all tasks but the `bad` one have landed.
fn runs(bad: Option<usize>) -> Result<f64> {
    let project = with_files(0)?;
    for number in 1..=TASKS {
        finish(&project, number, &if bad == Some(number) { "bad".into() } else { format!("part{number}.rs") })?;
    }
    let output = command_in(&project, "main", "land").output()?;
    let landed = fs::read_to_string(project.path(PLAN))?.matches("[x]").count();
    if landed != TASKS - usize::from(bad.is_some()) {
        return Err(Error::other(format!("{landed} tasks landed: {}", String::from_utf8_lossy(&output.stderr))));
    }
    Ok(fs::read_to_string(project.path("runs"))?.lines().count() as f64)
}

fn against_git(files: usize, rounds: usize) -> Result<()> {
    let (project, last) = (with_files(files)?, Cell::new(0));
    git(&project, "main", "worktree add -q ../plain")?;
    let merge = || {
        last.set(last.get() + 1);
        finish(&project, last.get(), &format!("part{}.rs", last.get()))?;
        git(&project, "plain", "reset -q --hard main")?;
        git(&project, "plain", &format!("merge -q --no-ff --no-edit work-{}", last.get()))
    };
    let land = || {
        let cost = cost(command_in(&project, "main", "land --no-test").stderr(Stdio::null()))?;
        fs::metadata(project.path(format!("main/part{}.rs", last.get()))).map(|_| cost)
    };
    // The first landing makes our worktree.
    merge().and_then(|_| land())?;
    let [plain, ours] = medians(rounds, [&merge, &land])?;
    timed(&format!("{files} files: `land --no-test`"), ours, ("`git merge --no-ff`", plain), Target::AtMost(2.0));
    Ok(())
}

pub(crate) fn table() -> Result<()> {
    row("24 good tasks: `land`", "runs", runs(None)?, ("limit", 1.0), Target::AtMost(1.0));
    let worst =
        [1, TASKS / 2, TASKS].into_iter().try_fold(0.0, |worst, bad| runs(Some(bad)).map(|it| it.max(worst)))?;
    row("24 tasks, one of them bad: `land`", "runs", worst, ("limit", 12.0), Target::AtMost(1.0));
    against_git(500, 21)?;
    against_git(50_000, 3)
}
