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
const SNAPSHOT_INTERVAL: u64 = 64;
/// Each lost race means that another writer got through, so this bounds only starvation.
const MAX_APPEND_ATTEMPTS: usize = 1000;

/// Something that happened. It serializes as `{"type": …, "payload": …}`.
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

/// When, and as part of which command, events are appended.
#[derive(Debug, Clone, Copy)]
pub struct Stamp {
    /// The time of the append.
    pub time: Timestamp,
    /// The command's trace.
    pub trace_id: TraceId,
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

    /// Every record of `stream` as it is stored, without checking the chain.
    pub fn records(&self, stream: &str) -> Result<Vec<Record>> {
        self.tables.records(stream, 0)
    }

    /// The current state, from the newest usable snapshot onwards.
    pub fn load<A: Aggregate>(&self) -> Result<(A, Head)> {
        // A snapshot is a cache: one that is unreadable, outdated or edited is passed over.
        if let Ok(Some(snapshot)) = self.tables.snapshot(A::STREAM)
            && let [base, later @ ..] = self.tables.records(A::STREAM, snapshot.seq)?.as_slice()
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

    /// Decides `command` on the current state and appends its events, deciding again whenever
    /// another writer gets in between. Gives the new state and the events.
    pub fn execute<A: Aggregate>(&self, command: &A::Command, stamp: Stamp) -> Result<(A, Vec<A::Event>)> {
        for _ in 0..MAX_APPEND_ATTEMPTS {
            let (mut state, expected) = self.load::<A>()?;
            let events = state.decide(command)?;
            let mut head = expected;
            let mut records = Vec::new();
            for event in &events {
                let record = Record::after(head, A::STREAM, event, stamp)?;
                head = record.head();
                records.push(record);
                state.evolve(event);
            }
            if records.is_empty() || self.tables.append(A::STREAM, expected, &records)? {
                if head.seq / SNAPSHOT_INTERVAL > expected.seq / SNAPSHOT_INTERVAL {
                    // The events are safe; without the snapshot, loading is only slower.
                    let _ = self.save_snapshot(&state, head);
                }
                return Ok((state, events));
            }
        }
        Err(Error::new(Code::Busy, "other writers keep getting to the journal first", "try again in a moment"))
    }

    fn fold<A: Aggregate>(&self, mut state: A, mut head: Head, records: &[Record]) -> Result<(A, Head)> {
        for record in records {
            if let Some(cause) = record.break_after(head)? {
                return Err(self.tables.damaged(&cause));
            }
            let Entry { seq, kind, version, .. } = &record.entry;
            let unknown = || self.tables.newer(&format!("event {seq} is a {kind} of version {version}"));
            state.evolve(&record.event().ok_or_else(unknown)?);
            head = record.head();
        }
        Ok((state, head))
    }

    fn save_snapshot<A: Aggregate>(&self, state: &A, head: Head) -> Result<()> {
        let state = canonical::to_string(state)?;
        let snapshot = Snapshot { seq: head.seq, checksum: checksum::<A>(head, &state), state };
        self.tables.save_snapshot(A::STREAM, &snapshot)
    }
}

/// Binds a snapshot to the fold that made it and to the events that it stands for.
fn checksum<A: Aggregate>(head: Head, state: &str) -> String {
    let hash = head.hash.map(|hash| hash.to_string()).unwrap_or_default();
    Digest::of(format!("{} {} {hash} {state}", A::FOLD_VERSION, head.seq)).to_string()
}

#[cfg(test)]
mod tests;
