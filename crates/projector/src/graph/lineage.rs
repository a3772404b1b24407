//! Tells whether one task is beneath another, without climbing the parents between them.
//!
//! The entities are numbered depth first, each after its children. In a tree, an entity's descendants are then
//! the numbers just below its own. Only where a task has several parents is anything left to search.

use std::collections::HashSet;

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Topology, tarjan};

pub(super) struct Lineage<'a> {
    topology: &'a Topology,
    /// The members of a cycle of parents share a number.
    numbers: Vec<usize>,
    /// By number.
    spans: Vec<Span>,
}

/// The numbers of an entity's descendants, which end at its own.
#[derive(Clone, Copy)]
struct Span {
    /// No descendant has a lower one.
    lowest: usize,
    /// From here on, every number is a descendant's.
    unbroken_from: usize,
    is_cycle: bool,
}

/// How many of some tasks are beneath another.
pub(super) enum Beneath {
    None,
    Some,
    All,
}

impl<'a> Lineage<'a> {
    pub(super) fn new(topology: &'a Topology) -> Self {
        // Node 0 is above every entity without a parent, so that the numbering starts at those.
        let node = |entity: usize| NodeIndex::new(entity + 1);
        let mut graph = DiGraph::new();
        let top = graph.add_node(());
        for _ in 0..topology.len() {
            graph.add_node(());
        }
        for entity in 0..topology.len() {
            graph.extend_with_edges(topology.holders(entity).map(|parent| (node(parent), node(entity))));
            if topology.holders(entity).next().is_none() {
                graph.add_edge(top, node(entity), ());
            }
        }

        let (mut numbers, mut spans) = (vec![0; graph.node_count()], Vec::<Span>::new());
        for (own, members) in tarjan::components(&graph).into_iter().enumerate() {
            members.iter().for_each(|member| numbers[member.index()] = own);
            let children = members.iter().flat_map(|member| graph.neighbors(*member));
            let mut children = Vec::from_iter(children.map(|child| numbers[child.index()]).filter(|it| *it != own));
            children.sort_unstable();
            let mut span = Span { lowest: own, unbroken_from: own, is_cycle: members.len() > 1 };
            for child in children.into_iter().rev() {
                span.lowest = span.lowest.min(spans[child].lowest);
                if child + 1 >= span.unbroken_from {
                    span.unbroken_from = span.unbroken_from.min(spans[child].unbroken_from);
                }
            }
            spans.push(span);
        }
        Self { topology, numbers: numbers.split_off(1), spans }
    }

    pub(super) fn descends(&self, task: usize, ancestor: usize) -> bool {
        let top = self.numbers[ancestor];
        let span = self.spans[top];
        if task == ancestor {
            return span.is_cycle;
        }
        let (mut seen, mut pending) = (HashSet::new(), vec![task]);
        while let Some(task) = pending.pop() {
            let number = self.numbers[task];
            if (span.unbroken_from..=top).contains(&number) {
                return true;
            }
            if number < top && self.spans[number].lowest >= span.lowest {
                pending.extend(self.topology.holders(task).filter(|parent| seen.insert(*parent)));
            }
        }
        false
    }

    /// Tells for any ancestor how many of `tasks` are beneath it.
    pub(super) fn among(&self, mut tasks: Vec<usize>) -> impl Fn(usize) -> Beneath {
        tasks.sort_unstable_by_key(|task| self.numbers[*task]);
        move |ancestor| {
            let top = self.numbers[ancestor];
            let below = |number: usize| tasks.partition_point(|task| self.numbers[*task] < number);
            let Span { lowest, unbroken_from, .. } = self.spans[top];
            let doubtful = tasks[below(lowest)..below(unbroken_from)].iter().chain(&tasks[below(top)..below(top + 1)]);
            let certain = below(top) - below(unbroken_from);
            match certain + doubtful.filter(|task| self.descends(**task, ancestor)).count() {
                0 => Beneath::None,
                count if count == tasks.len() => Beneath::All,
                _ => Beneath::Some,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use project_state_ledgers::{Catalog, Source};
    use serde_json::json;

    use super::*;
    use crate::{Draft, View};

    #[test]
    fn agrees_with_climbing_in_trees_and_among_several_parents_and_cycles() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (size, most_parents) = (rng.usize(1..16), rng.usize(1..4));
            let line = |own: usize| {
                let among = if rng.u8(..10) == 0 { size } else { own + 1 };
                let count = rng.usize(..=most_parents);
                let parents = (0..count).map(|_| json!({"depends_on_id": rng.usize(..among), "type": "parent-child"}));
                json!({"id": own, "dependencies": Vec::from_iter(parents)}).to_string() + "\n"
            };
            let export: String = (0..size).map(line).collect();
            let sources = [Source::new(".beads/issues.jsonl", export)].into_iter().collect();
            let catalog = Catalog::standard();
            let draft = Draft::link(catalog.layout(&sources).parse(&sources, &()).unwrap(), &catalog).unwrap();
            let view = View::of(draft.with_observations(None)).unwrap();
            let (topology, lineage) = (view.topology(), Lineage::new(view.topology()));
            let descends = |task: usize, ancestor: usize| {
                let mut line = topology.holders(task).map(|parent| topology.node(parent));
                line.any(|parent| parent.ancestors().iter().chain([&parent]).any(|it| it.position == ancestor))
            };
            for ancestor in 0..size {
                assert!((0..size).all(|it| lineage.descends(it, ancestor) == descends(it, ancestor)), "seed {seed}");
                let tasks = rng.choose_multiple(0..size, 2);
                let expected = tasks.iter().filter(|task| descends(**task, ancestor)).count();
                let count = match lineage.among(tasks.clone())(ancestor) {
                    Beneath::None => 0,
                    Beneath::Some => 1,
                    Beneath::All => tasks.len(),
                };
                assert_eq!(count, expected, "seed {seed}");
            }
        }
    }
}
