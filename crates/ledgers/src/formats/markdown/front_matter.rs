//! The YAML at the top of a Markdown file.

use project_state_base::{Error, Result};
use serde_json::{Map, Value};

use super::page::Page;
use crate::source::Source;
use crate::yaml::Document;

/// The keys of `page`'s front matter, if it has any. An error has its line in the file.
pub(super) fn read(page: &Page) -> Result<Option<Map<String, Value>>> {
    let Some(lines) = page.front_matter.clone() else { return Ok(None) };
    let mut yaml = "\n".repeat(lines.start);
    for line in lines {
        yaml += &with_handles_quoted(page.line(line));
        yaml.push('\n');
    }
    parse(&page.path, yaml).map(Some)
}

/// The keys of a YAML map.
pub(super) fn parse(path: &str, yaml: impl Into<Vec<u8>>) -> Result<Map<String, Value>> {
    let (value, _) =
        Document::read(&Source::new(path, yaml), |root| serde_json::to_value(root.node).map_err(Error::internal))?;
    Ok(if let Value::Object(keys) = value { keys } else { Map::new() })
}

/// A scalar as text, unless it is blank.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The scalars of a list, or the one scalar.
pub(super) fn texts(value: Option<&Value>) -> Vec<String> {
    match value {
        Some(Value::Array(items)) => items.iter().filter_map(text).collect(),
        single => single.and_then(text).into_iter().collect(),
    }
}

/// YAML reserves `@`, but Backlog.md takes `assignee: @ana` and `assignee: [@ana, @bo]`.
fn with_handles_quoted(line: &str) -> String {
    let names_people = ["assignee:", "reporter:", "- @"].iter().any(|start| line.trim_start().starts_with(start));
    if !names_people || !line.contains('@') || line.contains(['\'', '"']) {
        return line.into();
    }
    let quote = |piece: &str| {
        let name = piece.trim_end_matches([',', ']', '[', ' ']);
        if name.starts_with('@') { format!("'{name}'{}", &piece[name.len()..]) } else { piece.into() }
    };
    line.split_inclusive([',', ']', '[', ' ']).map(quote).collect()
}
