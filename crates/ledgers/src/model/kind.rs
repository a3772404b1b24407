//! The kinds of entity.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What an entity is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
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
    /// An item of a work tracker or a plan.
    Task,
    /// A decision record, which can be looked up but is no part of the graph.
    Decision,
    /// A package of the code, as its manifest has it. It is in no list of work and in no count.
    Package,
}

impl Kind {
    /// Every kind that the graph has.
    pub const ALL: [Self; 8] = [
        Self::Component,
        Self::Capability,
        Self::Flow,
        Self::VisualElement,
        Self::Token,
        Self::Wire,
        Self::Task,
        Self::Package,
    ];

    /// What its URIs have before `://`.
    pub fn scheme(self) -> &'static str {
        match self {
            Self::Component => "component",
            Self::Capability => "capability",
            Self::Flow => "flow",
            Self::VisualElement => "skeleton",
            Self::Token => "token",
            Self::Wire => "wire",
            Self::Task => "task",
            Self::Decision => "decision",
            Self::Package => "package",
        }
    }

    /// Whether an entity of this kind is listed and counted by its status.
    pub fn has_progress(self) -> bool {
        self != Self::Package
    }

    /// Whether an entity of this kind is work, where its ledger says so.
    pub fn can_be_work(self) -> bool {
        matches!(self, Self::Component | Self::Capability | Self::Flow | Self::Task)
    }
}
