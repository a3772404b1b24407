//! What still has to happen before what. Each entity is two moments, and each edge says "waits for":
//!
//! ```text
//! end of X ──▶ start of X ──▶ end of each unfinished need of X
//!    │             └────────▶ start of X's parent, whose needs are X's too
//!    └──▶ end of each child of X
//! ```
//!
//! So containment adds edges only in proportion to the entities. So does a bundle of needs, which has one moment for
//! the end of all its members.

use std::cell::LazyCell;
use std::collections::HashSet;

use petgraph::graph::{DiGraph, NodeIndex};

use super::lineage::{Beneath, Lineage};
use super::{Direction, List, Topology, tarjan};
use crate::model::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Moment {
    Start(usize),
    End(usize),
    /// The end of all the members of a bundle. The number is its place.
    EndOfAll(usize),
}

impl Moment {
    pub(crate) fn entity(self) -> Option<usize> {
        match self {
            Self::Start(entity) | Self::End(entity) => Some(entity),
            Self::EndOfAll(_) => None,
        }
    }

    /// The entity that it is the end of.
    pub(crate) fn ended(self) -> Option<usize> {
        if let Self::End(entity) = self { Some(entity) } else { None }
    }

    /// Its place in a table with two for each entity, and then one for each bundle.
    pub(crate) fn place(self) -> usize {
        match self {
            Self::Start(entity) => 2 * entity,
            Self::End(entity) => 2 * entity + 1,
            Self::EndOfAll(place) => place,
        }
    }
}

pub(crate) struct Waits {
    graph: DiGraph<(), ()>,
    entity_count: usize,
}

impl Waits {
    pub(crate) fn new(topology: &Topology) -> Self {
        let mut graph = DiGraph::new();
        for _ in 0..2 * topology.len() + topology.bundles().len() {
            graph.add_node(());
        }
        let mut wait =
            |from: Moment, to: Moment| _ = graph.add_edge(NodeIndex::new(from.place()), NodeIndex::new(to.place()), ());
        let is_open = |entity: usize| !topology.node(entity).is_finished();
        // A need of a component is a need of each capability, whatever the component says of itself.
        let is_awaited = |entity: usize| topology.with_children(entity).any(is_open);
        let awaited: Vec<bool> = (0..topology.len()).map(is_awaited).collect();
        let mut is_epic = vec![false; topology.len()];
        for child in 0..topology.len() {
            for parent in topology.holders(child) {
                is_epic[parent] = topology.node(parent).kind == Kind::Task;
                if !topology.node(child).independent {
                    wait(Moment::Start(child), Moment::Start(parent));
                }
                if is_open(child) && awaited[parent] {
                    wait(Moment::End(parent), Moment::End(child));
                }
            }
        }

        // An epic that waits for its own child must not hold that child back, so only its end waits.
        let lineage = LazyCell::new(|| Lineage::new(topology));
        let waiter = |entity: usize, need: usize| match is_epic[entity] && lineage.descends(need, entity) {
            true => Moment::End(entity),
            false => Moment::Start(entity),
        };
        for entity in (0..topology.len()).filter(|entity| awaited[*entity]) {
            if is_open(entity) {
                wait(Moment::End(entity), Moment::Start(entity));
            }
            for need in topology.listed(entity, List::Needs).filter(|need| awaited[*need]) {
                wait(waiter(entity, need), Moment::End(need));
            }
        }
        for (bundle, place) in topology.bundles().iter().zip(2 * topology.len()..) {
            let needs: Vec<usize> = bundle.to.iter().filter(|need| awaited[*need]).collect();
            if bundle.list() != List::Needs || needs.is_empty() {
                continue;
            }
            let all = Moment::EndOfAll(place);
            needs.iter().for_each(|need| wait(all, Moment::End(*need)));
            let beneath = LazyCell::new(|| lineage.among(needs.clone()));
            for entity in bundle.from.iter().filter(|entity| awaited[*entity]) {
                match if is_epic[entity] { beneath(entity) } else { Beneath::None } {
                    Beneath::None => wait(Moment::Start(entity), all),
                    Beneath::All => wait(Moment::End(entity), all),
                    Beneath::Some => needs.iter().for_each(|need| wait(waiter(entity, *need), Moment::End(*need))),
                }
            }
        }
        Self { graph, entity_count: topology.len() }
    }

