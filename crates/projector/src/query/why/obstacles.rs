//! What keeps an entity from being buildable.

use std::collections::{HashSet, VecDeque};

use project_state_base::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Edge, Link, located};
use crate::graph::{List, Moment, Waits};
use crate::model::{EdgeKind, Modifier, Remark, Status, Uri, Withheld};
use crate::{Node, View};

/// What an entity waits for, down to the root causes.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Obstacles {
    /// The entity.
    pub uri: Uri,
    /// Always true.
    #[schemars(extend("const" = true))]
    pub found: bool,
    /// Whether it is in `next_buildable`. Then the lists are empty.
    pub buildable: bool,
    /// Where the waiting ends: first what is stuck, then what only has to be done.
    pub root_causes: Vec<RootCause>,
    /// How many there are.
    pub root_causes_total: usize,
    /// The edges that lead to them, nearest first, with one into each entity.
    pub waits_for: Vec<Edge>,
    /// How many there are.
    pub waits_for_total: usize,
}

/// An entity that holds things up for a reason of its own.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RootCause {
    /// The entity.
    pub uri: Uri,
    /// What people call it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// How far along it is.
    pub status: Status,
    /// The reason.
    pub cause: Cause,
    /// Its needs that name nothing.
    pub unresolved: Vec<String>,
    /// Why its ledger would not hand it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Withheld>,
    /// Its author's words, if they are the reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<Remark>,
}

/// Why an entity holds things up, or is not offered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// It needs something that no ledger declares.
    UnresolvedNeed,
    /// It waits, however indirectly, for itself.
    Cycle,
    /// It has that modifier, as with the next two.
    Blocked,
    #[allow(missing_docs, reason = "see above")]
    Skipped,
    #[allow(missing_docs, reason = "see above")]
    Retired,
    /// It is unfinished, and of a kind that is never offered as work.
    NotWork,
    /// It is buildable, and only has to be done.
    Buildable,
    /// It is done.
    Verified,
    /// Its tracker would not hand it out; `withheld` says why.
    Withheld,
}

impl Cause {
    /// Whether someone has to change the ledger before the work can go on.
    pub(in crate::query) fn is_stuck(self) -> bool {
        !matches!(self, Self::NotWork | Self::Buildable | Self::Verified)
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Tells each entity's own cause.
pub(in crate::query) struct Causes {
    pub(in crate::query) waits: Waits,
    pub(in crate::query) groups: Vec<Vec<Moment>>,
    is_held: Vec<bool>,
    buildable: HashSet<usize>,
    circular: HashSet<usize>,
}

impl Causes {
    pub(in crate::query) fn of(view: &View) -> Self {
        let waits = Waits::new(view.topology());
        let groups = waits.groups();
        let cycles = groups.iter().filter(|group| group.iter().filter_map(|it| it.entity()).count() > 1).flatten();
        Self {
            circular: cycles.filter_map(|moment| moment.ended()).collect(),
            buildable: view.buildable().map(|(node, _)| node.position).collect(),
            is_held: waits.held(view.topology()),
            waits,
            groups,
        }
    }

    /// None if it only waits for others.
    pub(in crate::query) fn cause(&self, node: Node<'_>) -> Option<Cause> {
        Some(match node.modifier {
            _ if node.status == Status::Verified => Cause::Verified,
            Some(Modifier::Retired) => Cause::Retired,
            _ if node.withheld == Some(Withheld::SetAside) => Cause::Skipped,
            _ if node.has_unresolved_need => Cause::UnresolvedNeed,
            _ if self.circular.contains(&node.position) => Cause::Cycle,
            Some(Modifier::Blocked) => Cause::Blocked,
            Some(Modifier::Skipped) => Cause::Skipped,
            _ if node.withheld.is_some() => Cause::Withheld,
            _ if self.buildable.contains(&node.position) => Cause::Buildable,
            _ if self.is_held[node.position] => return None,
            // All that is left to keep work off the list is a cycle through something finished.
            _ if node.is_work => Cause::Cycle,
            _ => Cause::NotWork,
        })
    }
}

pub(in crate::query) fn obstacles(view: &View, subject: Node<'_>, limit: usize) -> Result<Obstacles> {
    let (topology, causes) = (view.topology(), Causes::of(view));
    let buildable = causes.buildable.contains(&subject.position);
    let first = Moment::End(subject.position);
    let (mut seen, mut pending) = (HashSet::from([first]), VecDeque::from_iter((!buildable).then_some(first)));
    let (mut links, mut roots) = (Vec::<(Link, Moment, Moment)>::new(), Vec::new());
    while let Some(moment) = pending.pop_front() {
        let Some(from) = moment.entity() else { continue };
        let node = topology.node(from);
        let cause = match moment {
            Moment::End(_) => causes.cause(node).filter(|cause| *cause != Cause::Verified || moment == first),
            _ => node.has_unresolved_need.then_some(Cause::UnresolvedNeed),
        };
        roots.extend(cause.map(|cause| (cause, from, moment)));
        for next in causes.waits.newly_awaited(moment, &mut seen) {
            let (kind, to) = match next {
                Moment::Start(to) => (EdgeKind::PartOf, to),
                Moment::End(to) if topology.has_edge(from, List::Needs, to) => (EdgeKind::BlockedBy, to),
                Moment::End(to) => (EdgeKind::Contains, to),
                Moment::EndOfAll(_) => continue,
            };
            links.push(((from, kind, to), moment, next));
            pending.push_back(next);
        }
    }
    // A way up to a parent matters only if something is found there.
    let mut matters: HashSet<Moment> = roots.iter().map(|(.., moment)| *moment).collect();
    for &(_, from, to) in links.iter().rev() {
        if matches!(to, Moment::End(_)) || matters.contains(&to) {
            matters.extend([from, to]);
        }
    }
    let is_told = |((from, _, to), _, next): &(Link, Moment, Moment)| from != to && matters.contains(next);
    let links: Vec<Link> = links.into_iter().filter(is_told).map(|(link, ..)| link).collect();
    let mut roots: Vec<(Cause, usize)> = roots.into_iter().map(|(cause, entity, _)| (cause, entity)).collect();
    roots.sort_unstable_by_key(|root| (!root.0.is_stuck(), *root));
    roots.dedup();

    let root = |&(cause, entity): &(Cause, usize)| {
        let node = topology.node(entity);
        let unresolved = if node.has_unresolved_need { view.entity(node)?.unresolved } else { Vec::new() };
        Ok(RootCause {
            uri: node.uri(),
            title: node.title.map(String::from),
            status: node.status,
            cause,
            unresolved,
            withheld: node.withheld,
            remark: view.reservation(node)?,
        })
    };
    Ok(Obstacles {
        uri: subject.uri(),
        found: true,
        buildable,
        root_causes: roots.iter().take(limit).map(root).collect::<Result<_>>()?,
        root_causes_total: roots.len(),
        waits_for: located(view, &links[..links.len().min(limit)])?,
        waits_for_total: links.len(),
    })
}
