//! What the ledgers say, typed, before any name in them is resolved.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::str::FromStr;
use std::sync::Arc;

use project_state_base::canonical::Json;
use project_state_base::{Result, Timestamp};
use serde::{Deserialize, Serialize};

use crate::model::{
    DecisionRecord, Entity, EntryPoint, Finding, Kind, Meaning, Modifier, Origin, Remark, SourceEntry, Stage, Status,
    UnknownWord, Uri, Withheld,
};
use crate::source::Source;
use crate::yaml::{Document, Record};

/// What one file declares, or all of a project's.
#[derive(Default, Serialize, Deserialize)]
pub struct Declarations {
    /// The entries for `generated_from`.
    #[serde(with = "source_entries")]
    pub sources: Vec<SourceEntry>,
    /// In ledger order, repeats included.
    pub entities: Vec<Declared>,
    /// URIs that stand for several entities, or none: a token group, a screen element, the children of a task.
    pub groups: HashMap<Uri, Vec<Uri>>,
    /// References that belong to no entity, each with the subject of its finding.
    pub mentions: Vec<(String, Reference)>,
    /// The integration ledger's rows.
    pub rows: Vec<Row>,
    /// The wiring snapshot's edges.
    pub wiring: Vec<WiringEdge>,
    /// The lifecycle files.
    pub histories: Vec<Lifecycle>,
    /// The decision records, each with the words in it that may be ids.
    pub decisions: Vec<(DecisionRecord, Vec<String>)>,
    /// What could not be read.
    pub findings: Vec<Finding>,
}

/// A [`SourceEntry`] leaves empty fields out, which a cache without field names cannot read back.
mod source_entries {
    use project_state_base::SourceEntry;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(entries: &[SourceEntry], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            entries.iter().map(|it| (&it.path, it.hash, it.revision, &it.snapshot_id, it.snapshot_generation)),
        )
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<SourceEntry>, D::Error> {
        let entry = |(path, hash, revision, snapshot_id, snapshot_generation)| SourceEntry {
            path,
            hash,
            revision,
            snapshot_id,
            snapshot_generation,
        };
        Ok(Vec::deserialize(deserializer)?.into_iter().map(entry).collect())
    }
}

impl Declarations {
    pub(crate) fn of(file: &Source) -> Self {
        Self { sources: vec![file.hash().into()], ..Self::default() }
    }

    pub(crate) fn append(&mut self, more: Self) {
        let Self { sources, entities, groups, mentions, rows, wiring, histories, decisions, findings } = more;
        self.sources.extend(sources);
        match self.entities.is_empty() {
            true => self.entities = entities,
            false => self.entities.extend(entities),
        }
        self.groups.extend(groups);
        self.mentions.extend(mentions);
        self.rows.extend(rows);
        self.wiring.extend(wiring);
        self.histories.extend(histories);
        self.decisions.extend(decisions);
        self.findings.extend(findings);
    }

