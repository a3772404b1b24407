//! The coordination state as a pure fold, and every decision about it.
//!
//! The board holds only what decisions need: each branch's head, the tasks, the claims that
//! have not ended, and the histories of recent work. Its size does not grow with the number of checkpoints.

mod adoption;
mod branches;
mod checkpoints;
mod choosing;
mod claims;
mod delivery;
mod histories;
mod identity;
mod known;
mod life;
mod lists;
pub(crate) mod presence;
pub(crate) mod queue;
pub mod schedule;
mod screening;
mod tasks;

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::{Code, Error, Result, Timestamp};
use project_state_storage::journal::Aggregate;
use serde::{Deserialize, Serialize};

pub(crate) use self::adoption::Adoption;
pub(crate) use self::branches::Branch;
pub(crate) use self::checkpoints::NewCheckpoint;
pub(crate) use self::choosing::{Chooser, Lookups};
pub use self::choosing::{Manner, Unit};
pub(crate) use self::claims::{Claims, Displaced, Ending, NewClaim};
pub(crate) use self::delivery::{Checkout, Facts, Return};
pub(crate) use self::histories::{Finished, History};
pub(crate) use self::identity::{Found, Identities, is_rewording, stage_of};
pub(crate) use self::life::{Life, Lives, Piece};
pub(crate) use self::screening::refuse_secrets;
pub(crate) use self::tasks::Tasks;
use crate::TaskDraft;
use crate::model::{
    AgentRun, BranchName, ClaimUpdate, Disposition, Event, FailedCheck, Headline, Id, Landing, Note, Release, Subject,
    TaskId, TaskStatus,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Board {
    pub(crate) branches: BTreeMap<BranchName, Branch>,
    pub(crate) tasks: Tasks,
    pub(crate) claims: Claims,
    pub(crate) checkpoint_count: u64,
    /// Everyone who has written a checkpoint or made a claim.
    pub(crate) agents: BTreeSet<String>,
}

/// A command holds all that deciding it needs from outside the board.
#[derive(Debug)]
pub(crate) enum Command {
    Checkpoint(Box<NewCheckpoint>),
    Note(Note),
    Fork {
        name: BranchName,
        base: Headline,
    },
    MarkBranch {
        name: BranchName,
        disposition: Disposition,
    },
    AddTask {
        draft: TaskDraft,
        branch: BranchName,
        discovered_from: Option<String>,
    },
    /// Takes a person's word that these tasks are finished.
    Settle(Vec<Subject>),
    MarkTask {
        id: TaskId,
        status: TaskStatus,
    },
    Claim(Box<NewClaim>),
    Renew {
        id: Id,
        expires_at: Timestamp,
        update: ClaimUpdate,
    },
    FailCheck {
        id: Id,
        check: FailedCheck,
    },
    EndClaim(Box<Ending>),
    Release(Box<Release>),
    RecordLanding(Id, Landing),
    RecordExit(Id, AgentRun),
    Adopt(Box<Adoption>),
}

impl Aggregate for Board {
    const STREAM: &'static str = "coordination";
    const FOLD_VERSION: u32 = 3;
    const INDEXED_TEXTS: &'static [&'static str] =
        &[Event::DONE_MEMBER, Event::ABANDONED_MEMBER, Event::DECISIONS_MEMBER];
    type Command = Command;
    type Event = Event;

    fn decide(&self, command: &Command) -> Result<Vec<Event>> {
        match command {
            Command::Checkpoint(new) => self.checkpoint(new),
            Command::Note(note) => Ok(vec![Event::NoteAdded { id: note.checkpoint_id.clone(), note: note.clone() }]),
            Command::Fork { name, base } => self.fork(name, base),
            Command::MarkBranch { name, disposition } => self.mark_branch(name, *disposition),
            Command::AddTask { draft, branch, discovered_from } => {
                self.require_branch(branch).and_then(|()| self.tasks.add(draft, branch, discovered_from.clone()))
            }
            Command::MarkTask { id, status } => self.mark_task(id, *status),
            Command::Settle(subjects) => {
                Ok(vec![Event::FinishesArchived { uris: Vec::new(), subjects: subjects.clone() }])
            }
            Command::Claim(new) => self.claim(new),
            Command::Renew { id, expires_at, update } => self.renew(id, *expires_at, update),
            Command::EndClaim(ending) => self.end_claim(ending),
            Command::FailCheck { id, check } => self.fail_check(id, check),
            Command::RecordLanding(claim, landing) => self.record_landing(claim, landing),
            Command::RecordExit(id, run) => Ok(vec![Event::AgentExited { id: id.clone(), run: run.clone() }]),
            Command::Release(release) => self.release(release),
            Command::Adopt(adoption) => self.adopt(adoption),
        }
    }

    fn evolve(&mut self, event: &Event) {
        self.claims.evolve(event);
        if let Some(headline) = event.headline() {
            self.checkpoint_count = headline.number;
            self.agents.extend(headline.author_agent.as_deref().map(String::from));
            let branch = self.branches.entry(headline.branch_name.clone()).or_insert_with(|| Branch::from(None));
            branch.head = Some(headline.clone());
        }
        match event {
            Event::BranchForked { name, base } => drop(self.branches.insert(name.clone(), Branch::from(base.clone()))),
            Event::BranchMarked { name, disposition } => {
                if let Some(branch) = self.branches.get_mut(name) {
                    branch.disposition = *disposition;
                }
            }
            Event::TaskSaved { task, branch } => {
                self.tasks.save(task, branch.as_ref(), self.checkpoint_count.saturating_add(1));
            }
            Event::ClaimMade(claim) => {
                self.agents.insert(claim.agent.to_string());
            }
            _ => {}
        }
    }
}

fn invalid(field: &str, cause: &str, next_step: &str) -> Error {
    Error::new(Code::InputInvalid, format!("`{field}`: {cause}"), next_step)
}

#[cfg(test)]
mod tests;
