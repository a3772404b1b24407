//! One error shape for the whole product: a stable code, a cause, a place and a next step.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::code::Code;

/// A result whose failure can be shown to a user as it is.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where in a file something is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    /// The file, relative to the project root.
    pub path: String,
    /// The line, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The column, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
}

impl Place {
    /// A whole file.
    pub fn file(path: impl Into<String>) -> Self {
        Self { path: path.into(), line: None, column: None }
    }

    /// One line of a file.
    pub fn line(path: impl Into<String>, line: usize) -> Self {
        Self { path: path.into(), line: Some(line), column: None }
    }

    /// The character that follows `before`, a prefix of the file's text.
    pub fn after(path: impl Into<String>, before: &str) -> Self {
        let breaks = || memchr::memchr_iter(b'\n', before.as_bytes());
        let last_line = breaks().next_back().map_or(before, |at| &before[at + 1..]);
        Self::at(path, breaks().count() + 1, last_line.chars().count() + 1)
    }

    /// One character of a file.
    pub fn at(path: impl Into<String>, line: usize, column: usize) -> Self {
        Self { path: path.into(), line: Some(line), column: Some(column) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        self.line.iter().chain(&self.column).try_for_each(|number| write!(f, ":{number}"))
    }
}

/// Why a command failed, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Error {
    /// The stable name of the failure.
    pub code: Code,
    /// The cause.
    pub message: String,
    /// The file at fault, where there is one.
    pub place: Option<Place>,
    /// What the user can do.
    pub next_step: String,
    /// The cause as a value, for code that has to tell causes apart. No code reads the message.
    #[serde(skip)]
    pub cause: Cause,
}

/// The typed value that an error's message was made from, if there is one.
#[derive(Debug, Clone, Default)]
pub struct Cause(Option<Arc<Box<dyn std::error::Error + Send + Sync>>>);

/// The message says the same, so errors are compared without their causes.
impl PartialEq for Cause {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Cause {}

impl Error {
    /// A failure that no single file is to blame for.
    pub fn new(code: Code, message: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { code, message: message.into(), place: None, next_step: next_step.into(), cause: Cause::default() }
    }

    /// A failure whose message is that of `cause`.
    pub fn caused_by(
        code: Code,
        cause: impl std::error::Error + Send + Sync + 'static,
        next_step: impl Into<String>,
    ) -> Self {
        let error = Self::new(code, cause.to_string(), next_step);
        Self { cause: Cause(Some(Arc::new(Box::new(cause)))), ..error }
    }

    /// The cause, if it is a `T`.
    pub fn cause_as<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.cause.0.as_ref()?.downcast_ref()
    }

    /// A state that the program should never reach.
    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::Internal, cause.to_string(), "this is a bug in project-state; please report it")
    }

    /// Something stored, described by `what`, that only a later version can read.
    pub fn newer(what: impl fmt::Display) -> Self {
        Self::new(Code::NewerFormat, format!("{what}, which a newer project-state wrote"), "upgrade project-state")
    }

    /// The place, the cause and the next step on one line, for a failure that is only a warning.
    pub fn in_full(&self) -> String {
        format!("{self}; {}", self.next_step)
    }

    /// Names the place at fault.
    #[must_use]
    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

/// What looking at one thing found.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Checkup {
    /// What is wrong, each with how to fix it.
    pub problems: Vec<Error>,
    /// What is worth knowing, and may be as you want it.
    pub notes: Vec<Error>,
}

impl Checkup {
    /// One without notes.
    pub fn of_problems(problems: impl IntoIterator<Item = Error>) -> Self {
        Self { problems: Vec::from_iter(problems), notes: Vec::new() }
    }

    /// One without problems.
    pub fn of_notes(notes: impl IntoIterator<Item = Error>) -> Self {
        Self { problems: Vec::new(), notes: Vec::from_iter(notes) }
    }
}
