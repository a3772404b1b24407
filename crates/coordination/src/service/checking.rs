//! The test that is to prove a claim's work, and the one tree that it proves.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use project_state_base::secrets::masked;
use project_state_base::text::{clipped, command_line};
use project_state_git::process::{End, Job};

use super::worktrees::{Inquiry, Site, Work};
use crate::model::FailedCheck;

/// How much of a failed test's output is recorded.
const LAST_LINES: usize = 30;
const LONGEST_LINE: usize = 200;

/// A command, and how long it may take.
#[derive(Debug, Clone, Copy)]
pub struct Check<'a> {
    /// The program and its arguments.
    pub command: &'a [String],
    /// When it is stopped.
    pub time_limit: Duration,
}

/// A worktree's files at one moment.
#[derive(Debug, Clone)]
pub(super) struct Tree {
    pub(super) work: Work,
    root: PathBuf,
    /// The size and the time of each uncommitted file.
    stamps: Vec<Option<(u64, SystemTime)>>,
}

impl Tree {
    /// None unless `work` is in a worktree.
    pub(super) fn of(inquiry: &Inquiry, work: Work) -> Option<Self> {
        let Site::Worktree(root) = &inquiry.site else { return None };
        Some(Self { stamps: stamps(root, &work), root: root.clone(), work })
    }

    /// Whether the worktree still has these files. New untracked ones are what any test leaves behind.
    pub(super) fn is_unchanged_in(&self, now: &Work) -> bool {
        let before = self.work.uncommitted.as_deref().unwrap_or_default();
        let paths = std::collections::HashSet::<&str>::from_iter(before.iter().map(|file| file.path.as_str()));
        now.head.commit == self.work.head.commit
            && now.uncommitted.iter().flatten().all(|file| file.committed.is_none() || paths.contains(&*file.path))
            && stamps(&self.root, &self.work) == self.stamps
    }
}

fn stamps(root: &Path, work: &Work) -> Vec<Option<(u64, SystemTime)>> {
    let stamp = |path: &str| root.join(path).symlink_metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
    work.uncommitted.iter().flatten().map(|file| stamp(&file.path)).collect()
}

impl Check<'_> {
    /// `prepare` says where its output goes.
    pub(crate) fn run_in(self, folder: &Path, prepare: impl FnOnce(Job) -> Job) -> Result<(), FailedCheck> {
        let Some((program, arguments)) = self.command.split_first() else { return Ok(()) };
        let (cause, output) = match prepare(Job::new(program, arguments, folder).time_limit(self.time_limit)).run() {
            Ok(finished) => match finished.end {
                End::Exited(status) if status.success() => return Ok(()),
                End::Exited(status) => (format!("failed ({status})"), finished.stdout),
                End::TimedOut(limit) => (format!("was stopped after {} s", limit.as_secs_f64()), finished.stdout),
            },
            Err(cause) => (format!("could not be run: {cause}"), Vec::new()),
        };
        Err(FailedCheck { command: masked(&command_line(self.command)), cause, output: ending_of(&output) })
    }
}

/// The last lines of a program's output. It is masked first, since what is cut off may be what shows a secret to be one.
pub(crate) fn ending_of(output: &[u8]) -> String {
    let text = masked(&String::from_utf8_lossy(output));
    let lines = Vec::from_iter(text.trim_end().lines());
    let last = lines[lines.len().saturating_sub(LAST_LINES)..].iter();
    Vec::from_iter(last.map(|line| clipped(line, LONGEST_LINE))).join("\n")
}
