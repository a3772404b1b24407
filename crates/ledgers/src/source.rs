//! Ledger files as bytes, each hashed once and parsed from that same buffer.

use project_state_base::{Code, Digest, Input, Provenance, SourceHash};

/// Names this release's rules in `generated_by`. A projection by any other is stale, so raise the
/// number with every change that projects the same ledgers differently.
pub const GENERATED_BY: &str = concat!("project-state@", env!("CARGO_PKG_VERSION"), "+rules.12");

/// One file that was read.
#[derive(Debug, Clone)]
pub struct Source {
    path: String,
    bytes: Vec<u8>,
    hash: Digest,
    /// Why it could not be read, in which case it has no bytes.
    fault: Option<String>,
}

impl Source {
    /// The file at `path`, from the project root, with the given content.
    pub fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self { path: path.into(), hash: Digest::of(&bytes), bytes, fault: None }
    }

    /// The same, for a caller that knows the SHA-256 of `bytes`.
    pub fn hashed(path: impl Into<String>, bytes: Vec<u8>, hash: Digest) -> Self {
        Self { path: path.into(), bytes, hash, fault: None }
    }

    /// A file that is there and cannot be read, of a format that makes a finding of that.
    pub fn unreadable(path: impl Into<String>, cause: String) -> Self {
        Self { path: path.into(), bytes: Vec::new(), hash: Digest::of(&cause), fault: Some(cause) }
    }

    pub(crate) fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// The path from the project root.
    pub fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub(crate) fn digest(&self) -> Digest {
        self.hash
    }

    /// Its path and SHA-256.
    pub fn hash(&self) -> SourceHash {
        SourceHash { path: self.path.clone(), hash: self.hash }
    }

    /// Its content, ready to be decoded.
    pub fn input(&self) -> Input<'_> {
        Input { name: &self.path, bytes: &self.bytes, code: Code::LedgerInvalid }
    }
}

/// Parsers lend out pieces of a file's buffer, so a piece's address tells where it is.
pub(crate) fn offset_in(file: &str, piece: &str) -> Option<usize> {
    piece.as_ptr().addr().checked_sub(file.as_ptr().addr()).filter(|offset| *offset < file.len())
}

/// Tells which line of a text a piece of it is on.
pub(crate) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        Self { text, starts: memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1).collect() }
    }

    pub(crate) fn number(&self, piece: &str) -> Option<usize> {
        offset_in(self.text, piece).map(|offset| self.starts.partition_point(|start| *start <= offset) + 1)
    }
}

/// The JSON pointer to `key` inside what `parent` points to.
pub(crate) fn pointer_to(parent: &str, key: impl ToString) -> String {
    let key = key.to_string();
    let escaped = if key.contains(['~', '/']) { key.replace('~', "~0").replace('/', "~1") } else { key };
    [parent, "/", &escaped].concat()
}

/// What a projection of the files with these hashes depends on.
pub fn provenance(hashes: impl IntoIterator<Item = SourceHash>) -> Provenance {
    let mut sources = Vec::from_iter(hashes);
    sources.sort();
    Provenance { generated_by: GENERATED_BY.into(), sources }
}

/// Every source ledger that exists, sorted by path.
#[derive(Debug, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    /// The source at `path`.
    pub fn get(&self, path: &str) -> Option<&Source> {
        let position = self.0.binary_search_by(|source| source.path.as_str().cmp(path)).ok()?;
        self.0.get(position)
    }

    /// Each source, by path.
    pub fn iter(&self) -> impl Iterator<Item = &Source> {
        self.0.iter()
    }
}

impl FromIterator<Source> for Sources {
    fn from_iter<I: IntoIterator<Item = Source>>(sources: I) -> Self {
        let mut sources: Vec<_> = sources.into_iter().collect();
        sources.sort_by(|a, b| a.path.cmp(&b.path));
        sources.dedup_by(|a, b| a.path == b.path);
        Self(sources)
    }
}

impl IntoIterator for Sources {
    type Item = Source;
    type IntoIter = std::vec::IntoIter<Source>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
