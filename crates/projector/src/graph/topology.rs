//! The graph without its content: names, statuses and edges, in flat arrays that load as fast as
//! they can be copied. Entities are in URI order, so sorting positions sorts URIs.

use std::collections::{BTreeMap, HashSet};

use foldhash::HashMap;
use project_state_base::Timestamp;
use serde::{Deserialize, Serialize};

use super::edges::{Bundle, Edges, List};
use super::numbers::Numbers;
use crate::model::{EdgeBundle, EdgeKind, Entity, Kind, Modifier, Status, Uri, Withheld};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Topology {
    uris: String,
    uri_bounds: Numbers,
    titles: String,
    title_bounds: Numbers,
    /// Few are different, so each entity has the number of one.
    standings: Vec<Standing>,
    standing_of: Numbers,
    parents: Edges,
    children: Edges,
    /// In the order of [`List`].
    lists: [Edges; 7],
    subtasks: Edges,
    bundles: Vec<Bundle>,
    /// For each entity, the numbers of the bundles that lead from it.
    own_bundles: Edges,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Standing {
    pub(super) kind: Kind,
    pub(super) status: Status,
    pub(super) modifier: Option<Modifier>,
    pub(super) stage: Option<String>,
    pub(super) is_work: bool,
    pub(super) has_unresolved_need: bool,
    pub(super) independent: bool,
    pub(super) assignee: Option<String>,
    pub(super) withheld: Option<Withheld>,
    pub(super) deferred_until: Option<Timestamp>,
}

/// `texts` as one string, and where each starts and ends in it.
fn joined<'a>(texts: impl Iterator<Item = &'a str>) -> (String, Numbers) {
    let mut whole = String::new();
    let ends = texts.map(|text| {
        whole.push_str(text);
        whole.len()
    });
    let bounds = [0].into_iter().chain(ends).collect();
    (whole, bounds)
}

impl Topology {
    pub(crate) fn new(entities: &[Entity], bundles: &[EdgeBundle]) -> Self {
        let positions: HashMap<&Uri, usize> = entities.iter().map(|entity| &entity.uri).zip(0..).collect();
        let position = |uri: &Uri| positions.get(uri).copied();
        let edges =
            |list: fn(&Entity) -> &[Uri]| Edges::new(entities.iter().map(|it| list(it).iter().filter_map(position)));
        let parents = Edges::new(entities.iter().map(|entity| entity.component().and_then(position)));
        let mut children = vec![Vec::new(); entities.len()];
        (0..entities.len()).for_each(|child| parents.of(child).for_each(|parent| children[parent].push(child)));

        let (mut standings, mut known) = (Vec::new(), BTreeMap::new());
        let standing = |(entity, children): (&Entity, &Vec<usize>)| {
            let Entity { kind, status, modifier, withheld, deferred_until, .. } = *entity;
            let (is_work, has_unresolved_need) =
                (entity.is_work() && children.is_empty(), !entity.unresolved.is_empty());
            let standing = Standing {
                kind,
                status,
                modifier,
                stage: entity.stage.clone(),
                is_work,
                has_unresolved_need,
                independent: entity.independent,
                assignee: entity.assignee.clone(),
                withheld,
                deferred_until,
            };
            *known.entry(standing.clone()).or_insert_with(|| {
                standings.push(standing);
                standings.len() - 1
            })
        };
        let standing_of = entities.iter().zip(&children).map(standing).collect();
        let (uris, uri_bounds) = joined(entities.iter().map(|entity| entity.uri.as_str()));
        let (titles, title_bounds) = joined(entities.iter().map(|entity| entity.title.as_deref().unwrap_or_default()));
        let (count, parent_tasks) = (entities.len(), edges(|entity| &entity.parents));
        let subtasks = (0..count).flat_map(|child| parent_tasks.of(child).map(move |parent| (parent, child)));
        let subtasks = Edges::of_pairs(count, subtasks);
        let bundles: Vec<Bundle> = bundles.iter().map(|bundle| Bundle::new(bundle, count)).collect();
        let owners = bundles.iter().zip(0..).flat_map(|(it, number)| it.from.iter().map(move |owner| (owner, number)));
        let own_bundles = Edges::of_pairs(count, owners);
        Self {
            uris,
            uri_bounds,
            titles,
            title_bounds,
            standings,
            standing_of,
            parents,
            children: Edges::new(children.into_iter()),
            lists: [
                edges(|entity| &entity.blocked_by),
                edges(|entity| &entity.calls),
                edges(|entity| &entity.flow_refs),
                edges(|entity| &entity.visual_refs),
                edges(|entity| &entity.tokens),
                parent_tasks,
                edges(|entity| &entity.tests_with),
            ],
            subtasks,
            bundles,
            own_bundles,
        }
    }

    /// Lifts the deferrals whose date is `now` or earlier.
    pub(crate) fn end_deferrals(&mut self, now: Timestamp) {
        for standing in &mut self.standings {
            if standing.deferred_until.take_if(|date| *date <= now).is_some() {
                standing.modifier = None;
            }
        }
    }

