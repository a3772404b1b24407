//! Evidence, assumptions, insights, ideas, prototypes, experiments and debts.

use std::collections::BTreeSet;

use super::values::{
    AssumptionId, Confidence, Distinct, EvidenceId, ExperimentId, Filled, IdeaId, InsightId, NonEmpty,
    NonEmptyDistinct, ParticipantIdOrEmpty, PovId, PrototypeId, Stamp, Strings, Whole,
};
use super::{Shape, shapes, words};

words! { "SCREAMING_SNAKE_CASE":
    /// Where a piece of evidence comes from.
    Provenance {
        ObservedHumanBehavior, HumanInterview, AuthoritativeResearch, ResearchSupportedInference, UserProvided,
        SyntheticUser, SyntheticPractitioner, SyntheticExpert, DesignCouncil, Assumption, Unknown,
    }
    /// Where an assumption stands in the burn-down.
    AssumptionStatus { OpenHighRisk, OpenLowRisk, Testing, Resolved, Falsified }
    /// An assumption's risk or importance.
    Level { Low, Medium, High }
    InsightProvenance { ResearchSupportedInference, DesignCouncil }
    Territory { Expected, Adjacent, Behavioral, Systemic, Radical }
    Origin { User, Facilitator, DesignCouncil, SyntheticInquiry, HumanEvidence }
    ModeAfterTest { Empathize, Define, Ideate, Prototype, Test, Build }
}

words! { "snake_case":
    EvidenceStatus { Unvalidated, Active, Superseded, Contradicted, Withdrawn }
    RelationType { Supports, Contradicts, Tests, Transforms, DerivedFrom }
    InsightStatus { Candidate, Active, Superseded, Contradicted }
    PovStatus { Candidate, Active, Superseded, Retired }
    FrameType { Obvious, Behavioral, Systems, Counterintuitive, Other }
    IdeaStatus { Active, Selected, Outlier, Retired }
    PrototypeType {
        Paper, Storyboard, Roleplay, ClickableMock, FakeDoor, LandingPage, Concierge, WizardOfOz, ManualWorkflow,
        SpreadsheetSimulation, EmailSimulation, SmsSimulation, CodedSpike, PhysicalMock, ServiceRehearsal,
        ExperiencePrototype, TechnicalProof,
    }
    PrototypeStatus { Planned, Building, ReadyToTest, Tested, Retired }
    HypothesisStatus { Supported, Weakened, Falsified, Inconclusive }
    ExperimentStatus { Planned, Running, Complete, Cancelled }
    DebtStatus { Open, Mitigated, Resolved, Accepted }
}

