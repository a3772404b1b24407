//! Adding tasks, and listing tasks and claims.

use std::collections::HashMap;

use project_state_base::{Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::board::{Board, Command};
use crate::draft::TaskDraft;
use crate::model::{Agent, BranchName, Claim, Event, Task, TaskId, TaskStatus};
use crate::workplace::Workplace;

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

/// Adds a task to those of `branch`.
pub fn add(here: &Workplace<'_>, draft: &TaskDraft, branch: &BranchName) -> Result<Task> {
    match here.store.execute(|_, _| Ok(Command::AddTask { draft: draft.clone(), branch: branch.clone() }))?.1.pop() {
        Some(Event::TaskSaved { task, .. }) => Ok(task),
        _ => Err(Error::internal("no task was added")),
    }
}

/// Gives a task another status.
pub fn mark(here: &Workplace<'_>, id: &TaskId, status: TaskStatus) -> Result<Task> {
    let (board, _) = here.store.execute(|_, _| Ok(Command::MarkTask { id: id.clone(), status }))?;
    board.tasks.get(id).cloned()
}

/// The tasks with that status that work on that branch can take; by default all.
pub fn list(here: &Workplace<'_>, status: Option<TaskStatus>, branch: Option<&BranchName>) -> Result<TaskList> {
    let (board, now) = (here.store.board()?, here.store.now());
    branch.map(|branch| board.require_branch(branch)).transpose()?;
    let tasks = branch.map_or_else(|| board.tasks.all(), |branch| board.tasks_for(branch));
    let wanted = tasks.into_iter().filter(|task| status.is_none_or(|it| it == task.status));
    Ok(TaskList { tasks: task_views(here, &board, wanted, board.claims.live(now)) })
}

pub(super) fn task_views<'a>(
    here: &Workplace<'_>,
    board: &Board,
    tasks: impl Iterator<Item = &'a Task>,
    claims: impl Iterator<Item = &'a Claim>,
) -> Vec<TaskView> {
    let blocks = board.tasks.blocker(here.plan.view_for_labels(board));
    let holders: HashMap<_, _> = claims.filter_map(|claim| Some((claim.task_id.as_ref()?, &claim.agent))).collect();
    let view = |task: &Task| TaskView {
        task: task.clone(),
        blocked: task.is_open() && task.blocked_by.iter().any(|label| blocks(label)),
        claimed_by: holders.get(&task.id).map(|agent| (*agent).clone()),
    };
    tasks.map(view).collect()
}

/// The live claims, or `all` that were ever made.
pub fn list_claims(here: &Workplace<'_>, all: bool) -> Result<ClaimList> {
    let now = here.store.now();
    let claims =
        if all { here.store.all_claims()? } else { here.board_with_warnings()?.claims.live(now).cloned().collect() };
    Ok(ClaimList { claims: claims.iter().map(|claim| claim.as_of(now)).collect() })
}
