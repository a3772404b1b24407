//! The promoter: the actor in front of `latest.json` and the journal.

use std::sync::Arc;
use std::time::Duration;

use kameo::actor::ActorRef;
use kameo::message::{Context, Message};
use project_state_base::{ClaimId, Code, Provenance, Result};
use project_state_projector::observations::{Observation, Report};
use project_state_promoter::{Audit, Log, LogFilter, Order, Promotion, TransitionRequest, Witness};

use crate::bus::BusHandle;
use crate::call::{Call, Traced, blocking, undelivered};
use crate::claims::HeldClaim;
use crate::reader::{HashLedgers, Reader};
use crate::stateless::stateless_actor;
use crate::{ClaimUse, Project};

pub(crate) struct Promoter {
    pub(crate) project: Arc<Project>,
    pub(crate) reader: ActorRef<Reader>,
    pub(crate) bus: BusHandle,
}

stateless_actor!(Promoter);

/// Journal a `latest.json` that got into place unrecorded.
pub(crate) struct CatchUp;

/// Say whether any request may be waiting.
pub(crate) struct HasRequests;

/// Check everything in the store.
pub(crate) struct Verify;

impl Message<Traced<Order>> for Promoter {
    type Reply = Result<Promotion>;

    async fn handle(&mut self, Traced(call, order): Traced<Order>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let stage = call.stage("promote");
        let disk = Disk { project: self.project.clone(), reader: self.reader.clone(), call: stage.clone() };
        let promotion = blocking(move || disk.project.store.promote(order, &disk, disk.call.trace_id)).await;
        match &promotion {
            Ok(promotion) => {
                stage.record("promoted", promotion.promoted);
                stage.record("projection_id", promotion.projection_id.to_string());
                stage.count("projection_generation", promotion.projection_generation);
                promotion.run_id.inspect(|run| stage.record("run_id", run.to_string()));
            }
            Err(error) if error.code == Code::ProjectionTampered => {
                self.bus.publish(&stage, Report::of_incident(Observation::hmac_failure(error))).await;
            }
            Err(_) => {}
        }
        stage.finish(promotion)
    }
}

impl Message<Traced<CatchUp>> for Promoter {
    type Reply = Result<()>;

    async fn handle(&mut self, Traced(call, _): Traced<CatchUp>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        match self.project.store.catch_up(Duration::ZERO, call.trace_id) {
            // Whoever holds the lock does it.
            Err(error) if error.code == Code::Busy => Ok(()),
            caught_up => caught_up,
        }
    }
}

impl Message<HasRequests> for Promoter {
    type Reply = Result<bool>;

    async fn handle(&mut self, _: HasRequests, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.project.store.has_requests()
    }
}

impl Message<Traced<Verify>> for Promoter {
    type Reply = Result<Audit>;

    async fn handle(&mut self, Traced(call, _): Traced<Verify>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let ledgers = self.reader.ask(call.with(HashLedgers)).await.map_err(undelivered)?;
        let stage = call.stage("verify");
        let audit = self.project.store.audit(&ledgers);
        stage.finish(audit)
    }
}

impl Message<LogFilter> for Promoter {
    type Reply = Result<Log>;

    async fn handle(&mut self, filter: LogFilter, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.project.store.log(&filter)
    }
}

/// Answers the promoter's questions from the thread that holds its lock.
struct Disk {
    project: Arc<Project>,
    reader: ActorRef<Reader>,
    call: Call,
}

impl Disk {
    fn claim(&self, id: ClaimId) -> HeldClaim {
        HeldClaim { project: self.project.clone(), id, usage: ClaimUse::CheckOnly }
    }
}

impl Witness for Disk {
    fn provenance(&self) -> Result<Provenance> {
        self.reader.ask(self.call.with(HashLedgers)).blocking_send().map_err(undelivered)
    }

    fn check_claim(&self, claim: ClaimId) -> Result<()> {
        self.claim(claim).check()
    }

    fn request(&self, claim: ClaimId) -> Result<Option<TransitionRequest>> {
        self.claim(claim).read_request()
    }
}
