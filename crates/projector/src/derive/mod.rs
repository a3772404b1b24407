//! The facts that follow from the graph.

mod build_order;
mod buildable;
mod observations;
mod orphans;
mod unmapped;

use std::collections::BTreeMap;

pub(crate) use self::build_order::{build_order, cycle_findings};
pub(crate) use self::buildable::{next_buildable, startable};
pub(crate) use self::observations::summarise;
pub(crate) use self::orphans::orphans;
pub(crate) use self::unmapped::unmapped_dependencies;
use crate::graph::Topology;
use crate::model::{Entity, Modifier};

/// Linked entities, and the same by position.
pub(crate) struct Linkage<'a> {
    pub(crate) entities: &'a [Entity],
    pub(crate) topology: Topology,
}

pub(crate) fn by_status(entities: &[Entity]) -> BTreeMap<String, usize> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for entity in entities.iter().filter(|entity| entity.kind.has_progress()) {
        for word in [entity.status.as_str()].into_iter().chain(entity.modifier.map(Modifier::as_str)) {
            *counts.entry(word).or_default() += 1;
        }
    }
    counts.into_iter().map(|(word, count)| (word.to_owned(), count)).collect()
}
