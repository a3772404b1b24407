//! One agent's place in a run: its name and its worktree, which is reused so that builds stay warm.
//!
//! A seat's lock dies with its run. So whoever takes a seat knows that a claim from its worktree has nobody behind it.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use project_state_base::{Code, Error, Result};
use project_state_git::process::AFTERLIFE;
use project_state_git::{Bench, Commit};
use project_state_storage::disk::Lock;

use super::leaks::{UNFINISHED, purge_secrets};
use crate::landing::require_room;
use crate::model::{Agent, Claim, Id};
use crate::service::ending::{self, ClaimChange, Outcome};
use crate::workplace::{BenchSite, Caller, Purpose, Workplace};

const SEAT: &str = "agent-";
/// Each attempt's branch has this before the id of its claim.
const BRANCH: &str = "project-state/";

/// A seat that this process has taken.
pub struct Seat {
    /// Whom its claims name.
    pub agent: Agent,
    /// The worktrees of all the seats of its run. Their names would not do, since every clone has a `run-1`.
    crew: Vec<PathBuf>,
    pub(super) site: BenchSite,
    /// False from a claim until its work is put away.
    pub(super) is_tidy: bool,
    _lock: Lock,
}

pub(super) fn branch_of(claim: &Id) -> String {
    format!("{BRANCH}{}", claim.short())
}

/// Whether `claim` is from the worktree at `top`, which may be gone.
fn is_made_in(top: &Path, claim: &Claim, here: &Workplace<'_>) -> bool {
    let real = || Some(top.parent()?.canonicalize().ok()?.join(top.file_name()?));
    claim.progress.machine == here.worktree.machine
        && Path::new(&claim.project_root).starts_with(real().as_deref().unwrap_or(top))
}

/// The first `count` seats that no other run has. What a killed run has left in any seat is put away first.
pub fn take_seats(caller: &Caller<'_>, trunk: &str, count: usize) -> Result<Vec<Seat>> {
    let machine = caller.enter(Purpose::Read, |here| Ok(here.worktree.machine.clone()))?;
    let mut left = Vec::new();
    for site in BenchSite::all(caller.project)?.into_iter().filter(|site| site.name.starts_with(SEAT)) {
        left.extend(Seat::at(site, machine.as_deref())?);
    }
    if left.iter().any(|seat| seat.claims(caller).is_ok_and(|claims| !claims.is_empty())) {
        // Its agents may still be writing.
        thread::sleep(AFTERLIFE);
    }
    left.iter_mut().try_for_each(|seat| seat.tidy(caller, trunk))?;
    drop(left);

    let mut seats = Vec::new();
    for number in 1.. {
        let site = BenchSite::called(&format!("{SEAT}{number}"), caller.project)?;
        if number == 1 {
            require_room(&site)?;
        }
        seats.extend(Seat::at(site, machine.as_deref())?.map(|seat| Seat { is_tidy: true, ..seat }));
        if seats.len() >= count {
            break;
        }
    }
    let crew = Vec::from_iter(seats.iter().map(|seat| seat.site.top.clone()));
    Ok(seats.into_iter().map(|seat| Seat { crew: crew.clone(), ..seat }).collect())
}

/// Removes every worktree of ours, and says where they were. Work that a killed run has left is kept first.
pub fn remove_worktrees(caller: &Caller<'_>) -> Result<Vec<PathBuf>> {
    let (trunk, machine) =
        caller.enter(Purpose::Read, |here| Ok((here.trunk_name(), here.worktree.machine.clone())))?;
    let mut seats = Vec::new();
    for site in BenchSite::all(caller.project)? {
        let message = format!("{} is in use", site.top.display());
        let busy = || Error::new(Code::Busy, message, "stop `run` or `land` first");
        seats.push(Seat::at(site, machine.as_deref())?.ok_or_else(busy)?);
    }
    for seat in &mut seats {
        trunk.iter().try_for_each(|trunk| seat.tidy(caller, trunk))?;
        seat.site.remove()?;
    }
    Ok(seats.into_iter().map(|seat| seat.site.top).collect())
}

impl Seat {
    /// None if another process has it. `machine` tells apart the seats that share a store.
    fn at(site: BenchSite, machine: Option<&str>) -> Result<Option<Self>> {
        let Some(lock) = site.take(Duration::ZERO)? else { return Ok(None) };
        let name = site.name.replace(SEAT, "run-") + &machine.map(|machine| format!("@{machine}")).unwrap_or_default();
        Ok(Some(Self {
            agent: name.parse().map_err(Error::internal)?,
            crew: Vec::new(),
            site,
            is_tidy: false,
            _lock: lock,
        }))
    }

