//! The events of the projection pipeline, as they are journalled.

use project_state_base::{ClaimId, Digest, Place, RunId, SourceHash};
use project_state_storage::journal::Event;
use project_state_storage::key::Fingerprint;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Someone asked for a projection of the ledgers as they are now.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReconcileRequested {
    /// Build even if a fresh projection or a promotable run exists.
    pub force: bool,
    /// Hand the request to the promoter in the same process.
    pub promote: bool,
    /// The ledger claim that the work is done under.
    pub claim_uuid: Option<ClaimId>,
}

/// The ledgers were read and hashed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LedgersRead {
    /// What was read. A ledger of many files is one entry, whose path is their pattern.
    pub sources: Vec<SourceHash>,
}

/// The ledgers could not be turned into a run. It is recorded once for each state of them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReconcileFailed {
    /// A hash that stands for the ledgers as they were.
    pub ledgers: Digest,
    /// The error's code.
    pub code: String,
    /// Its cause.
    pub message: String,
    /// The file at fault, where there is one.
    pub place: Option<Place>,
}

/// A signed projection was written under `runs/`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunProjected {
    /// The run.
    pub run_id: RunId,
    /// Its content hash.
    pub projection_id: Digest,
    /// The generation that it becomes if it is promoted.
    pub projection_generation: u64,
    /// A hash of its sources and of the projector's version.
    pub provenance: Digest,
    /// The key that signed it.
    pub key_fingerprint: Fingerprint,
    /// Its signature's digest.
    pub signature: Digest,
}

/// A run was put forward for promotion.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PromotionRequested {
    /// The run.
    pub run_id: RunId,
    /// The claim that must still hold when it is promoted.
    pub claim_uuid: Option<ClaimId>,
}

/// `latest.json` became a new generation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Promoted {
    /// The run that was copied, if this journal knows it.
    pub run_id: Option<RunId>,
    /// Its content hash.
    pub projection_id: Digest,
    /// The new generation.
    pub projection_generation: u64,
    /// The key that signed it.
    pub key_fingerprint: Fingerprint,
    /// Whether it was found in place, left by a crash or by another promoter.
    pub adopted: bool,
}

/// A tampered `latest.json` was set aside before being replaced.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EvidenceKept {
    /// The copy, from the project root.
    pub path: String,
}

/// Runs that are no longer kept.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunsPruned {
    /// The runs.
    pub run_ids: Vec<RunId>,
}

/// Anything that the pipeline's journal records.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "payload")]
#[allow(missing_docs, reason = "each variant is documented on its payload")]
pub enum PipelineEvent {
    ReconcileRequested(ReconcileRequested),
    LedgersRead(LedgersRead),
    RunProjected(RunProjected),
    PromotionRequested(PromotionRequested),
    Promoted(Promoted),
    EvidenceKept(EvidenceKept),
    RunsPruned(RunsPruned),
    ReconcileFailed(ReconcileFailed),
}

impl PipelineEvent {
    /// The name of every type of event.
    pub const NAMES: &[&str] = &[
        "ReconcileRequested",
        "LedgersRead",
        "RunProjected",
        "PromotionRequested",
        "Promoted",
        "EvidenceKept",
        "RunsPruned",
        "ReconcileFailed",
    ];

    /// Whether the event names `run`.
    pub fn concerns(&self, run: RunId) -> bool {
        match self {
            Self::RunProjected(RunProjected { run_id, .. })
            | Self::PromotionRequested(PromotionRequested { run_id, .. }) => *run_id == run,
            Self::Promoted(promoted) => promoted.run_id == Some(run),
            Self::RunsPruned(pruned) => pruned.run_ids.contains(&run),
            Self::ReconcileRequested(_) | Self::LedgersRead(_) | Self::EvidenceKept(_) | Self::ReconcileFailed(_) => {
                false
            }
        }
    }
}

impl Event for PipelineEvent {
    const VERSION: u32 = 1;

    fn actor(&self) -> &str {
        match self {
            Self::ReconcileRequested(_) => "caller",
            Self::LedgersRead(_) | Self::ReconcileFailed(_) => "reader",
            Self::RunProjected(_) | Self::PromotionRequested(_) => "projector",
            Self::Promoted(_) | Self::EvidenceKept(_) | Self::RunsPruned(_) => "promoter",
        }
    }
}
