//! What the brief says of the projection.

use project_state_base::{Digest, Result, canonical};
use project_state_projector::model::{Buildable, Modifier, Status, Uri};
use project_state_projector::{Node, View};
use schemars::JsonSchema;
use serde::Serialize;

use super::idleness::TaskState;
use crate::board::{Life, Lives, Piece};
use crate::model::{Agent, Context, Statuses};
use crate::store::differences;
use crate::workplace::Workplace;

const LISTED: usize = 10;

/// What is buildable, what is blocking, and what has changed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ProjectionBrief {
    /// The projection that this is from.
    pub projection_id: Digest,
    /// The first ten of the work that can start.
    pub next_buildable: Vec<Offer>,
    /// How many there are.
    pub next_buildable_total: usize,
    /// The first ten of those that are not done yet, for the text.
    #[serde(skip)]
    pub unfinished: Vec<Offer>,
    /// How many there are.
    #[serde(skip)]
    pub unfinished_total: usize,
    /// Blocking findings, and then what is marked `BLOCKED`.
    pub blocking: Vec<String>,
    /// Since the last checkpoint.
    pub status_changes: Vec<StatusChange>,
}

/// Buildable work, and who has taken it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Offer {
    /// The work.
    #[serde(flatten)]
    pub row: Buildable,
    /// Where it is in its life.
    pub state: TaskState,
    /// Who holds a live claim on it.
    pub claimed_by: Option<Agent>,
    /// Whether its work is done, although this checkout has it as open.
    pub finished: bool,
}

/// An entity whose status or modifier is not what the last checkpoint recorded.
#[derive(Debug, Serialize, JsonSchema)]
pub struct StatusChange {
    /// The entity.
    pub uri: Uri,
    /// What people call it.
    pub title: Option<String>,
    /// Null if it is new.
    pub from: Option<String>,
    /// Null if it is gone.
    pub to: Option<String>,
}

/// Every entity's status, and the hash of that set.
pub(super) fn statuses(view: &View) -> Result<(Digest, Statuses)> {
    let statuses: Statuses = view
        .nodes()
        .filter(|node| node.kind.has_progress())
        .map(|node| (node.uri(), node.status.with(node.modifier)))
        .collect();
    Ok((Digest::of(canonical::to_string(&statuses)?), statuses))
}

pub(super) fn projection_brief<'a>(
    here: &Workplace<'_>,
    view: &'a View,
    recorded: Option<&Context>,
    lives: &Lives<'a>,
    hides_claims: bool,
) -> Result<ProjectionBrief> {
    let (projection_id, checkout) = (view.id(), here.worktree.checkout());
    let offer = |node: Node<'a>, row: Buildable| {
        let life = lives.of(Piece::Item(node));
        Offer {
            row,
            state: TaskState::of(life),
            claimed_by: if let (Life::Claimed(claim), false) = (life, hides_claims) {
                Some(claim.agent.clone())
            } else {
                None
            },
            finished: matches!(life, Life::Done(_) | Life::Landed(_) | Life::Finished),
        }
    };
    let is_blocked = |node: Node<'_>| node.modifier == Some(Modifier::Blocked);
    let marked = view.nodes().filter(|it| is_blocked(*it) && !it.parent().is_some_and(is_blocked));
    let findings = view.blocking_findings()?;
    let blocking =
        findings.iter().map(ToString::to_string).chain(marked.map(|it| format!("{} is marked BLOCKED", it.name)));

    let then = recorded.filter(|context| context.projection_id != Some(projection_id)).and_then(|it| it.statuses_id);
    let status_changes = match then.map(|id| here.store.statuses(id)).transpose()?.flatten() {
        Some(then) => {
            let is_other_branch = recorded
                .and_then(|it| it.repo_state.as_ref())
                .is_some_and(|it| it.branch.is_none() || it.branch != checkout.git_branch);
            let mut changes = changes(view, &then, &statuses(view)?.1);
            changes.retain(|change| !(is_other_branch && change.is_backwards()));
            changes
        }
        None => Vec::new(),
    };
    let is_to_do = |node: &Node<'a>| {
        matches!(lives.of(Piece::Item(*node)), Life::Free | Life::Claimed(_) | Life::Begun | Life::Assigned(_))
    };
    let unfinished = Vec::from_iter(lives.ready().iter().copied().filter(is_to_do));
    let row = |node: Node<'_>| Buildable {
        uri: node.uri(),
        title: node.title.map(String::from),
        status: node.status,
        waiting_chain: 0,
    };
    Ok(ProjectionBrief {
        unfinished_total: unfinished.len(),
        unfinished: unfinished.into_iter().take(LISTED).map(|node| offer(node, row(node))).collect(),
        projection_id,
        next_buildable: view.buildable().take(LISTED).map(|(node, row)| offer(node, row)).collect(),
        next_buildable_total: view.buildable().len(),
        blocking: blocking.collect(),
        status_changes,
    })
}

impl StatusChange {
    /// Whether the entity is gone or less advanced. On another git branch that only means "not merged yet".
    fn is_backwards(&self) -> bool {
        let status = |text: &Option<String>| text.as_ref()?.split(' ').next()?.parse::<Status>().ok();
        status(&self.to) < status(&self.from)
    }
}

fn changes(view: &View, then: &Statuses, now: &Statuses) -> Vec<StatusChange> {
    let change = |(uri, to): (Uri, Option<String>)| StatusChange {
        title: view.node(uri.as_str()).and_then(|node| node.title).map(String::from),
        from: then.get(&uri).cloned(),
        to,
        uri,
    };
    differences(then, now).into_iter().map(change).collect()
}
