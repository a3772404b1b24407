//! Reads a type from a [`Json`] tree, noting where it fails and which keys it does not know.
//!
//! One small deserializer serves every type. A parser wrapped in trackers would be compiled anew
//! into each of them, which takes minutes.

use std::cell::RefCell;
use std::fmt;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::Problem;
use crate::json::Json;

/// `json` as a `T`, and a problem for each key that `T` does not have.
pub(super) fn read<T: DeserializeOwned>(json: &Json) -> (Result<T, Problem>, Vec<Problem>) {
    let unknown_keys = RefCell::default();
    let value = T::deserialize(Reader { json, path: &Path::Root, unknown_keys: &unknown_keys });
    (value.map_err(|Failure(problem)| problem), unknown_keys.into_inner())
}

#[derive(Clone, Copy)]
struct Reader<'de, 'p> {
    json: &'de Json,
    path: &'p Path<'p>,
    unknown_keys: &'p RefCell<Vec<Problem>>,
}

enum Path<'p> {
    Root,
    Member(&'p Path<'p>, &'p str),
    Item(&'p Path<'p>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Member(Self::Root, key) => f.write_str(key),
            Self::Member(parent, key) => write!(f, "{parent}.{key}"),
            Self::Item(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

#[derive(Debug)]
struct Failure(Problem);

impl Failure {
    /// Places it at `path`, unless it comes from deeper down.
    #[cold]
    fn at(self, path: &Path<'_>) -> Self {
        if self.0.path.is_empty() { Self(Problem { path: path.to_string(), ..self.0 }) } else { self }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Failure {}

impl de::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Problem::new(
            "",
            message.to_string().replace("unknown variant", "unknown word").replace("unit value", "null"),
        ))
    }
}

impl<'de> Deserializer<'de> for Reader<'de, '_> {
    type Error = Failure;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        match self.json {
            Json::Text(text) => visitor.visit_borrowed_str(text),
            Json::List(_) => visitor.visit_seq(Parts { whole: self, next: 0 }),
            Json::Object(_) => visitor.visit_map(Parts { whole: self, next: 0 }),
            Json::Literal(literal) => match (literal.as_str(), literal.parse()) {
                ("null", _) => visitor.visit_unit(),
                ("true" | "false", _) => visitor.visit_bool(literal == "true"),
                (_, Ok(number)) => visitor.visit_f64(number),
                _ => Err(de::Error::custom("it is nested too deeply, or is not valid Unicode")),
            },
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        if matches!(self.json, Json::Literal(literal) if literal == "null") {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        match self.json {
            Json::Object(_) => visitor.visit_map(Parts { whole: self, next: 0 }),
            _ => Err(de::Error::custom("it must be an object")),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        match self.json {
            Json::Text(word) => visitor.visit_enum(BorrowedStrDeserializer::new(word)),
            _ => Err(de::Error::custom(format_args!("it must be one of {}", words.join(", ")))),
        }
    }

    /// Only open content asks for this, and only serde_json can give it the text that it wants.
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Failure> {
        let text = self.json.to_string();
        serde_json::Deserializer::from_reader(text.as_bytes())
            .deserialize_newtype_struct(name, visitor)
            .map_err(de::Error::custom)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Failure> {
        self.unknown_keys.borrow_mut().push(Problem::new(self.path.to_string(), "there is no such field"));
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map identifier
    }
}

/// The items of a list, or the members of an object.
struct Parts<'de, 'p> {
    whole: Reader<'de, 'p>,
    next: usize,
}

impl<'de> Parts<'de, '_> {
    fn take<T: DeserializeSeed<'de>>(
        &mut self,
        json: &'de Json,
        path: &Path<'_>,
        seed: T,
    ) -> Result<T::Value, Failure> {
        self.next += 1;
        seed.deserialize(Reader { json, path, unknown_keys: self.whole.unknown_keys })
            .map_err(|failure| failure.at(path))
    }
}

impl<'de> SeqAccess<'de> for Parts<'de, '_> {
    type Error = Failure;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Failure> {
        let (item, path) = (self.whole.json.items().get(self.next), Path::Item(self.whole.path, self.next));
        item.map(|item| self.take(item, &path, seed)).transpose()
    }
}

impl<'de> MapAccess<'de> for Parts<'de, '_> {
    type Error = Failure;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Failure> {
        self.whole
            .json
            .member(self.next)
            .map(|(key, _)| seed.deserialize(BorrowedStrDeserializer::new(key)))
            .transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Failure> {
        let (key, value) = self.whole.json.member(self.next).ok_or_else(|| de::Error::custom("a value has no key"))?;
        self.take(value, &Path::Member(self.whole.path, key), seed)
    }
}
