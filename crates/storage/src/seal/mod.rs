//! A projection's envelope: its content hash and its signature.
//!
//! Everything here works on the top-level members of canonical text, so checking a projection
//! never builds a tree of it.

mod members;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use project_state_base::{
    Code, Digest, Error, Provenance, Result, SourceEntry, SourceHash, Timestamp, canonical, is_later_format,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::members::Members;
use crate::cache::{Cache, CacheKind};
use crate::key::{Fingerprint, Key};
use crate::pages::Pages;

/// The newest format that this version reads. Later ones keep the envelope, by which they are told from damage.
const SCHEMA: &str = "project-state.v1";
const ALGORITHM: &str = "HMAC-SHA256";
const SIGNED_FIELDS: [&str; 4] = ["projection_id", "projection_generation", "generated_at", "generated_from"];
const ENVELOPE_FIELDS: [&str; 4] = ["projection_id", "projection_generation", "generated_at", "signature"];
/// For each file that has verified, its header and where its members are.
const VERIFIED_FILES: CacheKind = CacheKind { name: "header", capacity: 32 };

/// A canonical projection that can be read in parts.
pub trait Excerpts: Send {
    /// The value of a top-level `member`, or the `part` of it.
    fn excerpt(&self, member: &str, part: Option<Range<usize>>) -> Result<Cow<'_, [u8]>>;
}

/// The members of a projection that its content hash leaves out.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Envelope {
    /// The SHA-256 of the canonical projection without this key, `projection_generation`,
    /// `generated_at` and `signature`.
    projection_id: Digest,
    /// Rises with each promotion.
    projection_generation: u64,
    /// When the projection was built.
    generated_at: Timestamp,
    /// Proves that a holder of the key built it.
    signature: Signature,
}

/// An HMAC over the canonical object of the signed fields.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Signature {
    /// Always `HMAC-SHA256`.
    algorithm: String,
    /// The key's path from the project root.
    key_id: String,
    /// Tells a rotated key from tampering.
    #[serde(default)]
    key_fingerprint: Option<Fingerprint>,
    /// The top-level keys that `digest` covers.
    signed_fields: Vec<String>,
    /// When it was signed.
    signed_at: String,
    /// The HMAC.
    digest: Digest,
}

/// The canonical text of a projection without its envelope.
#[derive(Debug)]
pub struct Content {
    members: BTreeMap<String, String>,
    id: Digest,
}

impl Content {
    /// Writes `projection` canonically and hashes it.
    pub fn of(projection: &impl Serialize) -> Result<Self> {
        Self::with(projection, [])
    }

    /// The same, with `written` members, which are canonical text already, in place of its own.
    pub fn with<const N: usize>(projection: &impl Serialize, written: [(&str, String); N]) -> Result<Self> {
        let text = canonical::to_string(projection)?;
        let own = Members::parse(&text).map_err(Error::internal)?.0.into_iter().map(|(key, value)| (key, value.into()));
        let mut members = BTreeMap::new();
        own.chain(written).for_each(|(key, value)| drop(members.insert(key.to_owned(), value)));
        let id = Digest::of_pieces(Members::of(&members).pieces(|_| true));
        Ok(Self { members, id })
    }

    /// The `projection_id`.
    pub fn id(&self) -> Digest {
        self.id
    }

    /// Adds the envelope, signed with `key`.
    pub fn seal(&self, generation: u64, now: Timestamp, key: &Key) -> Result<Sealed> {
        let mut members = Members::of(&self.members);
        let mut envelope = Envelope {
            projection_id: self.id,
            projection_generation: generation,
            generated_at: now,
            signature: Signature {
                algorithm: ALGORITHM.into(),
                key_id: key.id().into(),
                key_fingerprint: Some(key.fingerprint()),
                signed_fields: SIGNED_FIELDS.map(String::from).into(),
                signed_at: now.to_string(),
                digest: self.id,
            },
        };
        let unsigned = canonical::to_string(&envelope)?;
        members.0.extend(Members::parse(&unsigned).map_err(Error::internal)?.0);
        envelope.signature.digest = key.sign(members.signed_payload().as_bytes());

        let signed = canonical::to_string(&envelope)?;
        members.0.extend(Members::parse(&signed).map_err(Error::internal)?.0);
        Ok(Sealed::new(members.facts().map_err(Error::internal)?, members.object(|_| true)))
    }
}

impl Excerpts for Content {
    fn excerpt(&self, member: &str, part: Option<Range<usize>>) -> Result<Cow<'_, [u8]>> {
        let value = self.members.get(member).map(String::as_bytes);
        value.and_then(|value| value.get(part.unwrap_or(0..value.len()))).map(Cow::from).ok_or_else(|| absent(member))
    }
}

fn absent(member: &str) -> Error {
    Error::new(Code::NewerFormat, format!("the projection has no `{member}`"), "another version made it; rebuild it")
}

/// What a verified projection says about itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// The content hash.
    pub projection_id: Digest,
    /// The generation that it was built to become.
    pub generation: u64,
    /// The projector that built it.
    pub generated_by: String,
    /// What it was built from.
    #[serde(with = "crate::cache::with_names")]
    pub generated_from: Vec<SourceEntry>,
    /// The signature's digest, which identifies this one build.
    pub signature: Digest,
}

impl Header {
    /// What its content depends on.
    pub fn provenance(&self) -> Provenance {
        let hash = |entry: &SourceEntry| SourceHash { path: entry.path.clone(), hash: entry.hash };
        Provenance { generated_by: self.generated_by.clone(), sources: self.generated_from.iter().map(hash).collect() }
    }
}

