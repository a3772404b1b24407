//! The tables, and bringing them up to date.

use std::time::Instant;

use project_state_base::{Error, Result, Timestamp};
use tokio_postgres::error::SqlState;

use crate::Address;
use crate::connection::{Connection, Failure};

/// Format `n` is the first `n` of these. A released one is never edited.
const MIGRATIONS: [&str; 1] = [r#"
    CREATE TABLE project_state.events (
        project text COLLATE "C" NOT NULL, stream text COLLATE "C" NOT NULL, seq bigint NOT NULL,
        type text COLLATE "C" NOT NULL, subject text COLLATE "C", append_id text NOT NULL,
        entry text NOT NULL, hash text NOT NULL,
        PRIMARY KEY (project, stream, seq)
    );
    CREATE INDEX events_by_subject ON project_state.events (project, stream, subject) WHERE subject IS NOT NULL;
    CREATE INDEX events_by_type ON project_state.events (project, stream, type, seq);
    CREATE TABLE project_state.snapshots (
        project text COLLATE "C" NOT NULL, stream text COLLATE "C" NOT NULL, seq bigint NOT NULL,
        checksum text NOT NULL, state text NOT NULL,
        PRIMARY KEY (project, stream)
    );"#];

/// Advisory locks are named by number. This one is "projstat" in ASCII.
const MIGRATION_LOCK: i64 = 0x7072_6f6a_7374_6174;

/// The database's clock, read once and carried forward by the monotonic clock. It lags
/// by the reply's travel time, so no claim is taken for expired early.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    server_time: Timestamp,
    read_at: Instant,
}

impl Clock {
    pub(crate) fn now(self) -> Timestamp {
        self.server_time.plus_milliseconds(self.read_at.elapsed().as_millis().try_into().unwrap_or(i64::MAX))
    }
}

/// Makes or migrates the tables where that is needed, and reads the clock on the way.
pub(crate) fn prepare(connection: &Connection, address: &Address) -> Result<Clock> {
    let prepare = || match format_and_clock(connection) {
        Ok(found @ (format, _)) if format >= MIGRATIONS.len() => Ok(found),
        Err(failure) if !failure.is(&SqlState::UNDEFINED_TABLE) => Err(failure),
        _ => connection.script(&migration(&MIGRATIONS)).and_then(|()| format_and_clock(connection)),
    };
    match prepare().map_err(|failure| failure.at(address))? {
        (format, _) if format > MIGRATIONS.len() => Err(Error::newer(format!("{address} has format {format}"))),
        (_, clock) => Ok(clock),
    }
}

fn format_and_clock(connection: &Connection) -> Result<(usize, Clock), Failure> {
    let select = "SELECT coalesce(max(version), 0), floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint
                  FROM project_state.formats";
    let row = connection.query(select, &[], 0)?.pop().ok_or_else(|| Failure::Lost("it gave no time".into()))?;
    let clock = Clock { server_time: Timestamp::EPOCH.plus_milliseconds(row.try_get(1)?), read_at: Instant::now() };
    Ok((row.try_get::<_, i32>(0)?.try_into().unwrap_or_default(), clock))
}

/// One transaction. Of many that start at once one does the work, and the others find it done.
/// The catalog is asked because `IF NOT EXISTS` wants the right to create even where it creates nothing.
fn migration(migrations: &[&str]) -> String {
    let step = |(version, sql)| {
        format!(
            "IF NOT EXISTS (SELECT FROM project_state.formats WHERE version = {version}) THEN
                {sql}
                INSERT INTO project_state.formats VALUES ({version});
             END IF;"
        )
    };
    let steps: String = (1..).zip(migrations).map(step).collect();
    format!(
        "BEGIN ISOLATION LEVEL READ COMMITTED;
         SELECT pg_advisory_xact_lock({MIGRATION_LOCK});
         DO $$ BEGIN
             IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'project_state') THEN
                 CREATE SCHEMA project_state;
             END IF;
             IF NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'project_state' AND tablename = 'formats') THEN
                 CREATE TABLE project_state.formats (version integer PRIMARY KEY);
             END IF;
             {steps}
         END $$;
         COMMIT;"
    )
}
