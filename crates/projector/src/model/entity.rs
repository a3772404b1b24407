//! One node of the graph.

use std::sync::Arc;

use project_state_events::canonical::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EntryPoint, Modifier, Origin, Status, Uri};

/// What an entity is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A component of the contract map, or a UI component.
    Component,
    /// One thing that a component can do.
    Capability,
    /// A path through the system.
    Flow,
    /// One interaction on a screen.
    VisualElement,
    /// A design token.
    Token,
    /// A symbol of the wiring snapshot.
    Wire,
}

impl Kind {
    pub(crate) const ALL: [Self; 6] =
        [Self::Component, Self::Capability, Self::Flow, Self::VisualElement, Self::Token, Self::Wire];

    pub(crate) fn scheme(self) -> &'static str {
        match self {
            Self::Component => "component",
            Self::Capability => "capability",
            Self::Flow => "flow",
            Self::VisualElement => "skeleton",
            Self::Token => "token",
            Self::Wire => "wire",
        }
    }
}

/// One node of the graph. Every list is sorted, and every URI in one names an entity.
// The fields are in canonical order, which spares the writer a sort for each entity.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Entity {
    /// What it needs first.
    pub blocked_by: Vec<Uri>,
    /// What needs it first: the exact inverse of `blocked_by`.
    pub blocking: Vec<Uri>,
    /// What it uses at run time. This never affects order or readiness.
    pub calls: Vec<Uri>,
    /// Its node as the ledger has it, less its child entities.
    pub detail: Json,
    /// Its identity across renames.
    pub entity_uuid: Option<String>,
    /// Why it is a root, if it is tagged as one.
    pub entry_point: Option<EntryPoint>,
    /// The flows that it takes part in.
    pub flow_refs: Vec<Uri>,
    /// What it is.
    pub kind: Kind,
    /// The severity of the newest unresolved observation about it.
    pub last_observation_severity: Option<String>,
    /// Its node's own `last_touched`.
    pub last_touched: Option<String>,
    /// A condition beside the status.
    pub modifier: Option<Modifier>,
    /// A capability's component.
    pub parent: Option<Uri>,
    /// The RFC 6901 pointer to its node in `source_ledger`.
    pub source_jsonpointer: String,
    /// The file that declares it.
    pub source_ledger: Arc<str>,
    /// The ledger stage that its status comes from.
    pub stage: Option<String>,
    /// How far along it is.
    pub status: Status,
    /// The ledger's own counts, or else `{"scenarios": n}`.
    #[schemars(extend("type" = "object"))]
    pub test_count: Json,
    /// The paths of its tests.
    pub tests: Vec<String>,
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
}

/// The few keys of `detail` that answers quote.
#[derive(Default, Deserialize)]
struct Quoted {
    purpose: Option<Json>,
    description: Option<Json>,
    name: Option<Json>,
    test_scenarios: Option<Json>,
}

impl Entity {
    /// One line on what it is for, if its ledger has one.
    pub fn purpose(&self) -> Option<String> {
        let Quoted { purpose, description, name, .. } = self.quoted();
        [purpose, description, name].into_iter().flatten().find_map(|text| text.read())
    }

    pub(crate) fn scenarios(&self) -> Vec<Json> {
        let Some(scenarios) = self.quoted().test_scenarios else { return Vec::new() };
        scenarios.read().unwrap_or_else(|| vec![scenarios])
    }

    /// Where its node is, which starts at `line`.
    pub(crate) fn origin(&self, line: Option<usize>) -> Origin {
        Origin { path: self.source_ledger.clone(), line, jsonpointer: Some(self.source_jsonpointer.as_str().into()) }
    }

    pub(crate) fn is_verified(&self) -> bool {
        self.status == Status::Verified
    }

    fn quoted(&self) -> Quoted {
        // serde would also fill a struct from a list, by position.
        self.detail.as_str().starts_with('{').then(|| self.detail.read()).flatten().unwrap_or_default()
    }
}
