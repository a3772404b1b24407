//! The names that this crate has released for items that now have others.
#![allow(missing_docs, reason = "each item is documented under its new name")]

use project_state_base::{Result, TraceId};
use project_state_events::{LedgersRead, PromotionRequested, ReconcileRequested, RunProjected};

pub use crate::promote::PromotionInputs as Witness;
use crate::runs::Builder;
pub use crate::store::RunStore as Store;

#[doc(hidden)]
impl Builder {
    pub fn record(
        &self,
        request: ReconcileRequested,
        read: LedgersRead,
        run: RunProjected,
        trace: TraceId,
    ) -> Result<()> {
        let requested = PromotionRequested { run_id: run.run_id, claim_uuid: request.claim_uuid };
        self.record_run(request, read, run, requested, trace)
    }
}
