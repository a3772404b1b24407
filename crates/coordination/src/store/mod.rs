//! The coordination journal: the board, and everything that the board does not hold.

mod adoption;
mod checkpoints;
mod exchange;
mod label;
mod left_behind;
mod local;
mod location;
mod second_stores;
mod statuses;

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;

use project_state_base::{Code, Digest, Error, Input, Result, Timestamp, TraceId, random_bytes};
use project_state_storage::journal::{Aggregate, Head, Journal, Search, Select};

pub(crate) use self::left_behind::LeftBehind;
use self::local::Found;
pub(crate) use self::location::Location;
pub(crate) use self::second_stores::Elsewhere;
pub(crate) use self::statuses::differences;
use crate::board::{Board, Command, refuse_secrets};
use crate::model::{Attempt, Claim, Event, FileChange, Id, IdPrefix, Note};

/// A store that has never been written to reads as empty. Only a write that is accepted creates it.
pub(crate) struct CoordinationStore<'a> {
    pub(crate) location: &'a Location,
    trace_id: TraceId,
    allows_sensitive: bool,
    journal: OnceCell<Journal>,
    unwritable: Option<Error>,
    has_written: Cell<bool>,
    /// The newest attempts, newest first, if a command has read them all at once.
    read_ahead: OnceCell<Vec<Recorded>>,
}

/// An attempt, and what it changed if it is done and that is known.
pub(crate) type Recorded = (Attempt, Option<Vec<FileChange>>);

impl<'a> CoordinationStore<'a> {
    pub(crate) fn open(location: &'a Location, trace_id: TraceId, warn: impl Fn(Error)) -> Result<Self> {
        let Found { journal, unwritable } = location.open_existing(warn)?;
        let journal = journal.map(OnceCell::from).unwrap_or_default();
        Ok(Self {
            location,
            trace_id,
            allows_sensitive: false,
            journal,
            unwritable,
            has_written: Cell::default(),
            read_ahead: OnceCell::new(),
        })
    }

    /// With true, typed text is stored even if it looks like a secret.
    pub(crate) fn allowing_sensitive(self, allows_sensitive: bool) -> Self {
        Self { allows_sensitive, ..self }
    }

