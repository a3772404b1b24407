//! Work claims. At most one live claim holds a task or an entity.

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::{Code, Error, Result, Timestamp};
use serde::{Deserialize, Serialize};

use super::histories::Histories;
use super::{Board, invalid};
use crate::model::{
    Agent, Attempt, BranchName, Claim, ClaimProgress, ClaimStatus, ClaimUpdate, ClaimedEntity, Event, Evidence,
    FailedCheck, FileChange, Finish, GitHead, Id, Intent, Landing, Release, Subject, Task, TaskId, TaskStatus, Ttl,
    Wait,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Claims {
    /// Those that have not ended, expired or not; oldest first.
    pub(crate) open: Vec<Claim>,
    pub(crate) histories: Histories,
    /// The open claims whose worktree has gone on to other work.
    pub(crate) displaced: BTreeMap<Id, Displaced>,
}

/// Where the work of such a claim was left.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Displaced {
    OnItsBranch,
    /// At this commit of a branch that the next claim went on with.
    At(Option<String>),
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
    /// As the claimant has typed it.
    pub(crate) scope: Option<String>,
    /// Failing that, the one from the plan or from the claim that is resumed.
    pub(crate) copied_scope: Option<String>,
    pub(crate) task_id: Option<TaskId>,
    pub(crate) entity: Option<ClaimedEntity>,
    pub(crate) title: Option<String>,
    pub(crate) progress: ClaimProgress,
    /// The claims that have not ended and that hold all or a part of its entity in the claimant's plan.
    pub(crate) rivals: BTreeSet<Id>,
    /// What can be seen of the work of each claim that this one may take over.
    pub(crate) left_behind: BTreeMap<Id, (Option<GitHead>, Evidence)>,
    /// The claimant's own live claim, whose worktree is gone.
    pub(crate) resumes: Option<Id>,
    /// Whether its task was done, and has been reverted.
    pub(crate) is_redone: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Ending {
    pub(crate) id: Id,
    pub(crate) status: ClaimStatus,
    pub(crate) update: ClaimUpdate,
    pub(crate) evidence: Evidence,
    pub(crate) finish: Option<Finish>,
    pub(crate) waits_for: Option<Wait>,
    pub(crate) changes: Option<Vec<FileChange>>,
    pub(crate) to_archive: Vec<Subject>,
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
                says_done: false,
                git,
                note: None,
                about: claim.subjects(),
            },
            evidence,
            finish: None,
            waits_for: None,
            changes: None,
            to_archive: Vec::new(),
        }
    }
}

impl Claims {
    /// Newest first.
    pub(crate) fn live(&self, now: Timestamp) -> impl Iterator<Item = &Claim> {
        self.open.iter().rev().filter(move |claim| claim.is_live(now))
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
        self.histories.evolve(event);
        match event {
            Event::ClaimMade(claim) => {
                self.displace_by(claim);
                self.open.push((**claim).clone());
            }
            Event::ClaimUpdated { id, update } if update.git.is_some() => drop(self.displaced.remove(id)),
            Event::ClaimEnded { id, finish, .. } => {
                self.displaced.remove(id);
                for claim in self.open.extract_if(.., |claim| claim.id == *id) {
                    finish.iter().for_each(|finish| self.histories.finish_item(&claim, finish));
                }
            }
            _ => {}
        }
    }

