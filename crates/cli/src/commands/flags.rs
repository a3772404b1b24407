//! Flags that commands of several groups share.

use std::time::Duration;

use clap::Args;
use project_state_base::ClaimId;
use project_state_coordination::landing::Proof;
use project_state_projector::work::WorkFilter;
use project_state_workspace::ClaimUse;

#[derive(Debug, Args)]
pub(super) struct FilterArgs {
    /// Only work beneath this feature, epic, task or component, or whose URI starts like task://TAG
    #[arg(long, value_name = "URI")]
    under: Option<String>,
    /// Only work that has this label in its tracker
    #[arg(long)]
    label: Option<String>,
}

impl FilterArgs {
    pub(super) fn filter(&self) -> WorkFilter {
        WorkFilter { under: self.under.clone(), label: self.label.clone() }
    }
}

#[derive(Debug, Args)]
pub(super) struct ProofArgs {
    /// The test, for `sh -c` [default: `test` in the trunk's settings, or the command that tests all packages]
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
    /// Land without any test
    #[arg(long, conflicts_with = "test")]
    no_test: bool,
}

impl ProofArgs {
    pub(super) fn proof(&self) -> Proof {
        if self.no_test { Proof::None } else { self.test.clone().map_or(Proof::Usual, Proof::Script) }
    }
}

#[derive(Debug, Args)]
pub(super) struct LedgerClaimArgs {
    /// Work under this lease from .ledger/claims, and write a request file for it
    #[arg(long, value_name = "UUID")]
    pub(super) claim_uuid: Option<ClaimId>,
    /// Neither check nor renew the lease
    #[arg(long)]
    skip_claim_check: bool,
    /// Check the lease, but do not lock or renew it
    #[arg(long)]
    skip_heartbeat: bool,
}

impl LedgerClaimArgs {
    pub(super) fn claim_use(&self) -> ClaimUse {
        match (self.skip_claim_check, self.skip_heartbeat) {
            (true, _) => ClaimUse::Unchecked,
            (false, true) => ClaimUse::CheckOnly,
            (false, false) => ClaimUse::Heartbeat,
        }
    }
}

/// An id in hex, or enough of its start to be unambiguous.
pub(super) fn hex_prefix(text: &str) -> Result<String, String> {
    let is_prefix = (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_prefix { Ok(text.to_lowercase()) } else { Err("expected 7 to 64 hex digits".into()) }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds from 0 up")
}
