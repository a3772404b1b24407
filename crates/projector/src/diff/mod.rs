//! What changed between two projections.

mod edges;

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::canonical::Json;
use project_state_base::{Digest, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::edges::EdgeSet;
pub use self::edges::TieBundle;
use crate::graph::Graph;
use crate::model::{EdgeKind, Modifier, Status, Uri};
use crate::{Node, View};

/// From one promoted generation to another. A renamed entity goes by its later URI throughout.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Diff {
    /// The first.
    pub from: Side,
    /// The second.
    pub to: Side,
    /// The entities that only one has.
    pub entities: Changes<Uri>,
    /// Each former URI, with the one that it has now.
    pub renamed: BTreeMap<Uri, Uri>,
    /// The entities whose own node in a ledger was edited.
    pub edited: Vec<Uri>,
    /// The entities whose status, modifier or stage differs.
    pub statuses: Vec<StatusShift>,
    /// The edges that only one has.
    pub edges: Changes<Tie>,
    /// More such edges, where they are too many to list one by one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edge_bundles: Option<Changes<TieBundle>>,
    /// The cycles that only one has, each as its members.
    pub cycles: Changes<Vec<Uri>>,
    /// The orphans that only one has.
    pub orphans: Changes<Uri>,
}

/// One of the two.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Side {
    /// Its generation.
    pub generation: u64,
    /// Its content hash.
    pub projection_id: Digest,
}

/// What was gained and lost, each sorted.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "ChangesOf{T}")]
pub struct Changes<T> {
    /// Only in the second.
    pub added: Vec<T>,
    /// Only in the first.
    pub removed: Vec<T>,
}

/// An edge.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Tie {
    /// The end that depends.
    pub from: Uri,
    /// How.
    pub kind: EdgeKind,
    /// The end that is depended on.
    pub to: Uri,
}

/// An entity that has moved.
#[derive(Debug, Serialize, JsonSchema)]
pub struct StatusShift {
    /// The entity.
    pub uri: Uri,
    /// What people call it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Where it stood.
    pub from: Standing,
    /// Where it stands.
    pub to: Standing,
}

/// Where an entity stands.
#[derive(Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[allow(missing_docs, reason = "the fields are those of an entity")]
pub struct Standing {
    pub status: Status,
    pub modifier: Option<Modifier>,
    pub stage: Option<String>,
}

/// One projection, with its entities named as the later one names them.
struct Named<'a> {
    view: &'a View,
    later: &'a View,
    uris: Vec<Uri>,
}

impl<'a> Named<'a> {
    fn new(view: &'a View, later: &'a View) -> Self {
        let mut named = Self { view, later, uris: Vec::new() };
        named.uris = view.nodes().map(|node| named.name(node.name)).collect();
        named
    }

    fn name(&self, uri: &str) -> Uri {
        // If both are here, the later one was not made by renaming this one.
        let is_free = |node: &Node<'_>| self.view.topology().position(node.name).is_none();
        self.later.node(uri).filter(is_free).map_or_else(|| Uri::known(uri), |node| node.uri())
    }

    fn cycles(&self) -> Result<BTreeSet<Vec<Uri>>> {
        let cycles = Graph::of_needs(self.view.topology()).groups().into_iter().filter(|it| it.is_cycle);
        let members = |entities: Vec<usize>| entities.iter().map(|at| self.uris[*at].clone()).collect::<BTreeSet<_>>();
        Ok(cycles.map(|cycle| Vec::from_iter(members(cycle.entities))).collect())
    }

    fn orphans(&self) -> Result<BTreeSet<Uri>> {
        Ok(self.view.orphans()?.iter().map(|orphan| self.name(orphan.uri.as_str())).collect())
    }
}

impl Diff {
    /// Each is a generation's number and its projection.
    pub fn between(from: (u64, &View), to: (u64, &View)) -> Result<Self> {
        #[derive(Deserialize, PartialEq)]
        struct Written {
            detail: Json,
        }
        fn changes<'a, T: Ord + Clone>(
            sides: &[Named<'a>; 2],
            of: impl Fn(&Named<'a>) -> Result<BTreeSet<T>>,
        ) -> Result<Changes<T>> {
            let (before, after) = (of(&sides[0])?, of(&sides[1])?);
            Ok(Changes {
                added: after.difference(&before).cloned().collect(),
                removed: before.difference(&after).cloned().collect(),
            })
        }
        let later = if from.0 > to.0 { from.1 } else { to.1 };
        let sides = [Named::new(from.1, later), Named::new(to.1, later)];
        let standing =
            |it: Node<'_>| Standing { status: it.status, modifier: it.modifier, stage: it.stage.map(String::from) };
        let positions: BTreeMap<&Uri, usize> = sides[1].uris.iter().zip(0..).collect();
        let (mut renamed, mut edited, mut statuses) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (old, uri) in from.1.nodes().zip(&sides[0].uris) {
            let Some(new) = positions.get(uri).map(|position| to.1.topology().node(*position)) else { continue };
            if old.name != new.name {
                renamed.insert(old.uri(), new.uri());
            }
            if from.1.fields::<Written>(old.position)? != to.1.fields(new.position)? {
                edited.push(uri.clone());
            }
            if standing(old) != standing(new) {
                statuses.push(StatusShift {
                    uri: uri.clone(),
                    title: new.title.map(String::from),
                    from: standing(old),
                    to: standing(new),
                });
            }
        }
        let [before, after] = sides.each_ref().map(|side| EdgeSet::new(side.view.topology(), &side.uris));
        let ((added, added_bundles), (removed, removed_bundles)) = (after.without(&before), before.without(&after));
        let bundles = Changes { added: added_bundles, removed: removed_bundles };
        Ok(Self {
            from: Side { generation: from.0, projection_id: from.1.id() },
            to: Side { generation: to.0, projection_id: to.1.id() },
            entities: changes(&sides, |side| Ok(side.uris.iter().cloned().collect()))?,
            renamed,
            edited,
            statuses,
            edges: Changes { added, removed },
            edge_bundles: Some(bundles).filter(|it| !it.added.is_empty() || !it.removed.is_empty()),
            cycles: changes(&sides, Named::cycles)?,
            orphans: changes(&sides, Named::orphans)?,
        })
    }
}