    /// The number of moments.
    pub(crate) fn len(&self) -> usize {
        self.graph.node_count()
    }

    fn moment(&self, node: NodeIndex) -> Moment {
        match node.index() {
            place if place >= 2 * self.entity_count => Moment::EndOfAll(place),
            place if place.is_multiple_of(2) => Moment::Start(place / 2),
            place => Moment::End(place / 2),
        }
    }

    /// The moments of entities that `moment` waits for, in their order, and that are new to `seen`.
    pub(crate) fn newly_awaited(&self, moment: Moment, seen: &mut HashSet<Moment>) -> Vec<Moment> {
        let (mut found, mut pending) = (Vec::new(), vec![moment]);
        while let Some(moment) = pending.pop() {
            for next in self.next_to(moment, Direction::Outgoing).into_iter().filter(|next| seen.insert(*next)) {
                if next.entity().is_some() { found.push(next) } else { pending.push(next) }
            }
        }
        found.sort_unstable_by_key(|moment| moment.place());
        found
    }

    /// What `moment` waits for, or what waits for it, in the order of the entities.
    pub(crate) fn next_to(&self, moment: Moment, direction: Direction) -> Vec<Moment> {
        let mut next: Vec<Moment> = self
            .graph
            .neighbors_directed(NodeIndex::new(moment.place()), direction)
            .map(|it| self.moment(it))
            .collect();
        next.sort_unstable_by_key(|moment| moment.place());
        next.dedup();
        next
    }

    /// For each moment, the places of those that it waits for.
    pub(crate) fn outgoing(&self) -> Vec<Vec<usize>> {
        let awaited = |node| self.next_to(self.moment(node), Direction::Outgoing).into_iter().map(Moment::place);
        self.graph.node_indices().map(|node| awaited(node).collect()).collect()
    }

    /// The moments in groups that wait for each other, each group after those that it waits for.
    pub(crate) fn groups(&self) -> Vec<Vec<Moment>> {
        let group = |mut nodes: Vec<NodeIndex>| {
            nodes.sort_unstable();
            nodes.into_iter().map(|node| self.moment(node)).collect()
        };
        tarjan::components(&self.graph).into_iter().map(group).collect()
    }

    /// For each moment, the lowest `priority` among its entity and all whose end waits for it.
    pub(crate) fn best_priorities(&self, priority: impl Fn(usize) -> Option<u8>) -> Vec<u8> {
        let mut best = vec![u8::MAX; self.len()];
        for group in self.groups().into_iter().rev() {
            let own = group.iter().filter_map(|moment| priority(moment.ended()?));
            let waiting = group.iter().flat_map(|moment| self.next_to(*moment, Direction::Incoming));
            let lowest = own.chain(waiting.map(|moment| best[moment.place()])).min().unwrap_or(u8::MAX);
            group.iter().for_each(|moment| best[moment.place()] = lowest);
        }
        best
    }

    /// For each entity, whether something keeps it from starting, or has to end before it can.
    pub(crate) fn held(&self, topology: &Topology) -> Vec<bool> {
        let awaits_an_end =
            |moment| self.next_to(moment, Direction::Outgoing).iter().any(|it| !matches!(it, Moment::Start(_)));
        let is_cause =
            |entity: &usize| topology.node(*entity).has_unresolved_need || awaits_an_end(Moment::Start(*entity));
        let (mut is_held, mut pending) =
            (vec![false; topology.len()], Vec::from_iter((0..topology.len()).filter(is_cause)));
        while let Some(entity) = pending.pop() {
            if !std::mem::replace(&mut is_held[entity], true) {
                let children = self.next_to(Moment::Start(entity), Direction::Incoming).into_iter();
                pending.extend(children.filter(|it| matches!(it, Moment::Start(_))).filter_map(Moment::entity));
            }
        }
        is_held.into_iter().zip(0..).map(|(is_held, entity)| is_held || awaits_an_end(Moment::End(entity))).collect()
    }
}
