//! The entities around one: the members of its focus pack, and of its picture.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Direction, Graph, List, Step, Topology};
use crate::model::Kind;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Selected {
    pub(crate) entity: usize,
    pub(crate) is_whole: bool,
}

/// The members, `focus` first, then branch by branch so that neighbours stay next to each other.
pub(crate) fn pack_members(topology: &Topology, focus: usize, depth: u32) -> Vec<Selected> {
    let graph = Graph::new(
        topology,
        &[List::Needs, List::Calls, List::Tokens, List::Parents, List::TestsWith],
        &[List::Flows, List::Visuals],
    );
    // A flow or a token touches so much that walking through one would bring in everything.
    let touches_too_much = |step: &Step| matches!(topology.node(step.entity).kind, Kind::Flow | Kind::Token);
    let expands = |step: &Step| step.distance < depth && (step.entity == focus || !touches_too_much(step));
    let steps = graph.walk(topology.with_children(focus), &[Direction::Outgoing, Direction::Incoming], expands);

    let mut members: Vec<Selected> = Vec::new();
    let mut places: HashMap<usize, usize> = HashMap::new();
    // A bundle of tokens may be met first for a summary, and again for a whole member.
    let (mut passed_for_summary, mut passed_for_whole) = (HashSet::new(), HashSet::new());
    for step in branch_by_branch(&steps) {
        let is_whole = step.entity == focus || step.distance < depth;
        let passed = if is_whole { &mut passed_for_whole } else { &mut passed_for_summary };
        for entity in topology.with_parent(step.entity).chain(topology.targets(step.entity, List::Tokens, passed)) {
            let place = *places.entry(entity).or_insert_with(|| {
                members.push(Selected { entity, is_whole: false });
                members.len() - 1
            });
            members[place].is_whole |= is_whole;
        }
    }
    members
}

/// The entities that a pack of `focus` would hold.
pub(crate) fn neighbourhood(topology: &Topology, focus: usize, depth: u32) -> impl Iterator<Item = usize> {
    pack_members(topology, focus, depth).into_iter().map(|member| member.entity)
}

/// The walk's tree in depth-first order.
fn branch_by_branch(steps: &[Step]) -> Vec<Step> {
    let mut branches: BTreeMap<Option<usize>, Vec<Step>> = BTreeMap::new();
    for step in steps.iter().rev() {
        branches.entry(step.via).or_default().push(*step);
    }
    let mut pending = branches.remove(&None).unwrap_or_default();
    let mut ordered = Vec::with_capacity(steps.len());
    while let Some(step) = pending.pop() {
        ordered.push(step);
        pending.extend(branches.remove(&Some(step.entity)).unwrap_or_default());
    }
    ordered
}
