//! What differs between two revisions.

use std::collections::BTreeMap;

use project_state_base::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::{HistoryEvent, JourneyHistory};
use crate::json::Json;
use crate::state::State;

/// From one revision to another.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Diff")]
pub struct RevisionDiff {
    /// The first revision.
    pub from: u64,
    /// The second.
    pub to: u64,
    /// What was added, removed or changed.
    pub changes: Vec<Difference>,
    /// The events between the two.
    pub events: Vec<HistoryEvent>,
}

/// One value that differs. A value that only one side has lacks the other key.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Difference {
    /// Where it is, with records named by id: `assumptions[A-001].status`.
    pub path: String,
    /// What it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Json>,
    /// What it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Json>,
}

impl RevisionDiff {
    pub(crate) fn between(a: &State, b: &State) -> Result<Self> {
        let (from, to, mut changes) = (a.revision()?, b.revision()?, Vec::new());
        compare("", Some(a.document()), Some(b.document()), &mut changes);
        let mut events = JourneyHistory::of(if from < to { b } else { a }, None)?.events;
        events.retain(|event| event.revision > from.min(to));
        Ok(Self { from, to, changes, events })
    }
}

fn compare(path: &str, from: Option<&Json>, to: Option<&Json>, changes: &mut Vec<Difference>) {
    // Every revision changes these, and `events` already reports them.
    if from == to || matches!(path, ".revision" | ".history" | ".project.updated") {
        return;
    }
    match (from.and_then(parts), to.and_then(parts)) {
        (Some(before), Some(after)) => {
            let [in_before, in_after] = [&before, &after].map(|parts| BTreeMap::from_iter(parts.iter().cloned()));
            for (name, _) in before.iter().chain(after.iter().filter(|(name, _)| !in_before.contains_key(name))) {
                compare(&format!("{path}{name}"), in_before.get(name).copied(), in_after.get(name).copied(), changes);
            }
        }
        _ => {
            changes.push(Difference { path: path.trim_start_matches('.').into(), from: from.cloned(), to: to.cloned() })
        }
    }
}

/// The members of an object or the items of a list, each with its step in a path.
fn parts(json: &Json) -> Option<Vec<(String, &Json)>> {
    match json {
        Json::Object(object) => Some(object.iter().map(|(key, value)| (format!(".{key}"), value)).collect()),
        Json::List(items) => {
            let mut seen = std::collections::BTreeSet::new();
            let name = |(index, item): (usize, &'_ Json)| match item.text("id").filter(|id| seen.insert(id.to_string()))
            {
                Some(id) => format!("[{id}]"),
                None => format!("[{index}]"),
            };
            Some(items.iter().enumerate().map(name).zip(items).collect())
        }
        _ => None,
    }
}
