//! One project's rows.

use std::cell::RefCell;
use std::thread;
use std::time::{Duration, Instant};

use project_state_base::{Code, Error, Result, RunId, Timestamp, canonical};
use project_state_storage::journal::{Head, Journal, Record, Search, Select, Snapshot, Tables};
use serde::Deserialize;
use tokio_postgres::Row;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;

use crate::Address;
use crate::connection::{Connection, Failure, Parameter};
use crate::schema::{self, Clock};

/// An append in doubt is retried for so many times the usual timeout, which outlasts a restart.
const TIMEOUTS_IN_DOUBT: u32 = 6;
const RETRY_PAUSE: Duration = Duration::from_millis(200);

/// Whoever inserts the first of the rows has the stream, and inserts the rest in the same statement.
/// A rival's insert that is under way is waited for. The head's hash is compared too, since after
/// a restore the same number can mean another event.
const APPEND: &str = "
    WITH new AS (
        SELECT $1 AS project, $2 AS stream, $3 + place AS seq, type, subject, $5 AS append_id, entry, hash
        FROM unnest($6, $7, $8, $9) WITH ORDINALITY AS given (type, subject, entry, hash, place)
    ), first AS (
        INSERT INTO project_state.events SELECT * FROM new
        WHERE seq = $3 + 1 AND ($3 = 0 OR EXISTS (
            SELECT FROM project_state.events WHERE project = $1 AND stream = $2 AND seq = $3 AND hash = $4
        ))
        ON CONFLICT DO NOTHING RETURNING seq
    ), rest AS (
        INSERT INTO project_state.events SELECT * FROM new WHERE seq > (SELECT seq FROM first)
    )
    SELECT CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END
    FROM first";

/// A project in a database.
#[derive(Debug, Clone)]
pub struct Database {
    /// The database.
    pub address: Address,
    /// The project's name there.
    pub project: String,
}

impl Database {
    /// Connects, and makes or migrates the tables if need be.
    pub fn open(&self) -> Result<Journal> {
        let connection = Connection::open(&self.address)?;
        let clock = schema::prepare(&connection, &self.address)?;
        Ok(Journal::over(Postgres { database: self.clone(), connection: connection.into(), clock }))
    }
}

