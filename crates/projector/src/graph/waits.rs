//! What still has to happen before what. Each entity is two moments, and each edge says "waits for":
//!
//! ```text
//! end of X ──▶ start of X ──▶ end of each unfinished need of X
//!    │             └────────▶ start of X's parent, whose needs are X's too
//!    └──▶ end of each child of X
//! ```
//!
//! So containment adds edges only in proportion to the entities.

use std::collections::HashSet;

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Direction, List, Topology, tarjan};
use crate::model::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Moment {
    Start(usize),
    End(usize),
}

impl Moment {
    pub(crate) fn entity(self) -> usize {
        let (Self::Start(entity) | Self::End(entity)) = self;
        entity
    }

    /// Its place in a table with two for each entity.
    pub(crate) fn place(self) -> usize {
        2 * self.entity() + usize::from(matches!(self, Self::End(_)))
    }

    fn at(node: NodeIndex) -> Self {
        if node.index().is_multiple_of(2) { Self::Start(node.index() / 2) } else { Self::End(node.index() / 2) }
    }
}

pub(crate) struct Waits(DiGraph<(), ()>);

impl Waits {
    pub(crate) fn new(topology: &Topology) -> Self {
        let mut graph = DiGraph::new();
        (0..2 * topology.len()).for_each(|_| _ = graph.add_node(()));
        let mut wait =
            |from: Moment, to: Moment| _ = graph.add_edge(NodeIndex::new(from.place()), NodeIndex::new(to.place()), ());
        let is_open = |entity: usize| !topology.node(entity).is_finished();
        // A need of a component is a need of each capability, whatever the component says of itself.
        let is_awaited = |entity: usize| topology.with_children(entity).any(is_open);
        let awaited: Vec<bool> = (0..topology.len()).map(is_awaited).collect();
        let mut is_parent = vec![false; topology.len()];
        for child in 0..topology.len() {
            for parent in topology.holders(child) {
                is_parent[parent] = true;
                wait(Moment::Start(child), Moment::Start(parent));
                if is_open(child) && awaited[parent] {
                    wait(Moment::End(parent), Moment::End(child));
                }
            }
        }
        for node in topology.nodes().filter(|node| awaited[node.position]) {
            let entity = node.position;
            if is_open(entity) {
                wait(Moment::End(entity), Moment::Start(entity));
            }
            for need in topology.listed(entity, List::Needs).filter(|need| awaited[*need]) {
                // An epic that waits for its own child must not hold that child back.
                let is_own = node.kind == Kind::Task && is_parent[entity] && descends(topology, need, entity);
                wait(if is_own { Moment::End(entity) } else { Moment::Start(entity) }, Moment::End(need));
            }
        }
        Self(graph)
    }

    /// What `moment` waits for, or what waits for it, in the order of the entities.
    pub(crate) fn next_to(&self, moment: Moment, direction: Direction) -> Vec<Moment> {
        let mut next: Vec<Moment> =
            self.0.neighbors_directed(NodeIndex::new(moment.place()), direction).map(Moment::at).collect();
        next.sort_unstable_by_key(|moment| moment.place());
        next.dedup();
        next
    }

    /// The moments in groups that wait for each other, each group after those that it waits for.
    pub(crate) fn groups(&self) -> Vec<Vec<Moment>> {
        let group = |mut nodes: Vec<NodeIndex>| {
            nodes.sort_unstable();
            nodes.into_iter().map(Moment::at).collect()
        };
        tarjan::components(&self.0).into_iter().map(group).collect()
    }

    /// For each moment, the lowest `priority` among its entity and all whose end waits for it.
    pub(crate) fn best_priorities(&self, priority: impl Fn(usize) -> Option<u8>) -> Vec<u8> {
        let mut best = vec![u8::MAX; self.0.node_count()];
        for group in self.groups().into_iter().rev() {
            let own = group.iter().filter(|it| matches!(it, Moment::End(_))).filter_map(|it| priority(it.entity()));
            let waiting = group.iter().flat_map(|moment| self.next_to(*moment, Direction::Incoming));
            let lowest = own.chain(waiting.map(|moment| best[moment.place()])).min().unwrap_or(u8::MAX);
            group.iter().for_each(|moment| best[moment.place()] = lowest);
        }
        best
    }

    /// For each entity, whether something keeps it from starting, or has to end before it can.
    pub(crate) fn held(&self, topology: &Topology) -> Vec<bool> {
        let awaits_an_end =
            |moment| self.next_to(moment, Direction::Outgoing).iter().any(|it| matches!(it, Moment::End(_)));
        let is_cause = |entity: &usize| topology.node(*entity).is_stranded || awaits_an_end(Moment::Start(*entity));
        let (mut is_held, mut pending) =
            (vec![false; topology.len()], Vec::from_iter((0..topology.len()).filter(is_cause)));
        while let Some(entity) = pending.pop() {
            if !std::mem::replace(&mut is_held[entity], true) {
                let children = self.next_to(Moment::Start(entity), Direction::Incoming).into_iter();
                pending.extend(children.filter(|it| matches!(it, Moment::Start(_))).map(Moment::entity));
            }
        }
        is_held.into_iter().zip(0..).map(|(is_held, entity)| is_held || awaits_an_end(Moment::End(entity))).collect()
    }
}

fn descends(topology: &Topology, task: usize, ancestor: usize) -> bool {
    let (mut seen, mut pending) = (HashSet::new(), vec![task]);
    while let Some(task) = pending.pop().filter(|_| !seen.contains(&ancestor)) {
        pending.extend(topology.holders(task).filter(|parent| seen.insert(*parent)));
    }
    seen.contains(&ancestor)
}
