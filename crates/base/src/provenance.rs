//! The hashes of the ledgers that a projection was made from.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Digest;

/// One source ledger and the SHA-256 of its bytes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct SourceHash {
    /// The file, from the project root.
    pub path: String,
    /// The SHA-256 of its bytes.
    pub hash: Digest,
}

/// A source ledger that a projection was made from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SourceEntry {
    /// The file, from the project root.
    pub path: String,
    /// The SHA-256 of its bytes.
    pub hash: Digest,
    /// The contract map's revision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<u64>,
    /// The wiring snapshot's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot_id: Option<String>,
    /// The wiring snapshot's generation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot_generation: Option<u64>,
}

impl From<SourceHash> for SourceEntry {
    fn from(SourceHash { path, hash }: SourceHash) -> Self {
        Self { path, hash, revision: None, snapshot_id: None, snapshot_generation: None }
    }
}

/// All that a projection's content depends on. Equal provenance is what "fresh" means.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Provenance {
    /// The projector and its version.
    pub generated_by: String,
    /// Every source that exists, sorted by path.
    pub sources: Vec<SourceHash>,
}

impl Provenance {
    /// The paths that were added, removed or edited between `self` and `other`.
    pub fn changed_paths<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let [ours, theirs] = [self, other].map(|side| side.sources.iter().collect::<BTreeSet<_>>());
        ours.symmetric_difference(&theirs).map(|source| source.path.as_str()).collect()
    }

    /// One hash that stands for the whole provenance.
    pub fn digest(&self) -> Digest {
        let sources = self.sources.iter().map(|source| format!("\0{}\0{}", source.path, source.hash));
        Digest::of(sources.fold(self.generated_by.clone(), |text, source| text + &source))
    }
}
