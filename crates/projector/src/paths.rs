//! The source and test paths that ledgers declare.

pub(crate) const GLOB_MARKS: [char; 3] = ['*', '?', '['];

/// With `/` between its parts, and without `.`, an empty part or a `..` that can be undone.
pub(crate) fn normal(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.trim().split(['/', '\\']) {
        match (part, parts.last()) {
            ("" | ".", _) => {}
            ("..", Some(last)) if *last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

/// The file, folder or glob that a ledger means, from the project root.
pub(crate) fn declared(written: &str) -> String {
    // A test may be named within its file, as `test_fares.py::islanders`.
    normal(written.split("::").next().unwrap_or_default().trim_start_matches('/'))
}
