//! What the name of a file says of its part in the tests, where no package says so.

use project_state_ledgers::mentions::FileKind;
use project_state_ledgers::paths::{folder_of, name_of};

const TEST_FOLDERS: [&str; 6] = ["test", "tests", "__tests__", "e2e", "cypress", "integration-tests"];
const FIXTURE_FOLDERS: [&str; 8] =
    ["fixtures", "fixture", "__fixtures__", "test-fixtures", "testdata", "test-data", "snapshots", "__snapshots__"];
const OTHER_PEOPLES_FOLDERS: [&str; 5] = ["vendor", "third_party", "third-party", "node_modules", ".yarn"];
/// How the settings start that a test runner or a compiler finds by itself.
const RUNNERS: [&str; 12] = [
    ".babelrc",
    ".mocharc",
    ".swcrc",
    "ava.",
    "babel.",
    "cypress.",
    "jest.",
    "karma.",
    "playwright.",
    "tsconfig",
    "vite.",
    "vitest.",
];

fn is_under(path: &str, folders: &[&str]) -> bool {
    folder_of(path).split('/').any(|folder| folders.contains(&folder))
}

/// Whether it lies in a folder of tests or of their data.
pub(super) fn is_among_tests(path: &str) -> bool {
    is_under(path, &TEST_FOLDERS) || is_under(path, &FIXTURE_FOLDERS)
}

/// Whether it is material for a test or a generator, and not meant to work where it is.
pub(super) fn is_sample(path: &str) -> bool {
    is_under(path, &FIXTURE_FOLDERS) || is_under(path, &["template", "templates"]) || path.contains("{{")
}

pub(super) fn is_vendored(path: &str) -> bool {
    is_under(path, &OTHER_PEOPLES_FOLDERS)
}

pub(super) fn is_test(path: &str) -> bool {
    let stem = name_of(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    is_under(path, &TEST_FOLDERS)
        || stem.split(['.', '_', '-']).any(|word| matches!(word, "test" | "tests" | "spec" | "cy" | "e2e"))
}

/// Whether it is loaded for every test in and below its folder, though none of them names it.
pub(super) fn sets_up_tests(path: &str) -> bool {
    let name = name_of(path);
    name == "conftest.py"
        || RUNNERS.iter().any(|start| name.starts_with(start)) && FileKind::of(path) == Some(FileKind::Settings)
}
