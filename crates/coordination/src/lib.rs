//! Who is doing what, what was decided, and whether the repo has moved: checkpoints, tasks and
//! atomic work claims, as a fold over a journal that all of a repo's worktrees share.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod board;
mod comparison;
mod draft;
mod git;
mod matching;
pub mod model;
mod released;
mod service;
mod store;

pub use comparison::{Comparison, Divergence};
pub use draft::{CheckpointDraft, CheckpointJson, ListEdits, TaskDraft};
pub use git::{ChangeSearch, RepoFinding, RepoState, changed_files, ignored_files, project_in_worktree};
pub use service::{
    ActiveWork, AttemptView, BranchList, Brief, BriefOptions, CheckpointList, CheckpointView, ClaimAction, ClaimChange,
    ClaimList, ClaimRequest, ClaimView, Claimed, CoordinationService, DecisionChange, DoneButOpen, EarlierWork,
    EndedClaim, FinishedWork, Forked, Freshness, Hit, HitSource, Imported, ItemState, OtherLayers, OtherStore, Overlap,
    Overview, PackageOverlap, ProjectionBrief, RecallRequest, Recalled, Report, Request, Response, StandingDecision,
    Standup, TakeWork, Target, TaskList, TaskView, Terms, WorktreeState,
};

#[doc(hidden)]
pub use released::*;
pub use store::Location;
