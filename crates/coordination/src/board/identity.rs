//! Finds a remembered task in a plan that may have been renumbered, regenerated or moved since.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use project_state_base::secrets::{MASK, masked_prose};
use project_state_projector::model::{Class, Finding, Kind};
use project_state_projector::{Node, View};

use crate::matching;
use crate::model::{ClaimedEntity, Place};

/// Its ids are made from hashes and never given out twice, so an item keeps its identity through any rewording.
const STABLE_IDS: &str = "task://beads/";

/// Where a remembered task is now.
#[derive(Debug, Clone)]
pub(crate) enum Found<'v> {
    Item(Node<'v>),
    /// It may be any of these, or none.
    Doubt(Vec<Node<'v>>),
    Gone,
}

/// One version of the plan, with its items by their words.
pub(crate) struct Identities {
    pub(crate) view: View,
    by_words: OnceCell<HashMap<u64, Vec<usize>>>,
}

impl<'v> Found<'v> {
    pub(crate) fn item(&self) -> Option<Node<'v>> {
        if let Self::Item(node) = self { Some(*node) } else { None }
    }

    pub(crate) fn candidates(&self) -> &[Node<'v>] {
        match self {
            Self::Item(node) => std::slice::from_ref(node),
            Self::Doubt(nodes) => nodes,
            Self::Gone => &[],
        }
    }
}

impl Identities {
    pub(crate) fn of(view: View) -> Self {
        Self { view, by_words: OnceCell::new() }
    }

    /// The files from which nothing was read, so that a task that seems gone may be in them.
    pub(crate) fn unreadable(&self) -> Vec<Finding> {
        let mut findings = self.view.findings().unwrap_or_default();
        findings.retain(|finding| matches!(finding.class, Class::MergeConflict | Class::UnreadablePlan));
        findings
    }

    /// All that it takes to find `node` again. `file` declares it.
    pub(crate) fn remember(&self, node: Node<'_>, file: &str) -> ClaimedEntity {
        let place = node.title.filter(|_| node.kind == Kind::Task).map(|title| {
            let (namesakes, headings) = (self.with_words(title), headings_of(node));
            let twins =
                namesakes.iter().filter(|it| plan_of(it.name) == plan_of(node.name) && headings_of(**it) == headings);
            Place {
                file: file.into(),
                namesakes: namesakes.len().saturating_sub(1),
                namesakes_before: twins.take_while(|it| it.name != node.name).count(),
                headings,
            }
        });
        ClaimedEntity {
            uri: node.uri(),
            component: node.parent().map(|parent| parent.uri()),
            stage: stage_of(node).into(),
            former_uris: self.view.former_uris(node),
            former_components: node.parent().map(|parent| self.view.former_uris(parent)).unwrap_or_default(),
            place,
        }
    }

