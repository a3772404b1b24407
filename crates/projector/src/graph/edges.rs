//! Edges by position, in the two forms that a topology keeps them in.

use serde::{Deserialize, Serialize};

use super::numbers::Numbers;
use crate::model::{EdgeBundle, EdgeKind};

/// One of an entity's lists of URIs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum List {
    Needs,
    Calls,
    Flows,
    Visuals,
    Tokens,
    /// Of a task.
    Parents,
    TestsWith,
}

/// For each entity, a sorted run of `targets`. Without any target there are no bounds either.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Edges {
    bounds: Numbers,
    targets: Numbers,
}

impl Edges {
    pub(super) fn new<T: IntoIterator<Item = usize>>(runs: impl Iterator<Item = T>) -> Self {
        let (mut bounds, mut targets) = (vec![0], Vec::new());
        for run in runs {
            targets.extend(run);
            bounds.push(targets.len());
        }
        let bounds = bounds.into_iter().filter(|_| !targets.is_empty()).collect();
        Self { bounds, targets: targets.into_iter().collect() }
    }

    /// For `count` entities, from each edge as its entity and its target.
    pub(super) fn of_pairs(count: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut pairs: Vec<(usize, usize)> = pairs.collect();
        pairs.sort_unstable();
        let mut runs = pairs.chunk_by(|a, b| a.0 == b.0).peekable();
        let run = |entity| runs.next_if(|run| run[0].0 == entity).unwrap_or_default().iter().map(|(_, target)| *target);
        Self::new((0..count).map(run))
    }

    pub(super) fn of(&self, position: usize) -> impl ExactSizeIterator<Item = usize> {
        self.bounds.span(position).map(|at| self.targets.get(at))
    }

    pub(super) fn has(&self, position: usize, target: usize) -> bool {
        self.targets.has(self.bounds.span(position), target)
    }
}

/// An edge from each of `from` to each of `to`. Both are sorted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Bundle {
    pub(crate) group: String,
    pub(crate) kind: EdgeKind,
    pub(crate) from: Numbers,
    pub(crate) to: Numbers,
}

impl Bundle {
    /// `stored`, in a projection of `count` entities.
    pub(super) fn new(stored: &EdgeBundle, count: usize) -> Self {
        let [from, to] = [&stored.from, &stored.to].map(|ends| ends.iter().copied().filter(|it| *it < count).collect());
        Self { group: stored.group.clone(), kind: stored.kind, from, to }
    }

    /// The list that would hold its edges if they were written out.
    pub(crate) fn list(&self) -> List {
        if self.kind == EdgeKind::UsesToken { List::Tokens } else { List::Needs }
    }

    pub(crate) fn leads_to(&self, entity: usize) -> bool {
        self.to.has(0..self.to.len(), entity)
    }
}
