//! Checkpoints, notes and branches.

use project_state_base::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::projection_brief::{self};
use crate::board::{Board, Command, NewCheckpoint};
use crate::model::{
    Agent, BranchName, Checkpoint, Content, Context, Disposition, Event, Headline, Id, IdPrefix, List, ListName, Note,
    NoteKind, NoteText, Task,
};
use crate::workplace::Workplace;
use crate::{CheckpointDraft, Comparison};

/// A checkpoint with its tasks and notes.
#[derive(Debug, Serialize, JsonSchema)]
pub struct CheckpointView {
    /// The checkpoint.
    #[serde(flatten)]
    pub checkpoint: Checkpoint,
    /// The tasks that it named or inherited.
    pub tasks: Vec<Task>,
    /// Oldest first.
    pub notes: Vec<Note>,
}

/// Checkpoints, newest first.
#[derive(Debug, Serialize, JsonSchema)]
pub struct CheckpointList {
    /// Up to the limit.
    pub checkpoints: Vec<Headline>,
    /// How many there are.
    pub total: u64,
}

/// A branch to write checkpoints to.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Forked {
    /// Its name.
    pub branch_name: BranchName,
    /// The parent of its next checkpoint.
    pub parent_commit_id: Option<Id>,
    /// Whether the branch existed already, and so was not moved.
    pub joined: bool,
}

/// Branches, by name.
#[derive(Debug, Serialize, JsonSchema)]
pub struct BranchList {
    /// The branches.
    pub branches: Vec<BranchView>,
}

/// One line of reasoning.
#[derive(Debug, Serialize, JsonSchema)]
pub struct BranchView {
    /// Its name.
    pub name: BranchName,
    /// What became of it.
    pub disposition: Disposition,
    /// The checkpoint that it was forked from.
    pub base_commit_id: Option<Id>,
    /// Its own newest checkpoint.
    pub head: Option<Headline>,
}

impl BranchList {
    fn of(board: &Board, only: Option<&BranchName>) -> Self {
        let wanted = board.branches.iter().filter(|(name, _)| only.is_none_or(|only| only == *name));
        let branches = wanted.map(|(name, branch)| BranchView {
            name: name.clone(),
            disposition: branch.disposition,
            base_commit_id: branch.base.as_ref().map(|base| base.id.clone()),
            head: branch.head.clone(),
        });
        Self { branches: branches.collect() }
    }
}

/// Adds a checkpoint to `branch`, unless `parent` is given and is not its head.
pub fn create(
    here: &Workplace<'_>,
    mut draft: CheckpointDraft,
    branch: &BranchName,
    parent: Option<&IdPrefix>,
) -> Result<CheckpointView> {
    let expected_parent = parent.map(|id| here.store.headline(id)).transpose()?.map(|it| it.id);
    let projection = here.plan.view_if_readable();
    let statuses = projection.map(projection_brief::statuses).transpose()?;
    let context = Context {
        repo_state: here.worktree.head().cloned(),
        projection_id: projection.map(|view| view.id()),
        statuses_id: statuses.as_ref().map(|(id, _)| *id),
        journey_revision: here.notices.tolerate(here.journey.summary()).map(|journey| journey.revision),
    };
    let entities = draft.replacement(ListName::Entities).unwrap_or_default();
    let about = Vec::from_iter(entities.iter().filter_map(|name| here.plan.names_of(name).into_iter().next()));
    let named_author = draft.author_agent.clone();

    let mut parent = None;
    let (board, events) = here.store.execute(|board, now| {
        draft.author_agent = here.speaker(named_author.as_ref(), board)?;
        parent = board.tip(branch).map(|tip| here.store.content(&tip.id)).transpose()?;
        let previous = parent.as_ref().and_then(|parent| parent.checkpoint.context_blob.statuses_id);
        let new_statuses =
            statuses.as_ref().map(|(id, statuses)| here.store.event_for_statuses(*id, statuses, previous));
        Ok(Command::Checkpoint(Box::new(NewCheckpoint {
            hash: here.store.unused_hash()?,
            now,
            branch: branch.clone(),
            draft: draft.clone(),
            about: about.clone(),
            root: here.worktree.root.clone(),
            context: context.clone(),
            parent: parent.clone(),
            base: board.base_of(branch).map(|base| here.store.content(&base.id)).transpose()?,
            expected_parent: expected_parent.clone(),
            new_statuses: new_statuses.transpose()?.flatten(),
        })))
    })?;
    mention_adjustments(here, &draft, &board, &events);
    let checkpoint = written(parent.as_ref(), &draft, &events)?;
    let tasks = board.tasks_of(&checkpoint.headline).into_iter().cloned().collect();
    Ok(CheckpointView { checkpoint, tasks, notes: Vec::new() })
}

fn mention_adjustments(here: &Workplace<'_>, draft: &CheckpointDraft, board: &Board, events: &[Event]) {
    let mention = |message| here.notices.add(Code::Adjusted, message);
    board.tasks.merge_warnings(&draft.tasks).into_iter().for_each(mention);
    if let Some(Event::BranchMarked { name, .. }) = events.first() {
        mention(format!("the line of reasoning `{name}` was closed, and is now active again"));
    }
    let author = draft.author_agent.as_ref();
    if board.claims.live(here.store.now()).all(|claim| Some(&claim.agent) != author)
        && let Some(claim) = here
            .worktree
            .expired_claims(author, board, here.store.now())
            .iter()
            .find(|it| !here.plan.is_closed(it, board))
    {
        let id = claim.id.short();
        mention(format!(
            "claim {id} has expired, so this checkpoint is not part of it; `project-state claim renew {id}` keeps the work"
        ));
    }
}

