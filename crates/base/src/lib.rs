//! The values that every project-state crate speaks in: errors, ids, times and hashes, canonical
//! JSON, and the rules for text that users hand in. It touches no file and knows no ledger format.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

pub mod canonical;
pub mod checked;
mod code;
mod error;
mod folders;
mod hook;
mod ids;
mod input;
pub mod limits;
mod notice;
mod parallel;
mod provenance;
pub mod secrets;
pub mod text;
mod time;
mod words;

pub use code::Code;
pub use error::{Cause, Checkup, Error, Place, Result};
pub use folders::{OBSERVATIONS_FOLDER, RUNS_FOLDER};
pub use hook::HookReply;
pub use ids::{ClaimId, Digest, RunId, TraceId, random_bytes};
pub use input::{Input, JsonBounds, is_conflict_marker, is_later_format, without_position};
pub use notice::{Notice, Notices};
pub use parallel::both;
pub use provenance::{Provenance, SourceEntry, SourceHash};
pub use time::Timestamp;
pub use words::{UnknownWord, deserialize_parsed, same_word};
