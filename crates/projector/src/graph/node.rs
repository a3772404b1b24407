//! One entity, as far as the topology knows it.

use std::collections::HashSet;

use project_state_base::Timestamp;

use super::topology::{Standing, Topology};
use crate::model::{Kind, Modifier, Status, Uri, Withheld};

/// What is known of an entity without reading it.
#[derive(Debug, Clone, Copy)]
pub struct Node<'a> {
    pub(super) topology: &'a Topology,
    pub(crate) position: usize,
    /// Its URI.
    pub name: &'a str,
    /// What people call it.
    pub title: Option<&'a str>,
    /// What it is.
    pub kind: Kind,
    /// How far along it is.
    pub status: Status,
    /// A condition beside the status.
    pub modifier: Option<Modifier>,
    /// The ledger stage that its status comes from.
    pub stage: Option<&'a str>,
    /// Whom its tracker has given it to.
    pub assignee: Option<&'a str>,
    /// Why its tracker would not hand it out.
    pub withheld: Option<Withheld>,
    /// When its `SKIPPED` ends, if a date is all that causes that.
    pub deferred_until: Option<Timestamp>,
    /// Whether it is offered once nothing holds it.
    pub is_work: bool,
    /// Whether it has a need that names nothing.
    pub(crate) has_unresolved_need: bool,
    /// Whether what its parent needs does not hold it.
    pub(crate) independent: bool,
}

impl<'a> Node<'a> {
    /// Its URI.
    pub fn uri(&self) -> Uri {
        self.topology.uri(self.position)
    }

    /// A capability's component.
    pub fn parent(&self) -> Option<Node<'a>> {
        self.topology.parent(self.position).map(|parent| self.topology.node(parent))
    }

    /// Its component or its parent tasks, then theirs, and so on.
    pub fn ancestors(&self) -> Vec<Node<'a>> {
        let mut seen = HashSet::from([self.position]);
        let mut line = vec![self.position];
        for next in 0.. {
            let Some(&entity) = line.get(next) else { break };
            line.extend(self.topology.holders(entity).filter(|parent| seen.insert(*parent)));
        }
        line.into_iter().skip(1).map(|position| self.topology.node(position)).collect()
    }

    /// Its capabilities or its subtasks.
    pub fn children(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let topology = self.topology;
        topology.parts(self.position).map(|position| topology.node(position))
    }

    /// Whether it is a component or a capability.
    pub(crate) fn is_code(&self) -> bool {
        matches!(self.kind, Kind::Component | Kind::Capability)
    }

    /// What follows `://`.
    pub(crate) fn body(&self) -> &'a str {
        self.name.split_once("://").map_or(self.name, |(_, body)| body)
    }

    /// Whether it holds nothing up any more. A retired task is a dropped one; retired code is still missed.
    pub fn is_finished(&self) -> bool {
        self.status == Status::Verified
            || self.kind == Kind::Task && self.modifier == Some(Modifier::Retired)
            || matches!(self.withheld, Some(Withheld::Pinned | Withheld::SetAside))
    }

    /// A capability's name without its component's, a task's id in its tracker, or a package's name.
    pub(crate) fn short_name(&self) -> &'a str {
        let body = self.body();
        if matches!(self.kind, Kind::Task | Kind::Package) {
            return body.split_once('/').map_or(body, |(_, id)| id);
        }
        self.parent().and_then(|parent| body.strip_prefix(parent.body())?.strip_prefix('.')).unwrap_or(body)
    }
}

impl Topology {
    pub(crate) fn node(&self, position: usize) -> Node<'_> {
        let standing = self.standing(position);
        let Standing { kind, status, modifier, is_work, has_unresolved_need, withheld, deferred_until, .. } = *standing;
        let (name, stage) = (self.name(position), standing.stage.as_deref());
        let node = Node {
            topology: self,
            position,
            name,
            title: self.title(position),
            kind,
            status,
            modifier,
            stage,
            assignee: standing.assignee.as_deref(),
            withheld,
            deferred_until,
            is_work,
            has_unresolved_need,
            independent: standing.independent,
        };
        // What a finished task needed holds nobody.
        Node { has_unresolved_need: has_unresolved_need && !(kind == Kind::Task && node.is_finished()), ..node }
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.len()).map(|position| self.node(position))
    }
}
