//! From the words in a decision record that may be ids to the entities that they name.

use foldhash::HashMap;

use crate::model::{DecisionRecord, Entity, Kind, Uri};

/// A word such as `FER-12` or `007-fares` counts if exactly one entity has that id.
pub(super) fn link(declared: Vec<(DecisionRecord, Vec<String>)>, entities: &[Entity]) -> Vec<DecisionRecord> {
    let mut by_id = HashMap::<String, Option<&Uri>>::default();
    for entity in entities.iter().filter(|_| !declared.is_empty()) {
        let body = entity.uri.body();
        let id = if entity.kind == Kind::Task { body.split_once('/').map_or(body, |(_, id)| id) } else { body };
        by_id.entry(id.to_lowercase()).and_modify(|uri| *uri = None).or_insert(Some(&entity.uri));
    }
    let link = |(mut record, words): (DecisionRecord, Vec<String>)| {
        record.about.extend(words.iter().filter_map(|word| *by_id.get(&word.to_lowercase())?).map(Uri::to_string));
        record.about.sort();
        record.about.dedup();
        record
    };
    declared.into_iter().map(link).collect()
}
