//! Works a plan off: it tells the schedule what has happened, and has its workers and the lander do what that says.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use kameo::actor::{ActorRef, Spawn};
use kameo::message::{Context, Message};
use kameo::{Actor, mailbox};
use project_state_base::{Code, Digest, Error, Result, Timestamp};
use project_state_coordination::landing::{Landed, Progress};
use project_state_coordination::running::schedule::{Action, Input, Landing, Schedule, Stop, Turn, Verdict};
use project_state_coordination::running::{self, News, Run, Summary, Tally, Told};
use project_state_coordination::{Purpose, Sight};
use project_state_git::process::{self, Request};
use project_state_workspace::Project;
use tokio::sync::oneshot;
use tokio::time::sleep;

use crate::call::Call;
use crate::lander::{Land, Lander};
use crate::runtime::{blocking, undelivered};
use crate::worker::{Summarise, TakeTurn, Worker};

/// How often an idle run looks for answers, and for the work of others.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const AFTER_AN_ERROR: Duration = Duration::from_secs(1);
/// For a rate limit that does not say when it ends.
const USUAL_PAUSE: Duration = Duration::from_secs(60);
/// After this, an agent is tried again whatever its client said.
const LONGEST_PAUSE: Duration = Duration::from_secs(6 * 3600);
/// A seat that is stuck, as in a hook, must not keep a halted run from ending. The next run puts its work away.
const LONGEST_HALT: Duration = Duration::from_secs(20);

#[derive(Actor)]
struct Supervisor {
    call: Call,
    project: Arc<Project>,
    run: Arc<Run>,
    schedule: Schedule,
    workers: Vec<ActorRef<Worker>>,
    lander: ActorRef<Lander>,
    tally: Tally,
    seen: Option<Digest>,
    /// How things stood when a seat last found no work. The run ends only if its last landing finds them so too.
    dry_at: Option<Sight>,
    /// The newest word on each kind of trouble, for the reason to stop.
    agent_trouble: Option<String>,
    error: Option<Error>,
    pause: Option<Duration>,
    /// What was last told of these, which is not told again.
    told_stop: Option<Stop>,
    told_wait: Option<String>,
    told_progress: Option<(usize, usize)>,
    told_warnings: std::collections::HashSet<String>,
    agents_at_work: usize,
    end: Option<oneshot::Sender<Result<Summarise>>>,
}

enum Happened {
    Input(Input),
    /// From this seat, or from the lander.
    News(Option<usize>, News),
    TurnOver(usize, Result<Told>),
    LandingOver(Result<Landed>),
    Tick,
    Looked(Option<Digest>),
    HaltIsOverdue,
}

/// Runs until nothing is left to do or a limit is met. From its start, our signals are its own.
pub(crate) async fn supervise(call: &Call, project: Arc<Project>, run: Run) -> Result<Summary> {
    let run = Arc::new(run);
    let (own_call, own_project, own_run) = (call.clone(), project.clone(), run.clone());
    let take_seats = move || {
        own_call.as_caller(&own_project, |caller| running::take_seats(caller, &own_run.trunk, own_run.request.agents))
    };
    let seats = blocking(take_seats).await?;
    let agents = seats.iter().map(|seat| seat.agent.to_string()).collect();
    call.tell(News::Begun { trunk: run.trunk.clone(), scope: run.scope(), agents, report: run.request.report.clone() });

    let worker =
        |seat| Worker::spawn(Worker { project: project.clone(), run: run.clone(), seat: Arc::new(Mutex::new(seat)) });
    let workers: Vec<ActorRef<Worker>> = seats.into_iter().map(worker).collect();
    let (end, ended) = oneshot::channel();
    let supervisor = Supervisor {
        call: call.clone(),
        schedule: Schedule::new(workers.len(), run.request.limits),
        workers: workers.clone(),
        lander: Lander::spawn(Lander { project: project.clone() }),
        project,
        run,
        tally: Tally::default(),
        seen: None,
        dry_at: None,
        agent_trouble: None,
        error: None,
        pause: None,
        told_stop: None,
        told_wait: None,
        told_progress: None,
        told_warnings: Default::default(),
        agents_at_work: 0,
        end: Some(end),
    };
    // Threads post to it, and must never wait for room.
    let supervisor = Supervisor::spawn_with_mailbox(supervisor, mailbox::unbounded());
    let signalled = supervisor.clone();
    let on_signal = move |request| {
        post(
            &signalled,
            Happened::Input(if request == Request::Interrupt { Input::Interrupt } else { Input::Terminate }),
        )
    };
    process::take_over_signals(on_signal).map_err(Error::internal)?;
    post(&supervisor, Happened::Tick);

    let summarise = ended.await.map_err(Error::internal);
    process::halt_jobs();
    let first = workers.first().ok_or_else(|| Error::internal("a run without agents"))?;
    first.ask(call.with(summarise??)).await.map_err(undelivered)
}

