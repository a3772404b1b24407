//! The build gate: advice on whether enough is known to build, by the format's formula.

use std::collections::BTreeSet;

use project_state_base::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::kinds::Kind;
use crate::rules;
use crate::shape::Problem;
use crate::shape::document::{Challenge, Classification, Degree, GateStatus, Reversibility};
use crate::shape::inquiry::{CheckOutcome, RealityCheck};
use crate::shape::learning::{
    Assumption, AssumptionStatus, Evidence, Experiment, ExperimentStatus, Idea, IdeaStatus, Pov, PovStatus, Provenance,
};
use crate::state::invalid;

const BEST_SCORE: u64 = 10;

/// The gate's advice.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Assessment {
    /// The verdict.
    pub status: GateStatus,
    /// When it was reached.
    pub assessed_at: String,
    /// What it rests on.
    pub heuristics: Heuristics,
    /// The deciding rule, then what else to bear in mind.
    pub reasons: Vec<String>,
    /// The assumptions that are open at high risk.
    pub unresolved_assumptions: Vec<String>,
    /// How risk is weighed.
    pub risk_formula: &'static str,
    /// Always true: the gate stops nothing.
    pub advisory: bool,
    /// Always true.
    pub override_available: bool,
    /// How to read the scores.
    pub note: &'static str,
    /// The revision that stored the verdict, with `--apply`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<u64>,
}

/// Seven scores from 0 to 10, two counts, and the stakes.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[allow(missing_docs, reason = "docs/journey.md has the formula of each")]
pub struct Heuristics {
    pub problem_clarity: u64,
    pub human_grounding: u64,
    pub evidence_quality: u64,
    pub pov_quality: u64,
    pub solution_diversity: u64,
    pub assumption_learning: u64,
    pub prototype_test_learning: u64,
    pub open_high_risk_assumptions: u64,
    pub synthetic_human_contradictions: u64,
    pub reversibility: Reversibility,
    pub consequence_of_error: Degree,
}

fn count(items: impl IntoIterator) -> u64 {
    items.into_iter().count() as u64
}

impl Assessment {
    pub(crate) fn of(catalog: &Catalog<'_>, assessed_at: String) -> Result<Self> {
        if let Some(first) = catalog.unreadable_assumptions().first() {
            return Err(invalid(&[Problem::new("", format!("{first} cannot be read, so its risk cannot be weighed"))]));
        }
        let state = catalog.state;
        let (challenge, stakes): (Challenge, Classification) = (state.section()?, state.section()?);
        let (evidence, assumptions) = (rules::standing_evidence(catalog), rules::counted_assumptions(catalog));
        let human = || evidence.iter().filter(|it| it.provenance.is_human());
        let strength = |it: &Evidence, most: u64| it.evidence_strength.0.min(most);
        let authoritative = count(evidence.iter().filter(|it| it.provenance == Provenance::AuthoritativeResearch));
        let with_status = |status| assumptions.iter().filter(move |it| it.status == status).map(|it| it.id.0.clone());
        let active_povs = state.all::<Pov>(Kind::Pov).into_iter().filter(|pov| pov.status == PovStatus::Active);
        let best_pov = active_povs.map(|pov| pov.heuristic_score.given().map_or(0, |score| score.0)).max();
        let ideas = state.all::<Idea>(Kind::Idea).into_iter().filter(|idea| idea.status != IdeaStatus::Retired);
        let territories = count(ideas.map(|idea| idea.territory).collect::<BTreeSet<_>>());
        let is_complete = |experiment: &Experiment| experiment.status == ExperimentStatus::Complete;
        let experiments = count(state.all(Kind::Experiment).into_iter().filter(is_complete));
        let is_contradiction =
            |check: &RealityCheck| matches!(check.outcome, CheckOutcome::Contradicted | CheckOutcome::Transformed);
        let is_set = |text: &Option<String>| text.as_ref().is_some_and(|text| !text.is_empty());
        let is_framed = is_set(&challenge.current_problem_frame);

        let pov_points = best_pov.map_or(0, |score| if score >= 21 { 3 } else { 2 });
        let people = Evidence::people_in(&evidence) as u64;
        let settled = count(assumptions.iter().filter(|it| it.status.is_settled()));
        let heuristics = Heuristics {
            problem_clarity: 5 * u64::from(is_framed) + 2 * u64::from(is_set(&challenge.desired_outcome)) + pov_points,
            human_grounding: BEST_SCORE.min(2 * people + human().map(|it| strength(it, 3)).sum::<u64>()),
            evidence_quality: BEST_SCORE
                .min(evidence.iter().map(|it| strength(it, 2)).sum::<u64>() + authoritative.min(2)),
            pov_quality: (best_pov.unwrap_or(0) + 1) / 3,
            solution_diversity: 2 * territories,
            assumption_learning: BEST_SCORE.min(3 * experiments + 2 * settled),
            prototype_test_learning: BEST_SCORE.min(count(state.records(Kind::Prototype)) + 3 * experiments),
            open_high_risk_assumptions: count(with_status(AssumptionStatus::OpenHighRisk)),
            synthetic_human_contradictions: count(state.all(Kind::RealityCheck).into_iter().filter(is_contradiction)),
            reversibility: stakes.reversibility,
            consequence_of_error: stakes.consequence_of_error,
        };

        let (status, rule) = heuristics.verdict(Progress {
            names_a_problem: is_framed || best_pov.is_some(),
            has_experimented: experiments > 0,
            has_unsettled_high_risk: assumptions.iter().any(Assumption::is_unsettled_high_risk),
        });
        let only_simulated = evidence.iter().any(|it| it.provenance.is_synthetic()) && human().next().is_none();
        let remarks = [
            (true, rule),
            (only_simulated, "Simulated people have been asked, but no real ones."),
            (
                heuristics.synthetic_human_contradictions > 0,
                "Real people have contradicted what a simulation expected.",
            ),
            (territories < 3, "The live ideas lie in fewer than three territories."),
            (with_status(AssumptionStatus::Testing).next().is_some(), "Some assumptions are still being tested."),
        ];
        Ok(Self {
            status,
            assessed_at,
            heuristics,
            reasons: remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark.into()).collect(),
            unresolved_assumptions: with_status(AssumptionStatus::OpenHighRisk).collect(),
            risk_formula: "what is still unknown, weighed by the cost of being wrong and of undoing it",
            advisory: true,
            override_available: true,
            note: "The scores are rules of thumb, not measurements.",
            revision: None,
        })
    }
}

