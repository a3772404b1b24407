//! Keeping a ledger claim while we work under it, and writing its request.

use std::sync::Arc;
use std::time::Duration;

use project_state_base::{ClaimId, Error, Result, Timestamp};
use project_state_ledgers::claim::{self, LedgerClaim};
use project_state_ledgers::{from_yaml, to_yaml};
use project_state_promoter::{RequestVersion, StoredRun, TransitionRequest};
use project_state_storage::disk::Access;
use serde::de::DeserializeOwned;

use crate::call::Call;
use crate::ledger_files::read_file;
use crate::messages::{ClaimUse, Reconcile};
use crate::project::Project;
use crate::runtime::blocking;

pub(crate) const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(60);
const LOCK: &str = ".lock";
const LOCK_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct HeldClaim {
    pub(crate) project: Arc<Project>,
    pub(crate) id: ClaimId,
    pub(crate) usage: ClaimUse,
}

impl HeldClaim {
    pub(crate) fn of(project: &Arc<Project>, job: &Reconcile) -> Option<Self> {
        job.request.claim_uuid.map(|id| Self { project: project.clone(), id, usage: job.claim_use })
    }

    /// Succeeds if work may go on. Neither locks nor writes.
    pub(crate) fn check(&self) -> Result<()> {
        if self.usage == ClaimUse::Unchecked { Ok(()) } else { self.judge()?.check() }
    }

    /// Checks the claim, and renews its lease if that is ours to do.
    pub(crate) async fn heartbeat(&self, call: &Call) -> Result<()> {
        if self.usage != ClaimUse::Heartbeat || self.judge()?.after_heartbeat()?.is_none() {
            return self.check();
        }
        let claim = self.clone();
        match blocking(move || claim.renew()).await {
            Ok(judged) => judged.check(),
            // A lease that we could not extend may well last.
            Err(error) => {
                call.notify(error.code, format!("the claim's lease was not renewed: {error}"));
                self.check()
            }
        }
    }

    /// Sends a heartbeat after each `interval`, and ends only when the claim has lapsed.
    pub(crate) async fn until_lapsed(&self, call: &Call, interval: Duration) -> Error {
        loop {
            tokio::time::sleep(interval).await;
            if let Err(lapse) = self.heartbeat(call).await {
                return lapse;
            }
        }
    }

    /// Writes the request and gives its full path. The caller holds the build lock.
    pub(crate) fn write_request(&self, run: &StoredRun) -> Result<String> {
        let (folder, name) = (self.project.folder(TransitionRequest::FOLDER), TransitionRequest::file_name(self.id));
        self.read_request::<RequestVersion>()?.map_or(Ok(()), |earlier| earlier.check(self.id))?;
        let request = to_yaml(&TransitionRequest::new(self.id, run, Timestamp::now()))?;
        folder.replace(&name, request.as_bytes(), Access::Shared)?;
        Ok(self.project.store.full_path(&folder.relative_path(&name)))
    }

    pub(crate) fn read_request<T: DeserializeOwned>(&self) -> Result<Option<T>> {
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

#[cfg(test)]
mod tests {
    use std::fs;

    use project_state_base::Code;

    use super::*;
    use crate::bus::Bus;
    use crate::observer::Observer;

    #[tokio::test]
    async fn heartbeats_go_on_until_the_claim_is_revoked() {
        let root = tempfile::tempdir().unwrap();
        let id = "11111111-2222-4333-8444-555555555555".parse().unwrap();
        let project = Arc::new(Project::open(Some(root.path())).unwrap().0);
        let (folder, name) = (project.folder(claim::FOLDER), claim::file_name(id));
        folder.replace(&name, b"lease_until: '2999-01-01T00:00:00Z'", Access::Shared).unwrap();

        let revoke_after_a_heartbeat = async {
            while !fs::read_to_string(folder.path(&name)).unwrap().contains("last_heartbeat") {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            let _lock = folder.lock(LOCK, LOCK_WAIT).unwrap();
            folder.replace(&name, b"revoked: true", Access::Shared).unwrap();
        };
        let claim = HeldClaim { project, id, usage: ClaimUse::Heartbeat };
        let bus = Bus::start(Observer::with(|_| Ok(0)), Duration::ZERO);
        let beat = Call::run(&bus, "test", async |call| Ok(claim.until_lapsed(call, Duration::from_millis(1)).await));
        let (reply, ()) = tokio::join!(beat, revoke_after_a_heartbeat);
        assert_eq!(reply.result.unwrap().code, Code::ClaimRevoked);
    }
}
