//! Decides whether a finished claim's item can be closed in its ledger, and has that done.

use std::path::Path;

use project_state_base::text::first_few;
use project_state_base::{Code, Error, Result};
use project_state_projector::Node;
use project_state_projector::model::{DeclaredPath, Description, Modifier, Status};
use project_state_workspace::closing::{self, ItemState};

use crate::model::Claim;
use crate::workplace::Workplace;

/// Closes the claim's entity if it `may_edit`. Gives the next step, unless it is closed.
pub(super) fn close(here: &Workplace<'_>, claim: &Claim, may_edit: bool) -> Result<Option<String>> {
    let Some(claimed) = &claim.entity else { return Ok(None) };
    let in_doubt = |cause: &str| {
        let next_step = "look at the item and close it by hand, then run `claim done` without --close";
        Error::new(Code::ItemInDoubt, format!("{} was not closed: {cause}", claimed.uri), next_step)
    };
    let projection = if may_edit { here.plan.view()? } else { here.plan.view_if_readable() };
    let Some((view, node)) = projection.and_then(|view| Some((view, view.node(claimed.uri.as_str())?))) else {
        let cause = "this checkout's ledgers do not have it";
        return if may_edit {
            Err(in_doubt(cause))
        } else {
            Ok(Some(format!("close {} where it is declared; {cause}", claimed.uri)))
        };
    };
    let entity = view.entity(node)?;
    let state = closing::how_to_close(here.project, &entity);
    let state = if may_edit { state? } else { here.notices.tolerate(state.map(Some)).unwrap_or(ItemState::Closable) };
    match (state, doubt_about(claim, node)) {
        // Even a closed item takes the lock once more, which clears what a crash left.
        (ItemState::Closable, None) if may_edit => closing::close(here.project, &entity, here.notices).map(|_| None),
        _ if node.status == Status::Verified => Ok(None),
        (ItemState::Closable, Some(cause)) if may_edit => Err(in_doubt(&cause)),
        (ItemState::Closable, Some(cause)) => Ok(Some(format!("close {} by hand; {cause}", claimed.uri))),
        (ItemState::Closable, None) => Ok(Some(format!("run `project-state claim done {} --close`", claim.id.short()))),
        (ItemState::NextStep(next_step), _) => Ok(Some(next_step)),
        (ItemState::Closed, _) => Ok(None),
    }
}

/// A box that is ticked while the file that it was to make is missing is the commonest false "done".
pub(super) fn warn_of_missing_files(here: &Workplace<'_>, claim: &Claim) {
    let Some(entity) = here.plan.node_of(claim).and_then(|(view, node)| view.entity(node).ok()) else { return };
    let root = &here.project.root;
    let beside_plan = root.join(&*entity.source_ledger).with_file_name("");
    let exists = |path: &str| root.join(path).exists() || beside_plan.join(path).exists();
    let mut missing = Description::of(&entity).files;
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

/// Why `node` may not be the finished work that `claim` was about.
fn doubt_about(claim: &Claim, node: Node<'_>) -> Option<String> {
    let open = Vec::from_iter(node.children().filter(|child| !child.is_finished()).map(|child| child.name));
    if claim.title.as_deref().is_some_and(|title| Some(title) != node.title) {
        Some(format!("its title is now `{}`", node.title.unwrap_or_default()))
    } else if node.modifier == Some(Modifier::Retired) {
        Some("it has been cancelled".into())
    } else {
        (!open.is_empty()).then(|| format!("its subtasks {} are open", first_few(&open)))
    }
}
