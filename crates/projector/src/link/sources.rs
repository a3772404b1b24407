//! Remembers where each edge was first declared.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::model::{Declaration, EdgeKind, EdgeSource, Entity, Origin};

#[derive(Default)]
pub(super) struct EdgeSources {
    seen: HashSet<(EdgeKind, [usize; 2])>,
    groups: BTreeMap<(EdgeKind, Declaration), Vec<[usize; 2]>>,
}

impl EdgeSources {
    /// An edge without an `origin` comes from file order.
    pub(super) fn note(&mut self, kind: EdgeKind, edge: [usize; 2], ends: [&Entity; 2], origin: Option<&Origin>) {
        if !self.seen.insert((kind, edge)) {
            return;
        }
        let declared = origin.map_or(Declaration::FileOrder, |origin| declaration(origin, ends[0], Some(ends[1])));
        self.groups.entry((kind, declared)).or_default().push(edge);
    }

    pub(super) fn finish(self) -> Vec<EdgeSource> {
        self.groups.into_iter().map(|((kind, declared), edges)| EdgeSource { declared, edges, kind }).collect()
    }
}

/// `origin`, as a pointer within one of an edge's ends if it is in one.
pub(super) fn declaration(origin: &Origin, first: &Entity, second: Option<&Entity>) -> Declaration {
    let within = |entity: &Entity| {
        let rest = origin.jsonpointer.as_deref()?.strip_prefix(&entity.source_jsonpointer)?;
        (origin.path == entity.source_ledger && rest.starts_with('/')).then(|| rest.into())
    };
    (within(first).map(Declaration::InFirst))
        .or_else(|| within(second?).map(Declaration::InSecond))
        .unwrap_or_else(|| Declaration::At(origin.clone()))
}
