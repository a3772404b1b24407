//! The ledger reader: the only actor that reads source ledgers from disk.

use std::io;
use std::path::Path;
use std::sync::Arc;

use kameo::Actor;
use kameo::actor::ActorRef;
use kameo::message::{Context, Message};
use kameo::reply::DelegatedReply;
use project_state_events::{Code, Error, Place, Result, disk};
use project_state_projector::{Source, Sources, is_source, observations, source_folders};

use crate::Project;
use crate::call::{Call, Traced, undelivered};
use crate::projector::Projector;

#[derive(Actor)]
pub(crate) struct Reader {
    pub(crate) project: Arc<Project>,
    pub(crate) projector: ActorRef<Projector>,
}

/// A job for the projector. The reader adds the ledgers and passes it on.
pub(crate) struct Requested<Job>(pub(crate) Job);

/// A job, and the ledgers as they were when it was asked for.
pub(crate) struct WithLedgers<Job> {
    pub(crate) job: Job,
    pub(crate) sources: Arc<Sources>,
}

/// Read every ledger again.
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
        let (sources, projector) = (self.read_ledgers(&call), self.projector.clone());
        // The reply is handed off, because the projector and the promoter will ask us again.
        context.spawn(async move {
            projector.ask(Traced(call, WithLedgers { job, sources: sources? })).await.map_err(undelivered)
        })
    }
}

impl Message<Traced<ReadLedgers>> for Reader {
    type Reply = Result<Arc<Sources>>;

    async fn handle(
        &mut self,
        Traced(call, _): Traced<ReadLedgers>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        self.read_ledgers(&call)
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
        let active = self.read_source(&stage, observations::ACTIVE_PATH);
        stage.count("sources", u8::from(matches!(active, Ok(Some(_)))));
        stage.finish(active)
    }
}

impl Reader {
    fn read_ledgers(&self, call: &Call) -> Result<Arc<Sources>> {
        let stage = call.stage("read");
        let read = || {
            let mut sources = Vec::new();
            for folder in source_folders() {
                let listed = disk::list(&self.project.root.join(folder)).map_err(unreadable(folder));
                let names = unless_observations(&stage, folder, listed)?;
                for path in names.iter().map(|name| format!("{folder}/{name}")).filter(|path| is_source(path)) {
                    sources.extend(self.read_source(&stage, &path)?);
                }
            }
            stage.count("sources", sources.len());
            stage.count("bytes", sources.iter().map(Source::size).sum::<usize>());
            Ok(Arc::new(sources.into_iter().collect()))
        };
        let sources = read();
        stage.finish(sources)
    }

    fn read_source(&self, call: &Call, path: &str) -> Result<Option<Source>> {
        unless_observations(call, path, read_file(&self.project.root, path))
    }
}

/// Observations fail open in both directions: what cannot be read counts as not there.
fn unless_observations<T: Default>(call: &Call, path: &str, read: Result<T>) -> Result<T> {
    match read {
        Err(error) if path.starts_with(observations::FOLDER) => {
            call.notify(Code::ObserverFailed, error);
            Ok(T::default())
        }
        read => read,
    }
}

pub(crate) fn read_file(root: &Path, path: &str) -> Result<Option<Source>> {
    Ok(disk::read(&root.join(path)).map_err(unreadable(path))?.map(|bytes| Source::new(path, bytes)))
}

fn unreadable(path: &str) -> impl Fn(io::Error) -> Error {
    move |cause| {
        Error::new(
            Code::LedgerUnreadable,
            format!("cannot read it: {cause}"),
            "make it a regular file that you can read",
        )
        .at(Place::file(path))
    }
}
