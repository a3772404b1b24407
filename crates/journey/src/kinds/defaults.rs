//! What `add` fills in when a field is left out, in words for the help.

use super::table::Kind;

impl Kind {
    /// The value that `add` gives `field` if the user does not, unless that is an empty one.
    pub fn default_of(self, field: &str) -> Option<&'static str> {
        Some(match (self, field) {
            (Self::ExternalPacket, "id") => "the one that its review set aside",
            (_, "id") | (Self::DisclosureReview, "sanitized_packet_id") => "the next",
            (Self::Evidence, "status") => "active, or unvalidated for the provenance ASSUMPTION or UNKNOWN",
            (Self::Assumption, "status") => "OPEN_HIGH_RISK for a HIGH risk, else OPEN_LOW_RISK",
            (_, "status") => return self.row().starts_as,
            (Self::Insight, "provenance") => {
                "RESEARCH_SUPPORTED_INFERENCE if it cites evidence from people or research, else DESIGN_COUNCIL"
            }
            (Self::Experiment, "hypothesis_status") => "inconclusive, unless the status is complete",
            (Self::Experiment, "recommended_next_mode") => "TEST, unless the status is complete",
            (Self::Experiment, "completed_at") => "now, if the status is complete",
            (Self::DisclosureReview, "original_sha256") => "the hash of the study as it is filed",
            (Self::ExternalPacket, "internal_study_id") => "the study of its review",
            (Self::ExternalPacket, "approval_status") => "DRAFT",
            _ => return None,
        })
    }
}
