//! The edges that one projection has and another lacks, whether either keeps them as pairs or in bundles.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::Serialize;

use super::Tie;
use crate::graph::{Numbers, Topology};
use crate::model::{EdgeKind, PairLimits, Uri};

/// An edge from each of some entities to each of some others.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TieBundle {
    /// The name of the group that they lead to.
    pub group: String,
    /// The ends that depend, sorted.
    pub from: Vec<Uri>,
    /// How.
    pub kind: EdgeKind,
    /// The ends that are depended on, sorted.
    pub to: Vec<Uri>,
    /// Those among them that both generations have.
    pub except: Vec<Tie>,
}

/// A projection's edges, by URI.
pub(super) struct EdgeSet<'a> {
    pairs: BTreeMap<(&'a Uri, EdgeKind), BTreeSet<&'a Uri>>,
    bundles: Vec<Bundle<'a>>,
    /// The numbers of the bundles that lead from an entity, the largest first.
    own_bundles: HashMap<(&'a Uri, EdgeKind), Vec<usize>>,
}

#[derive(Clone)]
struct Bundle<'a> {
    group: &'a str,
    kind: EdgeKind,
    from: BTreeSet<&'a Uri>,
    to: BTreeSet<&'a Uri>,
}

fn tie(from: &Uri, kind: EdgeKind, to: &Uri) -> Tie {
    Tie { from: from.clone(), kind, to: to.clone() }
}

impl<'a> EdgeSet<'a> {
    /// `uris` has the name of each entity of `topology`.
    pub(super) fn new(topology: &'a Topology, uris: &'a [Uri]) -> Self {
        let mut edges = Self { pairs: BTreeMap::new(), bundles: Vec::new(), own_bundles: HashMap::new() };
        for (from, kind, to) in topology.edges() {
            edges.pairs.entry((&uris[from], kind)).or_default().insert(&uris[to]);
        }
        let named = |ends: &Numbers| ends.iter().map(|end| &uris[end]).collect();
        let mut bundles = Vec::from_iter(topology.bundles());
        bundles.sort_by_key(|bundle| Reverse(bundle.to.len()));
        for (number, it) in bundles.into_iter().enumerate() {
            edges.bundles.push(Bundle { group: &it.group, kind: it.kind, from: named(&it.from), to: named(&it.to) });
            it.from.iter().for_each(|from| edges.own_bundles.entry((&uris[from], it.kind)).or_default().push(number));
        }
        edges
    }

    /// The edges that `other` lacks: one by one and sorted, and those that are too many for that.
    pub(super) fn without(&self, other: &Self) -> (Vec<Tie>, Vec<TieBundle>) {
        let mut ties = BTreeSet::new();
        for (&(from, kind), targets) in &self.pairs {
            ties.extend(targets.iter().filter(|to| !other.has(from, kind, to)).map(|to| tie(from, kind, to)));
        }
        let rests: Vec<Bundle<'a>> = self.bundles.iter().flat_map(|bundle| other.not_in_bundles(bundle)).collect();
        let limits = PairLimits::STANDARD.among(rests.iter().map(|rest| (rest.from.len(), rest.to.len())));
        let mut bundles = Vec::new();
        for Bundle { group, kind, from, to } in rests {
            let mut except = Vec::new();
            for &from in &from {
                let listed = other.pairs.get(&(from, kind)).into_iter().flat_map(|listed| listed.intersection(&to));
                except.extend(listed.map(|to| tie(from, kind, to)));
            }
            // A bundle that `other` has for the most part as pairs is told best by the pairs that it lacks.
            if limits.writes_out(from.len(), to.len()) || from.len().saturating_mul(to.len()) <= 2 * except.len() {
                let pairs = from.iter().flat_map(|from| to.iter().map(|to| tie(from, kind, to)));
                ties.extend(pairs.filter(|tie| except.binary_search(tie).is_err()));
            } else {
                let [from, to] = [from, to].map(|ends| ends.into_iter().cloned().collect());
                bundles.push(TieBundle { group: group.into(), from, kind, to, except });
            }
        }
        (ties.into_iter().collect(), bundles)
    }

    fn has(&self, from: &'a Uri, kind: EdgeKind, to: &Uri) -> bool {
        self.pairs.get(&(from, kind)).is_some_and(|listed| listed.contains(to))
            || self.bundles_of(from, kind).iter().any(|number| self.bundles[*number].to.contains(to))
    }

    fn bundles_of(&self, from: &'a Uri, kind: EdgeKind) -> &[usize] {
        self.own_bundles.get(&(from, kind)).map_or(&[], Vec::as_slice)
    }

    /// What is left of `bundle` without the edges of this set's bundles. Those are taken away one at a time, and
    /// once for all the entities that have had the same ones so far.
    fn not_in_bundles(&self, bundle: &Bundle<'a>) -> Vec<Bundle<'a>> {
        let (mut rests, mut pending) = (Vec::new(), vec![(bundle.clone(), 0)]);
        while let Some((rest, taken)) = pending.pop() {
            let mut by_next: BTreeMap<Option<&usize>, BTreeSet<&Uri>> = BTreeMap::new();
            for &from in &rest.from {
                by_next.entry(self.bundles_of(from, rest.kind).get(taken)).or_default().insert(from);
            }
            for (next, from) in by_next {
                let Some(&next) = next else {
                    rests.push(Bundle { from, to: rest.to.clone(), ..rest });
                    continue;
                };
                let to = &rest.to - &self.bundles[next].to;
                pending.extend((!to.is_empty()).then_some((Bundle { from, to, ..rest }, taken + 1)));
            }
        }
        rests
    }
}
