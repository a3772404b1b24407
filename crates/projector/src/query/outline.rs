//! The whole plan, for a reader that cannot ask questions: the report's page.
//!
//! Every entity's `why` or `impact` together would be quadratic. So the outline holds the graphs that those queries
//! walk, with all their rules applied, and leaves only the walking to the page.

use std::collections::BTreeSet;

use project_state_base::text::clipped;
use project_state_base::{Digest, Result, Timestamp};
use serde::Serialize;

use super::progress::ledger_of;
use super::search;
use super::why::{Cause, Causes};
use crate::graph::impact_graph;
use crate::model::{
    DecisionRecord, Description, EdgeKind, Finding, Kind, Modifier, Quoted, Standing, Status, Uri, Withheld,
};
use crate::picture::{FigureBundle, Picture};
use crate::{Node, View};

/// In bytes. The ledger has the rest.
const LONGEST_PASSAGE: usize = 4000;

/// All that the report shows of a projection. It is only for serializing, and its shape is no interface.
#[derive(Debug, Serialize)]
pub struct Outline {
    projection_id: Digest,
    /// By URI. The other fields name an entity by its place here.
    entities: Vec<Item>,
    records: Vec<Record>,
    edges: Vec<(usize, EdgeKind, usize)>,
    bundles: Vec<FigureBundle>,
    buildable: Vec<usize>,
    findings: Vec<Finding>,
    /// What each moment waits for. Entity `n` starts at `2n` and ends at `2n + 1`; later places only pass a wait on.
    waits: Vec<Vec<usize>>,
    /// Where a change spreads to from each entity. Places after the entities only pass it on.
    spreads: Vec<Vec<usize>>,
}

#[derive(Debug, Serialize)]
struct Item {
    uri: Uri,
    title: Option<String>,
    kind: Kind,
    status: Status,
    modifier: Option<Modifier>,
    stage: Option<String>,
    is_work: bool,
    is_finished: bool,
    is_orphan: bool,
    /// What `why` says of it as a root cause.
    cause: Option<Cause>,
    withheld: Option<Withheld>,
    unresolved: Vec<String>,
    priority: Option<u8>,
    assignee: Option<String>,
    /// The start of its URI, by which `progress` groups it.
    ledger: String,
    source: String,
    /// A capability's component, whose tests are its own too.
    component: Option<usize>,
    labels: Vec<String>,
    passages: Vec<(&'static str, String)>,
    files: Vec<String>,
    tests: Vec<String>,
    short_name: String,
    words: [String; search::FIELDS],
}

/// A decision record.
#[derive(Debug, Serialize)]
struct Record {
    uri: Uri,
    title: String,
    decision: String,
    standing: Standing,
    successor: Option<Uri>,
    date: Option<Timestamp>,
    about: Vec<String>,
    source: String,
    words: [String; search::FIELDS],
}

impl Outline {
    /// That of `view`.
    pub fn of(view: &View) -> Result<Self> {
        let Picture { projection_id, figures, edges, bundles, buildable, findings } = Picture::of(view, None)?;
        let (topology, causes) = (view.topology(), Causes::of(view));
        let entities =
            view.nodes().zip(figures).map(|(node, figure)| Item::of(view, node, causes.cause(node), figure.is_orphan));
        let mut spreads = impact_graph(topology).incoming();
        // A change to a component is a change to its capabilities.
        for (entity, next) in spreads.iter_mut().enumerate().take(topology.len()) {
            next.extend(topology.children(entity));
        }
        Ok(Self {
            projection_id,
            entities: entities.collect::<Result<_>>()?,
            records: view.decisions()?.into_iter().map(Record::of).collect(),
            edges,
            bundles,
            buildable,
            findings,
            waits: causes.waits.outgoing(),
            spreads,
        })
    }
}

impl Item {
    fn of(view: &View, node: Node<'_>, cause: Option<Cause>, is_orphan: bool) -> Result<Self> {
        let entity = view.entity(node)?;
        let description = Description::of(&entity);
        let words = search::entity_words(node, &Quoted::of(&entity.detail), &description).map(distinct);
        let Description { passages, files, labels, .. } = description;
        Ok(Self {
            words,
            uri: entity.uri,
            title: entity.title,
            kind: node.kind,
            status: node.status,
            modifier: node.modifier,
            stage: entity.stage,
            is_work: node.is_work,
            is_finished: node.is_finished(),
            is_orphan,
            cause,
            withheld: node.withheld,
            unresolved: if node.has_unresolved_need { entity.unresolved } else { Vec::new() },
            priority: entity.priority,
            assignee: entity.assignee,
            ledger: ledger_of(node).into(),
            source: entity.source_ledger.to_string(),
            component: node.parent().map(|component| component.position),
            labels,
            passages: passages.into_iter().map(|(heading, text)| (heading, clipped(&text, LONGEST_PASSAGE))).collect(),
            files,
            tests: entity.tests,
            short_name: node.short_name().into(),
        })
    }
}

impl Record {
    fn of(record: DecisionRecord) -> Self {
        Self {
            words: search::record_words(&record).map(distinct),
            decision: clipped(&record.decision, LONGEST_PASSAGE),
            uri: record.uri,
            title: record.title,
            standing: record.standing,
            successor: record.successor,
            date: record.date,
            about: record.about,
            source: record.path,
        }
    }
}

/// Each word once, with spaces between.
fn distinct(words: Vec<String>) -> String {
    Vec::from_iter(BTreeSet::from_iter(words)).join(" ")
}
