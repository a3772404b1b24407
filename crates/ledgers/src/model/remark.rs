//! What a plan's author wrote beside a task, where that decides what becomes of it.

use std::sync::Arc;

use project_state_base::text::{clipped, on_one_line};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Origin;

const LONGEST_QUOTE: usize = 200;

/// What an author's words mean for a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    /// It is deferred, skipped, dropped or out of scope.
    SetAside,
    /// It is something to check, and no piece of work.
    Condition,
    /// Its plan is not to be carried out yet.
    NotApproved,
    /// A person has to do it.
    ForPerson,
    /// Something outside the plan holds it.
    Blocked,
    /// It comes after other work.
    Order,
}

/// An author's own words, and where they are.
// The fields must stay in canonical order: the projector writes them without sorting.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Remark {
    /// The line, from 1, where it is known.
    pub line: Option<usize>,
    /// What we take them to mean.
    pub meaning: Meaning,
    /// The file, from the project root.
    pub path: Arc<str>,
    /// The words.
    pub words: String,
}

impl Remark {
    pub(crate) fn new(meaning: Meaning, words: &str, Origin { path, line, .. }: Origin) -> Self {
        Self { line, meaning, path, words: clipped(&on_one_line(&unadorned(words)), LONGEST_QUOTE) }
    }

    pub(crate) fn origin(&self) -> Origin {
        Origin { path: self.path.clone(), line: self.line, jsonpointer: None }
    }
}

/// `words` without bold type, and without the bullet, the arrow or the emoji that leads up to them.
fn unadorned(words: &str) -> String {
    let words = &words[..words.floor_char_boundary(8 * LONGEST_QUOTE)];
    let spans = words.split('`').zip([false, true].into_iter().cycle());
    let spans: Vec<String> =
        spans.map(|(span, is_code)| if is_code { span.into() } else { span.replace("**", "") }).collect();
    let plain = spans.join("`");
    let start = plain.find(|c: char| c.is_alphanumeric() || "`([<|~\"'“".contains(c)).unwrap_or(0);
    plain[start..].trim().into()
}

impl std::fmt::Display for Remark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line} says \"{}\"", self.path, self.words)
    }
}
