//! Where landing happens: the lock that makes it the only writer on this clone, and our worktree.

use std::time::Duration;

use project_state_base::{Code, Error, Result};
use project_state_git::{Bench, Branch, Commit, Git};
use project_state_storage::disk::Lock;
use project_state_workspace::Project;

use crate::workplace::BenchSite;

pub(super) const BENCH: &str = "land";
const LOCK_WAIT: Duration = Duration::from_secs(24 * 3600);

pub(super) struct Yard {
    pub(super) trunk: String,
    pub(super) branch: Branch,
    /// In the checkout that `land` was started in.
    pub(super) git: Git,
    pub(super) site: BenchSite,
    bench: Option<Bench>,
    _lock: Lock,
}

/// The tip of the `trunk` as it is now, be that a remote's.
pub(crate) fn fetch_tip(git: &Git, branch: &Branch, trunk: &str) -> Result<Commit> {
    let next_step = "check that `git fetch` works without a prompt; no work is lost";
    let tip = git.latest(branch).map_err(|cause| Error::caused_by(Code::TrunkRefused, cause, next_step))?;
    tip.ok_or_else(|| Error::new(Code::CannotLand, format!("{trunk} is gone"), "name another with --trunk"))
}

impl Yard {
    /// Waits until no other `land` is at work on this clone, and calls `on_wait` first if one is.
    pub(super) fn enter(project: &Project, trunk: String, on_wait: impl FnOnce()) -> Result<Self> {
        let site = BenchSite::called(BENCH, project)?;
        let lock = match site.take(Duration::ZERO)? {
            Some(lock) => lock,
            None => {
                on_wait();
                site.take(LOCK_WAIT)?
                    .ok_or_else(|| Error::new(Code::Busy, "another `land` has not ended", "stop it"))?
            }
        };
        let branch = site.git.branch_called(&trunk)?;
        Ok(Self { trunk, branch, git: site.git.clone(), site, bench: None, _lock: lock })
    }

    /// Puts our worktree at the trunk's tip as it is now.
    pub(super) fn go_to_tip(&mut self) -> Result<Commit> {
        if let Branch::Local(name) = &self.branch {
            self.git.require_no_rebase_of(name)?;
        }
        let tip = fetch_tip(&self.git, &self.branch, &self.trunk)?;
        match &self.bench {
            Some(bench) => bench.reset(&tip)?,
            None => self.bench = Some(self.site.bench_at(&tip)?),
        }
        Ok(tip)
    }

    pub(super) fn bench(&self) -> Result<&Bench> {
        self.bench.as_ref().ok_or_else(|| Error::internal("our worktree has not been made"))
    }

    /// The project as our worktree has it now.
    pub(super) fn project(&self) -> Result<Project> {
        let root = self.bench()?.root();
        Ok(Project::open(Some(root), root)?.0.with_trunk(Some(self.trunk.clone())))
    }
}
