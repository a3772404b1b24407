//! The file that asks the executing agent for a promotion.

use project_state_base::{ClaimId, Digest, Error, Place, Result, RunId, SourceEntry, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::StoredRun;

const VERSION: u32 = 1;

/// As much of a request as every version shares.
#[derive(Debug, Deserialize)]
pub struct RequestVersion {
    schema_version: u32,
}

impl RequestVersion {
    /// Succeeds if this version may replace the request of `claim`.
    pub fn check(&self, claim: ClaimId) -> Result<()> {
        let newer = || Error::newer(format!("it is a request of version {}", self.schema_version));
        if self.schema_version > VERSION {
            Err(newer().at(Place::file(TransitionRequest::path(claim))))
        } else {
            Ok(())
        }
    }
}

/// `.ledger/requests/<claim_uuid>.request.yaml`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TransitionRequest {
    /// Always 1.
    schema_version: u32,
    /// `<claim_uuid>-<projection_id>`.
    request_id: String,
    /// The claim that the run was requested under.
    claim_uuid: ClaimId,
    /// Always `project-state`.
    component: String,
    /// Always `VERIFIED`.
    target_stage: String,
    /// When it was written.
    emitted_at: Timestamp,
    /// The projector and its version.
    emitted_by: String,
    /// The run to promote.
    run_id: RunId,
    /// Its content hash.
    projection_id: Digest,
    /// The generation that it becomes.
    projection_generation: u64,
    /// Its sources.
    generated_from: Vec<SourceEntry>,
    /// Always `ALDEBARAN-7`, by which the ledgers' tools tell that they share conventions.
    drift_canary: String,
}

impl TransitionRequest {
    /// The folder of the requests, from the project root.
    pub const FOLDER: &str = ".ledger/requests";

    /// The name of a claim's request in [`Self::FOLDER`].
    pub fn file_name(claim: ClaimId) -> String {
        format!("{claim}.request.yaml")
    }

    /// The path of a claim's request, from the project root.
    pub fn path(claim: ClaimId) -> String {
        format!("{}/{}", Self::FOLDER, Self::file_name(claim))
    }

    /// The request to promote `run` under `claim`.
    pub fn new(claim: ClaimId, run: &StoredRun, now: Timestamp) -> Self {
        let header = run.sealed.header();
        Self {
            schema_version: VERSION,
            request_id: format!("{claim}-{}", header.projection_id),
            claim_uuid: claim,
            component: "project-state".into(),
            target_stage: "VERIFIED".into(),
            emitted_at: now,
            emitted_by: header.generated_by.clone(),
            run_id: run.id,
            projection_id: header.projection_id,
            projection_generation: header.generation,
            generated_from: header.generated_from.clone(),
            drift_canary: "ALDEBARAN-7".into(),
        }
    }

    pub(crate) fn asks_for(&self, claim: ClaimId, run: &StoredRun) -> bool {
        *self == Self::new(claim, run, self.emitted_at)
    }
}
