//! Research with people: studies, who takes part, and what may be shown to them.

use super::common::{Member, Version};
use super::learning::Territory;
use super::values::{
    Always, Chars, Confidence, Distinct, EvidenceId, Filled, NonEmpty, NonEmptyDistinct, PacketId, ParticipantId,
    RealityCheckId, ReviewId, RoundId, Sha256, Stamp, Strings, StudyId, Url, Whole,
};
use super::{Problem, Shape, shapes, words};
use crate::json::Object;

words! { "SCREAMING_SNAKE_CASE":
    StudyType { Synthetic, Human, Mixed, Analogous, RealityCheck }
    IdPrefix { #[serde(rename = "P-")] Participant }
    Provider { Synthetic, BringYourOwn, Exchange }
    ProviderStatus { Ready, NeedsHosting, NotConfigured, Unavailable, FutureFeature }
    Grounding { Fast, Researched, Deep }
    SessionType { HumanPulse, QualitativeInterview, PrototypeTest, ConceptReaction, ExpertReview, CoCreation }
    ExposureLevel {
        #[serde(rename = "LEVEL_0_PROBLEM_ONLY")] ProblemOnly,
        #[serde(rename = "LEVEL_1_ABSTRACTED_CONCEPT")] AbstractedConcept,
        #[serde(rename = "LEVEL_2_PROTOTYPE_BLIND")] PrototypeBlind,
        #[serde(rename = "LEVEL_3_CONFIDENTIAL")] Confidential,
    }
    Reveal { NotPlanned, PlannedLater, Active, Complete }
    Controls { NotApplicable, NotImplemented, ExternalControlRequired }
    ConflictMode { None, Standard, Strict }
    ParticipantType { Human, SyntheticUser, SyntheticPractitioner, SyntheticExpert }
    Verification { SelfReported, Verified, ProfessionallyVerified, CredentialVerified }
    ModeAfterCheck { Empathize, Define, Ideate, Prototype, Test }
    InternalStatus { Draft, ReadyForDisclosureReview, ExternalPacketApproved, Active, Closed }
    Approval { Draft, RequiresUserDecision, ApprovedForExternalUse }
    Recommendation { Remove, Generalize, Retain, RequiresUserDecision }
    Category {
        SponsorIdentity, ProjectCodename, Pricing, Solution, TechnicalIp, BusinessStrategy, CustomerIdentity,
        ConfidentialTerminology, CompetitorReference, DocumentMetadata, PersonalData, Secret, ResearchNecessary,
    }
    Exposure { None, Low, Moderate, High }
    OverallExposure { Low, Moderate, High }
}

words! { "snake_case":
    StudyStatus { Draft, Ready, Active, Closed, Archived }
    ConsentStatus { NotRequiredSynthetic, Pending, Consented, Declined, Withdrawn }
    ParticipantStatus { Invited, Active, Stopped, Complete, Deleted }
    CheckOutcome { Supported, Contradicted, Transformed, Inconclusive }
}

shapes! {
    Study {
        id: StudyId,
        title: Filled,
        study_type: StudyType,
        research_goal: Filled,
        topics_to_cover: NonEmpty,
        covered_topics: Strings,
        emerging_threads: Strings,
        adaptive_follow_up_priorities: Strings,
        solution_blackout: bool,
        concept_reveal: Object,
        stop_conditions: NonEmpty,
        privacy_configuration: Object,
        consent: Consent,
        participant_id_prefix: IdPrefix,
        status: StudyStatus,
        created_at: Stamp,
    } optional {
        updated_at: Stamp,
        public_token: Option<Chars<24>>,
        internal_study_ref: Option<StudyId>,
        external_packet_ids: Distinct<PacketId>,
        participant_source: ParticipantSource,
        research_session: ResearchSession,
        project_exposure: ProjectExposure,
        conflict_policy: ConflictPolicy,
    };

    Consent {
        version: String, ai_disclosure: Filled, purpose: Filled, duration_minutes: Whole<1>, data_collected: Strings,
        reviewers: String, deidentified_quotes: bool, may_stop: Always<true>, retention: String, contact: String,
    };

    ParticipantSource {
        provider: Provider, provider_version: Version, status: ProviderStatus, study_id: StudyId,
        configuration: ProviderSettings, next_action: Filled,
    } optional { capabilities: Distinct, limitations: Distinct };

    ProviderSettings {} optional {
        target_count: Whole<1, 100>, grounding_level: Grounding, invite_url: Option<Url>,
        exchange_connector: Option<String>,
    };

    ResearchSession { r#type: SessionType } optional { duration_minutes: Whole<1, 240>, purpose: Filled };

    ProjectExposure {
        level: ExposureLevel, solution_blackout: bool, concept_reveal_status: Reveal, rationale: Filled,
    } optional { confidentiality_controls_status: Controls };

    ConflictPolicy {
        mode: ConflictMode, enabled: bool, strict_mode: bool, legal_screening_claimed: Always<false>,
        excluded_companies: Distinct<Filled>, excluded_industries: Distinct<Filled>, excluded_roles: Distinct<Filled>,
        excluded_relationships: Distinct<Filled>,
    };

    Participant {
        id: ParticipantId,
        study_id: StudyId,
        participant_type: ParticipantType,
        consent_status: ConsentStatus,
        status: ParticipantStatus,
        created_at: Stamp,
    } optional {
        participant_source: Provider,
        verification_status: Verification,
        participant_profile_ref: Option<String>,
        synthetic_persona_id: Option<String>,
        consent_version: Option<String>,
    };

    /// What people said, set against what a simulation expected.
    RealityCheck {
        id: RealityCheckId,
        synthetic_hypothesis_id: EvidenceId,
        expected_pattern: String,
        human_evidence_needed: NonEmpty,
        strategy: NonEmpty,
        human_evidence_ids: Vec<EvidenceId>,
        comparison: String,
        outcome: CheckOutcome,
        frame_before: String,
        frame_after: String,
        assumptions_changed: Strings,
        next_mode: ModeAfterCheck,
        created_at: Stamp,
    };

    /// A study with all that participants must not see.
    InternalStudy {
        id: StudyId,
        title: Filled,
        research_goal: Filled,
        topics_to_cover: NonEmpty,
        participant_source: ParticipantSource,
        research_session: ResearchSession,
        project_exposure: ProjectExposure,
        conflict_policy: ConflictPolicy,
        internal_context: InternalContext,
        external_candidate: Object,
        consent_boundary: ConsentBoundary,
        status: InternalStatus,
        created_at: Stamp,
    } optional {
        sensitive_terms: Distinct<Chars<2>>,
        external_packet_ids: Distinct<PacketId>,
    };

    InternalContext {} optional {
        full_challenge: Option<String>, proposed_solution: Option<String>, company_context: Option<String>,
        strategic_rationale: Option<String>, hypotheses: Strings, assumptions: Strings,
    };

    ConsentBoundary {
        project_owner_method_learning_opt_in: bool,
        participant_content_consent_required: Always<true>,
        owner_opt_in_grants_participant_consent: Always<false>,
    } optional { participant_consent_version: Option<String> };

    /// What participants are shown of an internal study.
    ExternalPacket {
        id: PacketId,
        internal_study_id: StudyId,
        disclosure_review_id: ReviewId,
        generated_at: Stamp,
        participant_source: Provider,
        research_session_type: SessionType,
        project_exposure_level: ExposureLevel,
        solution_blackout: bool,
        participant_facing: ParticipantFacing,
        omitted_categories: Distinct,
        consent_version: Filled,
        approval_status: Approval,
    };

    ParticipantFacing {
        purpose: Filled, context: Filled, topics: NonEmpty, duration_minutes: Whole<1, 240>,
        ai_interviewer_disclosure: Filled, stop_notice: Filled,
    } optional { prototype_reference: Option<String> };

    /// What was kept out of a packet, and why.
    DisclosureReview {
        id: ReviewId,
        study_id: StudyId,
        sanitized_packet_id: PacketId,
        reviewed_at: Stamp,
        exposure_level: ExposureLevel,
        original_sha256: Sha256,
        original_mutated: Always<false>,
        findings: Vec<ReviewFinding>,
        ip_exposure_assessment: ExposureAssessment,
        requires_user_decision: bool,
        disclaimer: Chars<20>,
    };

    ReviewFinding { path: String, category: Category, recommendation: Recommendation, reason: Filled };

    ExposureAssessment {
        sponsor_identity_exposure: Exposure, solution_exposure: Exposure, technical_ip_exposure: Exposure,
        commercial_strategy_exposure: Exposure, competitor_inference_risk: Exposure,
        participant_conflict_risk: Exposure, overall: OverallExposure, legal_guarantee: Always<false>,
        disclaimer: Chars<20>,
    };

    /// What a council was asked, and what each member answered.
    CouncilRound {
        id: RoundId,
        task: Filled,
        selected_members: NonEmptyDistinct<Member>,
        responses: Vec<CouncilResponse>,
        created_at: Stamp,
    } optional {
        evidence_ids: Distinct,
        assumption_ids: Distinct,
        constraints: Strings,
        summary: String,
    };

    CouncilResponse {
        round_id: RoundId, member_id: Member, position: Filled, ideas: Vec<CouncilIdea>, concerns: Strings,
        questions: Strings, unknowns: Strings, surprise: String, knowledge_boundary: String, confidence: Confidence,
    };

    CouncilIdea { idea: Filled, territory: Territory };
}

impl Shape for Participant {}
impl Shape for RealityCheck {}
impl Shape for DisclosureReview {}

impl Shape for Study {
    fn conflicts(&self) -> Vec<Problem> {
        let source = self.participant_source.iter().flat_map(ParticipantSource::conflict);
        source.chain(self.conflict_policy.iter().flat_map(ConflictPolicy::conflict)).collect()
    }
}

impl Shape for InternalStudy {
    fn conflicts(&self) -> Vec<Problem> {
        self.participant_source.conflict().into_iter().chain(self.conflict_policy.conflict()).collect()
    }
}

impl Shape for ExternalPacket {
    fn conflicts(&self) -> Vec<Problem> {
        let reveals = !self.solution_blackout || self.participant_facing.prototype_reference.given().is_some();
        let is_wrong = reveals && self.project_exposure_level == ExposureLevel::ProblemOnly;
        let message = "level 0 needs `solution_blackout`, and no `prototype_reference`";
        Vec::from_iter(Problem::when(is_wrong, "project_exposure_level", message))
    }
}

impl Shape for CouncilRound {
    fn conflicts(&self) -> Vec<Problem> {
        let conflict = |(index, response): (usize, &CouncilResponse)| {
            let answered = self.responses[..index].iter().any(|earlier| earlier.member_id == response.member_id);
            let is_stray = answered || !self.selected_members.contains(&response.member_id);
            Problem::when(is_stray, "member_id", "only selected members answer, and each once")
                .or(Problem::when(response.round_id != self.id, "round_id", "it names another round"))
                .map(|problem| problem.under(&format!("responses[{index}]")))
        };
        self.responses.iter().enumerate().filter_map(conflict).collect()
    }
}

impl ParticipantSource {
    fn conflict(&self) -> Option<Problem> {
        let is_wrong = match self.provider {
            Provider::Synthetic => self.status != ProviderStatus::Ready,
            Provider::Exchange => matches!(self.status, ProviderStatus::Ready | ProviderStatus::NeedsHosting),
            Provider::BringYourOwn => false,
        };
        Problem::when(is_wrong, "participant_source.status", "SYNTHETIC is always READY, and EXCHANGE is not open yet")
    }
}

impl ConflictPolicy {
    fn conflict(&self) -> Option<Problem> {
        let implied = (self.mode != ConflictMode::None, self.mode == ConflictMode::Strict);
        let message = "`enabled` is true except in NONE, and `strict_mode` only in STRICT";
        Problem::when((self.enabled, self.strict_mode) != implied, "conflict_policy.mode", message)
    }
}
