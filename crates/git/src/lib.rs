//! The only place that runs git, and the one way to run any other process.
//!
//! Each question has a typed answer, and each failure has git's own message. No question writes, not even
//! the index. What is written is our own refs, our own worktree, and a trunk that is moved forward.

mod agents_work;
mod bench;
mod blobs;
mod changes;
mod checkout;
mod error;
mod history;
mod layout;
mod listing;
mod objects;
pub mod process;
mod publishing;
mod question;
mod refs;
mod steps;
mod version;

pub use bench::Bench;
pub use blobs::Blob;
pub use changes::{ChangeSearch, Uncommitted};
pub use checkout::{Head, Status};
pub use error::GitError;
pub use history::{Distance, Offshoot};
pub use layout::{Repository, project_in_worktree};
pub use listing::{Entry, EntryKind};
pub use objects::{Commit, Snapshot};
pub use publishing::Branch;
pub use question::Git;
pub use steps::{Change, Step};
