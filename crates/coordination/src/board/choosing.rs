//! Which work is free to claim, and why the rest is not.

use std::collections::{BTreeMap, HashSet};

use project_state_base::{Result, Timestamp};
use project_state_projector::model::{Description, Kind, Status};
use project_state_projector::work::{WorkFilter, WorkItem};
use project_state_projector::{Node, View};
use serde::Serialize;

use super::{Board, Checkout, Finishes};
use crate::model::{BranchName, ClaimedEntity, Intent, Task, TaskId};

/// How many entities of one priority are looked at for one whose files are free.
const CANDIDATES: usize = 50;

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

/// The facts that the board does not hold. They are asked for one at a time, since most choices need few.
pub(crate) struct Lookups<'a, 'v> {
    /// The projection; none in a project without ledgers.
    pub(crate) view: &'a dyn Fn() -> Result<Option<&'v View>>,
    /// The same if a task's labels need it, and it can be read.
    pub(crate) view_for_labels: Option<&'v View>,
    /// The finishes that the board had before the ledgers were read.
    pub(crate) finished_before: &'a Finishes,
    /// Whether the last claim on the work with this name was the agent's own, and it said why it could not go on.
    pub(crate) was_handed_over: &'a dyn Fn(&str) -> bool,
    /// Whether a finish that has left the board still stands, as it can in a checkout that is far behind.
    pub(crate) has_archived_finish: &'a dyn Fn(&View, Node<'_>) -> Result<bool>,
    /// Whether a live claim names or has changed any of these files.
    pub(crate) is_anybody_on: &'a dyn Fn(&[String]) -> bool,
}

/// What [`Chooser::choose`] came to.
pub(crate) enum Chosen<'v> {
    Task(TaskId),
    Entity(&'v View, Node<'v>),
    /// With how much work is unavailable for each reason.
    Nothing(BTreeMap<Unavailable, usize>),
}

impl<'a> Chooser<'a> {
    /// The first free task, or else the first free entity. What the agent has handed over comes last, or it would take
    /// and abandon the same work for ever.
    pub(crate) fn choose<'v>(&self, filter: &WorkFilter, lookups: &Lookups<'_, 'v>) -> Result<Chosen<'v>> {
        let (mut counts, mut last_resort) = (BTreeMap::new(), None);
        // Our own tasks are in no epic and have no labels.
        if filter.is_empty() {
            let free = self.free_tasks(lookups.view_for_labels);
            if let Some(task) = free.iter().find(|task| !(lookups.was_handed_over)(&task.id)) {
                return Ok(Chosen::Task(task.id.clone()));
            }
            last_resort = free.first().map(|task| Chosen::Task(task.id.clone()));
            self.count_tasks(lookups.view_for_labels, &mut counts);
        }
        if let Some(view) = self.builds().then(lookups.view).transpose()?.flatten() {
            let passes = filter.over(view)?;
            // Work that was closed since the ledgers were read would look as if it had been opened again.
            let is_just_done = |node: Node<'_>| self.board.claims.finished.has_since(lookups.finished_before, node);
            let free = || self.free_entities(view).filter(|node| passes(*node) && !is_just_done(*node));
            let untried = free().filter(|node| !(lookups.was_handed_over)(node.name));
            if let Some(node) = self.least_contended(view, untried, lookups)? {
                return Ok(Chosen::Entity(view, node));
            }
            last_resort =
                last_resort.or(self.least_contended(view, free(), lookups)?.map(|node| Chosen::Entity(view, node)));
            self.count_entities(view, passes, &mut counts);
        }
        Ok(last_resort.unwrap_or(Chosen::Nothing(counts)))
    }

    /// Whether the ledgers' work counts, since all of that is to be implemented.
    pub(crate) fn builds(&self) -> bool {
        self.intent.is_none_or(|intent| intent == Intent::Implement)
    }

    /// Among the first of `free` and those after it that have its priority, the first whose files nobody is on.
    fn least_contended<'v>(
        &self,
        view: &'v View,
        free: impl Iterator<Item = Node<'v>>,
        lookups: &Lookups<'_, '_>,
    ) -> Result<Option<Node<'v>>> {
        let mut contended: Vec<(Node<'v>, Option<u8>)> = Vec::new();
        for node in free {
            if self.board.claims.finished.has_archive && (lookups.has_archived_finish)(view, node)? {
                continue;
            }
            let entity = view.entity(node)?;
            let differs =
                |(first, priority): &(Node<'_>, _)| *priority != entity.priority || first.assignee != node.assignee;
            if contended.first().is_some_and(differs) || contended.len() == CANDIDATES {
                break;
            }
            let own = Description::of(&entity).files;
            let files = if own.is_empty() && entity.parent.is_some() {
                WorkItem::of(view, node)?.description.files
            } else {
                own
            };
            if files.is_empty() || !(lookups.is_anybody_on)(&files) {
                return Ok(Some(node));
            }
            contended.push((node, entity.priority));
        }
        Ok(contended.first().map(|(node, _)| *node))
    }

    /// The open, unblocked, unclaimed tasks, with the kinds of work that nobody is doing first.
    pub(super) fn free_tasks(&self, projection: Option<&View>) -> Vec<&'a Task> {
        let held_intents: Vec<Intent> = self.board.claims.live(self.now).map(|claim| claim.intent_type).collect();
        let free = self.tasks(projection).into_iter().filter(|(_, obstacle)| obstacle.is_none()).map(|(task, _)| task);
        let mut free = Vec::from_iter(free);
        free.sort_by_key(|task| held_intents.contains(&task.intent()));
        free
    }

    /// The buildable entities that are free, most urgent first; but those assigned to the agent before all others.
    fn free_entities<'v>(&self, view: &'v View) -> impl Iterator<Item = Node<'v>> {
        let (assigned, others): (Vec<_>, Vec<_>) =
            view.buildable().map(|(node, _)| node).partition(|it| it.assignee.is_some());
        assigned.into_iter().chain(others).filter(|node| self.obstacle(view, *node).is_none())
    }

    /// How many tasks are unavailable for each reason.
    fn count_tasks(&self, projection: Option<&View>, counts: &mut BTreeMap<Unavailable, usize>) {
        for obstacle in self.tasks(projection).into_iter().filter_map(|(_, obstacle)| obstacle) {
            *counts.entry(obstacle).or_default() += 1;
        }
    }

    /// The same for the entities that `passes` accepts, once none is free.
    fn count_entities(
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
