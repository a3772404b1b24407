//! How far a task's work has come on its way to the trunk, by the plan, the journal and what git shows.

use project_state_projector::Node;
use project_state_projector::model::Kind;

use super::histories::Finished;
use super::identity::{Identities, plan_of, stage_of};
use super::presence::Presence;
use crate::model::{Subject, Task, TaskStatus};

/// What the board does not hold. Each fact is asked for only when it decides something, since some cost a run of git.
pub(crate) trait Facts {
    /// This checkout's plan, if it has one that can be read.
    fn plan(&self) -> Option<&Identities>;
    /// Whether `finish` was recorded after the plan was read, so that the plan cannot show it.
    fn is_newer_than_plan(&self, finish: &Finished) -> bool;
    fn checkout(&self) -> &Checkout;
    fn has_trunk(&self) -> bool;
    /// Whether this checkout has the trunk's branch checked out.
    fn is_on_trunk(&self) -> bool;
    /// Whether the trunk has commits that this checkout lacks.
    fn is_behind(&self) -> bool;
    fn plan_on_trunk(&self) -> Option<&Identities>;
    /// The plan in the newest commit that this checkout shares with the trunk.
    fn plan_at_fork(&self) -> Option<&Identities>;
    fn in_trunk(&self, finish: &Finished) -> Presence;
    fn in_checkout(&self, finish: &Finished) -> Presence;
    /// Whether the trunk has had the item of `finish` closed at any time since its claim.
    fn was_closed_on_trunk(&self, finish: &Finished) -> bool;
}

/// The checkout that is asking.
#[derive(Debug, Clone, Default)]
pub(crate) struct Checkout {
    /// None where a path does not tell checkouts apart.
    pub(crate) root: Option<String>,
    pub(crate) git_branch: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Delivery<'a> {
    /// It is still to be done, perhaps not for the first time.
    Open(Option<Return>),
    /// The trunk lacks it. Without a trunk: its ledger has it as open.
    Done(&'a Finished),
    /// The trunk has it, and its ledger has it as open.
    Landed(&'a Finished),
    Closed,
    /// The trunk's plan has dropped it since this checkout left the trunk.
    Withdrawn,
}

/// Why finished work is to be done again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Return {
    Reverted,
    Reopened,
}

pub(super) fn of_task<'a>(task: &Task, finish: Option<&'a Finished>, facts: &dyn Facts) -> Delivery<'a> {
    match (task.status, finish) {
        (TaskStatus::Open, Some(finish)) if facts.in_trunk(finish) == Presence::Reverted => {
            Delivery::Open(Some(Return::Reverted))
        }
        (TaskStatus::Open, _) => Delivery::Open(None),
        (TaskStatus::Done, Some(finish)) if facts.has_trunk() => match facts.in_trunk(finish) {
            Presence::Reverted => Delivery::Open(Some(Return::Reverted)),
            Presence::Absent | Presence::Unknown => Delivery::Done(finish),
            Presence::Empty | Presence::Present | Presence::Superseded => Delivery::Closed,
        },
        _ => Delivery::Closed,
    }
}

pub(super) fn of_item<'a>(node: Node<'_>, finish: Option<&'a Finished>, facts: &dyn Facts) -> Delivery<'a> {
    if node.is_finished() {
        return finish.filter(|_| facts.has_trunk()).map_or(Delivery::Closed, |it| of_closed_item(node, it, facts));
    }
    if facts.is_behind() {
        match counterpart(node, facts.plan_on_trunk(), facts) {
            Counterpart::Item(theirs) if theirs.is_finished() => return Delivery::Closed,
            Counterpart::None if matches!(counterpart(node, facts.plan_at_fork(), facts), Counterpart::Item(_)) => {
                return Delivery::Withdrawn;
            }
            _ => {}
        }
    }
    finish.map_or(Delivery::Open(None), |finish| of_open_item(node, finish, facts))
}

