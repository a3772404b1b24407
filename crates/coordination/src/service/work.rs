//! Tasks and claims.

use std::collections::HashMap;

use project_state_base::{Code, Error, Result, Timestamp};
use project_state_projector::View;
use project_state_projector::query::{Answer, FocusRequest, Query};
use schemars::JsonSchema;
use serde::Serialize;

use super::{ClaimRequest, Session, Terms};
use crate::TaskDraft;
use crate::board::{Board, Command, NewClaim};
use crate::model::{
    Agent, BranchName, Claim, ClaimStatus, ClaimedEntity, Event, Finish, Id, IdPrefix, Intent, Task, TaskId,
    TaskStatus, Ttl,
};

/// Tasks, in the order in which they were added.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TaskList {
    /// The tasks.
    pub tasks: Vec<TaskView>,
}

/// A task, and whether it can be taken.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TaskView {
    /// The task.
    #[serde(flatten)]
    pub task: Task,
    /// Whether it is open and a label of `blocked_by` is not met.
    pub blocked: bool,
    /// Who holds a live claim on it.
    pub claimed_by: Option<Agent>,
}

/// A new claim, with what is needed to start on it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Claimed {
    /// The claim.
    #[serde(flatten)]
    pub claim: Claim,
    /// Its task.
    pub task: Option<Task>,
    /// The reply of `query focus_pack`, if `claim next` chose an entity.
    pub focus_pack: Option<Answer>,
}

/// Claims, newest first.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ClaimList {
    /// The claims.
    pub claims: Vec<Claim>,
}