    /// What it would be if the entities at these positions were verified.
    pub(crate) fn with_verified(&self, positions: &HashSet<usize>) -> Self {
        let verified = self.standings.iter().map(|it| Standing { status: Status::Verified, ..it.clone() });
        let shift = |position| if positions.contains(&position) { self.standings.len() } else { 0 };
        Self {
            standings: self.standings.iter().cloned().chain(verified).collect(),
            standing_of: self.standing_of.iter().zip(0..).map(|(number, position)| number + shift(position)).collect(),
            ..self.clone()
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.standing_of.len()
    }

    pub(super) fn name(&self, position: usize) -> &str {
        &self.uris[self.uri_bounds.span(position)]
    }

    pub(crate) fn uri(&self, position: usize) -> Uri {
        Uri::known(self.name(position))
    }

    pub(crate) fn uris(&self, positions: impl IntoIterator<Item = usize>) -> Vec<Uri> {
        positions.into_iter().map(|position| self.uri(position)).collect()
    }

    pub(super) fn standing(&self, position: usize) -> &Standing {
        &self.standings[self.standing_of.get(position)]
    }

    pub(super) fn title(&self, position: usize) -> Option<&str> {
        Some(&self.titles[self.title_bounds.span(position)]).filter(|title| !title.is_empty())
    }

    pub(crate) fn position(&self, uri: &str) -> Option<usize> {
        let mut range = 0..self.len();
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            range = match self.name(middle).cmp(uri) {
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Less => middle + 1..range.end,
                std::cmp::Ordering::Greater => range.start..middle,
            };
        }
        None
    }

    pub(crate) fn parent(&self, position: usize) -> Option<usize> {
        self.parents.of(position).next()
    }

    /// A capability's component, or else the entity itself.
    pub(crate) fn parent_or_self(&self, position: usize) -> usize {
        self.parent(position).unwrap_or(position)
    }

    pub(crate) fn children(&self, position: usize) -> impl ExactSizeIterator<Item = usize> {
        self.children.of(position)
    }

    pub(crate) fn has_children(&self, position: usize) -> bool {
        self.children(position).len() > 0
    }

    /// The entity and, since a component stands for them too, its capabilities.
    pub(crate) fn with_children(&self, position: usize) -> impl Iterator<Item = usize> {
        [position].into_iter().chain(self.children(position))
    }

    /// The entity and, if it is a capability, its component.
    pub(crate) fn with_parent(&self, position: usize) -> impl Iterator<Item = usize> + use<> {
        [position].into_iter().chain(self.parent(position))
    }

    /// A capability's component, or a task's parents.
    pub(crate) fn holders(&self, position: usize) -> impl Iterator<Item = usize> {
        self.parents.of(position).chain(self.listed(position, List::Parents))
    }

    /// A component's capabilities, or a task's subtasks.
    pub(crate) fn parts(&self, position: usize) -> impl Iterator<Item = usize> {
        self.children.of(position).chain(self.subtasks.of(position))
    }

    /// Every declared edge that is in no bundle, from the end that depends.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (usize, EdgeKind, usize)> {
        const FORWARD: [(List, EdgeKind); 5] = [
            (List::Needs, EdgeKind::BlockedBy),
            (List::Calls, EdgeKind::Calls),
            (List::Tokens, EdgeKind::UsesToken),
            (List::Parents, EdgeKind::PartOf),
            (List::TestsWith, EdgeKind::TestsWith),
        ];
        const BACKWARD: [(List, EdgeKind); 2] =
            [(List::Flows, EdgeKind::PassesThrough), (List::Visuals, EdgeKind::BoundTo)];
        (0..self.len()).flat_map(move |own| {
            let listed = move |(list, kind)| self.listed(own, list).map(move |other| (own, kind, other));
            let backward = BACKWARD.into_iter().flat_map(listed).map(|(own, kind, other)| (other, kind, own));
            FORWARD.into_iter().flat_map(listed).chain(backward)
        })
    }

    /// The entities in one list of the entity at `position`, without those that a bundle leads to.
    pub(crate) fn listed(&self, position: usize, list: List) -> impl Iterator<Item = usize> {
        self.lists[list as usize].of(position)
    }

    pub(crate) fn bundles(&self) -> &[Bundle] {
        &self.bundles
    }

    /// The bundles that stand for a part of that list, with their numbers.
    pub(crate) fn bundles_of(&self, position: usize, list: List) -> impl Iterator<Item = (usize, &Bundle)> {
        let own = self.own_bundles.of(position).map(|number| (number, &self.bundles[number]));
        own.filter(move |(_, bundle)| bundle.list() == list)
    }

    /// That list with its bundles, sorted. A walk stays linear by taking each bundle once: those whose numbers are
    /// in `passed` are left out, and the others are added to it.
    pub(crate) fn targets(&self, position: usize, list: List, passed: &mut HashSet<usize>) -> Vec<usize> {
        let new = self.bundles_of(position, list).filter(|(number, _)| passed.insert(*number));
        let mut targets = Vec::from_iter(self.listed(position, list).chain(new.flat_map(|(_, it)| it.to.iter())));
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    /// Whether that list, or a bundle that stands for a part of it, has `target`.
    pub(crate) fn has_edge(&self, position: usize, list: List, target: usize) -> bool {
        self.lists[list as usize].has(position, target)
            || self.bundles_of(position, list).any(|(_, bundle)| bundle.leads_to(target))
    }

    /// All that needs the entity at `position`, sorted. This looks at every entity.
    pub(crate) fn needed_by(&self, position: usize) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(move |other| self.has_edge(*other, List::Needs, position))
    }
}
