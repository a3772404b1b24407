//! One node of the graph.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use project_state_base::Timestamp;
use project_state_base::canonical::Json;
use project_state_base::text::clipped;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EntryPoint, Kind, Modifier, Origin, Quoted, Remark, Status, Uri};

const LONGEST_TITLE: usize = 240;

/// The first line of `text`, cut to the length of a title.
pub(crate) fn title_from(text: &str) -> Option<String> {
    text.trim().lines().next().map(|line| clipped(line, LONGEST_TITLE))
}

/// A ledger's own reason not to hand a task out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Withheld {
    /// Its status, or its parent's, is not one that the tracker takes as ready.
    CustomStatus,
    /// It is not in the tag that is in use.
    OtherTag,
    /// It is a subtask of a finished task.
    FinishedParent,
    /// Its plan is not approved.
    NotApproved,
    /// A person has to do it.
    ForPerson,
    /// It is a standing note, which holds nothing up.
    Pinned,
    /// Its author has deferred or dropped it, so it holds nothing up.
    SetAside,
}

impl std::fmt::Display for Withheld {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// One node of the graph. Every list is sorted, and every URI in one names an entity.
// The fields must stay in canonical order: the projector writes them without sorting.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Entity {
    /// Whom its tracker has given it to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    /// What it needs first.
    pub blocked_by: Vec<Uri>,
    /// What needs it first: the exact inverse of `blocked_by`.
    pub blocking: Vec<Uri>,
    /// The large groups whose edges are in the projection's `edge_bundles`, under the name of the list that lacks them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bundled: BTreeMap<String, BTreeSet<String>>,
    /// What it uses at run time. This never affects order or readiness.
    pub calls: Vec<Uri>,
    /// When its `SKIPPED` ends, if a date is all that causes that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deferred_until: Option<Timestamp>,
    /// Set if it only describes or groups, as a UI component or a phase does, though others of its kind are work.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub descriptive: bool,
    /// Its node as the ledger has it, less its child entities.
    pub detail: Json,
    /// Its identity across renames.
    pub entity_uuid: Option<String>,
    /// Why it is a root, if it is tagged as one.
    pub entry_point: Option<EntryPoint>,
    /// The flows that it takes part in.
    pub flow_refs: Vec<Uri>,
    /// Set if what its parent needs does not hold it, as in Backlog.md.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub independent: bool,
    /// What it is.
    pub kind: Kind,
    /// The severity of the newest unresolved observation about it.
    pub last_observation_severity: Option<String>,
    /// Its node's own `last_touched`.
    pub last_touched: Option<String>,
    /// A condition beside the status.
    pub modifier: Option<Modifier>,
    /// A capability's component, or the first of a task's `parents`.
    pub parent: Option<Uri>,
    /// The tasks that a task is a part of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parents: Vec<Uri>,
    /// A task's priority in its tracker; 0 is the most urgent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub priority: Option<u8>,
    /// An open box's place among work of the same priority. Lists compare item by item, and the lowest is first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rank: Vec<i64>,
    /// Its author's words, where they keep it from being offered or give it its place in the order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<Remark>,
    /// The RFC 6901 pointer to its node in `source_ledger`.
    pub source_jsonpointer: String,
    /// The file that declares it.
    pub source_ledger: Arc<str>,
    /// The ledger stage, or the tracker's own word, that its status comes from.
    pub stage: Option<String>,
    /// How far along it is.
    pub status: Status,
    /// The ledger's own counts, or else `{"scenarios": n}`.
    #[schemars(extend("type" = "object"))]
    pub test_count: Json,
    /// The paths of its tests.
    pub tests: Vec<String>,
    /// The packages that only its tests use: its dev-dependencies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests_with: Vec<Uri>,
    /// What people call it: its title or name, or else the first line of its purpose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The design tokens that it uses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<Uri>,
    /// Needs that name nothing, as they were written. Any one keeps it from being buildable.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unresolved: Vec<String>,
    /// Its name.
    pub uri: Uri,
    /// The interactions that are bound to it.
    pub visual_refs: Vec<Uri>,
    /// Why its tracker would not hand it out, whatever its needs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Withheld>,
}

impl Entity {
    /// One line on what it is for, if its ledger has one.
    pub fn purpose(&self) -> Option<String> {
        Quoted::of(&self.detail).purpose(self.kind)
    }

    /// Sets the title to the first line of the first of `candidates` that has one.
    pub fn set_title<'a>(&mut self, candidates: impl IntoIterator<Item = &'a str>) {
        self.title = candidates.into_iter().find_map(title_from);
    }

    /// Whether it is offered once nothing holds it.
    pub fn is_work(&self) -> bool {
        self.kind.can_be_work() && !self.descriptive
    }

    /// The test scenarios that its ledger lists.
    pub fn scenarios(&self) -> Vec<Json> {
        Quoted::of(&self.detail).scenarios()
    }

    /// A capability's component. A task's parent lends it no edges.
    pub fn component(&self) -> Option<&Uri> {
        self.parent.as_ref().filter(|_| self.kind == Kind::Capability)
    }

    /// Where its node is, which starts at `line`.
    pub fn origin(&self, line: Option<usize>) -> Origin {
        Origin { path: self.source_ledger.clone(), line, jsonpointer: Some(self.source_jsonpointer.as_str().into()) }
    }
}