shapes! {
    Evidence {
        id: EvidenceId,
        claim: Filled,
        provenance: Provenance,
        confidence: Confidence,
        evidence_strength: Whole<0, 5>,
        status: EvidenceStatus,
        source_refs: Distinct,
    } optional {
        scope: Option<String>,
        study_id: Option<String>,
        participant_id: Option<ParticipantIdOrEmpty>,
        excerpt: Option<String>,
        consent_allows_quote: Option<bool>,
        created_at: Stamp,
        relations: Vec<Relation>,
    };

    Relation { r#type: RelationType, target_id: String };

    Assumption {
        id: AssumptionId,
        statement: Filled,
        status: AssumptionStatus,
        risk: Level,
        importance: Level,
        evidence_ids: Distinct<EvidenceId>,
        created_at: Stamp,
    } optional {
        experiment_ids: Distinct,
        owner: Option<String>,
        updated_at: Stamp,
        resolution_note: Option<String>,
    };

    Insight {
        id: InsightId,
        statement: Filled,
        evidence_ids: NonEmptyDistinct,
        provenance: InsightProvenance,
        status: InsightStatus,
        created_at: Stamp,
    } optional {
        pattern_or_tension: String,
        opportunity: String,
        superseded_by: Option<String>,
    };

    /// A point of view: who needs what, and why.
    Pov {
        id: PovId,
        user: Filled,
        need: Filled,
        insight: Filled,
        evidence_ids: Distinct,
        status: PovStatus,
        created_at: Stamp,
    } optional {
        statement: String,
        unknowns: Strings,
        frame_type: FrameType,
        heuristic_score: Option<Whole<0, 30>>,
        superseded_by: Option<String>,
        changed_because: Strings,
        superseded_at: Option<Stamp>,
    };

    Idea {
        id: IdeaId,
        statement: Filled,
        territory: Territory,
        origin: Origin,
        status: IdeaStatus,
        created_at: Stamp,
    } optional {
        mechanism: Option<String>,
        source_round_id: Option<String>,
        cluster_id: Option<String>,
        is_outlier: bool,
    };

    Prototype {
        id: PrototypeId,
        concept: Filled,
        hypothesis: Filled,
        critical_assumption_id: AssumptionId,
        question: Filled,
        prototype_type: PrototypeType,
        minimum_fidelity: Filled,
        participants_or_context: Strings,
        success_signal: Filled,
        failure_signal: Filled,
        what_not_to_build: NonEmpty,
        expected_learning: Filled,
        status: PrototypeStatus,
    } optional {
        inconclusive_signal: Option<String>,
        stop_condition: Option<String>,
        created_at: Stamp,
    };

    Experiment {
        id: ExperimentId,
        prototype_id: PrototypeId,
        hypothesis_status: HypothesisStatus,
        behavior_observed: Strings,
        new_evidence_ids: Strings,
        new_unknowns: Strings,
        surprises: Strings,
        new_insight_ids: Strings,
        assumptions_changed: Strings,
        recommended_next_mode: ModeAfterTest,
        status: ExperimentStatus,
    } optional {
        limitations: Strings,
        created_at: Stamp,
        completed_at: Option<Stamp>,
    };

    /// A decision that was taken on a claim that nobody has tested.
    Debt {
        id: String,
        decision: String,
        unresolved_claim: String,
        consequence: String,
        mitigation: String,
        status: DebtStatus,
        created_at: Stamp,
    } optional {
        review_trigger: Option<String>,
    };
}

impl Shape for Evidence {}
impl Shape for Assumption {}
impl Shape for Insight {}
impl Shape for Pov {}
impl Shape for Idea {}
impl Shape for Prototype {}
impl Shape for Experiment {}
impl Shape for Debt {}

impl Provenance {
    pub(crate) fn is_human(self) -> bool {
        matches!(self, Self::ObservedHumanBehavior | Self::HumanInterview)
    }

    pub(crate) fn is_research(self) -> bool {
        self.is_human() || matches!(self, Self::AuthoritativeResearch | Self::ResearchSupportedInference)
    }

    pub(crate) fn is_synthetic(self) -> bool {
        matches!(self, Self::SyntheticUser | Self::SyntheticPractitioner | Self::SyntheticExpert)
    }
}

impl Evidence {
    /// How many different people the human evidence among `all` comes from.
    pub(crate) fn people_in(all: &[Self]) -> usize {
        BTreeSet::from_iter(all.iter().filter(|it| it.provenance.is_human()).filter_map(Self::participant)).len()
    }

    pub(crate) fn participant(&self) -> Option<&str> {
        self.participant_id.given().map(|id| &**id).filter(|id| !id.is_empty())
    }
}

impl Assumption {
    /// Whether it is a high risk that is open, or whose test has not ended.
    pub(crate) fn is_unsettled_high_risk(&self) -> bool {
        self.status == AssumptionStatus::OpenHighRisk
            || self.status == AssumptionStatus::Testing && self.risk == Level::High
    }

    /// The evidence and the experiments that it links to.
    pub(crate) fn linked_ids(&self) -> impl Iterator<Item = &str> {
        let experiments = self.experiment_ids.iter().flat_map(|ids| ids.iter().map(String::as_str));
        self.evidence_ids.iter().map(|id| &**id).chain(experiments)
    }
}

impl AssumptionStatus {
    pub(crate) fn is_settled(self) -> bool {
        matches!(self, Self::Resolved | Self::Falsified)
    }
}
