//! Hash-chained streams of events, and state as a fold over them.

mod race;
mod record;
mod sqlite;
mod tables;

use project_state_base::{Code, Error, Result, Timestamp, TraceId, canonical};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::race::Race;
pub use self::record::{Entry, Head, Record};
use self::sqlite::Sqlite;
pub use self::tables::{Search, Select, Snapshot, Tables};
use crate::disk::Folder;
use crate::pages::checksum_of;

/// Loading folds at most about this many events on top of a snapshot.
const SNAPSHOT_INTERVAL: u64 = 32;
/// An append this large gets a snapshot at once, so that no load has to hash it again.
const SNAPSHOT_BYTES: usize = 16 << 10;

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
    /// Texts that its events are often searched for. A database may keep an index for each.
    const INDEXED_TEXTS: &'static [&'static str] = &[];
    /// What can be asked of it.
    type Command;
    /// What can happen to it.
    type Event: Event;

    /// The events that `command` causes, or a refusal.
    fn decide(&self, command: &Self::Command) -> Result<Vec<Self::Event>>;

    /// Applies an event that has happened.
    fn evolve(&mut self, event: &Self::Event);
}

/// An open journal.
#[derive(Debug)]
pub struct Journal {
    tables: Box<dyn Tables>,
}

impl Journal {
    /// The database's name in its folder.
    pub const FILE: &str = sqlite::FILE;

    /// Opens the journal in `folder`, creating it if need be.
    pub fn open(folder: &Folder) -> Result<Self> {
        Sqlite::open(folder).map(Self::over)
    }

    /// The journal that `tables` hold.
    pub fn over(tables: impl Tables + 'static) -> Self {
        Self { tables: Box::new(tables) }
    }

    /// Opens the journal in `folder` only if there is one.
    pub fn open_existing(folder: &Folder) -> Result<Option<Self>> {
        Sqlite::exists_in(folder).then(|| Self::open(folder)).transpose()
    }

    /// The journal's clock, by which its events are stamped.
    pub fn now(&self) -> Timestamp {
        self.tables.now()
    }

    /// Every record of `stream` as it is stored, without checking the chain.
    pub fn records(&self, stream: &str) -> Result<Vec<Record>> {
        self.select(stream, Select::From(0))
    }

    /// Some events with their sequence numbers, oldest first, each checked against its own hash.
    pub fn events<A: Aggregate>(&self, select: Select<'_>) -> Result<Vec<(u64, A::Event)>> {
        self.select(A::STREAM, select)?.iter().map(|record| self.checked_event(record)).collect()
    }

    /// The newest `limit` events that `search` finds, newest first, each checked against its own hash.
    pub fn search<A: Aggregate>(&self, search: Search<'_>, limit: usize) -> Result<Vec<A::Event>> {
        let mut records = self.tables.search(A::STREAM, search, limit)?;
        records.sort_by_key(|record| std::cmp::Reverse(record.entry.seq));
        records.iter().map(|record| Ok(self.checked_event(record)?.1)).collect()
    }

    /// How many events `search` finds.
    pub fn count<A: Aggregate>(&self, search: Search<'_>) -> Result<usize> {
        self.tables.count(A::STREAM, search)
    }

    /// The current state, from the newest usable snapshot onwards.
    pub fn load<A: Aggregate>(&self) -> Result<(A, Head)> {
        // A snapshot is a cache: one that is unreadable, outdated or edited is passed over.
        if let Some(snapshot) = self.tables.snapshot(A::STREAM)?
            && let [base, later @ ..] = self.select(A::STREAM, Select::From(snapshot.seq))?.as_slice()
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
        command: impl FnMut(&A, Timestamp) -> Result<A::Command>,
    ) -> Result<(A, Vec<A::Event>)> {
        self.decide_and_append(self.load()?, trace_id, command)
    }

    /// Like [`Self::execute`], for a caller that has what [`Self::load`] gave a moment ago.
    pub fn execute_after<A: Aggregate>(
        &self,
        (state, head): (A, Head),
        trace_id: TraceId,
        command: impl FnMut(&A, Timestamp) -> Result<A::Command>,
    ) -> Result<(A, Vec<A::Event>)> {
        self.decide_and_append(self.catch_up(state, head)?, trace_id, command)
    }

    fn decide_and_append<A: Aggregate>(
        &self,
        (mut state, mut expected): (A, Head),
        trace_id: TraceId,
        mut command: impl FnMut(&A, Timestamp) -> Result<A::Command>,
    ) -> Result<(A, Vec<A::Event>)> {
        let mut race = Race::start();
        loop {
            let now = self.now();
            let events = state.decide(&command(&state, now)?)?;
            let mut records: Vec<Record> = Vec::new();
            for event in &events {
                let head = records.last().map_or(expected, Record::head);
                records.push(Record::after(head, A::STREAM, event, now.to_the_second(), trace_id)?);
            }
            if records.is_empty() || self.tables.append(A::STREAM, expected, &records)? {
                events.iter().for_each(|event| state.evolve(event));
                self.snapshot_if_due(&state, &records);
                return Ok((state, events));
            }
            race.step_back()?;
            (state, expected) = self.catch_up(state, expected)?;
        }
    }

