//! Text and JSON as people and other programs hand them in.

mod json_bounds;

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::UTF_8;
use memchr::memchr_iter;
use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::json_bounds::JsonBounds;
use crate::{Code, Error, Place, Result, limits};

const CORRECT_IT: &str = "correct the JSON at that place, then run the command again";
/// How merge-conflict markers start. Preparing a search takes longer than searching a small file.
static MARKER_STARTS: LazyLock<[Finder<'_>; 4]> =
    LazyLock::new(|| ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].map(Finder::new));

/// Bytes from outside, and what to call them in an error.
#[derive(Debug, Clone, Copy)]
pub struct Input<'a> {
    /// A path, or a name such as `stdin`.
    pub name: &'a str,
    /// The content.
    pub bytes: &'a [u8],
    /// The code of any error about it.
    pub code: Code,
}

impl<'a> Input<'a> {
    /// The content as text: UTF-8, or UTF-16 after a byte-order mark. An unfinished merge is refused,
    /// since its markers can parse as something else.
    pub fn text(self) -> Result<Cow<'a, str>> {
        let (text, _, is_malformed) = UTF_8.decode(self.bytes);
        if is_malformed {
            let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            let error = Error::new(self.code, "it is not valid UTF-8 or UTF-16 text", "save it as UTF-8");
            return Err(error.at(Place::after(self.name, before)));
        }
        self.require_few_lines(&text)?;
        let is_marker = |at: &usize| {
            let (before, rest) = text.split_at(*at);
            let above = || before.lines().next_back().unwrap_or_default();
            // In Markdown, seven of these also underline a heading of seven letters.
            let is_underline =
                || self.name.ends_with(".md") && rest.starts_with('=') && !above().is_empty() && !above().contains('|');
            (before.is_empty() || before.ends_with('\n'))
                && rest.lines().next().is_some_and(is_conflict_marker)
                && !is_underline()
        };
        let first_of = |marker: &Finder<'_>| marker.find_iter(text.as_bytes()).find(is_marker);
        if let Some(at) = MARKER_STARTS.iter().filter_map(first_of).min() {
            let error = Error::new(self.code, "it holds merge-conflict markers", "finish the merge and remove them");
            return Err(error.at(Place::after(self.name, &text[..at])));
        }
        Ok(text)
    }

    /// The content as text, for a file of independent lines, of which a bad one must not hide the rest.
    pub fn lossy_text(self) -> Result<Cow<'a, str>> {
        let (text, ..) = UTF_8.decode(self.bytes);
        self.require_few_lines(&text).map(|()| text)
    }

    /// The content as text that, if it is JSON, is within `bounds` and repeats no key.
    pub fn json_text(self, bounds: JsonBounds) -> Result<Cow<'a, str>> {
        let text = self.text()?;
        match bounds.first_fault(&text) {
            Some((at, fault)) => Err(Error::new(self.code, fault, CORRECT_IT).at(Place::after(self.name, &text[..at]))),
            None => Ok(text),
        }
    }

    /// The content as one JSON object. An error names the field, the line and the column.
    pub fn json_object<T: DeserializeOwned>(self, bounds: JsonBounds) -> Result<T> {
        self.parse_object(&self.json_text(bounds)?)
    }

    /// `text`, which is this content, as one JSON object.
    pub fn parse_object<'t, T: Deserialize<'t>>(self, text: &'t str) -> Result<T> {
        let invalid = |message: String, line: usize, column: usize| {
            let error = Error::new(self.code, message, CORRECT_IT);
            error.at(Place::at(self.name, line.max(1), column.max(1)))
        };
        if !text.trim_start().starts_with('{') {
            let cause = if text.trim().is_empty() { "it is empty" } else { "it does not start with `{`" };
            return Err(invalid(format!("expected one JSON object, but {cause}"), 1, 1));
        }
        let explain = |field: String, cause: &serde_json::Error| {
            let about = if cause.is_data() && field != "." { format!("`{field}`") } else { "invalid JSON".into() };
            invalid(format!("{about}: {}", without_position(cause)), cause.line(), cause.column())
        };
        let mut parser = serde_json::Deserializer::from_str(text);
        let value = serde_path_to_error::deserialize(&mut parser);
        let value = value.map_err(|error| explain(error.path().to_string(), error.inner()))?;
        parser.end().map(|()| value).map_err(|cause| explain(".".into(), &cause))
    }

    /// A line costs every reader far more than its few bytes do.
    fn require_few_lines(self, text: &str) -> Result<()> {
        let ends_too_many = |end: u8| memchr_iter(end, text.as_bytes()).count() > limits::LINES;
        if text.len() > limits::LINES && (ends_too_many(b'\n') || ends_too_many(b'\r')) {
            let message = format!("it has more than the limit of {} lines", limits::LINES);
            return Err(Error::new(self.code, message, "remove the lines that say nothing").at(Place::file(self.name)));
        }
        Ok(())
    }
}

/// Whether git writes such a line into a file whose merge has a conflict.
pub fn is_conflict_marker(line: &str) -> bool {
    match line.as_bytes().split_first_chunk() {
        Some((b"<<<<<<<" | b">>>>>>>", _)) => true,
        Some((b"=======", rest)) => rest.trim_ascii().is_empty(),
        Some((b"|||||||", rest)) => rest.starts_with(b" ") && !rest.contains(&b'|'),
        _ => false,
    }
}

/// What a JSON parser says, without the position that it appends.
pub fn without_position(cause: &serde_json::Error) -> String {
    cause.to_string().replace(&format!(" at line {} column {}", cause.line(), cause.column()), "")
}

/// Whether `found` names a later version of the format `known`, as `thing.v2` does of `thing.v1`.
pub fn is_later_format(found: &str, known: &str) -> bool {
    fn parts(name: &str) -> Option<(&str, u64)> {
        name.rsplit_once(".v").and_then(|(family, number)| Some((family, number.parse().ok()?)))
    }
    parts(found).zip(parts(known)).is_some_and(|(found, known)| found.0 == known.0 && found.1 > known.1)
}
