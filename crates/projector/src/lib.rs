//! The pure core of project-state: ledger bytes in, a projection and findings out, and queries
//! over a projection. Nothing here touches a disk, a clock or the network.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

pub mod caller;
pub mod claim;
mod derive;
pub mod diff;
mod draft;
pub mod gate;
mod graph;
pub mod health;
mod ledgers;
mod link;
pub mod model;
pub mod observations;
mod paths;
pub mod picture;
pub mod query;
mod source;
mod view;
mod yaml;

pub use draft::Draft;
pub use graph::Node;
pub use ledgers::{
    Parsed, ParsedLedgers, describes_nothing, is_source, most_bytes, require_map, require_within_limits, source_folders,
};
pub use source::{Source, Sources, provenance};
pub use view::{FindingCounts, Index, View};
pub use yaml::{from_yaml, to_yaml};

/// Names this projector in `generated_by`. A projection by any other is stale, so raise the
/// rules number with every change that projects the same ledgers differently.
const GENERATED_BY: &str = concat!("project-state@", env!("CARGO_PKG_VERSION"), "+rules.5");
