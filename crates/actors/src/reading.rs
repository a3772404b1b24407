//! Reading the ledgers, as a traced step. The reader does so, and the promoter again under its lock.

use project_state_base::Result;
use project_state_workspace::{HashedLedgers, Ledgers, Project, Reading};

use crate::call::{Call, Stage};

/// Does `work` in `stage`, and records how much it read.
pub(crate) fn traced<T>(
    project: &Project,
    stage: Stage,
    work: impl FnOnce(&mut Reading<'_>) -> Result<T>,
) -> Result<T> {
    let mut reading = Reading::of(project, &stage.notices);
    let read = work(&mut reading);
    stage.count("sources", reading.sources);
    stage.count("bytes", reading.bytes);
    stage.finish(read)
}

pub(crate) fn hash_ledgers(project: &Project, stage: Stage) -> Result<HashedLedgers> {
    traced(project, stage, |reading| reading.hashes())
}

/// It is a step of its own only if there is anything left to read.
pub(crate) fn with_all_bytes(hashed: HashedLedgers, project: &Project, call: &Call) -> Result<Ledgers> {
    if hashed.has_large_files() {
        traced(project, call.stage("read"), |reading| reading.all_bytes(hashed))
    } else {
        Reading::of(project, &call.notices).all_bytes(hashed)
    }
}
