//! The shortest chain of edges from one entity to another.

use std::collections::{HashMap, HashSet, VecDeque};

use project_state_base::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Edge, Link, located};
use crate::graph::{List, Topology};
use crate::model::{EdgeKind, Uri};
use crate::{Node, View};

/// Whether, and by which edges, one entity depends on another.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Dependence {
    /// The entity that may depend.
    pub uri: Uri,
    /// Always true.
    #[schemars(extend("const" = true))]
    pub found: bool,
    /// The entity that it may depend on.
    pub to: Uri,
    /// Whether it does.
    pub depends: bool,
    /// A shortest chain from `uri` to `to`; empty if there is none.
    pub path: Vec<Edge>,
}

pub(in crate::query) fn dependence(view: &View, from: Node<'_>, to: Node<'_>) -> Result<Dependence> {
    let path = located(view, &shortest(view.topology(), from.position, to.position))?;
    Ok(Dependence { uri: from.uri(), found: true, to: to.uri(), depends: !path.is_empty(), path })
}

/// An entity, and whether it was reached from one of its own children. From there the way does not
/// lead down again, since siblings do not depend on each other.
type Stop = (usize, bool);

fn shortest(topology: &Topology, from: usize, to: usize) -> Vec<Link> {
    let mut downwards = HashMap::<usize, Vec<(EdgeKind, usize)>>::new();
    for entity in 0..topology.len() {
        let flows = topology.listed(entity, List::Flows).map(|flow| (flow, EdgeKind::PassesThrough));
        for (whole, kind) in flows.chain(topology.holders(entity).map(|parent| (parent, EdgeKind::Contains))) {
            downwards.entry(whole).or_default().push((kind, entity));
        }
    }
    let start = (from, false);
    let mut passed = HashSet::new();
    let (mut came_by, mut pending) = (HashMap::<Stop, (Stop, EdgeKind)>::new(), VecDeque::from([start]));
    while let Some(stop @ (entity, is_from_below)) = pending.pop_front() {
        let needs = topology.targets(entity, List::Needs, &mut passed);
        let edges = (needs.into_iter().map(|need| (EdgeKind::BlockedBy, need)))
            .chain(topology.listed(entity, List::Calls).map(|callee| (EdgeKind::Calls, callee)))
            // A dev-dependency matters to the package that has it, and not to that package's users.
            .chain(
                topology.listed(entity, List::TestsWith).filter(|_| stop == start).map(|it| (EdgeKind::TestsWith, it)),
            )
            .chain(downwards.get(&entity).into_iter().flatten().copied())
            .chain(topology.holders(entity).map(|parent| (EdgeKind::PartOf, parent)));
        for (kind, next) in edges.filter(|(kind, _)| !(is_from_below && *kind == EdgeKind::Contains)) {
            let is_way_back = kind == EdgeKind::PartOf
                && came_by.get(&stop).is_some_and(|it| *it == ((next, false), EdgeKind::Contains));
            if next == to && !is_way_back {
                let earlier = std::iter::successors(Some(stop), |stop| came_by.get(stop).map(|(before, _)| *before));
                let links =
                    earlier.filter_map(|stop| came_by.get(&stop).map(|(before, kind)| (before.0, *kind, stop.0)));
                let mut path: Vec<Link> = [(entity, kind, next)].into_iter().chain(links).collect();
                path.reverse();
                return path;
            }
            let next = (next, kind == EdgeKind::PartOf);
            if next != start && !came_by.contains_key(&next) {
                came_by.insert(next, (stop, kind));
                pending.push_back(next);
            }
        }
    }
    Vec::new()
}
