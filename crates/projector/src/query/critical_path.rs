//! The longest chain of unfinished work, and what can be done side by side.

use schemars::JsonSchema;
use serde::Serialize;

use super::why::{Cause, Causes};
use crate::graph::{Direction, Moment};
use crate::model::{Kind, Modifier, Uri};
use crate::{Node, View};

/// The unfinished work, in order.
#[derive(Debug, Serialize, JsonSchema)]
pub struct CriticalPath {
    /// The longest chain in which each waits for the one before. A cycle in it is listed whole.
    pub critical_path: Vec<Uri>,
    /// Its length.
    pub length: usize,
    /// All in one wave can run in parallel once the earlier waves are done. The first can start now.
    pub waves: Vec<Vec<Uri>>,
    /// What is in no wave: it is blocked, in a cycle or has an unresolved need, or waits for such.
    pub stalled: Vec<Uri>,
}

/// The longest chain of work that ends with a group of moments.
#[derive(Clone, Copy, Default)]
struct Chain {
    length: usize,
    /// The group before that one on the chain.
    after: Option<usize>,
    is_stalled: bool,
}

pub(super) fn critical_path(view: &View) -> CriticalPath {
    let (topology, causes) = (view.topology(), Causes::of(view));
    let awaited = |moment| causes.waits.next_to(moment, Direction::Outgoing);
    let is_wanted = |node: &Node<'_>| {
        node.is_work
            && !node.is_finished()
            && node.withheld.is_none()
            && !matches!(node.modifier, Some(Modifier::Skipped | Modifier::Retired))
    };
    let mut is_due = vec![false; causes.waits.len()];
    let mut pending: Vec<Moment> = topology.nodes().filter(is_wanted).map(|node| Moment::End(node.position)).collect();
    while let Some(moment) = pending.pop() {
        if !std::mem::replace(&mut is_due[moment.place()], true) {
            pending.extend(awaited(moment));
        }
    }
    // A component is done by doing its capabilities, and is no step of its own while any is left.
    // A phase or a feature never is one.
    let is_step = |entity: &usize| {
        let node = topology.node(*entity);
        !node.is_finished()
            && (node.is_work || node.kind != Kind::Task)
            && topology.children(*entity).all(|it| topology.node(it).is_finished())
    };
    let steps =
        |group: &[Moment]| -> Vec<usize> { group.iter().filter_map(|moment| moment.ended()).filter(is_step).collect() };
    let stalls = |moment: &Moment| match *moment {
        Moment::Start(entity) => topology.node(entity).has_unresolved_need,
        Moment::End(entity) => causes.cause(topology.node(entity)).is_some_and(Cause::is_stuck),
        Moment::EndOfAll(_) => false,
    };

    let groups: Vec<&Vec<Moment>> =
        causes.groups.iter().filter(|group| group.iter().any(|it| is_due[it.place()])).collect();
    let (mut group_of, mut chains) = (vec![usize::MAX; is_due.len()], Vec::<Chain>::new());
    let (mut waves, mut stalled) = (Vec::<Vec<usize>>::new(), Vec::new());
    for (number, group) in groups.iter().enumerate() {
        let mut chain = Chain { is_stalled: group.iter().any(stalls), ..Chain::default() };
        let earlier = group.iter().flat_map(|moment| awaited(*moment)).map(|moment| group_of[moment.place()]);
        for (before, its) in earlier.filter_map(|before| Some((before, chains.get(before)?))) {
            chain.is_stalled |= its.is_stalled;
            if its.length > chain.length {
                chain.length = its.length;
                chain.after = Some(before);
            }
        }
        let own = steps(group);
        if chain.is_stalled {
            stalled.extend(&own);
        } else if !own.is_empty() {
            waves.resize_with(waves.len().max(chain.length + 1), Vec::new);
            waves[chain.length].extend(&own);
        }
        group.iter().for_each(|moment| group_of[moment.place()] = number);
        chains.push(Chain { length: chain.length + own.len(), ..chain });
    }

    let last = (0..chains.len())
        .min_by_key(|at| (std::cmp::Reverse(chains[*at].length), groups[*at].first().map(|it| it.place())));
    let longest: Vec<usize> = std::iter::successors(last, |at| chains[*at].after).collect();
    let critical_path = topology.uris(longest.into_iter().rev().flat_map(|at| steps(groups[at])));
    let sorted = |mut entities: Vec<usize>| {
        entities.sort_unstable();
        topology.uris(entities)
    };
    CriticalPath {
        length: critical_path.len(),
        critical_path,
        waves: waves.into_iter().map(sorted).collect(),
        stalled: sorted(stalled),
    }
}
