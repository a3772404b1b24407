//! The graph as something to draw.

use std::collections::{BTreeSet, HashMap, HashSet};

use project_state_base::text::clipped;
use project_state_base::{Digest, Result};
use serde::Serialize;

use crate::View;
use crate::graph::{List, Numbers, neighbourhood};
use crate::model::{EdgeKind, Finding, Kind, Modifier, PairLimits, Status, Uri};

const LONGEST_PURPOSE: usize = 400;

/// Some or all of a projection's entities, with the edges among them.
#[derive(Debug, Serialize)]
pub struct Picture {
    /// The projection that it is of.
    pub projection_id: Digest,
    /// By URI.
    pub figures: Vec<Figure>,
    /// Each as the place of the figure that depends, how, and the place of the other.
    pub edges: Vec<(usize, EdgeKind, usize)>,
    /// The edges that are too many for `edges`.
    pub bundles: Vec<FigureBundle>,
    /// The places of the figures that can start now, most urgent first.
    pub buildable: Vec<usize>,
    /// Every problem in the ledgers.
    pub findings: Vec<Finding>,
}

/// An edge from each of some figures to each of some others.
#[derive(Debug, Serialize)]
pub struct FigureBundle {
    /// The name of the group that they lead to.
    pub group: String,
    /// The places of the figures that depend.
    pub from: Vec<usize>,
    /// How.
    pub kind: EdgeKind,
    /// The places of the others.
    pub to: Vec<usize>,
}

/// One entity in a picture.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "the fields are those of an entity, or say what they are")]
pub struct Figure {
    pub uri: Uri,
    pub kind: Kind,
    pub status: Status,
    pub modifier: Option<Modifier>,
    pub stage: Option<String>,
    pub purpose: Option<String>,
    pub source_ledger: String,
    pub tests: Vec<String>,
    pub unresolved: Vec<String>,
    pub level: u32,
    /// The number of its cycle, if it is in one.
    pub cycle: Option<usize>,
    pub is_orphan: bool,
    pub is_work: bool,
}

impl Picture {
    /// The whole of `view`; or, given a name and a depth, what a focus pack of it would hold.
    pub fn of(view: &View, around: Option<(&str, u32)>) -> Result<Self> {
        let topology = view.topology();
        let shown: BTreeSet<usize> = match around {
            Some((name, depth)) => neighbourhood(topology, view.find(name)?.position, depth).collect(),
            None => (0..topology.len()).collect(),
        };
        let places: HashMap<usize, usize> = shown.iter().copied().zip(0..).collect();
        let (buckets, orphans) = (view.build_order()?, view.orphans()?);
        let orphans: HashSet<&Uri> = orphans.iter().map(|orphan| &orphan.uri).collect();
        let mut levels = HashMap::new();
        for (number, bucket) in buckets.iter().enumerate() {
            levels.extend(
                bucket.entities.iter().map(|uri| (uri, (bucket.level, bucket.scc_id.as_ref().map(|_| number)))),
            );
        }
        let figure = |&position: &usize| {
            let node = topology.node(position);
            let entity = view.entity(node)?;
            let (level, cycle) = levels.get(&entity.uri).copied().unwrap_or_default();
            Ok(Figure {
                purpose: entity.purpose().map(|purpose| clipped(&purpose, LONGEST_PURPOSE)),
                is_orphan: orphans.contains(&entity.uri),
                is_work: node.is_work,
                uri: entity.uri,
                kind: entity.kind,
                status: entity.status,
                modifier: entity.modifier,
                stage: entity.stage,
                source_ledger: entity.source_ledger.to_string(),
                tests: entity.tests,
                unresolved: entity.unresolved,
                level,
                cycle,
            })
        };
        let components = shown.iter().filter_map(|&child| Some((child, EdgeKind::PartOf, topology.parent(child)?)));
        // A flow that needs an entity passes through it, and one edge says so.
        let is_implied = |&(from, kind, to): &(usize, EdgeKind, usize)| {
            matches!(kind, EdgeKind::PassesThrough | EdgeKind::BoundTo) && topology.has_edge(from, List::Needs, to)
        };
        let edges = topology.edges().chain(components).filter(|edge| !is_implied(edge));
        let mut edges: Vec<_> =
            edges.filter_map(|(from, kind, to)| Some((*places.get(&from)?, kind, *places.get(&to)?))).collect();
        let shown_of = |ends: &Numbers| ends.iter().filter_map(|end| places.get(&end).copied()).collect();
        let bundles = topology.bundles().iter().map(|it| FigureBundle {
            group: it.group.clone(),
            from: shown_of(&it.from),
            kind: it.kind,
            to: shown_of(&it.to),
        });
        let bundles = write_out_small(bundles.collect(), &mut edges);
        Ok(Self {
            projection_id: view.id(),
            figures: shown.iter().map(figure).collect::<Result<_>>()?,
            edges,
            bundles,
            buildable: view.buildable().filter_map(|(node, _)| places.get(&node.position).copied()).collect(),
            findings: view.findings()?,
        })
    }
}

/// Adds the edges of the small `bundles` to `edges`, and returns the others. A picture of a few entities shows
/// only a few ends of each.
fn write_out_small(bundles: Vec<FigureBundle>, edges: &mut Vec<(usize, EdgeKind, usize)>) -> Vec<FigureBundle> {
    let limits = PairLimits::STANDARD.among(bundles.iter().map(|it| (it.from.len(), it.to.len())));
    let (small, large): (Vec<_>, _) = bundles.into_iter().partition(|it| limits.writes_out(it.from.len(), it.to.len()));
    if !small.is_empty() {
        let mut known: HashSet<_> = edges.iter().copied().collect();
        for FigureBundle { from, kind, to, .. } in &small {
            let pairs = from.iter().flat_map(|from| to.iter().map(move |to| (*from, *kind, *to)));
            edges.extend(pairs.filter(|edge| known.insert(*edge)));
        }
    }
    large
}
