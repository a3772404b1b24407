//! A packet must match its disclosure review, and must not use its internal study's sensitive terms.

use super::breach::Breach;
use crate::catalog::Catalog;
use crate::json::Json;
use crate::kinds::Kind;
use crate::shape::inquiry::{Approval, DisclosureReview, ExternalPacket, InternalStudy};

pub(super) fn check_review(catalog: &Catalog<'_>, review: &DisclosureReview) -> Option<Breach> {
    Breach::when(
        catalog.get(Kind::InternalStudy, &review.study_id).is_none(),
        format!("a review is of an internal study, and {} is not one", &*review.study_id),
        "file it with `project-state journey add internal-study`",
    )
}

pub(super) fn check_packet(catalog: &Catalog<'_>, packet: &ExternalPacket) -> Vec<Breach> {
    let review = catalog.read::<DisclosureReview>(Kind::DisclosureReview, &packet.disclosure_review_id);
    let study = catalog.read::<InternalStudy>(Kind::InternalStudy, &packet.internal_study_id);
    let mut shown = String::new();
    Json::of(&(&packet.participant_facing, &packet.omitted_categories, &packet.consent_version))
        .each_text("", &mut |_, text| shown += &format!("{}\n", text.to_lowercase()));
    let is_shown = |term: &str| {
        let stands_alone = |(start, found): (usize, &str)| {
            let neighbours = [shown[..start].chars().next_back(), shown[start + found.len()..].chars().next()];
            !neighbours.into_iter().flatten().any(|c| c.is_ascii_alphanumeric())
        };
        shown.match_indices(&term.to_lowercase()).any(stands_alone)
    };
    let terms = study.and_then(|study| study.sensitive_terms.0);
    let leak = terms.and_then(|terms| terms.iter().position(|term| is_shown(&term.0)));
    let breaches = [
        Breach::when(
            review
                .as_ref()
                .is_some_and(|it| it.sanitized_packet_id != packet.id || it.study_id != packet.internal_study_id),
            format!("{} reviews another packet or another study", &*packet.disclosure_review_id),
            "file a review for this packet first, with `project-state journey add disclosure-review`",
        ),
        Breach::when(
            review.as_ref().is_some_and(|it| it.exposure_level != packet.project_exposure_level),
            "the packet's exposure level is not the one that was reviewed",
            "use the review's level, or file a new review",
        ),
        Breach::when(
            packet.approval_status == Approval::ApprovedForExternalUse
                && review.is_some_and(|it| it.requires_user_decision),
            "the packet cannot be approved while its review waits for the user's decision",
            "once they have decided, update the review with --requires-user-decision false",
        ),
        leak.map(|index| Breach::new(format!("the packet uses the study's `sensitive_terms[{index}]`"), "reword it")),
    ];
    breaches.into_iter().flatten().collect()
}
