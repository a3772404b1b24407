//! The running pipeline: a ledger reader, a projector and a promoter that pass typed events along,
//! and a bus beside them for the observer and for progress. The rules live in the other crates; this
//! one holds the order of steps, the waiting, the supervision and the tracing.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod bus;
mod caches;
mod call;
mod closing;
mod coordinator;
mod exports;
mod journey;
mod ledger_claim;
mod ledger_files;
mod messages;
mod observer;
mod pipeline;
mod project;
mod projector;
mod promoter;
mod reader;
mod reading;
mod released;
mod runtime;
mod settings;
mod setup;
mod stateless;
mod survey;
pub mod telemetry;
mod watch;

pub use bus::Progress;
pub use call::Reply;
pub use messages::{Ask, Changes, ClaimUse, GateRequest, Reconcile, Reconciled};
pub use pipeline::Pipeline;
pub use project::Project;

#[doc(hidden)]
pub use released::activity;
pub use setup::{Check, Diagnosis};
pub use watch::Cycle;
