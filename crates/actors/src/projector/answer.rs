//! Queries and the gate: answers that come only from a fresh, verified projection.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use kameo::message::{Context, Message};
use project_state_base::{Code, Error, Result};
use project_state_projector::gate::GateVerdict;
use project_state_projector::observations::ACTIVE_PATH;
use project_state_projector::picture::Picture;
use project_state_projector::query::{Answer, Query};
use project_state_projector::{FindingCounts, View, caller, describes_nothing};
use project_state_storage::seal::Sealed;

use super::build::{self, Secured};
use super::views::{self, Parses};
use super::{Projector, Sighting};
use crate::call::{Call, Stage, Traced, undelivered};
use crate::reader::{self, Hashing, ReadLedgers, WithLedgers};
use crate::{Ask, GateRequest, Reconcile};

/// A query has somewhere else to go: it can project in memory.
const BUILD_LOCK_WAIT: Duration = Duration::from_secs(3);

/// Give the projection, if the project has ledgers at all.
pub(crate) struct Look;

/// Draw it, or the part of it within a depth of an entity.
pub(crate) struct Draw(pub(crate) Option<(String, u32)>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Whence {
    Latest,
    Run,
    NewRun,
    Memory,
}

impl Message<Traced<WithLedgers<Ask>>> for Projector {
    type Reply = Result<Answer>;

    async fn handle(
        &mut self,
        Traced(call, WithLedgers { job, ledgers }): Traced<WithLedgers<Ask>>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let stage = call.stage("query");
        let answer = self.answer(&stage, ledgers, &job).await;
        stage.finish(answer)
    }
}

impl Message<Traced<WithLedgers<GateRequest>>> for Projector {
    type Reply = Result<GateVerdict>;

    async fn handle(
        &mut self,
        Traced(call, WithLedgers { job, ledgers }): Traced<WithLedgers<GateRequest>>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let latest = match self.survey(&call, self.look(&call, ledgers).await?, false).await?.fresh() {
            Break(latest) => latest,
            Continue(survey) => return Err(survey.staleness()),
        };
        let generation = latest.header().generation;
        let view = self.view(latest)?;
        let verdict = GateVerdict::of(&view, generation, job.to, job.uri.as_deref())?;
        if verdict.findings.len() < view.finding_counts().all {
            mention_findings(&call, &view);
        }
        Ok(verdict)
    }
}

impl Message<Traced<WithLedgers<Look>>> for Projector {
    type Reply = Result<Option<View>>;

    async fn handle(
        &mut self,
        Traced(call, WithLedgers { ledgers, .. }): Traced<WithLedgers<Look>>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        self.current_if_any(&call, ledgers).await
    }
}

impl Message<Traced<WithLedgers<Draw>>> for Projector {
    type Reply = Result<Option<Picture>>;

    async fn handle(
        &mut self,
        Traced(call, WithLedgers { job: Draw(around), ledgers }): Traced<WithLedgers<Draw>>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let around = around.as_ref().map(|(uri, depth)| (uri.as_str(), *depth));
        self.current_if_any(&call, ledgers).await?.map(|view| Picture::of(&view, around)).transpose()
    }
}

impl Projector {
    async fn current_if_any(&self, call: &Call, ledgers: Hashing) -> Result<Option<View>> {
        let sighting = self.look(call, ledgers).await?;
        if describes_nothing(&sighting.provenance) {
            return Ok(None);
        }
        self.current(call, sighting, true).await.map(|(view, _)| Some(view))
    }

    async fn answer(&self, stage: &Stage, ledgers: Hashing, ask: &Ask) -> Result<Answer> {
        stage.record("op", ask.query.op());
        let (view, from) = self.current(stage, self.look(stage, ledgers).await?, ask.self_heal).await?;
        let answered_from = match from {
            Whence::Latest => "latest",
            Whence::Run => "run",
            Whence::NewRun => "new_run",
            Whence::Memory => "memory",
        };
        stage.record("answered_from", answered_from);
        let inputs = reader::read_file(&self.project.root, caller::INPUTS_PATH).unwrap_or_default();
        let behind = inputs.map(|inputs| caller::paths_behind(&inputs, &view)).unwrap_or_default();
        if !behind.is_empty() {
            let message = format!("{} is behind the disk for {}", caller::INPUTS_PATH, behind.join(", "));
            stage.notify(Code::CallerHashesBehind, message);
        }
        if matches!(from, Whence::Latest | Whence::Run) && ask.query != Query::Findings {
            mention_findings(stage, &view);
        }
        ask.answer(stage, &view)
    }

    async fn current(&self, call: &Call, sighting: Sighting, self_heal: bool) -> Result<(View, Whence)> {
        match self.stored(call, sighting, self_heal).await {
            Err(error) if self_heal && is_about_the_store(error.code) => {
                call.notify(error.code, format!("answered from memory, with nothing stored: {error}"));
                Ok((self.in_memory(call).await?, Whence::Memory))
            }
            stored => stored,
        }
    }

    async fn stored(&self, call: &Call, sighting: Sighting, self_heal: bool) -> Result<(View, Whence)> {
        let survey = match self.survey(call, sighting, false).await?.fresh() {
            Break(latest) => return Ok((self.view(latest)?, Whence::Latest)),
            Continue(survey) if self_heal => survey,
            Continue(survey) => return Err(survey.staleness()),
        };
        if let Some(run) = self.project.store.promotable_run(&survey.provenance, survey.latest.header())? {
            return Ok((self.view(run.sealed)?, Whence::Run));
        }
        Ok(match self.secure(call, survey, &Reconcile::default(), BUILD_LOCK_WAIT).await? {
            Secured::Fresh(latest) => (self.view(*latest)?, Whence::Latest),
            Secured::Run(requested) => match (requested.run.sealed, requested.built) {
                (run, Some(built)) => (View::new(run.header().projection_id, built.index, run), Whence::NewRun),
                (run, None) => (self.view(run)?, Whence::Run),
            },
        })
    }

    async fn in_memory(&self, call: &Call) -> Result<View> {
        let sources = self.reader.ask(call.with(ReadLedgers)).await.map_err(undelivered)?;
        let parses = Parses { cache: None, may_reuse: false };
        let projection = build::project(call, sources.clone(), parses).await?.finish(sources.get(ACTIVE_PATH));
        build::announce(call, &projection.findings);
        View::of(projection)
    }

    pub(super) fn view(&self, sealed: Sealed) -> Result<View> {
        views::view(self.project.store.cache().as_ref(), sealed)
    }
}

impl Ask {
    pub(super) fn answer(&self, stage: &Stage, view: &View) -> Result<Answer> {
        let id = view.id().to_string();
        stage.record("projection_id", id.clone());
        stage.count("entities", view.entity_count());
        if let Some(wanted) = self.projection_id.as_ref().filter(|wanted| !id.starts_with(*wanted)) {
            let message = format!("the projection is now {id}, not {wanted}");
            return Err(Error::new(Code::ProjectionIdMismatch, message, "the ledgers have changed; start again"));
        }
        self.query.answer(view)
    }
}

/// A finding can quietly keep work off a list, so even an old one is never left unmentioned.
fn mention_findings(call: &Call, view: &View) {
    let FindingCounts { all, blocking } = view.finding_counts();
    if all > 0 {
        call.notify(
            Code::Finding,
            format!("{all} finding(s), {blocking} blocking; see `project-state query findings`"),
        );
    }
}

fn is_about_the_store(code: Code) -> bool {
    matches!(code, Code::StoreUnavailable | Code::Busy | Code::JournalDamaged | Code::NewerFormat)
}
