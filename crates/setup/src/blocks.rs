//! A block of our lines in a text file.

use std::ops::Range;

use crate::part::Text;

/// The line break that `text` uses.
pub(crate) fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// `text`, and then `block`, which has no final line break.
pub(crate) fn appended(text: &str, block: &str) -> String {
    let newline = newline(text);
    let gap = if text.is_empty() { "" } else { newline };
    format!("{text}{gap}{}{newline}", block.replace('\n', newline))
}

/// `text` as it was before the block at `span` was appended. A file that held nothing else goes.
pub(crate) fn removed(text: &str, span: Range<usize>) -> Text {
    let (before, after, newline) = (&text[..span.start], &text[span.end..], newline(text));
    let after = after.strip_prefix(newline).unwrap_or(after);
    // The line break before it is ours too, unless the user's own text needs it now.
    let trimmed = before.strip_suffix(newline).filter(|rest| after.is_empty() || rest.ends_with('\n'));
    Some(format!("{}{after}", trimmed.unwrap_or(before))).filter(|rest| !rest.is_empty())
}
