//! Starts the actors, and is the one way to send them anything.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kameo::actor::{ActorRef, Spawn};
use project_state_base::{Code, Error, Notice, Result};
use project_state_coordination::{Report, Request, Response};
use project_state_journey::{self as journey, Summary};
use project_state_projector::diff::Diff;
use project_state_projector::gate::GateVerdict;
use project_state_projector::picture::Picture;
use project_state_projector::query::{Answer, Query};
use project_state_promoter::{Audit, Log, LogFilter, Order, Promotion};
use project_state_setup::{Client, Init, Installation};

use crate::bus::{self, Bus, Progress};
use crate::call::{Call, Reply, Stage};
use crate::coordinator::{Coordinator, ExamineStore, GetReport};
use crate::journey::{GetSummary, JourneyActor};
use crate::messages::{Ask, GateRequest, Reconcile, Reconciled, Verify};
use crate::observer::{Observer, files};
use crate::project::Project;
use crate::projector::{AskAt, Compare, Draw, Judge, Projector};
use crate::promoter::Promoter;
use crate::reader::{AskAboutChanges, CurrentIfAny, GetPromoted, Reader};
use crate::released;
use crate::runtime::{blocking, undelivered};
use crate::setup::{Diagnosis, Examine, InitFor, SetupActor};

/// How long to keep starting over while other processes move the ledgers under us.
const RETRY_FOR: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_millis(10);

/// The actors of one project. They live as long as the runtime that they were started on.
pub struct Pipeline {
    pub(crate) project: Arc<Project>,
    bus: Bus,
    reader: ActorRef<Reader>,
    projector: ActorRef<Projector>,
    coordinator: ActorRef<Coordinator>,
    journey: ActorRef<JourneyActor>,
    pub(crate) promoter: ActorRef<Promoter>,
}

impl Pipeline {
    /// Spawns the actors on the current tokio runtime.
    pub fn start(project: Project) -> Self {
        let project = Arc::new(project);
        let observed = project.clone();
        let observer = Observer::with(move |publication| files::record(&observed, publication));
        let bus = Bus::start(observer, bus::OBSERVER_WAIT);
        released::follow(bus.progress());

        // Each actor knows only those that were started before it, so no arrow points back.
        let promoter = Promoter::spawn(Promoter { project: project.clone() });
        let projector = Projector::spawn(Projector { project: project.clone(), promoter: promoter.clone() });
        let reader = Reader::spawn(Reader {
            project: project.clone(),
            projector: projector.clone(),
            promoter: promoter.clone(),
        });
        let journey = JourneyActor::spawn(JourneyActor { project: project.clone() });
        let coordinator = Coordinator::spawn(Coordinator {
            project: project.clone(),
            reader: reader.clone(),
            journey: journey.clone(),
        });
        Self { project, bus, reader, projector, coordinator, journey, promoter }
    }

    /// Subscribes to the steps of this pipeline's commands.
    pub fn progress(&self) -> Progress {
        self.bus.progress()
    }

    /// Brings the projection up to date with the ledgers.
    pub async fn reconcile(&self, job: Reconcile) -> Reply<Reconciled> {
        self.run("reconcile", async |root| self.reconcile_in(root, job).await).await
    }

    /// Copies a pending run into `latest.json`.
    pub async fn promote(&self, order: Order) -> Reply<Promotion> {
        self.run("promote", async |root| self.promoter.ask(root.with(order)).await.map_err(undelivered)).await
    }

