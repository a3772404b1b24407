//! Finds what a JSON parser lets pass: a repeated key, and anything past a limit.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::both;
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

    /// The first thing in `json` that is past a limit, or else the first repeated key, with its
    /// offset. Syntax is the parser's to judge, so text that is not JSON may have neither.
    pub fn first_fault(self, json: &str) -> Option<(usize, String)> {
        self.first_excess(json).or_else(|| first_repeated_key(json))
    }

    /// The first of `lines`, each with its number and JSON of its own, that is past a limit.
    pub fn first_line_past<'t>(
        self,
        lines: impl Iterator<Item = (&'t str, usize)> + Clone + Sync,
    ) -> Option<(usize, String)> {
        let in_every_other = |start| {
            lines.clone().skip(start).step_by(2).find_map(|(line, number)| Some((number, self.first_excess(line)?.1)))
        };
        let (even, odd) = both(|| in_every_other(0), || in_every_other(1));
        even.into_iter().chain(odd).min()
    }

    /// Apart from the keys, since this is several times quicker.
    fn first_excess(self, json: &str) -> Option<(usize, String)> {
        if json.len() as u64 > self.bytes {
            return Some((0, too_large(self.bytes)));
        }
        let (mut depth, mut values) = (0_usize, 0);
        for (at, mark) in marks(json) {
            match mark {
                Mark::Opening if depth == self.depth => return Some((at, too_deep(self.depth))),
                Mark::Opening => depth += 1,
                Mark::Closing => depth = depth.saturating_sub(1),
                Mark::Separator if values == self.values => return Some((at, too_many_values(self.values))),
                Mark::Separator => values += 1,
                Mark::Text { end } if end - at > limits::TEXT_BYTES + "\"\"".len() => return Some((at, too_long())),
                Mark::Text { .. } => {}
            }
        }
        None
    }
}

fn first_repeated_key(json: &str) -> Option<(usize, String)> {
    // The keys of each open object; a list has none.
    let mut open: Vec<HashSet<Cow<'_, str>>> = Vec::new();
    for (at, mark) in marks(json) {
        match mark {
            Mark::Opening => open.push(HashSet::default()),
            Mark::Closing => drop(open.pop()),
            Mark::Text { end } if json[end..].trim_ascii_start().starts_with(':') => {
                if let Some(key) = open.last_mut().and_then(|keys| keys.replace(unquoted(&json[at..end]))) {
                    return Some((at, format!("the key `{key}` is repeated")));
                }
            }
            Mark::Text { .. } | Mark::Separator => {}
        }
    }
    None
}

/// What gives JSON its shape.
enum Mark {
    Opening,
    Closing,
    Separator,
    Text { end: usize },
}

/// Each mark with its offset, up to a string that never ends.
fn marks(json: &str) -> impl Iterator<Item = (usize, Mark)> {
    let (bytes, mut next) = (json.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let at = next;
            next += 1;
            let mark = match bytes.get(at)? {
                b'{' | b'[' => Mark::Opening,
                b'}' | b']' => Mark::Closing,
                b',' | b':' => Mark::Separator,
                b'"' => {
                    next = end_of_string(bytes, at)?;
                    Mark::Text { end: next }
                }
                _ => continue,
            };
            return Some((at, mark));
        }
    })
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
