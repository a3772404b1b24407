//! Which work is free to claim, and why the rest is not.

use std::collections::{BTreeMap, HashSet};

use project_state_base::Timestamp;
use project_state_projector::model::{Kind, Status};
use project_state_projector::{Node, View};
use serde::Serialize;

use super::{Board, Checkout};
use crate::model::{BranchName, ClaimedEntity, Intent, Task, TaskId};

/// Why a piece of work is not given out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unavailable {
    Held,
    DoneButOpen,
    Begun,
    Assigned,
    Blocked,
    Withheld,
    OtherIntent,
    Finished,
}

impl Unavailable {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Held => "held by a claim",
            Self::DoneButOpen => "done but still open",
            Self::Begun => "in progress or in review",
            Self::Assigned => "assigned to somebody else",
            Self::Blocked => "blocked",
            Self::Withheld => "not offered by their tracker",
            Self::OtherIntent => "of another intent",
            Self::Finished => "finished",
        }
    }
}

/// One agent's view of the work, at one time.
pub(crate) struct Chooser<'a> {
    pub(crate) board: &'a Board,
    pub(crate) agent: &'a str,
    pub(crate) intent: Option<Intent>,
    pub(crate) branch: &'a BranchName,
    pub(crate) checkout: &'a Checkout,
    pub(crate) now: Timestamp,
}

impl<'a> Chooser<'a> {
    /// The open, unblocked, unclaimed tasks, with the kinds of work that nobody is doing first.
    pub(crate) fn free_tasks(&self, projection: Option<&View>) -> Vec<&'a Task> {
        let held_intents: Vec<Intent> = self.board.claims.live(self.now).map(|claim| claim.intent_type).collect();
        let free = self.tasks(projection).into_iter().filter(|(_, obstacle)| obstacle.is_none()).map(|(task, _)| task);
        let mut free = Vec::from_iter(free);
        free.sort_by_key(|task| held_intents.contains(&task.intent()));
        free
    }

    /// The buildable entities that are free, most urgent first; but those assigned to the agent before all others.
    pub(crate) fn free_entities<'v>(&self, view: &'v View) -> impl Iterator<Item = Node<'v>> {
        let (assigned, others): (Vec<_>, Vec<_>) =
            view.buildable().map(|(node, _)| node).partition(|it| it.assignee.is_some());
        assigned.into_iter().chain(others).filter(|node| self.obstacle(view, *node).is_none())
    }

    /// How many tasks are unavailable for each reason.
    pub(crate) fn count_tasks(&self, projection: Option<&View>, counts: &mut BTreeMap<Unavailable, usize>) {
        for obstacle in self.tasks(projection).into_iter().filter_map(|(_, obstacle)| obstacle) {
            *counts.entry(obstacle).or_default() += 1;
        }
    }

    /// The same for the entities that `passes` accepts, once none is free.
    pub(crate) fn count_entities(
        &self,
        view: &View,
        passes: impl Fn(Node<'_>) -> bool,
        counts: &mut BTreeMap<Unavailable, usize>,
    ) {
        let buildable: HashSet<&str> = view.buildable().map(|(node, _)| node.name).collect();
        for node in view.nodes().filter(|node| node.is_work && passes(*node)) {
            let obstacle = match () {
                _ if node.is_finished() => Unavailable::Finished,
                // What seems free here was passed over for a finish that has left the board.
                _ if buildable.contains(node.name) => self.obstacle(view, node).unwrap_or(Unavailable::DoneButOpen),
                _ if node.withheld.is_some() => Unavailable::Withheld,
                _ => Unavailable::Blocked,
            };
            *counts.entry(obstacle).or_default() += 1;
        }
    }

    fn tasks(&self, projection: Option<&View>) -> Vec<(&'a Task, Option<Unavailable>)> {
        let held: HashSet<&TaskId> = self.board.claims.live(self.now).filter_map(|it| it.task_id.as_ref()).collect();
        let blocks = self.board.tasks.blocker(projection);
        let obstacle = |task: &Task| match () {
            _ if !task.is_open() => Some(Unavailable::Finished),
            _ if held.contains(&task.id) => Some(Unavailable::Held),
            _ if self.intent.is_some_and(|intent| intent != task.intent()) => Some(Unavailable::OtherIntent),
            _ => task.blocked_by.iter().any(|label| blocks(label)).then_some(Unavailable::Blocked),
        };
        self.board.tasks_for(self.branch).into_iter().map(|task| (task, obstacle(task))).collect()
    }

    /// What keeps a buildable entity from this agent.
    pub(crate) fn obstacle(&self, view: &View, node: Node<'_>) -> Option<Unavailable> {
        let claims = &self.board.claims;
        // A tracker's "in progress" means that someone is on it; a ledger's WIP only that it was begun.
        // A parent whose subtasks were handed out here has only to be closed, and nobody is on that.
        let is_in_progress =
            node.kind == Kind::Task && node.status == Status::Wip && !claims.finished.has_child_of(node);
        match () {
            _ if claims.holder_of(&ClaimedEntity::of(view, node), self.now).is_some() => Some(Unavailable::Held),
            _ if claims.finished.covers(view, node, self.checkout) => Some(Unavailable::DoneButOpen),
            _ if node.status == Status::InReview || is_in_progress => Some(Unavailable::Begun),
            _ => node.assignee.filter(|name| !name.eq_ignore_ascii_case(self.agent)).map(|_| Unavailable::Assigned),
        }
    }
}
