//! What a claim remembers of its task, so that the task can be found again in a plan that has changed.

use project_state_projector::model::Uri;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::TaskId;

/// A task of the store or an item of the plan, as it was when somebody worked on it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Subject {
    /// A task of the store.
    Task {
        /// Its id, which never changes.
        task_id: TaskId,
    },
    /// An item of the plan.
    Item {
        /// Its id and its place.
        #[serde(flatten)]
        entity: Box<ClaimedEntity>,
        /// Its words.
        title: Option<String>,
    },
}

/// An entity of the projection, as it was when it was claimed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ClaimedEntity {
    /// Its URI.
    pub uri: Uri,
    /// Its component, if it is a capability.
    pub component: Option<Uri>,
    /// Its stage, or else its status.
    pub stage: String,
    /// Its URIs from before any rename, by which claims and checkouts from that time know it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_uris: Vec<Uri>,
    /// Those of its component.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_components: Vec<Uri>,
    /// Where it stood, if it is a task of a plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

/// What tells a task from others with the same words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Place {
    /// The file that declared it.
    pub file: String,
    /// The titles of its parents in that plan, the nearest first.
    pub headings: Vec<String>,
    /// How many other items of the project had its words.
    pub namesakes: usize,
    /// How many of those came before it under the same headings.
    pub namesakes_before: usize,
}

impl Subject {
    /// Its URI or its id.
    pub fn name(&self) -> &str {
        match self {
            Self::Task { task_id } => task_id,
            Self::Item { entity, .. } => entity.uri.as_str(),
        }
    }

    /// The words that an item had.
    pub(crate) fn title(&self) -> Option<&str> {
        if let Self::Item { title, .. } = self { title.as_deref() } else { None }
    }

    /// Whether both remember the same id, words and headings.
    pub(crate) fn is_alike(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Item { entity: a, title: its }, Self::Item { entity: b, title }) => {
                let [these, those] = [a, b].map(|it| it.place.as_ref().map(|place| &place.headings));
                a.uri == b.uri && its == title && these == those
            }
            _ => self == other,
        }
    }
}

impl ClaimedEntity {
    pub(crate) fn names(&self) -> impl Iterator<Item = &Uri> {
        [&self.uri].into_iter().chain(&self.former_uris)
    }

    /// Whether it is `whole` or one of its capabilities, under any of their names.
    pub(super) fn is_within(&self, whole: &Self) -> bool {
        let mut own = self.names().chain(&self.component).chain(&self.former_components);
        own.any(|name| whole.names().any(|its| its == name))
    }
}
