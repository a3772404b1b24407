//! The entity graph with containment applied, and the walks over it. No walk recurses.
//!
//! A capability has its component's edges, and an edge to a component is an edge to each of its
//! capabilities. Written out, one edge between two components of 1,000 capabilities would be a
//! million. So each such component gets two hub nodes instead, which walks pass straight through:
//!
//! ```text
//! component, capabilities ──▶ outward hub ──▶ inward hub ──▶ component, capabilities
//! ```
//!
//! A bundle of edges is one more hub, between those two.

mod dependants;
mod edges;
mod lineage;
mod neighbourhood;
mod node;
mod numbers;
mod tarjan;
mod topology;
mod waits;

pub(crate) use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};

pub(crate) use self::dependants::{dependants, impact_graph};
pub(crate) use self::edges::List;
pub(crate) use self::neighbourhood::{neighbourhood, pack_members};
pub use self::node::Node;
pub(crate) use self::numbers::Numbers;
pub(crate) use self::topology::Topology;
pub(crate) use self::waits::{Moment, Waits};

/// The most hubs that an edge between two entities passes through.
const HUBS_IN_A_ROW: usize = 3;

/// Nodes are the entities, then the inward hubs, then the bundles, then the outward hubs.
pub(crate) struct Graph {
    nodes: DiGraph<(), ()>,
    entity_count: usize,
}

/// An entity that a walk reached.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Step {
    pub(crate) entity: usize,
    /// The entity that it was reached from; none for a start.
    pub(crate) via: Option<usize>,
    pub(crate) distance: u32,
}

/// One entity that is in no cycle, or all the members of one cycle.
pub(crate) struct Group {
    /// Sorted.
    pub(crate) entities: Vec<usize>,
    pub(crate) is_cycle: bool,
    hubs: Vec<usize>,
}

impl Graph {
    /// Edges run from each entity to those in its `forward` lists, and to it from those in its
    /// `backward` lists.
    pub(crate) fn new(topology: &Topology, forward: &[List], backward: &[List]) -> Self {
        let mut nodes = DiGraph::new();
        let mut source: Vec<NodeIndex> = (0..topology.len()).map(|_| nodes.add_node(())).collect();
        let mut target = source.clone();
        let parents: Vec<usize> = (0..topology.len()).filter(|entity| topology.has_children(*entity)).collect();
        parents.iter().for_each(|parent| target[*parent] = nodes.add_node(()));
        let bundles = topology.bundles().iter().filter(|bundle| forward.contains(&bundle.list()));
        let bundles: Vec<_> = bundles.map(|bundle| (bundle, nodes.add_node(()))).collect();
        parents.iter().for_each(|parent| source[*parent] = nodes.add_node(()));
        for (bundle, hub) in bundles {
            nodes.extend_with_edges(bundle.from.iter().map(|owner| (source[owner], hub)));
            nodes.extend_with_edges(bundle.to.iter().map(|member| (hub, target[member])));
        }
        for &parent in &parents {
            for member in topology.with_children(parent).map(NodeIndex::new) {
                nodes.add_edge(member, source[parent], ());
                nodes.add_edge(target[parent], member, ());
            }
        }
        for entity in 0..topology.len() {
            for other in forward.iter().flat_map(|list| topology.listed(entity, *list)) {
                nodes.add_edge(source[entity], target[other], ());
            }
            for other in backward.iter().flat_map(|list| topology.listed(entity, *list)) {
                nodes.add_edge(source[other], target[entity], ());
            }
        }
        Self { nodes, entity_count: topology.len() }
    }

    /// The graph of what each entity needs.
    pub(crate) fn of_needs(topology: &Topology) -> Self {
        Self::new(topology, &[List::Needs], &[])
    }

