//! Canonical JSON: byte for byte what Python writes for
//! `json.dumps(value, sort_keys=True, separators=(',', ':'), ensure_ascii=False)`.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::ser::{CompactFormatter, Formatter};
use serde_json::value::RawValue;

use crate::{Error, Result};

/// Writes `value` canonically, whatever order its fields or keys come in.
pub fn to_string(value: &(impl Serialize + ?Sized)) -> Result<String> {
    let output = RefCell::new(Vec::new());
    let formatter = Canonical { output: &output, members: Vec::new(), objects: Vec::new() };
    let mut serializer = serde_json::Serializer::with_formatter(Output(&output), formatter);
    value.serialize(&mut serializer).map_err(Error::internal)?;
    String::from_utf8(output.take()).map_err(Error::internal)
}

/// Open content, kept as canonical text so that carrying it costs no tree.
///
/// Deserializing takes the text as it is, so read this type only from canonical input.
#[derive(Debug, Clone, JsonSchema)]
#[schemars(inline, transparent)]
pub struct Json(Box<RawValue>);

impl Json {
    /// The canonical form of `value`.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Result<Self> {
        RawValue::from_string(to_string(value)?).map(Self).map_err(Error::internal)
    }

    /// The canonical text.
    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    /// Reads the content as a `T`, if it has that shape.
    pub fn read<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        serde_json::from_str(self.as_str()).ok()
    }
}

/// In a binary format it is a string.
impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.0.serialize(serializer)
        } else {
            serializer.serialize_str(self.as_str())
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Box::deserialize(deserializer).map(Self);
        }
        RawValue::from_string(String::deserialize(deserializer)?).map(Self).map_err(serde::de::Error::custom)
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

struct Output<'a>(&'a RefCell<Vec<u8>>);

impl Write for Output<'_> {
    // Serialisers in other crates call this for every token.
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Where one `"key":value` lies in the output.
struct Member {
    bytes: Range<usize>,
    key_end: usize,
    /// UTF-8 sorts by code point, but an escape does not sort like its character.
    unescaped_key: Option<String>,
}

impl Member {
    fn key<'a>(&'a self, output: &'a [u8]) -> &'a [u8] {
        self.unescaped_key.as_ref().map_or(&output[self.bytes.start + 1..self.key_end - 1], String::as_bytes)
    }
}

/// Lets serde_json write as usual, and reorders each object's members in place when it closes.
struct Canonical<'a> {
    output: &'a RefCell<Vec<u8>>,
    members: Vec<Member>,
    /// For each open object, the index of its first member.
    objects: Vec<usize>,
}

impl Canonical<'_> {
    fn position(&self) -> usize {
        self.output.borrow().len()
    }

    fn sort_members(&mut self, first: usize) {
        let mut output = self.output.borrow_mut();
        let members = &mut self.members[first..];
        // Keys mostly differ in their first bytes, so this is quicker than the call that compares slices.
        let by_key = |a: &Member, b: &Member| a.key(&output).iter().cmp(b.key(&output));
        if members.is_sorted_by(|a, b| by_key(a, b).is_le()) {
            return;
        }
        let start = members[0].bytes.start;
        members.sort_by(by_key);
        let unsorted = output.split_off(start);
        for member in members {
            output.extend_from_slice(&unsorted[member.bytes.start - start..member.bytes.end - start]);
            output.push(b',');
        }
        output.pop();
    }
}

impl Formatter for Canonical<'_> {
    fn begin_object<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.objects.push(self.members.len());
        writer.write_all(b"{")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        CompactFormatter.begin_object_key(writer, first)?;
        let start = self.position();
        self.members.push(Member { bytes: start..start, key_end: start, unescaped_key: None });
        Ok(())
    }

    fn end_object_key<W: ?Sized + Write>(&mut self, _: &mut W) -> io::Result<()> {
        let output = self.output.borrow();
        if let Some(member) = self.members.last_mut() {
            member.key_end = output.len();
            let quoted = &output[member.bytes.start..];
            if quoted.contains(&b'\\') {
                member.unescaped_key = Some(serde_json::from_slice(quoted)?);
            }
        }
        Ok(())
    }

    fn end_object_value<W: ?Sized + Write>(&mut self, _: &mut W) -> io::Result<()> {
        let position = self.position();
        if let Some(member) = self.members.last_mut() {
            member.bytes.end = position;
        }
        Ok(())
    }

    fn end_object<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        if let Some(first) = self.objects.pop() {
            self.sort_members(first);
            self.members.truncate(first);
        }
        writer.write_all(b"}")
    }

    fn write_f64<W: ?Sized + Write>(&mut self, writer: &mut W, value: f64) -> io::Result<()> {
        // The digits must be serde_json's: Rust's own formatting breaks ties unlike Python.
        let mut shortest = Vec::new();
        CompactFormatter.write_f64(&mut shortest, value)?;
        writer.write_all(python_layout(&String::from_utf8_lossy(&shortest)).as_bytes())
    }
}

