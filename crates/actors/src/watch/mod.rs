//! `watch`: keeps `latest.json` fresh for as long as it runs.

mod changes;

use std::ops::ControlFlow;
use std::time::Duration;

use project_state_base::{Code, Error, Notice, Result};
use project_state_promoter::{Order, Selector};
use project_state_workspace::ClaimUse;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::timeout;

use self::changes::Changes;
use crate::call::Stage;
use crate::messages::{Reconcile, Reconciled};
use crate::pipeline::Pipeline;
use crate::promoter::HasRequests;
use crate::runtime::undelivered;

/// A burst of writes has ended when there has been none for this long.
const QUIET: Duration = Duration::from_millis(500);
/// A burst that never ends still gets a cycle this often.
const LONGEST_BURST: Duration = Duration::from_secs(60);

/// One round of `watch`: the keys of `reconcile --promote`, or an `error`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Cycle {
    /// Counts from 1.
    pub cycle: u64,
    /// What it did.
    #[serde(flatten)]
    pub reconciled: Option<Reconciled>,
    /// Why it failed. `latest.json` is as it was, and watching goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Pipeline {
    /// Reconciles and promotes now and after each burst of changes, until SIGINT or SIGTERM or
    /// until `report` breaks. A round that finds everything as it was is not reported.
    pub async fn watch(&self, report: impl FnMut(Cycle, Vec<Notice>) -> ControlFlow<()>) -> Result<()> {
        let mut interrupt = signal(SignalKind::interrupt()).map_err(Error::internal)?;
        let mut terminate = signal(SignalKind::terminate()).map_err(Error::internal)?;
        // Every step is safe against a crash, so a signal need not wait for the cycle to end.
        tokio::select! {
            ended = self.cycles(report) => ended,
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
        }
    }

    async fn cycles(&self, mut report: impl FnMut(Cycle, Vec<Notice>) -> ControlFlow<()>) -> Result<()> {
        let mut changes = Changes::start(&self.project)?;
        let mut reported = 0;
        let mut last_state = None;
        loop {
            let root = self.begin("watch");
            let (result, notices) = (self.cycle(&root).await, root.notices.take());
            let result = root.finish(result);
            let state = result.clone().map(|done| (done.projection_id, done.projection_generation));
            let failure = state.as_ref().err().map(|error| error.code);
            if last_state.as_ref() != Some(&state) {
                reported += 1;
                let cycle = Cycle { cycle: reported, error: state.clone().err(), reconciled: result.ok() };
                if report(cycle, notices).is_break() {
                    return Ok(());
                }
                last_state = Some(state);
            }

            let window = if failure == Some(Code::Busy) { QUIET } else { self.project.settings.freshness_window };
            // A build that reports and then cannot store its run would otherwise wake itself.
            let heed_observations = failure != Some(Code::StoreUnavailable);
            match timeout(window.max(QUIET), changes.next(heed_observations)).await {
                Ok(changed) => changed.and(timeout(LONGEST_BURST, quiet(&mut changes)).await.unwrap_or(Ok(())))?,
                // The window has passed: hash again, in case an event never came.
                Err(_) => changes.follow_folders()?,
            }
        }
    }

    /// Another process's request goes first, so that it is promoted under its own claim.
    async fn cycle(&self, root: &Stage) -> Result<Reconciled> {
        self.project.require_root()?;
        let mut requested = Ok(false);
        if self.promoter.ask(HasRequests).await.map_err(undelivered)? {
            let order = Order { selector: Selector::Newest, wait: QUIET, check_claim: true, recover: false };
            requested = match self.promoter.ask(root.with(order)).await.map_err(undelivered) {
                Err(error) if error.code == Code::NothingToPromote => Ok(false),
                promotion => promotion.map(|promotion| promotion.promoted),
            };
        }
        let reconciled = self.reconcile(root, Reconcile::and_promote(None, ClaimUse::default())).await?;
        if !reconciled.idempotent_noop {
            if let Err(refusal) = requested {
                root.notices.add(refusal.code, format!("a request was refused, so watch made its own: {refusal}"));
            }
            return Ok(reconciled);
        }
        requested.map(|promoted| Reconciled { promoted, idempotent_noop: !promoted, ..reconciled })
    }
}

async fn quiet(changes: &mut Changes) -> Result<()> {
    while let Ok(changed) = timeout(QUIET, changes.next(true)).await {
        changed?;
    }
    Ok(())
}
