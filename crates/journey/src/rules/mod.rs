//! The contract's rules about records. A breach refuses our own write,
//! and is only a warning in what we read.

mod backing;
mod breach;
mod evidence;
mod inquiry;
mod links;
mod risk;
pub(crate) mod secrets;

pub(crate) use self::backing::backs;
use self::breach::Breach;
pub(crate) use self::evidence::{lacks_consent, standing_evidence};
pub(crate) use self::links::{link_target, linked_kinds, links};
pub(crate) use self::risk::{counted_assumptions, has_left_the_counts, risk_warnings};
use crate::catalog::{Catalog, Entry};
use crate::kinds::Kind;

/// The rules that `entry` breaks.
pub(crate) fn breaches(catalog: &Catalog<'_>, entry: Entry<'_>) -> Vec<Breach> {
    let own = match entry.kind {
        Kind::Evidence => entry.read().map(|it| evidence::check(catalog, entry, &it)),
        Kind::Observation => Some(Vec::from_iter(evidence::contribution_in(catalog, entry))),
        Kind::RealityCheck => entry.read().map(|it| evidence::check_reality(catalog, &it)),
        Kind::Assumption => entry.read().map(|it| Vec::from_iter(backing::check(catalog, &it))),
        Kind::DisclosureReview => entry.read().map(|it| Vec::from_iter(inquiry::check_review(catalog, &it))),
        Kind::ExternalPacket => entry.read().map(|it| inquiry::check_packet(catalog, &it)),
        _ => None,
    };
    own.into_iter().flatten().chain(links::check(catalog, entry)).collect()
}

/// Every breach in the journey, each with its record.
pub(crate) fn audit(catalog: &Catalog<'_>) -> Vec<String> {
    let of_entry = |&entry: &Entry<'_>| {
        let first = entry.id.and_then(|id| catalog.get(entry.kind, id));
        let repeat =
            first.filter(|first| first.position != entry.position).map(|_| "an earlier record has this id".into());
        let needs_shape_check = entry.kind.is_filed() && entry.record.get("id").is_some();
        let shape =
            needs_shape_check.then(|| entry.kind.check(entry.record)).into_iter().flatten().map(|it| it.to_string());
        let found = repeat.into_iter().chain(shape).chain(breaches(catalog, entry).into_iter().map(|it| it.message));
        found.map(|message| format!("{}: {message}", entry.handle())).collect::<Vec<_>>()
    };
    catalog.entries.iter().flat_map(of_entry).collect()
}
