//! Where Task Master keeps its tasks, and which of its tags is in use.

use project_state_base::JsonBounds;
use serde::Deserialize;
use serde_json::Value;

use crate::model::{Class, Finding, Origin};
use crate::source::Source;

pub(super) const TASKS: &str = ".taskmaster/tasks/tasks.json";
/// Where old projects have it. Other programs use this name too.
pub(super) const OLD_TASKS: &str = "tasks/tasks.json";
pub(super) const STATE: &str = ".taskmaster/state.json";
pub(super) const DEFAULT_TAG: &str = "master";

/// Whether the file has a list of tasks with the keys that Task Master writes.
pub(super) fn is_task_masters(file: &Source) -> bool {
    let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
    let Some(top) = file.input().text().ok().and_then(|text| parse(&text)) else { return false };
    let mut lists = [&top].into_iter().chain(top.as_object().into_iter().flat_map(|tags| tags.values()));
    lists.any(|list| ["id", "title", "status", "dependencies"].iter().all(|key| list["tasks"][0].get(key).is_some()))
}

/// The tag that work is offered from, given the file's `tags` in their order there; none if `state` names none.
pub(super) fn current_tag(state: &Source, tags: &[&str], findings: &mut Vec<Finding>) -> Option<String> {
    #[derive(Deserialize)]
    struct State {
        #[serde(rename = "currentTag")]
        current_tag: Option<String>,
    }
    let named = match state.input().json_object::<State>(JsonBounds::FILE) {
        Ok(state) => state.current_tag.filter(|tag| !tag.is_empty())?,
        Err(error) => {
            findings.push(Finding::of_error(
                Class::WrongShape,
                STATE,
                &error,
                "so the default tag is taken as current",
            ));
            DEFAULT_TAG.into()
        }
    };
    if tags.contains(&named.as_str()) {
        return Some(named);
    }
    if named == DEFAULT_TAG {
        return tags.first().map(|first| (*first).into());
    }
    let message = format!("the current tag, `{named}`, has no list of tasks, so no task is offered");
    findings.push(Finding::in_file(Class::UnknownWord, Origin::file(STATE), message));
    Some(named)
}
