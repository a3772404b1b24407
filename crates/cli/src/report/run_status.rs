//! What only the run that writes the page knows.

use project_state_base::Timestamp;
use project_state_coordination::model::Cost;
use project_state_coordination::running::News;
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct RunStatus {
    pub(crate) is_over: bool,
    began: Timestamp,
    scope: Option<String>,
    agents: Vec<String>,
    cost_usd: Option<Cost>,
    /// How many tasks are being tested; 0 for the trunk alone.
    testing: Option<usize>,
    /// Whom it waits for.
    waiting: Option<String>,
    paused_until: Option<Timestamp>,
    /// Why it starts nothing new.
    stopping: Option<String>,
}

impl RunStatus {
    /// If `news` is that the run has begun.
    pub(crate) fn at_the_start(news: News) -> Option<Self> {
        let News::Begun { scope, agents, .. } = news else { return None };
        let (cost_usd, testing, waiting, paused_until, stopping) = Default::default();
        let began = Timestamp::now();
        Some(Self { is_over: false, began, scope, agents, cost_usd, testing, waiting, paused_until, stopping })
    }

    pub(crate) fn take_in(&mut self, news: News) {
        match news {
            News::Started { .. } => (self.waiting, self.paused_until) = (None, None),
            News::Ended { run, .. } => {
                self.cost_usd = run.cost_usd.into_iter().chain(self.cost_usd).reduce(|a, b| a + b);
            }
            News::Testing { tasks, .. } => self.testing = Some(tasks),
            News::Settled(_) | News::QueueDone => self.testing = None,
            News::Waiting { cause } => self.waiting = Some(cause),
            News::Paused { until } => self.paused_until = Some(until),
            News::Stopping { cause } => self.stopping = Some(cause),
            _ => {}
        }
    }
}
