//! What this checkout's ledgers say.

use std::cell::OnceCell;

use project_state_base::{Code, Error, Notices, Result};
use project_state_projector::model::DecisionRecord;
use project_state_projector::work::WorkFilter;
use project_state_projector::{Node, View};
use project_state_workspace::Project;

use crate::board::Board;
use crate::model::Claim;

pub(crate) struct Plan<'a> {
    project: &'a Project,
    notices: &'a Notices,
    read: &'a dyn Fn() -> Result<Option<View>>,
    view: OnceCell<Result<Option<View>>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(project: &'a Project, notices: &'a Notices, read: &'a dyn Fn() -> Result<Option<View>>) -> Self {
        Self { project, notices, read, view: OnceCell::new() }
    }

    /// The projection; none in a project without ledgers.
    pub(crate) fn view(&self) -> Result<Option<&View>> {
        self.view.get_or_init(self.read).as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// The same for what can go on without it. Why it cannot be read is then a notice.
    pub(crate) fn view_if_readable(&self) -> Option<&View> {
        self.notices.tolerate(self.view())
    }

    /// The projection, if any open task waits for an entity.
    pub(crate) fn view_for_labels(&self, board: &Board) -> Option<&View> {
        board.tasks.wait_for_an_entity().then(|| self.view_if_readable()).flatten()
    }

    pub(crate) fn entity_called(&self, name: &str) -> Result<(&View, Node<'_>)> {
        let message = format!("`{name}` is unknown, since this project has no ledgers");
        let no_ledgers = || Error::new(Code::UriNotFound, message, "claim a task with --task-id instead");
        let view = self.view()?.ok_or_else(no_ledgers)?;
        Ok((view, view.find(name)?))
    }

    /// The entity that `claim` holds, if these ledgers have it.
    pub(crate) fn node_of(&self, claim: &Claim) -> Option<(&View, Node<'_>)> {
        let uri = &claim.entity.as_ref()?.uri;
        let view = self.view_if_readable()?;
        Some((view, view.node(uri.as_str())?))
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
