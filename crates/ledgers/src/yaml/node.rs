//! A YAML tree that borrows its text from the file.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::Value;

pub(crate) type Entry<'a> = (Cow<'a, str>, Node<'a>);

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Node<'a> {
    Null,
    /// With its spelling, because `True` may be an id.
    Bool(bool, Box<str>),
    Integer(i64),
    /// With its spelling, because `1.10` may be an id.
    Float(f64, Box<str>),
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Map(Vec<Entry<'a>>),
}

impl<'a> Node<'a> {
    /// The value at `key`, unless it is null or this is no map.
    pub(crate) fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.entry(key).map(|(_, value)| value).filter(|value| **value != Node::Null)
    }

    pub(crate) fn entry(&self, key: &str) -> Option<&Entry<'a>> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(name, _)| name == key)
    }

    /// The items of a list, or the values of a map.
    pub(crate) fn children(&self) -> impl Iterator<Item = &Node<'a>> {
        let items = if let Self::List(items) = self { items.as_slice() } else { &[] };
        let entries = if let Self::Map(entries) = self { entries.as_slice() } else { &[] };
        items.iter().chain(entries.iter().map(|(_, value)| value))
    }

    /// A scalar as it is spelled.
    pub(crate) fn spelling(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) => Some(Cow::Borrowed(text)),
            Self::Bool(_, spelling) | Self::Float(_, spelling) => Some(Cow::Borrowed(spelling)),
            Self::Integer(number) => Some(number.to_string().into()),
            Self::Null | Self::List(_) | Self::Map(_) => None,
        }
    }

    /// A boolean in any YAML 1.1 spelling.
    pub(super) fn flag(&self) -> Option<bool> {
        match self.spelling()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    /// Some text from where the node starts, by which its line can be found.
    pub(super) fn first_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::List(items) => items.first()?.first_text(),
            Self::Map(entries) => entries.first().map(|(key, _)| key.as_ref()),
            _ => None,
        }
    }

    /// As YAML on one line, with each scalar as `file` spells it.
    pub(super) fn in_brackets(&self, file: &str) -> String {
        let quoted = |text: &str| Value::from(text).to_string();
        match self {
            Self::Text(text) if text.parse::<f64>().is_err() || !super::is_bare(file, text) => quoted(text),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(|item| item.in_brackets(file)).collect();
                format!("[{}]", items.join(", "))
            }
            Self::Map(entries) => {
                let entries =
                    entries.iter().map(|(key, value)| format!("{}: {}", quoted(key), value.in_brackets(file)));
                format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
            scalar => scalar.spelling().map_or("null".into(), String::from),
        }
    }

    pub(crate) fn shape(&self) -> &'static str {
        match self {
            Self::Null => "nothing",
            Self::Bool(..) => "a boolean",
            Self::Integer(_) | Self::Float(..) => "a number",
            Self::Text(_) => "text",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
        }
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Without(self, None).serialize(serializer)
    }
}

/// A node that serializes without one of its keys.
pub(crate) struct Without<'a>(pub(crate) &'a Node<'a>, pub(crate) Option<&'a str>);

impl Serialize for Without<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Node::Null => serializer.serialize_unit(),
            Node::Bool(flag, _) => serializer.serialize_bool(*flag),
            Node::Integer(number) => serializer.serialize_i64(*number),
            Node::Float(number, _) => serializer.serialize_f64(*number),
            Node::Text(text) => serializer.serialize_str(text),
            Node::List(items) => serializer.collect_seq(items),
            Node::Map(entries) => {
                let kept = entries.iter().filter(|(key, _)| Some(key.as_ref()) != self.1);
                serializer.collect_map(kept.map(|(key, value)| (key, value)))
            }
        }
    }
}
