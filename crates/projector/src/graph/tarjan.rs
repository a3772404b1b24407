//! Tarjan's strongly connected components, with a stack of our own: petgraph's recurses, and
//! overflows on a long chain.

use petgraph::graph::{DiGraph, NodeIndex};

const UNSEEN: usize = usize::MAX;
/// Above every real index, so that a finished node never lowers a link.
const FINISHED: usize = usize::MAX - 1;

/// Every component, each after all those that it has an edge to.
pub(super) fn components(graph: &DiGraph<(), ()>) -> Vec<Vec<NodeIndex>> {
    // An open node's index is its position in `open`.
    let mut index = vec![UNSEEN; graph.node_count()];
    let mut open = Vec::new();
    let mut path = Vec::new();
    let mut components = Vec::new();

    for root in graph.node_indices() {
        let mut entering = (index[root.index()] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                index[node.index()] = open.len();
                path.push((node, graph.neighbors(node), open.len()));
                open.push(node);
            }
            let Some((node, successors, low_link)) = path.last_mut() else { break };
            match successors.next() {
                Some(next) if index[next.index()] == UNSEEN => entering = Some(next),
                Some(next) => *low_link = index[next.index()].min(*low_link),
                None => {
                    let (own_index, low_link) = (index[node.index()], *low_link);
                    path.pop();
                    if low_link == own_index {
                        let component = open.split_off(own_index);
                        component.iter().for_each(|member| index[member.index()] = FINISHED);
                        components.push(component);
                    } else if let Some((_, _, parent_link)) = path.last_mut() {
                        *parent_link = low_link.min(*parent_link);
                    }
                }
            }
        }
    }
    components
}

#[cfg(test)]
mod tests {
    use petgraph::algo::kosaraju_scc;

    use super::*;

    fn sorted(mut components: Vec<Vec<NodeIndex>>) -> Vec<Vec<NodeIndex>> {
        components.iter_mut().for_each(|component| component.sort());
        components.sort();
        components
    }

    #[test]
    fn agrees_with_kosaraju_and_puts_targets_first() {
        for seed in 0..500 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let size = rng.u32(1..40);
            let edges: Vec<_> = (0..rng.u32(..size * 2)).map(|_| (rng.u32(..size), rng.u32(..size))).collect();
            let graph = DiGraph::<(), ()>::from_edges(&edges);

            let found = components(&graph);
            let rank = |node| found.iter().position(|component| component.contains(&NodeIndex::from(node)));
            assert!(edges.iter().all(|&(from, to)| rank(to) <= rank(from)), "seed {seed}");
            assert_eq!(sorted(found), sorted(kosaraju_scc(&graph)), "seed {seed}");
        }
    }
}
