//! The YAML at the top of a Markdown file.

use std::borrow::Cow;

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
        let line = page.line(line);
        // The YAML parser of Backlog.md takes a list that is indented with a tab.
        let item = line.strip_prefix("\t- ").map(|item| format!("  - {item}"));
        yaml += &with_names_quoted(item.as_deref().unwrap_or(line));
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

/// Backlog.md takes these values as text whatever they hold, so `assignee: @ana` and `[@ana, "@bo"]` are valid there.
fn with_names_quoted(line: &str) -> Cow<'_, str> {
    let start = line.trim_start();
    let key = ["assignee:", "reporter:", "due_date:"].into_iter().find(|key| start.starts_with(key));
    let Some(key) = key.or(start.starts_with("- @").then_some("-")) else { return line.into() };
    let (before, value) = line.split_at(line.len() - start.len() + key.len());
    let quoted = |text: &str| Value::from(text).to_string();
    let value = value.trim();
    let value = match value.strip_prefix('[').and_then(|list| list.rsplit_once(']')) {
        Some((names, after)) if names.contains('@') => {
            let names = names.split(',').map(str::trim);
            let names: Vec<_> =
                names.map(|name| if name.starts_with('@') { quoted(name) } else { name.into() }).collect();
            format!("[{}]{after}", names.join(", "))
        }
        _ if matches!(value, "" | "null" | "~") || value.starts_with(['[', '\'', '"', '-', '#', '>', '|']) => {
            return line.into();
        }
        _ => quoted(value.split(" #").next().unwrap_or(value)),
    };
    format!("{before} {value}").into()
}
