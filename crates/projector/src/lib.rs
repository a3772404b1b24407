//! The pure core of project-state: the ledgers' declarations in, a projection and findings out,
//! and queries over a projection. Nothing here parses a ledger or touches a disk, a clock or the network.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod derive;
pub mod diff;
mod draft;
pub mod gate;
mod graph;
pub mod health;
mod link;
mod lookup;
pub mod model;
pub mod packages;
pub mod picture;
pub mod query;
#[cfg(test)]
mod tests;
mod view;
pub mod work;

pub use draft::Draft;
pub use graph::Node;
pub use view::{FindingCounts, Index, View};
