//! The `OTEL_*` variables, where the SDK does not read them as the specification says.

use std::env;
use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry_otlp::Protocol;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::resource::TelemetryResourceDetector;
use opentelemetry_sdk::trace::Sampler;
use percent_encoding::percent_decode_str;

use super::SERVICE;

const DEFAULT_TIMEOUT_MS: u64 = 10_000;
/// The specification's values for `OTEL_PROPAGATORS` that do not read `TRACEPARENT`.
const OTHER_PROPAGATORS: [&str; 7] = ["none", "baggage", "b3", "b3multi", "jaeger", "xray", "ottrace"];

/// The collector's address, unless tracing is off.
pub(super) fn endpoint() -> Option<String> {
    let is_disabled = variable("OTEL_SDK_DISABLED").is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
        || words("OTEL_TRACES_EXPORTER").is_some_and(|names| !names.iter().any(|name| name == "otlp"));
    otlp("ENDPOINT").filter(|_| !is_disabled)
}

pub(super) fn protocol() -> Result<Protocol, String> {
    match otlp("PROTOCOL").map(|name| name.to_ascii_lowercase()).as_deref() {
        None | Some("http/protobuf") => Ok(Protocol::HttpBinary),
        Some("http/json") => Ok(Protocol::HttpJson),
        Some(other) => Err(format!("the protocol `{other}` is not supported; use http/protobuf")),
    }
}

/// The limit on one request. Zero stands for none.
pub(super) fn timeout() -> Option<Duration> {
    let milliseconds = otlp("TIMEOUT").and_then(|text| text.parse().ok()).unwrap_or(DEFAULT_TIMEOUT_MS);
    (milliseconds > 0).then(|| Duration::from_millis(milliseconds))
}

pub(super) fn sampler() -> Sampler {
    let ratio = variable("OTEL_TRACES_SAMPLER_ARG").and_then(|text| text.parse().ok());
    let by_ratio = Sampler::TraceIdRatioBased(ratio.filter(|it| (0.0..=1.0).contains(it)).unwrap_or(1.0));
    let unless_parent_decides = |root: Sampler| Sampler::ParentBased(Box::new(root));
    match variable("OTEL_TRACES_SAMPLER").unwrap_or_default().to_ascii_lowercase().as_str() {
        "always_on" => Sampler::AlwaysOn,
        "always_off" => Sampler::AlwaysOff,
        "traceidratio" => by_ratio,
        "parentbased_always_off" => unless_parent_decides(Sampler::AlwaysOff),
        "parentbased_traceidratio" => unless_parent_decides(by_ratio),
        _ => unless_parent_decides(Sampler::AlwaysOn),
    }
}

/// Whether to join the caller's trace. A name that the specification does not have counts for nothing.
pub(super) fn reads_traceparent() -> bool {
    let names = words("OTEL_PROPAGATORS").unwrap_or_default();
    names.iter().any(|name| name == "tracecontext") || !names.iter().any(|name| OTHER_PROPAGATORS.contains(&&**name))
}

/// Ours, then `OTEL_RESOURCE_ATTRIBUTES`, then `OTEL_SERVICE_NAME`: the later value stands.
pub(super) fn resource() -> Resource {
    let decoded = |text: &str| percent_decode_str(text.trim()).decode_utf8_lossy().into_owned();
    let attributes = variable("OTEL_RESOURCE_ATTRIBUTES").unwrap_or_default();
    let pairs = attributes.split(',').filter_map(|pair| pair.split_once('='));
    Resource::builder_empty()
        .with_detector(Box::new(TelemetryResourceDetector))
        .with_service_name(SERVICE)
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
        .with_attributes(pairs.map(|(key, value)| KeyValue::new(decoded(key), decoded(value))))
        .with_attributes(variable("OTEL_SERVICE_NAME").map(|name| KeyValue::new("service.name", name)))
        .build()
}

/// The exporter's setting for traces, or else its general one.
pub(super) fn otlp(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}")).or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

/// A list of enumerated values, in lower case.
fn words(name: &str) -> Option<Vec<String>> {
    Some(variable(name)?.split(',').map(|word| word.trim().to_ascii_lowercase()).collect())
}

/// An empty variable counts as unset.
pub(super) fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
