//! What a run tells whoever watches it. Any text in it may be an agent's, with control characters.

use std::collections::BTreeMap;
use std::path::PathBuf;

use project_state_base::{Error, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use crate::landing::Settled;
use crate::model::{AgentRun, Cost};
use crate::service::idleness::{Obstacle, TaskState};
use crate::service::needs_you::Need;

/// One thing that has happened.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the fields are those of the types that they come from")]
pub enum News {
    /// The run has begun. `scope` is the part of the plan that it works on; null for all of it. `report` is the
    /// page that it keeps current.
    Begun { trunk: String, scope: Option<String>, agents: Vec<String>, report: String },
    /// So many of the tasks in scope are finished.
    Progress { finished: usize, total: usize },
    /// An agent has taken a task. `attempt` counts as `max_attempts` does, and `resumed` says that it was worked on before.
    Started { agent: String, task: String, title: Option<String>, attempt: usize, resumed: bool, log: PathBuf },
    /// What an agent is doing now. It comes a few times a second at most, and only a live view shows it.
    Said { agent: String, text: String },
    /// An agent's attempt is over. If it is `done`, its work is now in the queue.
    Ended {
        agent: String,
        task: String,
        title: Option<String>,
        #[serde(flatten)]
        run: AgentRun,
    },
    /// So many tasks are being tested together; none if it is the trunk alone.
    Testing { tasks: usize, log: PathBuf },
    /// A task has landed, was sent back, or is held.
    Settled(Settled),
    /// The queue has been worked off, as far as it can be.
    QueueDone,
    /// Nothing is free, and others than this run's agents hold what is in the way.
    Waiting { cause: String },
    /// What waits for a person, of the tasks that have been worked on. Only a live view shows it.
    NeedsYou { needs: Vec<Need> },
    /// A rate limit keeps agents from starting until then.
    Paused { until: Timestamp },
    /// Nothing new is started.
    Stopping { cause: String },
    /// Something to know, which stops nothing.
    Warning { code: String, message: String },
}

/// How a run ended.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Summary {
    /// The trunk's name.
    pub trunk: String,
    /// The part of the plan that it worked on; null for all of it.
    pub scope: Option<String>,
    /// How many tasks are open outside that part.
    pub open_elsewhere: usize,
    /// Whether all in scope has landed.
    pub complete: bool,
    /// What this run landed, in order.
    pub landed: Vec<Settled>,
    /// How many agents it started.
    pub attempts: usize,
    /// How often it ran the test.
    pub tests: usize,
    /// How long it took.
    pub seconds: f64,
    /// What the clients said that it cost; null if none said.
    pub cost_usd: Option<Cost>,
    /// How many tasks in scope are in each state.
    pub counts: BTreeMap<TaskState, usize>,
    /// What waits for a person, as in the stand-up.
    pub needs_you: Vec<Need>,
    /// How much there is.
    pub needs_you_total: usize,
    /// The first of the tasks that hold the rest up, if nothing is free.
    pub in_the_way: Vec<Obstacle>,
    /// The page that shows it; null if that could not be written.
    pub report: Option<String>,
    /// Why it stopped early, if it did.
    pub stopped: Option<Error>,
}
