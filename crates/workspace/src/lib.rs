//! A project on disk: its root, its settings, its ledger files, and the edits that we make to them.
//! Everything here blocks, and knows no actor.

pub mod caches;
mod checkout;
pub mod closing;
pub mod committed;
mod exports;
pub mod health;
mod ledger_claim;
mod ledger_files;
pub mod merge_driver;
mod project;
mod reading;
pub mod settings;
mod source_files;
mod survey;
mod unread;

pub use checkout::{Checkout, Tree, read_file, read_observations};
pub use exports::{export_problems, warn_of_old_exports};
pub use ledger_claim::{ClaimUse, HeldClaim};
pub use ledger_files::LedgerFiles;
pub use project::{Project, STORE_FOLDER};
pub use reading::{HashedLedgers, Ledgers, Reading};
pub use source_files::SourceFiles;
pub use survey::{explain_missing, suggest_checklists};
pub use unread::{UnreadPlan, unread_plans};
