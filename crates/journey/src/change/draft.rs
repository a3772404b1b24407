//! Turns the fields that a user gave into a complete record.

use project_state_base::Result;
use serde::{Serialize, Serializer};

use super::checks::{refusal, require};
use super::edit::Edit;
use crate::catalog::Catalog;
use crate::json::{Json, Object, object};
use crate::kinds::{Kind, Outline};
use crate::rules;
use crate::shape::Problem;

/// The fields of a record, as JSON and as flags. The flags come second.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    /// The JSON object from standard input.
    pub fields: Object,
    /// Field names with their values as text; a list's name is repeated.
    pub flags: Vec<(String, String)>,
}

impl Serialize for Draft {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let flags: Vec<_> = self.flags.iter().map(|(name, text)| (name.as_str(), Json::of(text))).collect();
        serializer.collect_map(self.fields.iter().chain(flags.iter().map(|(name, text)| (*name, text))))
    }
}

impl Draft {
    /// The fields, each with its type and spelled as the format spells it, and the flags that are not of their type.
    pub(super) fn fields(&self, outline: &Outline) -> (Object, Vec<Problem>) {
        let (mut given, mut problems) = (self.fields.clone(), Vec::new());
        outline.respell_members(&mut given);
        for (name, text) in &self.flags {
            if let Err(problem) = outline.apply_flag(&mut given, name, text) {
                // Kept as text, so that the field is not reported as missing too.
                given.set(&problem.path, text);
                problems.push(problem);
            }
        }
        (given, problems)
    }
}

impl Edit {
    /// The id that a packet must have: the one that its review set aside.
    pub(super) fn reserved_id(&self, kind: Kind, record: &Object) -> Option<String> {
        let review = record.text("disclosure_review_id").filter(|_| kind == Kind::ExternalPacket)?;
        Some(Catalog::of(&self.state).get(Kind::DisclosureReview, review)?.record.text("sanitized_packet_id")?.into())
    }

    /// Fills in what follows from the rest of a new record, and gives the other ids that it took.
    pub(super) fn fill_defaults(&mut self, kind: Kind, id: &str, record: &mut Object) -> Result<Vec<String>> {
        let is = |field, words: &[&str]| {
            record.text(field).is_some_and(|it| words.iter().any(|word| it.eq_ignore_ascii_case(word)))
        };
        let (null, none) = (None::<()>, [(); 0]);
        let mut taken = Vec::new();
        let defaults = match kind {
            Kind::Evidence => object! {
                status: if is("provenance", &["ASSUMPTION", "UNKNOWN"]) { "unvalidated" } else { "active" },
                scope: null, study_id: null, participant_id: null, excerpt: null, consent_allows_quote: null,
                created_at: self.now, relations: none,
            },
            Kind::Assumption => object! {
                status: if is("risk", &["HIGH"]) { "OPEN_HIGH_RISK" } else { "OPEN_LOW_RISK" },
                experiment_ids: none, owner: null, resolution_note: null,
            },
            Kind::Insight if self.cites_research(record) => object! { provenance: "RESEARCH_SUPPORTED_INFERENCE" },
            Kind::Insight => object! { provenance: "DESIGN_COUNCIL" },
            // The format requires a verdict even of an experiment that has not run.
            Kind::Experiment if is("status", &["complete"]) => object! { completed_at: self.now },
            Kind::Experiment => object! { hypothesis_status: "inconclusive", recommended_next_mode: "TEST" },
            Kind::DisclosureReview => {
                let packet = self.allocate_id(Kind::ExternalPacket, record.get("sanitized_packet_id"))?;
                taken.push(packet.clone());
                object! { sanitized_packet_id: packet }.with("original_sha256", &self.reviewed_hash(record)?)
            }
            Kind::ExternalPacket => {
                let catalog = Catalog::of(&self.state);
                let review =
                    catalog.find_a(Kind::DisclosureReview, record.text("disclosure_review_id").unwrap_or_default());
                let review = review.map_err(|_| {
                    let next_step = "file the review with `project-state journey add disclosure-review`, then name it";
                    refusal("a packet needs the `disclosure_review_id` of a filed review", next_step)
                })?;
                object! { internal_study_id: review.record.get("study_id"), approval_status: "DRAFT" }
            }
            _ => Object::default(),
        };
        defaults.iter().for_each(|(field, value)| record.set_default(field, value));
        name_parent(record.get_mut("participant_source").filter(|_| !kind.is_open()), "study_id", id);
        if let Some(Json::List(responses)) = record.get_mut("responses").filter(|_| kind == Kind::CouncilRound) {
            responses.iter_mut().for_each(|response| name_parent(Some(response), "round_id", id));
        }
        Ok(taken)
    }

    /// Whether any of an insight's evidence stands, and comes from people or research.
    fn cites_research(&self, insight: &Object) -> bool {
        let cited = insight.get("evidence_ids").map_or(&[][..], Json::items);
        let evidence = rules::standing_evidence(&Catalog::of(&self.state));
        let mut research = evidence.iter().filter(|it| it.provenance.is_research());
        research.any(|it| cited.iter().any(|id| id.as_text() == Some(&*it.id)))
    }

    /// The hash of the study as it is now, which is what a review must be of.
    fn reviewed_hash(&self, review: &Object) -> Result<String> {
        let catalog = Catalog::of(&self.state);
        let study = catalog.get(Kind::InternalStudy, review.text("study_id").unwrap_or_default()).ok_or_else(|| {
            let next_step = "file the study with `project-state journey add internal-study`, then name it";
            refusal("a review needs the `study_id` of a filed internal study", next_step)
        })?;
        let hash = study.record.digest()?.to_string();
        require(
            review.text("original_sha256").is_none_or(|given| given == hash),
            "`original_sha256` is not the hash of the study as it is filed",
            "review the study as it is now; leave the field out to have it filled in",
        )?;
        Ok(hash)
    }
}

fn name_parent(block: Option<&mut Json>, field: &str, id: &str) {
    if let Some(Json::Object(block)) = block {
        block.set_default(field, id);
    }
}