    /// Answers a query.
    pub async fn query(&self, mut ask: Ask) -> Reply<Answer> {
        let answer = async |root: &Stage| {
            let question = ask.question_mut();
            if let Query::Affected { files } = question {
                let (files, ignore) = (std::mem::take(files), self.project.settings.affected_ignore.clone());
                *question = Query::AffectedIgnoring { files, ignore };
            }
            if let Query::AffectedIgnoring { files, .. } = question {
                files.iter_mut().for_each(|file| *file = self.project.relative(file));
            }
            let is_about_files = matches!(question, Query::AffectedIgnoring { .. });
            let search = match ask.changes.take().filter(|_| is_about_files) {
                Some(changes) => Some(self.coordinator.ask(changes).await.map_err(undelivered)?),
                None => None,
            };
            match (ask.at, search) {
                (None, None) => self.reader.ask(root.with(ask)).await.map_err(undelivered),
                (None, Some(search)) => {
                    self.reader.ask(root.with(AskAboutChanges { ask, search })).await.map_err(undelivered)
                }
                (Some(at), search) => {
                    if let Some(search) = search {
                        ask.add_files(blocking(|| search.finish()).await?);
                    }
                    self.projector.ask(root.with(AskAt(ask, at))).await.map_err(undelivered)
                }
            }
        };
        self.run("query", answer).await
    }

    /// Compares two promoted generations; by default the last two.
    pub async fn diff(&self, from: Option<u64>, to: Option<u64>) -> Reply<Diff> {
        self.run("diff", async |root| self.projector.ask(root.with(Compare { from, to })).await.map_err(undelivered))
            .await
    }

    /// Reconciles and promotes, then judges what is in `latest.json`. A failure on the way is a
    /// verdict too, so the result is never an error.
    pub async fn gate(&self, request: GateRequest) -> Reply<GateVerdict> {
        self.judge(request, false).await
    }

    /// Like [`Self::gate`], and closed too while anything that the request's entity needs is unfinished.
    pub async fn strict_gate(&self, request: GateRequest) -> Reply<GateVerdict> {
        self.judge(request, true).await
    }

    async fn judge(&self, request: GateRequest, is_strict: bool) -> Reply<GateVerdict> {
        let judge = async |root: &Stage| {
            let job = Reconcile::and_promote(request.claim_uuid, request.claim_use);
            let attempt = async || {
                self.reconcile_in(root, job).await?;
                let (view, generation) = self.reader.ask(root.with(GetPromoted)).await.map_err(undelivered)?;
                let judge = Judge { request: request.clone(), view, generation, is_strict };
                self.projector.ask(root.with(judge)).await.map_err(undelivered)
            };
            let verdict = retry_on(Code::StaleProjectionHashMismatch, root, attempt).await?;
            root.record("passed", verdict.passed);
            Ok(verdict)
        };
        let Reply { result, notices } = self.run("gate", judge).await;
        Reply { result: result.or_else(|error| Ok(GateVerdict::failed(request.to, error))), notices }
    }

    /// Checks `latest.json`, the runs and both journals.
    pub async fn verify(&self) -> Reply<Audit> {
        self.run("verify", async |root| self.audit(root).await).await
    }

    /// Puts our part into the agents' files, or takes it out.
    pub async fn init(&self, init: Init) -> Reply<Installation> {
        self.init_for(init, Vec::new()).await
    }

    /// Like [`Self::init`], for these clients.
    pub async fn init_for(&self, init: Init, clients: Vec<Client>) -> Reply<Installation> {
        self.run("init", async |root| self.setup().ask(root.with(InitFor(init, clients))).await.map_err(undelivered))
            .await
    }

    /// Looks at everything that can be wrong.
    pub async fn doctor(&self) -> Reply<Diagnosis> {
        let examine = async |root: &Stage| {
            let mut store = self.audit(root).await.map_or_else(|error| vec![error], |audit| audit.problems);
            // A store that cannot be found is among those problems already.
            store.extend(self.coordinator.ask(root.with(ExamineStore)).await.unwrap_or_default().problems);
            let journey = self.journey.ask(root.with(Verify)).await.map_err(undelivered)?;
            let view = self.reader.ask(root.with(CurrentIfAny)).await.map_err(undelivered);
            self.setup().ask(Examine { view, store, journey }).await.map_err(undelivered)
        };
        self.run("doctor", examine).await
    }

