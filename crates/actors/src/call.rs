//! What travels with every message: the command's trace and its notices.
//!
//! kameo starts a new trace in each handler, so spans nest only if messages carry their parent.

use std::fmt::{Display, Write};
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use kameo::error::SendError;
use opentelemetry::trace::Status;
use opentelemetry::{KeyValue, Value};
use project_state_base::{Code, Error, Notice, Result, TraceId};
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::telemetry;

/// The outcome of a command, and what the user should know whichever way it went.
#[derive(Debug)]
pub struct Reply<T> {
    /// The answer, or why there is none.
    pub result: Result<T>,
    /// Warnings, oldest first.
    pub notices: Vec<Notice>,
}

/// The stage that began last.
static STAGE: Mutex<&str> = Mutex::new("");

/// What the actors are busy with, in words for someone who waits.
pub fn activity() -> Option<&'static str> {
    Some(match *STAGE.lock().unwrap_or_else(PoisonError::into_inner) {
        "read" => "reading the ledgers",
        "verify" => "verifying",
        "lock" => "waiting for another build",
        "project" => "projecting the ledgers",
        "observe" => "recording observations",
        "sign" => "signing the projection",
        "promote" => "promoting",
        "query" => "answering",
        "coordinate" => "working in the coordination store",
        "journey" => "working in the journey",
        _ => return None,
    })
}

/// A message, as part of a call.
pub(crate) struct Traced<T>(pub(crate) Call, pub(crate) T);

/// One command on its way through the actors.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) span: Span,
    pub(crate) trace_id: TraceId,
    started: Instant,
    notices: Arc<Mutex<Vec<Notice>>>,
}

impl Call {
    /// Runs `work` as the root of a trace.
    pub(crate) async fn run<T>(command: &'static str, work: impl AsyncFnOnce(&Stage) -> Result<T>) -> Reply<T> {
        let span = tracing::info_span!(parent: None, "command", otel.name = format!("project-state {command}"));
        let trace_id = telemetry::join_trace(&span);
        let call = Self { span, trace_id, started: Instant::now(), notices: Arc::default() };
        let root = Stage::new(command, call.clone());
        let result = work(&root).await;
        let result = root.finish(result);
        let notices = std::mem::take(&mut *call.notices.lock().unwrap_or_else(PoisonError::into_inner));
        Reply { result, notices }
    }

    /// Opens a span inside this one.
    pub(crate) fn stage(&self, name: &'static str) -> Stage {
        *STAGE.lock().unwrap_or_else(PoisonError::into_inner) = name;
        let span = tracing::info_span!(parent: &self.span, "stage", otel.name = name);
        Stage::new(name, Self { span, ..self.clone() })
    }

    pub(crate) fn with<T>(&self, message: T) -> Traced<T> {
        Traced(self.clone(), message)
    }

    /// The time since the command began.
    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Adds a notice, once however often its step is retried.
    pub(crate) fn notify(&self, code: Code, message: impl Display) {
        let notice = Notice::new(code, message.to_string());
        let mut notices = self.notices.lock().unwrap_or_else(PoisonError::into_inner);
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }
}

/// One timed step of a call. It is a [`Call`] to the steps inside it.
pub(crate) struct Stage {
    name: &'static str,
    call: Call,
    opened: Instant,
    facts: Mutex<Vec<KeyValue>>,
}

impl Stage {
    fn new(name: &'static str, call: Call) -> Self {
        Self { name, call, opened: Instant::now(), facts: Mutex::default() }
    }

    pub(crate) fn record(&self, key: &'static str, value: impl Into<Value>) {
        if !self.span.is_disabled() {
            let fact = KeyValue::new(format!("project_state.{key}"), value);
            self.facts.lock().unwrap_or_else(PoisonError::into_inner).push(fact);
        }
    }

    pub(crate) fn count(&self, key: &'static str, count: impl TryInto<i64>) {
        self.record(key, count.try_into().unwrap_or(i64::MAX));
    }

    /// Closes the span, marking it as failed if `result` is.
    pub(crate) fn finish<T>(self, result: Result<T>) -> Result<T> {
        if let Err(error) = &result {
            self.record("error_code", error.code.to_string());
            self.span.set_status(Status::error(error.to_string()));
        }
        result
    }
}

impl Deref for Stage {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.call
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.record("latency_ms", self.opened.elapsed().as_micros() as f64 / 1000.0);
        let mut line = String::new();
        for KeyValue { key, value, .. } in self.facts.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
            let _ = write!(line, " {}={value}", key.as_str().trim_start_matches("project_state."));
            self.call.span.set_attribute(key, value);
        }
        tracing::info!(target: telemetry::LOG, parent: None, "{}{line}", self.name);
    }
}

/// The handler's own error, or an internal one if the actor died.
pub(crate) fn undelivered<M>(error: SendError<M, Error>) -> Error {
    match error {
        SendError::HandlerError(error) => error,
        lost => Error::internal(format!("an actor stopped: {lost}")),
    }
}

/// Runs slow work off the runtime's one thread, so that heartbeats and signals are still served.
/// A panic goes on in the calling actor, like one of its own.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        Err(Err(cancelled)) => Err(Error::internal(cancelled)),
    }
}