    pub(crate) fn read_yaml(
        &mut self,
        source: &Source,
        read: impl FnOnce(Record<'_>, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let ((), findings) = Document::read(source, |root| read(root, self))?;
        self.findings.extend(findings);
        Ok(())
    }

    /// Adds to the file's entry in `generated_from`.
    pub(crate) fn describe(&mut self, describe: impl FnOnce(&mut SourceEntry)) {
        if let Some(entry) = self.sources.first_mut() {
            describe(entry);
        }
    }
}

/// An entity as its own node describes it. Its status and edges are filled in by linking.
#[derive(Serialize, Deserialize)]
pub struct Declared {
    /// What the projection keeps of it.
    #[serde(with = "EveryField")]
    pub entity: Entity,
    /// The line where its node starts.
    pub line: Option<usize>,
    /// What it says of its own status.
    pub progress: Option<Progress>,
    /// The names that it refers to.
    pub references: Vec<Reference>,
    /// The entities that are declared inside it.
    pub children: Vec<Declared>,
}

/// An [`Entity`] with no field left out, so that a cache needs no names for them.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Entity")]
struct EveryField {
    assignee: Option<String>,
    blocked_by: Vec<Uri>,
    blocking: Vec<Uri>,
    bundled: BTreeMap<String, BTreeSet<String>>,
    calls: Vec<Uri>,
    deferred_until: Option<Timestamp>,
    descriptive: bool,
    detail: Json,
    entity_uuid: Option<String>,
    entry_point: Option<EntryPoint>,
    flow_refs: Vec<Uri>,
    independent: bool,
    kind: Kind,
    last_observation_severity: Option<String>,
    last_touched: Option<String>,
    modifier: Option<Modifier>,
    parent: Option<Uri>,
    parents: Vec<Uri>,
    priority: Option<u8>,
    rank: Vec<i64>,
    remarks: Vec<Remark>,
    source_jsonpointer: String,
    source_ledger: Arc<str>,
    stage: Option<String>,
    status: Status,
    test_count: Json,
    tests: Vec<String>,
    tests_with: Vec<Uri>,
    title: Option<String>,
    tokens: Vec<Uri>,
    unresolved: Vec<String>,
    uri: Uri,
    visual_refs: Vec<Uri>,
    withheld: Option<Withheld>,
}

impl Declared {
    /// Where its node is.
    pub fn origin(&self) -> Origin {
        self.entity.origin(self.line)
    }

    /// Whether it is neither finished nor set aside.
    pub(crate) fn is_open(&self) -> bool {
        self.progress.as_ref().is_none_or(|progress| progress.status != Status::Verified)
            && self.entity.withheld != Some(Withheld::SetAside)
    }

    /// Does what `remark` asks of an unfinished task, and keeps the words for `query why`. The first reason stands.
    pub(crate) fn heed(&mut self, remark: Remark) {
        let progress = self.progress.get_or_insert_with(|| Progress::at(Status::Planned));
        if progress.status == Status::Verified {
            return;
        }
        let (modifier, withheld) = match remark.meaning {
            Meaning::SetAside | Meaning::Condition => (Some(Modifier::Skipped), Some(Withheld::SetAside)),
            Meaning::NotApproved => (None, Some(Withheld::NotApproved)),
            Meaning::ForPerson => (None, Some(Withheld::ForPerson)),
            Meaning::Blocked => (Some(Modifier::Blocked), None),
            Meaning::Order => (None, None),
        };
        progress.modifier = progress.modifier.or(modifier);
        self.entity.withheld = self.entity.withheld.or(withheld);
        self.entity.descriptive |= remark.meaning == Meaning::Condition;
        self.entity.remarks.push(remark);
    }
}

/// A URI or bare name, as written.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reference {
    /// What is said about the target.
    pub relation: Relation,
    /// The name.
    pub target: String,
    /// Where it is written.
    pub origin: Origin,
    /// Whether a sound ledger can lack the target, which makes that a warning.
    pub may_dangle: bool,
}

impl Reference {
    /// A reference to `target` that is written at `origin`.
    pub fn new(relation: Relation, target: impl Into<String>, origin: Origin) -> Self {
        Self { relation, target: target.into(), origin, may_dangle: false }
    }
}

/// What the owner of a reference says about its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "`verb` says what each means")]
pub enum Relation {
    Needs,
    Blocks,
    Calls,
    CalledBy,
    /// A flow passes through the target.
    Visits,
    InFlow,
    BindsTo,
    BoundFrom,
    UsesToken,
    /// A task is a part of the target.
    ChildOf,
    Mentions,
    /// Users come in through the target.
    EntersAt,
    /// The target is a group, and the owner needs each member but itself.
    NeedsOthers,
    /// A box needs the target only because that comes first in their file.
    Follows,
    /// The target is a dev-dependency of a package.
    TestsWith,
}

impl Relation {
    /// Whether the owner cannot start before the target is finished.
    pub fn is_need(self) -> bool {
        matches!(self, Self::Needs | Self::NeedsOthers | Self::Visits | Self::BindsTo | Self::Follows)
    }

