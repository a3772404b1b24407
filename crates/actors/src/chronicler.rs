//! The chronicler: the actor in front of the design journey.

use std::sync::Arc;

use kameo::message::{Context, Message};
use project_state_base::{Error, Result};
use project_state_journey::{Desk, Request, Response, Summary};

use crate::Project;
use crate::call::{Call, Traced, blocking};
use crate::promoter::Verify;
use crate::stateless::stateless_actor;

pub(crate) struct Chronicler {
    pub(crate) project: Arc<Project>,
}

stateless_actor!(Chronicler);

/// Asks for the journey at a glance, if there is one.
pub(crate) struct Glance;

impl Message<Traced<Request>> for Chronicler {
    type Reply = Result<Response>;

    async fn handle(
        &mut self,
        Traced(call, request): Traced<Request>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        self.at_desk(&call, |desk| desk.serve(request)).await
    }
}

impl Message<Traced<Glance>> for Chronicler {
    type Reply = Result<Option<Summary>>;

    async fn handle(&mut self, Traced(call, _): Traced<Glance>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.at_desk(&call, |desk| desk.glance()).await
    }
}

impl Message<Traced<Verify>> for Chronicler {
    type Reply = Result<Vec<Error>>;

    async fn handle(&mut self, Traced(call, _): Traced<Verify>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.at_desk(&call, |desk| Ok(desk.problems())).await
    }
}

impl Chronicler {
    async fn at_desk<T: Send + 'static>(
        &self,
        call: &Call,
        work: impl FnOnce(Desk<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let stage = call.stage("journey");
        let (project, call) = (self.project.clone(), stage.clone());
        let served =
            blocking(move || work(Desk { root: &project.root, warn: &|code, message| call.notify(code, message) }));
        stage.finish(served.await)
    }
}
