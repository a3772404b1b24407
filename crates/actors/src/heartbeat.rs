//! Keeps a ledger claim alive while a reconcile works under it.

use std::time::Duration;

use project_state_base::{Error, Result};
use project_state_workspace::HeldClaim;

use crate::call::Call;
use crate::runtime::blocking;

pub(crate) const INTERVAL: Duration = Duration::from_secs(60);

pub(crate) async fn once(claim: &HeldClaim, call: &Call) -> Result<()> {
    let (claim, notices) = (claim.clone(), call.notices.clone());
    blocking(move || claim.heartbeat(&notices)).await
}

/// Sends a heartbeat after each `interval`, and ends only when the claim has lapsed.
pub(crate) async fn until_lapsed(claim: &HeldClaim, call: &Call, interval: Duration) -> Error {
    loop {
        tokio::time::sleep(interval).await;
        if let Err(lapse) = once(claim, call).await {
            return lapse;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::Arc;

    use project_state_base::Code;
    use project_state_ledgers::claim;
    use project_state_storage::disk::Access;
    use project_state_workspace::{ClaimUse, Project};

    use super::*;
    use crate::bus::Bus;
    use crate::call::Stage;
    use crate::observer::Observer;

    #[tokio::test]
    async fn heartbeats_go_on_until_the_claim_is_revoked() {
        let root = tempfile::tempdir().unwrap();
        let id = "11111111-2222-4333-8444-555555555555".parse().unwrap();
        let project = Arc::new(Project::open(None, root.path()).unwrap().0);
        let (folder, name) = (project.folder(claim::FOLDER), claim::file_name(id));
        folder.replace(&name, b"lease_until: '2999-01-01T00:00:00Z'", Access::Shared).unwrap();

        let revoke_after_a_heartbeat = async {
            while !fs::read_to_string(folder.path(&name)).unwrap().contains("last_heartbeat") {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            let _lock = folder.lock(".lock", Duration::from_secs(5)).unwrap();
            folder.replace(&name, b"revoked: true", Access::Shared).unwrap();
        };
        let claim = HeldClaim { project, id, usage: ClaimUse::Heartbeat };
        let bus = Bus::start(Observer::with(|_| Ok(0)), Duration::ZERO);
        let call = Stage::root(&bus, "test");
        let (lapse, ()) = tokio::join!(until_lapsed(&claim, &call, Duration::from_millis(1)), revoke_after_a_heartbeat);
        assert_eq!(lapse.code, Code::ClaimRevoked);
    }
}
