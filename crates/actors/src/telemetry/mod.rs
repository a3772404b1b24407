//! Logs on standard error, and OpenTelemetry traces. With neither asked for, nothing is installed.

mod http;
mod process;
mod settings;

use std::collections::HashMap;
use std::time::Duration;

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{TraceContextExt, TracerProvider};
use opentelemetry_otlp::{RetryPolicy, SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use project_state_base::{Code, Notice, TraceId};
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{Layer, fmt};

/// The target of the line that each finished step logs.
pub(crate) const LOG: &str = "project_state::log";
/// The target of the span event that each observation becomes.
pub(crate) const OBSERVATION: &str = "project_state::observation";

const SERVICE: &str = "project-state";
/// The most that a dead or silent collector can add to a command.
const FLUSH_WAIT: Duration = Duration::from_millis(200);

/// Sends the spans that are left when it is dropped.
#[derive(Debug)]
pub struct Telemetry {
    provider: Option<SdkTracerProvider>,
}

impl Telemetry {
    /// Exports traces if the `OTEL_*` variables name a collector, and logs each step if `log_steps`.
    /// Settings that cannot be used give a notice, never a failure.
    pub fn install(log_steps: bool) -> (Self, Option<Notice>) {
        let (provider, notice) = match provider() {
            Ok(provider) => (provider, None),
            Err(cause) => (None, Some(Notice::new(Code::TelemetryDisabled, format!("no trace is sent: {cause}")))),
        };
        if provider.is_some() || log_steps {
            let traces = provider.as_ref().map(|provider| {
                let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer(SERVICE));
                let layer = layer.with_location(false).with_threads(false).with_tracked_inactivity(false);
                layer.with_target(false).with_filter(filter_fn(|what| what.is_span() || what.target() == OBSERVATION))
            });
            let logs = log_steps.then(|| {
                let layer = fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
                layer
                    .without_time()
                    .with_target(false)
                    .with_filter(filter_fn(|what| what.is_span() || what.target() == LOG))
            });
            // Fails only if the embedding program has a subscriber of its own, which then serves.
            let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(traces).with(logs));
        }
        (Self { provider }, notice)
    }

    /// Keeps the latest command's span open for [`Self::exit`]. A server must not ask for this: each of
    /// its traces would wait for the next.
    pub fn expect_exit(&self) {
        process::expect_exit();
    }

    /// Records the process's exit code on that span, and sends what is left.
    pub fn exit(self, code: u8) {
        process::end_last_root(Some(code));
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        process::end_last_root(None);
        if let Some(provider) = &self.provider {
            // A collector's trouble is never the command's.
            let _ = provider.shutdown_with_timeout(FLUSH_WAIT);
        }
    }
}

/// Makes `root` a child of `TRACEPARENT` if that is set, describes the process on it, and gives the id of its trace.
pub(crate) fn join_trace(root: &Span) -> TraceId {
    let header = |name: &str| Some((name.to_owned(), settings::variable(&name.to_uppercase())?));
    let headers: HashMap<_, _> = match settings::reads_traceparent() {
        true => ["traceparent", "tracestate"].into_iter().filter_map(header).collect(),
        false => HashMap::new(),
    };
    let parent = TraceContextPropagator::new().extract(&headers);
    // Fails only when nothing is being traced.
    let _ = root.set_parent(parent.clone());
    process::describe(root);
    let ids = [root.context(), parent].map(|context| context.span().span_context().trace_id());
    let known = ids.into_iter().find(|id| *id != opentelemetry::TraceId::INVALID);
    known.map_or_else(TraceId::generate, |id| TraceId(id.to_bytes()))
}

fn provider() -> Result<Option<SdkTracerProvider>, String> {
    let Some(endpoint) = settings::endpoint() else { return Ok(None) };
    let exporter = SpanExporter::builder()
        .with_http()
        .with_protocol(settings::protocol()?)
        .with_http_client(http::Client::for_endpoint(&endpoint)?)
        .with_retry_policy(RetryPolicy::disabled())
        .build()
        .map_err(|cause| cause.to_string())?;
    let provider = SdkTracerProvider::builder().with_resource(settings::resource()).with_sampler(settings::sampler());
    Ok(Some(provider.with_batch_exporter(exporter).build()))
}
