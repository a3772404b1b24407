//! Finds what a JSON parser lets pass: a repeated key, and anything past a limit.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::limits::{self, too_deep, too_large, too_long, too_many_values};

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

    /// The first fault in `json`, with its offset. Syntax is the parser's to judge, so text that
    /// is not JSON may have none.
    pub fn first_fault(self, json: &str) -> Option<(usize, String)> {
        if json.len() as u64 > self.bytes {
            return Some((0, too_large(self.bytes)));
        }
        let (bytes, mut at, mut values) = (json.as_bytes(), 0, 0_usize);
        // The keys of each open object; a list has none.
        let mut open: Vec<HashSet<Cow<'_, str>>> = Vec::new();
        while let Some(byte) = bytes.get(at) {
            match byte {
                b'{' | b'[' if open.len() == self.depth => return Some((at, too_deep(self.depth))),
                b'{' | b'[' => open.push(HashSet::default()),
                b'}' | b']' => drop(open.pop()),
                b',' | b':' if values == self.values => return Some((at, too_many_values(self.values))),
                b',' | b':' => values += 1,
                b'"' => {
                    let string = json.get(at..end_of_string(bytes, at)?)?;
                    if string.len() > limits::TEXT_BYTES + "\"\"".len() {
                        return Some((at, too_long()));
                    }
                    let is_key = json[at + string.len()..].trim_ascii_start().starts_with(':');
                    if let Some(keys) = open.last_mut().filter(|_| is_key)
                        && let Some(key) = keys.replace(unquoted(string))
                    {
                        return Some((at, format!("the key `{key}` is repeated")));
                    }
                    at += string.len() - 1;
                }
                _ => {}
            }
            at += 1;
        }
        None
    }
}

fn end_of_string(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += bytes.get(at..)?.iter().position(|byte| matches!(byte, b'"' | b'\\'))?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

fn unquoted(string: &str) -> Cow<'_, str> {
    let unescaped = string.contains('\\').then(|| serde_json::from_str::<String>(string).ok()).flatten();
    unescaped.map_or(string[1..string.len() - 1].into(), Cow::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_key_of_the_same_object_is_a_repeat() {
        let fault = |json: &str| JsonBounds::ARGUMENT.first_fault(json);
        assert_eq!(fault(r#"{"a": "a", "b": {"a": ["a", "a"]}, "c": "\"a\": {", "\\": 1}"#), None);
        assert_eq!(fault(r#"[{"a": {}, "\u0061" : 2}]"#), Some((11, "the key `a` is repeated".into())));
        assert_eq!([fault(&"[".repeat(32)), fault(&"[".repeat(33))], [None, Some((32, too_deep(32)))]);
    }
}
