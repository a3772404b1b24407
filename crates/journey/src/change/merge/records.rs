//! Compares the records of two states.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::{Catalog, Entry};
use crate::json::Json;
use crate::kinds::Kind;
use crate::state::State;

pub(super) fn last_event(state: &State) -> Option<&Json> {
    state.events().last()
}

/// The record's id, or its place if it has none or an earlier record has that id.
pub(super) fn name(catalog: &Catalog<'_>, entry: Entry<'_>) -> String {
    let is_first = |id: &&str| catalog.get(entry.kind, id).is_some_and(|first| first.position == entry.position);
    entry.id.filter(is_first).map_or_else(|| entry.place(), String::from)
}

pub(super) fn by_name<'a>(catalog: &Catalog<'a>) -> BTreeMap<(Kind, String), Entry<'a>> {
    catalog.entries.iter().map(|&entry| ((entry.kind, name(catalog, entry)), entry)).collect()
}

/// The names that a revision gave out, in an order that replaying it keeps.
pub(super) fn introduced(before: &State, after: &State) -> Vec<(Kind, String)> {
    let (old, new) = (Catalog::of(before), Catalog::of(after));
    let mut known = BTreeSet::from_iter(old.entries.iter().flat_map(|&it| names(&old, it)).map(|(_, name)| name));
    let action = last_event(after).and_then(|event| event.text("action"));
    // An artifact's id is in its hashed files. A record that the other tool filed first shows when we update it.
    let can_be_new = |entry: &&Entry<'_>| match entry.kind {
        Kind::Artifact => false,
        kind => !kind.is_filed() || action == Some(&kind.action("ADDED")),
    };
    let given = new.entries.iter().filter(can_be_new).flat_map(|&entry| names(&new, entry));
    given.filter(|(_, name)| known.insert(name.clone())).collect()
}

/// A record's own name, and the id that a review sets aside for its packet.
fn names(catalog: &Catalog<'_>, entry: Entry<'_>) -> impl Iterator<Item = (Kind, String)> + use<> {
    let packet = entry.record.text("sanitized_packet_id").filter(|_| entry.kind == Kind::DisclosureReview);
    [(entry.kind, name(catalog, entry))].into_iter().chain(packet.map(|id| (Kind::ExternalPacket, id.to_owned())))
}

/// Something in `earlier` that no command of `later` can have changed as it is changed there.
///
/// Equal events do not prove a shared past: two branches that add a record in the same second write the same event.
pub(crate) fn unexplained_change(earlier: &State, later: &State) -> Option<String> {
    let mut named = BTreeSet::new();
    for event in later.events().iter().skip(earlier.events().len()) {
        event.each_text("", &mut |_, text| {
            named.insert(text);
        });
    }
    let (old, new) = (Catalog::of(earlier), Catalog::of(later));
    let new_records = by_name(&new);
    let is_explained = |key: &(Kind, String), was: &Entry<'_>| {
        let Some(is) = new_records.get(key) else { return false };
        let has_same_words = key.0.row().headline.first().is_none_or(|it| was.record.get(it) == is.record.get(it));
        was.record == is.record || has_same_words && named.contains(key.1.as_str())
    };
    let mut in_the_document = by_name(&old).into_iter().filter(|((kind, _), _)| kind.is_listed());
    let record = in_the_document.find(|(key, was)| !is_explained(key, was)).map(|((_, name), _)| name);

    let keeps_notes = |(member, lists): (&str, &Json)| {
        lists.members().all(|(list, notes)| {
            let now = later.document().at(&["council_memory", member, list]);
            now.is_some_and(|now| now.items().starts_with(notes.items()))
        })
    };
    let keeps_memory = earlier.document().get("council_memory").is_none_or(|it| it.members().all(keeps_notes));
    record.or((!keeps_memory).then(|| "`council_memory`".into()))
}
