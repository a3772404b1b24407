//! The coordinator: the actor in front of checkpoints, tasks, work claims and git.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use kameo::actor::ActorRef;
use kameo::message::{Context, Message};
use project_state_base::{Checkup, Code, Error, Result};
use project_state_coordination::model::Agent;
use project_state_coordination::{
    ChangeSearch, CoordinationService, ItemState, OtherLayers, Report, Request, Response,
};
use project_state_journey::{RecordView, Summary};
use project_state_ledgers::model::Entity;
use project_state_projector::View;

use crate::call::{Call, Traced};
use crate::exports::export_problems;
use crate::journey::{GetRecords, GetSummary, JourneyActor};
use crate::messages::{Changes, Verify};
use crate::project::Project;
use crate::reader::{CurrentIfAny, Reader};
use crate::runtime::{blocking, undelivered};
use crate::stateless::stateless_actor;
use crate::{closing, settings};

pub(crate) struct Coordinator {
    pub(crate) project: Arc<Project>,
    pub(crate) reader: ActorRef<Reader>,
    pub(crate) journey: ActorRef<JourneyActor>,
}

stateless_actor!(Coordinator);

impl Message<Traced<Request>> for Coordinator {
    type Reply = Result<Response>;

    async fn handle(
        &mut self,
        Traced(call, request): Traced<Request>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        if !request.only_reads()
            && let Some(warning) = self.project.private_store_warning()
        {
            call.notify(warning.code, warning.message);
        }
        self.with_service(&call, |service| service.serve(request)).await
    }
}

impl Message<Traced<Verify>> for Coordinator {
    type Reply = Result<u64>;

    async fn handle(&mut self, Traced(call, _): Traced<Verify>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with_service(&call, |service| service.verify()).await
    }
}

/// Asks for what `doctor` reports of the coordination store.
pub(crate) struct ExamineStore;

impl Message<Traced<ExamineStore>> for Coordinator {
    type Reply = Result<Checkup>;

    async fn handle(
        &mut self,
        Traced(call, _): Traced<ExamineStore>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        self.with_service(&call, |service| Ok(service.examine())).await
    }
}

/// Asks for what the report shows.
pub(crate) struct GetReport;

impl Message<Traced<GetReport>> for Coordinator {
    type Reply = Result<Report>;

    async fn handle(&mut self, Traced(call, _): Traced<GetReport>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.with_service(&call, |service| service.report()).await
    }
}

impl Message<Changes> for Coordinator {
    type Reply = Result<ChangeSearch>;

    async fn handle(&mut self, Changes { base }: Changes, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        ChangeSearch::start(&self.project.root, base.as_deref())
    }
}

impl Coordinator {
    async fn with_service<T: Send + 'static>(
        &self,
        call: &Call,
        work: impl FnOnce(CoordinationService<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let stage = call.stage("coordinate");
        let peers = Peers {
            project: self.project.clone(),
            reader: self.reader.clone(),
            journey: self.journey.clone(),
            call: stage.clone(),
            current: OnceCell::new(),
        };
        let served = blocking(move || {
            let (root, location) = (&peers.project.root, &peers.project.coordination_store()?);
            work(CoordinationService { root, location, surroundings: &peers, trace_id: peers.call.trace_id })
        });
        stage.finish(served.await)
    }
}

/// Asks the other actors from the service's thread, at most once a command.
struct Peers {
    project: Arc<Project>,
    reader: ActorRef<Reader>,
    journey: ActorRef<JourneyActor>,
    call: Call,
    current: OnceCell<Result<Option<View>>>,
}

impl OtherLayers for Peers {
    fn projection(&self) -> Result<Option<&View>> {
        let look = || self.reader.ask(self.call.with(CurrentIfAny)).blocking_send().map_err(undelivered);
        self.current.get_or_init(look).as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    fn journey(&self) -> Result<Option<Summary>> {
        self.journey.ask(self.call.with(GetSummary)).blocking_send().map_err(undelivered)
    }

    fn journey_records(&self) -> Result<Vec<RecordView>> {
        self.journey.ask(self.call.with(GetRecords)).blocking_send().map_err(undelivered)
    }

    fn close_item(&self, item: &Entity, may_edit: bool) -> Result<ItemState> {
        if may_edit {
            closing::close(&self.project, item, &self.call)
        } else {
            closing::how_to_close(&self.project, item)
        }
    }

    fn is_project(&self, folder: &Path) -> bool {
        self.project.is_project(folder)
    }

    fn named_agent(&self) -> Result<Option<Agent>> {
        settings::agent_variable()
    }

    fn ledger_problems(&self) -> Vec<Error> {
        export_problems(&self.project)
    }

    fn warn(&self, code: Code, message: String) {
        self.call.notify(code, message);
    }
}
