//! The actor in front of the design journey.

use std::sync::Arc;

use kameo::message::{Context, Message};
use project_state_base::{Error, Result};
use project_state_journey::{JourneyService, RecordView, Request, Response, Summary};

use crate::call::{Call, Traced};
use crate::messages::Verify;
use crate::project::Project;
use crate::runtime::blocking;
use crate::stateless::stateless_actor;

pub(crate) struct JourneyActor {
    pub(crate) project: Arc<Project>,
}

stateless_actor!(JourneyActor);

/// Asks for the journey's summary, if there is one.
pub(crate) struct GetSummary;

/// Asks for every record; there are none without a journey.
pub(crate) struct GetRecords;

impl Message<Traced<GetRecords>> for JourneyActor {
    type Reply = Result<Vec<RecordView>>;

    async fn handle(&mut self, Traced(call, _): Traced<GetRecords>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with_service(&call, |service| service.records()).await
    }
}

impl Message<Traced<Request>> for JourneyActor {
    type Reply = Result<Response>;

    async fn handle(
        &mut self,
        Traced(call, request): Traced<Request>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        self.with_service(&call, |service| service.serve(request)).await
    }
}

impl Message<Traced<GetSummary>> for JourneyActor {
    type Reply = Result<Option<Summary>>;

    async fn handle(&mut self, Traced(call, _): Traced<GetSummary>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with_service(&call, |service| service.summary()).await
    }
}

impl Message<Traced<Verify>> for JourneyActor {
    type Reply = Result<Vec<Error>>;

    async fn handle(&mut self, Traced(call, _): Traced<Verify>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with_service(&call, |service| Ok(service.problems())).await
    }
}

impl JourneyActor {
    async fn with_service<T: Send + 'static>(
        &self,
        call: &Call,
        work: impl FnOnce(JourneyService<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let stage = call.stage("journey");
        let (project, call) = (self.project.clone(), stage.clone());
        let served = blocking(move || {
            work(JourneyService { root: &project.root, warn: &|code, message| call.notify(code, message) })
        });
        stage.finish(served.await)
    }
}
