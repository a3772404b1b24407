//! The lines of a Markdown file that matter to a reader of its tables.

/// A line outside front matter, code fences and comments.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Line {
    Heading {
        level: usize,
        text: String,
    },
    /// Cells without their padding and emphasis.
    Row {
        cells: Vec<String>,
        has_leading_pipe: bool,
    },
    /// The dashes under a table's header.
    Rule,
    Other,
}

/// The visible lines of `markdown`, each with its number from 1. Fails with the line of a fence
/// or comment that is never closed, if that hides a table row.
pub(super) fn lines(markdown: &str) -> Result<Vec<(usize, Line)>, usize> {
    let markdown = markdown.replace("\r\n", "\n").replace('\r', "\n");
    let mut hidden: Option<(Closer, usize)> = None;
    let mut last_hidden_row = 0;
    let mut visible = Vec::new();
    for (line, number) in markdown.lines().map(str::trim).zip(1..).skip(front_matter_lines(&markdown)) {
        match &hidden {
            Some((closer, _)) if closer.closes(line) => hidden = None,
            Some(_) if line.starts_with('|') => last_hidden_row = number,
            Some(_) => {}
            None => {
                hidden = Closer::opened_by(line).map(|closer| (closer, number));
                visible.push((number, if hidden.is_some() { Line::Other } else { classify(line) }));
            }
        }
    }
    match hidden {
        Some((_, opened_at)) if last_hidden_row > opened_at => Err(opened_at),
        _ => Ok(visible),
    }
}

/// A file may also open with a horizontal rule, so what holds a table row is not front matter.
fn front_matter_lines(markdown: &str) -> usize {
    let mut lines = markdown.lines();
    if lines.next().map(str::trim_end) != Some("---") {
        return 0;
    }
    lines.take_while(|line| !line.starts_with('|')).position(|line| line.trim_end() == "---").map_or(0, |n| n + 2)
}

enum Closer {
    Fence { mark: char, length: usize },
    Comment,
}

impl Closer {
    fn opened_by(line: &str) -> Option<Self> {
        if line.starts_with("<!--") && !line.contains("-->") {
            return Some(Self::Comment);
        }
        let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let info = line.trim_start_matches(mark);
        let length = line.len() - info.len();
        (length >= 3 && !info.contains('`')).then_some(Self::Fence { mark, length })
    }

    fn closes(&self, line: &str) -> bool {
        match *self {
            Self::Fence { mark, length } => line.len() >= length && line.chars().all(|c| c == mark),
            Self::Comment => line.contains("-->"),
        }
    }
}

fn classify(line: &str) -> Line {
    let title = line.trim_start_matches('#');
    if title.len() < line.len() && title.starts_with(' ') && !title.trim_start().starts_with('|') {
        return Line::Heading { level: line.len() - title.len(), text: plain(title).to_lowercase() };
    }
    if !line.contains('|') || line.starts_with("<!--") {
        return Line::Other;
    }
    if line.contains('-') && line.chars().all(|c| matches!(c, '|' | '-' | ':' | '+' | ' ' | '\t')) {
        return Line::Rule;
    }
    // An escaped pipe is text. No cell that we read can hold one, so any stand-in will do.
    let line = line.replace("\\|", "/");
    let inner = line.strip_prefix('|').unwrap_or(&line);
    let cells = inner.strip_suffix('|').unwrap_or(inner).split('|').map(plain).collect();
    Line::Row { cells, has_leading_pipe: line.starts_with('|') }
}

/// `text` without padding, backticks, bold or italics.
pub(super) fn plain(text: &str) -> String {
    let text = text.replace(['`', '*', '\\'], "");
    let mut text = text.trim();
    while let Some(inner) = text.strip_prefix('_').and_then(|rest| rest.strip_suffix('_')) {
        text = inner.trim();
    }
    text.to_owned()
}
