//! The ledger reader: the only actor that reads source ledgers from disk.

mod files;

use std::sync::Arc;

use kameo::actor::ActorRef;
use kameo::message::{Context, Message};
use kameo::reply::DelegatedReply;
use project_state_base::{Error, Provenance, Result};
use project_state_projector::{Source, Sources, observations};
use tokio::task::JoinHandle;

pub(crate) use self::files::read_file;
use self::files::{Purpose, hash_ledgers, read_ledgers, unless_observations};
use crate::Project;
use crate::call::{Traced, undelivered};
use crate::projector::Projector;
use crate::stateless::stateless_actor;

pub(crate) struct Reader {
    pub(crate) project: Arc<Project>,
    pub(crate) projector: ActorRef<Projector>,
}

stateless_actor!(Reader);

/// A job for the projector. The reader adds the ledgers and passes it on.
pub(crate) struct Requested<Job>(pub(crate) Job);

/// A job, and the ledgers' hashes as they were when it was asked for.
pub(crate) struct WithLedgers<Job> {
    pub(crate) job: Job,
    pub(crate) ledgers: Hashing,
}

/// Hashes that are being taken on another thread, so that the projector can check `latest.json` meanwhile.
pub(crate) struct Hashing(JoinHandle<Result<Provenance>>);

impl Hashing {
    pub(crate) async fn finish(self) -> Result<Provenance> {
        self.0.await.map_err(Error::internal)?
    }
}

/// Hash every ledger again.
pub(crate) struct HashLedgers;

/// Read every ledger, to build from it.
pub(crate) struct ReadLedgers;

/// Read `active.yaml` again, now that the observer is done with it.
pub(crate) struct ReadObservations;

impl<Job, Outcome> Message<Traced<Requested<Job>>> for Reader
where
    Job: Send + 'static,
    Outcome: Send + 'static,
    Projector: Message<Traced<WithLedgers<Job>>, Reply = Result<Outcome>>,
{
    type Reply = DelegatedReply<Result<Outcome>>;

    async fn handle(
        &mut self,
        Traced(call, Requested(job)): Traced<Requested<Job>>,
        context: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let (stage, project, projector) = (call.stage("read"), self.project.clone(), self.projector.clone());
        let ledgers = Hashing(tokio::task::spawn_blocking(move || hash_ledgers(&project, stage, Purpose::Projecting)));
        // The reply is handed off, because the projector and the promoter will ask us again.
        context
            .spawn(async move { projector.ask(Traced(call, WithLedgers { job, ledgers })).await.map_err(undelivered) })
    }
}

impl Message<Traced<HashLedgers>> for Reader {
    type Reply = Result<Provenance>;

    async fn handle(
        &mut self,
        Traced(call, _): Traced<HashLedgers>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        hash_ledgers(&self.project, call.stage("read"), Purpose::Comparing)
    }
}

impl Message<Traced<ReadLedgers>> for Reader {
    type Reply = Result<Arc<Sources>>;

    async fn handle(
        &mut self,
        Traced(call, _): Traced<ReadLedgers>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        read_ledgers(&self.project, call.stage("read")).map(Arc::new)
    }
}

impl Message<Traced<ReadObservations>> for Reader {
    type Reply = Result<Option<Source>>;

    async fn handle(
        &mut self,
        Traced(call, _): Traced<ReadObservations>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let stage = call.stage("read");
        let active = unless_observations(
            &stage,
            observations::ACTIVE_PATH,
            read_file(&self.project.root, observations::ACTIVE_PATH),
        );
        stage.count("sources", u8::from(matches!(active, Ok(Some(_)))));
        stage.finish(active)
    }
}
