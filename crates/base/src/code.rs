//! The stable names of errors and notices.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

/// The stable name of an error or a notice. Programs match on these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    /// There is no project at, or above, the given folder.
    ProjectNotFound,
    /// A setting has a value that cannot be used.
    SettingInvalid,
    /// The settings file has a key that this version does not know.
    SettingUnknown,
    /// There is no contract map, tracker's file or plan.
    LedgerMissing,
    /// A ledger exists but cannot be read from disk.
    LedgerUnreadable,
    /// A ledger does not parse.
    LedgerInvalid,
    /// A problem that was met while projecting.
    Finding,
    /// `latest.json` is missing or behind the ledgers, and self-heal is off.
    StaleProjectionHashMismatch,
    /// The caller's recorded hashes are older than the ledgers.
    CallerHashesBehind,
    /// The projection is not the one that `--projection-id` names.
    ProjectionIdMismatch,
    /// `latest.json` was signed with the current key and has been changed since.
    ProjectionTampered,
    /// `latest.json` was not signed with the current key.
    ProjectionForeign,
    /// The journal records a promotion that `latest.json` does not hold.
    ProjectionLost,
    /// The URI or name matches no single entity.
    UriNotFound,
    /// That generation was never promoted, or its run is no longer kept.
    GenerationNotKept,
    /// The focus pack has no such part.
    PartNotFound,
    /// A blocking finding stands in the way of a transition.
    GateClosed,
    /// No run can be promoted, and `latest.json` is not fresh.
    NothingToPromote,
    /// A run's file is missing, or is not what was signed and journalled.
    RunDamaged,
    /// A request file is missing or disagrees with its run.
    RequestMismatch,
    /// The lease has no readable file.
    ClaimMissing,
    /// The lease was revoked.
    ClaimRevoked,
    /// A dependency that the lease pins has moved.
    ClaimStale,
    /// The lease has run out.
    ClaimExpired,
    /// What was handed in is refused; the message names the field. Nothing was stored.
    InputInvalid,
    /// No checkpoint, task, claim, line of reasoning or record has that id or name.
    NotFound,
    /// A short id is the start of more than one id.
    IdAmbiguous,
    /// The id is already in use.
    IdTaken,
    /// `--parent` is not the newest checkpoint of its line of reasoning.
    ParentMismatch,
    /// Someone holds a live claim on it.
    AlreadyClaimed,
    /// The claim has ended, or was taken over.
    ClaimEnded,
    /// The task is done or dropped.
    TaskClosed,
    /// There is no work left to claim.
    NothingToClaim,
    /// The imported history does not continue the stored one.
    ImportConflict,
    /// The project has no design journey.
    JourneyNotFound,
    /// The project has a design journey already.
    JourneyExists,
    /// A file of the journey does not have its format's shape.
    JourneyInvalid,
    /// It goes against a rule of the journey. Nothing was stored.
    ContractBreach,
    /// Text looks like a secret or a direct identifier. Nothing was stored.
    SensitiveText,
    /// A snapshot of the journey, or a file that one vouches for, is missing or was edited.
    SnapshotDamaged,
    /// Other users can read or replace the signing key.
    KeyExposed,
    /// A source or test path that a ledger declares does not exist.
    PathMissing,
    /// The project is not, or not wholly, set up for agents.
    SetupIncomplete,
    /// Something was left as it was, or done in addition to what was asked.
    Adjusted,
    /// Git could not be asked. Nothing else is affected.
    GitUnavailable,
    /// Another process holds a lock or keeps moving the ledgers. Try again.
    Busy,
    /// A file of ours cannot be read or written.
    StoreUnavailable,
    /// The database cannot be reached. Nothing was stored; try again.
    StoreUnreachable,
    /// The database was lost during a write, and did not come back to say whether it is stored.
    OutcomeUnknown,
    /// The project is named for a shared store, but the local one is in use. A claim is refused.
    StoreIsLocal,
    /// The journal is not a valid database, or its hash chain is broken.
    JournalDamaged,
    /// A stored file was written by a newer version.
    NewerFormat,
    /// Observations could not be recorded. Nothing else is affected.
    ObserverFailed,
    /// Traces cannot be exported. Nothing else is affected.
    TelemetryDisabled,
    /// The file system cannot be watched.
    WatchFailed,
    /// The answer could not be written to standard output.
    OutputFailed,
    /// A fault in project-state itself.
    Internal,
    /// A ledger is an export, and its tool's database has been written since.
    ExportBehind,
    /// The store is in a folder that nothing else marks as a project, so agents elsewhere do not see it.
    StoreIsPrivate,
    /// The command needs to know who is speaking, and nothing says so.
    AgentUnknown,
    /// The agent holds another live claim already.
    AlreadyHolding,
    /// The claim is another agent's.
    NotYourClaim,
    /// No claim was named, and the caller does not have exactly one.
    ClaimUnnamed,
    /// The work that was claimed is finished or blocked.
    WorkNotReady,
    /// Another live claim works on the same files.
    FilesOverlap,
    /// The command that was to prove the work failed. The claim is still live.
    CheckFailed,
    /// The command passed, but not on the files that were recorded as the work.
    NotChecked,
    /// Two tasks would wait for each other.
    WaitCycle,
    /// This checkout lacks commits of the trunk.
    CheckoutBehind,
    /// There is no trunk, or no test to prove work with.
    CannotLand,
    /// The trunk fails its test without any of the waiting work.
    TrunkFails,
    /// The trunk could not be moved. The work is kept.
    TrunkRefused,
    /// The command `on_land` failed. The work has landed all the same.
    OnLandFailed,
    /// `run` cannot begin, or cannot go on.
    CannotRun,
    /// The agent's program is missing, is not signed in, or fails on every task.
    AgentUnusable,
    /// `run` stopped at a limit or a signal, and work is left.
    RunStopped,
    /// The item is no longer plainly the one that was claimed, so its ledger was not edited.
    ItemInDoubt,
    /// Replacing a list would drop other authors' decisions, assumptions or questions. Nothing was stored.
    DecisionsDropped,
    /// The worktree has lost its repository, and with it the way to the store.
    WorktreeBroken,
    /// A store that this project used before has records that the one in use lacks.
    StoreLeftBehind,
    /// Another store of this project has live claims.
    SecondStore,
    /// A claim is dated after the present, so some clock is or was wrong.
    ClaimFromTheFuture,
    /// Two branches of the journey are in conflict, or cannot be merged. Nothing was stored.
    JourneyConflict,
    /// The project has a plan that is not read, since the settings do not ask for it.
    LedgerNotRead,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