    /// The trunk's tip, as this clone has it now.
    pub(super) fn tip(&self, trunk: &str) -> Result<Commit> {
        self.site
            .git
            .branch_tip(trunk)?
            .ok_or_else(|| Error::new(Code::CannotRun, format!("{trunk} is gone"), "name another with --trunk"))
    }

    fn has_made(&self, claim: &Claim, here: &Workplace<'_>) -> bool {
        is_made_in(&self.site.top, claim, here)
    }

    pub(super) fn has_its_crew_made(&self, claim: &Claim, here: &Workplace<'_>) -> bool {
        self.crew.iter().any(|top| is_made_in(top, claim, here))
    }

    /// The claims from its worktree that have not ended.
    fn claims(&self, caller: &Caller<'_>) -> Result<Vec<Claim>> {
        caller.enter(Purpose::Read, |here| {
            Ok(here.store.board()?.claims.open.into_iter().filter(|claim| self.has_made(claim, here)).collect())
        })
    }

    /// The branches of its attempts. A kill can leave one whose claim has ended, and that is checked out nowhere.
    fn branches(&self, caller: &Caller<'_>) -> Result<Vec<String>> {
        let branches = self.site.git.branches()?;
        caller.enter(Purpose::Read, |here| {
            let claim_of = |branch: &str| here.store.claim(&branch.strip_prefix(BRANCH)?.parse().ok()?).ok();
            let is_its = |branch: &&String| claim_of(branch).is_some_and(|claim| self.has_made(&claim, here));
            Ok(branches.keys().filter(is_its).cloned().collect())
        })
    }

    /// Puts away whatever an attempt has left that did not come to its end, and frees its task.
    pub(super) fn tidy(&mut self, caller: &Caller<'_>, trunk: &str) -> Result<()> {
        let is_on_our_branch =
            |bench: &Bench| bench.git.head().is_ok_and(|head| head.branch.is_some_and(|name| name.starts_with(BRANCH)));
        let branches = self.branches(caller)?;
        branches.iter().for_each(|branch| self.site.git.remove_abandoned_locks(branch));
        let bench = self.site.git.bench_as_left(&self.site.top).filter(is_on_our_branch);
        bench.iter().try_for_each(|bench| self.set_aside(bench, trunk))?;
        branches.iter().try_for_each(|branch| self.put_away(branch, trunk))?;
        for claim in self.claims(caller)? {
            let note = "The run was stopped before this attempt had ended.".parse().ok();
            let change = ClaimChange { id: claim.id.parse().ok(), agent: Some(claim.agent.clone()), note, force: true };
            caller.enter(Purpose::Write, |here| ending::end(here, &change, Outcome::Interrupted))?;
        }
        self.is_tidy = true;
        Ok(())
    }

    /// Keeps the commits of an attempt's `branch` under the ref of its claim, and removes the branch.
    pub(super) fn put_away(&self, branch: &str, trunk: &str) -> Result<()> {
        let git = &self.site.git;
        let Some(head) = git.commit(&format!("refs/heads/{branch}"))? else { return Ok(()) };
        if !git.is_ancestor(&head, &self.tip(trunk)?)? {
            git.keep(branch.trim_start_matches(BRANCH), &head)?;
        }
        self.drop_branch(branch, &head)
    }

    /// The same for a branch whose commits are kept already.
    pub(super) fn drop_branch(&self, branch: &str, head: &Commit) -> Result<()> {
        self.site.git.bench_as_left(&self.site.top).map(|bench| bench.detach(head)).transpose()?;
        Ok(self.site.git.delete_branch(branch)?)
    }

    /// Commits all that is in `bench`, only so that the next attempt can go on from it.
    pub(super) fn set_aside(&self, bench: &Bench, trunk: &str) -> Result<()> {
        let head = if bench.stage_all()? { Some(bench.set_aside(UNFINISHED)?) } else { bench.git.head()?.commit };
        if let Some(head) = head
            && let Some(base) = bench.git.merge_base(&head, &self.tip(trunk)?)?
        {
            purge_secrets(bench, &base, &head)?;
        }
        Ok(())
    }
}
