//! Renewing, abandoning and finishing a claim: the check, and the record in the journal.

use project_state_base::text::command_line;
use project_state_base::{Code, Error, Result};
use project_state_git::process::{End, Job};
use project_state_projector::model::Status;
use schemars::JsonSchema;
use serde::Serialize;

use super::closing::{self, warn_of_missing_files};
use super::worktrees::evidence_of;
use crate::board::{Board, Command, Ending};
use crate::model::{
    Agent, Attempt, Claim, ClaimStatus, ClaimUpdate, ClaimedEntity, Event, Evidence, Finish, GitHead, IdPrefix,
    NoteText, TaskStatus, Ttl,
};
use crate::workplace::{Workplace, named_agent};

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
    /// Its work is done.
    Done {
        /// Whether to close its item in the ledger.
        close: bool,
        /// The program and arguments that [`run_check`] has seen pass; empty for none.
        check: &'a [String],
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
    /// How to close work that is done and not closed.
    pub next_step: Option<String>,
}

/// Runs the command that is to prove the work. The store should not be held open meanwhile.
pub fn run_check(check: &[String]) -> Result<()> {
    let Some((program, arguments)) = check.split_first() else { return Ok(()) };
    let cause = match Job::new(program, arguments, ".".as_ref()).shown().run().map(|finished| finished.end) {
        Ok(End::Exited(status)) if status.success() => return Ok(()),
        Ok(End::Exited(status)) => format!("failed ({status})"),
        Ok(End::TimedOut(limit)) => format!("was stopped after {} s", limit.as_secs()),
        Err(cause) => format!("could not be run: {cause}"),
    };
    let message = format!("`{}` {cause}; the claim is still yours, and nothing was closed", command_line(check));
    let next_step = "fix the work and run this again, or hand it over with `claim abandon --note`";
    Err(Error::new(Code::CheckFailed, message, next_step))
}

/// Fails if [`end`] would not find the claim, or would refuse this caller.
pub fn require_endable(here: &Workplace<'_>, change: &ClaimChange, outcome: Outcome<'_>) -> Result<()> {
    claim_to_end(here, change, outcome, &here.store.board()?).map(drop)
}

/// Makes a claim last for `ttl` from now.
pub fn renew(here: &Workplace<'_>, change: &ClaimChange, ttl: Ttl) -> Result<Claim> {
    let board = here.store.board()?;
    let claim = claim_meant(here, change, &board)?;
    let git = here.worktree.head().filter(|_| claim.project_root == here.worktree.root).cloned();
    let update = update(here, change, &claim, &board, git)?;
    let renew = |_: &Board, now| {
        Ok(Command::Renew { id: claim.id.clone(), expires_at: ttl.after(now), update: update.clone() })
    };
    let (board, _) = here.store.execute(renew).map_err(|error| with_final_status(here, error, change))?;
    here.warn_of_secrets(change.note.as_deref());
    board.claims.get(&claim.id).cloned()
}