    /// Breadth first from `starts`, going on only from the steps that `expands` accepts.
    pub(crate) fn walk(
        &self,
        starts: impl IntoIterator<Item = usize>,
        directions: &[Direction],
        expands: impl Fn(&Step) -> bool,
    ) -> Vec<Step> {
        let mut is_reached = vec![false; self.entity_count];
        let mut reach = |entity: usize| !std::mem::replace(&mut is_reached[entity], true);
        let mut is_passed = vec![[false; 2]; self.nodes.node_count()];
        let starts = starts.into_iter().filter(|entity| reach(*entity));
        let mut steps: Vec<Step> = starts.map(|entity| Step { entity, via: None, distance: 0 }).collect();

        let mut pending = Vec::new();
        for next in 0.. {
            let Some(&from) = steps.get(next) else { break };
            if !expands(&from) {
                continue;
            }
            let first_new = steps.len();
            for &direction in directions {
                pending.push(from.entity);
                while let Some(node) = pending.pop() {
                    for node in self.neighbours(node, direction) {
                        if node >= self.entity_count {
                            let was_passed = std::mem::replace(&mut is_passed[node][direction.index()], true);
                            pending.extend((!was_passed).then_some(node));
                        } else if reach(node) {
                            steps.push(Step { entity: node, via: Some(from.entity), distance: from.distance + 1 });
                        }
                    }
                }
            }
            steps[first_new..].sort_unstable_by_key(|step| step.entity);
        }
        steps
    }

    /// Every entity in its group, each group after those that it has an edge to.
    pub(crate) fn groups(&self) -> Vec<Group> {
        let group = |members: Vec<NodeIndex>| {
            let is_cycle = members.len() > 1 || members.iter().any(|node| self.nodes.contains_edge(*node, *node));
            let mut entities: Vec<usize> = members.into_iter().map(NodeIndex::index).collect();
            entities.sort_unstable();
            let hubs = entities.split_off(entities.partition_point(|node| *node < self.entity_count));
            Group { entities, is_cycle, hubs }
        };
        tarjan::components(&self.nodes).into_iter().map(group).collect()
    }

    /// Gives each group a number, worked out from the highest number among its neighbours in
    /// `direction` (0 without any). Those neighbours are always numbered first.
    pub(crate) fn rank(&self, groups: &[Group], direction: Direction, mut rank: impl FnMut(&Group, u32) -> u32) {
        let mut ranks = vec![0; self.nodes.node_count()];
        let highest = |node: usize, ranks: &[u32]| self.neighbours(node, direction).map(|n| ranks[n]).max();
        let mut visit = |group: &Group| {
            if !group.entities.is_empty() {
                let beyond = group.entities.iter().chain(&group.hubs).filter_map(|node| highest(*node, &ranks)).max();
                let own = rank(group, beyond.unwrap_or(0));
                group.entities.iter().for_each(|entity| ranks[*entity] = own);
            }
            // Several times, because inside a cycle one hub can lead to another.
            for &hub in std::iter::repeat_n(&group.hubs, HUBS_IN_A_ROW).flatten() {
                ranks[hub] = highest(hub, &ranks).unwrap_or(0);
            }
        };
        match direction {
            Direction::Outgoing => groups.iter().for_each(&mut visit),
            Direction::Incoming => groups.iter().rev().for_each(&mut visit),
        }
    }

    /// For each entity, whether it has an edge to an entity that `matches`.
    pub(crate) fn leads_to(&self, matches: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut is_match: Vec<bool> = (0..self.entity_count).map(matches).collect();
        let leads = |node, is_match: &[bool]| self.neighbours(node, Direction::Outgoing).any(|next| is_match[next]);
        for hub in self.entity_count..self.nodes.node_count() {
            is_match.push(leads(hub, &is_match));
        }
        (0..self.entity_count).map(|entity| leads(entity, &is_match)).collect()
    }

    /// For each entity and then each hub, the nodes that have an edge to it.
    pub(crate) fn incoming(&self) -> Vec<Vec<usize>> {
        (0..self.nodes.node_count()).map(|node| self.neighbours(node, Direction::Incoming).collect()).collect()
    }

    fn neighbours(&self, node: usize, direction: Direction) -> impl Iterator<Item = usize> {
        self.nodes.neighbors_directed(NodeIndex::new(node), direction).map(NodeIndex::index)
    }
}
