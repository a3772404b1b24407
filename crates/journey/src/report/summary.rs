//! The journey's summary, for `show`, the session-start hook and the brief.

use project_state_base::text::{clipped, printable};
use project_state_base::{HookReply, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::kinds::Kind;
use crate::lists::some_of;
use crate::rules;
use crate::shape::document::{
    Basis, BuildGate, Challenge, Classification, GateStatus, Mode, Process, StartingPoint, View,
};
use crate::shape::learning::{AssumptionStatus, Evidence};
use crate::shape::session::{Activity, FacilitatorLevel, Involvement, Pace, Session, SessionStatus};
use crate::state::PATH;

/// Where a journey stands.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "JourneySummary")]
#[allow(missing_docs, reason = "most fields are those of `project.json`")]
pub struct Summary {
    pub name: String,
    pub revision: u64,
    pub starting_point: StartingPoint,
    pub starting_point_basis: Basis,
    pub mode: Mode,
    pub cycle: u64,
    pub process_view: View,
    pub current_decision: Option<String>,
    pub frame: Option<String>,
    pub evidence_count: usize,
    /// The different people behind the human evidence.
    pub human_participant_count: usize,
    /// The ids of the assumptions with that status, as are the next two.
    pub open_high_risk: Vec<String>,
    pub open_low_risk: Vec<String>,
    pub testing: Vec<String>,
    /// The assumptions that cannot be read, and so are in none of those lists.
    pub unreadable_assumptions: Vec<String>,
    /// As it was last stored.
    pub gate: GateStatus,
    pub gate_overridden: bool,
    pub minority_report_count: usize,
    pub artifact_count: usize,
    pub live_session: Option<LiveSession>,
    /// What to do next, in a sentence.
    pub next_move: String,
}

/// The participation session that is active or paused.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[allow(missing_docs, reason = "the fields are those of the session")]
pub struct LiveSession {
    pub id: String,
    pub status: SessionStatus,
    pub activity: Activity,
    pub mode: Involvement,
    pub facilitator_level: FacilitatorLevel,
    pub pace: Pace,
    pub board_revision: u64,
    /// Its id and its words.
    pub open_prompt: Option<String>,
}

impl Summary {
    pub(crate) fn of(catalog: &Catalog<'_>) -> Result<Self> {
        let state = catalog.state;
        let (process, gate): (Process, BuildGate) = (state.section()?, state.section()?);
        let (evidence, assumptions) = (state.all::<Evidence>(Kind::Evidence), rules::counted_assumptions(catalog));
        let with_status = |status| assumptions.iter().filter(move |it| it.status == status);
        let ids = |status| with_status(status).map(|it| it.id.0.clone()).collect();
        let first =
            |status, verb| with_status(status).next().map(|it| format!("{verb} {}: {}", &*it.id, it.statement.0));
        let live = state.all::<Session>(Kind::Session).into_iter().rfind(Session::is_live);
        let is_ready = matches!(gate.status, GateStatus::Ready | GateStatus::ReadyWithKnownRisk);
        let unreadable_assumptions = catalog.unreadable_assumptions();
        let next_move = (unreadable_assumptions.first().map(|id| format!("Mend {id} in {PATH}: it cannot be read")))
            .or_else(|| live.as_ref().map(|session| format!("Resume {}", &*session.id)))
            .or_else(|| first(AssumptionStatus::OpenHighRisk, "Test"))
            .or_else(|| first(AssumptionStatus::Testing, "Finish testing"))
            .unwrap_or_else(|| {
                if is_ready { "Proceed to build" } else { "Find the unknown that decides the matter" }.into()
            });
        let (starting_point, starting_point_basis) = process.orientation();
        Ok(Self {
            name: state.document().get("project").and_then(|it| it.text("name")).unwrap_or_default().into(),
            revision: state.revision()?,
            starting_point,
            starting_point_basis,
            mode: process.current_mode,
            cycle: process.cycle.0,
            process_view: state.section::<Classification>()?.view(),
            current_decision: process.current_decision.given().map(|decision| decision.0.clone()),
            frame: state.section::<Challenge>()?.current_problem_frame,
            evidence_count: state.records(Kind::Evidence).len(),
            human_participant_count: Evidence::people_in(&evidence),
            open_high_risk: ids(AssumptionStatus::OpenHighRisk),
            open_low_risk: ids(AssumptionStatus::OpenLowRisk),
            testing: ids(AssumptionStatus::Testing),
            unreadable_assumptions,
            gate: gate.status,
            gate_overridden: gate.r#override.active,
            minority_report_count: state.records(Kind::MinorityReport).len(),
            artifact_count: state.records(Kind::Artifact).len(),
            live_session: live.map(|session| LiveSession {
                open_prompt: session.open_prompt().map(|it| format!("{}: {}", &*it.id, it.prompt.0)),
                id: session.id.0,
                status: session.status,
                activity: session.activity,
                mode: session.mode,
                facilitator_level: session.facilitator_level,
                pace: session.guidance_state.pace,
                board_revision: session.board_revision.0,
            }),
            next_move,
        })
    }

    /// The hook's reply. Clients cut its text at 1,800 characters, so each part has a limit.
    pub fn for_hook(&self) -> HookReply {
        let groups = [
            ("unreadable", &self.unreadable_assumptions),
            ("high risk", &self.open_high_risk),
            ("testing", &self.testing),
            ("low risk", &self.open_low_risk),
        ];
        let listed = groups.iter().filter(|(_, ids)| !ids.is_empty());
        let open: Vec<String> =
            listed.map(|(label, ids)| format!("{} ({label})", clipped(&some_of(ids, 30), 290))).collect();
        let additional_context = format!(
            "This project has a design journey, \"{}\", in {PATH}: revision {}, mode {}, cycle {}, build gate {}. \
             Open assumptions: {}. That file is authoritative; read it, or run `project-state journey show`, before \
             work that matters.",
            clipped(&printable(&self.name), 200),
            self.revision,
            self.mode,
            self.cycle,
            self.gate,
            if open.is_empty() { "none".into() } else { open.join("; ") },
        );
        HookReply::new("SessionStart", additional_context)
    }
}
