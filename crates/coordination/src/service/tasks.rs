//! Adding tasks, and listing tasks and claims.

use project_state_base::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::idleness::TaskState;
use super::needs_you::has_yet_to_land;
use crate::board::{Board, Command, Life, Lives, Piece};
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
    /// Where it is in its life. One whose work was reverted is `open` here, though its `status` is `done`.
    pub state: TaskState,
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

/// Adds a task to those of `branch`. It records the task that its author holds in this worktree.
pub fn add(here: &Workplace<'_>, draft: &TaskDraft, branch: &BranchName, agent: Option<&Agent>) -> Result<Task> {
    let add = |board: &Board, now| {
        let speaker = here.speaker(agent, board)?;
        let own = board.claims.live_in(&here.worktree.root, here.worktree.machine.as_deref(), now).into_iter();
        let discovered_from = own.filter(|it| Some(&it.agent) == speaker.as_ref()).flat_map(Claim::subjects).next();
        Ok(Command::AddTask { draft: draft.clone(), branch: branch.clone(), discovered_from })
    };
    match here.store.execute(add)?.1.pop() {
        Some(Event::TaskSaved { task, .. }) => Ok(task),
        _ => Err(Error::internal("no task was added")),
    }
}

/// Gives a task another status. That settles all that it waited for, except that done work stays in the queue.
pub fn mark(here: &Workplace<'_>, id: &TaskId, status: TaskStatus) -> Result<Task> {
    if status == TaskStatus::Done {
        let board = here.store.board()?;
        let task = board.tasks.get(id)?;
        if let Life::Done(finish) = here.lives(&board).of(Piece::Task(task))
            && has_yet_to_land(here, Piece::Task(task), finish)
        {
            here.notices.add(Code::Adjusted, format!("`{id}` is done already, and its work has yet to land"));
            return Ok(task.clone());
        }
    }
    let (board, _) = here.store.execute(|_, _| Ok(Command::MarkTask { id: id.clone(), status }))?;
    board.tasks.get(id).cloned()
}

/// The tasks with that status that work on that branch can take; by default all.
pub fn list(here: &Workplace<'_>, status: Option<TaskStatus>, branch: Option<&BranchName>) -> Result<TaskList> {
    let board = here.store.board()?;
    branch.map(|branch| board.require_branch(branch)).transpose()?;
    let tasks = branch.map_or_else(|| board.tasks.all(), |branch| board.tasks_for(branch));
    let wanted = tasks.into_iter().filter(|task| status.is_none_or(|it| it == task.status));
    Ok(TaskList { tasks: task_views(&here.lives(&board), wanted) })
}

pub(super) fn task_views<'a>(lives: &Lives<'a>, tasks: impl Iterator<Item = &'a Task>) -> Vec<TaskView> {
    let view = |task: &'a Task| {
        let life = lives.of(Piece::Task(task));
        TaskView {
            task: task.clone(),
            state: TaskState::of(life),
            blocked: task.is_open() && task.blocked_by.iter().any(|label| lives.obstacle_in(label).is_some()),
            claimed_by: if let Life::Claimed(claim) = life { Some(claim.agent.clone()) } else { None },
        }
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
