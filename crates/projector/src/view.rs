//! A projection as queries see it: an index of the whole, and each entity decoded on demand.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use project_state_base::{Code, Digest, Error, Result, SourceEntry, Timestamp, both, canonical};
use project_state_ledgers::model::Package;
use project_state_storage::seal::{Content, Excerpts};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::graph::{Node, Numbers, Topology};
use crate::model::{
    Bucket, Buildable, DecisionRecord, EdgeBundle, EdgeSource, Entity, Finding, Kind, ObservationsSummary,
    OpenObservation, Orphan, Projection, Severity, Uri,
};

/// All that is derived from a projection's text so that a query need not decode it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Index {
    topology: Topology,
    /// Where each entity starts in the list of them. One byte lies between it and the next.
    entity_bounds: Numbers,
    renames: BTreeMap<Uri, Uri>,
    /// With the work that is deferred to a date.
    buildable: Numbers,
    waiting_chains: Numbers,
    finding_counts: FindingCounts,
    has_decisions: bool,
}

/// How many findings a projection has.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct FindingCounts {
    /// Of any severity.
    pub all: usize,
    /// Those that close the gate.
    pub blocking: usize,
}

impl Index {
    /// The index of a projection that is only at hand as text.
    pub fn read(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Written<'a> {
            #[serde(borrow)]
            entities: Vec<&'a RawValue>,
        }
        // Measured in the text, since another release may have written other fields.
        let (projection, written) = both(|| parse_projection(text), || parse::<Written<'_>>(text));
        let (projection, bounds) = (projection?, bounds(written?.entities.iter().map(|entity| entity.get().len())));
        Ok(Self::new(&projection, Topology::new(&projection.entities, &projection.edge_bundles), bounds))
    }

    /// Writes `projection` canonically, and indexes it on the way.
    pub fn write(mut projection: Projection) -> Result<(Content, Self)> {
        let entities = std::mem::take(&mut projection.entities);
        let (first, second) = entities.split_at(entities.len() / 2);
        let (first, second) = both(|| WrittenEntities::of(first), || WrittenEntities::of(second));
        let halves = [first?, second?];
        let entity_bounds = bounds(halves.iter().flat_map(|half| &half.lengths).copied());
        let (content, index) = both(
            || Content::with(&projection, [("entities", list_of(&halves))]),
            || {
                let index = Self::new(&projection, Topology::new(&entities, &projection.edge_bundles), entity_bounds);
                drop(entities);
                index
            },
        );
        Ok((content?, index))
    }

    /// The index of a projection whose entities will never be decoded.
    pub fn without_texts(projection: &Projection) -> Self {
        Self::new(projection, Topology::new(&projection.entities, &projection.edge_bundles), bounds([].into_iter()))
    }

    fn new(projection: &Projection, topology: Topology, entity_bounds: Numbers) -> Self {
        let mut undated = projection.next_buildable.iter();
        let mut rows = Vec::new();
        for deferred in &projection.deferred {
            rows.extend(undated.by_ref().take(deferred.rank.saturating_sub(rows.len())));
            rows.push(&deferred.row);
        }
        rows.extend(undated);
        let offered = || rows.iter();
        let blocking = projection.findings.iter().filter(|finding| finding.severity == Severity::Blocking).count();
        Self {
            entity_bounds,
            renames: projection.renames.clone(),
            buildable: offered().filter_map(|row| topology.position(row.uri.as_str())).collect(),
            waiting_chains: offered().map(|row| row.waiting_chain as usize).collect(),
            finding_counts: FindingCounts { all: projection.findings.len(), blocking },
            has_decisions: !projection.decisions.is_empty(),
            topology,
        }
    }
}

fn parse_projection(text: &str) -> Result<Projection> {
    let mut projection: Projection = parse(text)?;
    // Generations from before the key `descriptive` tell it only by the file that declares an entity.
    for entity in &mut projection.entities {
        entity.descriptive |= match entity.kind {
            Kind::Component => entity.source_ledger.starts_with(".design-ledger/skeletons/"),
            Kind::Flow => entity.source_ledger.starts_with("progress/contract-map."),
            _ => false,
        };
    }
    Ok(projection)
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| {
        let message = format!("another program or version made this projection, and it cannot be read: {cause}");
        Error::new(Code::NewerFormat, message, "ask about another generation, or upgrade project-state")
    })
}

