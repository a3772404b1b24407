//! The one writer of the trunk. It is to code what the promoter is to the projection.

use std::cell::RefCell;
use std::sync::Arc;

use kameo::message::{Context, Message};
use project_state_base::Result;
use project_state_coordination::landing::{self, Landed, Progress, Terms};
use project_state_workspace::Project;

use crate::call::{Stage, Traced};
use crate::runtime::blocking;
use crate::stateless::stateless_actor;

pub(crate) struct Lander {
    pub(crate) project: Arc<Project>,
}
stateless_actor!(Lander);

/// Asks for all waiting work to be landed.
pub struct Land {
    /// How.
    pub terms: Terms,
    /// Is told of each step as it begins.
    pub report: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Message<Traced<Land>> for Lander {
    type Reply = Result<Landed>;

    async fn handle(
        &mut self,
        Traced(call, Land { terms, report }): Traced<Land>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let project = self.project.clone();
        // A store in PostgreSQL has a runtime of its own, which cannot run on the actors' thread.
        blocking(move || {
            let batch = RefCell::<Option<Stage>>::default();
            let report = |progress| {
                if let Progress::Batch(tasks) = progress {
                    batch.take();
                    batch.borrow_mut().insert(call.stage("batch")).count("tasks", tasks);
                }
                report(progress);
            };
            call.as_caller(&project, |caller| landing::land(caller, &terms, &report))
        })
        .await
    }
}