    /// Where id and words disagree, the words win if they single out one item.
    pub(crate) fn find(&self, entity: &ClaimedEntity, title: Option<&str>) -> Found<'_> {
        let by_id = entity.names().find_map(|name| self.view.node(name.as_str()));
        let uri = entity.uri.as_str();
        let Some(title) = title.filter(|_| uri.starts_with("task://") && !uri.starts_with(STABLE_IDS)) else {
            return by_id.map_or(Found::Gone, Found::Item);
        };
        let namesakes = self.with_words(self.unmasked(title, by_id));
        let has_its_id = |node: &Node<'_>| by_id.is_some_and(|it| it.name == node.name);
        match (&namesakes[..], &entity.place) {
            ([], _) => {
                let reworded = by_id.filter(|node| is_rewording(title, node.title.unwrap_or_default()));
                reworded.map_or(Found::Gone, |node| Found::Doubt(vec![node]))
            }
            (_, Some(place)) => Self::by_place(uri, place, namesakes),
            // Version 2 remembered no place.
            ([only], None) => Found::Item(*only),
            (_, None) => namesakes.iter().copied().find(has_its_id).map_or(Found::Doubt(namesakes), Found::Item),
        }
    }

    /// The plan's own words for a `title` in which something was masked before it was stored.
    fn unmasked<'t>(&'t self, title: &'t str, by_id: Option<Node<'t>>) -> &'t str {
        let Some((start, _)) = title.split_once(MASK) else { return title };
        let mut titles = by_id.into_iter().chain(self.view.nodes()).filter_map(|node| node.title);
        titles.find(|own| own.starts_with(start) && masked_prose(own) == title).unwrap_or(title)
    }

    fn by_place<'v>(uri: &str, place: &Place, namesakes: Vec<Node<'v>>) -> Found<'v> {
        let none_has_left = namesakes.len() > place.namesakes;
        let is_in_its_plan = |node: &Node<'_>| plan_of(node.name) == plan_of(uri);
        let has_its_headings = |node: &Node<'_>| headings_of(*node) == place.headings;
        let those = |test: &dyn Fn(&Node<'_>) -> bool| Vec::from_iter(namesakes.iter().copied().filter(test));

        let twins = those(&|node| is_in_its_plan(node) && has_its_headings(node));
        match twins[..] {
            [only] if none_has_left || only.name == uri => return Found::Item(only),
            [] => {}
            _ => {
                let same_place = twins.get(place.namesakes_before).filter(|_| namesakes.len() == place.namesakes + 1);
                return same_place.copied().map_or(Found::Doubt(twins), Found::Item);
            }
        }
        // Had it moved, there would be as many with its words as before.
        if !none_has_left {
            return Found::Gone;
        }
        let nearest = [those(&is_in_its_plan), those(&has_its_headings)].into_iter().find(|nodes| !nodes.is_empty());
        let nearest = nearest.unwrap_or(namesakes);
        if let [only] = nearest[..] { Found::Item(only) } else { Found::Doubt(nearest) }
    }

    /// In the order of their URIs.
    fn with_words(&self, title: &str) -> Vec<Node<'_>> {
        let by_words = self.by_words.get_or_init(|| {
            let mut by_words: HashMap<u64, Vec<usize>> = HashMap::new();
            for (place, node) in self.view.nodes().enumerate().filter(|(_, node)| node.kind == Kind::Task) {
                by_words.entry(rough_hash(node.title.unwrap_or_default())).or_default().push(place);
            }
            by_words
        });
        let key = matching::key(title);
        let has_them = |node: &Node<'_>| node.title.is_some_and(|own| own == title || matching::key(own) == key);
        let places = by_words.get(&rough_hash(title)).into_iter().flatten();
        places.filter_map(|place| self.view.node_at(*place)).filter(has_them).collect()
    }
}

/// Its stage, or else its status.
pub(crate) fn stage_of(node: Node<'_>) -> &str {
    node.stage.unwrap_or(node.status.as_str())
}

/// The start of a URI, which names a feature, a change, a checklist or a tracker.
pub(crate) fn plan_of(uri: &str) -> &str {
    uri.rsplit_once('/').map_or(uri, |(plan, _)| plan)
}

/// The plan's own title is left out, since it changes with its folder.
fn headings_of(node: Node<'_>) -> Vec<String> {
    let parents = node.ancestors().into_iter().filter(|parent| plan_of(parent.name) == plan_of(node.name));
    parents.map(|parent| parent.title.unwrap_or_default().into()).collect()
}

/// Equal for titles that [`matching::key`] takes as the same, and many times faster to work out for a whole plan.
fn rough_hash(title: &str) -> u64 {
    let letters = title.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| u64::from(byte.to_ascii_lowercase()));
    letters.fold(0, |hash, letter| hash.wrapping_mul(131).wrapping_add(letter))
}

/// Whether two titles share more than half of the shorter one's words.
pub(crate) fn is_rewording(before: &str, now: &str) -> bool {
    let [before, now] = [before, now].map(matching::key);
    let [before, now]: [HashSet<&str>; 2] = [&before, &now].map(|key| key.split(' ').collect());
    2 * before.intersection(&now).count() > before.len().min(now.len())
}
