//! What a database must do to hold a journal.

use std::fmt::Debug;

use project_state_base::{Error, Result, Timestamp};

use super::{Head, Record};

/// Which records of a stream to read.
#[derive(Debug, Clone, Copy)]
pub enum Select<'a> {
    /// From this sequence number on.
    From(u64),
    /// Those whose payload has an `id` that starts with this.
    Id(&'a str),
    /// The newest so many of one type.
    Newest(&'a str, usize),
}

/// The records of one type that are recent enough and may hold some texts.
#[derive(Debug, Clone, Copy)]
pub struct Search<'a> {
    /// The type.
    pub kind: &'a str,
    /// The earliest time.
    pub since: Timestamp,
    /// ASCII without `%` or a backslash. Each must be in the payload's JSON, in any letter case.
    pub texts: &'a [String],
}

impl Search<'_> {
    /// Its texts as patterns for SQL's `LIKE`.
    pub fn patterns(&self) -> Vec<String> {
        self.texts.iter().map(|text| format!("%{text}%")).collect()
    }
}

/// A fold's state after some events.
#[derive(Debug)]
pub struct Snapshot {
    /// The number of those events.
    pub seq: u64,
    /// Binds the state to them.
    pub checksum: String,
    /// The state, as JSON.
    pub state: String,
}

/// A journal's rows. Hashing, checking and deciding are the [`Journal`](super::Journal)'s.
pub trait Tables: Debug + Send {
    /// The clock that all writers share.
    fn now(&self) -> Timestamp;

    /// The selected records of `stream`, unchecked and in any order.
    fn records(&self, stream: &str, select: Select<'_>) -> Result<Vec<Record>>;

    /// The newest `limit` records that `search` finds, unchecked and in any order.
    fn search(&self, stream: &str, search: Search<'_>, limit: usize) -> Result<Vec<Record>>;

    /// How many records `search` finds.
    fn count(&self, stream: &str, search: Search<'_>) -> Result<usize>;

    /// May make searches for `text` quicker from now on.
    fn keep_index(&self, _text: &str) -> Result<()> {
        Ok(())
    }

    /// Appends all of `records` durably if `stream` still ends at `expected`, and says whether it did.
    fn append(&self, stream: &str, expected: Head, records: &[Record]) -> Result<bool>;

    /// The stream's snapshot, if it has one that can be read.
    fn snapshot(&self, stream: &str) -> Result<Option<Snapshot>>;

    /// Replaces the stream's snapshot.
    fn save_snapshot(&self, stream: &str, snapshot: &Snapshot) -> Result<()>;

    /// The error for rows that are not as they were written.
    fn damaged(&self, cause: &str) -> Error;
}
