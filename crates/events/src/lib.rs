//! The typed events that the pipeline's actors hand to each other and that its journal stores.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod events;

pub use events::{
    EvidenceKept, LedgersRead, PipelineEvent, Promoted, PromotionRequested, ReconcileFailed, ReconcileRequested,
    RunProjected, RunsPruned,
};
