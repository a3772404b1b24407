//! Entities with a given status or stage.

use std::str::FromStr;

use project_state_base::UnknownWord;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Modifier, Stage, Status, Uri};
use crate::{Node, View};

/// A status, or a stage of the integration ledger. A word that is both means the status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum StatusFilter {
    /// Entities with this status.
    Status(Status),
    /// Entities at this stage.
    Stage(Stage),
}

/// The entities that have a status.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ByStatus {
    /// The status or stage that was asked for.
    pub status: StatusFilter,
    /// The modifier that was asked for.
    pub modifier: Option<Modifier>,
    /// The matches, sorted.
    pub entities: Vec<Uri>,
}

impl FromStr for StatusFilter {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        word.parse().map(Self::Status).or_else(|mut statuses: UnknownWord| {
            word.parse().map(Self::Stage).map_err(|mut stages: UnknownWord| {
                stages.expected.retain(|stage| !statuses.expected.contains(stage));
                statuses.expected.extend(stages.expected);
                statuses
            })
        })
    }
}

impl StatusFilter {
    pub(super) fn select(self, view: &View, modifier: Option<Modifier>) -> ByStatus {
        let matches = |entity: &Node<'_>| self.matches(entity) && (modifier.is_none() || entity.modifier == modifier);
        let entities =
            view.nodes().filter(|node| node.kind.has_progress()).filter(matches).map(|entity| entity.uri()).collect();
        ByStatus { status: self, modifier, entities }
    }

    fn matches(self, entity: &Node<'_>) -> bool {
        match self {
            Self::Status(status) => entity.status == status,
            // Whoever asks what is blocked also means what the map marks so.
            Self::Stage(Stage::Blocked) => entity.modifier == Some(Modifier::Blocked),
            Self::Stage(stage) => entity.stage == Some(stage.as_str()),
        }
    }
}
