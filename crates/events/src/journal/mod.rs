//! Hash-chained streams of events, and state as a fold over them.

mod record;
mod sqlite;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::record::{Entry, Head, Record};
use self::sqlite::{Snapshot, Tables};
use crate::disk::Folder;
use crate::{Code, Digest, Error, Result, Timestamp, TraceId, canonical};

/// Loading folds at most about this many events on top of a snapshot.
const SNAPSHOT_INTERVAL: u64 = 32;
/// An append this large gets a snapshot at once, so that no load has to hash it again.
const SNAPSHOT_BYTES: usize = 16 << 10;
/// Each lost race means that another writer got through, so this bounds only starvation.
const MAX_APPEND_ATTEMPTS: usize = 1000;

/// Something that happened. It serializes as `{"type": …, "payload": …}`, and can be looked up by
/// its payload's `id` if it has one.
pub trait Event: Serialize + DeserializeOwned {
    /// The newest payload shape that this program reads and writes.
    const VERSION: u32;

    /// Who caused it.
    fn actor(&self) -> &str;
}

/// State that is a fold over one stream. Both functions are pure.
pub trait Aggregate: Default + Serialize + DeserializeOwned {
    /// The stream's name.
    const STREAM: &'static str;
    /// Raise this when `evolve` or the state's shape changes, so that old snapshots are dropped.
    const FOLD_VERSION: u32;
    /// What can be asked of it.
    type Command;
    /// What can happen to it.
    type Event: Event;

    /// The events that `command` causes, or a refusal.
    fn decide(&self, command: &Self::Command) -> Result<Vec<Self::Event>>;

    /// Applies an event that has happened.
    fn evolve(&mut self, event: &Self::Event);
}

