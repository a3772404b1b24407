//! Links must resolve.

use super::breach::Breach;
use crate::catalog::{Catalog, Entry};
use crate::ids;
use crate::kinds::{Kind, Location};

/// The kinds that a field may name; none means any.
fn targets(field: &str) -> &'static [Kind] {
    match field.strip_suffix('s').unwrap_or(field) {
        "evidence_id" | "new_evidence_id" | "human_evidence_id" | "synthetic_hypothesis_id" => &[Kind::Evidence],
        "assumption_id" | "critical_assumption_id" | "assumptions_changed" => &[Kind::Assumption],
        "insight_id" | "new_insight_id" => &[Kind::Insight],
        "pov_id" => &[Kind::Pov],
        "idea_id" => &[Kind::Idea],
        "cluster_id" => &[Kind::Cluster],
        "prototype_id" => &[Kind::Prototype],
        "experiment_id" => &[Kind::Experiment],
        "study_id" => &[Kind::Study, Kind::InternalStudy],
        "internal_study_id" | "internal_study_ref" => &[Kind::InternalStudy],
        "external_packet_id" => &[Kind::ExternalPacket],
        "disclosure_review_id" => &[Kind::DisclosureReview],
        "participant_id" => &[Kind::Participant],
        "reality_packet_id" => &[Kind::RealityPacket],
        "synthetic_persona_id" => &[Kind::Persona],
        "source_round_id" => &[Kind::CouncilRound],
        "decision_id" => &[Kind::Decision],
        "minority_report_id" => &[Kind::MinorityReport],
        _ => &[],
    }
}

/// Each link in a record, as its field and the id that it names.
pub(crate) fn links<'a>(entry: Entry<'a>) -> Vec<(&'a str, &'a str)> {
    // These name records that may not exist yet: a review's packet, and a session's round.
    const FORWARD_LINKS: [&str; 2] = ["sanitized_packet_id", "round_id"];
    let mut links = Vec::new();
    entry.record.each_text("", &mut |field, text| {
        let is_link = match field {
            "" => ids::split(text).is_some(),
            "id" | "artifact_id" => false,
            "target_id" | "superseded_by" => true,
            _ if FORWARD_LINKS.contains(&field) || !ids::is_id_key(field) => false,
            // Any other `…_id` may belong to another system, unless it looks like one of ours.
            _ => !targets(field).is_empty() || ids::split(text).is_some(),
        };
        // A study may have the id of the internal study that it names.
        let is_own_id = Some(text) == entry.id && field != "internal_study_ref";
        if is_link && !text.is_empty() && !is_own_id {
            links.push((field, text));
        }
    });
    links
}

/// The kinds that `field` may name in a record of the kind `from`.
pub(crate) fn linked_kinds(from: Kind, field: &str) -> &'static [Kind] {
    match (from, field) {
        (Kind::DisclosureReview, "study_id") => &[Kind::InternalStudy],
        _ => targets(field),
    }
}

/// The record that a link in a record of the kind `from` means. A study and an internal study may share an id.
pub(crate) fn link_target<'a>(catalog: &Catalog<'a>, from: Kind, (field, id): (&str, &str)) -> Option<Entry<'a>> {
    linked_kinds(from, field).iter().find_map(|kind| catalog.get(*kind, id)).or_else(|| catalog.find(id).ok())
}

pub(super) fn check(catalog: &Catalog<'_>, entry: Entry<'_>) -> Vec<Breach> {
    // A session's links are part of its shape.
    if entry.kind == Kind::Session || matches!(entry.kind.row().location, Location::Session(_)) {
        return Vec::new();
    }
    let dangling = |(field, id): (&str, &str)| {
        let wanted = targets(field);
        let resolves = catalog.with_id(id).any(|target| wanted.is_empty() || wanted.contains(&target.kind));
        let (noun, kind) = wanted.first().map_or(("record".into(), "KIND"), |kind| (kind.noun(), kind.as_str()));
        let subject = if field.is_empty() { "it".into() } else { format!("`{field}`") };
        Breach::when(
            !resolves,
            format!("{subject} names {id}, and the journey has no such {noun}"),
            &format!(
                "`project-state journey list {kind}` shows the ids; `journey add {kind} --help` says how to make one"
            ),
        )
    };
    links(entry).into_iter().filter_map(dangling).collect()
}
