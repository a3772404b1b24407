//! Ledger files as bytes, each hashed once and parsed from that same buffer.

use std::borrow::Cow;

use project_state_events::pipeline::{Provenance, SourceHash};
use project_state_events::{Code, Digest, Error, Place, Result};

use crate::GENERATED_BY;

/// One file that was read.
#[derive(Debug)]
pub struct Source {
    path: String,
    bytes: Vec<u8>,
    hash: Digest,
}

impl Source {
    /// The file at `path`, from the project root, with the given content.
    pub fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self { path: path.into(), hash: Digest::of(&bytes), bytes }
    }

    /// The path from the project root.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub(crate) fn hash(&self) -> SourceHash {
        SourceHash { path: self.path.clone(), hash: self.hash }
    }

    /// The content as text: UTF-8, or UTF-16 after a byte-order mark. An unfinished merge is
    /// refused, since its markers can parse as something else.
    pub(crate) fn text(&self) -> Result<Cow<'_, str>> {
        let text = match self.bytes.as_slice() {
            [0xFF, 0xFE, rest @ ..] => self.utf16(rest, u16::from_le_bytes)?.into(),
            [0xFE, 0xFF, rest @ ..] => self.utf16(rest, u16::from_be_bytes)?.into(),
            [0xEF, 0xBB, 0xBF, rest @ ..] | rest => Cow::from(self.utf8(rest)?),
        };
        let marker = "<<<<<<<";
        if text.contains(marker)
            && let Some(index) = text.lines().position(|line| line.starts_with(marker))
        {
            let cause = "it holds merge-conflict markers";
            let error = Error::new(Code::LedgerInvalid, cause, "finish the merge and remove the markers");
            return Err(error.at(Place::at(&self.path, index + 1, 1)));
        }
        Ok(text)
    }

    /// The place that follows `before`, a prefix of this file's text.
    pub(crate) fn place_after(&self, before: &str) -> Place {
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        Place::at(&self.path, before.matches('\n').count() + 1, last_line.chars().count() + 1)
    }

    fn utf8<'a>(&self, bytes: &'a [u8]) -> Result<&'a str> {
        str::from_utf8(bytes).map_err(|error| self.not_text(&String::from_utf8_lossy(&bytes[..error.valid_up_to()])))
    }

    fn utf16(&self, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
        let (pairs, odd_byte) = bytes.as_chunks();
        let mut text = String::new();
        for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
            text.push(character.map_err(|_| self.not_text(&text))?);
        }
        if odd_byte.is_empty() { Ok(text) } else { Err(self.not_text(&text)) }
    }

    fn not_text(&self, before: &str) -> Error {
        Error::new(Code::LedgerInvalid, "it is not valid UTF-8 or UTF-16 text", "save the file as UTF-8")
            .at(self.place_after(before))
    }
}

/// Every source ledger that exists, sorted by path.
#[derive(Debug, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    /// What a projection of these sources depends on.
    pub fn provenance(&self) -> Provenance {
        Provenance { generated_by: GENERATED_BY.into(), sources: self.iter().map(Source::hash).collect() }
    }

    /// The source at `path`.
    pub fn get(&self, path: &str) -> Option<&Source> {
        self.iter().find(|source| source.path == path)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Source> {
        self.0.iter()
    }
}

impl FromIterator<Source> for Sources {
    fn from_iter<I: IntoIterator<Item = Source>>(sources: I) -> Self {
        let mut sources: Vec<_> = sources.into_iter().collect();
        sources.sort_by(|a, b| a.path.cmp(&b.path));
        Self(sources)
    }
}
