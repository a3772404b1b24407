//! The journal's tables in SQLite.

use std::str::FromStr;
use std::time::Duration;

use project_state_base::{Code, Digest, Error, Place, Result, Timestamp};
use rusqlite::types::{Type, Value};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Row, TransactionBehavior, params, params_from_iter};

use super::{Entry, Head, Record, Search, Select, Snapshot, Tables};
use crate::disk::Folder;

pub(super) const FILE: &str = "journal.db";
const FORMAT_VERSION: i64 = 1;
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const COLUMNS: &str = "stream, seq, type, version, time, actor, trace_id, payload, prev_hash, hash";
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS events (
        stream TEXT NOT NULL, seq INTEGER NOT NULL, type TEXT NOT NULL, version INTEGER NOT NULL,
        time TEXT NOT NULL, actor TEXT NOT NULL, trace_id TEXT NOT NULL, payload TEXT NOT NULL,
        prev_hash TEXT, hash TEXT NOT NULL,
        PRIMARY KEY (stream, seq)
    );
    CREATE INDEX IF NOT EXISTS events_by_id ON events (stream, json_extract(payload, '$.id'));
    CREATE INDEX IF NOT EXISTS events_by_type ON events (stream, type, seq);
    CREATE TABLE IF NOT EXISTS snapshots (
        stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, checksum TEXT NOT NULL, state TEXT NOT NULL
    );";

#[derive(Debug)]
pub(super) struct Sqlite {
    connection: Connection,
    path: String,
}

impl Sqlite {
    pub(super) fn exists_in(folder: &Folder) -> bool {
        folder.path(FILE).exists()
    }

    pub(super) fn open(folder: &Folder) -> Result<Self> {
        let path = folder.relative_path(FILE);
        let file = folder.writable_path(FILE)?;
        // SQLite opens these too, and would wait for ever on a FIFO.
        ["journal", "wal"].into_iter().try_for_each(|side| folder.checked_path(&format!("{FILE}-{side}")).map(drop))?;
        let connection = Connection::open(file).map_err(|cause| failure(&path, &cause))?;
        // SQLite gives its other files the same permissions.
        folder.share(FILE);
        let tables = Self { connection, path };
        match tables.run(prepare)? {
            FORMAT_VERSION => Ok(tables),
            newer => Err(Error::newer(format!("the journal has format {newer}")).at(Place::file(tables.path))),
        }
    }

    /// Keeps other writers out until it is dropped.
    pub(super) fn hold(self) -> Result<Self> {
        self.run(|connection| connection.execute_batch("BEGIN IMMEDIATE")).map(|()| self)
    }

    fn run<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(|cause| failure(&self.path, &cause))
    }
}

impl Tables for Sqlite {
    fn now(&self) -> Timestamp {
        Timestamp::precise_now()
    }

    fn records(&self, stream: &str, select: Select<'_>) -> Result<Vec<Record>> {
        let number = |number: u64| Value::from(i64::try_from(number).unwrap_or(i64::MAX));
        let (condition, values) = match select {
            Select::From(seq) => ("seq >= ?", vec![number(seq)]),
            Select::Id(prefix) => (
                "json_extract(payload, '$.id') BETWEEN ? AND ?",
                vec![prefix.to_owned().into(), format!("{prefix}{}", char::MAX).into()],
            ),
            Select::Newest(kind, count) => {
                ("type = ? ORDER BY seq DESC LIMIT ?", vec![kind.to_owned().into(), number(count as u64)])
            }
        };
        self.run(|connection| {
            let mut select =
                connection.prepare(&format!("SELECT {COLUMNS} FROM events WHERE stream = ? AND {condition}"))?;
            select.query_map(params_from_iter([stream.to_owned().into()].into_iter().chain(values)), record)?.collect()
        })
    }

    fn search(&self, stream: &str, search: Search<'_>, limit: usize) -> Result<Vec<Record>> {
        let (rows, values) = rows_of(stream, search);
        self.run(|connection| {
            let mut select = connection.prepare(&newest_of(&rows, limit))?;
            select.query_map(params_from_iter(values), record)?.collect()
        })
    }

    fn count(&self, stream: &str, search: Search<'_>) -> Result<usize> {
        let (rows, values) = rows_of(stream, search);
        let select = format!("SELECT count(*) {rows}");
        let count: i64 =
            self.run(|connection| connection.query_row(&select, params_from_iter(values), |row| row.get(0)))?;
        Ok(count as usize)
    }

    fn keep_index(&self, text: &str) -> Result<()> {
        let (name, condition) = (Digest::of(text).short(), holds(text));
        let create = format!(
            "CREATE INDEX IF NOT EXISTS events_with_{name} ON events (stream, type, seq, time) WHERE {condition}"
        );
        self.run(|connection| connection.execute_batch(&create))
    }

    fn append(&self, stream: &str, expected: Head, records: &[Record]) -> Result<bool> {
        self.run(|connection| {
            let transaction = rusqlite::Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let select = "SELECT hash FROM events WHERE stream = ?1 ORDER BY seq DESC LIMIT 1";
            let head: Option<String> = transaction.query_row(select, [stream], |row| row.get(0)).optional()?;
            if head.and_then(|hash| hash.parse().ok()) != expected.hash {
                return Ok(false);
            }
            for Record { entry, hash } in records {
                transaction.execute(
                    "INSERT INTO events VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
                    params![
                        entry.stream,
                        entry.seq.cast_signed(),
                        entry.kind,
                        entry.version,
                        entry.time.to_string(),
                        entry.actor,
                        entry.trace_id,
                        entry.payload.as_str(),
                        entry.prev_hash.map(|hash| hash.to_string()),
                        hash.to_string(),
                    ],
                )?;
            }
            transaction.commit().map(|()| true)
        })
    }

