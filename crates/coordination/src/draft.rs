//! Checkpoints and tasks as they are handed in. What is left out stays as it was.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::model::{Agent, Artifact, Intent, ListName, Message, Sentence, TaskId, TaskStatus, as_list};

/// A new checkpoint. A field that is absent or null is carried over from the parent; an empty
/// one is cleared.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are those of a checkpoint")]
pub struct CheckpointDraft {
    /// Required, and never carried over.
    pub message: Option<Message>,
    /// Never carried over.
    pub author_agent: Option<Agent>,
    /// Defaults to the project's root.
    pub project_root: Option<String>,
    pub objective: Option<String>,
    pub summary: Option<String>,
    pub decisions: Option<Vec<String>>,
    pub assumptions: Option<Vec<String>>,
    pub open_questions: Option<Vec<String>>,
    pub entities: Option<Vec<String>>,
    pub artifacts: Option<Vec<Artifact>>,
    /// Merged into the project's tasks.
    #[serde(default, deserialize_with = "tasks")]
    pub tasks: Vec<TaskDraft>,
    // These are made inside the append, so racing writers all keep theirs.
    pub add_decisions: Option<Vec<String>>,
    pub drop_decisions: Option<Vec<String>>,
    pub add_assumptions: Option<Vec<String>>,
    pub drop_assumptions: Option<Vec<String>>,
    pub add_open_questions: Option<Vec<String>>,
    pub drop_open_questions: Option<Vec<String>>,
}

impl CheckpointDraft {
    /// The name of the list's field, the texts to add, and those to drop.
    pub(crate) fn edits(&self, list: ListName) -> (&'static str, &[String], &[String]) {
        let (field, to_add, to_drop) = match list {
            ListName::Decisions => ("decisions", &self.add_decisions, &self.drop_decisions),
            ListName::Assumptions => ("assumptions", &self.add_assumptions, &self.drop_assumptions),
            ListName::OpenQuestions => ("open_questions", &self.add_open_questions, &self.drop_open_questions),
            _ => return ("", &[], &[]),
        };
        (field, to_add.as_deref().unwrap_or_default(), to_drop.as_deref().unwrap_or_default())
    }

    /// The whole of a list, if the draft gives it.
    pub(crate) fn replacement(&self, list: ListName) -> Option<Vec<String>> {
        match list {
            ListName::Objective => self.objective.as_deref().map(as_list),
            ListName::Summary => self.summary.as_deref().map(as_list),
            ListName::Decisions => self.decisions.as_deref().map(trimmed),
            ListName::Assumptions => self.assumptions.as_deref().map(trimmed),
            ListName::OpenQuestions => self.open_questions.as_deref().map(trimmed),
            ListName::Entities => self.entities.as_deref().map(trimmed),
            ListName::Artifacts => self.artifacts.as_ref().map(|all| all.iter().map(Artifact::id).collect()),
        }
    }
}

/// `texts` without the space around each, and without the blank ones.
pub(crate) fn trimmed(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).map(String::from).collect()
}

/// A new task, or the changes to one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are those of a task")]
pub struct TaskDraft {
    #[serde(default, deserialize_with = "task_id")]
    pub id: Option<TaskId>,
    pub text: Option<Sentence>,
    #[serde(alias = "intent_type")]
    pub intent_hint: Option<Intent>,
    /// In JSON, a list of labels, or one string with commas between them.
    #[serde(default, deserialize_with = "labels")]
    pub blocked_by: Option<Vec<String>>,
    pub status: Option<TaskStatus>,
    pub description: Option<Sentence>,
}

impl From<Sentence> for TaskDraft {
    fn from(text: Sentence) -> Self {
        Self { text: Some(text), ..Self::default() }
    }
}

/// A string, or a number as it is spelled: `1.10` is not `1.1`.
struct Spelling(String);

impl<'de> Deserialize<'de> for Spelling {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(from)?;
        match raw.get().starts_with(|first: char| first.is_ascii_digit()) {
            true => Ok(Self(raw.get().into())),
            false => serde_json::from_str(raw.get()).map(Self).map_err(|_| de::Error::custom("expected a string")),
        }
    }
}

fn task_id<'de, D: Deserializer<'de>>(from: D) -> Result<Option<TaskId>, D::Error> {
    Option::deserialize(from)?.map(|Spelling(id)| id.parse().map_err(de::Error::custom)).transpose()
}

// Visitors rather than untagged enums, which would hide which field is wrong.

fn tasks<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<TaskDraft>, D::Error> {
    struct Item(TaskDraft);
    struct TextOrObject;

    impl<'de> Deserialize<'de> for Item {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            from.deserialize_any(TextOrObject).map(Self)
        }
    }

    impl<'de> Visitor<'de> for TextOrObject {
        type Value = TaskDraft;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a task, as a string or an object")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<TaskDraft, E> {
            text.parse::<Sentence>().map(TaskDraft::from).map_err(E::custom)
        }

        fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<TaskDraft, A::Error> {
            TaskDraft::deserialize(MapAccessDeserializer::new(fields))
        }
    }

    Ok(Option::<Vec<Item>>::deserialize(from)?.into_iter().flatten().map(|Item(task)| task).collect())
}

fn labels<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    struct TextOrList;

    impl<'de> Visitor<'de> for TextOrList {
        type Value = Option<Vec<String>>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string, a list of strings or null")
        }

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(None)
        }

        fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
            Ok(Some(text.split(',').map(String::from).collect()))
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            let labels = Vec::deserialize(de::value::SeqAccessDeserializer::new(list))?;
            Ok(Some(labels.into_iter().map(|Spelling(label)| label).collect()))
        }
    }

    from.deserialize_any(TextOrList)
}