    /// The graph, or the part of it within a depth of an entity; none in a project without ledgers.
    pub async fn picture(&self, around: Option<(&str, u32)>) -> Reply<Option<Picture>> {
        let draw = async |root: &Stage| {
            let Some(view) = self.reader.ask(root.with(CurrentIfAny)).await.map_err(undelivered)? else {
                return Ok(None);
            };
            let around = around.map(|(uri, depth)| (uri.into(), depth));
            self.projector.ask(Draw { view, around }).await.map(Some).map_err(undelivered)
        };
        self.run("graph", draw).await
    }

    /// What the report shows of the ledgers and of the coordination store.
    pub async fn report(&self) -> Reply<Report> {
        self.run("report", async |root| self.coordinator.ask(root.with(GetReport)).await.map_err(undelivered)).await
    }

    /// Whether the file at `path`, in full or from the root, is one of the project's ledgers.
    pub fn is_ledger(&self, path: &str) -> bool {
        let path = self.project.relative(path);
        self.project.ledger_files().layout.is_source(path.trim_start_matches("./"))
    }

    /// This project's root in the worktree around `folder`, or None if that is the pipeline's own.
    /// It fails for a folder in no worktree of the same repository.
    pub fn root_in_other_worktree(&self, folder: &Path) -> Result<Option<PathBuf>> {
        self.project.root_in_worktree(folder).map(|root| Some(root).filter(|root| *root != self.project.root))
    }

    async fn audit(&self, call: &Call) -> Result<Audit> {
        let mut audit = self.promoter.ask(call.with(Verify)).await.map_err(undelivered)?;
        match self.coordinator.ask(call.with(Verify)).await.map_err(undelivered) {
            Ok(events) => audit.coordination_events_checked = events,
            Err(problem) => audit.problems.push(problem),
        }
        Ok(Audit { ok: audit.problems.is_empty(), ..audit })
    }

    /// Started only for the two commands that need it.
    fn setup(&self) -> ActorRef<SetupActor> {
        SetupActor::spawn(SetupActor { project: self.project.clone() })
    }

    /// Carries out a command about checkpoints, tasks or work claims.
    pub async fn coordinate(&self, request: Request) -> Reply<Response> {
        self.run(request.command(), async |root| self.coordinator.ask(root.with(request)).await.map_err(undelivered))
            .await
    }

    /// The warning that a write gets where the coordination store is in a folder that nothing else marks as a project.
    pub fn private_store_warning(&self) -> Option<Notice> {
        self.project.private_store_warning()
    }

    /// Carries out a command about the design journey.
    pub async fn journey(&self, request: journey::Request) -> Reply<journey::Response> {
        self.run("journey", async |root| self.journey.ask(root.with(request)).await.map_err(undelivered)).await
    }

    /// The journey at a glance, if there is one. Nothing is locked or written.
    pub async fn glance_at_journey(&self) -> Reply<Option<Summary>> {
        self.run("journey", async |root| self.journey.ask(root.with(GetSummary)).await.map_err(undelivered)).await
    }

    /// Reads the journal.
    pub async fn log(&self, filter: LogFilter) -> Reply<Log> {
        self.run("log", async |_| self.promoter.ask(filter).await.map_err(undelivered)).await
    }

    /// Runs `work` as one traced command.
    pub(crate) async fn run<T>(&self, command: &'static str, work: impl AsyncFnOnce(&Stage) -> Result<T>) -> Reply<T> {
        let in_its_folder = async |root: &Stage| {
            self.project.require_root()?;
            work(root).await
        };
        Call::run(&self.bus, command, in_its_folder).await
    }

    pub(crate) async fn reconcile_in(&self, root: &Stage, job: Reconcile) -> Result<Reconciled> {
        let attempt = async || self.reader.ask(root.with(job)).await.map_err(undelivered);
        let reconciled = retry_on(Code::NothingToPromote, root, attempt).await?;
        root.record("projection_id", reconciled.projection_id.to_string());
        root.count("projection_generation", reconciled.projection_generation);
        root.record("rebuilt", reconciled.rebuilt);
        root.record("promoted", reconciled.promoted);
        Ok(Reconciled { elapsed_s: root.elapsed().as_millis() as f64 / 1000.0, ..reconciled })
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
