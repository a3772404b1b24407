//! Changes to the design process: the starting point, view, mode, frame and council memory.

use project_state_base::Result;
use serde::Serialize;

use super::checks::{invalid_flag, require, required_text};
use super::edit::{Edit, PendingEvent};
use crate::json::{Json, Object, object};
use crate::shape::Vocabulary;
use crate::shape::common::{Member, MemoryKind};
use crate::shape::document::{
    Archetype, Basis, Challenge, Classification, Decision, Degree, Depth, Mode, Process, Reversibility, StartingPoint,
    View,
};
use crate::shape::values::{Confidence, List, Whole};

/// Where the work began.
#[derive(Debug, Clone, Serialize)]
pub struct Orientation {
    /// How far it had come.
    pub starting_point: StartingPoint,
    /// Who says so.
    pub basis: Basis,
    /// The decision in focus: a new one, none any more, or left as it is.
    pub current_decision: Option<Option<String>>,
}

/// New values for the challenge and its classification. What is not given stays.
#[derive(Debug, Clone, Default, Serialize)]
#[allow(missing_docs, reason = "each field is its flag")]
pub struct Framing {
    pub frame: Option<String>,
    pub outcome: Option<String>,
    pub archetypes: Vec<Archetype>,
    pub complexity: Option<Degree>,
    pub reversibility: Option<Reversibility>,
    pub consequence_of_error: Option<Degree>,
    pub solution_lock_in_risk: Option<Degree>,
    pub operating_depth: Option<Depth>,
    pub because: Vec<String>,
}

/// Something for a council member to remember.
#[derive(Debug, Clone, Serialize)]
#[allow(missing_docs, reason = "each field is its flag")]
pub struct MemoryNote {
    pub member: Member,
    pub kind: MemoryKind,
    pub statement: String,
    pub confidence: Option<f64>,
    pub evidence_ids: Vec<String>,
    pub changed_because: Vec<String>,
}

impl Edit {
    pub(super) fn orient(&mut self, given: &Orientation) -> Result<PendingEvent> {
        let orientation = |process: &Process| {
            let (starting_point, basis) = process.orientation();
            object! {
                starting_point: starting_point,
                starting_point_basis: basis,
                current_decision: process.current_decision.given(),
            }
        };
        let decision = |text: &String| {
            Decision::try_from(text.trim().to_owned()).map_err(|cause| invalid_flag("current-decision", &cause))
        };
        let before: Process = self.state.section()?;
        let after = Process {
            starting_point: given.starting_point.into(),
            starting_point_basis: given.basis.into(),
            current_decision: match &given.current_decision {
                Some(text) => text.as_ref().map(decision).transpose()?.into(),
                None => before.current_decision.given().cloned().into(),
            },
            ..before.clone()
        };
        self.state.store(&after);
        Ok(PendingEvent::new(
            "STARTING_POINT_ORIENTED",
            object! { from: orientation(&before), to: orientation(&after) },
        ))
    }

    pub(super) fn view(&mut self, to: View) -> Result<PendingEvent> {
        let classification: Classification = self.state.section()?;
        let from = classification.view();
        self.state.store(&Classification { process_view: to.into(), ..classification });
        Ok(PendingEvent::new("PROCESS_VIEW_CHANGED", object! { from: from, to: to }))
    }

    pub(super) fn mode(&mut self, to: Mode, reason: &str, evidence: &[String]) -> Result<PendingEvent> {
        let mut process: Process = self.state.section()?;
        let from = std::mem::replace(&mut process.current_mode, to);
        require(from != to, format!("the mode is {to} already"), "name another with --to")?;
        let transition = object! {
            from: from, to: to, at: self.now, reason: required_text("reason", reason)?,
            evidence_ids: self.resolve(None, evidence)?,
            direction: if to < from { "BACKWARD_LEARNING" } else { "FORWARD" },
        };
        if !process.completed_modes.contains(&from) {
            process.completed_modes.push(from);
        }
        process.cycle = Whole(process.cycle.0 + u64::from(to < from));
        process.transitions.push(transition.clone());
        self.state.store(&process);
        Ok(PendingEvent::new("MODE_CHANGED", transition))
    }