impl Session<'_> {
    pub(super) fn add_task(&self, draft: &TaskDraft, branch: &BranchName) -> Result<Task> {
        match self.execute(|_, _| Ok(Command::AddTask { draft: draft.clone(), branch: branch.clone() }))?.1.pop() {
            Some(Event::TaskSaved { task, .. }) => Ok(task),
            _ => Err(Error::internal("no task was added")),
        }
    }

    pub(super) fn list_tasks(&self, status: Option<TaskStatus>, branch: Option<&BranchName>) -> Result<TaskList> {
        let (board, now) = (self.store.board()?, self.store.now());
        branch.map(|branch| board.require_branch(branch)).transpose()?;
        let tasks = branch.map_or_else(|| board.tasks.all(), |branch| board.tasks_for(branch));
        let wanted = tasks.into_iter().filter(|task| status.is_none_or(|it| it == task.status));
        Ok(TaskList { tasks: self.task_views(&board, wanted, board.claims.live(now)) })
    }

    pub(super) fn task_views<'a>(
        &self,
        board: &Board,
        tasks: impl Iterator<Item = &'a Task>,
        claims: impl Iterator<Item = &'a Claim>,
    ) -> Vec<TaskView> {
        let blocks = board.tasks.blocker(self.projection_for_labels(board));
        let holders: HashMap<_, _> = claims.filter_map(|claim| Some((claim.task_id.as_ref()?, &claim.agent))).collect();
        let view = |task: &Task| TaskView {
            task: task.clone(),
            blocked: task.is_open() && task.blocked_by.iter().any(|label| blocks(label)),
            claimed_by: holders.get(&task.id).map(|agent| (*agent).clone()),
        };
        tasks.map(view).collect()
    }

    pub(super) fn create_claim(&self, ClaimRequest { terms, scope, task_id, uri }: &ClaimRequest) -> Result<Claimed> {
        let entity = |name: &String| {
            let message = format!("`{name}` is unknown, since this project has no ledgers");
            let no_ledgers = || Error::new(Code::UriNotFound, message, "claim a task with --task-id instead");
            let view = self.service.surroundings.projection()?.ok_or_else(no_ledgers)?;
            view.find(name).map(|entity| ClaimedEntity::of(view, entity))
        };
        let entity = uri.as_ref().map(entity).transpose()?;
        self.claim(terms, |_, _| Ok((task_id.clone(), entity.clone(), scope.as_deref().map(String::from))))
    }

    /// Choosing and claiming are one decision: whoever loses a race chooses again.
    pub(super) fn claim_next(&self, terms: &Terms) -> Result<Claimed> {
        let mut claimed = self.claim(terms, |board, now| {
            if let Some(task) = board.next_task(terms, self.projection_for_labels(board), now) {
                return Ok((Some(task.id.clone()), None, None));
            }
            let builds = terms.intent.is_none_or(|intent| intent == Intent::Implement);
            // Ledgers that cannot be read must not pass for work that is all done.
            let projection = if builds { self.service.surroundings.projection()? } else { None };
            let entity = projection
                .and_then(|view| Some((view, board.next_entity(view, &terms.agent, self.checkout().as_deref(), now)?)));
            let (view, entity) = entity.ok_or_else(|| {
                if let Some(problem) = self.service.surroundings.ledger_problems().pop().filter(|_| builds) {
                    return Error::new(
                        Code::NothingToClaim,
                        format!("no work is free to claim; {problem}"),
                        problem.next_step,
                    );
                }
                let (message, next_step) = match terms.intent {
                    Some(intent) => (format!("no `{intent}` work is free to claim"), "ask again without an intent"),
                    None => (
                        "nothing is left to claim: all work is done, blocked, in review, assigned or held by someone"
                            .into(),
                        "see `project-state state`",
                    ),
                };
                Error::new(Code::NothingToClaim, message, next_step)
            })?;
            Ok((None, Some(ClaimedEntity::of(view, entity)), view.entity(entity)?.purpose()))
        })?;
        if let Some(entity) = &claimed.claim.entity
            && let Some(view) = self.projection()
        {
            let pack = Query::FocusPack(FocusRequest::of(entity.uri.as_str())).answer(view);
            claimed.focus_pack = self.tolerate(pack.map(Some));
        }
        Ok(claimed)
    }

    pub(super) fn renew_claim(&self, id: &IdPrefix, ttl: Ttl) -> Result<Claim> {
        self.change_claim(id, |claim, now| Command::Renew { id: claim.id, expires_at: ttl.after(now) })
    }

    pub(super) fn end_claim(&self, id: &IdPrefix, status: ClaimStatus) -> Result<Claim> {
        let finish = |claimed: ClaimedEntity| {
            let now =
                self.projection().and_then(|view| Some(ClaimedEntity::of(view, view.node(claimed.uri.as_str())?)));
            Finish { stage: now.unwrap_or(claimed).stage, project_root: self.root() }
        };
        self.change_claim(id, |claim, _| {
            let finish = claim.entity.filter(|_| status == ClaimStatus::Done).map(finish);
            Command::EndClaim { id: claim.id, status, finish }
        })
    }

    pub(super) fn list_claims(&self, all: bool) -> Result<ClaimList> {
        let now = self.store.now();
        let claims =
            if all { self.store.all_claims()? } else { self.store.board()?.claims.live(now).cloned().collect() };
        Ok(ClaimList { claims: claims.iter().map(|claim| claim.as_of(now)).collect() })
    }

    /// `choose` gives the task, the entity and the scope.
    fn claim(
        &self,
        terms: &Terms,
        choose: impl Fn(&Board, Timestamp) -> Result<(Option<TaskId>, Option<ClaimedEntity>, Option<String>)>,
    ) -> Result<Claimed> {
        let (board, mut events) = self.execute(|board, now| {
            let (task_id, entity, scope) = choose(board, now)?;
            let id = Id::from_hash(self.store.unused_hash()?);
            // Choosing may have meant a rebuild, which the claim's time should not pay for.
            let now = self.store.now();
            Ok(Command::Claim(Box::new(NewClaim {
                id,
                now,
                root: self.root(),
                terms: terms.clone(),
                scope,
                task_id,
                entity,
            })))
        })?;
        let Some(Event::ClaimMade(claim)) = events.pop() else { return Err(Error::internal("no claim was made")) };
        let task = claim.task_id.as_ref().map(|id| board.tasks.get(id).cloned()).transpose()?;
        Ok(Claimed { claim: *claim, task, focus_pack: None })
    }

    fn change_claim(&self, id: &IdPrefix, command: impl Fn(Claim, Timestamp) -> Command) -> Result<Claim> {
        // Nothing is read after a write, so that a database that is lost then cannot hide it.
        let mut claim = self.store.claim(id)?;
        let (board, events) = match self.execute(|_, now| Ok(command(claim.clone(), now))) {
            Err(error) if error.code == Code::ClaimEnded => {
                let status = self.store.claim(id)?.status.as_str().replace('_', " ");
                return Err(Error { message: format!("{error}: it is {status}"), ..error });
            }
            changed => changed?,
        };
        events.iter().for_each(|event| claim.evolve(event));
        let task = claim.task_id.as_ref().and_then(|id| board.tasks.get(id).ok());
        if let Some(Task { id, .. }) = task.filter(|task| task.status == TaskStatus::Dropped) {
            self.service.surroundings.warn(Code::Adjusted, format!("`{id}` was dropped meanwhile, and stays so"));
        }
        Ok(claim)
    }

    /// The projection, if any open task waits for an entity.
    fn projection_for_labels(&self, board: &Board) -> Option<&View> {
        let mut labels = board.tasks.all().into_iter().filter(|task| task.is_open()).flat_map(|task| &task.blocked_by);
        labels.any(|label| label.contains("://")).then(|| self.projection()).flatten()
    }
}