/// Which records of a stream to read. They come oldest first.
#[derive(Debug, Clone, Copy)]
pub enum Select<'a> {
    /// From this sequence number on.
    From(u64),
    /// Those whose payload has an `id` that starts with this.
    Id(&'a str),
    /// The newest so many of one type.
    Newest(&'a str, usize),
}

/// An open journal.
#[derive(Debug)]
pub struct Journal {
    tables: Tables,
}

impl Journal {
    /// The database's name in its folder.
    pub const FILE: &str = sqlite::FILE;

    /// Opens the journal in `folder`, creating it if need be.
    pub fn open(folder: &Folder) -> Result<Self> {
        Tables::open(folder).map(|tables| Self { tables })
    }

    /// Opens the journal in `folder` only if there is one.
    pub fn open_existing(folder: &Folder) -> Result<Option<Self>> {
        Tables::exist_in(folder).then(|| Self::open(folder)).transpose()
    }

    /// The journal's clock, by which its events are stamped.
    pub fn now(&self) -> Timestamp {
        Timestamp::precise_now()
    }

    /// Every record of `stream` as it is stored, without checking the chain.
    pub fn records(&self, stream: &str) -> Result<Vec<Record>> {
        self.tables.records(stream, Select::From(0))
    }

    /// Some events with their sequence numbers, each checked against its own hash.
    pub fn events<A: Aggregate>(&self, select: Select<'_>) -> Result<Vec<(u64, A::Event)>> {
        let event = |record: &Record| match record.edit()? {
            Some(cause) => Err(self.tables.damaged(&cause)),
            None => Ok((record.entry.seq, self.decode(record)?)),
        };
        self.tables.records(A::STREAM, select)?.iter().map(event).collect()
    }

    /// The current state, from the newest usable snapshot onwards.
    pub fn load<A: Aggregate>(&self) -> Result<(A, Head)> {
        // A snapshot is a cache: one that is unreadable, outdated or edited is passed over.
        if let Ok(Some(snapshot)) = self.tables.snapshot(A::STREAM)
            && let [base, later @ ..] = self.tables.records(A::STREAM, Select::From(snapshot.seq))?.as_slice()
            && snapshot.checksum == checksum::<A>(base.head(), &snapshot.state)
            && let Ok(state) = serde_json::from_str(&snapshot.state)
        {
            return self.fold(state, base.head(), later);
        }
        self.replay()
    }

    /// The current state from the first event on, checking the whole hash chain.
    pub fn replay<A: Aggregate>(&self) -> Result<(A, Head)> {
        self.fold(A::default(), Head::default(), &self.records(A::STREAM)?)
    }

    /// Decides a command on the current state and appends its events. Whenever another writer
    /// gets in between, `command` is asked again, with the new state and time. Gives the state
    /// afterwards, and the events.
    pub fn execute<A: Aggregate>(
        &self,
        trace_id: TraceId,
        mut command: impl FnMut(&A, Timestamp) -> Result<A::Command>,
    ) -> Result<(A, Vec<A::Event>)> {
        for _ in 0..MAX_APPEND_ATTEMPTS {
            let (mut state, expected) = self.load::<A>()?;
            let now = self.now();
            let events = state.decide(&command(&state, now)?)?;
            let mut records: Vec<Record> = Vec::new();
            for event in &events {
                let head = records.last().map_or(expected, Record::head);
                records.push(Record::after(head, A::STREAM, event, now.to_the_second(), trace_id)?);
                state.evolve(event);
            }
            if self.append(&state, expected, &records)? {
                return Ok((state, events));
            }
        }
        Err(outrun())
    }

    /// Takes over `history`, a whole stream from another journal, and says how many records were
    /// new. One of the two must be the start of the other; otherwise nothing is stored.
    pub fn adopt<A: Aggregate>(&self, history: &[Record]) -> Result<usize> {
        let (state, _) = self.fold(A::default(), Head::default(), history).map_err(|error| match error.code {
            Code::JournalDamaged => Error::new(Code::InputInvalid, error.message, "export the history again"),
            _ => Error { place: None, ..error },
        })?;
        for _ in 0..MAX_APPEND_ATTEMPTS {
            let stored = self.records(A::STREAM)?;
            if let Some((ours, _)) = stored.iter().zip(history).find(|(ours, theirs)| ours.hash != theirs.hash) {
                let message = format!("the two histories part ways at event {}", ours.entry.seq);
                return Err(Error::new(Code::ImportConflict, message, "import into an empty store instead"));
            }
            let new = history.get(stored.len()..).unwrap_or_default();
            if self.append(&state, stored.last().map(Record::head).unwrap_or_default(), new)? {
                return Ok(new.len());
            }
        }
        Err(outrun())
    }

    /// Runs `work` while no other process can append.
    pub fn exclusively<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.tables.exclusively(work)
    }

    /// Appends `records`, which lead to `state`, unless the stream has moved on from `expected`.
    fn append<A: Aggregate>(&self, state: &A, expected: Head, records: &[Record]) -> Result<bool> {
        let Some(head) = records.last().map(Record::head) else { return Ok(true) };
        let is_appended = self.tables.append(A::STREAM, expected, records)?;
        let bytes: usize = records.iter().map(|record| record.entry.payload.as_str().len()).sum();
        if is_appended && (head.seq / SNAPSHOT_INTERVAL > expected.seq / SNAPSHOT_INTERVAL || bytes > SNAPSHOT_BYTES) {
            // The events are safe; without the snapshot, loading is only slower.
            let _ = self.save_snapshot(state, head);
        }
        Ok(is_appended)
    }

    fn fold<A: Aggregate>(&self, mut state: A, mut head: Head, records: &[Record]) -> Result<(A, Head)> {
        for record in records {
            if let Some(cause) = record.break_after(head, A::STREAM)? {
                return Err(self.tables.damaged(&cause));
            }
            state.evolve(&self.decode(record)?);
            head = record.head();
        }
        Ok((state, head))
    }

    fn decode<E: Event>(&self, record: &Record) -> Result<E> {
        let Entry { seq, kind, version, .. } = &record.entry;
        record.event().ok_or_else(|| self.tables.newer(&format!("event {seq} is a {kind} of version {version}")))
    }

    fn save_snapshot<A: Aggregate>(&self, state: &A, head: Head) -> Result<()> {
        let state = canonical::to_string(state)?;
        let snapshot = Snapshot { seq: head.seq, checksum: checksum::<A>(head, &state), state };
        self.tables.save_snapshot(A::STREAM, &snapshot)
    }
}

fn outrun() -> Error {
    Error::new(Code::Busy, "other writers keep getting to the journal first", "try again in a moment")
}

/// Binds a snapshot to the fold that made it and to the events that it stands for.
fn checksum<A: Aggregate>(head: Head, state: &str) -> String {
    let hash = head.hash.map(|hash| hash.to_string()).unwrap_or_default();
    Digest::of(format!("{} {} {hash} {state}", A::FOLD_VERSION, head.seq)).to_string()
}

#[cfg(test)]
mod tests;