/// A mark in this checkout is not yet one on the trunk.
fn of_closed_item<'a>(node: Node<'_>, finish: &'a Finished, facts: &dyn Facts) -> Delivery<'a> {
    let is_open_on_trunk = match counterpart(node, facts.plan_on_trunk(), facts) {
        Counterpart::Item(theirs) if theirs.is_finished() => return Delivery::Closed,
        theirs => matches!(theirs, Counterpart::Item(_)),
    };
    let may_be_reopened = is_open_on_trunk && facts.is_behind();
    match facts.in_trunk(finish) {
        Presence::Reverted if may_be_reopened => Delivery::Open(Some(Return::Reverted)),
        Presence::Absent => Delivery::Done(finish),
        _ if may_be_reopened && facts.was_closed_on_trunk(finish) => Delivery::Open(Some(Return::Reopened)),
        Presence::Empty | Presence::Unknown if is_open_on_trunk && !facts.is_on_trunk() => Delivery::Done(finish),
        _ => Delivery::Closed,
    }
}

pub(super) fn of_open_item<'a>(node: Node<'_>, finish: &'a Finished, facts: &dyn Facts) -> Delivery<'a> {
    let (Subject::Item { entity, .. }, Some(ledger)) = (&finish.subject, &finish.ledger) else {
        return Delivery::Open(None);
    };
    if facts.is_newer_than_plan(finish) {
        return Delivery::Done(finish);
    }
    // A component is worked on once for each of its stages.
    if node.kind != Kind::Task && ![&entity.stage, &ledger.stage].iter().any(|stage| *stage == stage_of(node)) {
        return Delivery::Open(None);
    }
    let here = facts.checkout();
    let is_its_ledger = here.root.as_ref() == Some(&ledger.project_root)
        && (ledger.project_root != finish.worktree || here.git_branch == finish.git_branch);
    let is_set_back_here =
        is_its_ledger && ledger.stage != stage_of(node) && (finish.was_closed() || node.kind != Kind::Task);
    if !facts.has_trunk() {
        return if is_set_back_here { Delivery::Open(Some(Return::Reopened)) } else { Delivery::Done(finish) };
    }
    // A branch that was reset for the next task lacks the work too, and has reopened nothing.
    let has_all_but_the_mark = || match facts.in_checkout(finish) {
        Presence::Empty => here.git_branch.is_some(),
        presence => presence.has_arrived(),
    };
    match facts.in_trunk(finish) {
        Presence::Reverted => Delivery::Open(Some(Return::Reverted)),
        _ if is_set_back_here && has_all_but_the_mark() => Delivery::Open(Some(Return::Reopened)),
        Presence::Absent => Delivery::Done(finish),
        // Its plan was finished and put away, and another has an item with the same words.
        presence
            if presence.has_arrived() && finish.was_closed() && plan_of(node.name) != plan_of(entity.uri.as_str()) =>
        {
            Delivery::Open(None)
        }
        _ if facts.was_closed_on_trunk(finish) => Delivery::Open(Some(Return::Reopened)),
        presence if presence.has_arrived() => Delivery::Landed(finish),
        _ => Delivery::Done(finish),
    }
}

/// Whether this checkout has the work of `finish`.
pub(super) fn is_here(finish: &Finished, facts: &dyn Facts) -> bool {
    let here = facts.checkout();
    let is_its_worktree = here.root.as_ref() == Some(&finish.worktree) && here.git_branch == finish.git_branch;
    !facts.has_trunk()
        || is_its_worktree && finish.is_dirty
        || !facts.is_behind() && facts.in_trunk(finish).has_arrived()
        || matches!(facts.in_checkout(finish), Presence::Empty | Presence::Present | Presence::Superseded)
}

/// An item of this checkout, in another version of the plan.
pub(super) enum Counterpart<'v> {
    Item(Node<'v>),
    None,
    Unknown,
}

pub(super) fn counterpart<'v>(node: Node<'_>, other: Option<&'v Identities>, facts: &dyn Facts) -> Counterpart<'v> {
    let Some((own, other)) = facts.plan().zip(other) else { return Counterpart::Unknown };
    match other.view.node(node.name) {
        // Most items are unchanged, and an unchanged one is not worth a search.
        Some(same) if same.title == node.title && same.status == node.status => Counterpart::Item(same),
        _ => match other.find(&own.remember(node, ""), node.title).candidates() {
            [] => Counterpart::None,
            [only] => Counterpart::Item(*only),
            _ => Counterpart::Unknown,
        },
    }
}
