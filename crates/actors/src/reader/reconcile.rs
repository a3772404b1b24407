//! `reconcile`: from the ledgers to a requested, and perhaps promoted, run.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use kameo::message::{Context, Message};
use project_state_base::{Digest, Result, RunId};
use project_state_storage::seal::Header;

use super::{Reader, Rebuilt, Unvalidated};
use crate::call::{Call, Traced};
use crate::heartbeat;
use crate::messages::{Reconcile, Reconciled};
use crate::projector::Built;
use crate::promoter::CatchUp;
use crate::runtime::undelivered;

/// Long enough for another process to build a very large project.
const BUILD_LOCK_WAIT: Duration = Duration::from_secs(30);

impl Message<Traced<Reconcile>> for Reader {
    type Reply = Result<Reconciled>;

    async fn handle(
        &mut self,
        Traced(call, job): Traced<Reconcile>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let found = self.inspect(&call).await;
        let ledgers = match &found {
            Ok(found) => found.ledgers.inventory.ledgers_digest(),
            // Ledgers that cannot be hashed are known only by why not.
            Err(error) => Digest::of(error.to_string()),
        };
        let reconciled = self.reconcile(&call, job, found).await;
        if let Err(error) = &reconciled {
            self.report_failure(&call, ledgers, error).await;
        }
        reconciled
    }
}

impl Reader {
    async fn reconcile(&self, call: &Call, job: Reconcile, found: Result<Unvalidated>) -> Result<Reconciled> {
        if let Some(claim) = job.claim(&self.project) {
            heartbeat::once(&claim, call).await?;
        }
        let validated = self.validate(call, found?, job.recovers()).await?;
        let stale = match if job.request.force { Continue(validated) } else { validated.fresh() } {
            Break(fresh) => return self.nothing_to_do(call, fresh.header()).await,
            Continue(stale) => stale,
        };
        let Built { accepted, index, observations_emitted } =
            match self.rebuild(call, job, stale, BUILD_LOCK_WAIT).await? {
                Rebuilt::AlreadyFresh(fresh) => return self.nothing_to_do(call, fresh.header()).await,
                Rebuilt::Run(built) => *built,
            };
        Ok(Reconciled {
            run_projection_path: Some(self.project.runs.run_path(accepted.run.id)),
            request_path: accepted.request_path,
            idempotent_noop: false,
            rebuilt: index.is_some(),
            promoted: accepted.promotion.is_some(),
            observations_emitted,
            evidence_path: accepted.promotion.and_then(|promotion| promotion.evidence_path),
            ..unchanged(accepted.run.sealed.header(), Some(accepted.run.id))
        })
    }

    async fn nothing_to_do(&self, call: &Call, latest: &Header) -> Result<Reconciled> {
        // A fresh, verified projection stands without the journal.
        let (run_id, is_unrecorded) = self.project.runs.origin_of(latest).unwrap_or_else(|error| {
            call.notices.add(error.code, error.in_full());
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
