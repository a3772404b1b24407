//! The coordination journal: the board, and everything that the board does not hold.

mod exchange;
mod local;
mod location;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use project_state_base::{Code, Digest, Error, Input, Result, Timestamp, TraceId, random_bytes};
use project_state_storage::journal::{Aggregate, Journal, Select};

use self::location::Found;
pub use self::location::Location;
use crate::board::{Board, Command, Tasks};
use crate::model::{Checkpoint, Claim, Event, Headline, Id, IdPrefix, Note, Statuses, Task};

/// A store that has never been written to reads as empty. Only a write that is accepted creates it.
pub(crate) struct CoordinationStore<'a> {
    location: &'a Location,
    journal: OnceCell<Journal>,
    unwritable: Option<Error>,
}

impl<'a> CoordinationStore<'a> {
    pub(crate) fn open(location: &'a Location, warn: impl Fn(Error)) -> Result<Self> {
        let Found { journal, unwritable } = location.open_existing(warn)?;
        Ok(Self { location, journal: journal.map(OnceCell::from).unwrap_or_default(), unwritable })
    }

    /// Stands in for a store that cannot be reached: it reads as empty, and refuses writes with `cause`.
    pub(crate) fn away(location: &'a Location, cause: Error) -> Self {
        Self { location, journal: OnceCell::new(), unwritable: Some(cause) }
    }

    /// Why this only stands in for the store, if it does.
    pub(crate) fn outage(&self) -> Option<&Error> {
        self.unwritable.as_ref().filter(|cause| cause.code == Code::StoreUnreachable)
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.journal.get().map_or_else(Timestamp::precise_now, Journal::now)
    }

    pub(crate) fn board(&self) -> Result<Board> {
        self.journal.get().map_or_else(|| Ok(Board::default()), |journal| Ok(journal.load()?.0))
    }

    /// Checks the whole hash chain, and gives its length.
    pub(crate) fn verify(&self) -> Result<u64> {
        self.journal.get().map_or(Ok(0), |journal| journal.replay::<Board>().map(|(_, head)| head.seq))
    }

    /// Decides and appends atomically.
    pub(crate) fn execute(
        &self,
        trace_id: TraceId,
        mut command: impl FnMut(&Board, Timestamp) -> Result<Command>,
    ) -> Result<(Board, Vec<Event>)> {
        if self.journal.get().is_none() {
            let empty = Board::default();
            empty.decide(&command(&empty, self.now())?)?;
        }
        self.writable()?.execute(trace_id, command)
    }

    /// A hash whose short form no id in the store has.
    pub(crate) fn unused_hash(&self) -> Result<Digest> {
        loop {
            let hash = Digest::of(random_bytes::<32>()?);
            if self.events(Select::Id(Id::from_hash(hash).short()))?.is_empty() {
                return Ok(hash);
            }
        }
    }

    pub(crate) fn checkpoint(&self, id: &str) -> Result<Checkpoint> {
        self.checkpoint_with_notes(id).map(|found| found.checkpoint)
    }

    pub(crate) fn checkpoint_with_notes(&self, id: &str) -> Result<Annotated> {
        let (mut matches, mut notes) = (Vec::new(), Vec::new());
        for (seq, event) in self.events(Select::Id(id))? {
            match event {
                Event::CheckpointCreated(checkpoint) => matches.push((seq, *checkpoint)),
                Event::NoteAdded { note, .. } => notes.push(note),
                _ => {}
            }
        }
        let (seq, checkpoint) = only(matches, "checkpoint", id)?;
        Ok(Annotated { seq, checkpoint, notes })
    }

    /// Newest first.
    pub(crate) fn newest_checkpoints(&self, count: usize) -> Result<Vec<Headline>> {
        let headline = |(_, event)| if let Event::CheckpointCreated(made) = event { Some(made.headline) } else { None };
        Ok(self
            .events(Select::Newest(Event::CHECKPOINT_CREATED, count))?
            .into_iter()
            .rev()
            .filter_map(headline)
            .collect())
    }

