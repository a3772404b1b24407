//! The folders that a build makes in a project's root.

/// Holds the runs, the promoted projection and the cache.
pub const RUNS_FOLDER: &str = ".project-state";
/// Holds the observations.
pub const OBSERVATIONS_FOLDER: &str = ".process-observations";
