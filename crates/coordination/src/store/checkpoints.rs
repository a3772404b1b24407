//! Reads checkpoints, putting each together from the lists and artifacts that it refers to.

use std::collections::BTreeMap;

use project_state_base::Result;
use project_state_storage::journal::Select;

use super::{CoordinationStore, missing, only};
use crate::board::{Board, Tasks};
use crate::model::{
    Artifact, Checkpoint, Content, Event, Headline, List, ListName, ListVersion, Note, SavedCheckpoint, Task,
};

/// A checkpoint, with its place in the journal and its notes.
pub(crate) struct Annotated {
    seq: u64,
    pub(crate) content: Content,
    pub(crate) notes: Vec<Note>,
}

impl CoordinationStore<'_> {
    pub(crate) fn headline(&self, id: &str) -> Result<Headline> {
        only(
            self.events(Select::Id(id))?.iter().filter_map(|(_, event)| event.headline().cloned()).collect(),
            "checkpoint",
            id,
        )
    }

    pub(crate) fn checkpoint(&self, id: &str) -> Result<Checkpoint> {
        self.content(id).map(|content| content.checkpoint)
    }

    pub(crate) fn content(&self, id: &str) -> Result<Content> {
        self.checkpoint_with_notes(id).map(|found| found.content)
    }

    pub(crate) fn checkpoint_with_notes(&self, id: &str) -> Result<Annotated> {
        let (mut matches, mut notes) = (Vec::new(), Vec::new());
        for (seq, event) in self.events(Select::Id(id))? {
            match event {
                Event::CheckpointCreated(whole) => matches.push((seq, Content::of_whole(*whole))),
                Event::CheckpointSaved(saved) => matches.push((seq, self.put_together(&saved)?)),
                Event::NoteAdded { note, .. } => notes.push(note),
                _ => {}
            }
        }
        let (seq, content) = only(matches, "checkpoint", id)?;
        Ok(Annotated { seq, content, notes })
    }

    /// One list of a checkpoint, without the cost of the others.
    pub(crate) fn list_of(&self, id: &str, name: ListName) -> Result<List> {
        for (_, event) in self.events(Select::Id(id))? {
            match event {
                Event::CheckpointCreated(whole) => {
                    return Ok(Content::of_whole(*whole).lists.remove(&name).unwrap_or_default());
                }
                Event::CheckpointSaved(saved) => {
                    return saved.lists.get(&name).map_or_else(|| Ok(List::default()), |it| self.list(it));
                }
                _ => {}
            }
        }
        Err(missing(&format!("the checkpoint {id}")))
    }

    /// Newest first.
    pub(crate) fn newest_checkpoints(&self, count: usize) -> Result<Vec<Headline>> {
        let mut headlines = Vec::new();
        for kind in [Event::CHECKPOINT_SAVED, Event::CHECKPOINT_CREATED] {
            let events = self.events(Select::Newest(kind, count))?;
            headlines.extend(events.iter().rev().filter_map(|(_, event)| event.headline().cloned()));
        }
        headlines.sort_by_key(|headline| std::cmp::Reverse(headline.number));
        headlines.truncate(count);
        Ok(headlines)
    }

    /// `head` and the checkpoints before it, newest first.
    pub(crate) fn history_from(&self, head: Option<&Headline>, count: u64) -> Result<Vec<Headline>> {
        let mut history = Vec::from_iter(head.filter(|_| count > 0).cloned());
        while let Some(parent) = history.last().and_then(|last| last.parent_commit_id.as_ref())
            && (history.len() as u64) < count
        {
            history.push(self.headline(parent)?);
        }
        Ok(history)
    }

    /// The tasks of a checkpoint, as they stood when it was made.
    pub(crate) fn tasks_of(&self, annotated: &Annotated, board: &Board) -> Result<Vec<Task>> {
        let mut then = Tasks::default();
        for (seq, event) in self.events(Select::Newest(Event::TASK_SAVED, usize::MAX))? {
            if let Event::TaskSaved { task, .. } = event
                && seq < annotated.seq
            {
                then.save(&task, None, 0);
            }
        }
        let tasks = board.tasks_of(&annotated.content.checkpoint.headline);
        Ok(tasks.into_iter().filter_map(|task| then.get(&task.id).ok().cloned()).collect())
    }

    fn put_together(&self, saved: &SavedCheckpoint) -> Result<Content> {
        let lists = saved.lists.iter().map(|(name, version)| Ok((*name, self.list(version)?)));
        let lists: BTreeMap<ListName, List> = lists.collect::<Result<_>>()?;
        let texts = |name| lists.get(&name).map(List::texts).unwrap_or_default();
        let artifacts = texts(ListName::Artifacts).iter().map(|id| self.artifact(id)).collect::<Result<_>>()?;
        Ok(Content { checkpoint: saved.with_content(texts, artifacts), lists })
    }

    fn list(&self, version: &ListVersion) -> Result<List> {
        let mut list = List::default();
        for (_, event) in self.events(Select::Id(&version.0))? {
            if let Event::ListChanged(change) = event
                && change.number <= version.1
            {
                list.evolve(&change);
            }
        }
        if list.stored.is_some() { Ok(list) } else { Err(missing(&format!("the list {}", version.0))) }
    }

    fn artifact(&self, id: &str) -> Result<Artifact> {
        let artifact =
            |(_, event)| if let Event::ArtifactSaved { artifact, .. } = event { Some(artifact) } else { None };
        self.events(Select::Id(id))?
            .into_iter()
            .find_map(artifact)
            .ok_or_else(|| missing(&format!("the artifact {id}")))
    }
}
