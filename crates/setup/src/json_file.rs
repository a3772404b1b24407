//! Edits a client's JSON settings in place, so that the user's layout, order and comments stay.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use project_state_base::{Code, Input, JsonBounds, Result};
use serde_json::{Map, Value};

use crate::part::{File, Text, unusable};

const BYTE_ORDER_MARK: &str = "\u{feff}";
const COMMENTS_AND_TRAILING_COMMAS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// What a client accepts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Strict,
    WithComments,
}

/// The file after `change`. One that had only our part goes with it.
pub(crate) fn edit(
    file: &File<'_>,
    syntax: Syntax,
    change: impl FnOnce(&CstObject) -> Result<(), String>,
) -> Result<Text> {
    let written = file.text.unwrap_or_default();
    let (mark, text) = written.strip_prefix(BYTE_ORDER_MARK).map_or(("", written), |text| (BYTE_ORDER_MARK, text));
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    if syntax == Syntax::Strict {
        Input { name: file.path, bytes: text.as_bytes(), code: Code::InputInvalid }
            .json_object::<Map<String, Value>>(JsonBounds::FILE)?;
    }
    let tree = CstRootNode::parse(text, &COMMENTS_AND_TRAILING_COMMAS)
        .map_err(|cause| unusable(file.path, cause.to_string()))?;
    let root = tree.object_value_or_create().ok_or_else(|| unusable(file.path, "it is not a JSON object"))?;
    let unchanged = tree.to_string();
    change(&root).map_err(|cause| unusable(file.path, cause))?;
    Ok(match tree.to_string() {
        same if same == unchanged => file.text.map(String::from),
        changed if is_empty(&changed) => None,
        changed => Some(format!("{mark}{changed}")),
    })
}

/// The member `key`. Of two, a client would take the last and we the first, so that is refused.
pub(crate) fn member(parent: &CstObject, key: &str) -> Result<Option<CstObjectProp>, String> {
    let has_key = |it: &CstObjectProp| it.name().is_some_and(|name| name.decoded_value().is_ok_and(|it| it == key));
    let mut members = parent.properties().into_iter().filter(has_key);
    let first = members.next();
    if members.next().is_some() { Err(format!("`{key}` is there twice")) } else { Ok(first) }
}

/// The object at `key`, which is made if need be.
pub(crate) fn object(parent: &CstObject, key: &str) -> Result<CstObject, String> {
    member(parent, key)?;
    parent.object_value_or_create(key).ok_or_else(|| format!("`{key}` is not an object"))
}

/// Whether `member` has the value `expected`, however it is laid out.
pub(crate) fn holds(member: &CstObjectProp, expected: &CstInputValue) -> bool {
    member.value().and_then(|it| it.to_serde_value()) == Some(plain(expected))
}

fn plain(value: &CstInputValue) -> Value {
    match value {
        CstInputValue::Null => Value::Null,
        CstInputValue::Bool(flag) => (*flag).into(),
        CstInputValue::Number(digits) => digits.parse().unwrap_or_default(),
        CstInputValue::String(text) => text.as_str().into(),
        CstInputValue::Array(items) => items.iter().map(plain).collect(),
        CstInputValue::Object(members) => members.iter().map(|(key, value)| (key, plain(value))).collect(),
    }
}

pub(crate) fn remove_if_empty(parent: &CstObject, key: &str) {
    if let Some(member) = parent.get(key).filter(|it| it.value().is_some_and(|it| is_empty(&it.to_string()))) {
        member.remove();
    }
}

/// Whether `json` is a list or an object that holds nothing, not even a comment.
fn is_empty(json: &str) -> bool {
    matches!(String::from_iter(json.split_whitespace()).as_str(), "{}" | "[]")
}