/// A projection that is known to be whole and signed with the current key.
///
/// Only signing, verifying and recognising bytes that did verify make one, so code that takes a
/// `Sealed` cannot be handed unverified bytes.
#[derive(Debug)]
pub struct Sealed {
    facts: Facts,
    text: Pages,
}

/// What verifying a text finds out.
#[derive(Debug, Serialize, Deserialize)]
struct Facts {
    header: Header,
    /// Where the value of each top-level member is.
    spans: BTreeMap<String, Range<usize>>,
}

impl Sealed {
    fn new(facts: Facts, text: String) -> Self {
        Self { facts, text: Pages::of(text.into_bytes()) }
    }

    /// Takes `file` as verified if `cache`, which only the key's holders can write, says that these
    /// very bytes were.
    pub fn recognise(file: Pages, cache: &Cache) -> Option<Self> {
        Some(Self { facts: cache.get(VERIFIED_FILES, file.checksum())?, text: file })
    }

    /// Lets [`Self::recognise`] know these bytes.
    pub fn vouch(&self, cache: &Cache) {
        cache.put(VERIFIED_FILES, self.text.checksum(), &self.facts);
    }

    /// Recomputes the content hash of `file` and checks its signature.
    pub fn verify(file: Vec<u8>, key: &Key) -> Result<Self, Rejected> {
        let text = String::from_utf8(file).map_err(|error| {
            let flaw = Flaw::Malformed(error.utf8_error().to_string());
            Rejected { flaw, file: error.into_bytes() }
        })?;
        if let Ok(facts) = check_canonical(&text, key) {
            return Ok(Self::new(facts, text));
        }
        // Layout is not signed, so a reformatted file gets a second, slower chance.
        let recheck = || {
            let value: serde_json::Value = serde_json::from_str(&text).map_err(Flaw::malformed)?;
            let text = canonical::to_string(&value).map_err(Flaw::malformed)?;
            Ok(Self::new(check_canonical(&text, key)?, text))
        };
        recheck().map_err(|flaw| Rejected { flaw, file: text.into_bytes() })
    }

    /// The verified facts.
    pub fn header(&self) -> &Header {
        &self.facts.header
    }

    fn read(&self, range: Range<usize>) -> Result<Cow<'_, [u8]>> {
        let lost =
            |cause| Error::new(Code::Busy, format!("cannot read the projection: {cause}"), "run the command again");
        self.text.read(range).map_err(lost)
    }

    /// The length of its text.
    pub fn size(&self) -> usize {
        self.text.size()
    }

    /// The whole projection, as canonical JSON.
    pub fn text(&self) -> Result<Cow<'_, str>> {
        match self.read(0..self.size())? {
            Cow::Borrowed(bytes) => str::from_utf8(bytes).map(Cow::from).map_err(Error::internal),
            Cow::Owned(bytes) => String::from_utf8(bytes).map(Cow::from).map_err(Error::internal),
        }
    }
}

impl Excerpts for Sealed {
    fn excerpt(&self, member: &str, part: Option<Range<usize>>) -> Result<Cow<'_, [u8]>> {
        let span = self.facts.spans.get(member).ok_or_else(|| absent(member))?;
        self.read(part.map_or(span.clone(), |part| span.start + part.start..span.start + part.end))
    }
}

/// The `projection_id` of the canonical `file`, if its content still hashes to it. This is all
/// that can be checked once the key is gone.
pub fn intact_id(file: &[u8]) -> Result<Digest, Flaw> {
    Members::parse(str::from_utf8(file).map_err(Flaw::malformed)?)?.intact_id()
}

/// A file that did not verify.
#[derive(Debug)]
pub struct Rejected {
    /// Why not.
    pub flaw: Flaw,
    /// Its bytes, unchanged.
    pub file: Vec<u8>,
}

/// What is wrong with a file that did not verify.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flaw {
    /// It is not a signed projection at all.
    Malformed(String),
    /// Its content does not hash to its `projection_id`.
    ContentChanged,
    /// Its signature is not the key's.
    WrongSignature,
    /// It is whole, and of this later format.
    Newer(String),
}

impl Flaw {
    fn malformed(cause: impl fmt::Display) -> Self {
        Self::Malformed(cause.to_string())
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(cause) => write!(f, "it is not a signed projection ({cause})"),
            Self::ContentChanged => f.write_str("its content does not hash to its projection_id"),
            Self::Newer(schema) => write!(f, "it is in the format {schema}"),
            Self::WrongSignature => f.write_str("its HMAC does not match the current key"),
        }
    }
}

fn check_canonical(text: &str, key: &Key) -> Result<Facts, Flaw> {
    let members = Members::parse(text)?;
    // A repeated key would let a reader see a value that was never hashed.
    if members.pieces(|_| true).try_fold(text, |rest, piece| rest.strip_prefix(piece)) != Some("") {
        return Err(Flaw::malformed("a top-level key is repeated, escaped or out of order"));
    }
    members.intact_id()?;
    if let Some(schema) = members.get::<String>("schema").ok().filter(|schema| is_later_format(schema, SCHEMA)) {
        return Err(Flaw::Newer(schema));
    }
    let signature: Signature = members.get("signature")?;
    let as_agreed = signature.algorithm == ALGORITHM
        && signature.signed_fields.len() == SIGNED_FIELDS.len()
        && SIGNED_FIELDS.iter().all(|field| signature.signed_fields.iter().any(|named| named == field))
        && signature.key_fingerprint.is_none_or(|fingerprint| fingerprint == key.fingerprint());
    if !as_agreed || !key.signed(members.signed_payload().as_bytes(), &signature.digest) {
        return Err(Flaw::WrongSignature);
    }
    members.facts()
}

#[cfg(test)]
mod tests;
