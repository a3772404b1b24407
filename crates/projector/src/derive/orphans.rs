//! Code that no entry point reaches.

use std::collections::BTreeSet;

use project_state_base::{Digest, Result, canonical};

use super::Linkage;
use crate::graph::{Direction, Graph, List};
use crate::model::Orphan;

/// `visual_roots` are the targets of the screens' bindings, and the map's `visual_entry_points`.
pub(crate) fn orphans(linkage: &Linkage<'_>, visual_roots: &[usize]) -> Result<Vec<Orphan>> {
    let tagged = linkage
        .entities
        .iter()
        .enumerate()
        .filter(|(_, entity)| entity.entry_point.is_some())
        .map(|(position, _)| position);
    let roots: BTreeSet<usize> =
        tagged.chain(visual_roots.iter().copied()).flat_map(|at| linkage.topology.with_children(at)).collect();
    let root_set_hash = Digest::of(canonical::to_string(&linkage.topology.uris(roots.iter().copied()))?);
    let reason = if roots.is_empty() {
        "the project has no entry point and no bound interaction"
    } else {
        "not reachable from any entry point or bound interaction"
    };

    let mut is_reached = vec![false; linkage.topology.len()];
    for step in
        Graph::new(&linkage.topology, &[List::Needs, List::Calls], &[]).walk(roots, &[Direction::Outgoing], |_| true)
    {
        is_reached[step.entity] = true;
    }
    let unreached =
        linkage.topology.nodes().filter(|node| !is_reached[node.position] && node.is_work && node.is_code());
    Ok(unreached
        .map(|node| &linkage.entities[node.position])
        .map(|entity| Orphan {
            uri: entity.uri.clone(),
            title: entity.title.clone(),
            entity_uuid: entity.entity_uuid.clone(),
            reason: reason.into(),
            root_set_hash,
        })
        .collect())
}
