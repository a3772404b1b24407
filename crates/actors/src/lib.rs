//! The running pipeline: a ledger reader, a projector and a promoter that pass typed events along,
//! a lander for the trunk, a supervisor with its workers for a run, and a bus beside them for the observer and for progress. The rules live in the other crates; this
//! one holds the order of steps, the waiting, the supervision and the tracing.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod bus;
mod call;
mod heartbeat;
mod lander;
mod messages;
mod observer;
mod pipeline;
mod projector;
mod promoter;
mod reader;
mod reading;
mod runtime;
mod stateless;
mod supervisor;
pub mod telemetry;
mod watch;
mod worker;

pub use bus::Progress;
pub use call::{Call, Stage};
pub use lander::Land;
pub use messages::{Ask, Changes, GateRequest, Reconcile, Reconciled};
pub use pipeline::Pipeline;
pub use watch::Cycle;
