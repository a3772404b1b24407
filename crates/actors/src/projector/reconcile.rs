//! `reconcile`: from the ledgers to a requested, and perhaps promoted, run.

use std::time::Duration;

use kameo::message::{Context, Message};
use project_state_base::{Code, Error, Result, RunId};
use project_state_events::PromotionRequested;
use project_state_promoter::{Order, Selector};
use project_state_storage::seal::Header;

use super::Projector;
use super::build::{RequestedRun, Secured};
use crate::call::{Call, Traced, undelivered};
use crate::claims::{HEARTBEAT_INTERVAL, HeldClaim};
use crate::promoter::CatchUp;
use crate::reader::{Hashing, WithLedgers};
use crate::{ClaimUse, Reconcile, Reconciled};

/// Long enough for another process to build a very large project.
const BUILD_LOCK_WAIT: Duration = Duration::from_secs(30);
const PROMOTE_LOCK_WAIT: Duration = Duration::from_secs(5);

impl Message<Traced<WithLedgers<Reconcile>>> for Projector {
    type Reply = Result<Reconciled>;

    async fn handle(
        &mut self,
        Traced(call, WithLedgers { job, ledgers }): Traced<WithLedgers<Reconcile>>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let Some(claim) = HeldClaim::of(&self.project, &job) else { return self.reconcile(&call, ledgers, &job).await };
        claim.heartbeat(&call).await?;
        tokio::select! {
            reconciled = self.reconcile(&call, ledgers, &job) => reconciled,
            lapse = claim.until_lapsed(&call, HEARTBEAT_INTERVAL) => Err(lapse),
        }
    }
}

impl Projector {
    async fn reconcile(&self, call: &Call, ledgers: Hashing, job: &Reconcile) -> Result<Reconciled> {
        let survey = self.survey(call, self.look(call, ledgers).await?, job.recovers()).await?;
        let RequestedRun { run, request_path, built } = match self.secure(call, survey, job, BUILD_LOCK_WAIT).await? {
            Secured::Fresh(latest) => return self.nothing_to_do(call, latest.header()).await,
            Secured::Run(requested) => *requested,
        };
        let mut reconciled = Reconciled {
            run_projection_path: Some(self.project.store.run_path(run.id)),
            request_path,
            idempotent_noop: false,
            rebuilt: built.is_some(),
            observations_emitted: built.map_or(0, |built| built.observations_emitted),
            ..unchanged(run.sealed.header(), Some(run.id))
        };
        if job.request.promote {
            let order = Order {
                selector: Selector::Request(PromotionRequested { run_id: run.id, claim_uuid: job.request.claim_uuid }),
                wait: PROMOTE_LOCK_WAIT,
                check_claim: job.claim_use != ClaimUse::Unchecked,
                recover: job.recovers(),
            };
            let promotion = self.promoter.ask(call.with(order)).await.map_err(undelivered)?;
            if promotion.run_id != Some(run.id) {
                return Err(Error::new(Code::NothingToPromote, "another run was promoted first", "try again"));
            }
            reconciled.promoted = true;
            reconciled.evidence_path = promotion.evidence_path;
        }
        Ok(reconciled)
    }

    async fn nothing_to_do(&self, call: &Call, latest: &Header) -> Result<Reconciled> {
        // A fresh, verified projection stands without the journal.
        let (run_id, is_unrecorded) = self.project.store.origin_of(latest).unwrap_or_else(|error| {
            call.notify(error.code, error.in_full());
            (None, false)
        });
        if is_unrecorded {
            self.promoter.ask(call.with(CatchUp)).await.map_err(undelivered)?;
        }
        Ok(unchanged(latest, run_id))
    }
}

fn unchanged(header: &Header, run_id: Option<RunId>) -> Reconciled {
    Reconciled {
        projection_id: header.projection_id,
        projection_generation: header.generation,
        run_id,
        run_projection_path: None,
        request_path: None,
        idempotent_noop: true,
        rebuilt: false,
        promoted: false,
        observations_emitted: 0,
        elapsed_s: 0.0,
        evidence_path: None,
    }
}
