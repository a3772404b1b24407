//! The observer: the actor that records what is published on the bus.

pub(crate) mod files;
mod publication;

use std::sync::Arc;

use kameo::Actor;
use kameo::message::{Context, Message};
use project_state_base::Result;

pub(crate) use self::publication::{Permit, Publication};
use crate::runtime::blocking;

type Recorder = dyn Fn(&Publication) -> Result<usize> + Send + Sync;

#[derive(Actor, Clone)]
pub(crate) struct Observer {
    record: Arc<Recorder>,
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
