//! What the texts of several commands have in common. Everything from a ledger passes through [`printable`].

pub(crate) mod checkpoint;
pub(crate) mod compact;
pub(crate) mod diagram;
pub(crate) mod markdown;
pub(crate) mod pipeline;
pub(crate) mod work_order;

pub(crate) use project_state_base::text::{on_one_line, printable};
use project_state_base::{Error, Notice};
use unicode_width::UnicodeWidthStr;

/// The last column of a table of entities. It is left out where none has a title.
pub(crate) const TITLE: &str = "TITLE";

pub(crate) fn notice(notice: &Notice) -> String {
    format!("warning[{}]: {}", notice.code, printable(&notice.message))
}

pub(crate) fn error(error: &Error) -> String {
    format!("error[{}]: {}\n  next: {}", error.code, printable(&error.to_string()), printable(&error.next_step))
}

/// Aligned columns under `header`, or just `if_empty`.
pub(crate) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    if_empty: &str,
) -> String {
    let mut rows: Vec<_> = [header.map(String::from)].into_iter().chain(rows).collect();
    if let Some(titles) =
        header.iter().position(|name| *name == TITLE).filter(|at| rows[1..].iter().all(|row| row[*at].is_empty()))
    {
        rows[0][titles].clear();
    }
    if rows.len() == 1 { printable(if_empty) } else { aligned(rows) }
}

/// Names and their values; one without a value is left out.
pub(crate) fn facts<const N: usize>(facts: [(&str, Option<String>); N]) -> String {
    aligned(facts.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])).collect())
}

pub(crate) fn aligned<const N: usize>(rows: Vec<[String; N]>) -> String {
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
pub(crate) fn affixed(value: Option<impl std::fmt::Display>, before: &str, after: &str) -> String {
    value.map(|value| format!("{before}{value}{after}")).unwrap_or_default()
}

/// The blocks that have anything to say, with blank lines between them.
pub(crate) fn blocks(blocks: impl IntoIterator<Item = String>) -> String {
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