    /// Takes over `history`, a whole stream from another journal, and says how many records were
    /// new. One of the two must be the start of the other; otherwise nothing is stored.
    pub fn adopt<A: Aggregate>(&self, history: &[Record]) -> Result<usize> {
        let (state, _) = self.fold(A::default(), Head::default(), history).map_err(|error| match error.code {
            Code::JournalDamaged => Error::new(Code::InputInvalid, error.message, "export the history again"),
            _ => error,
        })?;
        let mut race = Race::start();
        loop {
            let stored = self.records(A::STREAM)?;
            if let Some((ours, _)) = stored.iter().zip(history).find(|(ours, theirs)| ours.hash != theirs.hash) {
                let message = format!("the two histories part ways at event {}", ours.entry.seq);
                return Err(Error::new(Code::ImportConflict, message, "import into an empty store instead"));
            }
            let new = history.get(stored.len()..).unwrap_or_default();
            let expected = stored.last().map(Record::head).unwrap_or_default();
            if new.is_empty() || self.tables.append(A::STREAM, expected, new)? {
                self.snapshot_if_due(&state, new);
                return Ok(new.len());
            }
            race.step_back()?;
        }
    }

    /// Gives `work` the records of `stream` in the journal in `folder`, if there is one, while no
    /// other process can append there.
    pub fn hand_over(folder: &Folder, stream: &str, work: impl FnOnce(&[Record]) -> Result<()>) -> Result<()> {
        let Some(held) = Sqlite::exists_in(folder).then(|| Sqlite::open(folder)?.hold()).transpose()? else {
            return Ok(());
        };
        let journal = Self::over(held);
        work(&journal.records(stream)?)
    }

    /// `state` at `head`, with what others have appended since.
    fn catch_up<A: Aggregate>(&self, state: A, head: Head) -> Result<(A, Head)> {
        if head == Head::default() {
            return self.load();
        }
        match self.select(A::STREAM, Select::From(head.seq))?.as_slice() {
            [base, later @ ..] if base.head() == head => self.fold(state, head, later),
            // The stream has been restored from a backup.
            _ => self.load(),
        }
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

    fn select(&self, stream: &str, select: Select<'_>) -> Result<Vec<Record>> {
        let mut records = self.tables.records(stream, select)?;
        records.sort_by_key(|record| record.entry.seq);
        Ok(records)
    }

    fn checked_event<E: Event>(&self, record: &Record) -> Result<(u64, E)> {
        match record.edit()? {
            Some(cause) => Err(self.tables.damaged(&cause)),
            None => Ok((record.entry.seq, self.decode(record)?)),
        }
    }

    fn decode<E: Event>(&self, record: &Record) -> Result<E> {
        let Entry { seq, kind, version, .. } = &record.entry;
        record.event().ok_or_else(|| Error::newer(format!("event {seq} is a {kind} of version {version}")))
    }

    /// Saves `state`, which `appended` led to, if one is due, and makes any index that is missing. The events are
    /// safe without those, and reading only slower, so a failure is of no interest.
    fn snapshot_if_due<A: Aggregate>(&self, state: &A, appended: &[Record]) {
        let bytes: usize = appended.iter().map(|record| record.entry.payload.as_str().len()).sum();
        let is_due = bytes > SNAPSHOT_BYTES || appended.iter().any(|it| it.entry.seq.is_multiple_of(SNAPSHOT_INTERVAL));
        if let Some(last) = appended.last().filter(|_| is_due) {
            let _ = self.save_snapshot(state, last.head());
        }
    }

    fn save_snapshot<A: Aggregate>(&self, state: &A, head: Head) -> Result<()> {
        let state = canonical::to_string(state)?;
        let snapshot = Snapshot { seq: head.seq, checksum: checksum::<A>(head, &state), state };
        self.tables.save_snapshot(A::STREAM, &snapshot)?;
        A::INDEXED_TEXTS.iter().try_for_each(|text| self.tables.keep_index(text))
    }
}

/// Binds a snapshot to the fold that made it and to the events that it stands for.
fn checksum<A: Aggregate>(head: Head, state: &str) -> String {
    let hash = head.hash.map(|hash| hash.to_string()).unwrap_or_default();
    checksum_of(format!("{} {} {hash} {state}", A::FOLD_VERSION, head.seq).as_bytes()).to_string()
}