    fn snapshot(&self, stream: &str) -> Result<Option<Snapshot>> {
        let select = "SELECT seq, checksum, state FROM snapshots WHERE stream = ?1";
        let snapshot = |row: &Row<'_>| {
            Ok(Snapshot { seq: row.get::<_, i64>(0)?.cast_unsigned(), checksum: row.get(1)?, state: row.get(2)? })
        };
        Ok(self.connection.query_row(select, [stream], snapshot).ok())
    }

    fn save_snapshot(&self, stream: &str, snapshot: &Snapshot) -> Result<()> {
        let values = params![stream, snapshot.seq.cast_signed(), snapshot.checksum, snapshot.state];
        self.run(|connection| {
            connection.execute_batch(SCHEMA)?;
            connection.execute("INSERT OR REPLACE INTO snapshots VALUES (?1, ?2, ?3, ?4)", values).map(drop)
        })
    }

    fn damaged(&self, cause: &str) -> Error {
        damaged(&self.path, cause)
    }
}

/// The `FROM` and `WHERE` of a search, and their values. Times are stored to the second, and so sort as text.
fn rows_of(stream: &str, search: Search<'_>) -> (String, [String; 3]) {
    let texts = String::from_iter(search.texts.iter().map(|text| format!(" AND {}", holds(text))));
    let values = [stream.into(), search.kind.into(), search.since.to_the_second().to_string()];
    (format!("FROM events WHERE stream = ? AND type = ? AND time >= ?{texts}"), values)
}

/// Selects the newest `limit` of `rows`. The inner query needs no column that an index for a text lacks, which is
/// what makes SQLite prefer that index.
fn newest_of(rows: &str, limit: usize) -> String {
    let limit = i64::try_from(limit).unwrap_or(i64::MAX);
    format!("SELECT {COLUMNS} FROM events WHERE rowid IN (SELECT rowid {rows} ORDER BY seq DESC LIMIT {limit})")
}

/// The condition that a payload holds `text`. It is quoted and not bound, because SQLite uses a partial index only
/// for a query that spells out the same condition.
fn holds(text: &str) -> String {
    format!("payload LIKE '%{}%'", text.replace('\'', "''"))
}

/// Sets the connection up, creates the tables in a new database, and gives its format version.
fn prepare(connection: &Connection) -> rusqlite::Result<i64> {
    connection.busy_timeout(BUSY_TIMEOUT)?;
    let version = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    // Even setting the journal's mode can write to the file.
    if version > FORMAT_VERSION {
        return Ok(version);
    }
    // Not WAL: with a rollback journal a reader writes nothing, and a short process pays for no
    // checkpoint on exit. On macOS only `fullfsync` gets past the disk's own cache.
    connection.execute_batch("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;")?;
    if version != 0 {
        return Ok(version);
    }
    let create = format!("BEGIN IMMEDIATE; {SCHEMA} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;");
    connection.execute_batch(&create).map(|()| FORMAT_VERSION)
}

fn record(row: &Row<'_>) -> rusqlite::Result<Record> {
    let seq: i64 = row.get(1)?;
    let unreadable = |column| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, format!("event {seq} is unreadable").into())
    };
    fn parsed<T: FromStr>(row: &Row<'_>, column: usize) -> Option<T> {
        row.get_ref(column).ok()?.as_str().ok()?.parse().ok()
    }
    let entry = Entry {
        stream: row.get(0)?,
        seq: seq.cast_unsigned(),
        kind: row.get(2)?,
        version: row.get(3)?,
        time: parsed(row, 4).ok_or_else(|| unreadable(4))?,
        actor: row.get(5)?,
        trace_id: row.get(6)?,
        payload: serde_json::from_str(&row.get::<_, String>(7)?).map_err(|_| unreadable(7))?,
        prev_hash: parsed(row, 8),
    };
    Ok(Record { entry, hash: parsed(row, 9).ok_or_else(|| unreadable(9))? })
}

fn failure(path: &str, cause: &rusqlite::Error) -> Error {
    if let rusqlite::Error::FromSqlConversionFailure(_, _, unreadable) = cause {
        return damaged(path, &unreadable.to_string());
    }
    let (code, next_step) = match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => (Code::Busy, "try again in a moment"),
        None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
            return damaged(path, &cause.to_string());
        }
        Some(_) => (Code::StoreUnavailable, "check its permissions and the free space, then run the command again"),
    };
    Error::new(code, format!("cannot use the journal: {cause}"), next_step).at(Place::file(path))
}

fn damaged(path: &str, cause: &str) -> Error {
    let next_step = "move this file aside; the next command starts a new journal";
    Error::new(Code::JournalDamaged, format!("the journal is damaged: {cause}"), next_step).at(Place::file(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_for_an_indexed_text_uses_that_index() {
        let root = tempfile::tempdir().unwrap();
        let tables = Sqlite::open(&Folder::new(root.path(), "store")).unwrap();
        let texts = [String::from(r#""note":"it's'); --""#)];
        tables.keep_index(&texts[0]).unwrap();
        let (rows, values) = rows_of("stream", Search { kind: "Kind", since: Timestamp::EPOCH, texts: &texts });
        for select in [format!("SELECT count(*) {rows}"), newest_of(&rows, 9)] {
            let mut explain = tables.connection.prepare(&format!("EXPLAIN QUERY PLAN {select}")).unwrap();
            let steps = explain.query_map(values.clone(), |row| row.get::<_, String>(3)).unwrap();
            let plan = String::from_iter(steps.map(Result::unwrap));
            assert!(plan.contains("INDEX events_with_"), "{select}: {plan}");
        }
    }
}