fn post(supervisor: &ActorRef<Supervisor>, happened: Happened) {
    // It is gone only when the run is over.
    let _ = supervisor.tell(happened).try_send();
}

/// Tells the supervisor what `work` comes to.
fn later(supervisor: &ActorRef<Supervisor>, work: impl Future<Output = Happened> + Send + 'static) {
    let supervisor = supervisor.clone();
    tokio::spawn(async move { post(&supervisor, work.await) });
}

fn after(supervisor: &ActorRef<Supervisor>, wait: Duration, happened: Happened) {
    later(supervisor, async move {
        sleep(wait).await;
        happened
    });
}

impl Message<Happened> for Supervisor {
    type Reply = ();

    async fn handle(&mut self, happened: Happened, context: &mut Context<Self, ()>) {
        if self.end.is_none() {
            return;
        }
        let own = context.actor_ref().clone();
        let actions = self.take(happened, &own).map(|input| self.schedule.step(input)).unwrap_or_default();
        for notice in self.call.notices.take() {
            if self.told_warnings.insert(notice.message.clone()) {
                self.call.tell(News::Warning { code: notice.code.to_string(), message: notice.message });
            }
        }
        let stop = self.schedule.stop();
        if std::mem::replace(&mut self.told_stop, stop) != stop
            && let Some(error) = self.reason_to_stop().filter(|_| !actions.contains(&Action::Finish))
        {
            self.call.tell(News::Stopping { cause: error.message });
        }
        actions.into_iter().for_each(|action| self.act(action, &own));
    }
}

impl Supervisor {
    /// What `happened` means to the schedule, if anything.
    fn take(&mut self, happened: Happened, own: &ActorRef<Self>) -> Option<Input> {
        match happened {
            Happened::Input(input) => Some(input),
            Happened::News(seat, news) => self.pass_on(seat, news),
            Happened::TurnOver(seat, Ok(told)) => {
                self.note(&told);
                self.dry_at = told.sight.or(self.dry_at.take());
                Some(Input::TurnOver(seat, told.turn))
            }
            Happened::TurnOver(seat, Err(error)) => {
                self.call.notices.add_problem(&error);
                self.error = Some(error);
                after(own, AFTER_AN_ERROR, Happened::Input(Input::TurnOver(seat, Turn::Error)));
                None
            }
            Happened::LandingOver(landed) => {
                self.call.tell(News::QueueDone);
                let is_empty =
                    landed.as_ref().is_ok_and(|landed| !landed.has_moved_work() && landed.sight == self.dry_at);
                let Some(error) = landed.map_or_else(Some, |landed| landed.stopped) else {
                    return Some(Input::LandingOver(if is_empty { Landing::Empty } else { Landing::Complete }));
                };
                let may_pass = matches!(error.code, Code::Busy | Code::StoreUnreachable);
                self.error = Some(error);
                after(
                    own,
                    if may_pass { AFTER_AN_ERROR } else { Duration::ZERO },
                    Happened::Input(Input::LandingOver(if may_pass { Landing::Outrun } else { Landing::Stuck })),
                );
                None
            }
            Happened::Tick if self.schedule.has_free_seat() => {
                let (call, project) = (self.call.clone(), self.project.clone());
                let look = move || call.as_caller(&project, |caller| caller.enter(Purpose::Read, running::fingerprint));
                later(own, async { Happened::Looked(blocking(look).await.ok()) });
                None
            }
            Happened::Tick => {
                after(own, LOOK_EVERY, Happened::Tick);
                None
            }
            Happened::Looked(seen) => {
                after(own, LOOK_EVERY, Happened::Tick);
                (std::mem::replace(&mut self.seen, seen) != seen || seen.is_none()).then_some(Input::Changed)
            }
            Happened::HaltIsOverdue => {
                let overdue = Error::new(
                    Code::RunStopped,
                    "the run was stopped, and not all of it had ended",
                    "run it again to carry on",
                );
                self.finish(Err(overdue));
                None
            }
        }
    }

