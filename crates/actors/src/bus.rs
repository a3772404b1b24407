//! The observation bus. Any actor publishes on it; it supervises the observer and shields the
//! publishers from whatever happens there.

use std::sync::Arc;
use std::time::Duration;

use kameo::actor::{ActorRef, Spawn};
use kameo::error::Infallible;
use kameo::message::{Context, Message};
use kameo::reply::DelegatedReply;
use kameo::{Actor, mailbox};
use project_state_base::{Code, Error, Result};
use project_state_projector::observations::Report;
use tokio::time::timeout;

use crate::call::{Call, undelivered};
use crate::observer::{Observer, Permit, Publication};
use crate::telemetry;

/// How long a publisher waits for the observer.
pub(crate) const PATIENCE: Duration = Duration::from_secs(3);
const OBSERVER_MAILBOX: usize = 8;

struct Bus {
    observer: ActorRef<Observer>,
}

impl Actor for Bus {
    type Args = Observer;
    type Error = Infallible;

    async fn on_start(observer: Observer, bus: ActorRef<Self>) -> Result<Self, Infallible> {
        // It restarts only when it is sent something, so without a limit it still cannot spin.
        let supervised = Observer::supervise(&bus, observer).restart_limit(u32::MAX, Duration::from_secs(1));
        Ok(Self { observer: supervised.spawn_with_mailbox(mailbox::bounded(OBSERVER_MAILBOX)).await })
    }
}

impl Message<Publication> for Bus {
    type Reply = DelegatedReply<Result<usize>>;

    async fn handle(&mut self, publication: Publication, context: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let observer = self.observer.clone();
        context.spawn(async move { observer.ask(publication).try_send().await.map_err(undelivered) })
    }
}

/// The publishing end of the bus.
#[derive(Clone)]
pub(crate) struct BusHandle {
    bus: ActorRef<Bus>,
    patience: Duration,
}

impl BusHandle {
    pub(crate) fn start(observer: Observer, patience: Duration) -> Self {
        Self { bus: Bus::spawn(observer), patience }
    }

    /// Has `report` recorded, and says how many observations were. This cannot fail, and once it
    /// returns, `active.yaml` will not change on account of this report.
    pub(crate) async fn publish(&self, call: &Call, report: Report) -> usize {
        let stage = call.stage("observe");
        for observation in report.observations() {
            tracing::info!(
                target: telemetry::OBSERVATION,
                parent: &stage.span,
                category = observation.category,
                severity = observation.severity,
                dedup_key = observation.dedup_key,
                what_happened = observation.what_happened,
                "observation",
            );
        }
        let recorded = self.deliver(report).await;
        stage.count("observations", *recorded.as_ref().unwrap_or(&0));
        stage.finish(recorded).unwrap_or_else(|error| {
            call.notify(Code::ObserverFailed, format!("observations were not recorded: {error}"));
            0
        })
    }

    async fn deliver(&self, report: Report) -> Result<usize> {
        let permit = Arc::new(Permit::default());
        let mut reply = Box::pin(self.bus.ask(Publication { report, permit: permit.clone() }).send());
        let mut outcome = timeout(self.patience, &mut reply).await;
        if outcome.is_err() && !permit.take() {
            // Too late to call it off: only the rename is left, so see it through.
            outcome = timeout(self.patience, &mut reply).await;
        }
        let slow = |_| Error::new(Code::ObserverFailed, "the observer took too long", "check the disk");
        outcome.map_err(slow)?.map_err(undelivered)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Mutex, mpsc};

    use project_state_projector::observations::{ACTIVE_PATH, Observation};

    use super::*;
    use crate::observer::files;
    use crate::{Project, Reply};

    async fn publish(bus: &BusHandle) -> Reply<usize> {
        let report = Report::of_run(&[], [Observation::hmac_failure("it broke")]);
        Call::run("test", async |call| Ok(bus.publish(call, report).await)).await
    }

    fn outcome(reply: Reply<usize>) -> (usize, Vec<Code>) {
        (reply.result.unwrap(), reply.notices.iter().map(|notice| notice.code).collect())
    }

    #[tokio::test]
    async fn an_observer_that_panics_is_restarted_however_often() {
        const PANICS: usize = 8;
        let root = tempfile::tempdir().unwrap();
        let (project, attempts) = (Project::open(Some(root.path())).unwrap().0, AtomicUsize::new(0));
        let observer = Observer::with(move |publication| {
            assert!(attempts.fetch_add(1, Ordering::SeqCst) >= PANICS, "this panic is the test's own");
            files::record(&project, publication)
        });
        let bus = BusHandle::start(observer, Duration::from_secs(60));
        for _ in 0..PANICS {
            assert_eq!(outcome(publish(&bus).await), (0, vec![Code::ObserverFailed]));
        }
        assert_eq!(outcome(publish(&bus).await), (1, vec![]));
        assert!(root.path().join(ACTIVE_PATH).exists());
    }

    #[tokio::test]
    async fn a_stuck_observer_holds_up_nobody_and_its_late_write_never_lands() {
        let root = tempfile::tempdir().unwrap();
        let project = Project::open(Some(root.path())).unwrap().0;
        let (release, stuck) = mpsc::channel::<()>();
        let (stuck, (report_back, mut written)) = (Mutex::new(stuck), tokio::sync::mpsc::unbounded_channel());
        let observer = Observer::with(move |publication| {
            stuck.lock().unwrap().recv().unwrap_err();
            let recorded = files::record(&project, publication);
            let _ = report_back.send(recorded.clone());
            recorded
        });
        let bus = BusHandle::start(observer, Duration::from_millis(5));
        for _ in 0..OBSERVER_MAILBOX + 4 {
            assert_eq!(outcome(publish(&bus).await), (0, vec![Code::ObserverFailed]));
        }
        drop(release);
        assert_eq!(written.recv().await.unwrap().unwrap_err().code, Code::ObserverFailed);
        assert!(!root.path().join(ACTIVE_PATH).exists());
    }
}
