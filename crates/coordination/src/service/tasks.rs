//! Adding tasks, and listing tasks and claims.

use std::collections::HashMap;

use project_state_base::{Error, Result};
use project_state_projector::View;
use schemars::JsonSchema;
use serde::Serialize;

use super::Session;
use crate::board::{Board, Command};
use crate::draft::TaskDraft;
use crate::model::{Agent, BranchName, Claim, Event, Task, TaskStatus};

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

    pub(super) fn list_claims(&self, all: bool) -> Result<ClaimList> {
        let now = self.store.now();
        let claims = if all {
            self.store.all_claims()?
        } else {
            self.board_with_warnings()?.claims.live(now).cloned().collect()
        };
        Ok(ClaimList { claims: claims.iter().map(|claim| claim.as_of(now)).collect() })
    }

    /// The projection, if any open task waits for an entity.
    pub(super) fn projection_for_labels(&self, board: &Board) -> Option<&View> {
        board.tasks.wait_for_an_entity().then(|| self.projection()).flatten()
    }
}
