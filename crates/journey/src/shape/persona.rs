//! Simulated participants, and the researched facts that they are built on.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::Memory;
use super::inquiry::Grounding;
use super::values::{
    Confidence, Day, Filled, NonEmpty, NonEmptyDistinct, Optional, PersonaId, RealityPacketId, SourceId, Stamp,
    Strings, Url, Whole,
};
use super::{Problem, Shape, shapes, words};
use crate::json::Json;

words! { "SCREAMING_SNAKE_CASE":
    SyntheticType {
        #[serde(rename = "SYNTHETIC_USER")] User,
        #[serde(rename = "SYNTHETIC_PRACTITIONER")] Practitioner,
        #[serde(rename = "SYNTHETIC_EXPERT")] Expert,
    }
    ModelVersion { #[serde(rename = "1.0")] One }
}

words! { "snake_case":
    Authority { Primary, Official, PeerReviewed, ProfessionalAuthority, Other }
}

shapes! {
    /// Sourced facts about a role.
    RealityPacket {
        id: RealityPacketId, grounding_level: Grounding, role: Filled, scope_and_locale: Filled,
        responsibilities: Strings, working_environment: Strings, workflows: Strings, decision_rights: Strings,
        terminology: Strings, tools_and_systems: Strings, dependencies: Strings,
        organizational_relationships: Strings, incentives: Strings, constraints: Strings, regulations: Strings,
        performance_pressures: Strings, failure_modes: Strings, workarounds: Strings, common_variations: Strings,
        cultural_context: Strings, unresolved_questions: Strings, local_variation: Strings,
        supported_facts: Vec<Fact>, research_supported_inferences: Vec<Inference>, sources: Vec<Source>,
        created_at: Stamp,
    } optional { regulations_not_applicable: bool };

    Fact { claim: Filled, source_ids: NonEmptyDistinct<SourceId> };

    Inference { claim: String, based_on: Strings };

    Source {
        id: SourceId, title: String, publisher: String, url: Url, accessed: Day, authority_type: Authority,
    } optional { published: Option<String> };

    Persona {
        id: PersonaId,
        participant_type: SyntheticType,
        provenance: SyntheticType,
        reality_packet_id: RealityPacketId,
        variation_dimensions: BTreeMap<String, Json>,
        human_model: HumanModel,
        epistemic_layers: Layers,
        limitations: NonEmpty,
        created_at: Stamp,
    };

    #[serde(rename_all = "SCREAMING_SNAKE_CASE")]
    Layers {
        domain_grounding: Vec<GroundedDetail>, reasonable_inference: Strings, constructed_continuity: Strings,
        unknown: Strings,
    };

    GroundedDetail { detail: Filled, source_ids: NonEmpty };

    HumanModel {
        human_model_version: ModelVersion, identity: Identity, life_story: LifeStory, present_life: PresentLife,
        professional_model: Profession, worldview: Worldview, values: Values, cognition: Cognition,
        emotional_model: Emotions, communication: Communication, contradictions: NonEmpty<Contradiction>,
        blind_spots: Strings, knowledge_boundaries: Knowledge, design_behavior: DesignBehavior,
        relationships_with_council: Strings, persistent_project_memory: Memory<Recollection>,
        current_state: CurrentState,
    };

    Identity {
        name: String, age: Whole<18>, home_region: String, occupation: String, previous_occupations: Strings,
        education: Strings,
    };

    LifeStory {
        childhood_context: String, adolescence: String, education_path: String, career_path: String,
        family_and_relationships: String, caregiving_context: String, formative_events: Strings,
        major_successes: Strings, major_failures: Strings, turning_points: Strings,
    };

    PresentLife {
        household: String, financial_orientation: String, routines: Strings, responsibilities: Strings,
        hobbies: Strings, communities: Strings, interests: Strings, current_pressures: Strings, aspirations: Strings,
    };

    Profession {
        expertise: Strings, workflows: Strings, vocabulary: Strings, tools: Strings,
        accumulated_pattern_recognition: Strings, incentives: Strings, constraints: Strings, frustrations: Strings,
        professional_values: Strings,
    };

    Worldview {
        people: String, institutions: String, technology: String, authority: String, expertise: String,
        markets: String, creativity: String, risk: String, fairness: String, progress: String, uncertainty: String,
    };

    Values { primary: Strings, secondary: Strings, values_in_tension: Strings };

    Cognition {
        first_notices: Strings, attention_bias: Strings, reasoning_style: String, analogy_style: String,
        decision_style: String, ambiguity_tolerance: String, novelty_seeking: String, skepticism: String,
        risk_tolerance: String, social_orientation: String, systems_orientation: String,
    };

    Emotions {
        energizers: Strings, irritants: Strings, anxieties: Strings, pride: Strings, sensitivities: Strings,
        humor: String,
    };

    Communication {
        vocabulary: Strings, sentence_style: String, disagreement_style: String, persuasion_style: String,
        question_style: String, humor_style: String, typical_verbosity: String,
    };

    Contradiction { belief: String, behavior: String, source_of_tension: String };

    Knowledge {
        strong: Strings, moderate: Strings, personal_experience: Strings, weak: Strings, outside_expertise: Strings,
    };

    DesignBehavior {
        divergence: String, convergence: String, prototyping: String, testing: String, evidence: String,
        conflict: String,
    };

    CurrentState {
        confidence: BTreeMap<String, Confidence>, concerns: Strings, intellectual_tensions: Strings,
        active_interests: Strings,
    };
}

/// An entry in a persona's memory. It is open, but for these fields.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Recollection {
    cycle: Whole<1>,
    statement: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    confidence: Optional<Confidence>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    evidence_ids: Optional<Strings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    changed_because: Optional<Strings>,
    #[serde(flatten)]
    more: BTreeMap<String, serde_json::Value>,
}

impl Shape for RealityPacket {}

impl Shape for Persona {
    fn conflicts(&self) -> Vec<Problem> {
        let is_plain =
            |value: &Json| matches!(value, Json::Text(_)) || matches!(value, Json::Literal(_) if !value.is_blank());
        let is_wrong = self.variation_dimensions.len() < 2 || !self.variation_dimensions.values().all(is_plain);
        let message = "it needs two or more keys, each with a string, a number or a boolean";
        Vec::from_iter(Problem::when(is_wrong, "variation_dimensions", message))
    }
}
