//! Queries and the gate: answers that come only from a fresh, verified projection.

use std::sync::Arc;
use std::time::Duration;

use kameo::message::{Context, Message};
use project_state_events::seal::{Content, Sealed};
use project_state_events::{Code, Digest, Error, Result};
use project_state_projector::model::Projection;
use project_state_projector::observations::ACTIVE_PATH;
use project_state_projector::query::{Answer, Query};
use project_state_projector::{Sources, caller, gate};
use project_state_promoter::Latest;

use super::build::{self, Secured};
use super::{Projector, Survey};
use crate::call::{Call, Stage, Traced};
use crate::reader::{self, WithLedgers};
use crate::{Ask, GateRequest, GateVerdict, Reconcile};

/// A query has somewhere else to go: it can project in memory.
const BUILD_LOCK_WAIT: Duration = Duration::from_secs(3);

/// Give the whole projection, if the project has ledgers at all.
pub(crate) struct Look;

/// A projection of the ledgers as they are.
pub(crate) struct Current {
    pub(crate) projection: Projection,
    pub(crate) id: Digest,
    from: Whence,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Whence {
    Latest,
    Run,
    NewRun,
    Memory,
}

impl Current {
    fn decode(sealed: &Sealed, from: Whence) -> Result<Self> {
        Ok(Self { projection: Projection::decode(sealed)?, id: sealed.header().projection_id, from })
    }
}

impl Message<Traced<WithLedgers<Ask>>> for Projector {
    type Reply = Result<Answer>;

    async fn handle(
        &mut self,
        Traced(call, WithLedgers { job, sources }): Traced<WithLedgers<Ask>>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let stage = call.stage("query");
        let answer = self.answer(&stage, sources, &job).await;
        stage.finish(answer)
    }
}

impl Message<Traced<WithLedgers<GateRequest>>> for Projector {
    type Reply = Result<GateVerdict>;

    async fn handle(
        &mut self,
        Traced(call, WithLedgers { job, sources }): Traced<WithLedgers<GateRequest>>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let survey = self.survey(&call, sources, None, false).await?;
        let latest = survey.fresh().ok_or_else(|| stale(&survey))?;
        let projection = Projection::decode(latest)?;
        let gate::Obstacles { uri, findings } = gate::obstacles(&projection, job.uri.as_deref())?;
        if findings.len() < projection.findings.len() {
            mention_findings(&call, &projection);
        }
        Ok(GateVerdict {
            passed: findings.is_empty(),
            to: job.to,
            uri,
            projection_id: Some(latest.header().projection_id),
            projection_generation: Some(latest.header().generation),
            reasons: findings.iter().map(ToString::to_string).collect(),
            findings,
            error: None,
        })
    }
}

impl Message<Traced<WithLedgers<Look>>> for Projector {
    type Reply = Result<Option<Current>>;

    async fn handle(
        &mut self,
        Traced(call, WithLedgers { sources, .. }): Traced<WithLedgers<Look>>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        if sources.describe_nothing() { Ok(None) } else { self.current(&call, sources, true).await.map(Some) }
    }
}

impl Projector {
    async fn answer(&self, stage: &Stage, sources: Arc<Sources>, ask: &Ask) -> Result<Answer> {
        stage.record("op", ask.query.op());
        let Current { projection, id, from } = self.current(stage, sources, ask.self_heal).await?;
        let answered_from = match from {
            Whence::Latest => "latest",
            Whence::Run => "run",
            Whence::NewRun => "new_run",
            Whence::Memory => "memory",
        };
        stage.record("answered_from", answered_from);
        stage.record("projection_id", id.to_string());
        stage.count("entities", projection.entities.len());

        if let Some(wanted) = ask.projection_id.as_ref().filter(|wanted| !id.to_string().starts_with(*wanted)) {
            let message = format!("the projection is now {id}, not {wanted}");
            return Err(Error::new(Code::ProjectionIdMismatch, message, "the ledgers have changed; start again"));
        }
        let inputs = reader::read_file(&self.project.root, caller::INPUTS_PATH).unwrap_or_default();
        let behind = inputs.map(|inputs| caller::paths_behind(&inputs, &projection)).unwrap_or_default();
        if !behind.is_empty() {
            let message = format!("{} is behind the disk for {}", caller::INPUTS_PATH, behind.join(", "));
            stage.notify(Code::CallerHashesBehind, message);
        }
        if matches!(from, Whence::Latest | Whence::Run) && ask.query != Query::Findings {
            mention_findings(stage, &projection);
        }
        ask.query.answer(&projection, id)
    }

    async fn current(&self, call: &Call, sources: Arc<Sources>, self_heal: bool) -> Result<Current> {
        match self.stored(call, sources.clone(), self_heal).await {
            Err(error) if self_heal && is_about_the_store(error.code) => {
                call.notify(error.code, format!("answered from memory, with nothing stored: {error}"));
                in_memory(call, sources).await
            }
            stored => stored,
        }
    }

    async fn stored(&self, call: &Call, sources: Arc<Sources>, self_heal: bool) -> Result<Current> {
        let survey = self.survey(call, sources, None, false).await?;
        if let Some(latest) = survey.fresh() {
            return Current::decode(latest, Whence::Latest);
        }
        if !self_heal {
            return Err(stale(&survey));
        }
        if let Some(run) = self.project.store.promotable_run(&survey.provenance, survey.latest.header())? {
            return Current::decode(&run.sealed, Whence::Run);
        }
        match self.secure(call, survey, &Reconcile::default(), BUILD_LOCK_WAIT).await? {
            Secured::Fresh(latest) => Current::decode(&latest, Whence::Latest),
            Secured::Run(requested) => match requested.built {
                Some(built) => {
                    let id = requested.run.sealed.header().projection_id;
                    Ok(Current { projection: built.projection, id, from: Whence::NewRun })
                }
                None => Current::decode(&requested.run.sealed, Whence::Run),
            },
        }
    }
}

/// A finding can quietly keep work off a list, so even an old one is never left unmentioned.
fn mention_findings(call: &Call, projection: &Projection) {
    let all = projection.findings.len();
    let blocking = projection.blocking_findings().count();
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

async fn in_memory(call: &Call, sources: Arc<Sources>) -> Result<Current> {
    let projection = build::project(call, sources.clone()).await?.finish(sources.get(ACTIVE_PATH));
    build::announce(call, &projection.findings);
    Ok(Current { id: Content::of(&projection)?.id(), projection, from: Whence::Memory })
}

fn stale(survey: &Survey) -> Error {
    let cause = match &survey.latest {
        Latest::Trusted(sealed) => {
            let promoted = sealed.header().provenance();
            match Vec::from_iter(promoted.changed_paths(&survey.provenance)).join(", ") {
                changed if changed.is_empty() => format!("another projector made it ({})", promoted.generated_by),
                changed => format!("these ledgers changed since it was made: {changed}"),
            }
        }
        Latest::Missing => "nothing has been promoted yet".into(),
        Latest::Foreign(_) | Latest::Tampered(_) => "it does not verify under the current key".into(),
    };
    let next_step = "run `project-state reconcile --promote`, or ask without --no-self-heal";
    Error::new(Code::StaleProjectionHashMismatch, format!("latest.json is not fresh: {cause}"), next_step)
}
