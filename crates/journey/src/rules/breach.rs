//! The result of a failed rule.

/// A rule that a record breaks, and how to keep it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Breach {
    pub(crate) message: String,
    pub(crate) next_step: String,
}

impl Breach {
    pub(super) fn new(message: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { message: message.into(), next_step: next_step.into() }
    }

    pub(super) fn when(is_broken: bool, message: impl Into<String>, next_step: &str) -> Option<Self> {
        is_broken.then(|| Self::new(message, next_step))
    }
}
