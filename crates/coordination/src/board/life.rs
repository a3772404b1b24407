//! The state of each task, for items of the plan and tasks of the store alike. Every command asks here, so that what
//! they say agrees.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use project_state_base::Timestamp;
use project_state_projector::Node;
use project_state_projector::model::{Kind, Status, Withheld};

use super::Board;
use super::delivery::{self, Counterpart, Delivery, Facts, Return, counterpart};
use super::histories::{Finished, History};
use super::identity::{Found, Identities};
use super::known::Known;
use super::presence::Presence;
use crate::model::{Agent, Claim, Landing, NoteText, SentBack, Subject, Task, TaskId, Wait};

/// A task as it is now.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Piece<'a> {
    Task(&'a Task),
    Item(Node<'a>),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Life<'a> {
    Free,
    Claimed(&'a Claim),
    /// Its work has yet to land.
    Done(&'a Finished),
    /// Its work has landed, and its ledger has it as open.
    Landed(&'a Finished),
    Finished,
    /// The plan has it as closed, and the trunk lacks its work.
    Hollow(&'a Finished),
    Asked(&'a Agent, &'a NoteText),
    /// So many attempts came to nothing.
    GivenUp(u32),
    /// It may be this task, which somebody holds, has finished or has asked about.
    InDoubt(&'a str),
    /// An agent found that this task has to land first.
    Awaits(&'a Subject),
    Blocked,
    /// It could be taken in a checkout that is up to date, or the trunk has dropped it.
    Behind,
    /// Its tracker has it as in progress or in review.
    Begun,
    Assigned(&'a str),
    /// Its author wants a person to do it, and nothing else holds it.
    ForPerson,
    Withheld,
}

/// One checkout's view of all tasks, at one time.
pub(crate) struct Lives<'a> {
    pub(crate) board: &'a Board,
    pub(crate) facts: &'a dyn Facts,
    pub(crate) now: Timestamp,
    max_attempts: u32,
    elsewhere: Vec<&'a Claim>,
    tasks: HashMap<&'a TaskId, Known<'a>>,
    items: OnceCell<HashMap<&'a str, Known<'a>>>,
    ready: OnceCell<(Vec<Node<'a>>, HashSet<&'a str>)>,
    ready_on_trunk: OnceCell<HashSet<&'a str>>,
    by_text: OnceCell<HashMap<String, TaskId>>,
}

impl<'a> Piece<'a> {
    /// Its id or its URI.
    pub(crate) fn name(self) -> &'a str {
        match self {
            Self::Task(task) => &task.id,
            Self::Item(node) => node.name,
        }
    }

    pub(crate) fn title(self) -> Option<&'a str> {
        match self {
            Self::Task(task) => Some(&task.text),
            Self::Item(node) => node.title,
        }
    }

    /// False for an item that this checkout's plan has as closed. That takes no git to tell.
    pub(crate) fn is_open(self) -> bool {
        !matches!(self, Self::Item(node) if node.is_finished())
    }

    pub(crate) fn has_open_parts(self) -> bool {
        matches!(self, Self::Item(node) if node.kind == Kind::Task && node.children().any(|part| !part.is_finished()))
    }

    pub(crate) fn ancestors(self) -> Vec<Self> {
        if let Self::Item(node) = self { node.ancestors().into_iter().map(Self::Item).collect() } else { Vec::new() }
    }
}

impl<'a> Lives<'a> {
    pub(crate) fn new(board: &'a Board, facts: &'a dyn Facts, now: Timestamp, max_attempts: u32) -> Self {
        let tasks = Known::of_tasks(&board.claims);
        let (items, ready, ready_on_trunk, by_text) = Default::default();
        Self {
            board,
            facts,
            now,
            max_attempts,
            elsewhere: facts.claims_elsewhere(),
            tasks,
            items,
            ready,
            ready_on_trunk,
            by_text,
        }
    }

    pub(crate) fn of(&self, piece: Piece<'a>) -> Life<'a> {
        let delivery = self.delivery(piece);
        let holder = || self.holders(piece).into_iter().rev().find(|(claim, _)| claim.is_live(self.now));
        match (delivery, holder()) {
            (Delivery::Closed, _) => Life::Finished,
            (_, Some((claim, true))) => Life::Claimed(claim),
            (_, Some((claim, false))) => Life::InDoubt(claim.title_or_scope()),
            (Delivery::Done(finish), _) => Life::Done(finish),
            // What is left of a group is worked on again, and may come to wait.
            (Delivery::Landed(finish), _) if piece.has_open_parts() => {
                self.wait_of(piece).unwrap_or(Life::Landed(finish))
            }
            (Delivery::Landed(finish), _) => Life::Landed(finish),
            (Delivery::Hollow(finish), _) => Life::Hollow(finish),
            (Delivery::Withdrawn, _) => Life::Behind,
            // Work on top of what was reverted would land without that.
            (Delivery::Open(Some(Return::Reverted)), _) if self.still_has_work_of(piece) => Life::Behind,
            (Delivery::Open(_), _) => self.wait_of(piece).unwrap_or_else(|| self.readiness(piece)),
        }
    }

    /// Why `piece` is open although it was finished, if it is.
    pub(crate) fn return_of(&self, piece: Piece<'a>) -> Option<(Return, &'a Finished)> {
        let (finish, _) = self.known(piece)?.finish()?;
        if let Delivery::Open(Some(why)) = self.delivery(piece) { Some((why, finish)) } else { None }
    }

    /// Why `land` sent the last work on `piece` back, if it did.
    pub(crate) fn sent_back(&self, piece: Piece<'a>) -> Option<&'a SentBack> {
        let (finish, _) = self.known(piece)?.finish()?;
        if let Some(Landing::SentBack(why)) = &finish.landing { Some(why) } else { None }
    }

    /// The committed work that the trunk lacks, and whose item is in neither this plan nor the trunk's.
    pub(crate) fn orphans(&self) -> Vec<&'a Finished> {
        let is_gone = |finish: &&Finished| {
            let Subject::Item { entity, title } = &finish.subject else { return false };
            let lacks_it = |plan: &Identities| {
                plan.find(entity, title.as_deref()).candidates().is_empty() && plan.unreadable().is_empty()
            };
            self.facts.plan().is_some_and(lacks_it)
                && self.facts.in_trunk(finish) == Presence::Absent
                && self.facts.plan_on_trunk().is_some_and(lacks_it)
        };
        self.board.claims.histories.standing().filter(|it| it.is_kept).filter(is_gone).collect()
    }

    /// The task that `subject` remembers, if it is beyond doubt.
    pub(crate) fn find(&self, subject: &Subject) -> Option<Piece<'a>> {
        match subject {
            Subject::Task { task_id } => self.board.tasks.get(task_id).ok().map(Piece::Task),
            Subject::Item { entity, title } => {
                self.facts.plan()?.find(entity, title.as_deref()).item().map(Piece::Item)
            }
        }
    }

    /// The task that a label of `blocked_by` names, by its URI, its id or its text.
    pub(crate) fn labelled(&self, label: &str) -> Option<Piece<'a>> {
        if label.contains("://") {
            return self.facts.plan()?.view.node(label).map(Piece::Item);
        }
        let tasks = &self.board.tasks;
        let by_text = || self.by_text.get_or_init(|| tasks.by_text()).get(&crate::matching::key(label)).cloned();
        let id = label.parse().ok().filter(|id| tasks.get(id).is_ok()).or_else(by_text)?;
        tasks.get(&id).ok().map(Piece::Task)
    }

    /// The task that somebody meant by `name` at a time when it may have had another id than now.
    pub(crate) fn meant_by(&self, name: &str, at: Timestamp) -> Option<Piece<'a>> {
        let claims = &self.board.claims;
        let held = claims.open.iter().flat_map(|claim| claim.held().map(|subject| (claim.claimed_at, subject)));
        let past =
            claims.histories.all.iter().filter(|it| it.subject.name() == name).map(|it| (it.at, it.subject.clone()));
        let known = held.filter(|(_, subject)| subject.name() == name).chain(past);
        // The last claim before that time, or else the first after it.
        let distance = |claimed_at: Timestamp| (claimed_at.to_the_second() > at, at.seconds_since(claimed_at).abs());
        match known.min_by_key(|(claimed_at, _)| distance(*claimed_at)) {
            Some((_, subject)) => self.find(&subject),
            None => self.labelled(name),
        }
    }

    /// What keeps a task with this label from starting here. A label that names nothing blocks for good.
    pub(crate) fn obstacle_in(&self, label: &str) -> Option<Life<'a>> {
        let Some(piece) = self.labelled(label) else { return Some(Life::Blocked) };
        // Work that was dropped from a plan has not been delivered.
        let is_dropped = matches!(piece, Piece::Item(node) if node.is_finished() && node.status != Status::Verified);
        match self.delivery(piece) {
            Delivery::Open(_) | Delivery::Hollow(_) | Delivery::Withdrawn => Some(Life::Blocked),
            _ if is_dropped => Some(Life::Blocked),
            _ if self.is_here(piece) => None,
            Delivery::Done(_) => Some(Life::Blocked),
            Delivery::Landed(_) | Delivery::Closed => Some(Life::Behind),
        }
    }

    /// The claims that have not ended and that hold `piece`, a parent of it or a part; each with whether that is sure.
    pub(crate) fn rivals(&self, piece: Piece<'a>) -> Vec<(&'a Claim, bool)> {
        let on_parts = self.known(piece).into_iter().flat_map(|known| &known.claims_on_parts);
        on_parts.map(|claim| (*claim, true)).chain(self.holders(piece)).collect()
    }

    /// Those on `piece` or a parent of it.
    fn holders(&self, piece: Piece<'a>) -> Vec<(&'a Claim, bool)> {
        let above =
            if self.board.claims.open.is_empty() && self.elsewhere.is_empty() { Vec::new() } else { piece.ancestors() };
        above
            .into_iter()
            .chain([piece])
            .filter_map(|it| self.known(it))
            .flat_map(|it| it.claims.iter().copied())
            .collect()
    }

    /// All that the board remembers of `piece`, beyond doubt or not.
    pub(crate) fn histories_of(&self, piece: Piece<'a>) -> Vec<&'a History> {
        self.known(piece).map(|known| [&known.histories[..], &known.doubtful].concat()).unwrap_or_default()
    }

    /// The tasks that have a history, the one that was worked on last first.
    pub(crate) fn worked_on(&self) -> Vec<Piece<'a>> {
        let mut histories = Vec::from_iter(&self.board.claims.histories.all);
        histories.sort_by_key(|history| (history.finish.as_ref().and_then(|finish| finish.ended_at), history.at));
        let mut seen = HashSet::new();
        let pieces = histories.into_iter().rev().flat_map(|history| match &history.subject {
            Subject::Item { entity, title } => {
                self.found(entity, title.as_deref()).candidates().iter().copied().map(Piece::Item).collect()
            }
            task => Vec::from_iter(self.find(task)),
        });
        pieces.filter(|piece| seen.insert(piece.name())).collect()
    }

    /// The items whose prerequisites this checkout has, most urgent first. Work that has landed holds nothing up,
    /// although its ledger may not show that yet.
    pub(crate) fn ready(&self) -> &[Node<'a>] {
        &self.ready_items().0
    }

    /// The newest finish of `piece`, unless a person has sent it back.
    pub(crate) fn finish_of(&self, piece: Piece<'a>) -> Option<&'a Finished> {
        self.known(piece)?.finish().filter(|(_, reopened)| reopened.is_none()).map(|(finish, _)| finish)
    }

    /// Whether a `finish` that has left the board still stands for `node`, as it can in a clone that has not fetched.
    pub(crate) fn is_covered_by(&self, node: Node<'_>, finish: &Finished) -> bool {
        self.find(&finish.subject).is_some_and(|piece| piece.name() == node.name)
            && !matches!(delivery::of_open_item(node, finish, self.facts), Delivery::Open(_))
    }

    fn delivery(&self, piece: Piece<'a>) -> Delivery<'a> {
        let node = match piece {
            Piece::Task(task) => return delivery::of_task(task, self.finish_of(piece), self.facts),
            Piece::Item(node) => node,
        };
        let own = match self.known(piece).and_then(Known::finish) {
            Some((finish, Some(how))) => delivery::of_reopened_item(node, finish, how, self.facts),
            finish => delivery::of_item(node, finish.map(|(finish, _)| finish), self.facts),
        };
        if !matches!(own, Delivery::Open(None)) || self.board.claims.histories.all.is_empty() {
            return own;
        }
        // Whoever finishes a parent has done its parts. Once that has landed, a task's open parts are new work.
        let of_parent = |parent: Node<'a>| match delivery::of_item(
            parent,
            Some(self.finish_of(Piece::Item(parent))?),
            self.facts,
        ) {
            done @ Delivery::Done(_) => Some(done),
            landed @ Delivery::Landed(_) if node.kind == Kind::Capability => Some(landed),
            _ => None,
        };
        node.ancestors().into_iter().find_map(of_parent).unwrap_or(own)
    }

    fn still_has_work_of(&self, piece: Piece<'a>) -> bool {
        self.facts.is_behind()
            && self.finish_of(piece).is_some_and(|it| self.facts.in_checkout(it) == Presence::Present)
    }

    fn is_here(&self, piece: Piece<'a>) -> bool {
        match (piece, self.finish_of(piece)) {
            (Piece::Item(node), _) if node.is_finished() => true,
            (Piece::Item(_), _) => {
                matches!(self.delivery(piece), Delivery::Landed(it) if delivery::is_here(it, self.facts))
            }
            (Piece::Task(_), finish) => finish.is_none_or(|finish| delivery::is_here(finish, self.facts)),
        }
    }

    /// What open work waits for, by the journal. What a parent waits for holds its parts.
    fn wait_of(&self, piece: Piece<'a>) -> Option<Life<'a>> {
        if self.board.claims.histories.all.is_empty() {
            return None;
        }
        if let Some(Subject::Item { title, .. }) = self.doubtful_finish(piece).map(|finish| &finish.subject) {
            return Some(Life::InDoubt(title.as_deref().unwrap_or_default()));
        }
        let waits = [piece].into_iter().chain(piece.ancestors()).flat_map(|it| self.since_finish(it));
        let wait = waits.filter_map(|history| history.waiting.as_ref()).find_map(|waiting| match &waiting.waits_for {
            Wait::Question(question) => Some(Life::Asked(&waiting.agent, question)),
            Wait::Task(subject) => self.wait_for(subject),
        });
        let setbacks = self.setbacks(piece);
        wait.or((setbacks >= self.max_attempts).then_some(Life::GivenUp(setbacks)))
    }

    /// The attempts at `piece`, or at a parent of it, that came to nothing.
    pub(crate) fn setbacks(&self, piece: Piece<'a>) -> u32 {
        let setbacks_of = |piece| {
            let histories = self.since_finish(piece).into_iter();
            histories.fold(0, |sum: u32, history| sum.saturating_add(history.setbacks).saturating_add(history.returns))
        };
        [piece].into_iter().chain(piece.ancestors()).map(setbacks_of).max().unwrap_or(0)
    }

    /// A task that has left the plan holds nothing up.
    pub(crate) fn wait_for(&self, subject: &'a Subject) -> Option<Life<'a>> {
        let piece = self.find(subject)?;
        match self.delivery(piece) {
            Delivery::Open(_) | Delivery::Done(_) | Delivery::Hollow(_) => Some(Life::Awaits(subject)),
            _ => (!self.is_here(piece)).then_some(Life::Behind),
        }
    }

    /// The histories of `piece` that its newest finish has not overtaken.
    pub(crate) fn since_finish(&self, piece: Piece<'a>) -> Vec<&'a History> {
        self.known(piece).map(|known| known.since_finish().collect()).unwrap_or_default()
    }

    /// Work that has not been settled, and that may have been for `piece`.
    pub(crate) fn doubtful_finish(&self, piece: Piece<'a>) -> Option<&'a Finished> {
        let Piece::Item(node) = piece else { return None };
        let mut finishes =
            self.known(piece)?.doubtful.iter().filter(|it| it.reopened.is_none()).filter_map(|it| it.finish.as_ref());
        finishes.find(|finish| !matches!(delivery::of_open_item(node, finish, self.facts), Delivery::Open(_)))
    }

    /// What keeps `node` back although this checkout's plan has all that it needs as closed.
    fn undone_prerequisite(&self, node: Node<'a>) -> Option<Life<'a>> {
        let view = &self.facts.plan().filter(|_| !self.board.claims.histories.all.is_empty())?.view;
        let (mut pending, mut seen) = (view.prerequisites(node), HashSet::new());
        while let Some(need) = pending.pop() {
            let is_closed = need.is_finished() && self.known(Piece::Item(need)).is_some();
            match is_closed.then(|| self.delivery(Piece::Item(need))) {
                Some(Delivery::Open(_) | Delivery::Hollow(_)) => return Some(Life::Blocked),
                // A phase, or a group of parallel tasks, stands for what is in it.
                _ if !need.is_work && seen.insert(need.name) => pending.extend(view.prerequisites(need)),
                _ => {}
            }
        }
        None
    }

    fn readiness(&self, piece: Piece<'a>) -> Life<'a> {
        let node = match piece {
            Piece::Item(node) => node,
            Piece::Task(task) => {
                let obstacles = task.blocked_by.iter().filter_map(|label| self.obstacle_in(label));
                return obstacles.max_by_key(|life| matches!(life, Life::Blocked)).unwrap_or(Life::Free);
            }
        };
        // A tracker's "in progress" means that someone is on it, unless it came of a claim here on it or on a part.
        let is_ours = || node.children().chain([node]).any(|it| self.known(Piece::Item(it)).is_some());
        let has_held_part =
            self.known(piece).is_some_and(|it| it.claims_on_parts.iter().any(|it| it.is_live(self.now)));
        match () {
            _ if has_held_part => Life::Blocked,
            _ if node.is_finished() && self.finish_of(piece).is_some() => Life::Behind,
            _ if !self.ready_items().1.contains(node.name) => match () {
                _ if node.withheld == Some(Withheld::ForPerson) => {
                    let is_due = self.facts.plan().is_some_and(|plan| plan.view.has_prerequisites(node, |_| false));
                    if is_due { Life::ForPerson } else { Life::Blocked }
                }
                _ if node.withheld.is_some() => Life::Withheld,
                _ if self.is_ready_on_trunk(node) => Life::Behind,
                _ => Life::Blocked,
            },
            _ if node.status == Status::InReview => Life::Begun,
            _ if node.kind == Kind::Task && node.status == Status::Wip && !is_ours() => Life::Begun,
            _ => self.undone_prerequisite(node).or(node.assignee.map(Life::Assigned)).unwrap_or(Life::Free),
        }
    }

    fn is_ready_on_trunk(&self, node: Node<'_>) -> bool {
        let Some(plan) = self.facts.is_behind().then(|| self.facts.plan_on_trunk()).flatten() else { return false };
        let ready = self.ready_on_trunk.get_or_init(|| {
            let landed = self.landed().filter_map(|(node, _)| plan.view.node(node.name));
            plan.view.buildable_after(landed).into_iter().map(|node| node.name).collect()
        });
        matches!(counterpart(node, Some(plan), self.facts), Counterpart::Item(theirs) if ready.contains(theirs.name))
    }

    fn ready_items(&self) -> &(Vec<Node<'a>>, HashSet<&'a str>) {
        self.ready.get_or_init(|| {
            let Some(view) = self.facts.plan().map(|plan| &plan.view) else { return Default::default() };
            // What was sent back had its prerequisites, whatever mark it has here.
            let sent_back =
                self.items().iter().filter(|(_, known)| known.finish().is_some_and(|(_, reopened)| reopened.is_some()));
            let mut nodes = Vec::from_iter(
                sent_back.filter_map(|(name, _)| view.node(name)).filter(|it| it.is_finished() && it.is_work),
            );
            nodes.sort_by_key(|node| node.name);
            nodes.extend(view.buildable().map(|(node, _)| node));
            let mut names = HashSet::from_iter(nodes.iter().map(|node| node.name));
            let at_hand = self.landed().filter(|(_, finish)| delivery::is_here(finish, self.facts));
            let at_hand = Vec::from_iter(at_hand.map(|(node, _)| node));
            if !at_hand.is_empty() {
                nodes.extend(view.buildable_after(at_hand).into_iter().filter(|node| names.insert(node.name)));
            }
            (nodes, names)
        })
    }

    /// Whether `node` is closed, or only its ledger does not show yet that it has landed.
    pub(crate) fn is_delivered(&self, node: Node<'a>) -> bool {
        node.is_finished() || matches!(self.delivery(Piece::Item(node)), Delivery::Landed(_))
    }

    /// The items that have landed and are open in this checkout's ledger, without the groups that have landed in part.
    fn landed(&self) -> impl Iterator<Item = (Node<'a>, &'a Finished)> {
        let view = self.facts.plan().map(|plan| &plan.view);
        let open = self.items().keys().filter_map(move |name| view?.node(name)).filter(|node| !node.is_finished());
        open.filter_map(|node| match delivery::of_item(node, Some(self.finish_of(Piece::Item(node))?), self.facts) {
            Delivery::Landed(finish) if node.children().all(|part| self.is_delivered(part)) => Some((node, finish)),
            _ => None,
        })
    }

    fn known(&self, piece: Piece<'_>) -> Option<&Known<'a>> {
        match piece {
            Piece::Task(task) => self.tasks.get(&task.id),
            Piece::Item(node) => self.items().get(node.name),
        }
    }

    fn found(&self, entity: &crate::model::ClaimedEntity, title: Option<&str>) -> Found<'a> {
        self.facts.plan().map_or(Found::Gone, |plan| plan.find(entity, title))
    }

    fn items(&self) -> &HashMap<&'a str, Known<'a>> {
        self.items.get_or_init(|| {
            self.facts.plan().map(|plan| Known::of_items(&self.board.claims, &self.elsewhere, plan)).unwrap_or_default()
        })
    }
}
