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
      options: --init
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: apt-get update -qq && apt-get install -qq --no-install-recommends python3-venv
      - run: rustup component add clippy rustfmt
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
        if: github.event_name != 'schedule'
      - run: PROJECT_STATE_TEST_ROUNDS=full .ci/run
        if: github.event_name == 'schedule'