    fn pass_on(&mut self, seat: Option<usize>, news: News) -> Option<Input> {
        let mut input = None;
        match &news {
            News::Started { task, .. } => {
                (self.agents_at_work, self.told_wait) = (self.agents_at_work + 1, None);
                input = seat.map(|seat| Input::Claimed(seat, task.clone()));
            }
            News::Ended { .. } => self.agents_at_work = self.agents_at_work.saturating_sub(1),
            // A seat that started from an older tip may report after another.
            News::Progress { finished, total }
                if self.told_progress.is_some_and(|told| told.0 >= *finished && told.1 == *total) =>
            {
                return None;
            }
            News::Progress { finished, total } => {
                let is_first = self.told_progress.replace((*finished, *total)).is_none();
                input = is_first.then(|| Input::Counted(total.saturating_sub(*finished)));
            }
            _ => {}
        }
        self.tally.add(&news);
        self.call.tell(news);
        input
    }

    fn note(&mut self, told: &Told) {
        match &told.turn {
            Turn::NoWork(true) if self.agents_at_work == 0 && self.told_wait != told.detail => {
                self.told_wait.clone_from(&told.detail);
                self.call.tell(News::Waiting { cause: told.detail.clone().unwrap_or_default() });
            }
            Turn::Worked(Verdict::Failed | Verdict::Suspect | Verdict::Unusable, _)
                if self.schedule.stop() != Some(Stop::AgentUnusable) =>
            {
                self.agent_trouble.clone_from(&told.detail);
            }
            Turn::Worked(Verdict::RateLimited, _) => self.pause = told.pause,
            _ => {}
        }
    }

    fn act(&mut self, action: Action, own: &ActorRef<Self>) {
        let listener = own.clone();
        match action {
            Action::Seek(seat) => {
                let tell = Box::new(move |news| post(&listener, Happened::News(Some(seat), news)));
                let (worker, turn) =
                    (self.workers[seat].clone(), self.call.with(TakeTurn { budget: self.schedule.budget(), tell }));
                later(own, async move { Happened::TurnOver(seat, worker.ask(turn).await.map_err(undelivered)) });
            }
            Action::Land => {
                let report = Arc::new(move |progress| match progress {
                    Progress::Testing(tasks, log) => {
                        post(&listener, Happened::News(None, News::Testing { tasks, log }))
                    }
                    Progress::Settled(settled) => post(&listener, Happened::News(None, News::Settled(*settled))),
                    Progress::Queued | Progress::Batch(_) => {}
                });
                let (lander, land) =
                    (self.lander.clone(), self.call.with(Land { terms: self.run.request.landing.clone(), report }));
                later(own, async move { Happened::LandingOver(lander.ask(land).await.map_err(undelivered)) });
            }
            Action::Pause => {
                let pause = self.pause.take().unwrap_or(USUAL_PAUSE).clamp(AFTER_AN_ERROR, LONGEST_PAUSE);
                self.call.tell(News::Paused {
                    until: Timestamp::now().plus_seconds(pause.as_secs().try_into().unwrap_or(0)),
                });
                after(own, pause, Happened::Input(Input::PauseOver));
            }
            Action::Halt => {
                self.run.halt();
                self.call.tell(News::Stopping { cause: "a signal ends every agent, and its work is kept".into() });
                after(own, LONGEST_HALT, Happened::HaltIsOverdue);
            }
            Action::Finish => {
                let summarise = Summarise(std::mem::take(&mut self.tally), self.reason_to_stop());
                self.finish(Ok(summarise));
            }
        }
    }

    fn finish(&mut self, outcome: Result<Summarise>) {
        if let Some(end) = self.end.take() {
            let _ = end.send(outcome);
        }
    }

    fn reason_to_stop(&self) -> Option<Error> {
        let at_limit = |limit| Error::new(Code::RunStopped, format!("{limit} is reached"), "run it again to carry on");
        let trouble = self.agent_trouble.as_deref().unwrap_or_default();
        let next_step = "see its log, mend that, and run this again";
        Some(match self.schedule.stop()? {
            Stop::Signal => Error::new(Code::RunStopped, "the run was interrupted", "run it again to carry on"),
            Stop::Cost => at_limit("--max-cost"),
            Stop::Tasks => at_limit("--max-tasks"),
            Stop::Runaway => Error::new(
                Code::RunStopped,
                "the run has done over three times the work that it began with",
                "look at what has been added, and run it again to carry on",
            ),
            Stop::AgentUnusable => Error::new(Code::AgentUnusable, trouble, next_step),
            Stop::Failures => {
                Error::new(Code::AgentUnusable, format!("the agent keeps failing; last, {trouble}"), next_step)
            }
            Stop::Errors | Stop::LandingStuck => self.error.clone()?,
        })
    }
}
