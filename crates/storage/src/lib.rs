//! How project-state keeps things: durable writes and locks, the hash-chained journal, signed
//! projections, and the cache. It knows no ledger format.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

pub mod cache;
pub mod disk;
pub mod journal;
pub mod key;
pub mod pages;
pub mod seal;