/// The ledger is edited before the end is recorded, so a refusal or a crash leaves the claim live.
pub fn end(here: &Workplace<'_>, change: &ClaimChange, outcome: Outcome<'_>) -> Result<EndedClaim> {
    let board = here.store.board()?;
    let claim = claim_to_end(here, change, outcome, &board)?;
    let (status, close, check) = match outcome {
        Outcome::Done { close, check } => (ClaimStatus::Done, close, check),
        Outcome::Abandoned => (ClaimStatus::Abandoned, false, &[][..]),
    };
    let (git, evidence) = evidence_of(here, &claim);
    let next_step = if status == ClaimStatus::Done { closing::close(here, &claim, close)? } else { None };
    if close && next_step.is_none() {
        warn_of_missing_files(here, &claim);
    }
    let mut closed = status == ClaimStatus::Done && next_step.is_none();
    if claim.status == ClaimStatus::Done {
        return Ok(EndedClaim { attempt: attempt_of(here, claim)?, closed, next_step });
    }

    let entity = here.plan.node_of(&claim).filter(|_| status == ClaimStatus::Done);
    let finish = claim.entity.as_ref().filter(|_| status == ClaimStatus::Done).map(|claimed| Finish {
        stage: match entity {
            _ if closed => Status::Verified.to_string(),
            Some((view, node)) => ClaimedEntity::of(view, node).stage,
            None => claimed.stage.clone(),
        },
        project_root: here.worktree.root.clone(),
    });
    let ending = Ending {
        id: claim.id.clone(),
        status,
        update: ClaimUpdate { is_end: true, ..update(here, change, &claim, &board, git)? },
        evidence: Evidence { checked: (!check.is_empty()).then(|| command_line(check)), ..evidence },
        finish,
        to_archive: entity.map(|(view, _)| board.claims.finished.to_archive(view)).unwrap_or_default(),
    };
    // Nothing is read after a write, so that a database that is lost then cannot hide it.
    let end = |_: &Board, _| Ok(Command::EndClaim(ending.clone().into()));
    let (board, mut events) = here.store.execute(end).map_err(|error| with_final_status(here, error, change))?;
    let Some(Event::AttemptRecorded { attempt, .. }) = events.pop() else {
        return Err(Error::internal("no end was recorded"));
    };
    here.warn_of_secrets(change.note.as_deref().into_iter().chain(attempt.evidence.checked.as_deref()));
    if let Some(task) = board.task_of(&claim).filter(|task| task.status == TaskStatus::Dropped) {
        here.notices.add(Code::Adjusted, format!("`{}` was dropped meanwhile, and stays so", task.id));
        closed = true;
    }
    Ok(EndedClaim { attempt: *attempt, closed, next_step })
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

/// The claim, if this caller may end it. One that is done may still have its item closed.
fn claim_to_end(here: &Workplace<'_>, change: &ClaimChange, outcome: Outcome<'_>, board: &Board) -> Result<Claim> {
    let stored = claim_meant(here, change, board)?;
    if stored.status == ClaimStatus::Done && matches!(outcome, Outcome::Done { close: true, .. }) {
        return Ok(stored);
    }
    let claim = board.claims.get(&stored.id).map_err(|error| with_final_status(here, error, change))?;
    match named_agent(change.agent.as_ref())? {
        Some(agent) if agent != claim.agent && !change.force => {
            let message = format!("claim {} is held by {}, not by {agent}", claim.id.short(), claim.agent);
            Err(Error::new(Code::NotYourClaim, message, "check the id; to end it all the same, add --force"))
        }
        _ => Ok(claim.clone()),
    }
}

fn update(
    here: &Workplace<'_>,
    change: &ClaimChange,
    claim: &Claim,
    board: &Board,
    git: Option<GitHead>,
) -> Result<ClaimUpdate> {
    Ok(ClaimUpdate {
        at: here.store.now().to_the_second(),
        by: here.speaker(change.agent.as_ref(), board)?,
        is_end: false,
        git,
        note: change.note.clone(),
        about: claim.subjects(),
    })
}

/// Says how the claim ended, if `error` is that it has.
fn with_final_status(here: &Workplace<'_>, error: Error, change: &ClaimChange) -> Error {
    match change.id.as_ref().map(|id| here.store.claim(id)) {
        Some(Ok(claim)) if error.code == Code::ClaimEnded => {
            Error { message: format!("{error}: it is {}", claim.status.as_str().replace('_', " ")), ..error }
        }
        _ => error,
    }
}

/// The record of a claim that has ended. One that version 1 ended has no evidence.
fn attempt_of(here: &Workplace<'_>, claim: Claim) -> Result<Attempt> {
    let names = claim.subjects().into_iter().chain([claim.id.to_string()]);
    let recorded = here.store.attempts(names)?.into_iter().find(|attempt| attempt.claim.id == claim.id);
    Ok(recorded.unwrap_or(Attempt { ended_at: claim.claimed_at, claim, evidence: Evidence::default(), finish: None }))
}
