//! Small operations on text that several formats need.

/// `text` with `\n` for every kind of line end.
pub(super) fn with_unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The first run of digits in `text`.
pub(super) fn first_digits(text: &str) -> Option<&str> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())
}
