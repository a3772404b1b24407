//! How far a task's work has come on its way to the trunk, by the plan, the journal and what git shows.

use project_state_projector::Node;
use project_state_projector::model::Kind;

use super::histories::Finished;
use super::identity::{Found, Identities, plan_of, stage_of};
use super::presence::Presence;
use crate::model::{Claim, Reopening, Subject, Task, TaskStatus};

/// What the board does not hold. Each fact is asked for only when it decides something, since some cost a run of git.
pub(crate) trait Facts {
    /// This checkout's plan, if it has one that can be read.
    fn plan(&self) -> Option<&Identities>;
    /// Whether `finish` was recorded after the plan was read, so that the plan cannot show it.
    fn is_newer_than_plan(&self, finish: &Finished) -> bool;
    /// The live claims in the project's other stores, which hold their items here too.
    fn claims_elsewhere(&self) -> Vec<&Claim>;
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
    /// The trunk has it closed, and lacks its work.
    Hollow(&'a Finished),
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
            Presence::Absent | Presence::Otherwise | Presence::Unknown => Delivery::Done(finish),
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
            Counterpart::Item(theirs) if theirs.is_finished() => {
                return finish.map_or(Delivery::Closed, |it| closed_on_trunk(it, facts));
            }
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
    let presence = facts.in_trunk(finish);
    if presence.has_arrived() && !facts.is_behind() {
        return Delivery::Closed;
    }
    let is_open_on_trunk = match counterpart(node, facts.plan_on_trunk(), facts) {
        Counterpart::Item(theirs) if theirs.is_finished() => return closed_on_trunk(finish, facts),
        theirs => matches!(theirs, Counterpart::Item(_)),
    };
    let may_be_reopened = is_open_on_trunk && facts.is_behind();
    match presence {
        Presence::Reverted if may_be_reopened => Delivery::Open(Some(Return::Reverted)),
        Presence::Reverted => Delivery::Hollow(finish),
        Presence::Absent | Presence::Otherwise => Delivery::Done(finish),
        _ if may_be_reopened && facts.was_closed_on_trunk(finish) => Delivery::Open(Some(Return::Reopened)),
        Presence::Empty | Presence::Unknown if is_open_on_trunk && !facts.is_on_trunk() => Delivery::Done(finish),
        _ => Delivery::Closed,
    }
}

/// Uncommitted files that never came may have been scratch, so only commits are missed.
fn closed_on_trunk<'a>(finish: &'a Finished, facts: &dyn Facts) -> Delivery<'a> {
    match facts.in_trunk(finish) {
        Presence::Reverted => Delivery::Hollow(finish),
        Presence::Absent if finish.is_kept && !finish.is_dirty => Delivery::Hollow(finish),
        _ => Delivery::Closed,
    }
}

/// A person has sent `finish` back. The mark that came with it does not count, unless it reaches the trunk.
pub(super) fn of_reopened_item<'a>(
    node: Node<'_>,
    finish: &'a Finished,
    how: Reopening,
    facts: &dyn Facts,
) -> Delivery<'a> {
    match of_item(node, Some(finish), facts) {
        settled @ (Delivery::Closed | Delivery::Withdrawn) => settled,
        Delivery::Hollow(_) if how == Reopening::UntilClosed => Delivery::Closed,
        _ => Delivery::Open(Some(Return::Reopened)),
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
        Presence::Otherwise if !facts.was_closed_on_trunk(finish) => Delivery::Done(finish),
        // If its plan was put away since, this is another plan's item with the same words.
        _ if facts.was_closed_on_trunk(finish) => {
            Delivery::Open((plan_of(node.name) == plan_of(entity.uri.as_str())).then_some(Return::Reopened))
        }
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
        _ => match other.find(&own.remember(node, ""), node.title) {
            Found::Item(theirs) => Counterpart::Item(theirs),
            Found::Doubt(_) | Found::Gone => Counterpart::None,
        },
    }
}
