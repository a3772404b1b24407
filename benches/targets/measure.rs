//! Timing whole processes.

use std::fs;
use std::io::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::{NamedTempFile, TempDir};
use wait4::Wait4;

use crate::workload::Workload;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) milliseconds: f64,
    pub(crate) megabytes: f64,
}

/// Runs `command`, which must succeed.
pub(crate) fn cost(command: &mut Command) -> Result<Cost> {
    cost_of_exit(command, 0)
}

/// Runs `command`, which must be refused with `cause`.
pub(crate) fn refusal(command: &mut Command, cause: &str) -> Result<Cost> {
    let errors = NamedTempFile::new()?;
    let cost = cost_of_exit(command.stderr(errors.reopen()?), 1)?;
    let said = fs::read_to_string(errors.path())?;
    if said.contains(cause) { Ok(cost) } else { Err(Error::other(format!("{command:?} said: {said}"))) }
}

fn cost_of_exit(command: &mut Command, code: i32) -> Result<Cost> {
    let started = Instant::now();
    let usage = command.stdin(Stdio::null()).stdout(Stdio::null()).spawn()?.wait4()?;
    let milliseconds = started.elapsed().as_secs_f64() * 1e3;
    if usage.status.code() != Some(code) {
        return Err(Error::other(format!("{command:?} did not exit with {code}")));
    }
    Ok(Cost { milliseconds, megabytes: usage.rusage.maxrss as f64 / 1e6 })
}

/// The median cost of each job. They take turns, so that a busy spell weighs on all alike.
pub(crate) fn medians<const N: usize>(rounds: usize, jobs: [&dyn Fn() -> Result<Cost>; N]) -> Result<[Cost; N]> {
    let mut costs = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (job, costs) in jobs.iter().zip(&mut costs) {
            costs.push(job()?);
        }
    }
    let median = |mut values: Vec<f64>| *values.select_nth_unstable_by(rounds / 2, f64::total_cmp).1;
    Ok(costs.map(|costs| Cost {
        milliseconds: median(costs.iter().map(|cost| cost.milliseconds).collect()),
        megabytes: median(costs.iter().map(|cost| cost.megabytes).collect()),
    }))
}

pub(crate) struct Project(TempDir);

impl Project {
    pub(crate) fn empty() -> Result<Self> {
        tempfile::tempdir().map(Self)
    }

    pub(crate) fn promoted(workload: Workload) -> Result<Self> {
        let project = Self::empty()?;
        workload.write(project.0.path())?;
        project.run("reconcile --promote").map(|_| project)
    }

    pub(crate) fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        self.command_in("", arguments)
    }

    /// For the project in a `folder` of this one.
    pub(crate) fn command_in(&self, folder: &str, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_project-state"));
        command
            .args(arguments.split_whitespace())
            .args(["--log-level", "error", "--project-root"])
            .arg(self.path(folder));
        // A slow build would record an observation, which is one more source.
        command.env_clear().env("PROJECT_STATE_SLOW_RECONCILE_S", "3600");
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Result<Cost> {
        cost(&mut self.command(arguments))
    }
}