/// Where each item of a list starts, given their lengths.
fn bounds(lengths: impl Iterator<Item = usize>) -> Numbers {
    let ends = lengths.scan(1, |end, length| {
        *end += length + 1;
        Some(*end)
    });
    [1].into_iter().chain(ends).collect()
}

/// Entities as canonical JSON, with commas between them.
struct WrittenEntities {
    text: String,
    lengths: Vec<usize>,
}

impl WrittenEntities {
    fn of(entities: &[Entity]) -> Result<Self> {
        // Room that is never written to costs nothing, and growing would copy all that came before.
        const ROOM_BESIDE_DETAIL: usize = 1024;
        let room = entities.iter().map(|entity| entity.detail.as_str().len() + ROOM_BESIDE_DETAIL).sum();
        let (mut bytes, mut lengths) = (Vec::with_capacity(room), Vec::with_capacity(entities.len()));
        for entity in entities {
            let start = bytes.len();
            // An entity's fields are in canonical order and none is a float, so there is nothing to sort or respell.
            serde_json::to_writer(&mut bytes, entity).map_err(Error::internal)?;
            debug_assert_eq!(bytes[start..], *canonical::to_string(entity)?.as_bytes());
            lengths.push(bytes.len() - start);
            bytes.push(b',');
        }
        bytes.pop();
        Ok(Self { text: String::from_utf8(bytes).map_err(Error::internal)?, lengths })
    }
}

fn list_of(parts: &[WrittenEntities]) -> String {
    let inside = parts.iter().filter(|part| !part.text.is_empty()).flat_map(|part| [",", &part.text]).skip(1);
    ["["].into_iter().chain(inside).chain(["]"]).collect::<Vec<_>>().concat()
}

/// One projection, ready for questions.
pub struct View {
    id: Digest,
    index: Index,
    text: Box<dyn Excerpts>,
    packages: OnceLock<Result<Arc<BTreeMap<usize, Package>>>>,
}

impl View {
    /// The projection `id`, from its `text` and the index of that text.
    pub fn new(id: Digest, index: Index, text: impl Excerpts + 'static) -> Self {
        Self { id, index, text: Box::new(text), packages: OnceLock::new() }
    }

    /// A projection that is stored nowhere.
    pub fn of(projection: Projection) -> Result<Self> {
        Index::write(projection).map(|(content, index)| Self::new(content.id(), index, content))
    }

    /// A projection from its text alone.
    pub fn read(text: &str) -> Result<Self> {
        Self::of(parse_projection(text)?)
    }

    /// The projection as it stands at `now`, when some deferrals may have ended. Its id stays the same.
    #[must_use]
    pub fn as_of(mut self, now: Timestamp) -> Self {
        self.index.topology.end_deferrals(now);
        self
    }

    /// Its content hash.
    pub fn id(&self) -> Digest {
        self.id
    }

