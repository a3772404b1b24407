//! Runs an agent, or the command that sets its worktree up, within the run's limits.

use std::fs::File;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use project_state_git::process::{End, Job};
use project_state_storage::disk::is_on_path;

use super::client::{Account, Invocation, Listener};
use super::preparation::Run;

/// A longer line is not heard. It is in the log all the same.
const LONGEST_LINE: usize = 1 << 20;
const TELL_EVERY: Duration = Duration::from_millis(200);

/// How a process ended.
#[derive(Debug)]
pub(super) enum Exit {
    Clean,
    /// In this way, which reads after "the agent".
    Failed(String),
    /// It could not be started, for this reason.
    NotStarted(String),
    Halted,
}

pub(super) struct Process<'a> {
    pub(super) run: &'a Run,
    pub(super) root: &'a Path,
    pub(super) log: &'a File,
    /// Is told what it is doing.
    pub(super) tell: &'a dyn Fn(String),
}

/// Cuts output into lines for a [`Listener`].
struct Hearing {
    listener: Listener,
    line: Vec<u8>,
    activity: Option<String>,
    is_activity_new: bool,
}

impl Process<'_> {
    /// Also gives what the listener made of it, and the last thing that it said.
    pub(super) fn run(&self, invocation: Invocation, listener: Listener) -> (Exit, Account, Option<String>) {
        let Invocation { words, variables, input } = invocation;
        let job = Job::new(words.first().map_or("", String::as_str), words.iter().skip(1), self.root).input(input);
        let job = variables.iter().fold(with_us_on_path(job), |job, (name, value)| job.variable(name, value));
        let (time_limit, silence_limit) = (self.run.request.time_limit, self.run.request.silence_limit);

        let mut hearing = Hearing { listener, line: Vec::new(), activity: None, is_activity_new: false };
        let (mut heard_at, mut told_at) = (Instant::now(), None::<Instant>);
        let watcher = |output: &[u8]| {
            if !output.is_empty() {
                heard_at = Instant::now();
                hearing.take(output);
            }
            if hearing.is_activity_new && told_at.is_none_or(|told_at| told_at.elapsed() > TELL_EVERY) {
                (hearing.is_activity_new, told_at) = (false, Some(Instant::now()));
                hearing.activity.iter().for_each(|activity| (self.tell)(activity.clone()));
            }
            if self.run.is_halted() || heard_at.elapsed() > silence_limit {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let finished = self.log.try_clone().and_then(|log| job.time_limit(time_limit).watch(log, watcher));
        hearing.take(b"\n");

        let seconds = |limit: Duration| limit.as_secs_f64();
        let (exit, code) = match finished.map(|finished| finished.end) {
            Ok(End::Exited(status)) if status.success() => (Exit::Clean, Some(0)),
            _ if self.run.is_halted() => (Exit::Halted, None),
            Ok(End::Exited(status)) => (Exit::Failed(format!("failed ({status})")), status.code()),
            Ok(End::TimedOut(limit)) if limit == time_limit => {
                (Exit::Failed(format!("was stopped after {} s", seconds(limit))), None)
            }
            Ok(End::TimedOut(_)) => {
                (Exit::Failed(format!("was stopped after {} s of silence", seconds(silence_limit))), None)
            }
            Err(cause) if cause.raw_os_error().is_some() => (Exit::NotStarted(cause.to_string()), None),
            Err(cause) => (Exit::Failed(format!("was stopped: {cause}")), None),
        };
        (exit, hearing.listener.account(code), hearing.activity)
    }
}

/// The work order tells the agent to call us by name.
fn with_us_on_path(job: Job) -> Job {
    let folder = std::env::current_exe()
        .ok()
        .and_then(|us| Some(us.parent()?.to_owned()))
        .filter(|_| !is_on_path("project-state"));
    let path = std::env::var_os("PATH")
        .zip(folder)
        .and_then(|(path, folder)| std::env::join_paths(std::env::split_paths(&path).chain([folder])).ok());
    path.into_iter().fold(job, |job, path| job.variable("PATH", path))
}

impl Hearing {
    fn take(&mut self, output: &[u8]) {
        for piece in output.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            if self.line.len() <= LONGEST_LINE {
                self.line.extend_from_slice(piece);
            }
            if !piece.ends_with(b"\n") && !piece.ends_with(b"\r") {
                continue;
            }
            let heard = (self.line.len() <= LONGEST_LINE)
                .then(|| self.listener.hear(String::from_utf8_lossy(&self.line).trim_end()));
            if let Some(activity) = heard.flatten() {
                (self.activity, self.is_activity_new) = (Some(activity), true);
            }
            self.line.clear();
        }
    }
}
