//! Queries and the gate: answers from a fresh, verified projection.

use kameo::message::{Context, Message};
use project_state_base::text::first_few;
use project_state_base::{Code, Error, Result};
use project_state_ledgers::caller;
use project_state_projector::gate::GateVerdict;
use project_state_projector::query::{Answer, Query};
use project_state_projector::{FindingCounts, View};
use project_state_workspace::read_file;

use super::Projector;
use crate::call::{Call, Stage, Traced};
use crate::messages::{Ask, GateRequest};

/// A projection of the ledgers as they are now.
pub(crate) struct Current {
    pub(crate) view: View,
    pub(crate) source: ViewSource,
}

/// Where a current projection came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ViewSource {
    Latest,
    Run,
    NewRun,
    Memory,
}

/// Asks for a query's answer.
pub(crate) struct AskCurrent {
    pub(crate) ask: Ask,
    pub(crate) current: Current,
    /// The query's step, which began with the search for a projection.
    pub(crate) stage: Stage,
}

/// Asks for the gate's verdict on a promoted projection.
pub(crate) struct Judge {
    pub(crate) request: GateRequest,
    pub(crate) view: View,
    pub(crate) generation: u64,
}

impl Message<AskCurrent> for Projector {
    type Reply = Result<Answer>;

    async fn handle(
        &mut self,
        AskCurrent { ask, current, stage }: AskCurrent,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let answered_from = match current.source {
            ViewSource::Latest => "latest",
            ViewSource::Run => "run",
            ViewSource::NewRun => "new_run",
            ViewSource::Memory => "memory",
        };
        stage.record("answered_from", answered_from);
        if let Err(refusal) = self.check_callers_hashes(&stage, &ask, &current.view) {
            return stage.finish(Err(refusal));
        }
        // A build has just listed its findings.
        if matches!(current.source, ViewSource::Latest | ViewSource::Run) && ask.query.op() != Query::Findings.op() {
            mention_findings(&stage, &current.view);
        }
        let answer = ask.answer(&stage, &current.view);
        stage.finish(answer)
    }
}

impl Message<Traced<Judge>> for Projector {
    type Reply = Result<GateVerdict>;

    async fn handle(&mut self, Traced(call, judge): Traced<Judge>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let Judge { request, view, generation } = judge;
        let verdict = GateVerdict::of(&view, generation, request.to, request.uri.as_deref())?;
        if verdict.findings.len() < view.finding_counts().all {
            mention_findings(&call, &view);
        }
        if request.is_strict { verdict.strict(&view) } else { Ok(verdict) }
    }
}

impl Projector {
    /// A caller who is behind is warned; or refused, if it is one of `query.py` that forbids healing.
    fn check_callers_hashes(&self, call: &Call, ask: &Ask, view: &View) -> Result<()> {
        let Ok(Some(inputs)) = read_file(&self.project.root, caller::INPUTS_PATH) else { return Ok(()) };
        let behind = caller::paths_behind(&inputs, &view.sources().unwrap_or_default());
        if behind.is_empty() {
            return Ok(());
        }
        let message = format!("{} is behind the disk for {}", caller::INPUTS_PATH, first_few(&behind));
        if matches!(ask.query, Query::Compat(_)) && !ask.self_heal {
            let next_step = "bring its `source_hashes` up to date, or leave out --no-self-heal";
            return Err(Error::new(Code::StaleProjectionHashMismatch, message, next_step));
        }
        call.notices.add(Code::CallerHashesBehind, message);
        Ok(())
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
        call.notices
            .add(Code::Finding, format!("{all} finding(s), {blocking} blocking; see `project-state query findings`"));
    }
}
