//! `project.json` as a whole, and the sections of it that are not lists of records.

use std::collections::BTreeMap;

use super::artifact::Artifact;
use super::common::{Member, Memory, Version};
use super::inquiry::{Participant, RealityCheck, Study};
use super::learning::{Assumption, Debt, Evidence, Experiment, Idea, Insight, Pov, Prototype};
use super::persona::{Persona, RealityPacket};
use super::session::Session;
use super::values::{Chars, Distinct, Filled, ProjectId, Stamp, Strings, Whole};
use super::{Problem, Shape, Vocabulary, shapes, words};
use crate::json::Object;

pub(crate) type Decision = Chars<1, 1000>;

words! { "SCREAMING_SNAKE_CASE":
    /// What sort of thing is being designed.
    Archetype {
        DigitalProduct, AiProduct, PhysicalProduct, Service, Experience, BusinessModel, Workflow, Organizational,
        Policy, SocialSystem, Hybrid,
    }
    /// How much of something there is, if that is known.
    Degree { Low, Medium, High, Unknown }
    /// How hard the work is to undo.
    Reversibility { Easy, Moderate, Difficult, Unknown }
    /// How thorough the process is.
    Depth { QuickLook, Sprint, Standard, DeepDesign }
    /// How much of the process the user is shown.
    View { Compact, Visible, Workshop }
    /// How far the work had come when the journey began.
    StartingPoint { EarlyHunch, GroundedExploration, FramedChallenge, Concept, Prototype, Live, Unsure }
    /// Who named the starting point.
    Basis { UserDeclared, Inferred }
    /// The modes of the work, in their forward order.
    Mode { Intake, Empathize, Define, Ideate, Prototype, Test, Build }
    /// The build gate's advice.
    GateStatus { NotAssessed, Ready, ReadyWithKnownRisk, TestFirst, ReframeFirst }
}

shapes! {
    /// The canonical state of a design journey.
    Document {
        schema_version: Version,
        revision: Whole<1>,
        project: Project,
        challenge: Challenge,
        classification: Classification,
        journey: Process,
        stakeholders: Vec<Object>,
        evidence: Vec<Evidence>,
        assumptions: Vec<Assumption>,
        unknowns: Vec<Object>,
        observations: Vec<Object>,
        needs: Vec<Object>,
        insights: Vec<Insight>,
        povs: Vec<Pov>,
        hmw_questions: Vec<Object>,
        ideas: Vec<Idea>,
        concept_clusters: Vec<Object>,
        outliers: Strings,
        selected_concepts: Vec<Object>,
        prototypes: Vec<Prototype>,
        experiments: Vec<Experiment>,
        inquiry_studies: Vec<Study>,
        reality_packets: Vec<RealityPacket>,
        synthetic_personas: Vec<Persona>,
        participants: Vec<Participant>,
        reality_checks: Vec<RealityCheck>,
        decisions: Vec<Object>,
        minority_reports: Vec<Object>,
        design_debt: Vec<Debt>,
        evidence_debt: Vec<Debt>,
        build_gate: BuildGate,
        council_memory: BTreeMap<Member, Memory<Object>>,
        history: Vec<Event>,
    } optional {
        visual_artifacts: Vec<Artifact>,
        participation_sessions: Vec<Session>,
    };

    Project { id: ProjectId, name: Filled, created: Stamp, updated: Stamp };

    Challenge {
        original_prompt: Filled,
        proposed_solution: Option<String>,
        current_problem_frame: Option<String>,
        desired_outcome: Option<String>,
    };

    Classification {
        archetypes: Distinct<Archetype>,
        complexity: Degree,
        reversibility: Reversibility,
        consequence_of_error: Degree,
        solution_lock_in_risk: Degree,
        operating_depth: Depth,
    } optional {
        process_view: View,
    };

    /// Where the work began, and the modes that it has been through.
    #[schemars(rename = "Course")]
    Process {
        current_mode: Mode,
        cycle: Whole<1>,
        completed_modes: Vec<Mode>,
        transitions: Vec<Object>,
    } optional {
        starting_point: StartingPoint,
        starting_point_basis: Basis,
        current_decision: Option<Decision>,
    };

    BuildGate {
        status: GateStatus,
        assessed_at: Option<Stamp>,
        heuristics: Object,
        reasons: Strings,
        unresolved_assumptions: Strings,
        r#override: Override,
    };

    Override { active: bool, recorded_at: Option<Stamp>, note: Option<String> };

    /// One mutation.
    Event { revision: Whole<1>, at: Stamp, action: String, details: Object };
}

impl Process {
    /// The starting point and its basis, with their defaults.
    pub(crate) fn orientation(&self) -> (StartingPoint, Basis) {
        (self.starting_point.unwrap_or(StartingPoint::Unsure), self.starting_point_basis.unwrap_or(Basis::Inferred))
    }
}

impl Classification {
    /// The process view, with its default.
    pub(crate) fn view(&self) -> View {
        self.process_view.unwrap_or(View::Visible)
    }
}

impl Shape for Document {
    fn conflicts(&self) -> Vec<Problem> {
        fn within<T: Shape>(key: &str, records: &[T]) -> Vec<Problem> {
            let placed = |(index, record): (usize, &T)| {
                record.conflicts().into_iter().map(move |problem| problem.under(&format!("{key}[{index}]")))
            };
            records.iter().enumerate().flat_map(placed).collect()
        }
        let half_oriented = self.journey.starting_point.is_some() != self.journey.starting_point_basis.is_some();
        let behind = self.history.last().is_some_and(|last| last.revision != self.revision);
        let absent = Member::ALL.iter().filter(|member| !self.council_memory.contains_key(member));
        [
            Problem::when(half_oriented, "journey", "`starting_point` and `starting_point_basis` go together"),
            Problem::when(behind, "revision", "it is not the revision of the last history event"),
        ]
        .into_iter()
        .flatten()
        .chain(absent.map(|member| Problem::new("council_memory", format!("missing field `{member}`"))))
        .chain(within("inquiry_studies", &self.inquiry_studies))
        .chain(within("synthetic_personas", &self.synthetic_personas))
        .chain(within("participation_sessions", self.participation_sessions.as_deref().unwrap_or_default()))
        .collect()
    }
}
