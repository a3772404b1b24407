//! The only write to `latest.json`.

use std::time::Duration;

use project_state_base::{ClaimId, Code, Digest, Error, Place, Provenance, Result, RunId, TraceId};
use project_state_events::{EvidenceKept, Promoted};
use project_state_storage::disk::{Access, Lock};
use project_state_storage::key::Key;
use project_state_storage::seal::Header;
use schemars::JsonSchema;
use serde::Serialize;

use crate::history::{Command, RunHistory};
use crate::store::LATEST;
use crate::{Latest, RunStore, Selector, StoredRun, Tampering, TransitionRequest, runs};

pub(crate) const PROMOTE_LOCK: &str = ".promote.lock";

/// Tells the promoter about files that are not its own. It is asked while the lock is held.
pub trait PromotionInputs {
    /// The ledgers as they are now.
    fn provenance(&self) -> Result<Provenance>;
    /// Succeeds if the claim holds.
    fn check_claim(&self, claim: ClaimId) -> Result<()>;
    /// The claim's request file, if there is one that parses.
    fn request(&self, claim: ClaimId) -> Result<Option<TransitionRequest>>;
}

/// What to promote, and how.
#[derive(Debug, Clone, Copy)]
pub struct Order {
    /// Which request.
    pub selector: Selector,
    /// How long to wait for the lock.
    pub wait: Duration,
    /// Whether the request's claim must still hold.
    pub check_claim: bool,
    /// Whether a tampered `latest.json` may be set aside and replaced.
    pub recover: bool,
}

/// What `latest.json` holds after `promote`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Promotion {
    /// Whether this call replaced it.
    pub promoted: bool,
    /// Whether it was fresh already, with nothing to promote.
    pub idempotent_noop: bool,
    /// Its content hash.
    pub projection_id: Digest,
    /// Its generation.
    pub projection_generation: u64,
    /// The run that it is a copy of, if the journal knows it.
    pub run_id: Option<RunId>,
    /// Its full path.
    pub latest_path: String,
    /// Where the tampered file that it replaced is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_path: Option<String>,
}

/// The store as it was read under the lock. Nothing read before the lock is trusted.
struct Locked {
    latest: Latest,
    key: Key,
    history: RunHistory,
    _lock: Lock,
}

impl RunStore {
    /// Checks the selected run and copies it into `latest.json`.
    pub fn promote(&self, order: Order, inputs: &impl PromotionInputs, trace: TraceId) -> Result<Promotion> {
        let Locked { latest, key, history, _lock } = self.lock_and_catch_up(order.wait, trace)?;
        if let Latest::Tampered(tampering) = &latest
            && !order.recover
        {
            return Err(tampering.error.clone());
        }
        let provenance = inputs.provenance()?;
        let present = runs::present(&history, &provenance, &key, latest.header());
        let (run, request) = match (history.pending(order.selector, &present), latest.fresh_for(&provenance)) {
            (Ok(pending), _) => pending,
            (Err(_), Some(header)) => {
                return Ok(self.outcome(header, history.run_of(header), false));
            }
            (Err(reason), None) => return Err(nothing_to_promote(&reason)),
        };

        let run = self.load_run(run, &key)?;
        let header = run.sealed.header();
        // The journal is not signed, so the run's signed header must say the same.
        if header.provenance() != provenance || header.generation != present.next_generation {
            return Err(self.damaged(run.id, "it disagrees with the journal about its sources or generation"));
        }
        if let Some(claim) = request.claim_uuid {
            check_request(claim, &run, inputs)?;
            if order.check_claim {
                inputs.check_claim(claim)?;
            }
        }

        let evidence =
            if let Latest::Tampered(tampering) = &latest { Some(self.keep_as_evidence(tampering)?) } else { None };
        self.folder.replace(LATEST, run.sealed.text()?.as_bytes(), Access::Shared)?;
        let evidence_path = evidence.as_ref().map(|evidence| self.full_path(&evidence.path));
        self.record_promotion(promoted(header, Some(run.id), &key), evidence, trace)?;
        Ok(Promotion { evidence_path, ..self.outcome(header, Some(run.id), true) })
    }

    /// Journals a `latest.json` that a crash or another promoter left unrecorded.
    pub fn catch_up(&self, wait: Duration, trace: TraceId) -> Result<()> {
        self.lock_and_catch_up(wait, trace).map(drop)
    }

    /// Whether any request may be waiting. Takes no lock.
    pub fn has_requests(&self) -> Result<bool> {
        Ok(self.history()?.has_requests())
    }

    fn lock_and_catch_up(&self, wait: Duration, trace: TraceId) -> Result<Locked> {
        let never_built = || nothing_to_promote("no run has been built");
        if !self.folder.exists() {
            return Err(never_built());
        }
        let lock = self.folder.lock(PROMOTE_LOCK, wait)?;
        let key = self.key()?.ok_or_else(never_built)?;
        let latest = self.latest()?;
        let mut history = self.history()?;
        if let Some(header) = latest.header().filter(|header| history.lacks(header)) {
            let adopted = Promoted { adopted: true, ..promoted(header, history.run_of(header), &key) };
            history = self.record_promotion(adopted, None, trace)?;
        }
        Ok(Locked { latest, key, history, _lock: lock })
    }

    fn record_promotion(
        &self,
        promoted: Promoted,
        evidence: Option<EvidenceKept>,
        trace: TraceId,
    ) -> Result<RunHistory> {
        self.execute(&Command::RecordPromotion { promoted, evidence, keep_generations: self.keep_generations }, trace)
    }

    fn keep_as_evidence(&self, tampering: &Tampering) -> Result<EvidenceKept> {
        let folder = self.folder.child("evidence");
        let name = format!("latest.{}.json", Digest::of(&tampering.file).short());
        folder.replace(&name, &tampering.file, Access::Shared)?;
        Ok(EvidenceKept { path: folder.relative_path(&name) })
    }

    fn outcome(&self, header: &Header, run_id: Option<RunId>, promoted: bool) -> Promotion {
        Promotion {
            promoted,
            idempotent_noop: !promoted,
            projection_id: header.projection_id,
            projection_generation: header.generation,
            run_id,
            latest_path: self.full_path(&self.latest_place().path),
            evidence_path: None,
        }
    }
}

fn promoted(header: &Header, run_id: Option<RunId>, key: &Key) -> Promoted {
    Promoted {
        run_id,
        projection_id: header.projection_id,
        projection_generation: header.generation,
        key_fingerprint: key.fingerprint(),
        adopted: false,
    }
}

fn check_request(claim: ClaimId, run: &StoredRun, inputs: &impl PromotionInputs) -> Result<()> {
    let cause = match inputs.request(claim)? {
        Some(request) if request.asks_for(claim, run) => return Ok(()),
        Some(_) => format!("the request does not agree with run {}", run.id),
        None => format!("the request for run {} is missing or does not parse", run.id),
    };
    let next_step = format!("run `project-state reconcile --claim-uuid {claim}` to write it again");
    Err(Error::new(Code::RequestMismatch, cause, next_step).at(Place::file(TransitionRequest::path(claim))))
}

fn nothing_to_promote(reason: &str) -> Error {
    let message = format!("latest.json is not fresh and there is nothing to promote: {reason}");
    Error::new(Code::NothingToPromote, message, "run `project-state reconcile`, then promote again")
}
