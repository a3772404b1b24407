//! Renewing a claim, and the ways to end it.

use std::path::Path;

use project_state_base::secrets::masked;
use project_state_base::text::command_line;
use project_state_base::{Code, Error, Result};
use project_state_git::process::Job;
use project_state_projector::model::Status;
use schemars::JsonSchema;
use serde::Serialize;

use super::checking::{Check, Tree};
use super::closing::{self, warn_of_missing_files};
use super::worktrees::{Inquiry, Site, Work};
use super::{archiving, waiting};
use crate::board::{Board, Command, Ending, stage_of};
use crate::model::{
    Agent, Attempt, Claim, ClaimStatus, ClaimUpdate, Event, Evidence, FailedCheck, Finish, GitHead, IdPrefix, Intent,
    NoteText, TaskStatus, Ttl, Wait,
};
use crate::workplace::Workplace;

/// Which claim is meant, who says so, and what they add.
#[derive(Debug, Clone, Default)]
pub struct ClaimChange {
    /// The claim; by default the speaker's one live claim from this checkout.
    pub id: Option<IdPrefix>,
    /// Who does it; by default whoever is speaking.
    pub agent: Option<Agent>,
    /// What they want the next agent to know.
    pub note: Option<NoteText>,
    /// Whether they may end another agent's claim.
    pub force: bool,
}

