//! Keeping a ledger claim while we work under it, and writing its request.

use std::sync::Arc;
use std::time::Duration;

use project_state_base::{ClaimId, Notices, Result, Timestamp};
use project_state_ledgers::claim::{self, LedgerClaim};
use project_state_ledgers::{from_yaml, to_yaml};
use project_state_promoter::{RequestVersion, StoredRun, TransitionRequest};
use project_state_storage::disk::Access;
use serde::de::DeserializeOwned;

use crate::checkout::read_file;
use crate::project::Project;

const LOCK: &str = ".lock";
const LOCK_WAIT: Duration = Duration::from_secs(5);

/// What a reconcile does with its ledger claim.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ClaimUse {
    /// Check it, and renew its lease.
    #[default]
    Heartbeat,
    /// Check it, but neither lock nor write it.
    CheckOnly,
    /// Only name it in the request.
    Unchecked,
}

/// A ledger claim that we work under.
#[derive(Clone)]
pub struct HeldClaim {
    /// The project whose claim it is.
    pub project: Arc<Project>,
    /// Its id.
    pub id: ClaimId,
    /// What we may do with it.
    pub usage: ClaimUse,
}

impl HeldClaim {
    /// Succeeds if work may go on. Neither locks nor writes.
    pub fn check(&self) -> Result<()> {
        if self.usage == ClaimUse::Unchecked { Ok(()) } else { self.judge()?.check() }
    }

    /// Checks the claim, and renews its lease if that is ours to do. It may wait for a lock.
    pub fn heartbeat(&self, notices: &Notices) -> Result<()> {
        if self.usage != ClaimUse::Heartbeat || self.judge()?.after_heartbeat()?.is_none() {
            return self.check();
        }
        match self.renew() {
            Ok(judged) => judged.check(),
            // A lease that we could not extend may well last.
            Err(error) => {
                notices.add(error.code, format!("the lease was not renewed: {error}"));
                self.check()
            }
        }
    }

    /// Writes the request and gives its full path. The caller holds the build lock.
    pub fn write_request(&self, run: &StoredRun) -> Result<String> {
        let (folder, name) = (self.project.folder(TransitionRequest::FOLDER), TransitionRequest::file_name(self.id));
        self.read_request::<RequestVersion>()?.map_or(Ok(()), |earlier| earlier.check(self.id))?;
        let request = to_yaml(&TransitionRequest::new(self.id, run, Timestamp::now()))?;
        folder.replace(&name, request.as_bytes(), Access::Shared)?;
        Ok(self.project.runs.full_path(&folder.relative_path(&name)))
    }

    /// Its request file, if there is one that parses.
    pub fn read_request<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let file = read_file(&self.project.root, &TransitionRequest::path(self.id))?;
        Ok(file.and_then(|file| from_yaml(&file).ok()))
    }

    fn renew(&self) -> Result<LedgerClaim> {
        let folder = self.project.folder(claim::FOLDER);
        let _lock = folder.lock(LOCK, LOCK_WAIT)?;
        let judged = self.judge()?;
        if let Some(renewed) = judged.after_heartbeat()? {
            folder.replace(&self.file_name(), renewed.as_bytes(), Access::Shared)?;
        }
        Ok(judged)
    }

    /// Some tools write UUIDs in upper case, and some end YAML files in `.yml`.
    fn file_name(&self) -> String {
        let name = claim::file_name(self.id);
        let names = self.project.folder(claim::FOLDER).list().unwrap_or_default();
        let spelled = |name: &str| names.iter().rfind(|found| found.eq_ignore_ascii_case(name)).cloned();
        spelled(&name).or_else(|| spelled(&name.replace(".yaml", ".yml"))).unwrap_or(name)
    }

    fn judge(&self) -> Result<LedgerClaim> {
        let root = &self.project.root;
        let file = read_file(root, &format!("{}/{}", claim::FOLDER, self.file_name()))?;
        let ledger = read_file(root, claim::PINNED_LEDGER)?;
        LedgerClaim::judge(self.id, file.as_ref(), ledger.as_ref(), Timestamp::now())
    }
}
