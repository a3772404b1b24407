//! Which of the free work an agent gets.

use std::cmp::Reverse;
use std::collections::HashMap;

use project_state_base::{Result, vocabulary};
use project_state_projector::model::Description;
use project_state_projector::work::{Step, WorkFilter, WorkItem};
use project_state_projector::{Node, View};

use super::histories::Finished;
use super::identity::plan_of;
use super::life::{Life, Lives, Piece};
use crate::model::{BranchName, Intent, Task};

/// How many entities of one priority are looked at for one whose files are free.
const CANDIDATES: usize = 50;

vocabulary! {
    /// How much of a plan of boxes one claim takes.
    Unit { Item = "item", Group = "group" }
}

/// Who asks for work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// An agent, for itself. It would rather share a file with another than have nothing to do.
    ByHand,
    /// `run`, for one of its agents. The longest chain goes first, and work on a file waits until other work on it has landed.
    Supervised {
        /// Whether the store's tasks count whatever the filter is. Those found in work that passes it always do.
        takes_all_tasks: bool,
    },
}

/// One agent's request for work.
pub(crate) struct Chooser<'r, 'a> {
    pub(crate) lives: &'r Lives<'a>,
    pub(crate) agent: &'r str,
    pub(crate) intent: Option<Intent>,
    pub(crate) branch: &'r BranchName,
    pub(crate) filter: &'r WorkFilter,
    pub(crate) unit: Unit,
    pub(crate) manner: Manner,
}

/// What only choosing needs to know. It is asked for one task at a time, since most choices need little.
pub(crate) struct Lookups<'a> {
    /// It fails for ledgers that cannot be read, which must not pass for work that is all done.
    pub(crate) has_plan: &'a dyn Fn() -> Result<bool>,
    /// Whether the last claim on the work with this name was the agent's own, and it said why it could not go on.
    pub(crate) was_handed_over: &'a dyn Fn(&str) -> bool,
    /// The finish of an item that has left the board.
    pub(crate) archived_finish: &'a dyn Fn(Node<'_>) -> Result<Option<Finished>>,
    /// Whether a live claim names or has changed any of these files.
    pub(crate) is_anybody_on: &'a dyn Fn(&[String]) -> bool,
}

