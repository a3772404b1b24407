//! `reconcile`

use clap::Args;
use project_state_actors::{Reconcile, Reconciled};
use project_state_base::Result;
use project_state_events::ReconcileRequested;

use super::flags::LedgerClaimArgs;
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::pipeline::reconciled;

/// Project the ledgers into a signed run, and request its promotion
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state reconcile --promote")]
pub(crate) struct RunReconcile {
    /// Promote the run as well
    #[arg(long)]
    promote: bool,
    /// Build a new run even if nothing has changed; with --promote, recover from tampering
    #[arg(long)]
    force: bool,
    /// Accepted from the script reconcile.py, whose callers need nothing changed
    #[arg(long)]
    compat: bool,
    #[command(flatten)]
    claim: LedgerClaimArgs,
}

impl Command for RunReconcile {
    type Reply = Reconciled;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Reconciled> {
        let request =
            ReconcileRequested { force: self.force, promote: self.promote, claim_uuid: self.claim.claim_uuid };
        context.wait(context.pipeline.reconcile(context.call, Reconcile { request, claim_use: self.claim.claim_use() }))
    }

    fn text(&self, reply: &Reconciled) -> String {
        reconciled(reply)
    }

    fn default_format(&self) -> Format {
        Format::Json
    }
}
