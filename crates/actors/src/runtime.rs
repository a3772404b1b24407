//! Waiting for an actor's reply, and for work on another thread.

use kameo::error::SendError;
use project_state_base::{Error, Result};

/// The handler's own error, or an internal one if the actor died.
pub(crate) fn undelivered<M>(error: SendError<M, Error>) -> Error {
    match error {
        SendError::HandlerError(error) => error,
        lost => Error::internal(format!("an actor stopped: {lost}")),
    }
}

/// Runs slow work off the runtime's one thread, so that heartbeats and signals are still served.
/// A panic goes on in the calling actor, like one of its own.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        Err(Err(cancelled)) => Err(Error::internal(cancelled)),
    }
}
