//! Starts the actors, and is the one way to send them anything.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use kameo::actor::{ActorRef, Spawn};
use project_state_base::{Code, Error, Result};
use project_state_coordination::landing::Landed;
use project_state_coordination::running::{News, Run, Summary};
use project_state_git::{ChangeSearch, Git};
use project_state_projector::View;
use project_state_projector::diff::Diff;
use project_state_projector::gate::GateVerdict;
use project_state_projector::query::Answer;
use project_state_promoter::{Audit, Log, LogFilter, Order, Promotion};
use project_state_workspace::Project;

use crate::bus::{self, Bus, Progress};
use crate::call::{Call, Stage};
use crate::lander::{Land, Lander};
use crate::messages::{Ask, Changes, GateRequest, Reconcile, Reconciled};
use crate::observer::{Observer, files};
use crate::projector::{AskAt, Compare, Judge, Projector};
use crate::promoter::{Promoter, Verify};
use crate::reader::{AskAboutChanges, CurrentIfAny, GetPromoted, Reader};
use crate::runtime::{blocking, undelivered};
use crate::supervisor::supervise;

/// How long to keep starting over while other processes move the ledgers under us.
const RETRY_FOR: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_millis(10);

/// The actors of one project. They live as long as the runtime that they were started on.
pub struct Pipeline {
    /// The project that they serve.
    pub project: Arc<Project>,
    bus: Bus,
    reader: ActorRef<Reader>,
    projector: ActorRef<Projector>,
    pub(crate) promoter: ActorRef<Promoter>,
}

impl Pipeline {
    /// Spawns the actors on the current tokio runtime.
    pub fn start(project: Project) -> Self {
        let project = Arc::new(project);
        let observed = project.clone();
        let observer = Observer::with(move |publication| files::record(&observed, publication));
        let bus = Bus::start(observer, bus::OBSERVER_WAIT);

        // Each actor knows only those that were started before it, so no arrow points back.
        let promoter = Promoter::spawn(Promoter { project: project.clone() });
        let projector = Projector::spawn(Projector { project: project.clone(), promoter: promoter.clone() });
        let reader = Reader::spawn(Reader {
            project: project.clone(),
            projector: projector.clone(),
            promoter: promoter.clone(),
        });
        Self { project, bus, reader, projector, promoter }
    }

    /// Begins the trace of a command. All that the command asks of the actors goes under it.
    pub fn begin(&self, command: &'static str) -> Stage {
        Stage::root(&self.bus, command)
    }

    /// Subscribes to the steps of this pipeline's commands.
    pub fn progress(&self) -> Progress {
        self.bus.progress()
    }

    /// Brings the projection up to date with the ledgers.
    pub async fn reconcile(&self, root: &Stage, job: Reconcile) -> Result<Reconciled> {
        let attempt = async || self.reader.ask(root.with(job)).await.map_err(undelivered);
        let reconciled = retry_on(Code::NothingToPromote, root, attempt).await?;
        root.record("projection_id", reconciled.projection_id.to_string());
        root.count("projection_generation", reconciled.projection_generation);
        root.record("rebuilt", reconciled.rebuilt);
        root.record("promoted", reconciled.promoted);
        Ok(Reconciled { elapsed_s: root.elapsed().as_millis() as f64 / 1000.0, ..reconciled })
    }

    /// Puts done work on the trunk. Few commands need the lander, so it is started for them.
    pub async fn land(&self, call: &Call, job: Land) -> Result<Landed> {
        Lander::spawn(Lander { project: self.project.clone() }).ask(call.with(job)).await.map_err(undelivered)
    }

    /// Works a plan off. `subscriber` gets its news, and is dropped at the end.
    pub async fn work_off(&self, call: &Call, run: Run, subscriber: mpsc::Sender<News>) -> Result<Summary> {
        self.bus.send_news_to(Some(subscriber));
        let summary = supervise(call, self.project.clone(), run).await;
        self.bus.send_news_to(None);
        summary
    }

    /// Copies a pending run into `latest.json`.
    pub async fn promote(&self, call: &Call, order: Order) -> Result<Promotion> {
        self.promoter.ask(call.with(order)).await.map_err(undelivered)
    }

    /// The projection of the ledgers as they are now; none in a project without ledgers.
    pub async fn current(&self, call: &Call) -> Result<Option<View>> {
        self.reader.ask(call.with(CurrentIfAny)).await.map_err(undelivered)
    }

    /// Answers a query.
    pub async fn query(&self, call: &Call, mut ask: Ask) -> Result<Answer> {
        let search = ask.changes.take().map(|changes| self.search_for(&changes)).transpose()?;
        match (ask.at, search) {
            (None, None) => self.reader.ask(call.with(ask)).await.map_err(undelivered),
            (None, Some(search)) => {
                self.reader.ask(call.with(AskAboutChanges { ask, search })).await.map_err(undelivered)
            }
            (Some(at), search) => {
                if let Some(search) = search {
                    ask.add_files(blocking(|| Ok(search.finish()?)).await?);
                }
                self.projector.ask(call.with(AskAt(ask, at))).await.map_err(undelivered)
            }
        }
    }

    /// Compares two promoted generations; by default the last two.
    pub async fn diff(&self, call: &Call, from: Option<u64>, to: Option<u64>) -> Result<Diff> {
        self.projector.ask(call.with(Compare { from, to })).await.map_err(undelivered)
    }

    /// Reconciles and promotes, then judges what is in `latest.json`. A failure on the way is a verdict too.
    pub async fn gate(&self, root: &Stage, request: GateRequest) -> GateVerdict {
        let attempt = async || {
            self.reconcile(root, Reconcile::and_promote(request.claim_uuid, request.claim_use)).await?;
            let (view, generation) = self.reader.ask(root.with(GetPromoted)).await.map_err(undelivered)?;
            let judge = Judge { request: request.clone(), view, generation };
            self.projector.ask(root.with(judge)).await.map_err(undelivered)
        };
        retry_on(Code::StaleProjectionHashMismatch, root, attempt)
            .await
            .inspect(|verdict| root.record("passed", verdict.passed))
            .inspect_err(|error| root.record_failure(error))
            .unwrap_or_else(|error| GateVerdict::failed(request.to, error))
    }

    /// Checks `latest.json`, the runs and their journal.
    pub async fn verify(&self, call: &Call) -> Result<Audit> {
        self.promoter.ask(call.with(Verify)).await.map_err(undelivered)
    }

    /// Reads the journal.
    pub async fn log(&self, filter: LogFilter) -> Result<Log> {
        self.promoter.ask(filter).await.map_err(undelivered)
    }

    fn search_for(&self, changes: &Changes) -> Result<ChangeSearch> {
        let no_repository = || {
            Error::new(Code::GitUnavailable, "the project is not in a git repository", "name the files with --files")
        };
        Ok(Git::at(&self.project.root).ok_or_else(no_repository)?.search_for_changes(changes.base.as_deref())?)
    }
}

/// Repeats `attempt` while it fails with `overtaken`, which means that another process changed
/// something between two of its steps.
async fn retry_on<T>(overtaken: Code, call: &Call, attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
    let mut first_failure = None;
    loop {
        match attempt().await {
            Err(error) if error.code == overtaken => {
                if call.elapsed() > *first_failure.get_or_insert(call.elapsed()) + RETRY_FOR {
                    let message = format!("other processes keep getting in between: {error}");
                    return Err(Error::new(Code::Busy, message, "try again when the ledgers are at rest"));
                }
                tokio::time::sleep(RETRY_PAUSE).await;
            }
            outcome => return outcome,
        }
    }
}
