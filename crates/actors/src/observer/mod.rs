//! The observer: the actor that records what is published on the bus.

pub(crate) mod files;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kameo::Actor;
use kameo::message::{Context, Message};
use project_state_base::Result;
use project_state_projector::observations::Report;

use crate::call::blocking;

type Recorder = dyn Fn(&Publication) -> Result<usize> + Send + Sync;

#[derive(Actor, Clone)]
pub(crate) struct Observer {
    record: Arc<Recorder>,
}

pub(crate) struct Publication {
    pub(crate) report: Report,
    pub(crate) permit: Arc<Permit>,
}

/// The right to replace `active.yaml`. The observer takes it in order to commit, and a publisher
/// that has waited long enough takes it so that the observer cannot. A write that landed after
/// the projector had read the file would make the new run stale at birth.
#[derive(Default)]
pub(crate) struct Permit {
    is_taken: AtomicBool,
}

impl Permit {
    /// True for the first caller only.
    pub(crate) fn take(&self) -> bool {
        !self.is_taken.swap(true, Ordering::SeqCst)
    }
}

impl Observer {
    /// An observer that records with `record`, which says how many observations it wrote.
    pub(crate) fn with(record: impl Fn(&Publication) -> Result<usize> + Send + Sync + 'static) -> Self {
        Self { record: Arc::new(record) }
    }
}

impl Message<Publication> for Observer {
    type Reply = Result<usize>;

    async fn handle(&mut self, publication: Publication, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let record = self.record.clone();
        blocking(move || record(&publication)).await
    }
}
