//! The design journey: why a project is being built, with its evidence, its assumptions and a
//! history that is never overwritten. It lives in `.design-council/`, which another tool shares.
//!
//! `shape` is the format and `kinds` the table of records; `rules`, `change` and `report` are pure;
//! `store` alone touches the disk. It knows nothing of the projection.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod catalog;
mod change;
mod ids;
mod json;
mod kinds;
mod lists;
mod report;
mod rules;
mod service;
mod shape;
mod state;
mod store;
#[cfg(test)]
mod tests;

pub use catalog::Closure;
pub use change::merge::Replayed;
pub use change::{Change, Control, Draft, Framing, MemoryNote, Orientation, Receipt, SessionOptions, Step};
pub use json::{Json, Object};
pub use kinds::{Field, FieldType, Kind};
pub use lists::some_of;
pub use report::{
    AllRecords, Assessment, Burndown, HistoryEvent, JourneyHistory, RecordList, RecordView, RevisionDiff, Summary,
    Tally, Why,
};
pub use service::{Exported, JourneyService, Sensitive, Validation};
pub use shape::Vocabulary;
pub use store::{FOLDER, Merged, Repaired, Verification};

/// The format's vocabularies that commands take as arguments.
pub mod words {
    pub use crate::shape::common::{Member, MemoryKind};
    pub use crate::shape::document::{Archetype, Basis, Degree, Depth, Mode, Reversibility, StartingPoint, View};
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
