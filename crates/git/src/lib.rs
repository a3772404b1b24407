//! The only place that runs git, and the one way to run any other process.
//!
//! Each question has a typed answer, and each failure has git's own message. Nothing here fetches, and no
//! question writes, not even the index.

mod changes;
mod checkout;
mod error;
mod history;
mod layout;
mod objects;
pub mod process;
mod question;
mod version;

pub use changes::ChangeSearch;
pub use checkout::{Head, Status};
pub use error::GitError;
pub use history::Distance;
pub use layout::{Repository, project_in_worktree};
pub use objects::{Commit, Snapshot};
pub use question::Git;
