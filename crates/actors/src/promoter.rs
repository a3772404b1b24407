//! The promoter: the actor that journals the pipeline's events, and emits `Promoted` when it has
//! replaced `latest.json`.

use std::sync::Arc;
use std::time::Duration;

use kameo::message::{Context, Message};
use project_state_base::{ClaimId, Code, Error, Provenance, Result};
use project_state_events::{LedgersRead, PromotionRequested, ReconcileFailed, RunProjected};
use project_state_ledgers::observations::{Observation, Report};
use project_state_promoter::{
    Audit, Builder, Log, LogFilter, Order, Promotion, PromotionInputs, Selector, StoredRun, TransitionRequest,
};
use project_state_workspace::{ClaimUse, HeldClaim, Project};

use crate::call::{Call, Traced};
use crate::messages::Reconcile;
use crate::reading::hash_ledgers;
use crate::runtime::blocking;
use crate::stateless::stateless_actor;

const PROMOTE_LOCK_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct Promoter {
    pub(crate) project: Arc<Project>,
}

stateless_actor!(Promoter);

/// The projector's events, with the run that they are about and the lock that it was made under.
pub(crate) struct Proposal {
    /// None for a run that the journal already has.
    pub(crate) new_run: Option<(LedgersRead, RunProjected)>,
    pub(crate) requested: PromotionRequested,
    pub(crate) run: StoredRun,
    pub(crate) job: Reconcile,
    pub(crate) builder: Builder,
}

/// A run whose request is journalled.
pub(crate) struct Accepted {
    pub(crate) run: StoredRun,
    pub(crate) request_path: Option<String>,
    /// Set if the job asked for it.
    pub(crate) promotion: Option<Promotion>,
}

/// Journal a `latest.json` that got into place unrecorded.
pub(crate) struct CatchUp;

/// Check everything that is stored.
pub(crate) struct Verify;

/// Say whether any request may be waiting.
pub(crate) struct HasRequests;

impl Message<Traced<Proposal>> for Promoter {
    type Reply = Result<Accepted>;

    async fn handle(
        &mut self,
        Traced(call, proposal): Traced<Proposal>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let request_path = self.journal(&call, &proposal)?;
        let Proposal { requested, run, job, builder, .. } = proposal;
        drop(builder);
        if !job.request.promote {
            return Ok(Accepted { run, request_path, promotion: None });
        }
        let order = Order {
            selector: Selector::Request(requested),
            wait: PROMOTE_LOCK_WAIT,
            check_claim: job.claim_use != ClaimUse::Unchecked,
            recover: job.recovers(),
        };
        let promotion = self.promote(&call, order).await?;
        if promotion.run_id != Some(run.id) {
            return Err(Error::new(Code::NothingToPromote, "another run was promoted first", "try again"));
        }
        Ok(Accepted { run, request_path, promotion: Some(promotion) })
    }
}

impl Message<Traced<ReconcileFailed>> for Promoter {
    type Reply = Result<()>;

    async fn handle(
        &mut self,
        Traced(call, failed): Traced<ReconcileFailed>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        self.project.runs.record_failure(failed, call.trace_id)
    }
}

impl Message<Traced<Order>> for Promoter {
    type Reply = Result<Promotion>;

    async fn handle(&mut self, Traced(call, order): Traced<Order>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.promote(&call, order).await
    }
}

impl Message<Traced<CatchUp>> for Promoter {
    type Reply = Result<()>;

    async fn handle(&mut self, Traced(call, _): Traced<CatchUp>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        match self.project.runs.catch_up(Duration::ZERO, call.trace_id) {
            // Whoever holds the lock does it.
            Err(error) if error.code == Code::Busy => Ok(()),
            caught_up => caught_up,
        }
    }
}

impl Message<HasRequests> for Promoter {
    type Reply = Result<bool>;

    async fn handle(&mut self, _: HasRequests, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.project.runs.has_requests()
    }
}

impl Message<Traced<Verify>> for Promoter {
    type Reply = Result<Audit>;

    async fn handle(&mut self, Traced(call, _): Traced<Verify>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let ledgers = hash_ledgers(&self.project, call.stage("read"))?.inventory.provenance;
        let stage = call.stage("verify");
        let audit = self.project.runs.audit(&ledgers);
        stage.finish(audit)
    }
}

impl Message<LogFilter> for Promoter {
    type Reply = Result<Log>;

    async fn handle(&mut self, filter: LogFilter, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        self.project.runs.log(&filter)
    }
}

impl Promoter {
    /// Stores the events in one transaction, and under a claim writes the request file, whose path it gives.
    fn journal(
        &self,
        call: &Call,
        Proposal { new_run, requested, run, job, builder }: &Proposal,
    ) -> Result<Option<String>> {
        let claim = job.claim(&self.project);
        // The last moment to stop: once journalled, the run can be promoted.
        claim.iter().try_for_each(HeldClaim::check)?;
        match new_run.clone() {
            Some((read, projected)) => builder.record_run(job.request, read, projected, *requested, call.trace_id)?,
            None => builder.request(*requested, call.trace_id)?,
        }
        claim.map(|claim| claim.write_request(run)).transpose()
    }

    async fn promote(&self, call: &Call, order: Order) -> Result<Promotion> {
        let stage = call.stage("promote");
        let inputs = DiskInputs { project: self.project.clone(), call: stage.clone() };
        let promotion = blocking(move || inputs.project.runs.promote(order, &inputs, inputs.call.trace_id)).await;
        match &promotion {
            Ok(promotion) => {
                stage.record("promoted", promotion.promoted);
                stage.record("projection_id", promotion.projection_id.to_string());
                stage.count("projection_generation", promotion.projection_generation);
                if let Some(run) = promotion.run_id {
                    stage.record("run_id", run.to_string());
                }
            }
            Err(error) if error.code == Code::ProjectionTampered => {
                stage.observe(Report::of_incident(Observation::hmac_failure(error))).await;
            }
            Err(_) => {}
        }
        stage.finish(promotion)
    }
}

/// Reads the ledgers, claims and requests again, on the thread that holds the promotion's lock.
struct DiskInputs {
    project: Arc<Project>,
    call: Call,
}

impl DiskInputs {
    fn claim(&self, id: ClaimId) -> HeldClaim {
        HeldClaim { project: self.project.clone(), id, usage: ClaimUse::CheckOnly }
    }
}

impl PromotionInputs for DiskInputs {
    fn provenance(&self) -> Result<Provenance> {
        hash_ledgers(&self.project, self.call.stage("read")).map(|ledgers| ledgers.inventory.provenance)
    }

    fn check_claim(&self, claim: ClaimId) -> Result<()> {
        self.claim(claim).check()
    }

    fn request(&self, claim: ClaimId) -> Result<Option<TransitionRequest>> {
        self.claim(claim).read_request()
    }
}