/// Python turns to an exponent one power of ten sooner than serde_json, and pads it to two digits.
fn python_layout(float: &str) -> Cow<'_, str> {
    if let Some((mantissa, exponent)) = float.split_once("e-") {
        return format!("{mantissa}e-{exponent:0>2}").into();
    }
    let (sign, magnitude) = float.split_at(usize::from(float.starts_with('-')));
    match magnitude.strip_prefix("0.0000").and_then(|digits| digits.split_at_checked(1)) {
        Some((first, "")) => format!("{sign}{first}e-05").into(),
        Some((first, rest)) => format!("{sign}{first}.{rest}e-05").into(),
        None => float.into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn floats_are_spelled_as_python_spells_them() {
        for expected in [
            "0.0",
            "-0.0",
            "1.0",
            "0.9",
            "0.0001",
            "1e-05",
            "-1.5e-05",
            "9.999e-05",
            "1e-07",
            "2.9802322387695312e-08",
            "1e-10",
            "5e-324",
            "1000000000000000.0",
            "1e+16",
            "1.7976931348623157e+308",
        ] {
            assert_eq!(to_string(&expected.parse::<f64>().unwrap()).unwrap(), expected);
        }
    }

    #[test]
    fn only_quotes_backslashes_and_controls_are_escaped() {
        let text = "\"\\/\u{8}\u{c}\n\r\t\u{1}\u{1f}\u{7f}\u{2028}é😀";
        let expected = "\"\\\"\\\\/\\b\\f\\n\\r\\t\\u0001\\u001f\u{7f}\u{2028}é😀\"";
        assert_eq!(to_string(text).unwrap(), expected);
    }

    #[test]
    fn struct_fields_are_sorted_at_every_depth() {
        #[derive(Serialize)]
        struct Pair<T> {
            zebra: T,
            ant: T,
        }
        let value = Pair { zebra: vec![Pair { zebra: 1, ant: 2 }], ant: vec![] };
        assert_eq!(to_string(&value).unwrap(), r#"{"ant":[],"zebra":[{"ant":2,"zebra":1}]}"#);
    }

    /// Serializes a value with each object's members in reverse order.
    struct Reversed<'a>(&'a Value);

    impl Serialize for Reversed<'_> {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            match self.0 {
                Value::Object(map) => serializer.collect_map(map.iter().rev().map(|(k, v)| (k, Reversed(v)))),
                Value::Array(items) => serializer.collect_seq(items.iter().map(Reversed)),
                scalar => scalar.serialize(serializer),
            }
        }
    }

    fn random_value(rng: &mut fastrand::Rng, depth: u8) -> Value {
        let alphabet = ['a', 'B', ' ', '!', '"', '\\', '\n', '\u{1}', 'é', '\u{ffff}', '😀'];
        let key = |rng: &mut fastrand::Rng| (0..rng.u8(..3)).map(|_| rng.choice(alphabet).unwrap()).collect();
        match rng.u8(..if depth == 0 { 2 } else { 5 }) {
            0 => json!(rng.i64(..)),
            1 => Value::String(key(rng)),
            2 => (0..rng.u8(..4)).map(|_| random_value(rng, depth - 1)).collect(),
            _ => Value::Object((0..rng.u8(..6)).map(|_| (key(rng), random_value(rng, depth - 1))).collect()),
        }
    }

    #[test]
    fn keys_sort_by_code_point_like_a_sorted_map() {
        for seed in 0..500 {
            let value = random_value(&mut fastrand::Rng::with_seed(seed), 3);
            assert_eq!(to_string(&Reversed(&value)).unwrap(), value.to_string(), "seed {seed}");
        }
    }

    #[test]
    fn every_float_reads_back_unchanged() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let float = (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-12..20));
            assert_eq!(to_string(&float).unwrap().parse::<f64>().unwrap(), float);
        }
    }
}
