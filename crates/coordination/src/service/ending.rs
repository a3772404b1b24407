//! Renewing, abandoning and finishing a claim: the check, and the record in the journal.

use std::io;
use std::process::Command as Process;

use project_state_base::text::command_line;
use project_state_base::{Code, Error, Result};
use project_state_projector::model::Status;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ClaimAction, ClaimChange, CoordinationService, Response, Session};
use crate::board::{Board, Command, Ending};
use crate::model::{
    Attempt, Claim, ClaimStatus, ClaimUpdate, ClaimedEntity, Event, Evidence, Finish, GitHead, TaskStatus, Ttl,
};

/// A claim that has just ended.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct EndedClaim {
    /// Its record.
    #[serde(flatten)]
    pub attempt: Attempt,
    /// Whether its work is closed where it is declared.
    pub closed: bool,
    /// How to close work that is done and not closed.
    pub next_step: Option<String>,
}

impl CoordinationService<'_> {
    /// Runs the change's check, if it has one. The store is not held open meanwhile.
    pub(super) fn run_check(&self, change: &ClaimChange) -> Result<()> {
        let ClaimAction::Finish { check, .. } = &change.action else { return Ok(()) };
        let Some((program, arguments)) = check.split_first() else { return Ok(()) };
        self.with_store(|session| session.claim_to_end(change, &session.store.board()?))?;
        let cause = match Process::new(program).args(arguments).stdout(io::stderr()).status() {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => format!("failed ({status})"),
            Err(cause) => format!("could not be run: {cause}"),
        };
        let message = format!("`{}` {cause}; the claim is still yours, and nothing was closed", command_line(check));
        Err(Error::new(
            Code::CheckFailed,
            message,
            "fix the work and run this again, or hand it over with `claim abandon --note`",
        ))
    }
}

