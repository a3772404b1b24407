//! Why git gave no answer.

use std::time::Duration;
use std::{fmt, io};

use project_state_base::{Code, Error};

/// Why git gave no answer.
#[derive(Debug)]
pub enum GitError {
    /// It is not installed, or cannot be started.
    NotRun(io::Error),
    /// It is older than the oldest that works.
    TooOld {
        /// Its major and minor version.
        found: (u32, u32),
        /// The oldest that works.
        needed: (u32, u32),
    },
    /// It was stopped at its time limit.
    TimedOut {
        /// Its subcommand.
        command: String,
        /// How long it had.
        limit: Duration,
    },
    /// It exited with a failure.
    Failed {
        /// Its subcommand.
        command: String,
        /// What it said, on one line.
        message: String,
    },
    /// This branch is in the middle of a rebase.
    Rebasing(String),
    /// This name, which the user gave, is of no commit.
    NotACommit(String),
    /// The commit with this name, which the user gave, has no ancestor in common with HEAD.
    Unrelated(String),
}

impl fmt::Display for GitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRun(cause) => write!(f, "cannot run git: {cause}"),
            Self::TooOld { found, needed } => {
                write!(f, "git {}.{} is too old; {}.{} or later is needed", found.0, found.1, needed.0, needed.1)
            }
            Self::TimedOut { command, limit } => {
                write!(f, "`git {command}` gave no answer within {} s", limit.as_secs())
            }
            Self::Failed { command, message } if message.is_empty() => write!(f, "`git {command}` failed"),
            Self::Failed { command, message } => write!(f, "`git {command}` failed: {message}"),
            Self::Rebasing(name) => write!(f, "{name} is being rebased"),
            Self::NotACommit(name) => write!(f, "`{name}` is not a commit here"),
            Self::Unrelated(name) => write!(f, "`{name}` shares no history with HEAD"),
        }
    }
}

impl std::error::Error for GitError {}

impl From<GitError> for Error {
    fn from(cause: GitError) -> Self {
        let (code, next_step) = match cause {
            GitError::NotRun(_) => (Code::GitUnavailable, "install git, and put it on PATH"),
            GitError::Rebasing(_) => (Code::GitUnavailable, "finish the rebase, or abort it"),
            GitError::TooOld { .. } => (Code::GitUnavailable, "upgrade git"),
            GitError::TimedOut { .. } | GitError::Failed { .. } => {
                (Code::GitUnavailable, "check that `git status` works here")
            }
            GitError::NotACommit(_) | GitError::Unrelated(_) => {
                (Code::NotFound, "check the name; in CI, fetch it with its history")
            }
        };
        Self::caused_by(code, cause, next_step)
    }
}