/// A checkpoint; by default main's head.
pub fn show(here: &Workplace<'_>, id: Option<&str>) -> Result<CheckpointView> {
    let found = match id {
        Some(id) => here.store.checkpoint_with_notes(id)?,
        None => here.store.checkpoint_with_notes(head_of(&here.store.board()?, &BranchName::main())?)?,
    };
    let tasks = here.store.tasks_of(&found, &here.store.board()?)?;
    Ok(CheckpointView { checkpoint: found.content.checkpoint, tasks, notes: found.notes })
}

/// The newest checkpoints of one branch, or of all.
pub fn list(here: &Workplace<'_>, branch: Option<&BranchName>, limit: usize) -> Result<CheckpointList> {
    let board = here.store.board()?;
    let Some(name) = branch else {
        return Ok(CheckpointList {
            checkpoints: here.store.newest_checkpoints(limit)?,
            total: board.checkpoint_count,
        });
    };
    board.require_branch(name)?;
    let head = board.branches.get(name).and_then(|branch| branch.head.as_ref());
    let total = head.map_or(0, |head| head.number_on_branch);
    Ok(CheckpointList { checkpoints: here.store.history_from(head, total.min(limit as u64))?, total })
}

/// Adds a remark to a checkpoint.
pub fn add_note(here: &Workplace<'_>, checkpoint: &str, text: NoteText, author: Agent, kind: NoteKind) -> Result<Note> {
    let checkpoint_id = here.store.headline(checkpoint)?.id;
    let (id, created_at) = (Id::from_hash(here.store.unused_hash()?), here.store.now().to_the_second());
    let note = Note { id, checkpoint_id, text, author, kind, created_at };
    here.store.execute(|_, _| Ok(Command::Note(note.clone())))?;
    Ok(note)
}

/// Starts a branch at a checkpoint, or joins the one with that name.
pub fn fork(here: &Workplace<'_>, checkpoint: &str, name: Option<&BranchName>) -> Result<Forked> {
    let base = here.store.headline(checkpoint)?;
    let mut branch_name = BranchName::main();
    let (board, events) = here.store.execute(|board, now| {
        branch_name = name.cloned().unwrap_or_else(|| board.default_fork_name(&base, now));
        Ok(Command::Fork { name: branch_name.clone(), base: base.clone() })
    })?;
    let parent_commit_id = board.tip(&branch_name).map(|tip| tip.id.clone());
    Ok(Forked { branch_name, parent_commit_id, joined: events.is_empty() })
}

/// Every branch.
pub fn branches(here: &Workplace<'_>) -> Result<BranchList> {
    Ok(BranchList::of(&here.store.board()?, None))
}

/// Says what became of a branch.
pub fn mark_branch(here: &Workplace<'_>, name: &BranchName, disposition: Disposition) -> Result<BranchList> {
    let (board, _) = here.store.execute(|_, _| Ok(Command::MarkBranch { name: name.clone(), disposition }))?;
    Ok(BranchList::of(&board, Some(name)))
}

/// Each side is a branch's name or a checkpoint's id.
pub fn compare(here: &Workplace<'_>, a: &str, b: &str) -> Result<Comparison> {
    let board = here.store.board()?;
    let side = |name: &str| {
        let branch = name.parse().ok().filter(|branch| board.require_branch(branch).is_ok());
        match (branch, name.parse::<IdPrefix>()) {
            (Some(branch), _) => show(here, Some(head_of(&board, &branch)?)),
            (None, Ok(id)) => show(here, Some(&id)),
            (None, Err(_)) => {
                let message = format!("`{name}` is neither a line of reasoning nor a checkpoint's id");
                Err(Error::new(Code::NotFound, message, "see `project-state branch list`"))
            }
        }
    };
    let (a, b) = (side(a)?, side(b)?);
    let ancestor = board.common_ancestor(&a.checkpoint.headline, &b.checkpoint.headline).map(|it| it.id.clone());
    Ok(Comparison::of([a.checkpoint, b.checkpoint], [&a.tasks, &b.tasks], ancestor))
}

/// The checkpoint that `events` made of `parent`. Nothing is read after a write, so that a database
/// that is lost then cannot hide it.
fn written(parent: Option<&Content>, draft: &CheckpointDraft, events: &[Event]) -> Result<Checkpoint> {
    let mut lists = parent.map(|parent| parent.lists.clone()).unwrap_or_default();
    for event in events {
        if let Event::ListChanged(change) = event {
            lists.entry(change.list).or_default().evolve(change);
        }
    }
    let Some(Event::CheckpointSaved(saved)) = events.last() else {
        return Err(Error::internal("no checkpoint was made"));
    };
    let artifacts = draft.artifacts.as_ref().or(parent.map(|parent| &parent.checkpoint.artifacts));
    let texts = |name| lists.get(&name).map(List::texts).unwrap_or_default();
    Ok(saved.with_content(texts, artifacts.cloned().unwrap_or_default()))
}

fn head_of<'a>(board: &'a Board, branch: &BranchName) -> Result<&'a str> {
    let message = format!("the line of reasoning `{branch}` has no checkpoint yet");
    let none = || Error::new(Code::NotFound, message, "make one with `project-state checkpoint create`");
    board.tip(branch).map(|tip| &*tip.id).ok_or_else(none)
}