impl Session<'_> {
    pub(super) fn change_claim(&self, change: &ClaimChange) -> Result<Response> {
        Ok(match change.action {
            ClaimAction::Renew(ttl) => Response::Claim(self.renew_claim(change, ttl)?.into()),
            ClaimAction::Abandon | ClaimAction::Finish { .. } => Response::Ended(self.end_claim(change)?.into()),
        })
    }

    fn renew_claim(&self, change: &ClaimChange, ttl: Ttl) -> Result<Claim> {
        let board = self.store.board()?;
        let claim = self.claim_meant(change, &board)?;
        let git = self.git_head().filter(|_| claim.project_root == self.root()).cloned();
        let update = self.update(change, &claim, &board, git)?;
        let renew = |_: &Board, now| {
            Ok(Command::Renew { id: claim.id.clone(), expires_at: ttl.after(now), update: update.clone() })
        };
        let (board, _) = self.execute(renew).map_err(|error| self.with_final_status(error, change))?;
        self.warn_of_secrets(change.note.as_deref());
        board.claims.get(&claim.id).cloned()
    }

    /// The ledger is edited before the end is recorded, so a refusal or a crash leaves the claim live.
    pub(super) fn end_claim(&self, change: &ClaimChange) -> Result<EndedClaim> {
        let board = self.store.board()?;
        let claim = self.claim_to_end(change, &board)?;
        let (status, close, check) = match &change.action {
            ClaimAction::Finish { close, check } => (ClaimStatus::Done, *close, &check[..]),
            _ => (ClaimStatus::Abandoned, false, &[][..]),
        };
        let (git, evidence) = self.evidence_of(&claim);
        let next_step = if status == ClaimStatus::Done { self.close(&claim, close)? } else { None };
        if close && next_step.is_none() {
            self.warn_of_missing_files(&claim);
        }
        let mut closed = status == ClaimStatus::Done && next_step.is_none();
        if claim.status == ClaimStatus::Done {
            return Ok(EndedClaim { attempt: self.attempt_of(claim)?, closed, next_step });
        }

        let entity = self.node_of(&claim).filter(|_| status == ClaimStatus::Done);
        let finish = claim.entity.as_ref().filter(|_| status == ClaimStatus::Done).map(|claimed| Finish {
            stage: match entity {
                _ if closed => Status::Verified.to_string(),
                Some((view, node)) => ClaimedEntity::of(view, node).stage,
                None => claimed.stage.clone(),
            },
            project_root: self.root(),
        });
        let ending = Ending {
            id: claim.id.clone(),
            status,
            update: self.update(change, &claim, &board, git)?,
            evidence: Evidence { checked: (!check.is_empty()).then(|| command_line(check)), ..evidence },
            finish,
            to_archive: entity.map(|(view, _)| board.claims.finished.to_archive(view)).unwrap_or_default(),
        };
        // Nothing is read after a write, so that a database that is lost then cannot hide it.
        let end = |_: &Board, _| Ok(Command::EndClaim(ending.clone().into()));
        let (board, mut events) = self.execute(end).map_err(|error| self.with_final_status(error, change))?;
        let Some(Event::AttemptRecorded { attempt, .. }) = events.pop() else {
            return Err(Error::internal("no end was recorded"));
        };
        self.warn_of_secrets(change.note.as_deref().into_iter().chain(attempt.evidence.checked.as_deref()));
        if let Some(task) = board.task_of(&claim).filter(|task| task.status == TaskStatus::Dropped) {
            self.warn(Code::Adjusted, format!("`{}` was dropped meanwhile, and stays so", task.id));
            closed = true;
        }
        Ok(EndedClaim { attempt: *attempt, closed, next_step })
    }

    /// The claim that `change` names, or else the speaker's one claim from this checkout: a live one before any that has lapsed.
    fn claim_meant(&self, change: &ClaimChange, board: &Board) -> Result<Claim> {
        if let Some(id) = &change.id {
            return self.store.claim(id);
        }
        let speaker = self.speaker(change.agent.as_ref(), board)?;
        let mut here = board.claims.live_in(&self.root(), self.machine().as_deref(), self.store.now());
        here.retain(|claim| speaker.as_ref().is_none_or(|agent| claim.agent == *agent));
        match (&here[..], &self.expired_here(speaker.as_ref(), board)[..]) {
            (&[only], _) | ([], [only]) => Ok(only.clone()),
            (others, _) => {
                let message =
                    format!("no claim is named, and {} live claims from this worktree could be meant", others.len());
                Err(Error::new(Code::ClaimUnnamed, message, "give its id, which `project-state claim list` shows"))
            }
        }
    }

    /// The claim, if this caller may end it. One that is done may still have its item closed.
    fn claim_to_end(&self, change: &ClaimChange, board: &Board) -> Result<Claim> {
        let stored = self.claim_meant(change, board)?;
        if stored.status == ClaimStatus::Done && matches!(change.action, ClaimAction::Finish { close: true, .. }) {
            return Ok(stored);
        }
        let claim = board.claims.get(&stored.id).map_err(|error| self.with_final_status(error, change))?;
        match self.named_agent(change.agent.as_ref())? {
            Some(agent) if agent != claim.agent && !change.force => {
                let message = format!("claim {} is held by {}, not by {agent}", claim.id.short(), claim.agent);
                Err(Error::new(Code::NotYourClaim, message, "check the id; to end it all the same, add --force"))
            }
            _ => Ok(claim.clone()),
        }
    }

    fn update(&self, change: &ClaimChange, claim: &Claim, board: &Board, git: Option<GitHead>) -> Result<ClaimUpdate> {
        Ok(ClaimUpdate {
            at: self.store.now().to_the_second(),
            by: self.speaker(change.agent.as_ref(), board)?,
            is_end: !matches!(change.action, ClaimAction::Renew(_)),
            git,
            note: change.note.clone(),
            about: claim.subjects(),
        })
    }

    /// Says how the claim ended, if `error` is that it has.
    fn with_final_status(&self, error: Error, change: &ClaimChange) -> Error {
        match change.id.as_ref().map(|id| self.store.claim(id)) {
            Some(Ok(claim)) if error.code == Code::ClaimEnded => {
                Error { message: format!("{error}: it is {}", claim.status.as_str().replace('_', " ")), ..error }
            }
            _ => error,
        }
    }

    /// The record of a claim that has ended. One that version 1 ended has no evidence.
    fn attempt_of(&self, claim: Claim) -> Result<Attempt> {
        let names = claim.subjects().into_iter().chain([claim.id.to_string()]);
        let recorded = self.store.attempts(names)?.into_iter().find(|attempt| attempt.claim.id == claim.id);
        Ok(recorded.unwrap_or(Attempt {
            ended_at: claim.claimed_at,
            claim,
            evidence: Evidence::default(),
            finish: None,
        }))
    }
}
