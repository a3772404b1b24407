//! Work claims. At most one live claim holds a task or an entity.

use std::collections::{BTreeMap, HashSet};

use project_state_base::{Code, Error, Result, Timestamp};
use project_state_projector::model::{Kind, Status, Uri};
use project_state_projector::{Node, View};
use serde::{Deserialize, Serialize};

use super::{Board, invalid};
use crate::Terms;
use crate::model::{Claim, ClaimStatus, ClaimedEntity, Event, Finish, Id, Intent, Task, TaskId, TaskStatus};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Claims {
    /// Those that have not ended, expired or not; oldest first.
    pub(crate) open: Vec<Claim>,
    /// The entities whose last claim ended `done`.
    finished: BTreeMap<Uri, Finished>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Finished {
    stage_when_claimed: String,
    finish: Finish,
}

#[derive(Debug)]
pub(crate) struct NewClaim {
    pub(crate) id: Id,
    pub(crate) now: Timestamp,
    pub(crate) root: String,
    pub(crate) terms: Terms,
    pub(crate) scope: Option<String>,
    pub(crate) task_id: Option<TaskId>,
    pub(crate) entity: Option<ClaimedEntity>,
}

impl Claims {
    /// Newest first.
    pub(crate) fn live(&self, now: Timestamp) -> impl Iterator<Item = &Claim> {
        self.open.iter().rev().filter(move |claim| claim.is_live(now))
    }

    pub(crate) fn holder_of(&self, entity: &ClaimedEntity, now: Timestamp) -> Option<&Claim> {
        self.live(now).find(|claim| claim.entity.as_ref().is_some_and(|held| held.overlaps(entity)))
    }

    pub(super) fn evolve(&mut self, event: &Event) {
        match event {
            Event::ClaimMade(claim) => {
                claim.entity.iter().flat_map(ClaimedEntity::names).for_each(|name| drop(self.finished.remove(name)));
                self.open.push((**claim).clone());
            }
            Event::ClaimRenewed { .. } => self.open.iter_mut().for_each(|claim| claim.evolve(event)),
            Event::ClaimEnded { id, finish, .. } => {
                let entities = self.open.extract_if(.., |claim| claim.id == *id).filter_map(|claim| claim.entity);
                for ClaimedEntity { uri, stage, .. } in entities {
                    self.finished
                        .extend(finish.clone().map(|finish| (uri, Finished { stage_when_claimed: stage, finish })));
                }
            }
            _ => {}
        }
    }

    /// Whether the work on `entity` or its component was declared done, at the stage that it still
    /// has. Another checkout may not have the finisher's ledger yet, so there the earlier stage
    /// counts too. `root` is this checkout, where a path tells checkouts apart.
    pub(crate) fn is_finished(&self, view: &View, entity: Node<'_>, root: Option<&str>) -> bool {
        entity.parent().into_iter().chain([entity]).map(|each| ClaimedEntity::of(view, each)).any(|each| {
            each.names().filter_map(|name| self.finished.get(name)).any(|Finished { stage_when_claimed, finish }| {
                each.stage == finish.stage || each.stage == *stage_when_claimed && root != Some(&finish.project_root)
            })
        })
    }

    fn get(&self, id: &Id) -> Result<&Claim> {
        let ended = || Error::new(Code::ClaimEnded, format!("claim {} has ended", id.short()), "make a new claim");
        self.open.iter().find(|claim| claim.id == *id).ok_or_else(ended)
    }
}

impl Board {
    /// The first open, unblocked, unclaimed task, preferring a kind of work that nobody is doing.
    pub(crate) fn next_task(&self, terms: &Terms, projection: Option<&View>, now: Timestamp) -> Option<&Task> {
        let held_tasks: HashSet<&TaskId> = self.claims.live(now).filter_map(|claim| claim.task_id.as_ref()).collect();
        let held_intents: Vec<Intent> = self.claims.live(now).map(|claim| claim.intent_type).collect();
        let blocks = self.tasks.blocker(projection);
        let is_free = |task: &&Task| {
            task.is_open()
                && !held_tasks.contains(&task.id)
                && terms.intent.is_none_or(|intent| intent == task.intent())
                && !task.blocked_by.iter().any(|label| blocks(label))
        };
        let free = self.tasks_for(&terms.branch).into_iter().filter(is_free);
        free.min_by_key(|task| held_intents.contains(&task.intent()))
    }

    /// The first buildable entity that nobody else holds, has finished, is reviewing or is assigned.
    /// One that is assigned to `agent` comes before all others.
    pub(crate) fn next_entity<'a>(
        &self,
        projection: &'a View,
        agent: &str,
        root: Option<&str>,
        now: Timestamp,
    ) -> Option<Node<'a>> {
        let buildable = || projection.buildable().map(|(node, _)| node);
        let own = buildable().filter(|it| it.assignee.is_some_and(|name| name.eq_ignore_ascii_case(agent)));
        let unassigned = buildable().filter(|it| it.assignee.is_none());
        // A tracker's "in progress" means that someone is on it; a ledger's WIP only that it was begun.
        let is_taken =
            |it: &Node<'_>| it.status == Status::InReview || it.kind == Kind::Task && it.status == Status::Wip;
        own.chain(unassigned).filter(|entity| !is_taken(entity)).find(|&entity| {
            self.claims.holder_of(&ClaimedEntity::of(projection, entity), now).is_none()
                && !self.claims.is_finished(projection, entity, root)
        })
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
        for rival in &self.claims.open {
            let same_task =
                rival.task_id.as_ref().filter(|id| new.task_id.as_ref() == Some(id)).map(ToString::to_string);
            let same_entity =
                rival.entity.as_ref().filter(|held| new.entity.as_ref().is_some_and(|it| it.overlaps(held)));
            let Some(work) = same_task.or(same_entity.map(|held| held.uri.to_string())) else { continue };
            if rival.is_live(new.now) {
                let Claim { agent, expires_at, id, .. } = rival;
                let message = format!("`{work}` is held by {agent} until {expires_at} (claim {})", id.short());
                return Err(Error::new(
                    Code::AlreadyClaimed,
                    message,
                    "take other work with `project-state claim next`",
                ));
            }
            events.push(Event::ClaimEnded { id: rival.id.clone(), status: ClaimStatus::TakenOver, finish: None });
        }
        events.push(Event::ClaimMade(Box::new(Claim {
            id: new.id.clone(),
            agent: new.terms.agent.clone(),
            scope,
            intent_type: new.terms.intent.or(task.map(Task::intent)).unwrap_or(Intent::Implement),
            branch_name: new.terms.branch.clone(),
            task_id: new.task_id.clone(),
            entity: new.entity.clone(),
            project_root: new.root.clone(),
            base_commit_id: self.main_head().map(|head| head.id.clone()),
            status: ClaimStatus::Active,
            claimed_at: new.now,
            expires_at: new.terms.ttl.after(new.now),
        })));
        Ok(events)
    }

    pub(super) fn renew(&self, id: &Id, expires_at: Timestamp) -> Result<Vec<Event>> {
        self.claims.get(id).map(|_| vec![Event::ClaimRenewed { id: id.clone(), expires_at }])
    }

    pub(super) fn end_claim(&self, id: &Id, status: ClaimStatus, finish: Option<Finish>) -> Result<Vec<Event>> {
        let mut events = vec![Event::ClaimEnded { id: id.clone(), status, finish }];
        let task = self.claims.get(id)?.task_id.as_ref().map(|task| self.tasks.get(task)).transpose()?;
        // A task that someone dropped meanwhile stays dropped.
        if let Some(task) = task.filter(|task| status == ClaimStatus::Done && task.is_open()) {
            events.extend(self.tasks.mark(&task.id, TaskStatus::Done)?);
        }
        Ok(events)
    }
}
