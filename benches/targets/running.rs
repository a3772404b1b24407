//! How busy `run` keeps its agents, how often it tests, and whether its cost for a task grows.

use std::fs;
use std::io::{BufRead, BufReader, Error, Result};
use std::process::Stdio;
use std::time::Instant;

use serde_json::Value;
use wait4::Wait4;

use crate::landing::{PLAN, command_in, commit_trunk, write_plan, write_sources};
use crate::measure::Project;
use crate::peers::Peer;
use crate::{Target, row};

/// Sleeps for as long as the plan's folder says for its task, and adds a file.
const AGENT: &str =
    r#"id=${PROJECT_STATE_TASK##*/}; [ ! -e "seconds/$id" ] || sleep "$(cat "seconds/$id")"; echo >"$id.rs""#;

/// One run that landed every task. Times are seconds since it began.
struct Run {
    task_starts: Vec<f64>,
    seconds: f64,
    tests: usize,
    /// With that of its gits, agents and tests.
    cpu_seconds: f64,
}

/// Works off independent tasks, which take an agent these `lengths` of seconds, beside so many other `files`.
fn run(agents: usize, lengths: &[u32], test: &str, files: usize) -> Result<Run> {
    let project = Project::empty()?;
    write_plan(&project, lengths.len())?;
    write_sources(&project, files)?;
    fs::create_dir(project.path("main/seconds"))?;
    for (number, length) in (1..).zip(lengths).filter(|(_, length)| **length > 0) {
        fs::write(project.path(format!("main/seconds/T{number:03}")), length.to_string())?;
    }
    let settings = format!("test: echo >> '{}'; {test}\n", project.path("runs").display());
    fs::write(project.path("main/.project-state.yaml"), settings)?;
    commit_trunk(&project)?;

    let began = Instant::now();
    let mut command = command_in(&project, "main", &format!("run --json --agents {agents}"));
    let mut child = command.args(["--", "sh", "-c", AGENT]).stdout(Stdio::piped()).spawn()?;
    let mut task_starts = Vec::new();
    for line in child.stdout.take().into_iter().flat_map(|output| BufReader::new(output).lines()) {
        if serde_json::from_str::<Value>(&line?)?["event"] == "started" {
            task_starts.push(began.elapsed().as_secs_f64());
        }
    }
    let (usage, seconds) = (child.wait4()?, began.elapsed().as_secs_f64());
    let (status, cpu_seconds) = (usage.status, (usage.rusage.utime + usage.rusage.stime).as_secs_f64());

    let landed = fs::read_to_string(project.path(PLAN))?.matches("[x]").count();
    if !status.success() || landed != lengths.len() || task_starts.len() != landed {
        return Err(Error::other(format!("{landed} tasks landed in {} attempts; {status}", task_starts.len())));
    }
    Ok(Run { task_starts, seconds, cpu_seconds, tests: fs::read_to_string(project.path("runs"))?.lines().count() })
}

/// How long the tasks take if a free agent starts the next in the plan at once, and nothing else takes time.
fn ideal_seconds(agents: usize, lengths: &[u32]) -> f64 {
    let mut free_at = vec![0; agents];
    for length in lengths {
        free_at.sort_unstable();
        free_at[0] += length;
    }
    free_at.into_iter().max().unwrap_or(0).into()
}

/// A runner that waits for whole batches would need 34 seconds, since each has a long task.
fn uneven() -> Result<()> {
    let lengths = [9, 1, 2, 1, 1, 8, 1, 2, 2, 1, 7, 1, 1, 1, 2, 6, 4, 1, 1, 1];
    let (work, ideal) = ("20 tasks of 1 to 9 s, 4 agents: `run`", ideal_seconds(4, &lengths));
    let seconds = run(4, &lengths, "true", 0)?.seconds;
    row(work, "s", seconds, ("ideal", ideal), Target::AtMost(1.15));
    for peer in [Peer::RalphTui, Peer::Ralphy] {
        row(work, "s", seconds, (peer.name(), peer.seconds(4, &lengths)?), Target::AtLeast(2.0));
    }
    Ok(())
}

fn slow_test() -> Result<()> {
    let tests = run(8, &[1; 40], "sleep 4", 0)?.tests as f64;
    row("40 tasks of 1 s, a test of 4 s: `run`", "runs", tests, ("one for each task", 40.0), Target::AtMost(0.2));
    Ok(())
}

/// The time for each of the last `window` tasks, against that for the first so many.
fn growth(work: &str, agents: usize, tasks: usize, files: usize, window: usize) -> Result<()> {
    let starts = run(agents, &vec![0; tasks], "true", files)?.task_starts;
    let milliseconds_each = |from: usize| (starts[from + window] - starts[from]) * 1e3 / window as f64;
    // The agents' first tasks are left out, since making their worktrees would flatter the ratio.
    let (first, last) = (milliseconds_each(agents.max(window / 2)), milliseconds_each(tasks - 1 - window));
    let (work, against) = (format!("{work}: `run`, for each of the last {window}"), format!("the first {window}"));
    row(&work, "ms", last, (&against, first), Target::AtMost(1.5));
    Ok(())
}

/// Seven agents have nothing to do while the eighth works.
fn idle() -> Result<()> {
    let waiting = run(8, &[31], "true", 0)?.cpu_seconds - run(8, &[1], "true", 0)?.cpu_seconds;
    row("30 s of waiting for an agent: the CPU time of `run`", "s", waiting, ("one core", 30.0), Target::AtMost(0.01));
    Ok(())
}

pub(crate) fn table() -> Result<()> {
    uneven()?;
    slow_test()?;
    // Tasks start in bursts of about 70, one for each batch, so a window has to span several.
    growth("1,000 tasks, 64 agents", 64, 1000, 0, 300)?;
    growth("60 tasks, 50,000 files, 2 agents", 2, 60, 50_000, 20)?;
    idle()
}
