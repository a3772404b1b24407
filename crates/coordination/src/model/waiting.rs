//! Why a task is set aside, and what frees it.

use project_state_base::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::subject::Subject;
use super::values::{Agent, NoteText};

/// What a task waits for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Wait {
    /// A person's answer to this.
    Question(NoteText),
    /// This task's landing.
    Task(Subject),
}

/// A person's word that a task may be taken again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Release {
    /// The task as it is now, and then as earlier claims remember it.
    pub subjects: Vec<Subject>,
    /// Set if a finish is undone too.
    pub reopens: Option<Reopening>,
    /// Its URI or its id, for `recall`.
    pub about: Vec<String>,
    /// What was said.
    #[serde(flatten)]
    pub word: Word,
}

/// Which marks in the plan still close a task that was reopened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reopening {
    /// Any that the trunk gets.
    UntilClosed,
    /// None, since the trunk had it closed already, without its work.
    UntilRedone,
}

/// An answer, or the note with which a task was reopened.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Word {
    /// When it was given.
    pub at: Timestamp,
    /// By whom, if that is known.
    pub by: Option<Agent>,
    /// What it answers.
    pub questions: Vec<String>,
    /// What was said.
    pub text: Option<NoteText>,
}

impl Word {
    pub(crate) fn says_anything(&self) -> bool {
        self.text.is_some() || !self.questions.is_empty()
    }
}
