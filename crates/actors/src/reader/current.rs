//! A fresh, verified projection to answer from.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use kameo::message::{Context, Message};
use project_state_base::{Code, Result, Timestamp};
use project_state_git::ChangeSearch;
use project_state_projector::View;
use project_state_projector::packages::Packages;
use project_state_projector::query::Answer;
use project_state_storage::seal::Sealed;
use project_state_workspace::{caches, explain_missing, warn_of_old_exports};

use super::{Hashing, Reader, Rebuilt, Unvalidated};
use crate::call::{Call, Stage, Traced};
use crate::messages::{Ask, Reconcile};
use crate::projector::{AskCurrent, Current, ProjectInMemory, ViewSource};
use crate::reading::{hash_ledgers, with_all_bytes};
use crate::runtime::{blocking, undelivered};

/// Short, because a query can also project in memory.
const BUILD_LOCK_WAIT: Duration = Duration::from_secs(3);

/// Asks for the projection of the ledgers as they are now, if the project has any.
pub(crate) struct CurrentIfAny;

/// A question whose files git is still listing, so that all that does not depend on them is done meanwhile.
pub(crate) struct AskAboutChanges {
    pub(crate) ask: Ask,
    pub(crate) search: ChangeSearch,
}

/// Asks for `latest.json` and its generation, which must be fresh.
pub(crate) struct GetPromoted;

impl Message<Traced<Ask>> for Reader {
    type Reply = Result<Answer>;

    async fn handle(&mut self, Traced(call, ask): Traced<Ask>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let (hashing, stage) = (self.start_hashing(&call), call.stage("query"));
        let current = self.current_for(&stage, &ask, hashing).await;
        self.answer(stage, current.map(|current| (ask, current))).await
    }
}

impl Message<Traced<AskAboutChanges>> for Reader {
    type Reply = Result<Answer>;

    async fn handle(
        &mut self,
        Traced(call, AskAboutChanges { mut ask, search }): Traced<AskAboutChanges>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let (hashing, stage) = (self.start_hashing(&call), call.stage("query"));
        let current = self.current_for(&stage, &ask, hashing).await;
        // The view keeps its packages once they are decoded.
        let current = current.and_then(|current| Packages::of(&current.view).map(|_| current));
        let added = blocking(|| Ok(search.finish()?)).await.map(|files| ask.add_files(files));
        self.answer(stage, added.and(current).map(|current| (ask, current))).await
    }
}

impl Message<Traced<CurrentIfAny>> for Reader {
    type Reply = Result<Option<View>>;

    async fn handle(
        &mut self,
        Traced(call, _): Traced<CurrentIfAny>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let found = self.inspect(&call).await?;
        if !found.ledgers.inventory.has_ledgers {
            return Ok(None);
        }
        self.current(&call, found, true).await.map(|current| Some(current.view))
    }
}

impl Message<Traced<GetPromoted>> for Reader {
    type Reply = Result<(View, u64)>;

    async fn handle(
        &mut self,
        Traced(call, _): Traced<GetPromoted>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let found = self.inspect(&call).await?;
        // Manifests or decision records must not open the gate of a project whose plan has gone missing.
        found
            .ledgers
            .inventory
            .require_plan()
            .map_err(|it| explain_missing(it, &self.project.ledger_files().survey()))?;
        match self.validate(&call, found, false).await?.fresh() {
            Break(latest) => {
                let generation = latest.header().generation;
                Ok((self.open(latest, ViewSource::Latest)?.view, generation))
            }
            Continue(stale) => Err(stale.staleness()),
        }
    }
}

impl Reader {
    async fn current_for(&self, stage: &Stage, ask: &Ask, hashing: Hashing) -> Result<Current> {
        stage.record("op", ask.query.op());
        let found = self.inspect_beside(stage, hashing).await?;
        if found.ledgers.inventory.has_ledgers && !found.ledgers.inventory.has_plan && ask.query.is_about_work() {
            let message = "no plan was found; `project-state doctor` lists where it was looked for";
            stage.notices.add(Code::LedgerMissing, message);
        }
        if found.ledgers.inventory.has_export && ask.query.is_about_work() {
            warn_of_old_exports(&self.project, &stage.notices);
        }
        self.current(stage, found, ask.self_heal).await
    }

    async fn answer(&self, stage: Stage, prepared: Result<(Ask, Current)>) -> Result<Answer> {
        match prepared {
            Ok((ask, current)) => self.projector.ask(AskCurrent { ask, current, stage }).await.map_err(undelivered),
            Err(error) => stage.finish(Err(error)),
        }
    }

    async fn current(&self, call: &Call, found: Unvalidated, self_heal: bool) -> Result<Current> {
        let current = match self.stored(call, found, self_heal).await {
            Err(error) if self_heal && is_about_the_store(error.code) => {
                call.notices.add(error.code, format!("answered from memory, with nothing stored: {error}"));
                let ledgers = with_all_bytes(hash_ledgers(&self.project, call.stage("read"))?, &self.project, call)?;
                let view = self.projector.ask(call.with(ProjectInMemory(ledgers))).await.map_err(undelivered)?;
                Current { view, source: ViewSource::Memory }
            }
            stored => stored?,
        };
        Ok(Current { view: current.view.as_of(Timestamp::now()), ..current })
    }

    async fn stored(&self, call: &Call, found: Unvalidated, self_heal: bool) -> Result<Current> {
        let stale = match self.validate(call, found, false).await?.fresh() {
            Break(latest) => return self.open(latest, ViewSource::Latest),
            Continue(stale) if self_heal => stale,
            Continue(stale) => return Err(stale.staleness()),
        };
        if let Some(run) = self.promotable_run(&stale)? {
            return self.open(run.sealed, ViewSource::Run);
        }
        let ledgers = stale.ledgers.inventory.ledgers_digest();
        match self.rebuild(call, Reconcile::default(), stale, BUILD_LOCK_WAIT).await {
            Ok(Rebuilt::AlreadyFresh(latest)) => self.open(*latest, ViewSource::Latest),
            Ok(Rebuilt::Run(built)) => {
                let run = built.accepted.run.sealed;
                let Some(index) = built.index else { return self.open(run, ViewSource::Run) };
                Ok(Current { view: View::new(run.header().projection_id, index, run), source: ViewSource::NewRun })
            }
            Err(error) => {
                self.report_failure(call, ledgers, &error).await;
                Err(error)
            }
        }
    }

    fn open(&self, sealed: Sealed, source: ViewSource) -> Result<Current> {
        Ok(Current { view: caches::view(self.project.runs.cache().as_ref(), sealed)?, source })
    }
}

fn is_about_the_store(code: Code) -> bool {
    matches!(code, Code::StoreUnavailable | Code::Busy | Code::JournalDamaged | Code::NewerFormat)
}
