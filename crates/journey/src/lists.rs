//! Long lists in messages: a few items, and a count of the rest.

/// The first of `found`, and how many more there are.
pub(crate) fn first_of(found: &[impl std::fmt::Display]) -> String {
    match found {
        [] => String::new(),
        [only] => only.to_string(),
        [first, more @ ..] => format!("{first} (and {} more)", more.len()),
    }
}

/// At most `most` of `ids`, and how many more there are.
pub fn some_of(ids: &[String], most: usize) -> String {
    project_state_base::text::first_n(ids, most)
}
