//! One row for each kind of record.

use super::row::Location::{Document, Files, Folders};
use super::row::{Form, Row, closed, in_session, open, row};
use crate::shape::{artifact, inquiry, learning, persona, session};

/// Declares [`Kind`] from its rows.
macro_rules! kinds {
    ($($kind:ident = $name:literal => $row:expr,)+) => {
        /// A kind of record.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ::serde::Serialize, ::schemars::JsonSchema)]
        #[allow(missing_docs, reason = "each variant is its name")]
        pub enum Kind {
            $(#[serde(rename = $name)] $kind),+
        }

        impl $crate::shape::Vocabulary for Kind {
            const ALL: &[Self] = &[$(Self::$kind),+];
        }

        impl Kind {
            /// Its name on the command line.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$kind => $name),+
                }
            }

            pub(crate) fn row(self) -> Row {
                match self {
                    $(Self::$kind => const { $row }),+
                }
            }
        }
    };
}

kinds! {
    Stakeholder = "stakeholder" => open("SH", "stakeholders", &["role", "stake"]),
    Evidence = "evidence" => closed::<learning::Evidence>("E", Document("evidence"), &["claim"])
        .retires_as("withdrawn")
        .adjustable(&["status", "confidence", "evidence_strength", "consent_allows_quote"]),
    Assumption = "assumption" => closed::<learning::Assumption>("A", Document("assumptions"), &["statement"])
        .adjustable(&["status", "risk", "importance", "owner"]),
    Unknown = "unknown" => open("UNK", "unknowns", &["question", "assumption_ids"]),
    Observation = "observation" => open("OBS", "observations", &["statement", "evidence_ids", "participant_id"]),
    Need = "need" => open("N", "needs", &["statement", "evidence_ids"]),
    Insight = "insight" => closed::<learning::Insight>("I", Document("insights"), &["statement"]).starts_as("active"),
    Pov = "pov" => closed::<learning::Pov>("POV", Document("povs"), &["user", "need", "insight"])
        .starts_as("active")
        .retires_as("retired")
        .adjustable(&["status", "heuristic_score", "frame_type"]),
    Hmw = "hmw" => open("HMW", "hmw_questions", &["question", "pov_id"]),
    Idea = "idea" => closed::<learning::Idea>("IDEA", Document("ideas"), &["statement"])
        .starts_as("active")
        .retires_as("retired")
        .adjustable(&["status", "territory", "cluster_id", "is_outlier"]),
    Cluster = "cluster" => open("CL", "concept_clusters", &["label", "idea_ids"]),
    Outlier = "outlier" => row("", Document("outliers"), Form::Text, &[]).adjustable(&[]),
    SelectedConcept = "selected-concept" => open("SEL", "selected_concepts", &["idea_id", "rationale"]),
    Prototype = "prototype" => closed::<learning::Prototype>("PROTO", Document("prototypes"), &["concept"])
        .starts_as("planned")
        .retires_as("retired"),
    Experiment = "experiment" =>
        closed::<learning::Experiment>("EXP", Document("experiments"), &["prototype_id", "hypothesis_status"])
            .starts_as("planned")
            .retires_as("cancelled")
            .adjustable(&["status", "hypothesis_status", "recommended_next_mode"]),
    Study = "study" => closed::<inquiry::Study>("STUDY", Document("inquiry_studies"), &["title"])
        .starts_as("draft")
        .retires_as("archived")
        .adjustable(&[
            "status", "solution_blackout", "concept_reveal", "public_token", "participant_source", "research_session",
            "project_exposure", "conflict_policy",
        ]),
    RealityPacket = "reality-packet" =>
        closed::<persona::RealityPacket>("RP", Document("reality_packets"), &["role"]).adjustable(&["grounding_level"]),
    Persona = "persona" =>
        closed::<persona::Persona>("SP", Document("synthetic_personas"), &["participant_type", "reality_packet_id"])
            .adjustable(&[]),
    Participant = "participant" =>
        closed::<inquiry::Participant>("P", Document("participants"), &["participant_type", "consent_status"])
            .starts_as("invited")
            .retires_as("stopped")
            .adjustable(&["status", "consent_status", "consent_version", "verification_status"]),
    RealityCheck = "reality-check" =>
        closed::<inquiry::RealityCheck>("RC", Document("reality_checks"), &["expected_pattern", "outcome"])
            .adjustable(&["outcome", "next_mode"]),
    Decision = "decision" => open("DEC", "decisions", &["decision", "rationale", "evidence_ids", "minority_report_id"]),
    MinorityReport = "minority-report" => open("MR", "minority_reports", &["position", "member_id", "decision_id"]),
    Artifact = "artifact" => closed::<artifact::Artifact>("VA", Document("visual_artifacts"), &["artifact_type"])
        .written_by("record-artifact"),
    Session = "session" => closed::<session::Session>("PS", Document("participation_sessions"), &["activity", "mode"])
        .written_by("participate-start"),
    DesignDebt = "design-debt" =>
        closed::<learning::Debt>("DD", Document("design_debt"), &["unresolved_claim"]).starts_as("open"),
    EvidenceDebt = "evidence-debt" =>
        closed::<learning::Debt>("ED", Document("evidence_debt"), &["unresolved_claim"]).starts_as("open"),
    Prompt = "prompt" => in_session("UP", "prompts", &["prompt"]).written_by("participate-prompt"),
    Contribution = "contribution" => in_session("UC", "contributions", &["content"]).written_by("participate-add"),
    Guidance = "guidance" => in_session("UG", "guidance_checkpoints", &["response"]).written_by("participate-guide"),
    Adaptation = "adaptation" => in_session("UA", "adaptations", &["to", "reason"]).written_by("participate-mode"),
    InternalStudy = "internal-study" =>
        closed::<inquiry::InternalStudy>("STUDY", Files("inquiry/internal-studies"), &["title"])
            .starts_as("DRAFT")
            .retires_as("CLOSED")
            .adjustable(&["status", "participant_source", "research_session", "project_exposure", "conflict_policy"]),
    DisclosureReview = "disclosure-review" =>
        closed::<inquiry::DisclosureReview>("DR", Files("inquiry/disclosure-reviews"), &["study_id", "exposure_level"])
            .adjustable(&["requires_user_decision"]),
    ExternalPacket = "external-packet" =>
        closed::<inquiry::ExternalPacket>("ESP", Files("inquiry/external-packets"), &["internal_study_id", "approval_status"])
            .adjustable(&["approval_status"]),
    CouncilRound = "council-round" =>
        closed::<inquiry::CouncilRound>("CR", Folders("council-rounds"), &["task", "selected_members"]).adjustable(&[]),
}
