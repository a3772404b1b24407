//! One run of git.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use project_state_base::text::{clipped, on_one_line};

use crate::error::GitError;
use crate::layout::Repository;
use crate::process::{End, Finished, Job, Running};
use crate::version;

pub(crate) type Result<T> = std::result::Result<T, GitError>;

const TIME_LIMIT: Duration = Duration::from_secs(5);
const ACTION_TIME_LIMIT: Duration = Duration::from_secs(1800);
/// Nothing is stashed, no conflict is settled from memory, and no upkeep is left running.
const ACTING: [&str; 8] =
    ["-c", "merge.autoStash=false", "-c", "rerere.enabled=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false"];
const LONGEST_MESSAGE: usize = 600;
/// These keep us from colliding with an agent's `git add`, from starting a daemon, and from misreading a merge.
const ALWAYS: [&str; 5] = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.diffMerges=separate"];
/// A git hook that calls us has these set, perhaps for another checkout.
const HOOK_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// Git, as seen from a project's root. Paths in its answers are from that root, unless they say otherwise.
#[derive(Debug, Clone)]
pub struct Git {
    pub(crate) root: PathBuf,
    /// The top of the worktree, which is `root` or above it.
    pub(crate) top: PathBuf,
    time_limit: Duration,
}

/// A question that git is working on. Dropping it stops git.
#[derive(Debug)]
pub(crate) struct Question {
    git: Running,
    command: String,
}

impl Git {
    /// None outside a repository.
    pub fn at(root: &Path) -> Option<Self> {
        let depth = Repository::around(root)?.project.iter().count();
        Some(Self { root: root.into(), top: root.ancestors().nth(depth)?.into(), time_limit: TIME_LIMIT })
    }

    /// Gives each question this long.
    #[must_use]
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// The same git, asked from the top of the worktree.
    pub(crate) fn at_top(&self) -> Self {
        Self { root: self.top.clone(), ..self.clone() }
    }

    /// The same git in the worktree at `top`, where the project is in the folder `project`.
    pub(crate) fn in_worktree(&self, top: &Path, project: &Path) -> Self {
        Self { root: top.iter().chain(project).collect(), top: top.into(), ..self.clone() }
    }

    /// The top of its worktree.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The same git, asked from `folder` of the repository.
    pub(crate) fn in_folder(&self, folder: &Path) -> Self {
        Self { root: folder.into(), ..self.clone() }
    }

    pub(crate) fn start(&self, arguments: &[&str]) -> Result<Question> {
        self.start_with(arguments, [""; 0])
    }

    /// For the questions that take a list of `lines` on standard input.
    pub(crate) fn start_with(&self, arguments: &[&str], lines: impl IntoIterator<Item: Display>) -> Result<Question> {
        let input = String::from_iter(lines.into_iter().map(|line| format!("{line}\n")));
        let job = self.job(arguments).variable("GIT_NO_LAZY_FETCH", "1");
        let git =
            job.input(input.into()).time_limit(self.time_limit).in_our_group().start().map_err(GitError::NotRun)?;
        version::ask(&self.root);
        Ok(Question { git, command: arguments.first().copied().unwrap_or_default().into() })
    }

    /// Has git change something, which may run the user's hooks or reach a remote. It never waits on a prompt.
    pub(crate) fn act(&self, arguments: &[&str], input: &str) -> Result<String> {
        self.act_as(self.job(&[&ACTING[..], arguments].concat()).input(input.into()), arguments)
    }

    /// The same for what must be seen through once it has begun, even if we are killed.
    pub(crate) fn act_to_the_end(&self, arguments: &[&str]) -> Result<String> {
        self.act_as(self.job(&[&ACTING[..], arguments].concat()).seen_through(), arguments)
    }

    fn act_as(&self, job: Job, arguments: &[&str]) -> Result<String> {
        let job = job.variable("GIT_TERMINAL_PROMPT", "0").variable("GIT_EDITOR", "true").time_limit(ACTION_TIME_LIMIT);
        let command = arguments.first().copied().unwrap_or_default();
        // Git is there once it has started. What fails then is a signer or ssh that wants to ask on the terminal.
        let failed = |cause: io::Error| GitError::Failed { command: command.into(), message: cause.to_string() };
        let finished = job.start().map_err(GitError::NotRun)?.wait().map_err(failed)?;
        // A hook, and a merge, say on standard output what is wrong.
        let stderr = [&finished.stdout[..], b"\n", &finished.stderr].concat();
        printed(Finished { stderr, ..finished }, command.into()).map(|it| as_text(&it))
    }

    fn job(&self, arguments: &[&str]) -> Job {
        HOOK_VARIABLES
            .into_iter()
            .fold(Job::new("git", ALWAYS.iter().chain(arguments), &self.root), Job::without_variable)
    }

    pub(crate) fn text(&self, arguments: &[&str]) -> Result<String> {
        self.start(arguments)?.text()
    }

    /// For the questions to which git answers "there is none" by exiting with 1.
    pub(crate) fn text_if_any(&self, arguments: &[&str]) -> Result<Option<String>> {
        let (finished, command) = self.start(arguments)?.finish()?;
        match finished.end {
            End::Exited(status) if status.code() == Some(1) => Ok(None),
            _ => printed(finished, command).map(|bytes| Some(as_text(&bytes))),
        }
    }
}

impl Question {
    pub(crate) fn bytes(self) -> Result<Vec<u8>> {
        self.finish().and_then(|(finished, command)| printed(finished, command))
    }

    pub(crate) fn text(self) -> Result<String> {
        self.bytes().map(|bytes| as_text(&bytes))
    }

    /// For an answer in which each entry is ended by a NUL.
    pub(crate) fn entries(self) -> Result<Vec<String>> {
        let printed = self.bytes()?;
        let entries = printed.split(|byte| *byte == 0).filter(|entry| !entry.is_empty());
        Ok(entries.map(|entry| String::from_utf8_lossy(entry).into()).collect())
    }

    fn finish(self) -> Result<(Finished, String)> {
        let finished = self.git.wait().map_err(GitError::NotRun)?;
        version::require_recent()?;
        Ok((finished, self.command))
    }
}

fn printed(Finished { end, stdout, stderr }: Finished, command: String) -> Result<Vec<u8>> {
    match end {
        End::Exited(status) if status.success() => Ok(stdout),
        End::Exited(_) => {
            Err(GitError::Failed { command, message: clipped(&on_one_line(&as_text(&stderr)), LONGEST_MESSAGE) })
        }
        End::TimedOut(limit) => Err(GitError::TimedOut { command, limit }),
    }
}

fn as_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().into()
}
