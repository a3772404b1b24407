//! The `.project-state/` folder: the signing key, the runs, their history, and the only write to
//! `latest.json`. It parses no ledger; what it needs to know about them, it asks through [`PromotionInputs`].
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod audit;
mod generations;
mod health;
mod history;
mod latest;
mod log;
mod promote;
mod request;
mod run_folders;
mod runs;
mod store;

pub use audit::{Audit, LatestState};
pub use generations::Generation;
use history::Run;
pub use history::Selector;
pub use latest::{Latest, Tampering};
pub use log::{Log, LogFilter};
pub use promote::{Order, Promotion, PromotionInputs};
pub use request::{RequestVersion, TransitionRequest};
pub use runs::{Builder, StoredRun};
pub use store::RunStore;
