//! Work claims. At most one live claim holds a task or an entity.

use std::collections::BTreeMap;

use project_state_base::{Code, Error, Result, Timestamp};
use project_state_projector::model::Uri;
use serde::{Deserialize, Serialize};

use super::finished::{Finished, Finishes};
use super::{Board, invalid};
use crate::model::{
    Agent, Attempt, BranchName, Claim, ClaimProgress, ClaimStatus, ClaimUpdate, ClaimedEntity, Event, Evidence, Finish,
    GitHead, Id, Intent, Task, TaskId, TaskStatus, Ttl,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Claims {
    /// Those that have not ended, expired or not; oldest first.
    pub(crate) open: Vec<Claim>,
    pub(crate) finished: Finishes,
}

#[derive(Debug)]
pub(crate) struct NewClaim {
    pub(crate) id: Id,
    pub(crate) now: Timestamp,
    pub(crate) root: String,
    pub(crate) agent: Agent,
    pub(crate) intent: Option<Intent>,
    pub(crate) branch: BranchName,
    pub(crate) ttl: Ttl,
    pub(crate) scope: Option<String>,
    pub(crate) task_id: Option<TaskId>,
    pub(crate) entity: Option<ClaimedEntity>,
    pub(crate) title: Option<String>,
    pub(crate) progress: ClaimProgress,
    /// What can be seen in the worktree of each expired claim that this one takes over.
    pub(crate) left_behind: BTreeMap<Id, (Option<GitHead>, Evidence)>,
}

#[derive(Debug, Clone)]
pub(crate) struct Ending {
    pub(crate) id: Id,
    pub(crate) status: ClaimStatus,
    pub(crate) update: ClaimUpdate,
    pub(crate) evidence: Evidence,
    pub(crate) finish: Option<Finish>,
    pub(crate) to_archive: Vec<Uri>,
}

impl Ending {
    /// The end of `claim`, whose work `by` takes over. `seen` is what its worktree showed then.
    pub(super) fn takeover(claim: &Claim, by: &Agent, now: Timestamp, seen: (Option<GitHead>, Evidence)) -> Self {
        let (git, evidence) = seen;
        Self {
            id: claim.id.clone(),
            status: ClaimStatus::TakenOver,
            update: ClaimUpdate {
                at: now,
                by: Some(by.clone()),
                is_end: true,
                git,
                note: None,
                about: claim.subjects(),
            },
            evidence,
            finish: None,
            to_archive: Vec::new(),
        }
    }
}

impl Claims {
    /// Newest first.
    pub(crate) fn live(&self, now: Timestamp) -> impl Iterator<Item = &Claim> {
        self.open.iter().rev().filter(move |claim| claim.is_live(now))
    }

    pub(crate) fn holder_of(&self, entity: &ClaimedEntity, now: Timestamp) -> Option<&Claim> {
        self.live(now).find(|claim| claim.overlaps(entity))
    }

    /// The claims that have not ended and that hold this task, or all or a part of this entity.
    pub(crate) fn rivals(&self, task: Option<&TaskId>, entity: Option<&ClaimedEntity>) -> Vec<&Claim> {
        let is_rival = |claim: &&Claim| {
            task.is_some() && claim.task_id.as_ref() == task || entity.is_some_and(|entity| claim.overlaps(entity))
        };
        self.open.iter().filter(is_rival).collect()
    }

    /// The live claims that were made from the checkout at `root`, newest first.
    pub(crate) fn live_in(&self, root: &str, machine: Option<&str>, now: Timestamp) -> Vec<&Claim> {
        self.live(now).filter(|claim| claim.is_from(root, machine)).collect()
    }

    /// The agent that holds those claims, if there is only one.
    pub(crate) fn sole_agent_in(&self, root: &str, machine: Option<&str>, now: Timestamp) -> Option<&Agent> {
        let mut agents = self.live_in(root, machine, now).into_iter().map(|claim| &claim.agent);
        let first = agents.next()?;
        agents.all(|agent| agent == first).then_some(first)
    }

    pub(super) fn evolve(&mut self, event: &Event) {
        self.open.iter_mut().for_each(|claim| claim.evolve(event));
        let finished = &mut self.finished.by_uri;
        match event {
            Event::ClaimMade(claim) => {
                for name in claim.entity.iter().flat_map(ClaimedEntity::names) {
                    finished.remove(name);
                }
                self.open.push((**claim).clone());
            }
            Event::ClaimEnded { id, finish, .. } => {
                for claim in self.open.extract_if(.., |claim| claim.id == *id) {
                    let record = finish.as_ref().and_then(|finish| Finished::of(&claim, finish));
                    finished.extend(claim.entity.map(|entity| entity.uri).zip(record));
                }
            }
            Event::AttemptRecorded { attempt, .. } => {
                if let Some(record) = attempt.claim.entity.as_ref().and_then(|entity| finished.get_mut(&entity.uri)) {
                    record.ended_at = Some(attempt.ended_at);
                }
            }
            Event::FinishesArchived { uris } => {
                for uri in uris {
                    finished.remove(uri);
                }
                self.finished.has_archive = true;
            }
            _ => {}
        }
    }

    pub(crate) fn get(&self, id: &Id) -> Result<&Claim> {
        let ended = || Error::new(Code::ClaimEnded, format!("claim {} has ended", id.short()), "make a new claim");
        self.open.iter().find(|claim| claim.id == *id).ok_or_else(ended)
    }
}

impl Board {
    /// The task that `claim` holds.
    pub(crate) fn task_of(&self, claim: &Claim) -> Option<&Task> {
        self.tasks.get(claim.task_id.as_ref()?).ok()
    }

    pub(super) fn claim(&self, new: &NewClaim) -> Result<Vec<Event>> {
        let task = new.task_id.as_ref().map(|id| self.tasks.get(id)).transpose()?;
        if let Some(Task { id, status, .. }) = task.filter(|task| !task.is_open()) {
            let next_step = format!("choose another, or run `project-state task reopen {id}`");
            return Err(Error::new(Code::TaskClosed, format!("the task `{id}` is {status}"), next_step));
        }
        let scope = new.scope.clone().or(task.map(|task| task.text.to_string()));
        let scope = scope.or(new.entity.as_ref().map(|entity| entity.uri.to_string()));
        let scope = scope
            .ok_or_else(|| invalid("scope", "it is required without a task or a URI", "say what you are doing"))?;

        let mut events = Vec::new();
        for rival in self.claims.rivals(new.task_id.as_ref(), new.entity.as_ref()) {
            if rival.is_live(new.now) {
                let Claim { agent, expires_at, id, .. } = rival;
                let work = rival.subjects().join("`, `");
                let message = format!("`{work}` is held by {agent} until {expires_at} (claim {})", id.short());
                return Err(Error::new(
                    Code::AlreadyClaimed,
                    message,
                    "take other work with `project-state claim next`",
                ));
            }
            let seen = new.left_behind.get(&rival.id).cloned().unwrap_or_default();
            events.extend(self.end_claim(&Ending::takeover(rival, &new.agent, new.now, seen))?);
        }
        events.push(Event::ClaimMade(Box::new(Claim {
            id: new.id.clone(),
            agent: new.agent.clone(),
            scope,
            intent_type: new.intent.or(task.map(Task::intent)).unwrap_or(Intent::Implement),
            branch_name: new.branch.clone(),
            task_id: new.task_id.clone(),
            entity: new.entity.clone(),
            project_root: new.root.clone(),
            base_commit_id: self.main_head().map(|head| head.id.clone()),
            status: ClaimStatus::Active,
            claimed_at: new.now,
            expires_at: new.ttl.after(new.now),
            title: new.title.clone().or(task.map(|task| task.text.to_string())),
            progress: new.progress.clone(),
        })));
        Ok(events)
    }

    pub(super) fn renew(&self, id: &Id, expires_at: Timestamp, update: &ClaimUpdate) -> Result<Vec<Event>> {
        self.claims.get(id)?;
        Ok(vec![
            Event::ClaimUpdated { id: id.clone(), update: update.clone() },
            Event::ClaimRenewed { id: id.clone(), expires_at },
        ])
    }

    pub(super) fn end_claim(&self, ending: &Ending) -> Result<Vec<Event>> {
        let Ending { id, status, update, evidence, finish, to_archive } = ending.clone();
        let mut claim = self.claims.get(&id)?.clone();
        let ended_at = update.at;
        let mut events = vec![
            Event::ClaimUpdated { id: id.clone(), update },
            Event::ClaimEnded { id, status, finish: finish.clone() },
        ];
        events.iter().for_each(|event| claim.evolve(event));

        let task = claim.task_id.as_ref().map(|task| self.tasks.get(task)).transpose()?;
        // A task that someone dropped meanwhile stays dropped.
        if let Some(task) = task.filter(|task| status == ClaimStatus::Done && task.is_open()) {
            events.extend(self.tasks.mark(&task.id, TaskStatus::Done)?);
        }
        events.extend((!to_archive.is_empty()).then_some(Event::FinishesArchived { uris: to_archive }));
        let key = Attempt::key_of(&claim);
        events
            .push(Event::AttemptRecorded { id: key, attempt: Box::new(Attempt { claim, ended_at, evidence, finish }) });
        Ok(events)
    }
}
