//! Storing the build gate's advice, and recording an override of it.

use project_state_base::Result;

use super::checks::required_text;
use super::edit::{Edit, PendingEvent};
use crate::catalog::Catalog;
use crate::json::{Json, object};
use crate::kinds::Kind;
use crate::report::Assessment;
use crate::rules;
use crate::shape::document::{BuildGate, Override};
use crate::shape::learning::{AssumptionStatus, Debt, DebtStatus};

/// The other tool looks for exactly this claim before it adds the same debt.
const NO_HUMAN_GROUNDING: &str = "Human grounding is absent";

impl Edit {
    pub(super) fn apply_gate(&mut self) -> Result<PendingEvent> {
        let advice = Assessment::of(&Catalog::of(&self.state), self.now.0.clone())?;
        let heuristics = if let Json::Object(scores) = Json::of(&advice.heuristics) {
            scores
        } else {
            object! {}
        };
        self.state.store(&BuildGate {
            status: advice.status,
            assessed_at: Some(self.now.clone()),
            heuristics,
            reasons: advice.reasons,
            unresolved_assumptions: advice.unresolved_assumptions,
            ..self.state.section()?
        });
        Ok(PendingEvent::new("BUILD_GATE_ASSESSED", object! { status: advice.status }))
    }

    pub(super) fn override_gate(&mut self, note: &str) -> Result<PendingEvent> {
        let note = required_text("note", note)?.0;
        let r#override = Override { active: true, recorded_at: Some(self.now.clone()), note: Some(note.clone()) };
        self.state.store(&BuildGate { r#override, ..self.state.section()? });

        let mut other_ids = Vec::new();
        let assumptions = rules::counted_assumptions(&Catalog::of(&self.state));
        for risk in assumptions.into_iter().filter(|it| it.status == AssumptionStatus::OpenHighRisk) {
            let consequence = "What is built may rest on an assumption that turns out to be false.";
            let trigger = format!("{} is resolved or falsified", &*risk.id);
            other_ids.extend(self.add_debt(Kind::DesignDebt, &risk.statement.0, consequence, trigger));
        }
        if !rules::standing_evidence(&Catalog::of(&self.state)).iter().any(|evidence| evidence.provenance.is_human()) {
            let consequence = "What is built may not match what people do or need.";
            let trigger = "The first interview or observation".into();
            other_ids.extend(self.add_debt(Kind::EvidenceDebt, NO_HUMAN_GROUNDING, consequence, trigger));
        }
        Ok(PendingEvent { other_ids, ..PendingEvent::new("BUILD_GATE_OVERRIDDEN", object! { note: note }) })
    }

    /// Accepts a debt, unless there is one for that claim.
    fn add_debt(&mut self, kind: Kind, claim: &str, consequence: &str, review_trigger: String) -> Option<String> {
        if self.state.records(kind).iter().any(|debt| debt.text("unresolved_claim") == Some(claim)) {
            return None;
        }
        let debt = Debt {
            id: self.highest_ids.take(kind),
            decision: "Build now, against the gate's advice".into(),
            unresolved_claim: claim.into(),
            consequence: consequence.into(),
            mitigation: "Build so that it can be undone, and look again when the trigger fires.".into(),
            status: DebtStatus::Accepted,
            created_at: self.now.clone(),
            review_trigger: Some(review_trigger).into(),
        };
        self.state.put(kind, None, Json::of(&debt));
        Some(debt.id)
    }
}