    /// What happens in a worktree after it has gone on to other work is not the earlier claim's.
    fn displace_by(&mut self, new: &Claim) {
        for claim in self.open.iter().filter(|it| it.is_from(&new.project_root, new.progress.machine.as_deref())) {
            let has_lapsed = claim.expires_at <= new.claimed_at;
            let left = match claim.progress.git_branch == new.progress.git_branch {
                true if has_lapsed => Displaced::At(new.progress.start_commit.clone()),
                false if has_lapsed || claim.agent != new.agent => Displaced::OnItsBranch,
                _ => continue,
            };
            self.displaced.entry(claim.id.clone()).or_insert(left);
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
        if let Some(Task { id, status, .. }) = task.filter(|task| !task.is_open() && !new.is_redone) {
            let next_step = format!("choose another, or run `project-state task reopen {id}`");
            return Err(Error::new(Code::TaskClosed, format!("the task `{id}` is {status}"), next_step));
        }
        let scope = new.scope.clone().or(new.copied_scope.clone()).or(task.map(|task| task.text.to_string()));
        let scope = scope.or(new.entity.as_ref().map(|entity| entity.uri.to_string()));
        let scope = scope
            .ok_or_else(|| invalid("scope", "it is required without a task or a URI", "say what you are doing"))?;

        let mut events = task.map(|task| self.tasks.mark(&task.id, TaskStatus::Open)).transpose()?.unwrap_or_default();
        let is_rival = |it: &&Claim| new.rivals.contains(&it.id) || task.is_some() && it.task_id == new.task_id;
        for rival in self.claims.open.iter().filter(is_rival) {
            if rival.is_live(new.now) && new.resumes.as_ref() != Some(&rival.id) {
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

    pub(super) fn fail_check(&self, id: &Id, check: &FailedCheck) -> Result<Vec<Event>> {
        self.claims.get(id).map(|_| vec![Event::CheckFailed { id: id.clone(), check: check.clone() }])
    }

    pub(super) fn release(&self, release: &Release) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        let subject = release.subjects.first().ok_or_else(|| Error::internal("a release of nothing"))?;
        if let Subject::Task { task_id } = subject
            && release.reopens.is_some()
        {
            events.extend(self.tasks.mark(task_id, TaskStatus::Open)?);
        }
        events.push(Event::TaskReleased { id: Attempt::key(subject.name()), release: release.clone().into() });
        Ok(events)
    }

    /// Nothing is recorded for work that has been sent back, reopened or done again meanwhile.
    pub(super) fn record_landing(&self, claim: &Id, landing: &Landing) -> Result<Vec<Event>> {
        // A stall says nothing of the work, so it takes the place of no other word.
        let is_stall = |landing: &Landing| matches!(landing, Landing::Stalled { .. });
        let gives_way = |last: &Landing| last != landing && (is_stall(last) || !is_stall(landing));
        let finishes = self.claims.histories.standing();
        let finishes =
            Vec::from_iter(finishes.filter(|it| it.claim == *claim && it.landing.as_ref().is_none_or(gives_way)));
        let mut events = Vec::new();
        for finish in &finishes {
            if let (Subject::Task { task_id }, Landing::SentBack(_)) = (&finish.subject, landing) {
                events.extend(self.tasks.mark(task_id, TaskStatus::Open)?);
            }
        }
        events.extend(finishes.first().map(|_| Event::LandingRecorded { id: claim.clone(), landing: landing.clone() }));
        Ok(events)
    }

    /// A person's word on a task settles whatever it waited for.
    pub(super) fn mark_task(&self, id: &TaskId, status: TaskStatus) -> Result<Vec<Event>> {
        let subject = Subject::Task { task_id: id.clone() };
        let has_history = self.claims.histories.all.iter().any(|history| history.subject == subject);
        let archived = has_history.then(|| Event::FinishesArchived { uris: Vec::new(), subjects: vec![subject] });
        Ok(self.tasks.mark(id, status)?.into_iter().chain(archived).collect())
    }

    pub(super) fn end_claim(&self, ending: &Ending) -> Result<Vec<Event>> {
        let Ending { id, status, update, evidence, finish, waits_for, changes, to_archive } = ending.clone();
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
        if !to_archive.is_empty() {
            events.push(Event::FinishesArchived { uris: Vec::new(), subjects: to_archive });
        }
        let id = Attempt::key_of(&claim);
        let attempt = Box::new(Attempt { claim, ended_at, evidence, finish, waits_for });
        events.push(Event::AttemptRecorded { id, attempt, changes });
        Ok(events)
    }
}
