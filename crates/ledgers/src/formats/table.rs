//! The lines of a Markdown file that matter to a reader of its tables.
//!
//! This goes by line because the ledger's own tools do, and a CommonMark parser such as
//! pulldown-cmark reads their files differently. It finds no table in rows without a header, or
//! after a blank line. It shows the rows in a comment that opens in mid-line. It ends a list item's
//! fence at the first line that is not indented, and does not report a fence that is never closed.

use project_state_base::limits;

use crate::declarations::Row;

/// A line that is bold and nothing else heads a section, below every real heading.
pub(super) const BOLD_LEVEL: usize = 7;

/// A line outside front matter, code fences and comments.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Line {
    Heading {
        level: usize,
        text: String,
    },
    /// Cells without their padding, and without emphasis other than underscores.
    Row {
        cells: Vec<String>,
        has_leading_pipe: bool,
        has_trailing_pipe: bool,
    },
    /// The dashes under a table's header.
    Rule,
    Other,
}

/// What keeps a file from being read, and on which line.
pub(super) type Fault = (usize, String);

/// The lines of `markdown`, which ends them with `\n`, each with its number from 1.
pub(super) fn lines(markdown: &str) -> impl Iterator<Item = Result<(usize, Line), Fault>> {
    let mut lines = markdown.lines().zip(1..).skip(front_matter_lines(markdown)).peekable();
    let mut hidden: Option<Hidden> = None;
    std::iter::from_fn(move || {
        let Some((line, number)) = lines.next() else {
            let unclosed = hidden.take().filter(|hidden| hidden.holds_rows)?;
            let cause = "this code fence or comment is never closed, and hides the table rows below it";
            return Some(Err((unclosed.opened_at, cause.into())));
        };
        if line.len() > limits::TEXT_BYTES {
            return Some(Err((number, limits::too_long())));
        }
        if let Some(inside) = &mut hidden {
            inside.holds_rows |= line.trim_start().starts_with('|');
            hidden.take_if(|inside| inside.closer.closes(line));
            return Some(Ok((number, Line::Other)));
        }
        let opened = Closer::opened_by(line);
        let visible = &line[..opened.as_ref().map_or(line.len(), |(at, _)| *at)];
        hidden = opened.map(|(_, closer)| Hidden { closer, opened_at: number, holds_rows: false });
        Some(Ok((number, classify(visible.trim(), lines.peek().map_or("", |(next, _)| next.trim())))))
    })
}

/// A file may also open with a horizontal rule, so what holds a table row is not front matter.
fn front_matter_lines(markdown: &str) -> usize {
    let mut lines = markdown.lines();
    if lines.next().map(str::trim_end) != Some("---") {
        return 0;
    }
    lines.take_while(|line| !line.starts_with('|')).position(|line| line.trim_end() == "---").map_or(0, |n| n + 2)
}

struct Hidden {
    closer: Closer,
    opened_at: usize,
    holds_rows: bool,
}

enum Closer {
    Fence { mark: char, length: usize, column: usize },
    Tag(&'static str),
}

impl Closer {
    /// Where in `line` something opens that hides the lines below, and what ends it.
    fn opened_by(line: &str) -> Option<(usize, Self)> {
        let content = without_markers(line);
        let column = line.len() - content.len();
        if let Some(mark) = content.chars().next().filter(|mark| matches!(mark, '`' | '~')) {
            let info = content.trim_start_matches(mark);
            let length = content.len() - info.len();
            if length >= 3 && !info.contains('`') {
                return Some((0, Self::Fence { mark, length, column }));
            }
        }
        [("<!--", "-->"), ("<pre>", "</pre>")].into_iter().find_map(|(opener, closer)| {
            let at = line.rfind(opener)?;
            let is_quoted = line[..at].matches('`').count() % 2 == 1;
            (!is_quoted && !line[at..].contains(closer)).then_some((at, Self::Tag(closer)))
        })
    }

    fn closes(&self, line: &str) -> bool {
        match *self {
            // One that is indented four further is the fence's content.
            Self::Fence { mark, length, column } => {
                let content = line.trim_start_matches([' ', '\t', '>']);
                let is_fence = content.trim_end().len() >= length && content.trim_end().chars().all(|c| c == mark);
                is_fence && line.len() - content.len() < column + 4
            }
            Self::Tag(closer) => line.contains(closer),
        }
    }
}

/// `line` without its indentation, and the marks of the lists and quotes that it is in.
fn without_markers(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_whitespace() || c.is_ascii_digit() || ">-+*.)".contains(c))
}

fn classify(line: &str, next: &str) -> Line {
    let heading = |level, title| Line::Heading { level, text: plain(&unmarked(title)).to_lowercase() };
    let title = line.trim_start_matches('#');
    if title.len() < line.len() && title.starts_with(' ') && !title.trim_start().starts_with('|') {
        return heading(line.len() - title.len(), title);
    }
    if !line.contains('|') {
        let is_underlined = |mark| next.len() >= 3 && next.chars().all(|c| c == mark);
        return match line.starts_with(char::is_alphanumeric) {
            true if is_underlined('=') => heading(1, line),
            true if is_underlined('-') => heading(2, line),
            false if line.starts_with("**") && line.trim_end_matches(':').ends_with("**") => heading(BOLD_LEVEL, line),
            _ => Line::Other,
        };
    }
    if line.starts_with("<!--") {
        return Line::Other;
    }
    if line.contains('-') && line.chars().all(|c| matches!(c, '|' | '-' | ':' | '+' | ' ' | '\t')) {
        return Line::Rule;
    }
    // An escaped pipe is text. No cell that we read can hold one, so any stand-in will do.
    let line = line.replace("\\|", "/");
    let inner = line.strip_prefix('|').unwrap_or(&line);
    let cells = inner.strip_suffix('|').unwrap_or(inner).split('|').map(unmarked).collect();
    Line::Row { cells, has_leading_pipe: line.starts_with('|'), has_trailing_pipe: inner.ends_with('|') }
}

/// `text` without padding, backticks, asterisks or escapes. Underscores stay, since a name can have them.
fn unmarked(text: &str) -> String {
    text.replace(['`', '*', '\\'], "").trim().to_owned()
}

/// `text` without the underscores around it that make it bold or italic.
pub(super) fn plain(text: &str) -> &str {
    Row::readings(text).last().unwrap_or(text)
}
