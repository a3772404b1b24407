//! The first revision of a journey.

use std::collections::BTreeMap;

use project_state_base::{Result, Timestamp};

use super::checks::{invalid_flag, non_blank, required_text};
use crate::json::{Object, object};
use crate::kinds::{Kind, Location};
use crate::shape::Vocabulary;
use crate::shape::common::{Member, Memory, Version};
use crate::shape::document::{Basis, Degree, Depth, GateStatus, Mode, StartingPoint, View};
use crate::shape::values::ProjectId;
use crate::state::State;

/// Revision 1, with its keys in the order that the format gives them.
pub(crate) fn initial(id: &str, name: &str, prompt: &str, solution: Option<&str>, now: Timestamp) -> Result<State> {
    let id = ProjectId::try_from(id.to_owned()).map_err(|cause| invalid_flag("project-id", cause))?;
    required_text("prompt", prompt)?;
    let (null, none, unknown) = (None::<()>, [(); 0], Degree::Unknown);
    let mut document = object! {
        schema_version: Version::One,
        revision: 1,
        project: object! { id: id, name: required_text("name", name)?, created: now, updated: now },
        challenge: object! {
            original_prompt: prompt, proposed_solution: non_blank(solution), current_problem_frame: null,
            desired_outcome: null,
        },
        classification: object! {
            archetypes: none, complexity: unknown, reversibility: unknown, consequence_of_error: unknown,
            solution_lock_in_risk: unknown, operating_depth: Depth::Standard, process_view: View::Visible,
        },
        journey: object! {
            starting_point: StartingPoint::Unsure, starting_point_basis: Basis::Inferred, current_decision: null,
            current_mode: Mode::Intake, cycle: 1, completed_modes: none, transitions: none,
        },
    };
    for kind in Kind::ALL {
        if let Location::Document(list) = kind.row().location {
            document.set(list, &none);
        }
    }
    let gate = object! {
        status: GateStatus::NotAssessed, assessed_at: null, heuristics: Object::default(), reasons: none,
        unresolved_assumptions: none,
    };
    document.extend(object! {
        build_gate: gate.with("override", &object! { active: false, recorded_at: null, note: null }),
        council_memory: Member::ALL.iter().map(|member| (member, Memory::<Object>::default())).collect::<BTreeMap<_, _>>(),
        history: [object! {
            revision: 1, at: now, action: "PROJECT_INITIALIZED", details: object! { original_prompt_preserved: true },
        }],
    });
    Ok(State::new(document))
}
