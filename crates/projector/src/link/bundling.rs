//! Decides which references to a group become an edge for each member, and which become bundles.

use std::collections::BTreeMap;

use foldhash::HashSet;
use project_state_ledgers::declarations::Relation;

use super::names::{Names, Target};
use crate::model::{EdgeKind, Origin, PairLimits};

/// A reference that is resolved.
pub(super) struct Link {
    pub(super) owner: usize,
    pub(super) relation: Relation,
    pub(super) target: Target,
    pub(super) origin: Origin,
}

/// What the links of one bundle have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct GroupUse {
    pub(super) group: usize,
    pub(super) kind: EdgeKind,
    spares_owner: bool,
}

/// The owner of each of `links` has an edge to each of `members`. Both are sorted.
pub(super) struct Bundle<'a> {
    pub(super) of: GroupUse,
    pub(super) links: Vec<&'a Link>,
    pub(super) members: Vec<usize>,
}

impl Link {
    fn group_use(&self) -> Option<GroupUse> {
        let Target::Group(group) = self.target else { return None };
        let kind = match self.relation {
            Relation::Needs | Relation::NeedsOthers => EdgeKind::BlockedBy,
            Relation::UsesToken => EdgeKind::UsesToken,
            _ => return None,
        };
        Some(GroupUse { group, kind, spares_owner: self.relation == Relation::NeedsOthers })
    }
}

/// Hands `write` each edge that is written out, as its link and its other end, and returns the rest.
pub(super) fn write_or_bundle<'a>(
    links: &'a [Link],
    names: &Names<'_>,
    limits: PairLimits,
    mut write: impl FnMut(&Link, usize),
) -> Vec<Bundle<'a>> {
    let mut seen = HashSet::default();
    let is_first = |link: &&Link| link.group_use().is_none_or(|it| seen.insert((it, link.owner)));
    let links: Vec<&Link> = links.iter().filter(is_first).collect();

    let mut large: BTreeMap<GroupUse, Vec<&Link>> = BTreeMap::new();
    for (group_use, link) in links.iter().filter_map(|link| Some((link.group_use()?, *link))) {
        large.entry(group_use).or_default().push(link);
    }
    let members_of = |it: &GroupUse| &names.group(it.group).members;
    let limits = limits.among(large.iter().map(|(it, links)| (links.len(), members_of(it).len())));
    large.retain(|it, links| !limits.writes_out(links.len(), members_of(it).len()));

    for link in links.into_iter().filter(|link| link.group_use().is_none_or(|it| !large.contains_key(&it))) {
        let is_spared = |member: usize| link.relation == Relation::NeedsOthers && member == link.owner;
        names.members(&link.target).iter().filter(|it| !is_spared(**it)).for_each(|member| write(link, *member));
    }

    let mut bundles = Vec::new();
    for (of, mut links) in large {
        links.sort_by_key(|link| link.owner);
        let mut members = members_of(&of).clone();
        members.sort_unstable();
        members.dedup();
        let whole = Bundle { of, links, members };
        for bundle in if of.spares_owner { without_loops(whole) } else { vec![whole] } {
            if limits.writes_out(bundle.links.len(), bundle.members.len()) {
                bundle.links.iter().for_each(|link| bundle.members.iter().for_each(|member| write(link, *member)));
            } else {
                bundles.push(bundle);
            }
        }
    }
    bundles
}

/// The same edges, less those from an owner to itself. An owner among the members takes the half that it is not
/// in, then a half of its own half, and so on, so that no walk has to know of exceptions.
fn without_loops(whole: Bundle<'_>) -> Vec<Bundle<'_>> {
    let (mut bundles, mut pending) = (Vec::new(), vec![whole]);
    while let Some(Bundle { of, links, members }) = pending.pop() {
        let (inside, outside): (Vec<&Link>, _) =
            links.into_iter().partition(|link| members.binary_search(&link.owner).is_ok());
        if !inside.is_empty() && members.len() > 1 {
            let halves = members.chunks(members.len().div_ceil(2));
            pending.extend(halves.map(|half| Bundle { of, links: inside.clone(), members: half.to_vec() }));
        }
        bundles.push(Bundle { of, links: outside, members });
    }
    bundles
}
