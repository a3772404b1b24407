//! Where Task Master keeps its tasks, and which of its tags is in use.

use project_state_base::JsonBounds;
use serde_json::Value;

use crate::ledger::Context;
use crate::model::{Class, Finding, Origin};
use crate::source::Source;

pub(super) const TASKS: &str = ".taskmaster/tasks/tasks.json";
/// Where old projects have it. Other programs use this name too.
pub(super) const OLD_TASKS: &str = "tasks/tasks.json";
pub(super) const STATE: &str = ".taskmaster/state.json";
pub(super) const CONFIG: &str = ".taskmaster/config.json";
pub(super) const DEFAULT_TAG: &str = "master";

/// Whether the file has a list of tasks with the keys that Task Master writes.
pub(super) fn is_task_masters(file: &Source) -> bool {
    let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
    let Some(top) = file.input().text().ok().and_then(|text| parse(&text)) else { return false };
    let mut lists = [&top].into_iter().chain(top.as_object().into_iter().flat_map(|tags| tags.values()));
    lists.any(|list| ["id", "title", "status", "dependencies"].iter().all(|key| list["tasks"][0].get(key).is_some()))
}

/// The tag that work is offered from, given the file's `tags` in their order there.
pub(super) fn current_tag(context: &Context<'_>, tags: &[&str], findings: &mut Vec<Finding>) -> String {
    let mut named_in = |path: &'static str, pointer: &str| {
        let fault =
            |error| Finding::of_error(Class::WrongShape, path, &error, "so the default tag is taken as current");
        let members = context.file(path)?.input().json_object(JsonBounds::FILE);
        let settings = Value::Object(members.map_err(|error| findings.push(fault(error))).ok()?);
        Some((settings.pointer(pointer)?.as_str().filter(|tag| !tag.is_empty())?.to_owned(), path))
    };
    let named = named_in(STATE, "/currentTag").or_else(|| named_in(CONFIG, "/global/defaultTag"));
    let Some((named, path)) = named.filter(|(tag, _)| tag != DEFAULT_TAG) else {
        return tags.first().filter(|_| !tags.contains(&DEFAULT_TAG)).unwrap_or(&DEFAULT_TAG).to_string();
    };
    if !tags.contains(&named.as_str()) {
        let message = format!("the current tag, `{named}`, has no list of tasks, so no task is offered");
        findings.push(Finding::in_file(Class::UnknownWord, Origin::file(path), message));
    }
    named
}
