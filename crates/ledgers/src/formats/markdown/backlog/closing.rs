//! The edit that gives a task the status of finished work, and changes no other byte.
//!
//! The `backlog` command is not run for it, since a change of status there runs the project's `onStatusChange`.

use project_state_base::Result;
use serde_json::Value;

use super::statuses::Statuses;
use super::task;
use crate::formats::markdown::front_matter;
use crate::ledger::Closing;
use crate::source::{Source, offset_in};

pub(super) fn close(file: &Source, statuses: &Statuses) -> Result<Option<Closing>> {
    let is_finished = |file: &Source| {
        let keys = task::page_of(file, &mut Vec::new()).ok()?.and_then(|page| front_matter::read(&page).ok()?)?;
        Some(keys.get("status").and_then(front_matter::text).is_some_and(|status| statuses.is_finished(&status)))
    };
    if is_finished(file) == Some(true) {
        return Ok(Some(Closing::AlreadyClosed));
    }
    let edited = str::from_utf8(file.input().bytes).ok().and_then(|text| with_status(text, statuses.finishing()));
    // YAML can write a value in ways that no edit of one line changes rightly.
    let edited = edited.filter(|text| is_finished(&Source::new(file.path(), text.as_str())) == Some(true));
    let by_hand = || Closing::NextStep(format!("set `status: {}` in {}", statuses.finishing(), file.path()));
    Ok(Some(edited.map_or_else(by_hand, |text| Closing::Edit(text.into()))))
}

fn with_status(text: &str, status: &str) -> Option<String> {
    let is_rule = |line: &&str| line.trim_start_matches('\u{feff}').starts_with("---");
    let mut lines = text.split_inclusive('\n').skip_while(|line| !is_rule(line));
    let opening = lines.next()?;
    let is_plain = status.starts_with(char::is_alphabetic) && status.chars().all(|c| c.is_alphanumeric() || c == ' ');
    let written = if is_plain { status.into() } else { Value::from(status).to_string() };
    let splice = |at: usize, length: usize, new: &str| Some([&text[..at], new, &text[at + length..]].concat());

    let after_key = |line| str::strip_prefix(line, "status")?.trim_start_matches(' ').strip_prefix(':');
    let Some(rest) = lines.take_while(|line| !is_rule(line)).find_map(after_key) else {
        let line_end = &opening[opening.trim_end_matches(['\r', '\n']).len()..];
        return splice(offset_in(text, opening)? + opening.len(), 0, &format!("status: {written}{line_end}"));
    };
    let value = rest.split(" #").next()?.trim();
    match value.chars().next() {
        None => splice(offset_in(text, rest)?, 0, &format!(" {written}")),
        Some(quote @ ('"' | '\'')) if is_plain => {
            splice(offset_in(text, value)?, value.len(), &format!("{quote}{status}{quote}"))
        }
        Some(_) => splice(offset_in(text, value)?, value.len(), &written),
    }
}
