//! Runs: signed projections that wait under `runs/` to be promoted.

use std::time::Duration;

use project_state_base::{Code, Error, Place, Provenance, Result, RunId, Timestamp, TraceId};
use project_state_events::{LedgersRead, PromotionRequested, ReconcileFailed, ReconcileRequested, RunProjected};
use project_state_storage::cache::Cache;
use project_state_storage::disk::Lock;
use project_state_storage::key::Key;
use project_state_storage::seal::{Content, Header, Sealed};

use crate::history::{Command, Present, RunHistory};
use crate::store::RUN_FILE;
use crate::{Run, RunStore, Selector};

pub(crate) const BUILD_LOCK: &str = ".build.lock";

/// A run whose file has been verified, or has just been written.
#[derive(Debug)]
pub struct StoredRun {
    /// Its id.
    pub id: RunId,
    /// Its projection.
    pub sealed: Sealed,
}

impl RunStore {
    /// A sound run of exactly these sources that could be promoted now.
    pub fn promotable_run(&self, provenance: &Provenance, latest: Option<&Header>) -> Result<Option<StoredRun>> {
        let Some(key) = self.key()? else { return Ok(None) };
        let history = self.history()?;
        let pending = history.pending(Selector::Newest, &present(&history, provenance, &key, latest));
        // A damaged run is simply built again.
        Ok(pending.ok().and_then(|(run, _)| self.load_run(run, &key).ok()))
    }

    /// The run that `latest` is a copy of, if the journal knows it, and whether the journal still
    /// lacks its promotion.
    pub fn origin_of(&self, latest: &Header) -> Result<(Option<RunId>, bool)> {
        let history = self.history()?;
        Ok((history.run_of(latest), history.lacks(latest)))
    }

    /// Takes the build lock, so that of many processes that find the projection stale, one builds
    /// and the others reuse its run.
    pub fn builder(&self, wait: Duration) -> Result<Builder> {
        let lock = self.folder.lock(BUILD_LOCK, wait)?;
        self.folder.hide_from_git()?;
        Ok(Builder { store: self.clone(), _lock: lock })
    }

    /// Journals a failed reconcile, unless the journal has that failure for these ledgers already.
    pub fn record_failure(&self, failed: ReconcileFailed, trace: TraceId) -> Result<()> {
        self.folder.hide_from_git()?;
        self.execute(&Command::RecordFailure(failed), trace).map(drop)
    }

    pub(crate) fn load_run(&self, run: &Run, key: &Key) -> Result<StoredRun> {
        let id = run.projected.run_id;
        let in_full = || self.verify(self.read_run(id)?, key).map_err(|rejected| self.damaged(id, rejected.flaw));
        let sealed = self.recognise(&self.run_folder(id), RUN_FILE, key).map_or_else(in_full, Ok)?;
        if sealed.header().signature != run.projected.signature {
            return Err(self.damaged(id, "it is another projection than the journal records"));
        }
        Ok(StoredRun { id, sealed })
    }

    pub(crate) fn read_run(&self, id: RunId) -> Result<Vec<u8>> {
        self.run_folder(id).read(RUN_FILE)?.ok_or_else(|| self.damaged(id, "its file is missing"))
    }

    pub(crate) fn damaged(&self, run: RunId, cause: impl std::fmt::Display) -> Error {
        let next_step = "delete the run's folder, then run `project-state reconcile --force`";
        Error::new(Code::RunDamaged, format!("run {run} is damaged: {cause}"), next_step)
            .at(Place::file(self.run_folder(run).relative_path(RUN_FILE)))
    }
}

pub(crate) fn present(history: &RunHistory, provenance: &Provenance, key: &Key, latest: Option<&Header>) -> Present {
    Present {
        provenance: provenance.digest(),
        key: key.fingerprint(),
        next_generation: history.next_generation(latest),
    }
}

/// Holds the build lock, under which runs and requests are added.
#[derive(Debug)]
pub struct Builder {
    store: RunStore,
    _lock: Lock,
}

impl Builder {
    /// The cache, for which a key is made if there is none yet.
    pub fn cache(&self) -> Option<Cache> {
        self.store.cache_under(&self.store.key_or_create().ok()?)
    }

    /// Signs `content` as the generation after `latest` and writes it. Until it is recorded, the
    /// next build would remove the run.
    pub fn write(&self, content: &Content, latest: Option<&Header>) -> Result<(StoredRun, RunProjected)> {
        let history = self.store.history()?;
        self.store.sweep_runs(|id| history.has_run(id))?;
        let key = self.store.key_or_create()?;
        let sealed = content.seal(history.next_generation(latest), Timestamp::now(), &key)?;
        let (id, header) = (RunId::generate(), sealed.header());
        self.store.write_run(id, sealed.text()?.as_bytes())?;
        self.store.vouch_for(&sealed, &key);
        let projected = RunProjected {
            run_id: id,
            projection_id: header.projection_id,
            projection_generation: header.generation,
            provenance: header.provenance().digest(),
            key_fingerprint: key.fingerprint(),
            signature: header.signature,
        };
        Ok((StoredRun { id, sealed }, projected))
    }

    /// Journals a written run and the request to promote it.
    pub fn record_run(
        &self,
        request: ReconcileRequested,
        ledgers: LedgersRead,
        run: RunProjected,
        requested: PromotionRequested,
        trace: TraceId,
    ) -> Result<()> {
        let keep_generations = self.store.keep_generations;
        let on_disk = self.store.runs_folder().list()?.iter().filter_map(|name| name.parse().ok()).collect();
        self.store
            .execute(&Command::RecordRun { request, ledgers, run, requested, on_disk, keep_generations }, trace)
            .map(drop)
    }

    /// Journals a new request for a run that is reused.
    pub fn request(&self, request: PromotionRequested, trace: TraceId) -> Result<()> {
        self.store.execute(&Command::RequestPromotion(request), trace).map(drop)
    }
}
