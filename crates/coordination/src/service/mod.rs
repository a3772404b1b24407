//! What commands do. Each function gathers what a decision needs, has the board decide, and shapes the reply.

mod archiving;
pub mod brief;
pub mod checking;
pub mod checkpoints;
pub mod claiming;
pub(crate) mod closing;
pub mod earlier_work;
pub mod ending;
pub mod idleness;
pub mod loose_ends;
pub mod memory;
pub mod needs_you;
pub mod overlaps;
pub mod overview;
pub mod projection_brief;
pub mod report;
pub mod standup;
pub mod tasks;
pub mod upkeep;
pub mod waiting;
pub mod work_order;
pub mod worktrees;
