//! The paths that this crate has released for items that now live elsewhere.
#![allow(missing_docs, reason = "each item is documented where it lives")]

pub use project_state_base::{
    Checkup, ClaimId, Code, Digest, Error, HookReply, Input, JsonBounds, Notice, Place, Result, RunId, Timestamp,
    TraceId, UnknownWord, both, canonical, deserialize_parsed, is_conflict_marker, is_later_format, limits,
    random_bytes, same_word, text, vocabulary, without_position,
};
pub use project_state_storage::{disk, journal, pages};

pub mod cache {
    pub use project_state_storage::cache::{Cache, CacheKind as Shelf, with_names};
}

pub mod pipeline {
    pub use project_state_base::{Provenance, SourceEntry, SourceHash};

    pub use crate::events::*;
}

pub mod seal {
    pub use project_state_storage::key::{Fingerprint, Key};
    pub use project_state_storage::seal::*;
}

#[doc(hidden)]
impl crate::events::PipelineEvent {
    /// The first seven of `NAMES`. An array cannot grow without changing its type.
    pub const TYPES: [&str; 7] = *Self::NAMES.first_chunk().unwrap();
}
