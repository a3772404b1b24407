//! How far a change spreads.

use super::{Direction, Graph, List, Step, Topology};

/// The `changed` entities, all that needs or calls them, and the packages that test with any of those.
pub(crate) fn dependants(topology: &Topology, changed: impl IntoIterator<Item = usize>) -> Vec<Step> {
    let starts = changed.into_iter().flat_map(|entity| topology.with_children(entity));
    let mut steps = impact_graph(topology).walk(starts, &[Direction::Incoming], |_| true);
    let mut distances = vec![None; topology.len()];
    steps.iter().for_each(|step| distances[step.entity] = Some(step.distance));
    steps.extend((0..topology.len()).filter(|entity| distances[*entity].is_none()).filter_map(|entity| {
        let (distance, via) =
            topology.listed(entity, List::TestsWith).filter_map(|it| Some((distances[it]?, it))).min()?;
        Some(Step { entity, via: Some(via), distance: distance + 1 })
    }));
    steps
}

/// The edges that a change spreads against, however far.
pub(crate) fn impact_graph(topology: &Topology) -> Graph {
    Graph::new(topology, &[List::Needs, List::Calls], &[List::Flows])
}
