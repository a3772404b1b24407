# A GitHub Actions workflow for a project that uses project-state. All its commands join one trace.
# Copy it to .github/workflows/ and collector.yaml to otel/, and set the repository variables
# PROJECT_STATE_GIT_URL and TRACE_BACKEND_ENDPOINT.
name: project-state
on: [push, pull_request]
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    env:
      OTEL_EXPORTER_OTLP_ENDPOINT: http://127.0.0.1:4318
      OTEL_RESOURCE_ATTRIBUTES: cicd.pipeline.run.id=${{ github.run_id }},vcs.ref.head.revision=${{ github.sha }}
    steps:
      - uses: actions/checkout@v4

      - name: Install project-state
        env:
          GIT_URL: ${{ vars.PROJECT_STATE_GIT_URL }}
        run: cargo install --locked --git "$GIT_URL" project-state

      - name: Start the collector
        env:
          BACKEND_ENDPOINT: ${{ vars.TRACE_BACKEND_ENDPOINT }}
        run: |
          docker run --detach --name collector --network host --env BACKEND_ENDPOINT \
            --volume "$PWD/otel/collector.yaml:/etc/otelcol/config.yaml:ro" otel/opentelemetry-collector:0.144.0
          curl --silent --output /dev/null --retry 30 --retry-delay 1 --retry-connrefused "$OTEL_EXPORTER_OTLP_ENDPOINT"

      # Leave this step out if the CI system already sets TRACEPARENT.
      - name: Begin the job's trace
        run: echo "TRACEPARENT=00-$(openssl rand -hex 16)-$(openssl rand -hex 8)-01" >> "$GITHUB_ENV"

      - run: project-state gate --to INTEGRATED --format text
      - run: project-state query orphans --no-self-heal --format text

      - name: Flush the collector and show where the time went
        if: always()
        run: docker stop collector && docker logs collector
