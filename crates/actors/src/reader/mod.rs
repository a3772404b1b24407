//! The ledger reader, where every request for a projection starts. It compares the ledgers with
//! `latest.json`, and if that will not do, reads them and emits `LedgersRead` to the projector.

mod current;
mod reconcile;

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::Duration;

use kameo::actor::ActorRef;
use project_state_base::text::clipped;
use project_state_base::{Code, Digest, Error, Result};
use project_state_events::{LedgersRead, ReconcileFailed};
use project_state_ledgers::observations::{Observation, Report};
use project_state_promoter::{Latest, StoredRun};
use project_state_storage::seal::Sealed;
use project_state_workspace::{HashedLedgers, Project, explain_missing, export_problems};
use tokio::task::JoinHandle;

pub(crate) use self::current::{AskAboutChanges, CurrentIfAny, GetPromoted};
use crate::call::Call;
use crate::messages::Reconcile;
use crate::projector::{Build, Built, Projector, RunSource};
use crate::promoter::Promoter;
use crate::reading::{self, hash_ledgers};
use crate::runtime::{blocking, undelivered};
use crate::stateless::stateless_actor;

const LONGEST_FAILURE: usize = 1000;

pub(crate) struct Reader {
    pub(crate) project: Arc<Project>,
    pub(crate) projector: ActorRef<Projector>,
    pub(crate) promoter: ActorRef<Promoter>,
}

stateless_actor!(Reader);

/// The ledgers' hashes, while another thread works them out.
type Hashing = JoinHandle<Result<HashedLedgers>>;

/// The ledgers' hashes and `latest.json`, not yet validated.
struct Unvalidated {
    ledgers: HashedLedgers,
    latest: Result<Latest>,
}

/// Ledgers that are enough for a projection, and a `latest.json` that may be used or replaced.
struct Validated {
    ledgers: HashedLedgers,
    latest: Latest,
}

/// What became of a request to rebuild.
enum Rebuilt {
    /// Another process did the work while this one waited for the lock.
    AlreadyFresh(Box<Sealed>),
    Run(Box<Built>),
}

impl Validated {
    /// `latest.json` if it is fresh, or else this again.
    fn fresh(self) -> ControlFlow<Sealed, Self> {
        let Self { ledgers, latest } = self;
        latest.into_fresh(&ledgers.inventory.provenance).map_continue(|latest| Self { ledgers, latest })
    }

    fn staleness(&self) -> Error {
        self.latest.staleness(&self.ledgers.inventory.provenance)
    }
}

impl Reader {
    /// Hashes the ledgers on another thread, and meanwhile verifies `latest.json`.
    async fn inspect(&self, call: &Call) -> Result<Unvalidated> {
        self.inspect_beside(call, self.start_hashing(call)).await
    }

    fn start_hashing(&self, call: &Call) -> Hashing {
        let stage = call.stage("read");
        let project = self.project.clone();
        tokio::task::spawn_blocking(move || hash_ledgers(&project, stage))
    }

    async fn inspect_beside(&self, call: &Call, hashing: Hashing) -> Result<Unvalidated> {
        let latest = self.verify_latest(call);
        Ok(Unvalidated { ledgers: hashing.await.map_err(Error::internal)??, latest })
    }

    fn verify_latest(&self, call: &Call) -> Result<Latest> {
        call.stage("verify").finish(self.project.runs.latest())
    }

    /// Fails without enough ledgers, and on tampering unless this is the command that `recovers` from it.
    async fn validate(&self, call: &Call, found: Unvalidated, recovers: bool) -> Result<Validated> {
        if let Err(missing) = found.ledgers.inventory.require_enough() {
            if let Some(no_export) = export_problems(&self.project).into_iter().next() {
                return Err(no_export);
            }
            // A folder that nothing marks as a project is not ours to write in.
            if self.project.is_marked {
                call.observe(Report::of_incident(Observation::missing_map(&missing))).await;
            }
            return Err(explain_missing(missing, &self.project.ledger_files().survey()));
        }
        let latest = found.latest?;
        match &latest {
            Latest::Tampered(tampering) if !recovers => {
                call.observe(Report::of_incident(Observation::hmac_failure(&tampering.error))).await;
                return Err(tampering.error.clone());
            }
            Latest::Foreign(foreign) => call.notices.add(foreign.code, foreign.in_full()),
            _ => {}
        }
        Ok(Validated { ledgers: found.ledgers, latest })
    }

    /// Takes the build lock, and hands it to the projector with the ledgers, or with a run that is already made of them.
    async fn rebuild(&self, call: &Call, job: Reconcile, stale: Validated, wait: Duration) -> Result<Rebuilt> {
        let store = self.project.runs.clone();
        let builder = call.stage("lock").finish(blocking(move || store.builder(wait)).await)?;
        let ledgers = reading::traced(&self.project, call.stage("read"), |reading| {
            reading.not_older_than_any_run(stale.ledgers)
        })?;
        let mut stale = Validated { ledgers, latest: stale.latest };
        // Another process may have done our work meanwhile. Building again would report its
        // findings again, and so make its run stale.
        if !job.request.force {
            // The runs before `latest.json`: a promotion moves a projection from one to the other.
            if let Some(run) = self.promotable_run(&stale)? {
                return self.build(call, Build { source: RunSource::Stored(run), job, builder }).await;
            }
            let found = Unvalidated { ledgers: stale.ledgers, latest: self.verify_latest(call) };
            stale = match self.validate(call, found, false).await?.fresh() {
                Break(fresh) => return Ok(Rebuilt::AlreadyFresh(fresh.into())),
                Continue(stale) => stale,
            };
        }
        let ledgers = reading::with_all_bytes(stale.ledgers, &self.project, call)?;
        let event = LedgersRead { sources: ledgers.inventory.summary.clone() };
        let source = RunSource::Ledgers { event, ledgers, latest: stale.latest };
        self.build(call, Build { source, job, builder }).await
    }

    fn promotable_run(&self, stale: &Validated) -> Result<Option<StoredRun>> {
        self.project.runs.promotable_run(&stale.ledgers.inventory.provenance, stale.latest.header())
    }

    async fn build(&self, call: &Call, build: Build) -> Result<Rebuilt> {
        let built = self.projector.ask(call.with(build)).await.map_err(undelivered)?;
        Ok(Rebuilt::Run(built.into()))
    }

    /// Emits `ReconcileFailed` if the fault lies in the ledgers, which have this digest. A store that
    /// is busy or tampered with is left as it is, and a caller whose claim has lapsed writes nothing.
    async fn report_failure(&self, call: &Call, ledgers: Digest, error: &Error) {
        let is_in_ledgers = matches!(error.code, Code::LedgerMissing | Code::LedgerUnreadable | Code::LedgerInvalid);
        if self.project.is_marked && is_in_ledgers {
            let message = clipped(&error.message, LONGEST_FAILURE);
            let failed = ReconcileFailed { ledgers, code: error.code.to_string(), message, place: error.place.clone() };
            // The caller is told the failure itself, which matters more than that it went unrecorded.
            let _ = self.promoter.ask(call.with(failed)).await;
        }
    }
}
