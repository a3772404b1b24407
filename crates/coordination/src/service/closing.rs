//! Decides whether a finished claim's item can be closed in its ledger, and has that done.

use std::path::Path;

use project_state_base::text::first_few;
use project_state_base::{Code, Error, Result};
use project_state_projector::model::{DeclaredPath, Description, Kind, Modifier, Status};
use project_state_projector::{Node, View};
use project_state_workspace::Project;
use project_state_workspace::closing::{self, ItemState};

use crate::board::Found;
use crate::model::Claim;
use crate::workplace::Workplace;

/// What became of a finished claim's item.
#[derive(Debug, Default)]
pub(super) struct Closed {
    /// None if it is closed.
    pub(super) next_step: Option<String>,
    /// The parents that were closed with it.
    pub(super) parents: Vec<String>,
}

/// Closes the claim's entity if it `may_edit`.
pub(super) fn close(here: &Workplace<'_>, claim: &Claim, may_edit: bool) -> Result<Closed> {
    let Some(claimed) = &claim.entity else { return Ok(Closed::default()) };
    let open = |next_step| Ok(Closed { next_step: Some(next_step), parents: Vec::new() });
    let in_doubt = |cause: &str| {
        let next_step = "look at the item and close it by hand, then run `claim done` without --close";
        let refusal = Error::new(Code::ItemInDoubt, format!("{} was not closed: {cause}", claimed.uri), next_step);
        if may_edit { Err(refusal) } else { open(format!("close {} by hand; {cause}", claimed.uri)) }
    };
    let projection = if may_edit { here.plan.view()? } else { here.plan.view_if_readable() };
    let (view, node) = match (projection, here.plan.find(claim)) {
        (Some(view), Found::Item(node)) => (view, node),
        (_, Found::Doubt(nodes)) if nodes.len() > 1 => {
            return in_doubt(&format!("{} have its words", first_few(&Vec::from_iter(nodes.iter().map(|it| it.name)))));
        }
        (view, _) => {
            return in_doubt(&match view.and_then(|view| view.node(claimed.uri.as_str())) {
                Some(other) => format!("its title is now `{}`", other.title.unwrap_or_default()),
                None => "this checkout's plan does not have it".into(),
            });
        }
    };
    let entity = view.entity(node)?;
    let state = closing::how_to_close(here.project, &entity);
    let state = if may_edit { state? } else { here.notices.tolerate(state.map(Some)).unwrap_or(ItemState::Closable) };
    match (state, doubt_about(node)) {
        // Even a closed item takes the lock once more, which clears what a crash left.
        (ItemState::Closable, None) if may_edit => {
            closing::close(here.project, &entity, here.notices)?;
            Ok(Closed {
                next_step: None,
                parents: here.notices.tolerate(close_parents(here, here.project, view, &[node])),
            })
        }
        _ if node.status == Status::Verified => Ok(Closed::default()),
        (ItemState::Closable, Some(cause)) => in_doubt(&cause),
        (ItemState::Closable, None) => open(format!("run `project-state claim done {} --close`", claim.id.short())),
        (ItemState::NextStep(next_step), _) => open(next_step),
        (ItemState::Run(command), _) => open(format!("run `{command}`")),
        (ItemState::Closed, _) => Ok(Closed::default()),
    }
}

/// A parent with no checks of its own is no more than its parts, so it is closed with the last of them.
pub(crate) fn close_parents(
    here: &Workplace<'_>,
    project: &Project,
    view: &View,
    closed: &[Node<'_>],
) -> Result<Vec<String>> {
    let (board, mut names) = (here.store.board()?, Vec::from_iter(closed.iter().map(|it| it.name.to_owned())));
    for parent in closed
        .last()
        .into_iter()
        .flat_map(Node::ancestors)
        .filter(|it| it.kind == Kind::Task && it.is_work && !it.is_finished())
    {
        let entity = view.entity(parent)?;
        let is_complete =
            parent.children().all(|part| part.is_finished() || names.iter().any(|name| name == part.name));
        let is_held = board
            .claims
            .live(here.store.now())
            .any(|it| here.plan.node_of(it).is_some_and(|(_, it)| it.name == parent.name));
        if is_complete
            && !is_held
            && !Description::of(&entity).has_checks()
            && closing::close(project, &entity, here.notices)? == ItemState::Closed
        {
            names.push(parent.name.into());
        }
    }
    Ok(names.split_off(closed.len()))
}

/// A box that is ticked while the file that it was to make is missing is the commonest false "done".
pub(super) fn warn_of_missing_files(here: &Workplace<'_>, claim: &Claim) {
    let Some(entity) = here.plan.node_of(claim).and_then(|(view, node)| view.entity(node).ok()) else { return };
    let root = &here.project.root;
    let beside_plan = root.join(&*entity.source_ledger).with_file_name("");
    let exists = |path: &str| root.join(path).exists() || beside_plan.join(path).exists();
    let mut missing = Description::of(&entity).files;
    // A glob may well match nothing yet, or start from a package.
    missing.retain(|path| !path.contains(['*', '?', '{']));
    missing.retain(|path| !exists(path) && !exists(DeclaredPath::new(path).fixed_part(exists)));
    // A task may name a file from its package, or by its name alone.
    let files =
        here.worktree.git.as_ref().filter(|_| !missing.is_empty()).and_then(|git| git.files().ok()).unwrap_or_default();
    let is_somewhere =
        |path: &str| files.iter().any(|it| Path::new(it).ancestors().any(|it| it.ends_with(path)) && exists(it));
    missing.retain(|path| !is_somewhere(path));
    if !missing.is_empty() {
        let message = format!("{} is closed, but it names what does not exist: {}", entity.uri, first_few(&missing));
        here.notices.add(Code::PathMissing, message);
    }
}

/// Why `node` cannot be closed as finished work.
fn doubt_about(node: Node<'_>) -> Option<String> {
    let open = Vec::from_iter(node.children().filter(|child| !child.is_finished()).map(|child| child.name));
    if node.modifier == Some(Modifier::Retired) {
        Some("it has been cancelled".into())
    } else {
        (!open.is_empty()).then(|| format!("its subtasks {} are open", first_few(&open)))
    }
}
