//! The one rule for what can be worked on now, and in which order.

use std::cmp::Reverse;

use super::Linkage;
use crate::graph::{Direction, Graph, Group, Moment, Topology, Waits};
use crate::model::{Buildable, DeferredWork, Kind, Modifier};

/// What has no priority ranks with a tracker's middle one.
const USUAL_PRIORITY: u8 = 2;

/// The work that can start, most urgent first; and the work that only a date holds back.
pub(crate) fn next_buildable(
    linkage: &Linkage<'_>,
    needs: &Graph,
    groups: &[Group],
) -> (Vec<Buildable>, Vec<DeferredWork>) {
    let topology = &linkage.topology;
    let is_open = |position: usize| !topology.node(position).is_finished();
    let priority = |position: usize| linkage.entities[position].priority.unwrap_or(USUAL_PRIORITY);
    // Only tasks have priorities and parents that hold them, so other projects are spared this graph.
    let waits = topology.nodes().any(|node| node.kind == Kind::Task).then(|| Waits::new(topology));
    let urgency = waits.as_ref().map(|waits| waits.best_priorities(|it| is_open(it).then(|| priority(it))));

    let is_offered = can_start(topology, needs, waits.as_ref());
    let mut offered = Vec::new();
    // A group's rank is the longest chain of unfinished entities that starts with it.
    needs.rank(groups, Direction::Incoming, |group, waiting_chain| {
        if let [position] = group.entities[..]
            && !group.is_cycle
            && is_offered(position)
        {
            let urgency = urgency.as_ref().map(|urgency| urgency[Moment::End(position).place()]);
            offered.push((
                urgency,
                &linkage.entities[position].rank,
                Reverse(waiting_chain),
                priority(position),
                position,
            ));
        }
        let unfinished = group.entities.iter().filter(|member| is_open(**member)).count() as u32;
        if unfinished == 0 { 0 } else { unfinished + waiting_chain }
    });
    offered.sort_unstable();

    let mut buildable = Vec::new();
    let mut deferred = Vec::new();
    for (rank, (_, _, Reverse(waiting_chain), _, position)) in offered.into_iter().enumerate() {
        let entity = &linkage.entities[position];
        let row =
            Buildable { uri: entity.uri.clone(), title: entity.title.clone(), status: entity.status, waiting_chain };
        match entity.deferred_until {
            Some(until) => deferred.push(DeferredWork { row, until, rank }),
            None => buildable.push(row),
        }
    }
    (buildable, deferred)
}

/// Tells of each entity whether it is work that nothing but a date holds back.
fn can_start<'a>(topology: &'a Topology, needs: &Graph, waits: Option<&Waits>) -> impl Fn(usize) -> bool + use<'a> {
    let is_waiting = needs.leads_to(|position| !topology.node(position).is_finished());
    let is_held = waits.map(|waits| waits.held(topology));
    move |position| {
        let node = topology.node(position);
        let is_held_task = node.kind == Kind::Task && is_held.as_ref().is_some_and(|is_held| is_held[position]);
        let is_stopped = node.modifier.is_some_and(Modifier::stops_work) && node.deferred_until.is_none();
        node.is_work
            && !node.is_finished()
            && !is_stopped
            && node.withheld.is_none()
            && !is_waiting[position]
            && topology.with_parent(position).all(|holder| !topology.node(holder).has_unresolved_need)
            && !is_held_task
    }
}

/// The positions of the work that could start now in `topology`, in no order of urgency.
pub(crate) fn startable(topology: &Topology) -> Vec<usize> {
    let is_offered = can_start(topology, &Graph::of_needs(topology), Some(&Waits::new(topology)));
    (0..topology.len()).filter(|it| is_offered(*it) && topology.node(*it).deferred_until.is_none()).collect()
}
