//! The edit that marks one task as done, and changes no other byte.

use std::collections::BTreeMap;

use project_state_base::text::shell_word;
use project_state_base::{Error, Result};
use serde_json::value::RawValue;

use crate::ledger::Closing;
use crate::model::Entity;
use crate::source::{Source, offset_in};

pub(super) fn close(file: &Source, item: &Entity) -> Result<Closing> {
    let Ok(whole) = str::from_utf8(file.input().bytes) else {
        let id = item.uri.body().rsplit('/').next().unwrap_or_default();
        let command = format!("task-master set-status {} done", shell_word(id));
        return Ok(Closing::NextStep(format!("{} is not UTF-8, so run `{command}`", file.path())));
    };
    let lost = || Error::internal(format!("{} is not where it was just read", item.uri));
    let task = at_pointer(whole.trim_start_matches('\u{feff}'), &item.source_jsonpointer).ok_or_else(lost)?;
    let (replaced, replacement) = match member(task, "status") {
        Some(status) => (status, r#""done""#),
        None => (&task[..1], r#"{"status": "done","#),
    };
    let start = offset_in(whole, replaced).ok_or_else(lost)?;
    Ok(Closing::Edit([&whole[..start], replacement, &whole[start + replaced.len()..]].concat().into_bytes()))
}

/// The piece of `json` that an RFC 6901 pointer names.
fn at_pointer<'a>(json: &'a str, pointer: &str) -> Option<&'a str> {
    pointer.split('/').skip(1).try_fold(json, |value, segment| {
        if value.starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(value).ok()?;
            items.get(segment.parse::<usize>().ok()?).map(|item| item.get())
        } else {
            member(value, &segment.replace("~1", "/").replace("~0", "~"))
        }
    })
}

fn member<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    serde_json::from_str::<BTreeMap<String, &RawValue>>(object).ok()?.get(key).map(|value| value.get())
}
