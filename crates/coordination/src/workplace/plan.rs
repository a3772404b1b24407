//! What this checkout's ledgers say.

use std::cell::OnceCell;
use std::collections::HashSet;

use project_state_base::{Code, Error, Notices, Result};
use project_state_projector::model::DecisionRecord;
use project_state_projector::work::WorkFilter;
use project_state_projector::{Node, View};
use project_state_workspace::{Project, UnreadPlan, unread_plans};

use crate::board::{Board, Finished, Found, Identities, Piece};
use crate::model::{Claim, ClaimedEntity, Id, Subject};

pub(crate) struct Plan<'a> {
    project: &'a Project,
    notices: &'a Notices,
    read: &'a dyn Fn() -> Result<Option<View>>,
    plan: OnceCell<Result<Option<Identities>>>,
    earlier_finishes: OnceCell<HashSet<Id>>,
    unread: OnceCell<Vec<UnreadPlan>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(project: &'a Project, notices: &'a Notices, read: &'a dyn Fn() -> Result<Option<View>>) -> Self {
        Self {
            project,
            notices,
            read,
            plan: OnceCell::new(),
            earlier_finishes: OnceCell::new(),
            unread: OnceCell::new(),
        }
    }

    /// The projection; none in a project without ledgers.
    pub(crate) fn view(&self) -> Result<Option<&View>> {
        Ok(self.read_once()?.map(|plan| &plan.view))
    }

    /// The same for what can go on without it. Why it cannot be read is then a notice.
    pub(crate) fn view_if_readable(&self) -> Option<&View> {
        self.notices.tolerate(self.view())
    }

    /// The plans with open work that the projection leaves out.
    pub(crate) fn unread(&self) -> &[UnreadPlan] {
        self.unread.get_or_init(|| unread_plans(self.project, self.notices))
    }

    pub(crate) fn identities(&self) -> Option<&Identities> {
        self.notices.tolerate(self.read_once())
    }

    /// The plan, for use beyond this workplace.
    pub(crate) fn into_identities(self) -> Result<Option<Identities>> {
        self.read_once()?;
        self.plan.into_inner().unwrap_or(Ok(None))
    }

    fn read_once(&self) -> Result<Option<&Identities>> {
        let read = || (self.read)().map(|view| view.map(Identities::of));
        self.plan.get_or_init(read).as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// For a command that may go on to a newer board. An item that is closed meanwhile would look reopened.
    pub(crate) fn is_read_after(&self, board: &Board) {
        let finishes = board.claims.histories.all.iter().filter_map(|history| history.finish.as_ref());
        self.earlier_finishes.get_or_init(|| finishes.map(|finish| finish.claim.clone()).collect());
    }

    pub(super) fn may_predate(&self, finish: &Finished) -> bool {
        self.earlier_finishes.get().is_some_and(|earlier| !earlier.contains(&finish.claim))
    }

    /// All that it takes to find `node` again.
    pub(crate) fn remember(&self, node: Node<'_>) -> Result<ClaimedEntity> {
        let plan = self.read_once()?.ok_or_else(|| Error::internal("an item without a plan"))?;
        Ok(plan.remember(node, &plan.view.entity(node)?.source_ledger))
    }

    pub(crate) fn subject_of(&self, piece: Piece<'_>) -> Result<Subject> {
        Ok(match piece {
            Piece::Task(task) => Subject::Task { task_id: task.id.clone() },
            Piece::Item(node) => {
                Subject::Item { entity: self.remember(node)?.into(), title: node.title.map(String::from) }
            }
        })
    }

    /// The task of the store, or else the item of the plan, that a user means by `name`.
    pub(crate) fn piece_called<'p>(&'p self, name: &str, board: &'p Board) -> Result<Piece<'p>> {
        if let Some(task) = name.parse().ok().and_then(|id| board.tasks.get(&id).ok()) {
            return Ok(Piece::Task(task));
        }
        let (message, next_step) = (format!("there is no task `{name}`"), "see `project-state task list`");
        match self.view()?.map(|view| view.find(name)) {
            Some(Ok(node)) => Ok(Piece::Item(node)),
            Some(Err(error)) => {
                let (message, next_step) =
                    (format!("{message} in the store, and {error}"), format!("{next_step}, or {}", error.next_step));
                Err(Error::new(Code::NotFound, message, next_step))
            }
            None => Err(Error::new(Code::NotFound, message, next_step)),
        }
    }

    /// Where the entity of `claim` is in these ledgers.
    pub(crate) fn find(&self, claim: &Claim) -> Found<'_> {
        let found = claim.entity.as_ref().and_then(|it| Some(self.identities()?.find(it, claim.title.as_deref())));
        found.unwrap_or(Found::Gone)
    }

    pub(crate) fn entity_called(&self, name: &str) -> Result<(&View, Node<'_>)> {
        let message = format!("`{name}` is unknown, since this project has no plan");
        let no_ledgers = || Error::new(Code::UriNotFound, message, "claim a task with --task-id instead");
        let view = self.view()?.ok_or_else(no_ledgers)?;
        Ok((view, view.find(name)?))
    }

    /// The entity that `claim` holds, if these ledgers have it beyond doubt.
    pub(crate) fn node_of(&self, claim: &Claim) -> Option<(&View, Node<'_>)> {
        let node = self.find(claim).item()?;
        Some((self.view_if_readable()?, node))
    }

    /// Whether the task or the entity of `claim` is closed in this checkout.
    pub(crate) fn is_closed(&self, claim: &Claim, board: &Board) -> bool {
        board.task_of(claim).is_some_and(|task| !task.is_open())
            || self.node_of(claim).is_some_and(|(_, node)| node.is_finished())
    }

    pub(crate) fn decision_records(&self) -> Vec<DecisionRecord> {
        self.view_if_readable().map(|view| self.notices.tolerate(view.decisions())).unwrap_or_default()
    }

    /// The URIs, current first, of the entity called `name`; or `name` itself, from the root if it is a full path.
    pub(crate) fn names_of(&self, name: &str) -> Vec<String> {
        let entity = self.view_if_readable().and_then(|view| Some((view, view.find(name).ok()?)));
        let Some((view, node)) = entity else {
            return vec![name.strip_prefix(&format!("{}/", self.project.root.display())).unwrap_or(name).into()];
        };
        let former = view.former_uris(node).into_iter().map(|uri| uri.to_string());
        [node.name.to_owned()].into_iter().chain(former).collect()
    }

    /// Those, and the URIs of all that is beneath the entity or the prefix `name`.
    pub(crate) fn names_within(&self, name: &str) -> Vec<String> {
        let mut names = self.names_of(name);
        let filter = WorkFilter { under: Some(name.into()), label: None };
        if let Some((view, is_within)) = self.view_if_readable().and_then(|view| Some((view, filter.over(view).ok()?)))
        {
            let parts = view.nodes().filter(|node| is_within(*node) && names.iter().all(|own| own != node.name));
            names.extend(parts.map(|node| node.name.to_owned()).collect::<Vec<_>>());
        }
        names
    }
}