    /// Every entity, by URI.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.topology().nodes()
    }

    /// The entity that [`Self::nodes`] gives at `place`.
    pub fn node_at(&self, place: usize) -> Option<Node<'_>> {
        (place < self.entity_count()).then(|| self.topology().node(place))
    }

    /// The number of entities.
    pub fn entity_count(&self) -> usize {
        self.topology().len()
    }

    /// The entity with this URI, current or former.
    pub fn node(&self, uri: &str) -> Option<Node<'_>> {
        let position = self.topology().position(self.renames().get(uri).map_or(uri, Uri::as_str))?;
        Some(self.topology().node(position))
    }

    /// The URIs that `node` had before it was renamed.
    pub fn former_uris(&self, node: Node<'_>) -> Vec<Uri> {
        self.renames().iter().filter(|(_, now)| now.as_str() == node.name).map(|(former, _)| former.clone()).collect()
    }

    /// All that the projection says of `node`.
    pub fn entity(&self, node: Node<'_>) -> Result<Entity> {
        Ok(Entity { modifier: node.modifier, deferred_until: node.deferred_until, ..self.fields(node.position)? })
    }

    /// The work that can start now, most urgent first.
    pub fn buildable(&self) -> impl ExactSizeIterator<Item = (Node<'_>, Buildable)> {
        let node = |place: usize| self.topology().node(self.index.buildable.get(place));
        let places = Vec::from_iter((0..self.index.buildable.len()).filter(|it| node(*it).deferred_until.is_none()));
        places.into_iter().map(move |place| {
            let node = node(place);
            let waiting_chain = self.index.waiting_chains.get(place) as u32;
            (
                node,
                Buildable { uri: node.uri(), title: node.title.map(String::from), status: node.status, waiting_chain },
            )
        })
    }

    /// How many findings there are.
    pub fn finding_counts(&self) -> FindingCounts {
        self.index.finding_counts
    }

    /// Every problem met while projecting, the most serious first.
    pub fn findings(&self) -> Result<Vec<Finding>> {
        self.decode("findings", None)
    }

    /// The decision records, by URI.
    pub fn decisions(&self) -> Result<Vec<DecisionRecord>> {
        if self.index.has_decisions { self.decode("decisions", None) } else { Ok(Vec::new()) }
    }

    /// The findings that close the gate.
    pub fn blocking_findings(&self) -> Result<Vec<Finding>> {
        let mut findings = if self.finding_counts().blocking > 0 { self.findings()? } else { Vec::new() };
        findings.retain(|finding| finding.severity == Severity::Blocking);
        Ok(findings)
    }

    pub(crate) fn topology(&self) -> &Topology {
        &self.index.topology
    }

    pub(crate) fn renames(&self) -> &BTreeMap<Uri, Uri> {
        &self.index.renames
    }

    /// The entity at `position` as a `T`, which may want only a few of its fields.
    pub(crate) fn fields<T: DeserializeOwned>(&self, position: usize) -> Result<T> {
        let Range { start, end } = self.index.entity_bounds.span(position);
        self.decode("entities", Some(start..end.saturating_sub(1)))
    }

    /// The packages by their positions, decoded only once.
    pub(crate) fn packages(&self) -> Result<Arc<BTreeMap<usize, Package>>> {
        #[derive(Deserialize)]
        struct Described {
            detail: Package,
        }
        let decode = || {
            let nodes = self.nodes().filter(|node| node.kind == Kind::Package);
            let packages = nodes.map(|node| Ok((node.position, self.fields::<Described>(node.position)?.detail)));
            packages.collect::<Result<_>>().map(Arc::new)
        };
        self.packages.get_or_init(decode).clone()
    }

    /// The ledgers that it was made from.
    pub fn sources(&self) -> Result<Vec<SourceEntry>> {
        self.decode("generated_from", None)
    }

    pub(crate) fn build_order(&self) -> Result<Vec<Bucket>> {
        self.decode("build_order", None)
    }

    /// In the order of the topology's bundles.
    pub(crate) fn edge_bundles(&self) -> Result<Vec<EdgeBundle>> {
        if self.topology().bundles().is_empty() { Ok(Vec::new()) } else { self.decode("edge_bundles", None) }
    }

    pub(crate) fn edge_sources(&self) -> Result<Vec<EdgeSource>> {
        self.decode("edge_sources", None)
    }

    pub(crate) fn observations(&self) -> Result<Vec<OpenObservation>> {
        self.decode("observations", None)
    }

    pub(crate) fn observations_summary(&self) -> Result<ObservationsSummary> {
        self.decode("observations_summary", None)
    }

    pub(crate) fn orphans(&self) -> Result<Vec<Orphan>> {
        self.decode("orphans", None)
    }

    fn decode<T: DeserializeOwned>(&self, member: &str, part: Option<Range<usize>>) -> Result<T> {
        serde_json::from_slice(&self.text.excerpt(member, part)?).map_err(Error::internal)
    }
}
