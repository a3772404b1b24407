//! The terminal. Its modes and its cursor are left as they are, so Ctrl-C is a signal and a kill leaves nothing to mend.

use std::io;

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use console::{Term, measure_text_width};

use super::panel::Size;

pub(super) struct Screen {
    terminal: Term,
    /// The panel as it was last drawn. The cursor is on the row under it.
    shown: Vec<String>,
}

impl Screen {
    pub(super) fn of_standard_output() -> Self {
        Self { terminal: Term::buffered_stdout(), shown: Vec::new() }
    }

    pub(super) fn size(&self) -> Size {
        let (rows, columns) = self.terminal.size();
        Size { rows: rows.into(), columns: columns.into() }
    }

    /// Adds `kept` to what scrolls, and replaces the panel, in one write.
    pub(super) fn draw(&mut self, kept: &[String], panel: Vec<String>) -> io::Result<()> {
        if kept.is_empty() && panel == self.shown {
            return Ok(());
        }
        let columns = self.size().columns;
        self.terminal.move_cursor_up(rows_taken(&self.shown, columns))?;
        for line in kept.iter().chain(&panel) {
            // Line by line, since erasing all first would flicker.
            self.terminal.clear_line()?;
            if measure_text_width(line) > columns {
                self.terminal.clear_to_end_of_screen()?;
            }
            self.terminal.write_line(&as_wanted(line))?;
        }
        self.terminal.clear_to_end_of_screen()?;
        self.shown = panel;
        self.terminal.flush()
    }
}

/// `text` without its colours if the user wants none, as with `NO_COLOR`.
pub(super) fn as_wanted(text: &str) -> String {
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never { strip_str(text).to_string() } else { text.into() }
}

/// A terminal that has become narrower has wrapped the lines that no longer fit.
pub(super) fn rows_taken(lines: &[String], columns: usize) -> usize {
    lines.iter().map(|line| measure_text_width(line).div_ceil(columns.max(1)).max(1)).sum()
}
