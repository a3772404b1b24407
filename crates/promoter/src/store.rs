//! The layout of `.project-state/`, and the signing key.

use std::path::{Path, PathBuf};

use project_state_base::{Digest, Error, Result, RunId, TraceId, random_bytes};
use project_state_events::PipelineEvent;
use project_state_storage::cache::Cache;
use project_state_storage::disk::{Access, Folder};
use project_state_storage::journal::Journal;
use project_state_storage::key::Key;
use project_state_storage::seal::{Rejected, Sealed};

use crate::history::{Command, RunHistory};

pub(crate) const LATEST: &str = "latest.json";
pub(crate) const RUN_FILE: &str = "projection.json";
const OWN_KEY: &str = "signing.key";
const SESSION_FOLDER: &str = ".forge";
const SESSION_KEY: &str = "session.key";

/// One checkout's derived state. All of it can be deleted without losing anything a user wrote.
#[derive(Debug, Clone)]
pub struct RunStore {
    root: PathBuf,
    pub(crate) folder: Folder,
    pub(crate) keep_generations: usize,
    uses_cache: bool,
}

impl RunStore {
    /// The folder, from the project root.
    pub const FOLDER: &str = project_state_base::RUNS_FOLDER;

    /// The store of the project at `root`, which keeps `keep_generations` promoted runs.
    pub fn new(root: &Path, keep_generations: usize) -> Self {
        Self { root: root.to_owned(), folder: Folder::new(root, Self::FOLDER), keep_generations, uses_cache: true }
    }

    /// The files, from the project root, whose change can call for a reconcile or a promotion.
    pub fn deciding_files(&self) -> [String; 4] {
        let [latest, key, journal] = [LATEST, OWN_KEY, Journal::FILE].map(|name| self.folder.relative_path(name));
        [latest, key, journal, format!("{SESSION_FOLDER}/{SESSION_KEY}")]
    }

    /// The full path of a run's projection.
    pub fn run_path(&self, run: RunId) -> String {
        self.full_path(&self.run_folder(run).relative_path(RUN_FILE))
    }

    /// The full form of a path from the project root, for a caller in any folder.
    pub fn full_path(&self, relative: &str) -> String {
        self.root.join(relative).to_string_lossy().into_owned()
    }

    pub(crate) fn runs_folder(&self) -> Folder {
        self.folder.child("runs")
    }

    pub(crate) fn run_folder(&self, run: RunId) -> Folder {
        self.runs_folder().child(&run.to_string())
    }

    pub(crate) fn key_files(&self) -> [(Folder, &'static str); 2] {
        [(Folder::new(&self.root, SESSION_FOLDER), SESSION_KEY), (self.folder.clone(), OWN_KEY)]
    }

    /// The session's key if there is one, else our own if we have made one.
    pub(crate) fn key(&self) -> Result<Option<Key>> {
        for (folder, name) in self.key_files() {
            // An empty file is a key that is still being written, and one that anyone could sign with.
            if let Some(bytes) = folder.read(name)?.filter(|bytes| !bytes.is_empty()) {
                return Key::new(folder.relative_path(name), &bytes).map(Some);
            }
        }
        Ok(None)
    }

    /// The cache, unless there is no key to trust it by, or git would see it.
    pub fn cache(&self) -> Option<Cache> {
        self.cache_under(&self.key().ok()??)
    }

    pub(crate) fn cache_under(&self, key: &Key) -> Option<Cache> {
        (self.uses_cache && self.folder.is_hidden_from_git()).then(|| Cache::new(self.folder.child("cache"), key))
    }

    /// This store, read from its bytes alone.
    pub(crate) fn without_cache(&self) -> Self {
        Self { uses_cache: false, ..self.clone() }
    }

    /// The projection in a file, if it is one that the cache vouches for.
    pub(crate) fn recognise(&self, folder: &Folder, name: &str, key: &Key) -> Option<Sealed> {
        let cache = self.cache_under(key)?;
        Sealed::recognise(folder.scan(name).ok()??, &cache)
    }

    /// Checks `file` in full, so that next time it is recognised.
    pub(crate) fn verify(&self, file: Vec<u8>, key: &Key) -> Result<Sealed, Rejected> {
        Sealed::verify(file, key).inspect(|sealed| self.vouch_for(sealed, key))
    }

    /// Notes in the cache that these bytes verify under `key`.
    pub(crate) fn vouch_for(&self, sealed: &Sealed, key: &Key) {
        if let Some(cache) = self.cache_under(key) {
            sealed.vouch(&cache);
        }
    }

    /// The caller holds the build lock, so two processes never make two keys.
    pub(crate) fn key_or_create(&self) -> Result<Key> {
        if let Some(key) = self.key()? {
            return Ok(key);
        }
        let text = format!("{}\n", Digest::of(random_bytes::<32>()?));
        self.folder.replace(OWN_KEY, text.as_bytes(), Access::Private)?;
        self.key()?.ok_or_else(|| Error::internal("the new signing key has vanished"))
    }

    /// The fold over the journal. Creates nothing.
    pub(crate) fn history(&self) -> Result<RunHistory> {
        match Journal::open_existing(&self.folder)? {
            Some(journal) => Ok(journal.load()?.0),
            None => Ok(RunHistory::default()),
        }
    }

    /// Journals what `command` causes, and removes the runs that this prunes.
    pub(crate) fn execute(&self, command: &Command, trace_id: TraceId) -> Result<RunHistory> {
        let (history, events) = Journal::open(&self.folder)?.execute(trace_id, |_, _| Ok(command.clone()))?;
        for event in events {
            if let PipelineEvent::RunsPruned(pruned) = event {
                pruned.run_ids.iter().for_each(|run| self.discard_run(*run));
            }
        }
        Ok(history)
    }
}
