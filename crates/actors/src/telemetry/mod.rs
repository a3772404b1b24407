//! Logs on standard error, and OpenTelemetry traces. With neither asked for, nothing is installed.

mod http;

use std::collections::HashMap;
use std::env;
use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{TraceContextExt, TracerProvider};
use opentelemetry_otlp::{Protocol, RetryPolicy, SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::resource::{EnvResourceDetector, ResourceDetector};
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
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some(provider) = &self.provider {
            // A collector's trouble is never the command's.
            let _ = provider.shutdown_with_timeout(FLUSH_WAIT);
        }
    }
}

/// Makes `root` a child of `TRACEPARENT` if that is set, and gives the id of its trace.
pub(crate) fn join_trace(root: &Span) -> TraceId {
    let headers = ["traceparent", "tracestate"].map(|name| Some((name.to_owned(), variable(&name.to_uppercase())?)));
    let parent = TraceContextPropagator::new().extract(&headers.into_iter().flatten().collect::<HashMap<_, _>>());
    // Fails only when nothing is being traced.
    let _ = root.set_parent(parent.clone());
    let ids = [root.context(), parent].map(|context| context.span().span_context().trace_id());
    let known = ids.into_iter().find(|id| *id != opentelemetry::TraceId::INVALID);
    known.map_or_else(TraceId::generate, |id| TraceId(id.to_bytes()))
}

fn provider() -> Result<Option<SdkTracerProvider>, String> {
    let is_disabled = variable("OTEL_SDK_DISABLED").is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
        || variable("OTEL_TRACES_EXPORTER").is_some_and(|names| !names.split(',').any(|name| name.trim() == "otlp"));
    let Some(endpoint) = otlp_setting("ENDPOINT").filter(|_| !is_disabled) else { return Ok(None) };
    let protocol = match otlp_setting("PROTOCOL").as_deref() {
        None | Some("http/protobuf") => Protocol::HttpBinary,
        Some("http/json") => Protocol::HttpJson,
        Some(other) => return Err(format!("the protocol `{other}` is not supported; use http/protobuf")),
    };
    let exporter = SpanExporter::builder()
        .with_http()
        .with_protocol(protocol)
        .with_http_client(http::Client::for_endpoint(&endpoint)?)
        .with_retry_policy(RetryPolicy::disabled())
        .build()
        .map_err(|cause| cause.to_string())?;
    Ok(Some(SdkTracerProvider::builder().with_resource(resource()).with_batch_exporter(exporter).build()))
}

fn resource() -> Resource {
    let resource = Resource::builder().with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
    let is_named = variable("OTEL_SERVICE_NAME").is_some()
        || EnvResourceDetector::new().detect().get(&"service.name".into()).is_some();
    if is_named { resource } else { resource.with_service_name(SERVICE) }.build()
}

/// The exporter's setting for traces, or else its general one.
fn otlp_setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}")).or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
