# An OpenTelemetry Collector to run beside project-state. It answers at once on loopback, and does
# the waiting for a distant backend that a short command cannot. It needs release 0.144 or later.
#
#   BACKEND_ENDPOINT=https://traces.example.com otelcol --config otel/collector.yaml
receivers:
  otlp:
    protocols:
      http:
        endpoint: 127.0.0.1:4318

processors:
  batch:
    timeout: 1s

exporters:
  debug:
    verbosity: normal
  otlp_http:
    endpoint: ${env:BACKEND_ENDPOINT}

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [batch]
      exporters: [debug, otlp_http]
