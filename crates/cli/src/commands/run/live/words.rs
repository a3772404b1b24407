//! How tasks, times and other people's text are written in the live view.

use std::fmt::Display;

use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
use console::truncate_str;
use project_state_base::text::without_passwords;

use crate::text::{on_one_line, printable};

pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const BUSY: Style = AnsiColor::Cyan.on_default();
pub(super) const HEED: Style = AnsiColor::Yellow.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default();
pub(super) const FAINT: Style = Style::new().dimmed();

const LONGEST_TEXT: usize = 500;
/// A longer id is a hash or the title over again.
const LONGEST_ID: usize = 14;

pub(super) fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// `text` on one line, without its colours or anything else that would steer a terminal.
pub(super) fn plain(text: &str) -> String {
    let text = printable(&on_one_line(&without_passwords(&strip_str(text).to_string())));
    truncate_str(&text, LONGEST_TEXT, "…").into()
}

/// The last part of a task's URI.
pub(super) fn id(task: &str) -> String {
    plain(task.rsplit('/').next().unwrap_or(task))
}

/// A task as people know it, such as `T002 Round fares`.
pub(super) fn label(task: &str, title: Option<&str>) -> String {
    match (id(task), title.map(plain)) {
        (id, None) => id,
        (id, Some(title)) if id.len() > LONGEST_ID => title,
        (id, Some(title)) => format!("{id} {title}"),
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `0:07`, or `1:02:07`.
pub(super) fn clock(seconds: i64) -> String {
    let seconds = seconds.max(0);
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
