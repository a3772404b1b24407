//! Keeps the report current while a run works. It has threads of its own and takes no lock, so no agent waits for it.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use project_state_base::{Digest, Error, Notices, Result, Timestamp, TraceId};
use project_state_coordination::running::{self, News};
use project_state_coordination::service::report::report;
use project_state_coordination::{Caller, Purpose};
use project_state_journey::JourneyService;
use project_state_workspace::{Project, Reading};

use crate::commands::report::Destination;
use crate::context::Context;
use crate::report::{RunStatus, page};

const SHORTEST_REST: Duration = Duration::from_secs(2);
/// It rests so many times as long as it has worked. That is a tenth of a core, with room for the gits that it runs
/// side by side.
const REST_PER_WORK: u32 = 12;

pub(super) struct Keeper {
    project: Arc<Project>,
    trace_id: TraceId,
    destination: Destination,
    /// What the file shows: the journal and the trunk, and the run.
    written: Option<(Digest, RunStatus)>,
}

impl Keeper {
    /// Gives where to send the run's news, all of which goes on to `shown`. Once that is dropped, the thread writes the
    /// last page, and says whether it could.
    pub(super) fn start(
        context: &Context<'_>,
        destination: Destination,
        shown: Sender<News>,
    ) -> (Sender<News>, JoinHandle<bool>) {
        let ((subscriber, all_news), (kept, own_news)) = (mpsc::channel::<News>(), mpsc::channel());
        let warnings = shown.clone();
        thread::spawn(move || {
            for news in all_news {
                let _ = (shown.send(news.clone()), kept.send(news));
            }
        });
        let (project, trace_id) = (context.pipeline.project.clone(), context.call.trace_id);
        let keeper = Self { project, trace_id, destination, written: None };
        (subscriber, thread::spawn(move || keeper.follow(&own_news, &warnings)))
    }

    fn follow(mut self, news: &Receiver<News>, warnings: &Sender<News>) -> bool {
        let Some(mut status) = news.iter().find_map(RunStatus::at_the_start) else { return false };
        let mut failures = 0_u32;
        loop {
            let began = Instant::now();
            let outcome = self.refresh(&status);
            // One failure may be chance, as when the plan is read while a landing replaces it.
            if let Some(error) = outcome.as_ref().err().filter(|_| failures == 1 || status.is_over && failures == 0) {
                let _ = warnings.send(warning(error));
            }
            failures = if outcome.is_ok() { 0 } else { failures.saturating_add(1) };
            if status.is_over {
                return outcome.is_ok();
            }
            let (resting, rest) = (Instant::now(), SHORTEST_REST.max(began.elapsed() * REST_PER_WORK));
            while let Some(left) = rest.checked_sub(resting.elapsed()).filter(|_| !status.is_over) {
                match news.recv_timeout(left) {
                    Ok(news) => status.take_in(news),
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => status.is_over = true,
                }
            }
        }
    }

    /// Writes the page, unless nothing has changed. What it would warn of, the run itself does.
    fn refresh(&mut self, status: &RunStatus) -> Result<()> {
        let (project, notices) = (&*self.project, &Notices::default());
        let read_plan = &|| Ok(Reading::of(project, notices).view()?.map(|view| view.as_of(Timestamp::now())));
        let caller = Caller { project, notices, trace_id: self.trace_id, read_plan };
        let changed = caller.enter(Purpose::ReadIfReachable, |here| {
            let state = (running::fingerprint(here)?, status.clone());
            (self.written.as_ref() != Some(&state)).then(|| Ok((state, report(here)?))).transpose()
        })?;
        let Some((state, report)) = changed else { return Ok(()) };
        let burndown = report.has_journey.then(|| JourneyService { root: &project.root, notices }.burndown());
        self.destination.keep(project, &page(&report, burndown.transpose()?.as_ref(), Some(status))?)?;
        self.written = Some(state);
        Ok(())
    }
}

fn warning(error: &Error) -> News {
    News::Warning { code: error.code.to_string(), message: format!("the report is not current: {}", error.in_full()) }
}