    /// Fails if these typed texts would be refused. Each comes after the name of its field.
    pub(crate) fn screen<'t>(&self, typed: impl IntoIterator<Item = (&'static str, &'t str)>) -> Result<()> {
        if self.allows_sensitive { Ok(()) } else { refuse_secrets(typed) }
    }

    fn over(&self, journal: Journal) -> Self {
        Self {
            journal: journal.into(),
            unwritable: None,
            has_written: Cell::default(),
            read_ahead: OnceCell::new(),
            ..*self
        }
    }

    /// Whether this command has opened the journal in order to write.
    pub(crate) fn has_written(&self) -> bool {
        self.has_written.get() && self.journal.get().is_some()
    }

    /// Stands in for a store that cannot be reached: it reads as empty, and refuses writes with `cause`.
    pub(crate) fn unreachable(location: &'a Location, trace_id: TraceId, cause: Error) -> Self {
        Self {
            location,
            trace_id,
            allows_sensitive: false,
            journal: OnceCell::new(),
            unwritable: Some(cause),
            has_written: Cell::default(),
            read_ahead: OnceCell::new(),
        }
    }

    /// Why this only stands in for the store, if it does.
    pub(crate) fn outage(&self) -> Option<&Error> {
        self.unwritable.as_ref().filter(|cause| cause.code == Code::StoreUnreachable)
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.journal.get().map_or_else(Timestamp::precise_now, Journal::now)
    }

    pub(crate) fn board(&self) -> Result<Board> {
        Ok(self.board_and_head()?.0)
    }

    pub(crate) fn board_and_head(&self) -> Result<(Board, Head)> {
        self.journal.get().map_or_else(|| Ok(Default::default()), Journal::load)
    }

    /// Checks the whole hash chain, and gives its length.
    pub(crate) fn verify(&self) -> Result<u64> {
        self.journal.get().map_or(Ok(0), |journal| journal.replay::<Board>().map(|(_, head)| head.seq))
    }

    /// Decides and appends atomically.
    pub(crate) fn execute(
        &self,
        command: impl FnMut(&Board, Timestamp) -> Result<Command>,
    ) -> Result<(Board, Vec<Event>)> {
        self.execute_after(Default::default(), command)
    }

    /// The same, without loading the board again that was `loaded` a moment ago.
    pub(crate) fn execute_after(
        &self,
        loaded: (Board, Head),
        mut command: impl FnMut(&Board, Timestamp) -> Result<Command>,
    ) -> Result<(Board, Vec<Event>)> {
        let mut command = |board: &Board, now| {
            let mut command = command(board, now)?;
            command.mask_copies();
            self.screen(command.typed()).map(|()| command)
        };
        if self.journal.get().is_none() {
            let empty = Board::default();
            empty.decide(&command(&empty, self.now())?)?;
        }
        self.writable()?.execute_after(loaded, self.trace_id, command)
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

    /// Oldest first.
    pub(crate) fn notes(&self) -> Result<Vec<Note>> {
        let note = |(_, event)| if let Event::NoteAdded { note, .. } = event { Some(note) } else { None };
        Ok(self.events(Select::Newest(Event::NOTE_ADDED, usize::MAX))?.into_iter().filter_map(note).collect())
    }

    /// A claim, whether or not it has ended.
    pub(crate) fn claim(&self, id: &IdPrefix) -> Result<Claim> {
        only(claims_from(self.events(Select::Id(id))?), "claim", id)
    }

    pub(crate) fn has_claim(&self, id: &Id) -> bool {
        self.events(Select::Id(id)).is_ok_and(|events| !events.is_empty())
    }

    /// Every claim that was ever made, newest first.
    pub(crate) fn all_claims(&self) -> Result<Vec<Claim>> {
        let mut events = Vec::new();
        for kind in Event::OF_CLAIMS {
            events.extend(self.events(Select::Newest(kind, usize::MAX))?);
        }
        events.sort_by_key(|(seq, _)| *seq);
        Ok(claims_from(events))
    }

    /// The ended claims on the entity or task that has any of these `names`, newest first.
    pub(crate) fn attempts(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<Attempt>> {
        let attempt = |event| if let Event::AttemptRecorded { attempt, .. } = event { Some(*attempt) } else { None };
        Ok(self.story(names)?.into_iter().filter_map(attempt).collect())
    }

    /// The newest `limit` attempts at anything, newest first. [`Self::newest_attempt`] then needs no query for those,
    /// so this is only for a command that writes nothing.
    pub(crate) fn read_attempts_ahead(&self, limit: usize) -> Result<&[Recorded]> {
        let events = self.events(Select::Newest(Event::ATTEMPT_RECORDED, limit))?;
        Ok(self.read_ahead.get_or_init(|| events.into_iter().rev().filter_map(|(_, event)| recorded(event)).collect()))
    }

    /// The newest of the attempts at the entity or task called `name` that `is_wanted`.
    pub(crate) fn newest_attempt(&self, name: &str, is_wanted: impl Fn(&Attempt) -> bool) -> Result<Option<Recorded>> {
        let is_at_it = |attempt: &Attempt| attempt.claim.subjects().first().is_some_and(|first| first == name);
        match self.read_ahead.get().into_iter().flatten().find(|(attempt, _)| is_wanted(attempt) && is_at_it(attempt)) {
            Some(known) => Ok(Some(known.clone())),
            None => Ok(self.story([name])?.into_iter().filter_map(recorded).find(|(attempt, _)| is_wanted(attempt))),
        }
    }

    /// The events of the attempts at these `names`, and of the releases between them.
    pub(crate) fn story(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        for name in names {
            events.extend(self.events(Select::Id(&Attempt::key(name.as_ref())))?);
        }
        events.sort_by_key(|(seq, _)| std::cmp::Reverse(*seq));
        events.dedup_by_key(|(seq, _)| *seq);
        Ok(events.into_iter().map(|(_, event)| event).collect())
    }

    /// The newest `limit` events that `search` finds, newest first.
    pub(crate) fn search(&self, search: Search<'_>, limit: usize) -> Result<Vec<Event>> {
        self.journal.get().map_or_else(|| Ok(Vec::new()), |journal| journal.search::<Board>(search, limit))
    }

    pub(crate) fn count(&self, search: Search<'_>) -> Result<usize> {
        self.journal.get().map_or(Ok(0), |journal| journal.count::<Board>(search))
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
        self.has_written.set(true);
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

fn recorded(event: Event) -> Option<Recorded> {
    if let Event::AttemptRecorded { attempt, changes, .. } = event { Some((*attempt, changes)) } else { None }
}

/// Newest first. Each claim's `ClaimMade` comes before its other events.
fn claims_from(events: Vec<(u64, Event)>) -> Vec<Claim> {
    let mut claims: BTreeMap<Id, (u64, Claim)> = BTreeMap::new();
    for (seq, event) in events {
        match event {
            Event::ClaimMade(claim) => drop(claims.insert(claim.id.clone(), (seq, *claim))),
            Event::ClaimRenewed { ref id, .. }
            | Event::ClaimUpdated { ref id, .. }
            | Event::CheckFailed { ref id, .. }
            | Event::ClaimEnded { ref id, .. } => {
                claims.get_mut(id).into_iter().for_each(|(_, claim)| claim.evolve(&event));
            }
            _ => {}
        }
    }
    claims.into_values().collect::<BTreeMap<_, _>>().into_values().rev().collect()
}

fn missing(what: &str) -> Error {
    let next_step = "keep the store; restore a backup, or import an export into a new store";
    Error::new(Code::JournalDamaged, format!("the journal is damaged: it lacks {what}"), next_step)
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
