//! The few keys of an entity's `detail` that answers use.

use project_state_base::canonical::Json;
use serde::Deserialize;
use serde_json::Value;

use super::Kind;

/// The keys that say what an entity is called, what it is for and where its code is.
#[derive(Default, Deserialize)]
pub struct Quoted {
    purpose: Option<Json>,
    description: Option<Json>,
    name: Option<Json>,
    title: Option<Json>,
    source_paths: Option<Json>,
    test_scenarios: Option<Json>,
}

fn texts(values: [&Option<Json>; 2]) -> Vec<String> {
    values.into_iter().flatten().filter_map(Json::read).collect()
}

impl Quoted {
    /// Reads the keys from an entity's `detail`.
    pub fn of(detail: &Json) -> Self {
        // serde would also fill a struct from a list, by position.
        detail.as_str().starts_with('{').then(|| detail.read()).flatten().unwrap_or_default()
    }

    /// Its `title` and `name`.
    pub fn titles(&self) -> Vec<String> {
        texts([&self.title, &self.name])
    }

    /// Its `purpose` and `description`.
    pub fn explanations(&self) -> Vec<String> {
        texts([&self.purpose, &self.description])
    }

    /// One line on what the entity is for. A task's description can run to pages, so its title is preferred.
    pub fn purpose(&self, kind: Kind) -> Option<String> {
        let [first, second] = [self.explanations(), self.titles()];
        if kind == Kind::Task { second.into_iter().chain(first).next() } else { first.into_iter().chain(second).next() }
    }

    /// Its `source_paths`, however they are nested.
    pub fn source_paths(&self) -> Vec<String> {
        let paths = self.source_paths.as_ref().and_then(Json::read::<Value>).unwrap_or_default();
        nested_strings(&paths).into_iter().map(String::from).collect()
    }

    pub(crate) fn scenarios(self) -> Vec<Json> {
        let Some(scenarios) = self.test_scenarios else { return Vec::new() };
        scenarios.read().unwrap_or_else(|| vec![scenarios])
    }
}

/// The strings in `value` that are not blank, at any depth and in their order.
pub(super) fn nested_strings(value: &Value) -> Vec<&str> {
    let (mut strings, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) if !text.trim().is_empty() => strings.push(text.as_str()),
            Value::Array(items) => pending.extend(items.iter().rev()),
            Value::Object(members) => pending.extend(members.values().rev()),
            _ => {}
        }
    }
    strings
}
