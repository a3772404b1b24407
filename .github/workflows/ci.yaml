name: CI
on:
  push:
  pull_request:
  # Once a week, with the races and crash tests at their full counts.
  schedule:
    - cron: "17 3 * * 1"
permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      # Debian, because Ubuntu has Chromium only as a snap.
      image: rust:1.95-bookworm
      # Tests kill processes and wait for them to go, so orphans must be reaped.
      # The agent clients get a network namespace of their own.
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: apt-get update -qq && apt-get install -qq --no-install-recommends python3-venv
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup component add clippy rustfmt
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
        if: github.event_name != 'schedule'
      - run: PROJECT_STATE_TEST_ROUNDS=full .ci/run
        if: github.event_name == 'schedule'

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --workspace --locked --no-fail-fast
