//! What commands do. Each function gathers what a decision needs, has the board decide, and shapes the reply.

pub mod brief;
pub mod checkpoints;
pub mod claiming;
mod closing;
pub mod earlier_work;
pub mod ending;
pub mod loose_ends;
pub mod memory;
pub mod overview;
pub mod projection_brief;
pub mod report;
pub mod standup;
pub mod tasks;
pub mod upkeep;
pub mod work_order;
pub mod worktrees;
