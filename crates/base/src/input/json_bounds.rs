//! Finds what serde_json lets pass: a repeated key, and anything past a limit.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashSet;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::limits::{self, too_deep, too_large, too_long, too_many_values};

/// An offset, and what is wrong there.
type Fault = (usize, String);

/// How much JSON is allowed.
#[derive(Debug, Clone, Copy)]
pub struct JsonBounds {
    bytes: u64,
    depth: usize,
    values: usize,
}

impl JsonBounds {
    /// For a file.
    pub const FILE: Self = Self { bytes: limits::FILE_BYTES, depth: limits::DEPTH, values: limits::VALUES };
    /// For what a command takes.
    pub const ARGUMENT: Self =
        Self { bytes: limits::ARGUMENT_BYTES, depth: limits::ARGUMENT_DEPTH, values: limits::ARGUMENT_VALUES };

    /// The first thing in `json` that is past a limit, or else the first repeated key, with its
    /// offset. Syntax is the parser's to judge, so text that is not JSON may have neither.
    pub fn first_fault(self, json: &str) -> Option<(usize, String)> {
        self.first_repeated_key(json).unwrap_or_else(Some)
    }

    /// The first of `lines`, each with its number and JSON of its own, that is past a limit.
    pub fn first_line_past<'t>(self, mut lines: impl Iterator<Item = (&'t str, usize)>) -> Option<(usize, String)> {
        lines.find_map(|(line, number)| Some((number, self.first_repeated_key(line).err()?.1)))
    }

    /// Fails with the first thing that is past a limit.
    fn first_repeated_key(self, json: &str) -> Result<Option<Fault>, Fault> {
        if json.len() as u64 > self.bytes {
            return Err((0, too_large(self.bytes)));
        }
        let mut walk = Walk::new(json, self, Scalars::Decoded);
        if walk.through(json).is_err() && walk.excess.is_none() && serde_json::from_str::<&RawValue>(json).is_ok() {
            walk = Walk::new(json, self, Scalars::Skipped);
            walk.through(json).ok();
        }
        walk.excess.map_or(Ok(walk.repeated_key), Err)
    }
}

#[derive(PartialEq)]
enum Scalars {
    Decoded,
    /// serde_json cannot decode half a surrogate pair or `1e999`, but our readers go on past them,
    /// so the walk must too. This reads each list and object once for every level that it is in.
    Skipped,
}

struct Walk<'t> {
    json: &'t str,
    bounds: JsonBounds,
    scalars: Scalars,
    depth: usize,
    values: usize,
    excess: Option<Fault>,
    repeated_key: Option<Fault>,
}

impl<'t> Walk<'t> {
    fn new(json: &'t str, bounds: JsonBounds, scalars: Scalars) -> Self {
        Self { json, bounds, scalars, depth: 0, values: 0, excess: None, repeated_key: None }
    }

    /// Visits the value that is `part` of the text. Only the limits give errors about data.
    fn through(&mut self, part: &'t str) -> serde_json::Result<()> {
        serde_json::Deserializer::from_str(part).deserialize_any(&mut *self).inspect_err(|error| {
            if error.is_data() && self.excess.is_none() {
                let line_start: usize = part.split_inclusive('\n').take(error.line() - 1).map(str::len).sum();
                let at = part.floor_char_boundary(line_start + error.column().saturating_sub(1));
                self.excess = Some((self.offset_of(part) + at, super::without_position(error)));
            }
        })
    }

    fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.json.as_ptr().addr()
    }

    fn count<E: de::Error>(&mut self) -> Result<(), E> {
        self.values += 1;
        if self.values > self.bounds.values { Err(E::custom(too_many_values(self.bounds.values))) } else { Ok(()) }
    }

    fn descend<E: de::Error>(&mut self) -> Result<(), E> {
        self.depth += 1;
        if self.depth > self.bounds.depth { Err(E::custom(too_deep(self.bounds.depth))) } else { Ok(()) }
    }
}

impl<'t> DeserializeSeed<'t> for &mut Walk<'t> {
    type Value = ();

    fn deserialize<D: Deserializer<'t>>(self, deserializer: D) -> Result<(), D::Error> {
        self.count()?;
        if self.scalars == Scalars::Decoded {
            return deserializer.deserialize_any(self);
        }
        match <&RawValue>::deserialize(deserializer)?.get() {
            nested if nested.starts_with(['[', '{']) => self.through(nested).map_err(de::Error::custom),
            scalar => self.visit_str(scalar.trim_matches('"')),
        }
    }
}

impl<'t> Visitor<'t> for &mut Walk<'t> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        if text.len() > limits::TEXT_BYTES { Err(E::custom(too_long())) } else { Ok(()) }
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut list: A) -> Result<(), A::Error> {
        self.descend()?;
        while list.next_element_seed(&mut *self)?.is_some() {}
        self.depth -= 1;
        Ok(())
    }

    fn visit_map<A: MapAccess<'t>>(self, mut object: A) -> Result<(), A::Error> {
        self.descend()?;
        let mut keys = HashSet::default();
        while let Some(written) = object.next_key::<&RawValue>()?.map(RawValue::get) {
            let key = unquoted(written);
            self.count()?;
            (&mut *self).visit_str(&key)?;
            if let Some(key) = keys.replace(key).filter(|_| self.repeated_key.is_none()) {
                self.repeated_key = Some((self.offset_of(written), format!("the key `{key}` is repeated")));
            }
            object.next_value_seed(&mut *self)?;
        }
        self.depth -= 1;
        Ok(())
    }
}

fn unquoted(string: &str) -> Cow<'_, str> {
    let unescaped = string.contains('\\').then(|| serde_json::from_str::<String>(string).ok()).flatten();
    unescaped.map_or(string[1..string.len() - 1].into(), Cow::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(json: &str) -> Option<Fault> {
        JsonBounds::ARGUMENT.first_fault(json)
    }

    #[test]
    fn only_a_key_of_the_same_object_is_a_repeat() {
        assert_eq!(fault(r#"{"a": "a", "b": {"a": ["a", "a"]}, "c": "\"a\": {", "\\": 1}"#), None);
        assert_eq!(fault(r#"[{"a": {}, "\u0061" : 2}]"#), Some((11, "the key `a` is repeated".into())));
        assert_eq!([fault(&"[".repeat(32)), fault(&"[".repeat(33))], [None, Some((32, too_deep(32)))]);
    }

    #[test]
    fn a_scalar_that_cannot_be_decoded_hides_no_fault() {
        for scalar in [r#""\ud83d""#, "1e999999"] {
            assert_eq!(fault(&format!("[{scalar}, {{}}]")), None);
            assert_eq!(fault(&format!(r#"[{scalar}, {{"a":1,"a":2}}]"#)), Some((18, "the key `a` is repeated".into())));
            assert_eq!(fault(&format!("[{scalar},\n{}0{}]", "[".repeat(32), "]".repeat(32))), Some((42, too_deep(32))));
        }
    }
}
