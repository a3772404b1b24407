//! The vocabulary that every other project-state crate shares: events and ids, canonical JSON,
//! signing, the journal and durable file writes. It knows no ledger format.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

pub mod cache;
pub mod canonical;
pub mod disk;
mod error;
mod hook;
mod ids;
mod input;
pub mod journal;
pub mod limits;
pub mod pages;
mod parallel;
pub mod pipeline;
pub mod seal;
pub mod text;
mod time;
mod words;

pub use error::{Checkup, Code, Error, Notice, Place, Result};
pub use hook::HookReply;
pub use ids::{ClaimId, Digest, RunId, TraceId, random_bytes};
pub use input::{Input, JsonBounds, is_conflict_marker, is_later_format, without_position};
pub use parallel::both;
pub use time::Timestamp;
pub use words::{UnknownWord, deserialize_parsed, same_word};
