//! What OpenTelemetry's conventions for command-line programs put on a root span.
//!
//! The exit code is known only after the reply has been shown, so the last root span is kept open until then.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{env, mem, process};

use opentelemetry::trace::Status;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::SERVICE;

// These belong to the process, as the subscriber does.
static EXPECTS_EXIT: AtomicBool = AtomicBool::new(false);
static LAST_ROOT: Mutex<Option<Span>> = Mutex::new(None);

pub(super) fn expect_exit() {
    EXPECTS_EXIT.store(true, Ordering::Relaxed);
}

pub(super) fn describe(root: &Span) {
    if root.is_disabled() {
        return;
    }
    let name = env::current_exe().ok().and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
    root.set_attribute("process.executable.name", name.unwrap_or_else(|| SERVICE.into()));
    root.set_attribute("process.pid", i64::from(process::id()));
    if EXPECTS_EXIT.load(Ordering::Relaxed) {
        replace_last_root(Some(root.clone()));
    }
}

/// Ends the span that was kept open, with the exit code if there is one.
pub(super) fn end_last_root(exit_code: Option<u8>) {
    let (Some(root), Some(code)) = (replace_last_root(None), exit_code) else { return };
    root.set_attribute("process.exit.code", i64::from(code));
    if code != 0 {
        root.set_attribute("error.type", code.to_string());
        // The SDK keeps a status that has a message in place of this one.
        root.set_status(Status::error(""));
    }
}

fn replace_last_root(root: Option<Span>) -> Option<Span> {
    mem::replace(&mut LAST_ROOT.lock().unwrap_or_else(PoisonError::into_inner), root)
}
