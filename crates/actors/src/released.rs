//! What this crate has released and no longer needs itself.

use std::sync::{Mutex, PoisonError};

use crate::bus::Progress;

static NEWEST_PIPELINE: Mutex<Option<Progress>> = Mutex::new(None);

/// [`Progress::activity`] of the pipeline that was started last.
pub fn activity() -> Option<&'static str> {
    NEWEST_PIPELINE.lock().unwrap_or_else(PoisonError::into_inner).as_ref()?.activity()
}

pub(crate) fn follow(progress: Progress) {
    *NEWEST_PIPELINE.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
}
