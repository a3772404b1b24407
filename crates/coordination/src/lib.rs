//! Who is doing what, what was decided, and whether the repo has moved: checkpoints, tasks and
//! atomic work claims, as a fold over a journal that all of a repo's worktrees share.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod board;
mod comparison;
mod draft;
mod drift;
pub mod landing;
mod matching;
pub mod model;
pub mod running;
pub mod service;
mod store;
mod workplace;

pub use comparison::{Comparison, Divergence};
pub use draft::{CheckpointDraft, TaskDraft};
pub use drift::{RepoFinding, RepoState};
pub use workplace::{Caller, Purpose, Sight, Workplace};
