//! The observation bus, on which any actor publishes. Its subscribers are the observer, which
//! records problems, progress, which follows the steps, and whoever shows a run. None can hurt a publisher.

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use kameo::actor::{ActorRef, Spawn};
use kameo::error::Infallible;
use kameo::message::{Context, Message};
use kameo::reply::DelegatedReply;
use kameo::{Actor, mailbox};
use project_state_base::{Code, Error, Result};
use project_state_coordination::running::News;
use project_state_ledgers::observations::Report;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::observer::{Observer, Permit, Publication};
use crate::runtime::undelivered;

/// How long a publisher waits for the observer.
pub(crate) const OBSERVER_WAIT: Duration = Duration::from_secs(3);
const OBSERVER_MAILBOX: usize = 8;

/// Restarts the observer after a panic.
struct Supervisor {
    observer: ActorRef<Observer>,
}

impl Actor for Supervisor {
    type Args = Observer;
    type Error = Infallible;

    async fn on_start(observer: Observer, supervisor: ActorRef<Self>) -> Result<Self, Infallible> {
        // It restarts only when it is sent something, so without a limit it still cannot spin.
        let supervised = Observer::supervise(&supervisor, observer).restart_limit(u32::MAX, Duration::from_secs(1));
        Ok(Self { observer: supervised.spawn_with_mailbox(mailbox::bounded(OBSERVER_MAILBOX)).await })
    }
}

impl Message<Publication> for Supervisor {
    type Reply = DelegatedReply<Result<usize>>;

    async fn handle(&mut self, publication: Publication, context: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let observer = self.observer.clone();
        context.spawn(async move { observer.ask(publication).try_send().await.map_err(undelivered) })
    }
}

/// The publishing end of the bus.
#[derive(Clone)]
pub(crate) struct Bus {
    supervisor: ActorRef<Supervisor>,
    /// A channel rather than a mailbox, so that a step shows even while it holds the runtime's thread.
    steps: watch::Sender<&'static str>,
    news: Arc<Mutex<Option<mpsc::Sender<News>>>>,
    wait: Duration,
}

impl Bus {
    pub(crate) fn start(observer: Observer, wait: Duration) -> Self {
        Self { supervisor: Supervisor::spawn(observer), steps: watch::Sender::new(""), news: Arc::default(), wait }
    }

    /// Publishes that the step `name` has begun.
    pub(crate) fn announce(&self, name: &'static str) {
        self.steps.send_replace(name);
    }

    pub(crate) fn tell(&self, news: News) {
        if let Ok(subscriber) = self.news.lock() {
            subscriber.iter().for_each(|subscriber| _ = subscriber.send(news.clone()));
        }
    }

    /// Sends the news of a run to `subscriber` from now on, or to nobody.
    pub(crate) fn send_news_to(&self, subscriber: Option<mpsc::Sender<News>>) {
        let _ = self.news.lock().map(|mut own| *own = subscriber);
    }

    pub(crate) fn progress(&self) -> Progress {
        Progress(self.steps.subscribe())
    }

    /// Has the observer record `report`, and says how many observations it did.
    pub(crate) async fn publish(&self, report: Report) -> Result<usize> {
        let permit = Arc::new(Permit::default());
        let mut reply = Box::pin(self.supervisor.ask(Publication { report, permit: permit.clone() }).send());
        let mut outcome = timeout(self.wait, &mut reply).await;
        if outcome.is_err() && !permit.take() {
            // The observer has the permit, and only its rename and appends are left, so wait for those.
            outcome = timeout(self.wait, &mut reply).await;
        }
        let slow = |_| Error::new(Code::ObserverFailed, "the observer took too long", "check the disk");
        outcome.map_err(slow)?.map_err(undelivered)
    }
}

/// A subscription to the steps of a pipeline's commands. It can be read from any thread.
#[derive(Debug, Clone)]
pub struct Progress(watch::Receiver<&'static str>);

impl Progress {
    /// What the actors are busy with, in words for someone who waits.
    pub fn activity(&self) -> Option<&'static str> {
        Some(match *self.0.borrow() {
            "read" => "reading the ledgers",
            "verify" => "verifying",
            "lock" => "waiting for another build",
            "project" => "projecting the ledgers",
            "observe" => "recording observations",
            "sign" => "signing the projection",
            "promote" => "promoting",
            "query" => "answering",
            "coordinate" => "working in the coordination store",
            "journey" => "working in the journey",
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Mutex, mpsc};

    use project_state_ledgers::observations::{ACTIVE_PATH, FOLDER, Observation};
    use project_state_workspace::Project;

    use super::*;
    use crate::call::Stage;
    use crate::observer::files;

    /// How many observations were recorded, and the codes of the notices.
    async fn publish(bus: &Bus) -> (usize, Vec<Code>) {
        let call = Stage::root(bus, "test");
        let recorded = call.observe(Report::of_run(&[], [Observation::hmac_failure("it broke")])).await;
        (recorded, call.notices.take().iter().map(|notice| notice.code).collect())
    }

    #[tokio::test]
    async fn progress_follows_its_own_bus_and_no_other() {
        let [busy, idle] = [(); 2].map(|()| Bus::start(Observer::with(|_| Ok(0)), OBSERVER_WAIT));
        let subscribers = [busy.progress(), idle.progress()];
        publish(&busy).await;
        assert_eq!(subscribers.map(|progress| progress.activity()), [Some("recording observations"), None]);
    }

    #[tokio::test]
    async fn an_observer_that_panics_is_restarted_however_often() {
        const PANICS: usize = 8;
        let root = tempfile::tempdir().unwrap();
        let (project, attempts) = (Project::open(None, root.path()).unwrap().0, AtomicUsize::new(0));
        let observer = Observer::with(move |publication| {
            assert!(attempts.fetch_add(1, Ordering::SeqCst) >= PANICS, "this panic is the test's own");
            files::record(&project, publication)
        });
        let bus = Bus::start(observer, Duration::from_secs(60));
        for _ in 0..PANICS {
            assert_eq!(publish(&bus).await, (0, vec![Code::ObserverFailed]));
        }
        assert_eq!(publish(&bus).await, (1, vec![]));
        assert!(root.path().join(ACTIVE_PATH).exists());
    }

    #[tokio::test]
    async fn a_stuck_observer_holds_up_nobody_and_its_late_write_never_lands() {
        let root = tempfile::tempdir().unwrap();
        let project = Project::open(None, root.path()).unwrap().0;
        let (release, stuck) = mpsc::channel::<()>();
        let stuck = Mutex::new(stuck);
        let (report_back, mut written) = tokio::sync::mpsc::unbounded_channel();
        let observer = Observer::with(move |publication| {
            stuck.lock().unwrap().recv().unwrap_err();
            let recorded = files::record(&project, publication);
            let _ = report_back.send(recorded.clone());
            recorded
        });
        let bus = Bus::start(observer, Duration::from_millis(5));
        for _ in 0..OBSERVER_MAILBOX + 4 {
            assert_eq!(publish(&bus).await, (0, vec![Code::ObserverFailed]));
        }
        drop(release);
        assert_eq!(written.recv().await.unwrap().unwrap_err().code, Code::ObserverFailed);
        assert!(!root.path().join(ACTIVE_PATH).exists());
        assert!(!root.path().join(FOLDER).join("events.jsonl").exists());
    }
}
