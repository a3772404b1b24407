//! JSON that is written back as it was read. The file is shared with another tool, and a third of
//! its records take any fields, so key order and the spelling of numbers must survive.
//!
//! The tree is our own because neither JSON library that we use passes the test below:
//!
//! - `serde_json::Value` sorts keys and respells numbers. The features that stop it, `preserve_order`
//!   and `arbitrary_precision`, would apply to every crate in the binary.
//! - Both it and `jsonc_parser` refuse an unpaired surrogate such as `"\ud800"`, and deep nesting.
//!   A stored journey may hold the first, and a snapshot either.

mod parse;
mod value;

use project_state_base::{Error, Result};
use serde::Serialize;

pub use self::value::{Json, Object};

/// An [`Object`] from `key: value` pairs.
macro_rules! object {
    ($($key:ident: $value:expr),* $(,)?) => {
        $crate::json::Object::default()$(.with(stringify!($key), &$value))*
    };
}
pub(crate) use object;

/// As it is stored: two spaces, and a final newline.
pub(crate) fn file_text(value: &impl Serialize) -> Result<String> {
    serde_json::to_string_pretty(value).map(|text| text + "\n").map_err(Error::internal)
}

impl Object {
    pub(crate) fn set(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        match self.get_mut(key) {
            Some(known) => *known = Json::of(value),
            None => self.0.push((key.into(), Json::of(value))),
        }
    }

    pub(crate) fn with(mut self, key: &str, value: &(impl Serialize + ?Sized)) -> Self {
        self.set(key, value);
        self
    }

    /// Sets the value at `path`, if the objects that lead to it are there.
    pub(crate) fn set_at(&mut self, path: &[&str], value: &Json) {
        match path {
            [] => {}
            [key] => self.set(key, value),
            [key, rest @ ..] => {
                if let Some(Json::Object(inner)) = self.get_mut(key) {
                    inner.set_at(rest, value);
                }
            }
        }
    }

    /// Sets `key` unless it is there.
    pub(crate) fn set_default(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        if self.get(key).is_none() {
            self.set(key, value);
        }
    }

    /// Appends to the list at `key`, which it makes if need be.
    pub(crate) fn push(&mut self, key: &str, item: Json) {
        match self.get_mut(key) {
            Some(Json::List(items)) => items.push(item),
            _ => self.set(key, &[item]),
        }
    }

    pub(crate) fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub(crate) fn sort_by_key<K: Ord>(&mut self, rank: impl Fn(&str) -> K) {
        self.0.sort_by_key(|(key, _)| rank(key));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_plain_tree_would_lose_is_written_back() {
        let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
        let text = format!(r#"{{"z":1.10,"a":[123456789012345678901234567890,1e400,-0],"z":"\ud800","d":{deep}}}"#);
        assert_eq!(serde_json::from_str::<Json>(&text).unwrap().to_string(), text);
    }
}
