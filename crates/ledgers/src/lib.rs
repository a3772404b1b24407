//! The ledger formats: which files each one owns, what their bytes declare, and how to close an
//! item. Nothing here touches a disk or a clock, or resolves a name.
//!
//! A format is one implementation of [`Ledger`] and one entry in [`Catalog::standard`].
//!
//! This crate serves the `project-state` binary, which is the supported interface.

pub mod caller;
mod catalog;
mod choice;
pub mod claim;
pub mod declarations;
mod fields;
mod formats;
mod layout;
mod ledger;
mod links;
pub mod marks;
pub mod mentions;
pub mod model;
pub mod observations;
mod parsing;
pub mod paths;
mod pattern;
mod source;
mod survey;
mod yaml;

pub use catalog::Catalog;
pub use choice::Choice;
pub use layout::{Inventory, Layout, Part};
pub use ledger::{Closing, Context, Database, Ledger, Role};
pub use parsing::{Parsed, ParsedLedgers};
pub use pattern::{Files, FolderEntry, Found, Pattern};
pub use source::{GENERATED_BY, Source, Sources, provenance};
pub use survey::LedgerSurvey;
pub use yaml::{from_yaml, to_yaml};
