//! One blocking connection, on which no wait is unbounded.

use std::error::Error as _;
use std::pin::pin;
use std::time::Duration;
use std::{io, iter};

use futures_util::TryStreamExt;
use project_state_base::{Code, Error, Result};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;
use tokio_postgres::error::{Severity, SqlState};
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, Row};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::Address;
use crate::target::Target;

/// A large statement gets more time, as if the line were this slow.
const SLOWEST_BYTES_A_MILLISECOND: u64 = 100;
const CLOSE_TIMEOUT: Duration = Duration::from_millis(100);

pub(crate) type Parameter<'a> = (&'a (dyn ToSql + Sync), Type);

/// Why an exchange with the server failed.
#[derive(Debug)]
pub(crate) enum Failure {
    /// The server is away, or went away. A statement that was sent may have run.
    Lost(String),
    /// The server or TLS rejected it, and trying again does not help.
    Refused(Option<SqlState>, String),
}

impl Failure {
    pub(crate) fn is(&self, state: &SqlState) -> bool {
        matches!(self, Self::Refused(Some(own), _) if own == state)
    }

    pub(crate) fn cause(&self) -> &str {
        let (Self::Lost(cause) | Self::Refused(_, cause)) = self;
        cause
    }

    pub(crate) fn at(self, address: &Address) -> Error {
        match &self {
            Self::Lost(cause) => {
                let next_step = "nothing was stored; try again when the database is back";
                Error::new(Code::StoreUnreachable, format!("cannot reach {address}: {cause}"), next_step)
            }
            Self::Refused(state, cause) => {
                let next_step = if self.is(&SqlState::INSUFFICIENT_PRIVILEGE) {
                    "grant the role that privilege, or run one command as the owner of the schema project_state"
                } else if state.is_none() && !address.has_password() {
                    // The client gave up by itself, and the driver does not say why in a form that code can read.
                    "check the TLS options of the address. If the server wants a password, set PGPASSWORD, or put it in the \
                     address; ~/.pgpass and PGPASSFILE are not read"
                } else {
                    "check the user, the password, the database's name and the TLS options of the address"
                };
                Error::new(Code::StoreUnavailable, format!("cannot use {address}: {cause}"), next_step)
            }
        }
    }

    fn timed_out(waited: Duration) -> Self {
        Self::Lost(format!("it gave no answer in {} s", waited.as_secs()))
    }
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        if let Some(db_error) = error.as_db_error() {
            // A lost connection, too few resources, and a shutdown or cancellation.
            let is_transient = ["08", "53", "57"].iter().any(|class| db_error.code().code().starts_with(class));
            return match is_transient || db_error.parsed_severity() == Some(Severity::Panic) {
                true => Self::Lost(db_error.message().into()),
                false => Self::Refused(Some(db_error.code().clone()), db_error.message().into()),
            };
        }
        let cause = iter::successors(error.source(), |cause| (*cause).source()).last();
        let text = cause.map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"));
        // rustls reports a certificate that it rejects as invalid data.
        let network = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
        match error.is_closed() || network.is_some_and(|cause| cause.kind() != io::ErrorKind::InvalidData) {
            true => Self::Lost(text),
            false => Self::Refused(None, text),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Connection {
    // Dropped first, which makes the driver close the connection.
    client: Client,
    driver: Driver,
    timeout: Duration,
}

/// The runtime and the task that do the connection's I/O. They run only while a call blocks on them.
#[derive(Debug)]
struct Driver {
    runtime: Option<Runtime>,
    task: Option<JoinHandle<Result<(), tokio_postgres::Error>>>,
}

impl Driver {
    fn run<T, E>(&self, within: Duration, work: impl Future<Output = Result<T, E>>) -> Result<T, Failure>
    where
        Failure: From<E>,
    {
        let finished =
            self.runtime.as_ref().and_then(|it| it.block_on(async { tokio::time::timeout(within, work).await.ok() }));
        Ok(finished.ok_or_else(|| Failure::timed_out(within))??)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some(task) = self.task.take() {
            let _ = self.run(CLOSE_TIMEOUT, async { task.await.unwrap_or(Ok(())) });
        }
        // A lookup of the host's name cannot be cancelled, and must not be waited for.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

impl Connection {
    pub(crate) fn open(address: &Address) -> Result<Self> {
        let tls = address.tls.connector()?;
        let (timeout, mut failure) = (address.timeout(), None);
        for (server, target) in address.attempts() {
            let runtime = Builder::new_current_thread().enable_all().build().map_err(Error::internal)?;
            match Self::connect(runtime, server, &tls, timeout).and_then(|it| it.matching(target)) {
                Ok(connection) => return Ok(connection),
                // A refusal says more than a host that is away.
                Err(latest) => failure = failure.filter(|it| matches!(it, Failure::Refused(..))).or(Some(latest)),
            }
        }
        Err(failure.unwrap_or_else(|| Failure::timed_out(timeout)).at(address))
    }

    fn connect(runtime: Runtime, server: &Config, tls: &MakeRustlsConnect, timeout: Duration) -> Result<Self, Failure> {
        let mut driver = Driver { runtime: Some(runtime), task: None };
        let connecting = async { server.connect(tls.clone()).await.map(|(client, it)| (client, tokio::spawn(it))) };
        let (client, task) = driver.run(timeout, connecting)?;
        driver.task = Some(task);
        Ok(Self { client, driver, timeout })
    }

    /// A server of the wrong kind counts as away, since a failover can change that.
    fn matching(self, target: Option<Target>) -> Result<Self, Failure> {
        let Some(target) = target else { return Ok(self) };
        let answer = self.query(target.question, &[], 0)?.first().map(|row| row.try_get(0)).transpose()?;
        match answer == Some(target.answer) {
            true => Ok(self),
            false => Err(Failure::Lost(format!("{}, which `target_session_attrs` rules out", target.otherwise))),
        }
    }

    /// Runs one statement, unnamed so that it passes through a pool. `bytes` is about how much it sends.
    pub(crate) fn query(&self, sql: &str, parameters: &[Parameter<'_>], bytes: usize) -> Result<Vec<Row>, Failure> {
        let within = self.timeout + Duration::from_millis(bytes as u64 / SLOWEST_BYTES_A_MILLISECOND);
        let mut stream = pin!(self.driver.run(within, self.client.query_typed_raw(sql, parameters.iter().cloned()))?);
        // The end of the stream comes after the commit.
        iter::from_fn(|| self.driver.run(within, stream.try_next()).transpose()).collect()
    }

    /// Runs several statements in one round trip.
    pub(crate) fn script(&self, sql: &str) -> Result<(), Failure> {
        self.driver.run(self.timeout, self.client.batch_execute(sql))
    }
}
