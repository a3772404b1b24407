//! What many agents, each at work in its own worktree, cost the commands that look at their work.

use std::io::Result;
use std::process::Command;
use std::{env, fs};

use crate::measure::{Cost, Project, cost, medians};
use crate::{Target, timed};

const ROUNDS: usize = 21;
const TASKS: usize = 200;

fn git(project: &Project, folder: &str, arguments: &str) -> Result<Cost> {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=bench", "-c", "user.email=bench@test"]).args(arguments.split(' '));
    cost(git.current_dir(project.path(folder)))
}

fn run_in(project: &Project, folder: &str, arguments: &str) -> Result<Cost> {
    cost(project.command_in(folder, arguments).envs(env::var_os("PATH").map(|path| ("PATH", path))))
}

/// Each agent holds a task, and has one commit and one uncommitted file.
fn with_agents(agents: usize) -> Result<Project> {
    let project = Project::empty()?;
    fs::create_dir_all(project.path("main/specs/001-parts"))?;
    let task = |number| format!("- [ ] T{number:03} [P] Write part {number} in src/part{number}.rs\n\n");
    fs::write(project.path("main/specs/001-parts/tasks.md"), String::from_iter((1..=TASKS).map(task)))?;
    for arguments in ["init -q -b main", "add .", "commit -qm plan"] {
        git(&project, "main", arguments)?;
    }
    for agent in (0..agents).map(|number| format!("agent-{number}")) {
        git(&project, "main", &format!("worktree add -q ../{agent}"))?;
        run_in(&project, &agent, &format!("claim next --agent {agent}"))?;
        fs::write(project.path(format!("{agent}/{agent}.rs")), "committed")?;
        git(&project, &agent, "add .")?;
        git(&project, &agent, "commit -qm work")?;
        fs::write(project.path(format!("{agent}/{agent}.md")), "uncommitted")?;
    }
    git(&project, "main", "worktree add -q ../spare")?;
    Ok(project)
}

pub(crate) fn table() -> Result<()> {
    let (few, many) = (with_agents(5)?, with_agents(50)?);
    let claim = |project: &Project| {
        let cost = run_in(project, "spare", "claim next --agent bench")?;
        run_in(project, "spare", "claim done --agent bench").map(|_| cost)
    };
    let [with_few, with_many] = medians(ROUNDS, [&|| claim(&few), &|| claim(&many)])?;
    timed("50 claimed worktrees: `claim next`", with_many, ("5", with_few), Target::AtMost(2.0));

    let one_by_one = || {
        (0..50).try_fold(Cost { milliseconds: 0.0, megabytes: 0.0 }, |all, number| {
            let one = git(&many, &format!("agent-{number}"), "status --porcelain")?;
            Ok(Cost { milliseconds: all.milliseconds + one.milliseconds, ..one })
        })
    };
    let [standup, floor] = medians(ROUNDS, [&|| run_in(&many, "main", "standup"), &one_by_one])?;
    timed("50 claimed worktrees: `standup`", standup, ("`git status` in each", floor), Target::AtMost(2.0));
    Ok(())
}
