//! Builds a [`Json`] in one pass over text that serde_json has validated.
//!
//! serde_json gives a number's spelling only as a `RawValue`, and splitting those level by level scans
//! the text once for each level. That takes three times as long on an ordinary journey, and thirty
//! times as long on a deeply nested one.

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::value::{RawValue, to_raw_value};

use super::value::{Json, Object};

/// A list or object below this depth is kept as a literal, which bounds every recursion over a tree.
const MAX_DEPTH: usize = 64;

impl Json {
    pub(crate) fn of(value: &(impl Serialize + ?Sized)) -> Self {
        // Only a map with keys that are not strings fails, and no type here is one.
        to_raw_value(value).map_or_else(|_| Self::Literal("null".into()), |raw| parse(&raw))
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::<RawValue>::deserialize(deserializer).map(|raw| parse(&raw))
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Json::deserialize(deserializer)? {
            Json::Object(object) => Ok(object),
            _ => Err(de::Error::custom("it must be an object")),
        }
    }
}

fn parse(raw: &RawValue) -> Json {
    Cursor(raw.get()).value(0)
}

/// The text that is still to be read.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    /// The first byte of the next token.
    fn peek(&mut self) -> Option<u8> {
        self.take(self.0.bytes().take_while(|byte| byte.is_ascii_whitespace() || matches!(byte, b',' | b':')).count());
        self.0.bytes().next()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.0.split_at_checked(length).unwrap_or((self.0, ""));
        self.0 = rest;
        taken
    }

    /// The next value, whole and as it is spelled.
    fn raw(&mut self) -> &'a str {
        let mut values = serde_json::Deserializer::from_str(self.0).into_iter::<&RawValue>();
        self.take(values.next().and_then(Result::ok).map_or(usize::MAX, |raw| raw.get().len()))
    }

    /// The next string; or as it is spelled, if it is not Unicode.
    fn string(&mut self) -> Result<String, &'a str> {
        let inside = self.0.get(1..).unwrap_or_default();
        match inside.bytes().position(|byte| matches!(byte, b'"' | b'\\')) {
            Some(end) if inside.as_bytes()[end] == b'"' => Ok(self.take(end + 2)[1..=end].into()),
            _ => {
                let raw = self.raw();
                serde_json::from_str(raw).map_err(|_| raw)
            }
        }
    }

    /// Whether the open list or object has another part. If not, this passes its end.
    fn has_more(&mut self) -> bool {
        let is_over = matches!(self.peek(), None | Some(b']' | b'}'));
        self.take(usize::from(is_over));
        !is_over
    }

    fn value(&mut self, depth: usize) -> Json {
        match self.peek() {
            Some(b'"') => self.string().map_or_else(|raw| Json::Literal(raw.into()), Json::Text),
            Some(b'[' | b'{') if depth >= MAX_DEPTH => Json::Literal(self.raw().into()),
            Some(b'[') => {
                self.take(1);
                Json::List(std::iter::from_fn(|| self.has_more().then(|| self.value(depth + 1))).collect())
            }
            Some(b'{') => {
                let (whole, mut members) = (self.0, Vec::new());
                self.take(1);
                while self.has_more() {
                    let Ok(key) = self.string() else {
                        self.0 = whole;
                        return Json::Literal(self.raw().into());
                    };
                    members.push((key, self.value(depth + 1)));
                }
                Json::Object(Object(members))
            }
            _ => {
                let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
                Json::Literal(self.take(self.0.bytes().take_while(is_part).count().max(1)).into())
            }
        }
    }
}

#[test]
fn any_layout_of_any_value_reads_as_serde_json_reads_it() {
    use serde_json::{Value, json};
    fn random(rng: &mut fastrand::Rng, depth: u8) -> Value {
        let text = |rng: &mut fastrand::Rng| {
            (0..rng.u8(..4))
                .filter_map(|_| rng.choice("\"\\,:]} \né😀".chars().collect::<Vec<_>>()))
                .collect::<String>()
        };
        match rng.u8(..if depth == 0 { 3 } else { 6 }) {
            0 => rng.choice([json!(null), json!(true), json!(-1.5e-30), json!(7)]).unwrap(),
            1 | 2 => text(rng).into(),
            3 => (0..rng.u8(..4)).map(|_| random(rng, depth - 1)).collect(),
            _ => (0..rng.u8(..4)).map(|_| (text(rng), random(rng, depth - 1))).collect(),
        }
    }
    for seed in 0..2000 {
        let value = random(&mut fastrand::Rng::with_seed(seed), 4);
        for layout in [value.to_string(), format!(" {value:#}\r\n")] {
            assert_eq!(serde_json::from_str::<Json>(&layout).unwrap().to_string(), value.to_string(), "seed {seed}");
        }
    }
}