impl std::fmt::Display for Database {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` in {}", self.project, self.address)
    }
}

#[derive(Debug)]
struct Postgres {
    database: Database,
    connection: RefCell<Connection>,
    clock: Clock,
}

impl Postgres {
    /// `$1` is the project, `$2` the stream, and `more` follow.
    fn query(&self, sql: &str, stream: &str, more: &[Parameter<'_>], bytes: usize) -> Result<Vec<Row>, Failure> {
        let key: [Parameter<'_>; 2] = [(&self.database.project, Type::TEXT), (&stream, Type::TEXT)];
        self.connection.borrow().query(sql, &[&key, more].concat(), bytes)
    }

    fn failed(&self, failure: Failure) -> Error {
        failure.at(&self.database.address)
    }

    fn records_in(&self, rows: &[Row]) -> Result<Vec<Record>> {
        let record = |row: &Row| {
            let entry = serde_json::from_str(row.try_get(1).ok()?).ok()?;
            Some(Record { entry, hash: row.try_get::<_, &str>(2).ok()?.parse().ok()? })
        };
        let unreadable = |row: &Row| self.damaged(&format!("event {} is unreadable", row.try_get(0).unwrap_or(0_i64)));
        rows.iter().map(|row| record(row).ok_or_else(|| unreadable(row))).collect()
    }

    /// The `columns` of the rows that `search` finds. An entry is canonical JSON, so its time is near its end.
    fn searched(&self, columns: &str, stream: &str, search: Search<'_>, order: &str) -> Result<Vec<Row>> {
        let select = format!(
            r#"SELECT {columns} FROM project_state.events
            WHERE project = $1 AND stream = $2 AND type = $3 AND entry COLLATE "C" ILIKE ALL ($4)
              AND substring(right(entry, 160) FROM '.*"time":"([^"]*)"') COLLATE "C" >= $5 {order}"#
        );
        let (patterns, since) = (search.patterns(), search.since.to_the_second().to_string());
        let values: [Parameter<'_>; 3] =
            [(&search.kind, Type::TEXT), (&patterns, Type::TEXT_ARRAY), (&since, Type::TEXT)];
        self.query(&select, stream, &values, 0).map_err(|it| self.failed(it))
    }

    fn insert(&self, append: &Append<'_>) -> Result<bool, Failure> {
        let Append { stream, after, after_hash, id, kinds, subjects, entries, hashes } = append;
        let parameters: [Parameter<'_>; 7] = [
            (after, Type::INT8),
            (after_hash, Type::TEXT),
            (id, Type::TEXT),
            (kinds, Type::TEXT_ARRAY),
            (subjects, Type::TEXT_ARRAY),
            (entries, Type::TEXT_ARRAY),
            (hashes, Type::TEXT_ARRAY),
        ];
        self.query(APPEND, stream, &parameters, entries.iter().map(String::len).sum()).map(|rows| !rows.is_empty())
    }

    /// Finds out what became of an append whose answer never came. Sending it again first means
    /// that its place in the stream is taken, so the lost one can no longer arrive and change the verdict.
    fn resolve_lost_append(&self, append: &Append<'_>, mut cause: String) -> Result<bool> {
        let Database { address, .. } = &self.database;
        let select = "SELECT FROM project_state.events
                      WHERE project = $1 AND stream = $2 AND seq = $3 + 1 AND append_id = $4";
        let ours: [Parameter<'_>; 2] = [(&append.after, Type::INT8), (&append.id, Type::TEXT)];
        let started = Instant::now();
        while started.elapsed() < address.timeout() * TIMEOUTS_IN_DOUBT {
            let verdict = Connection::open(address).map_err(|error| error.message).and_then(|connection| {
                self.connection.replace(connection);
                let verdict = || Ok(self.insert(append)? || !self.query(select, append.stream, &ours, 0)?.is_empty());
                verdict().map_err(|failure: Failure| failure.cause().into())
            });
            match verdict {
                Ok(is_stored) => return Ok(is_stored),
                Err(latest) => cause = latest,
            }
            thread::sleep(RETRY_PAUSE);
        }
        let message = format!("the connection was lost during a write, which may or may not be stored: {cause}");
        let next_step = "when the database is back, look with `project-state state` before you repeat the command";
        Err(Error::new(Code::OutcomeUnknown, message, next_step))
    }
}

/// The rows of one append, by column.
struct Append<'a> {
    stream: &'a str,
    after: i64,
    after_hash: Option<String>,
    /// Two writers can make the very same event, so its hash does not say whose a row is.
    id: String,
    kinds: Vec<&'a str>,
    subjects: Vec<Option<String>>,
    entries: Vec<String>,
    hashes: Vec<String>,
}

#[derive(Deserialize)]
struct Subject {
    id: String,
}

impl Tables for Postgres {
    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn records(&self, stream: &str, select: Select<'_>) -> Result<Vec<Record>> {
        let read = |condition: &str, values: &[Parameter<'_>]| {
            let select = "SELECT seq, entry, hash FROM project_state.events WHERE project = $1 AND stream = $2";
            self.query(&format!("{select} AND {condition}"), stream, values, 0).map_err(|it| self.failed(it))
        };
        let number = |number: u64| i64::try_from(number).unwrap_or(i64::MAX);
        let rows = match select {
            Select::From(seq) => read("seq >= $3", &[(&number(seq), Type::INT8)]),
            Select::Id(prefix) => read("subject BETWEEN $3 AND $3 || '~'", &[(&prefix, Type::TEXT)]),
            Select::Newest(kind, count) => read(
                "type = $3 ORDER BY seq DESC LIMIT $4",
                &[(&kind, Type::TEXT), (&number(count as u64), Type::INT8)],
            ),
        };
        self.records_in(&rows?)
    }

    fn search(&self, stream: &str, search: Search<'_>, limit: usize) -> Result<Vec<Record>> {
        let order = format!("ORDER BY seq DESC LIMIT {}", i64::try_from(limit).unwrap_or(i64::MAX));
        self.records_in(&self.searched("seq, entry, hash", stream, search, &order)?)
    }

    fn count(&self, stream: &str, search: Search<'_>) -> Result<usize> {
        let rows = self.searched("count(*)", stream, search, "")?;
        Ok(rows.first().and_then(|row| row.try_get::<_, i64>(0).ok()).unwrap_or(0) as usize)
    }

    fn append(&self, stream: &str, expected: Head, records: &[Record]) -> Result<bool> {
        let entries = || records.iter().map(|record| &record.entry);
        let append = Append {
            stream,
            after: expected.seq.cast_signed(),
            after_hash: expected.hash.map(|hash| hash.to_string()),
            id: RunId::generate().to_string(),
            kinds: entries().map(|entry| entry.kind.as_str()).collect(),
            subjects: entries().map(|entry| entry.payload.read().map(|Subject { id }| id)).collect(),
            entries: entries().map(canonical::to_string).collect::<Result<_>>()?,
            hashes: records.iter().map(|record| record.hash.to_string()).collect(),
        };
        match self.insert(&append) {
            Err(Failure::Lost(cause)) => self.resolve_lost_append(&append, cause),
            // How a stricter isolation level says that a rival came first.
            Err(failure) if failure.is(&SqlState::T_R_SERIALIZATION_FAILURE) => Ok(false),
            answered => answered.map_err(|failure| self.failed(failure)),
        }
    }

    fn snapshot(&self, stream: &str) -> Result<Option<Snapshot>> {
        let select = "SELECT seq, checksum, state FROM project_state.snapshots WHERE project = $1 AND stream = $2";
        let snapshot = |row: Row| {
            let seq = row.try_get::<_, i64>(0).ok()?.cast_unsigned();
            Some(Snapshot { seq, checksum: row.try_get(1).ok()?, state: row.try_get(2).ok()? })
        };
        match self.query(select, stream, &[], 0) {
            Ok(mut rows) => Ok(rows.pop().and_then(snapshot)),
            Err(Failure::Refused(..)) => Ok(None),
            Err(lost) => Err(self.failed(lost)),
        }
    }

    fn save_snapshot(&self, stream: &str, Snapshot { seq, checksum, state }: &Snapshot) -> Result<()> {
        let upsert = "INSERT INTO project_state.snapshots VALUES ($1, $2, $3, $4, $5)
                      ON CONFLICT (project, stream) DO UPDATE SET seq = $3, checksum = $4, state = $5";
        let values: [Parameter<'_>; 3] =
            [(&seq.cast_signed(), Type::INT8), (checksum, Type::TEXT), (state, Type::TEXT)];
        self.query(upsert, stream, &values, state.len()).map(drop).map_err(|failure| self.failed(failure))
    }

    fn damaged(&self, cause: &str) -> Error {
        let message = format!("the journal of {} is damaged: {cause}", self.database);
        let next_step = "keep these rows; restore a backup, or import an export under a new project name";
        Error::new(Code::JournalDamaged, message, next_step)
    }
}
