//! One run of git, with its output as text and its failures as errors for the user.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use project_state_base::{Code, Error, Result};
use project_state_storage::git::Running;

const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A question that git is working on.
#[derive(Debug)]
pub(super) struct Question {
    git: Running,
    arguments: String,
}

impl Question {
    pub(super) fn start(folder: &Path, arguments: &[&str]) -> Result<Self> {
        Ok(Self { git: Running::start(folder, arguments).map_err(unavailable)?, arguments: arguments.join(" ") })
    }

    /// What git prints, or None if it exits with a failure.
    pub(super) fn answer(self) -> Result<Option<String>> {
        let printed = self.git.output(TIME_LIMIT).map_err(unavailable)?;
        Ok(printed.map(|bytes| String::from_utf8_lossy(&bytes).trim_end().to_owned()))
    }

    pub(super) fn require(self) -> Result<String> {
        let failure = format!("`git {}` failed", self.arguments);
        self.answer()?.ok_or_else(|| unavailable(failure))
    }
}

fn unavailable(cause: impl Display) -> Error {
    Error::new(Code::GitUnavailable, format!("the repo's state is unknown: {cause}"), "run `git status` to see why")
}