/// How a claim ends.
#[derive(Debug, Clone, Copy)]
pub enum Outcome<'a> {
    /// Its work is left to others.
    Abandoned,
    /// Its agent was stopped through no fault of the work, so it does not count as an attempt.
    Interrupted,
    /// Its task waits for a person's answer to this.
    Asked(&'a NoteText),
    /// Its task waits until the task with this name has landed.
    Blocked(&'a str),
    /// Its work is done.
    Done {
        /// Whether to close its item in the ledger.
        close: bool,
    },
}

/// A claim that has just ended.
#[derive(Debug, Serialize, JsonSchema)]
pub struct EndedClaim {
    /// Its record.
    #[serde(flatten)]
    pub attempt: Attempt,
    /// Whether its work is closed where it is declared.
    pub closed: bool,
    /// The parents that were closed with it, since it was their last open part.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub closed_parents: Vec<String>,
    /// Whether `land` would put it on the trunk and close it.
    #[serde(skip)]
    pub awaits_landing: bool,
    /// How to close work that is done and not closed.
    pub next_step: Option<String>,
}

/// A claim that is about to end. It is fixed before any test runs, so that nothing that happens meanwhile is taken
/// for it or for its work.
#[derive(Debug)]
pub struct Target {
    claim: Claim,
    by: Option<Agent>,
    note: Option<NoteText>,
    is_forced: bool,
    /// None if git has no trace of the work here.
    inquiry: Option<Inquiry>,
    /// The files before the test.
    tree: Option<Tree>,
    /// The command that passed.
    passed: Option<String>,
    own_root: std::path::PathBuf,
}

/// Makes a claim last for `ttl` from now.
pub fn renew(here: &Workplace<'_>, change: &ClaimChange, ttl: Ttl) -> Result<Claim> {
    let board = here.store.board()?;
    let claim = claim_meant(here, change, &board)?;
    let by = here.speaker(change.agent.as_ref(), &board)?;
    let is_its_worktree = claim.project_root == here.worktree.root && by.as_ref().is_none_or(|by| *by == claim.agent);
    let update =
        update(here, &claim, by, change.note.clone(), here.worktree.head().filter(|_| is_its_worktree).cloned());
    let renew = |_: &Board, now| {
        Ok(Command::Renew { id: claim.id.clone(), expires_at: ttl.after(now), update: update.clone() })
    };
    let (board, _) = here.store.execute(renew).map_err(|error| with_final_status(here, error, &claim))?;
    board.claims.get(&claim.id).cloned()
}

/// Ends a claim without a test.
pub fn end(here: &Workplace<'_>, change: &ClaimChange, outcome: Outcome<'_>) -> Result<EndedClaim> {
    let board = here.store.board()?;
    Target::find(here, &board, change, outcome)?.end_on(here, &board, outcome)
}

impl Target {
    /// Fixes the claim and its files for a test. Fails if this caller may not end it.
    pub fn fix(here: &Workplace<'_>, change: &ClaimChange, outcome: Outcome<'_>) -> Result<Self> {
        let target = Self::find(here, &here.store.board()?, change, outcome)?;
        let tree = target.inquiry.as_ref().and_then(|inquiry| Tree::of(inquiry, target.work(here)?));
        Ok(Self { tree, ..target })
    }

    /// Runs `check` in the worktree that holds the work. The store should not be held open meanwhile.
    pub fn check(&mut self, check: Check<'_>) -> Result<(), FailedCheck> {
        check.run_in(
            match self.inquiry.as_ref().map(|inquiry| &inquiry.site) {
                Some(Site::Worktree(root)) if *root != self.own_root => root,
                _ => Path::new("."),
            },
            Job::shown,
        )?;
        self.passed = Some(masked(&command_line(check.command)));
        Ok(())
    }

    /// Records `failure` for whoever works on the task next, and gives the refusal.
    pub fn fail(&self, here: &Workplace<'_>, failure: &FailedCheck) -> Error {
        let record = |_: &Board, _| Ok(Command::FailCheck { id: self.claim.id.clone(), check: failure.clone() });
        if self.claim.status != ClaimStatus::Done {
            here.notices.tolerate(here.store.execute(record).map(drop));
        }
        let message =
            format!("`{}` {}; the claim is still yours, and nothing was closed", failure.command, failure.cause);
        Error::new(
            Code::CheckFailed,
            message,
            "fix the work and run this again, or hand it over with `claim abandon --note`",
        )
    }

    /// Ends the claim after its test has passed.
    pub fn end(&self, here: &Workplace<'_>, outcome: Outcome<'_>) -> Result<EndedClaim> {
        let board = here.store.board()?;
        if self.claim.status != ClaimStatus::Done {
            board.claims.get(&self.claim.id).map_err(|error| with_final_status(here, error, &self.claim))?;
        }
        self.end_on(here, &board, outcome)
    }

    /// One that is done may still have its item closed.
    fn find(here: &Workplace<'_>, board: &Board, change: &ClaimChange, outcome: Outcome<'_>) -> Result<Self> {
        // The store would refuse it only after the test has run and the plan is edited.
        here.store.screen(change.note.as_deref().map(|note| ("note", note)))?;
        let mut claim = claim_meant(here, change, board)?;
        let by = here.speaker(change.agent.as_ref(), board)?;
        let other = by.as_ref().filter(|by| **by != claim.agent);
        if claim.status != ClaimStatus::Done || !matches!(outcome, Outcome::Done { close: true }) {
            claim = board.claims.get(&claim.id).map_err(|error| with_final_status(here, error, &claim))?.clone();
            if let Some(other) = other.filter(|_| !change.force) {
                let message = format!("claim {} is held by {}, not by {other}", claim.id.short(), claim.agent);
                return Err(Error::new(
                    Code::NotYourClaim,
                    message,
                    "check the id; to end it all the same, add --force",
                ));
            }
        }
        let inquiry =
            if other.is_some() { Inquiry::about(here, board, &claim) } else { Inquiry::from_here(here, board, &claim) };
        Ok(Self {
            claim,
            by,
            note: change.note.clone(),
            is_forced: change.force,
            inquiry,
            tree: None,
            passed: None,
            own_root: here.project.root.clone(),
        })
    }

    fn work(&self, here: &Workplace<'_>) -> Option<Work> {
        here.notices.tolerate(self.inquiry.as_ref().map(Inquiry::answer).transpose())
    }

    /// The work as it is to be recorded, and the command that passed on exactly that.
    fn proven_work(&self, here: &Workplace<'_>) -> (Option<Work>, Option<String>) {
        let now = self.work(here);
        let Some(command) = self.passed.clone() else { return (now, None) };
        let doubt = match (&self.tree, &now) {
            // Without git there is only one tree, and no way to see it change.
            _ if here.worktree.git.is_none() => return (now, Some(command)),
            (Some(tree), Some(now)) if tree.is_unchanged_in(now) => return (Some(tree.work.clone()), Some(command)),
            (Some(_), Some(_)) => "the files changed while it ran",
            _ => "git did not show that it ran on the claim's work",
        };
        here.notices
            .add(Code::NotChecked, format!("`{command}` passed, but {doubt}, so the work is not recorded as checked"));
        (now, None)
    }

    /// Its agent is still running and may go on editing, so `run` ends the claim when that has exited.
    fn leave_to_run(&self, here: &Workplace<'_>) -> Result<EndedClaim> {
        let Claim { id, expires_at, .. } = &self.claim;
        let update =
            ClaimUpdate { says_done: true, ..update(here, &self.claim, self.by.clone(), self.note.clone(), None) };
        let (board, _) = here
            .store
            .execute(|_, _| Ok(Command::Renew { id: id.clone(), expires_at: *expires_at, update: update.clone() }))?;
        let claim = board.claims.get(id)?.clone();
        Ok(EndedClaim {
            attempt: Attempt {
                claim,
                ended_at: update.at,
                evidence: Evidence::default(),
                finish: None,
                waits_for: None,
            },
            closed: false,
            closed_parents: Vec::new(),
            awaits_landing: true,
            next_step: Some("exit; `project-state run` then commits, tests and lands the work".into()),
        })
    }

    /// The ledger is edited before the end is recorded, so a refusal or a crash leaves the claim live.
    fn end_on(&self, here: &Workplace<'_>, board: &Board, outcome: Outcome<'_>) -> Result<EndedClaim> {
        let claim = &self.claim;
        let (status, waits_for) = match outcome {
            Outcome::Done { .. } => (ClaimStatus::Done, None),
            Outcome::Interrupted => (ClaimStatus::Interrupted, None),
            Outcome::Abandoned => (ClaimStatus::Abandoned, None),
            Outcome::Asked(question) => (ClaimStatus::Waiting, Some(Wait::Question(question.clone()))),
            Outcome::Blocked(name) => {
                (ClaimStatus::Waiting, Some(Wait::Task(here.plan.subject_of(here.plan.piece_called(name, board)?)?)))
            }
        };
        if status == ClaimStatus::Done && claim.progress.supervised && claim.status != status && !self.is_forced {
            return self.leave_to_run(here);
        }
        let (work, checked) = self.proven_work(here);
        let changes = self.inquiry.as_ref().zip(work.as_ref()).filter(|_| status == ClaimStatus::Done);
        let changes = changes.map_or(Ok(None), |(inquiry, work)| inquiry.changes(work, here.project.plan_files()));
        let closing =
            if let Outcome::Done { close } = outcome { Some(closing::close(here, claim, close)?) } else { None };
        let mut closed = closing.as_ref().is_some_and(|closing| closing.next_step.is_none());
        let closing::Closed { next_step, parents: closed_parents } = closing.unwrap_or_default();
        if closed && matches!(outcome, Outcome::Done { close: true }) {
            warn_of_missing_files(here, claim);
        }
        if claim.status == ClaimStatus::Done {
            return Ok(EndedClaim {
                attempt: attempt_of(here, claim.clone())?,
                closed,
                closed_parents,
                awaits_landing: false,
                next_step,
            });
        }

        let awaits_landing = status == ClaimStatus::Done && !claim.subjects().is_empty() && here.lands_work();
        let (git, evidence) = work.map(|work| work.record(here, claim)).unwrap_or_default();
        let due = if status == ClaimStatus::Done { archiving::due(&here.lives(board)) } else { Vec::new() };
        let ending = Ending {
            id: claim.id.clone(),
            status,
            update: ClaimUpdate { is_end: true, ..update(here, claim, self.by.clone(), self.note.clone(), git) },
            evidence: Evidence { checked, ..evidence },
            finish: finish_of(here, claim, closed).filter(|_| status == ClaimStatus::Done),
            waits_for,
            changes: here.notices.tolerate(changes),
            to_archive: due.iter().map(|history| history.subject.clone()).collect(),
        };
        let end = |board: &Board, _| {
            ending.waits_for.iter().try_for_each(|wait| waiting::require_possible(&here.lives(board), claim, wait))?;
            Ok(Command::EndClaim(ending.clone().into()))
        };
        // Nothing is read after a write, so that a database that is lost then cannot hide it.
        let (board, mut events) = here.store.execute(end).map_err(|error| with_final_status(here, error, claim))?;
        let Some(Event::AttemptRecorded { attempt, .. }) = events.pop() else {
            return Err(Error::internal("no end was recorded"));
        };
        archiving::let_go(here, &due);
        if let Some(task) = board.task_of(claim).filter(|task| task.status == TaskStatus::Dropped) {
            here.notices.add(Code::Adjusted, format!("`{}` was dropped meanwhile, and stays so", task.id));
            closed = true;
        }
        Ok(EndedClaim { attempt: *attempt, closed, closed_parents, awaits_landing, next_step })
    }
}

/// Where the entity of `claim` stands now that the claim is done. Looking at an item does not finish it.
fn finish_of(here: &Workplace<'_>, claim: &Claim, is_closed: bool) -> Option<Finish> {
    let only_looks = matches!(claim.intent_type, Intent::Review | Intent::Investigate);
    let claimed = claim.entity.as_ref().filter(|_| is_closed || !only_looks)?;
    let stage = match here.plan.node_of(claim) {
        _ if is_closed => Status::Verified.as_str(),
        Some((_, node)) => stage_of(node),
        None => &claimed.stage,
    };
    Some(Finish { stage: stage.into(), project_root: here.worktree.root.clone() })
}

/// The claim that `change` names, or else the speaker's one claim from this checkout: a live one before any that has lapsed.
fn claim_meant(here: &Workplace<'_>, change: &ClaimChange, board: &Board) -> Result<Claim> {
    if let Some(id) = &change.id {
        return here.store.claim(id);
    }
    let speaker = here.speaker(change.agent.as_ref(), board)?;
    let mut live = board.claims.live_in(&here.worktree.root, here.worktree.machine.as_deref(), here.store.now());
    live.retain(|claim| speaker.as_ref().is_none_or(|agent| claim.agent == *agent));
    match (&live[..], &here.worktree.expired_claims(speaker.as_ref(), board, here.store.now())[..]) {
        (&[only], _) | ([], [only]) => Ok(only.clone()),
        (others, _) => {
            let message =
                format!("no claim is named, and {} live claims from this worktree could be meant", others.len());
            Err(Error::new(Code::ClaimUnnamed, message, "give its id, which `project-state claim list` shows"))
        }
    }
}

fn update(
    here: &Workplace<'_>,
    claim: &Claim,
    by: Option<Agent>,
    note: Option<NoteText>,
    git: Option<GitHead>,
) -> ClaimUpdate {
    ClaimUpdate {
        at: here.store.now().to_the_second(),
        by,
        is_end: false,
        says_done: false,
        git,
        note,
        about: claim.subjects(),
    }
}

/// Says how `claim` ended, if `error` is that it has.
fn with_final_status(here: &Workplace<'_>, error: Error, claim: &Claim) -> Error {
    match claim.id.parse().ok().filter(|_| error.code == Code::ClaimEnded).map(|id| here.store.claim(&id)) {
        Some(Ok(claim)) => {
            Error { message: format!("{error}: it is {}", claim.status.as_str().replace('_', " ")), ..error }
        }
        _ => error,
    }
}

/// The record of a claim that has ended. One that version 1 ended has no evidence.
fn attempt_of(here: &Workplace<'_>, claim: Claim) -> Result<Attempt> {
    let names = claim.subjects().into_iter().chain([claim.id.to_string()]);
    let recorded = here.store.attempts(names)?.into_iter().find(|attempt| attempt.claim.id == claim.id);
    Ok(recorded.unwrap_or(Attempt {
        ended_at: claim.claimed_at,
        claim,
        evidence: Evidence::default(),
        finish: None,
        waits_for: None,
    }))
}
