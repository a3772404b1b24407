//! The JSON tree: reading from it, comparing it and writing it out.

use std::borrow::Cow;
use std::{fmt, ptr};

use project_state_base::{Digest, Result, canonical};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer, ser};
use serde_json::value::RawValue;

/// Any JSON value.
#[derive(Debug, Clone)]
pub enum Json {
    /// `{…}`
    Object(Object),
    /// `[…]`
    List(Vec<Json>),
    /// A string.
    Text(String),
    /// A number, `true`, `false` or `null`, as it was spelled.
    Literal(String),
}

/// A JSON object. If a key is repeated, the last one counts.
#[derive(Debug, Clone, Default)]
pub struct Object(pub(super) Vec<(String, Json)>);

impl Json {
    /// The member `key`, if this is an object that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Object(object) = self { object.get(key) } else { None }
    }

    /// The value that the keys of `path` lead to.
    pub(crate) fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |json, key| json.get(key))
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_text()
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The members, if this is an object.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Self)> {
        if let Self::Object(object) = self { Some(object.iter()) } else { None }.into_iter().flatten()
    }

    pub(crate) fn member(&self, index: usize) -> Option<(&str, &Self)> {
        let Self::Object(Object(members)) = self else { return None };
        members.get(index).map(|(key, value)| (key.as_str(), value))
    }

    /// Whether it is null, an empty string or an empty list.
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Object(_) => false,
            Self::List(items) => items.is_empty(),
            Self::Text(text) => text.is_empty(),
            Self::Literal(literal) => literal == "null",
        }
    }

    /// Visits every string with the nearest key above it.
    pub(crate) fn each_text<'a>(&'a self, key: &'a str, visit: &mut impl FnMut(&'a str, &'a str)) {
        match self {
            Self::Object(object) => object.iter().for_each(|(key, value)| value.each_text(key, visit)),
            Self::List(items) => items.iter().for_each(|item| item.each_text(key, visit)),
            Self::Text(text) => visit(key, text),
            Self::Literal(_) => {}
        }
    }

    /// A copy in which `map` has replaced every string, given the nearest key above it.
    pub(crate) fn map_texts(&self, key: &str, map: &impl Fn(&str, &str) -> String) -> Self {
        match self {
            Self::Object(object) => {
                Self::Object(Object(object.iter().map(|(key, it)| (key.into(), it.map_texts(key, map))).collect()))
            }
            Self::List(items) => Self::List(items.iter().map(|item| item.map_texts(key, map)).collect()),
            Self::Text(text) => Self::Text(map(key, text)),
            Self::Literal(_) => self.clone(),
        }
    }

    /// The SHA-256 of its canonical form.
    pub(crate) fn digest(&self) -> Result<Digest> {
        let respelled = serde_json::from_str::<serde_json::Value>(&self.to_string());
        respelled.map_or_else(|_| canonical::to_string(self), |value| canonical::to_string(&value)).map(Digest::of)
    }

    /// On one line for people: a string without its quotes, a list with commas.
    pub fn plain(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::List(items) if !items.is_empty() => items.iter().map(Self::plain).collect::<Vec<_>>().join(", "),
            other => other.to_string(),
        }
    }
}

impl Object {
    /// The member `key`.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.0.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        self.0.iter_mut().rev().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_text()
    }

    /// The members in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Key order does not matter, and `1` is `1.0`.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        let whole = |literal: &str| literal.strip_suffix(".0").unwrap_or(literal).to_owned();
        match (self, other) {
            (Self::Object(a), Self::Object(b)) => {
                let mut counted = a.iter().filter(|(key, value)| a.get(key).is_some_and(|last| ptr::eq(last, *value)));
                b.iter().all(|(key, _)| a.get(key).is_some()) && counted.all(|(key, value)| b.get(key) == Some(value))
            }
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Literal(a), Self::Literal(b)) => a == b || whole(a) == whole(b),
            _ => false,
        }
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Object(object) => object.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Literal(literal) if literal == "null" => serializer.serialize_unit(),
            Self::Literal(literal) => {
                serde_json::from_str::<&RawValue>(literal).map_err(ser::Error::custom)?.serialize(serializer)
            }
        }
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl JsonSchema for Json {
    fn schema_name() -> Cow<'static, str> {
        "AnyJson".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({})
    }
}

impl JsonSchema for Object {
    fn schema_name() -> Cow<'static, str> {
        "OpenObject".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object"})
    }
}
