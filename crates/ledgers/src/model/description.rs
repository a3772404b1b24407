//! What an entity's node says to someone who is to work on it, whatever its ledger calls each part.

use serde_json::Value;

use super::entity::Entity;
use super::quoted::nested_strings;

/// Each heading, with the keys that ledgers have for it.
const PASSAGES: [(&str, &[&str]); 9] = [
    ("Description", &["purpose", "description"]),
    ("Details", &["details"]),
    ("Design", &["design"]),
    ("Acceptance criteria", &["acceptance_criteria", "acceptanceCriteria", "success_criteria"]),
    ("Definition of done", &["definition_of_done"]),
    ("How to test it", &["testStrategy", "test_scenarios"]),
    ("Notes", &["notes", "comments"]),
    ("The headings above it", &["headings"]),
    (Description::CONSTRAINTS, &["constraints"]),
];

/// An entity's texts, files and labels.
#[derive(Debug, Clone, Default)]
pub struct Description {
    /// Each heading with its text, the description first.
    pub passages: Vec<(&'static str, String)>,
    /// The files, folders and globs that it works on.
    pub files: Vec<String>,
    /// The documents that explain it.
    pub documents: Vec<String>,
    /// Its labels in its tracker.
    pub labels: Vec<String>,
    /// Whether it is the feature that its tool names as the current one.
    pub is_current: bool,
    /// Whether it is a box in a plan of Markdown.
    pub is_box: bool,
    /// The URI of the phase or task to hand out in its place, where an agent gets whole groups.
    pub unit: Option<String>,
}

impl Description {
    /// The heading of what all the tasks of a plan must keep to.
    pub const CONSTRAINTS: &str = "The plan's constraints";

    /// The description of `entity`.
    pub fn of(entity: &Entity) -> Self {
        let node: Value = entity.detail.read().unwrap_or_default();
        let passage = |(heading, keys): (&'static str, &[&str])| {
            let texts: Vec<String> = keys.iter().map(|key| prose(&node[key])).filter(|it| !it.is_empty()).collect();
            (!texts.is_empty()).then(|| (heading, texts.join("\n\n")))
        };
        let relevant = node["relevantFiles"].as_array().into_iter().flatten();
        // A file that is named for reference is only read.
        let changed =
            relevant.filter(|file| file["action"] != "reference").map(|file| file.get("path").unwrap_or(file));
        Self {
            passages: PASSAGES.into_iter().filter_map(passage).collect(),
            files: [&node["source_paths"], &node["files"]].into_iter().chain(changed).flat_map(strings).collect(),
            documents: strings(&node["documentation"]),
            labels: [&node["labels"], &node["tags"]].into_iter().flat_map(strings).collect(),
            is_current: node["current"] == true,
            is_box: node["box"].is_string(),
            unit: node["unit"].as_str().map(String::from),
        }
    }

    /// Whether it says how to tell that it is finished.
    pub fn has_checks(&self) -> bool {
        self.passages.iter().any(|(heading, _)| PASSAGES[3..6].iter().any(|(check, _)| check == heading))
    }

    /// The text under `Description`, if there is one.
    pub fn goal(&self) -> Option<&str> {
        self.passages.first().filter(|(heading, _)| *heading == PASSAGES[0].0).map(|(_, text)| text.as_str())
    }
}

/// A text as it is, and a list as lines.
fn prose(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().into(),
        Value::Array(items) => Vec::from_iter(items.iter().map(|item| format!("- {}", prose(item)))).join("\n"),
        // A comment of beads.
        Value::Object(members) if members.contains_key("issue_id") => prose(&value["text"]),
        Value::Object(members) => {
            Vec::from_iter(members.iter().map(|(key, it)| format!("{key}: {}", prose(it)))).join("; ")
        }
        other => other.to_string(),
    }
}

fn strings(value: &Value) -> Vec<String> {
    nested_strings(value).into_iter().map(|text| text.trim().into()).collect()
}
