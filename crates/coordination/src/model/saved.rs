//! A checkpoint as it is stored: only what changed, and references to the rest.

use std::collections::{BTreeMap, HashSet};

use project_state_base::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checkpoint::{Artifact, Checkpoint, Context, Headline};
use super::values::{Agent, BranchName, Id};

/// A part of a checkpoint's content. Each is stored as a list of texts: the objective and the summary
/// have at most one, and the artifacts are listed by their hashes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant is a field of a checkpoint")]
pub enum ListName {
    Objective,
    Summary,
    Decisions,
    Assumptions,
    OpenQuestions,
    Entities,
    Artifacts,
}

impl ListName {
    pub(crate) const ALL: [Self; 7] = [
        Self::Objective,
        Self::Summary,
        Self::Decisions,
        Self::Assumptions,
        Self::OpenQuestions,
        Self::Entities,
        Self::Artifacts,
    ];
}

/// One text of a list, such as a decision, and where it came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ListEntry {
    /// The text.
    pub text: String,
    /// Who added it, if that is known.
    pub author: Option<Agent>,
    /// When.
    pub created_at: Timestamp,
    /// The entities, tasks and paths that it is about.
    pub about: Vec<String>,
}

/// What one checkpoint did to one list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ListChange {
    /// Shared by the changes that build on each other. The first with an id starts from `kept` alone.
    pub id: String,
    /// The list.
    pub list: ListName,
    /// The checkpoint's number.
    pub number: u64,
    /// Its branch.
    pub branch_name: BranchName,
    /// Its author.
    pub author: Option<Agent>,
    /// Its time.
    pub created_at: Timestamp,
    /// In a first change, the entries that stay, each with its place.
    pub kept: Vec<(usize, ListEntry)>,
    /// The new texts.
    pub added: Vec<String>,
    /// What they are about.
    pub about: Vec<String>,
    /// The texts that are gone. A first change names them only for decisions.
    pub dropped: Vec<String>,
}

impl ListChange {
    pub(crate) fn added_entries(&self) -> impl Iterator<Item = ListEntry> {
        self.added.iter().map(|text| ListEntry {
            text: text.clone(),
            author: self.author.clone(),
            created_at: self.created_at,
            about: self.about.clone(),
        })
    }
}

/// A list as it stood at one checkpoint: the id of its changes, and the number of the last that counts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ListVersion(pub(crate) String, pub(crate) u64);

/// A checkpoint whose content is in its lists.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SavedCheckpoint {
    /// What identifies it.
    #[serde(flatten)]
    pub headline: Headline,
    /// The folder that it was written from.
    pub project_root: String,
    /// The state of the other layers at the time.
    pub context_blob: Context,
    /// Its content. A list that was never written is left out.
    pub lists: BTreeMap<ListName, ListVersion>,
    /// Its author's live claims.
    pub claims: Vec<Id>,
    /// Whether its author gave the summary, rather than let it carry over.
    pub has_own_summary: bool,
}

impl SavedCheckpoint {
    pub(crate) fn with_content(&self, texts: impl Fn(ListName) -> Vec<String>, artifacts: Vec<Artifact>) -> Checkpoint {
        Checkpoint {
            headline: self.headline.clone(),
            objective: texts(ListName::Objective).concat(),
            summary: texts(ListName::Summary).concat(),
            decisions: texts(ListName::Decisions),
            assumptions: texts(ListName::Assumptions),
            open_questions: texts(ListName::OpenQuestions),
            entities: texts(ListName::Entities),
            artifacts,
            project_root: self.project_root.clone(),
            context_blob: self.context_blob.clone(),
        }
    }
}

/// A list, as a fold over its changes.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct List {
    pub(crate) entries: Vec<ListEntry>,
    /// None if it is stored inside a whole checkpoint, or not at all.
    pub(crate) stored: Option<StoredList>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct StoredList {
    pub(crate) version: ListVersion,
    pub(crate) branch: BranchName,
    pub(crate) changes: usize,
}

impl List {
    pub(crate) fn texts(&self) -> Vec<String> {
        self.entries.iter().map(|entry| entry.text.clone()).collect()
    }

    pub(crate) fn evolve(&mut self, change: &ListChange) {
        let earlier_changes = self.stored.as_ref().filter(|it| it.version.0 == change.id).map_or(0, |it| it.changes);
        if earlier_changes == 0 {
            self.entries.clear();
        } else if !change.dropped.is_empty() {
            let dropped: HashSet<&String> = change.dropped.iter().collect();
            self.entries.retain(|entry| !dropped.contains(&entry.text));
        }
        self.entries.extend(change.added_entries());
        for (place, entry) in &change.kept {
            self.entries.insert((*place).min(self.entries.len()), entry.clone());
        }
        let version = ListVersion(change.id.clone(), change.number);
        self.stored = Some(StoredList { version, branch: change.branch_name.clone(), changes: earlier_changes + 1 });
    }
}

/// A checkpoint with the origin of each of its texts.
#[derive(Debug, Clone)]
pub(crate) struct Content {
    pub(crate) checkpoint: Checkpoint,
    pub(crate) lists: BTreeMap<ListName, List>,
}

impl Content {
    /// That of a checkpoint that was stored whole, which does not say who added what.
    pub(crate) fn of_whole(checkpoint: Checkpoint) -> Self {
        let created_at = checkpoint.headline.created_at;
        let entry = |text| ListEntry { text, author: None, created_at, about: Vec::new() };
        let list =
            |name| (name, List { entries: checkpoint.texts(name).into_iter().map(entry).collect(), stored: None });
        Self { lists: ListName::ALL.map(list).into(), checkpoint }
    }

    pub(crate) fn entries(&self, name: ListName) -> &[ListEntry] {
        self.lists.get(&name).map_or(&[], |list| &list.entries)
    }
}

impl Checkpoint {
    pub(crate) fn texts(&self, name: ListName) -> Vec<String> {
        match name {
            ListName::Objective => as_list(&self.objective),
            ListName::Summary => as_list(&self.summary),
            ListName::Decisions => self.decisions.clone(),
            ListName::Assumptions => self.assumptions.clone(),
            ListName::OpenQuestions => self.open_questions.clone(),
            ListName::Entities => self.entities.clone(),
            ListName::Artifacts => self.artifacts.iter().map(Artifact::id).collect(),
        }
    }
}

/// An objective or a summary as the list that it is stored as.
pub(crate) fn as_list(text: &str) -> Vec<String> {
    Vec::from_iter((!text.is_empty()).then(|| text.to_owned()))
}
