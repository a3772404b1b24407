//! The design journey: why a project is being built, with its evidence, its assumptions and a
//! history that is never overwritten. It lives in `.design-council/`, which another tool shares.
//!
//! `shape` is the format and `kinds` the table of records; `rules`, `change` and `report` are pure;
//! `store` alone touches the disk. It knows nothing of the projection.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod catalog;
mod change;
mod desk;
mod ids;
mod json;
mod kinds;
mod report;
mod rules;
mod shape;
mod state;
mod store;
#[cfg(test)]
mod tests;

pub use catalog::Closure;
pub use change::{Change, Control, Draft, Framing, Opening, Orientation, Receipt, Remark, Step};
pub use desk::{Desk, Exported, Request, Response, Sensitive, Validation};
pub use json::{Json, Object};
pub use kinds::{Field, FieldType, Kind};
pub use report::{Assessment, Burndown, Diff, History, HistoryEvent, RecordList, RecordView, Summary, Tally, Why};
pub use shape::Vocabulary;
pub use store::{FOLDER, Verification};

/// The format's vocabularies that commands take as arguments.
pub mod words {
    pub use crate::shape::document::{
        Archetype, Basis, Degree, Depth, Member, MemoryKind, Mode, Reversibility, StartingPoint, View,
    };
    pub use crate::shape::learning::{AssumptionStatus, Level, Provenance};
    pub use crate::shape::session::{
        Activity, AdaptationSource, ContributionKind, Disposition, FacilitatorLevel, GuidanceRequest, Involvement,
        Phase,
    };
}

/// The JSON Schema of `project.json`.
pub fn state_schema(generator: schemars::SchemaGenerator) -> schemars::Schema {
    generator.into_root_schema_for::<shape::document::Document>()
}

/// The first of `found`, and how many more there are.
fn first_of(found: &[impl std::fmt::Display]) -> String {
    match found {
        [] => String::new(),
        [only] => only.to_string(),
        [first, more @ ..] => format!("{first} (and {} more)", more.len()),
    }
}

/// At most `most` of `ids`, and how many more there are.
pub fn some_of(ids: &[String], most: usize) -> String {
    let (shown, more) = ids.split_at(ids.len().min(most));
    if more.is_empty() { shown.join(", ") } else { format!("{} and {} more", shown.join(", "), more.len()) }
}