impl<'a> Chooser<'_, 'a> {
    /// The first free task, or else the first free item. What the agent has handed over comes last, or it would take
    /// and abandon the same work again and again.
    pub(crate) fn choose(&self, lookups: &Lookups<'_>) -> Result<Option<Piece<'a>>> {
        let is_untried = |piece| self.lives.histories_of(piece).is_empty() || !(lookups.was_handed_over)(piece.name());
        let tasks = Vec::from_iter(self.free_tasks().into_iter().map(Piece::Task));
        if let Some(task) = tasks.iter().find(|task| is_untried(**task)) {
            return Ok(Some(*task));
        }
        let plan = if self.builds() && (lookups.has_plan)()? { self.lives.facts.plan() } else { None };
        let Some(view) = plan.map(|plan| &plan.view) else { return Ok(tasks.first().copied()) };
        let passes = self.filter.over(view)?;
        // What is assigned to the agent comes before all else.
        let (assigned, mut others): (Vec<Node<'a>>, Vec<_>) =
            self.lives.ready().iter().partition(|it| it.assignee.is_some());
        if self.manner != Manner::ByHand {
            put_long_chains_first(view, &mut others)?;
        }
        let free =
            || assigned.iter().chain(&others).copied().filter(|it| passes(*it) && self.is_free(Piece::Item(*it)));
        match self.least_contended(view, free().filter(|node| is_untried(Piece::Item(*node))), lookups)? {
            None if tasks.is_empty() => self.least_contended(view, free(), lookups),
            chosen => Ok(chosen.or(tasks.first().copied())),
        }
    }

    /// Whether the ledgers' work counts, since all of that is to be implemented.
    pub(crate) fn builds(&self) -> bool {
        self.intent.is_none_or(|intent| intent == Intent::Implement)
    }

    /// The store's tasks that the request is about. They are in no epic and have no labels.
    pub(crate) fn tasks(&self) -> Vec<&'a Task> {
        let mut tasks = self.lives.board.tasks_for(self.branch);
        match self.manner {
            _ if self.filter.is_empty() => {}
            Manner::Supervised { takes_all_tasks: true } => {}
            Manner::Supervised { .. } => {
                let passes = self.lives.facts.plan().and_then(|plan| self.filter.over(&plan.view).ok());
                let is_in_scope = |origin: &String| matches!(self.lives.labelled(origin).zip(passes.as_ref()), Some((Piece::Item(node), passes)) if passes(node));
                tasks.retain(|task| task.discovered_from.as_ref().is_some_and(is_in_scope));
            }
            Manner::ByHand => tasks.clear(),
        }
        tasks
    }

    pub(crate) fn is_free(&self, piece: Piece<'a>) -> bool {
        match self.lives.of(piece) {
            Life::Assigned(name) => name.eq_ignore_ascii_case(self.agent),
            life => matches!(life, Life::Free),
        }
    }

    /// With the kinds of work that nobody is doing first.
    pub(super) fn free_tasks(&self) -> Vec<&'a Task> {
        let held_intents = Vec::from_iter(self.lives.board.claims.live(self.lives.now).map(|claim| claim.intent_type));
        let mut free = self.tasks();
        free.retain(|task| self.intent.is_none_or(|it| it == task.intent()) && self.is_free(Piece::Task(task)));
        free.sort_by_key(|task| held_intents.contains(&task.intent()));
        free
    }

    /// Whether more than one box of `group` is due, and nothing has become of any of its boxes alone.
    fn can_take_whole(&self, view: &'a View, group: Node<'a>) -> Result<bool> {
        let (steps, passes) = (Step::all(view, group)?, self.filter.over(view)?);
        let is_untouched = |step: &Step| {
            view.node(step.item.uri.as_str()).is_some_and(|node| {
                (passes(node) || !step.is_due)
                    && matches!(
                        self.lives.of(Piece::Item(node)),
                        Life::Free | Life::Blocked | Life::Withheld | Life::ForPerson
                    )
            })
        };
        let is_worth_it = steps.iter().filter(|step| step.is_due).count() + usize::from(group.is_work) > 1;
        Ok(is_worth_it && steps.iter().all(is_untouched))
    }

    /// Among the first of `free` and those after it that have its priority, the first whose files nobody is on.
    fn least_contended(
        &self,
        view: &'a View,
        free: impl Iterator<Item = Node<'a>>,
        lookups: &Lookups<'_>,
    ) -> Result<Option<Piece<'a>>> {
        let mut contended: Vec<(Node<'a>, Option<u8>)> = Vec::new();
        for node in free {
            let may_be_archived =
                self.lives.board.claims.histories.has_archive && self.lives.histories_of(Piece::Item(node)).is_empty();
            if may_be_archived && (lookups.archived_finish)(node)?.is_some_and(|it| self.lives.is_covered_by(node, &it))
            {
                continue;
            }
            let entity = view.entity(node)?;
            let differs =
                |(first, priority): &(Node<'_>, _)| *priority != entity.priority || first.assignee != node.assignee;
            if contended.first().is_some_and(differs) || contended.len() == CANDIDATES {
                break;
            }
            let own = Description::of(&entity);
            let group = own.unit.and_then(|uri| view.node(&uri)).filter(|_| self.unit == Unit::Group);
            let group = group
                .map(|group| self.can_take_whole(view, group).map(|can| can.then_some(group)))
                .transpose()?
                .flatten();
            let node = group.unwrap_or(node);
            let files = if group.is_some() || own.files.is_empty() && entity.parent.is_some() {
                WorkItem::of(view, node)?.description.files
            } else {
                own.files
            };
            if files.is_empty() || !(lookups.is_anybody_on)(&files) {
                return Ok(Some(Piece::Item(node)));
            }
            contended.extend((self.manner == Manner::ByHand).then_some((node, entity.priority)));
        }
        Ok(contended.first().map(|(node, _)| Piece::Item(*node)))
    }
}

/// A tracker's work is in that order already, within each priority. Boxes are in the order of their files.
fn put_long_chains_first(view: &View, ready: &mut [Node<'_>]) -> Result<()> {
    let chains: HashMap<&str, u32> = view.buildable().map(|(node, row)| (node.name, row.waiting_chain)).collect();
    for plan in ready.chunk_by_mut(|a, b| plan_of(a.name) == plan_of(b.name)).filter(|plan| plan.len() > 1) {
        if Description::of(&view.entity(plan[0])?).is_box {
            plan.sort_by_key(|node| Reverse(chains.get(node.name).copied()));
        }
    }
    Ok(())
}
