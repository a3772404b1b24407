//! Replies as text for people. Everything from a ledger passes through [`printable`].

mod answers;
mod brief;
mod checkpoint;
mod compact;
mod coordination;
pub(crate) mod diagram;
mod explanations;
mod journey;
mod markdown;
mod packages;
mod pipeline;
mod setup;
mod standup;
mod work_order;

pub(crate) use project_state_base::text::printable;
use project_state_base::{Error, Notice};
use unicode_width::UnicodeWidthStr;

pub(crate) use self::coordination::{Style, coordination};
pub(crate) use self::packages::github_outputs;
pub(crate) use self::pipeline::events;

/// The last column of a table of entities. It is left out where none has a title.
const TITLE: &str = "TITLE";

/// The titles of the entities that a reply names.
type Titles = std::collections::BTreeMap<project_state_projector::model::Uri, String>;

/// A reply that can be shown to a person.
pub(crate) trait Text {
    /// Lines, without a final newline.
    fn text(&self) -> String;
}

impl Text for Notice {
    fn text(&self) -> String {
        format!("warning[{}]: {}", self.code, printable(&self.message))
    }
}

impl Text for Error {
    fn text(&self) -> String {
        format!("error[{}]: {}\n  next: {}", self.code, printable(&self.to_string()), printable(&self.next_step))
    }
}

/// Aligned columns under `header`, or just `if_empty`.
fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>, if_empty: &str) -> String {
    let mut rows: Vec<_> = [header.map(String::from)].into_iter().chain(rows).collect();
    if let Some(titles) =
        header.iter().position(|name| *name == TITLE).filter(|at| rows[1..].iter().all(|row| row[*at].is_empty()))
    {
        rows[0][titles].clear();
    }
    if rows.len() == 1 { printable(if_empty) } else { aligned(rows) }
}

/// Names and their values; one without a value is left out.
fn facts<const N: usize>(facts: [(&str, Option<String>); N]) -> String {
    aligned(facts.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])).collect())
}

fn aligned<const N: usize>(rows: Vec<[String; N]>) -> String {
    let rows: Vec<[String; N]> = rows.into_iter().map(|row| row.map(|cell| printable(&cell))).collect();
    // One enormous cell must not pad every other row to its width.
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(80);
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let pad =
            |(cell, width): (&String, usize)| format!("{cell}{}  ", " ".repeat(width.saturating_sub(cell.width())));
        let padded: String = row.iter().zip(widths).map(pad).collect();
        padded.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// `value` between `before` and `after`, or nothing.
fn affixed(value: Option<impl std::fmt::Display>, before: &str, after: &str) -> String {
    value.map(|value| format!("{before}{value}{after}")).unwrap_or_default()
}

/// `text` with one space for each run of white space.
pub(crate) fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// The blocks that have anything to say, with blank lines between them.
fn blocks(blocks: impl IntoIterator<Item = String>) -> String {
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_after_wide_and_combining_characters() {
        let rows = ["渡し船", "cafe\u{301}", "ferry"].map(|name| [name.to_owned(), "x".to_owned()]);
        assert_eq!(aligned(rows.into()), "渡し船  x\ncafe\u{301}    x\nferry   x");
    }
}
