//! The observer's message: a report, and the permit to write it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use project_state_ledgers::observations::Report;

pub(crate) struct Publication {
    pub(crate) report: Report,
    pub(crate) permit: Arc<Permit>,
}

/// The right to write the two files. The observer takes it in order to commit, and a publisher
/// that has waited long enough takes it so that the observer cannot. A write that landed after
/// the projector had read the file would make the new run stale at once.
#[derive(Default)]
pub(crate) struct Permit {
    is_taken: AtomicBool,
}

impl Permit {
    /// True for the first caller only.
    pub(crate) fn take(&self) -> bool {
        !self.is_taken.swap(true, Ordering::SeqCst)
    }
}