    /// `head` and the checkpoints before it, newest first.
    pub(crate) fn history_from(&self, head: Option<&Headline>, count: u64) -> Result<Vec<Headline>> {
        let mut history = Vec::from_iter(head.filter(|_| count > 0).cloned());
        while let Some(parent) = history.last().and_then(|last| last.parent_commit_id.as_ref())
            && (history.len() as u64) < count
        {
            history.push(self.checkpoint(parent)?.headline);
        }
        Ok(history)
    }

    /// Oldest first.
    pub(crate) fn notes(&self) -> Result<Vec<Note>> {
        let note = |(_, event)| if let Event::NoteAdded { note, .. } = event { Some(note) } else { None };
        Ok(self.events(Select::Newest(Event::NOTE_ADDED, usize::MAX))?.into_iter().filter_map(note).collect())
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
        Ok(board
            .tasks_of(&annotated.checkpoint.headline)
            .into_iter()
            .filter_map(|task| then.get(&task.id).ok().cloned())
            .collect())
    }

    pub(crate) fn statuses(&self, id: Digest) -> Result<Option<Statuses>> {
        let statuses =
            |(_, event)| if let Event::StatusesRecorded { statuses, .. } = event { Some(statuses) } else { None };
        Ok(self.events(Select::Id(&id.to_string()))?.into_iter().find_map(statuses))
    }

    /// A claim, whether or not it has ended.
    pub(crate) fn claim(&self, id: &IdPrefix) -> Result<Claim> {
        only(claims_from(self.events(Select::Id(id))?), "claim", id)
    }

    /// Every claim that was ever made, newest first.
    pub(crate) fn all_claims(&self) -> Result<Vec<Claim>> {
        let mut events = Vec::new();
        for kind in Event::OF_CLAIMS {
            events.extend(self.events(Select::Newest(kind, usize::MAX))?);
        }
        Ok(claims_from(events))
    }

    pub(crate) fn export(&self) -> Result<String> {
        let records = self.journal.get().map(|journal| journal.records(Board::STREAM)).transpose()?;
        exchange::write(&records.unwrap_or_default())
    }

    /// Gives the number of events that were new, and the number in the export.
    pub(crate) fn import(&self, input: Input<'_>) -> Result<(usize, usize)> {
        let records = exchange::read(input)?;
        Ok((self.writable()?.adopt::<Board>(&records)?, records.len()))
    }

    fn writable(&self) -> Result<&Journal> {
        match (&self.unwritable, self.journal.get()) {
            (Some(error), _) => Err(error.clone()),
            (None, Some(journal)) => Ok(journal),
            (None, None) => self.location.create().map(|journal| self.journal.get_or_init(|| journal)),
        }
    }

    fn events(&self, select: Select<'_>) -> Result<Vec<(u64, Event)>> {
        self.journal.get().map_or_else(|| Ok(Vec::new()), |journal| journal.events::<Board>(select))
    }
}

pub(crate) struct Annotated {
    seq: u64,
    pub(crate) checkpoint: Checkpoint,
    pub(crate) notes: Vec<Note>,
}

/// Newest first. Each claim's `ClaimMade` comes before its other events.
fn claims_from(events: Vec<(u64, Event)>) -> Vec<Claim> {
    let mut claims: BTreeMap<Id, (u64, Claim)> = BTreeMap::new();
    for (seq, event) in events {
        match event {
            Event::ClaimMade(claim) => drop(claims.insert(claim.id.clone(), (seq, *claim))),
            Event::ClaimRenewed { ref id, .. } | Event::ClaimEnded { ref id, .. } => {
                claims.get_mut(id).into_iter().for_each(|(_, claim)| claim.evolve(&event));
            }
            _ => {}
        }
    }
    claims.into_values().collect::<BTreeMap<_, _>>().into_values().rev().collect()
}

fn only<T>(mut matches: Vec<T>, kind: &str, id: &str) -> Result<T> {
    match (matches.pop(), matches.len()) {
        (Some(only), 0) => Ok(only),
        (Some(_), others) => {
            Err(Error::new(Code::IdAmbiguous, format!("{} {kind}s start with {id}", others + 1), "give more of the id"))
        }
        (None, _) => Err(Error::new(
            Code::NotFound,
            format!("there is no {kind} {id}"),
            format!("see `project-state {kind} list`"),
        )),
    }
}
