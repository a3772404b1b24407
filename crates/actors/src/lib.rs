//! The running pipeline: a ledger reader, a projector and a promoter that pass typed events along,
//! and an observer on a bus beside them. The rules live in the other crates; this one holds the
//! order of steps, the waiting, the supervision and the tracing.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod bus;
mod call;
mod chronicler;
mod claims;
mod coordinator;
mod messages;
mod observer;
mod pipeline;
mod project;
mod projector;
mod promoter;
mod reader;
mod settings;
mod stateless;
mod steward;
pub mod telemetry;
mod watch;

pub use call::{Reply, activity};
pub use messages::{Ask, Changes, ClaimUse, GateRequest, Reconcile, Reconciled};
pub use pipeline::Pipeline;
pub use project::Project;
pub use steward::{Check, Diagnosis};
pub use watch::Cycle;