    pub(super) fn set(&mut self, given: &Framing) -> Result<PendingEvent> {
        let text = |flag, new: &Option<String>, old: &Option<String>| match new {
            Some(new) => required_text(flag, new).map(|text| Some(text.0)),
            None => Ok(old.clone()),
        };
        let (old_challenge, old): (Challenge, Classification) = (self.state.section()?, self.state.section()?);
        let challenge = Challenge {
            current_problem_frame: text("frame", &given.frame, &old_challenge.current_problem_frame)?,
            desired_outcome: text("outcome", &given.outcome, &old_challenge.desired_outcome)?,
            ..old_challenge.clone()
        };
        let archetypes: Vec<_> = Archetype::ALL.iter().copied().filter(|it| given.archetypes.contains(it)).collect();
        let classification = Classification {
            archetypes: if archetypes.is_empty() { old.archetypes.clone() } else { List(archetypes) },
            complexity: given.complexity.unwrap_or(old.complexity),
            reversibility: given.reversibility.unwrap_or(old.reversibility),
            consequence_of_error: given.consequence_of_error.unwrap_or(old.consequence_of_error),
            solution_lock_in_risk: given.solution_lock_in_risk.unwrap_or(old.solution_lock_in_risk),
            operating_depth: given.operating_depth.unwrap_or(old.operating_depth),
            process_view: old.process_view.clone(),
        };
        let mut changes = Object::default();
        for (before, after) in
            [(Json::of(&old_challenge), Json::of(&challenge)), (Json::of(&old), Json::of(&classification))]
        {
            for (field, to) in after.members().filter(|(field, to)| before.get(field) != Some(to)) {
                changes.set(field, &object! { from: before.get(field), to: to });
            }
        }
        require(!changes.is_empty(), "the challenge already is as you give it", "nothing needs doing")?;
        let details = object! { changes: changes, changed_because: self.resolve(None, &given.because)? };
        self.state.store(&challenge);
        self.state.store(&classification);
        Ok(PendingEvent::new("CHALLENGE_FRAMED", details))
    }

    pub(super) fn add_memory(&mut self, note: &MemoryNote) -> Result<PendingEvent> {
        require(
            note.kind != MemoryKind::ChangesOfMind || !note.changed_because.is_empty(),
            "a change of mind needs its cause",
            "name the evidence or the experiment with --changed-because",
        )?;
        let mut entry = object! {
            cycle: self.state.section::<Process>()?.cycle, statement: required_text("statement", &note.statement)?,
            evidence_ids: self.resolve(None, &note.evidence_ids)?, recorded_at: self.now,
        };
        if let Some(confidence) = note.confidence {
            entry.set(
                "confidence",
                &Confidence::try_from(confidence).map_err(|cause| invalid_flag("confidence", cause))?,
            );
        }
        if !note.changed_because.is_empty() {
            // A cause may be free text; only one that looks like an id must be a record.
            let cause = |text: &String| match crate::ids::split(&text.trim().to_uppercase()) {
                Some(_) => self.resolve(None, std::slice::from_ref(text)).map(|ids| ids.concat()),
                None => required_text("changed-because", text).map(|text| text.0),
            };
            entry.set("changed_because", &note.changed_because.iter().map(cause).collect::<Result<Vec<_>>>()?);
        }
        self.state.edit(|document| {
            if let Some(Json::Object(council)) = document.get_mut("council_memory")
                && let Some(Json::Object(memory)) = council.get_mut(&note.member.to_string())
            {
                memory.push(&note.kind.to_string(), Json::Object(entry));
            }
        });
        Ok(PendingEvent::new("COUNCIL_MEMORY_RECORDED", object! { member_id: note.member, kind: note.kind }))
    }
}