    /// The words between the owner and the target in a finding.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Needs | Self::NeedsOthers => "needs",
            Self::Follows => "follows",
            Self::Blocks => "blocks",
            Self::Calls => "calls",
            Self::TestsWith => "tests with",
            Self::CalledBy => "is called by",
            Self::Visits => "passes through",
            Self::InFlow => "takes part in",
            Self::BindsTo => "binds to",
            Self::BoundFrom => "is bound from",
            Self::UsesToken => "uses",
            Self::ChildOf => "is a part of",
            Self::Mentions | Self::EntersAt => "names",
        }
    }
}

/// What a status or stage word says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// How far along it is.
    pub status: Status,
    /// A condition beside the status.
    pub modifier: Option<Modifier>,
    /// The ledger's own word.
    pub stage: Option<String>,
}

impl Progress {
    /// A status alone.
    pub fn at(status: Status) -> Self {
        Self { status, modifier: None, stage: None }
    }

    /// Reads a word from a `stage` column or key, which keeps even an unknown word.
    pub(crate) fn from_stage(word: &str) -> (Self, Option<UnknownWord>) {
        let stage = word.parse::<Stage>();
        let spelling = stage.as_ref().map_or(word, |stage| stage.as_str()).to_owned();
        let progress = word.parse::<Self>();
        let unknown = stage.err().filter(|_| progress.is_err());
        (Self { stage: Some(spelling), ..progress.unwrap_or(Self::at(Status::Planned)) }, unknown)
    }
}

impl FromStr for Progress {
    type Err = UnknownWord;

    /// People mix the vocabularies, so a stage or a modifier is understood in a status's place.
    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        word.parse().map(Self::at).or_else(|expected| {
            let (stage, modifier) = (word.parse::<Stage>().ok(), word.parse::<Modifier>().ok());
            if stage.is_none() && modifier.is_none() {
                return Err(expected);
            }
            let status = stage.map_or(Status::Planned, Stage::status);
            Ok(Self { status, modifier, stage: stage.map(|stage| stage.to_string()) })
        })
    }
}

/// A row of the integration ledger's table.
#[derive(Serialize, Deserialize)]
pub struct Row {
    /// Its work package.
    pub wp: Option<String>,
    /// The component's id, which may have several [`Row::readings`].
    pub component: String,
    /// What it says of its own status.
    pub progress: Option<Progress>,
    /// Its generation, which an informal row lacks.
    pub generation: Option<u64>,
    /// The work packages and components that it needs.
    pub deps: Vec<String>,
    /// Where it is written.
    pub origin: Origin,
}

impl Row {
    /// What a name in the table can mean, the likeliest first: `__main__` is that name, or else `main` in bold.
    pub fn readings(name: &str) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(name), |name| Some(name.strip_prefix('_')?.strip_suffix('_')?.trim()))
    }
}

/// A call that was extracted from the code.
#[derive(Serialize, Deserialize)]
pub struct WiringEdge {
    /// The caller.
    pub from: Endpoint,
    /// The callee.
    pub to: Endpoint,
    /// Whether the code still has it.
    pub is_live: bool,
    /// Where it is written.
    pub origin: Origin,
    /// The edge as it is written.
    pub node: Json,
}

/// One end of a [`WiringEdge`].
#[derive(Serialize, Deserialize)]
pub struct Endpoint {
    /// The component's id.
    pub component: String,
    /// The symbol in that component.
    pub symbol: Option<String>,
}

/// One entity's lifecycle file.
#[derive(Serialize, Deserialize)]
pub struct Lifecycle {
    /// Its identity across renames.
    pub entity_uuid: Option<String>,
    /// Each old URI with the new one, oldest first.
    pub renames: Vec<(Uri, Uri)>,
    /// The URIs that it was created with and has now.
    pub uris: Vec<Uri>,
    /// Retired, with no successor.
    pub is_expired: bool,
    /// Where it is written.
    pub origin: Origin,
}
