# What the project is made of. Replace these two components with your own.
components:
  - id: core
    purpose: Say in one line what it is for.
    # A placeholder is no work to hand out. Remove this line from a real component.
    modifier: SKIPPED
    # These lead `project-state query affected` from changed files to tests.
    source_paths: [src/core/]
    test_paths: [tests/core/]

  - id: app
    purpose: What users run.
    modifier: SKIPPED
    # It is not buildable until these are VERIFIED.
    dependencies: [core]
    # What no entry point reaches is reported as an orphan.
    entry_point: cli
    source_paths: [src/app/]
    test_paths: [tests/app/]
