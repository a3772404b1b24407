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

/// The visible lines of `markdown`, each with its number from 1.
pub(super) fn lines(markdown: &str) -> Vec<(usize, Line)> {
    let mut hidden_until: Option<Closer> = None;
    let mut visible = Vec::new();
    for (line, number) in markdown.lines().map(str::trim).zip(1..).skip(front_matter_lines(markdown)) {
        match &hidden_until {
            Some(closer) if closer.closes(line) => hidden_until = None,
            Some(_) => {}
            None => {
                hidden_until = Closer::opened_by(line);
                visible.push((number, if hidden_until.is_some() { Line::Other } else { classify(line) }));
            }
        }
    }
    visible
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
