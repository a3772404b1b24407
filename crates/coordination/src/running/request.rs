//! What a lead asks of a run.

use std::time::Duration;

use project_state_projector::work::WorkFilter;

use super::client::Client;
use crate::board::Unit;
use crate::board::schedule::Limits;
use crate::landing;
use crate::service::work_order::Claimed;

/// All that is chosen for one run.
#[derive(Debug, Clone)]
pub struct Request {
    /// Whether it is only to be shown.
    pub is_rehearsal: bool,
    /// How many agents work at once.
    pub agents: usize,
    /// What each of them is.
    pub client: Client,
    /// The part of the plan to work off; by default the current one.
    pub filter: Option<WorkFilter>,
    /// How much of a plan of boxes an agent gets.
    pub unit: Unit,
    /// How long one attempt may take.
    pub time_limit: Duration,
    /// How long an agent may print nothing.
    pub silence_limit: Duration,
    /// When nothing new is started.
    pub limits: Limits,
    /// How work is landed.
    pub landing: landing::Terms,
    /// The file in which its caller keeps the report current.
    pub report: String,
    /// Writes a work order for its agent.
    pub render: fn(&Claimed) -> String,
}
