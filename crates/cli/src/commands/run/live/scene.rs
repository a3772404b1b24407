//! What the news so far add up to. Its texts are safe to print.

use project_state_base::Timestamp;
use project_state_base::text::shell_word;
use project_state_coordination::landing::Settled;
use project_state_coordination::model::{AgentRun, Cost, Landing, RunOutcome};
use project_state_coordination::running::News;
use project_state_coordination::service::needs_you::Need;

use super::words::{id, label, plain};

#[derive(Debug)]
pub(super) struct Scene {
    pub(super) begun: Timestamp,
    /// None until the run has begun.
    pub(super) trunk: Option<String>,
    pub(super) seats: Vec<Seat>,
    /// The tasks whose work is done and has not been dealt with, by URI.
    pub(super) queue: Vec<String>,
    pub(super) test: Option<Test>,
    pub(super) requests: Vec<Request>,
    pub(super) standstill: Option<Standstill>,
    pub(super) finished: usize,
    /// The first count of `finished`, and one for each of this run's tasks that has landed since. The plan is counted
    /// only when an agent looks for work, which may be long after a landing.
    finished_at_least: Option<usize>,
    pub(super) total: usize,
    pub(super) cost: Option<Cost>,
}

#[derive(Debug)]
pub(super) struct Seat {
    pub(super) agent: String,
    pub(super) work: Option<Work>,
}

#[derive(Debug)]
pub(super) struct Work {
    task: String,
    /// An agent that runs `claim done` itself may see its work land before it exits.
    is_settled: bool,
    pub(super) label: String,
    pub(super) attempt: usize,
    pub(super) started: Timestamp,
    pub(super) said: String,
    pub(super) last_heard: Timestamp,
}

#[derive(Debug)]
pub(super) struct Test {
    pub(super) tasks: usize,
    pub(super) started: Timestamp,
}

/// Something that only a person can settle.
#[derive(Debug)]
pub(super) struct Request {
    task: String,
    pub(super) text: String,
    pub(super) command: String,
}

/// Why nothing new starts.
#[derive(Debug)]
pub(super) enum Standstill {
    Waiting(String),
    Paused(Timestamp),
    Stopping(String),
}

/// All of a run's agents are on one machine.
fn without_machine(agent: &str) -> String {
    plain(agent.split('@').next().unwrap_or(agent))
}

impl Scene {
    pub(super) fn new(begun: Timestamp) -> Self {
        Self {
            begun,
            trunk: None,
            seats: Vec::new(),
            queue: Vec::new(),
            test: None,
            requests: Vec::new(),
            standstill: None,
            finished: 0,
            finished_at_least: None,
            total: 0,
            cost: None,
        }
    }

    pub(super) fn take_in(&mut self, news: News, now: Timestamp) {
        match news {
            News::Begun { trunk, agents, .. } => {
                self.trunk = Some(plain(&trunk));
                self.seats = agents.iter().map(|agent| Seat { agent: without_machine(agent), work: None }).collect();
            }
            News::Progress { finished, total } => {
                (self.finished, self.total) = (finished.max(*self.finished_at_least.get_or_insert(finished)), total);
            }
            News::Started { agent, task, title, attempt, .. } => {
                self.requests.retain(|request| request.task != task);
                // An agent that was already looking for work starts in spite of a pause.
                self.standstill.take_if(|standstill| !matches!(standstill, Standstill::Paused(_)));
                if let Some(seat) = self.seat(&agent) {
                    let (label, said) = (label(&task, title.as_deref()), String::new());
                    seat.work =
                        Some(Work { task, is_settled: false, label, attempt, started: now, said, last_heard: now });
                }
            }
            News::Said { agent, text } => {
                if let Some(work) = self.seat(&agent).and_then(|seat| seat.work.as_mut()) {
                    work.last_heard = now;
                    if let Some(line) = text.rsplit(['\n', '\r']).map(plain).find(|line| !line.is_empty()) {
                        work.said = line;
                    }
                }
            }
            News::Ended { agent, task, run, .. } => self.end_attempt(&agent, task, &run),
            News::Testing { tasks, .. } => self.test = Some(Test { tasks, started: now }),
            News::Settled(settled) => self.settle(settled),
            News::QueueDone => self.test = None,
            News::NeedsYou { needs } => self.replace_requests(needs),
            News::Waiting { cause } => self.standstill = Some(Standstill::Waiting(plain(&cause))),
            News::Paused { until } => self.standstill = Some(Standstill::Paused(until)),
            News::Stopping { cause } => self.standstill = Some(Standstill::Stopping(plain(&cause))),
            News::Warning { .. } => {}
        }
    }

    fn seat(&mut self, agent: &str) -> Option<&mut Seat> {
        let agent = without_machine(agent);
        self.seats.iter_mut().find(|seat| seat.agent == agent)
    }

    fn replace_requests(&mut self, needs: Vec<Need>) {
        self.requests.clear();
        for Need { task, text, command, .. } in needs {
            // Another agent may have taken it since that look.
            if self.seats.iter().filter_map(|seat| seat.work.as_ref()).all(|work| work.task != task) {
                self.request(task, &text, &command);
            }
        }
    }

    fn end_attempt(&mut self, agent: &str, task: String, run: &AgentRun) {
        let is_settled = self.seat(agent).and_then(|seat| seat.work.take()).is_some_and(|work| work.is_settled);
        if let Some(cost) = run.cost_usd {
            self.cost = Some(self.cost.unwrap_or_default() + cost);
        }
        match run.outcome {
            RunOutcome::Done if !is_settled => self.queue.push(task),
            RunOutcome::Asked => {
                let command = format!("project-state answer {} TEXT", shell_word(&task));
                self.request(task, &format!("{agent} asks: {}", run.detail.as_deref().unwrap_or_default()), &command);
            }
            _ => {}
        }
    }

    fn settle(&mut self, Settled { task, landing, .. }: Settled) {
        self.test = None;
        if matches!(landing, Landing::Landed { .. })
            && self.queue.contains(&task)
            && let Some(least) = &mut self.finished_at_least
        {
            *least += 1;
            self.finished = self.finished.max(*least);
        }
        self.queue.retain(|queued| *queued != task);
        self.requests.retain(|request| request.task != task);
        for work in self.seats.iter_mut().filter_map(|seat| seat.work.as_mut()) {
            work.is_settled |= work.task == task;
        }
        if let Landing::Held { cause } = landing {
            let command = format!("project-state land --approve {}", shell_word(&task));
            self.request(task, &cause, &command);
        }
    }

    fn request(&mut self, task: String, text: &str, command: &str) {
        let text = format!("{}: {}", id(&task), plain(text));
        self.requests.push(Request { task, text, command: plain(command) });
    }
}