/// The inputs of the verdict that are not scores.
struct Progress {
    names_a_problem: bool,
    has_experimented: bool,
    has_unsettled_high_risk: bool,
}

impl Heuristics {
    fn verdict(&self, progress: Progress) -> (GateStatus, &'static str) {
        let Progress { names_a_problem, has_experimented, has_unsettled_high_risk } = progress;
        use GateStatus::{Ready, ReadyWithKnownRisk, ReframeFirst, TestFirst};
        let (clarity, risks) = (self.problem_clarity, self.open_high_risk_assumptions);
        let is_high_stakes =
            self.consequence_of_error == Degree::High || self.reversibility == Reversibility::Difficult;
        let is_cheap = self.consequence_of_error == Degree::Low && self.reversibility == Reversibility::Easy;
        let is_cost_unknown =
            self.consequence_of_error == Degree::Unknown || self.reversibility == Reversibility::Unknown;
        let rules = [
            (
                !names_a_problem && !is_cheap,
                ReframeFirst,
                "There is neither a problem frame nor an active point of view.",
            ),
            (
                is_high_stakes && clarity < 4,
                ReframeFirst,
                "A mistake would be grave, and the problem is not clear enough.",
            ),
            (
                has_unsettled_high_risk && !has_experimented,
                TestFirst,
                "High-risk assumptions are open, and nothing has been tested.",
            ),
            (
                is_high_stakes && self.human_grounding == 0,
                TestFirst,
                "A mistake would be grave, and no person has been heard.",
            ),
            (
                clarity >= 7 && risks == 0 && (has_experimented || is_cheap),
                Ready,
                "The problem is clear, no high-risk assumption is open, and it is tested or cheap to undo.",
            ),
            (
                clarity >= 5 && !is_high_stakes && is_cost_unknown,
                TestFirst,
                "The cost of a mistake, or of undoing it, is UNKNOWN; give both with `project-state journey set \
                 --consequence-of-error WORD --reversibility WORD`.",
            ),
            (
                is_cheap || clarity >= 5 && !is_high_stakes,
                ReadyWithKnownRisk,
                "Risks remain, but a mistake can be borne.",
            ),
        ];
        let deciding = rules.into_iter().find(|(applies, ..)| *applies);
        deciding.map_or((TestFirst, "Too little is known for what is at stake."), |(_, status, rule)| (status, rule))
    }
}
