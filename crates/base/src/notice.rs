//! What a user should know of a command that went on.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use crate::code::Code;
use crate::error::{Error, Result};

/// Something that the user should know, though the command went on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notice {
    /// The stable name of the notice.
    pub code: Code,
    /// What happened.
    pub message: String,
}

impl Notice {
    /// A notice with the given code.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// Collects a command's notices. Its clones add to the same list, from any thread.
#[derive(Debug, Clone, Default)]
pub struct Notices(Arc<Mutex<Vec<Notice>>>);

impl Notices {
    /// Adds a notice, once however often its step is retried.
    pub fn add(&self, code: Code, message: impl fmt::Display) {
        let notice = Notice::new(code, message.to_string());
        let mut notices = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    /// Adds a failure that does not stop the command, with its next step.
    pub fn add_problem(&self, problem: &Error) {
        self.add(problem.code, problem.in_full());
    }

    /// What could be found of something that the command can do without. Why it could not be is a notice.
    pub fn tolerate<T: Default>(&self, found: Result<T>) -> T {
        found.unwrap_or_else(|error| {
            self.add(error.code, error);
            T::default()
        })
    }

    /// Those so far, oldest first.
    pub fn take(&self) -> Vec<Notice> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
