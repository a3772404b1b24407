//! What travels with every message: the command's trace, its notices and the bus.
//!
//! kameo starts a new trace in each handler, so spans nest only if messages carry their parent.

use std::fmt::Write;
use std::ops::Deref;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use opentelemetry::trace::Status;
use opentelemetry::{KeyValue, Value};
use project_state_base::{Code, Error, Notices, Result, TraceId};
use project_state_coordination::Caller;
use project_state_coordination::running::News;
use project_state_ledgers::observations::Report;
use project_state_workspace::{Project, Reading};
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::bus::Bus;
use crate::telemetry;

/// A message, as part of a call.
pub(crate) struct Traced<T>(pub(crate) Call, pub(crate) T);

/// One command on its way through the actors.
#[derive(Clone)]
pub struct Call {
    pub(crate) span: Span,
    /// The id of its trace, which its events carry.
    pub trace_id: TraceId,
    /// What the user should know, whichever way the command goes.
    pub notices: Notices,
    bus: Bus,
    started: Instant,
}

impl Call {
    /// Opens a span inside this one.
    pub fn stage(&self, name: &'static str) -> Stage {
        self.bus.announce(name);
        let span = tracing::info_span!(parent: &self.span, "stage", otel.name = name);
        Stage::new(name, Self { span, ..self.clone() })
    }

    /// Publishes what has happened in a run.
    pub(crate) fn tell(&self, news: News) {
        self.bus.tell(news);
    }

    /// Does `work` for this call, on a thread that may block.
    pub(crate) fn as_caller<T>(&self, project: &Project, work: impl FnOnce(&Caller<'_>) -> T) -> T {
        let read_plan = &|| Reading::of(project, &self.notices).view();
        work(&Caller { project, notices: &self.notices, trace_id: self.trace_id, read_plan })
    }

    pub(crate) fn with<T>(&self, message: T) -> Traced<T> {
        Traced(self.clone(), message)
    }

    /// Has `report` recorded, and says how many observations were. This cannot fail, and once it
    /// returns, `active.yaml` will not change on account of this report.
    pub(crate) async fn observe(&self, report: Report) -> usize {
        let stage = self.stage("observe");
        for observation in report.observations() {
            tracing::info!(
                target: telemetry::OBSERVATION,
                parent: &stage.span,
                category = observation.category,
                severity = observation.severity,
                dedup_key = observation.dedup_key,
                what_happened = observation.what_happened,
                "observation",
            );
        }
        let recorded = self.bus.publish(report).await;
        stage.count("observations", *recorded.as_ref().unwrap_or(&0));
        stage.finish(recorded).unwrap_or_else(|error| {
            self.notices.add(Code::ObserverFailed, format!("observations were not recorded: {error}"));
            0
        })
    }

    /// The time since the command began.
    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }
}

/// One timed step of a call. It is a [`Call`] to the steps inside it.
pub struct Stage {
    name: &'static str,
    call: Call,
    opened: Instant,
    facts: Mutex<Vec<KeyValue>>,
}

impl Stage {
    /// The root of a command's trace.
    pub(crate) fn root(bus: &Bus, command: &'static str) -> Self {
        let span = tracing::info_span!(parent: None, "command", otel.name = format!("project-state {command}"));
        let trace_id = telemetry::join_trace(&span);
        Self::new(
            command,
            Call { span, trace_id, notices: Notices::default(), bus: bus.clone(), started: Instant::now() },
        )
    }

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
    pub fn finish<T>(self, result: Result<T>) -> Result<T> {
        result.inspect_err(|error| self.record_failure(error))
    }

    pub(crate) fn record_failure(&self, error: &Error) {
        self.record("error_code", error.code.to_string());
        self.span.set_status(Status::error(error.to_string()));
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
