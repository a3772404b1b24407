//! What only a person can settle, each with the command that does.

use std::cell::LazyCell;
use std::path::Path;

use project_state_base::text::shell_word;
use project_state_base::{Result, vocabulary};
use project_state_git::Git;
use project_state_workspace::closing::{ItemState, how_to_close};
use schemars::JsonSchema;
use serde::Serialize;

use super::waiting::open_questions;
use crate::board::presence::Presence;
use crate::board::{Facts, Finished, Life, Lives, Piece};
use crate::workplace::Workplace;

vocabulary! {
    /// Why a person is needed, the most urgent first.
    NeedKind {
        Question = "question",
        Attempts = "attempts",
        InDoubt = "in_doubt",
        InProgress = "in_progress",
        OpenQuestion = "open_question",
        Uncommitted = "uncommitted",
        Land = "land",
        Close = "close",
    }
}

/// Something that waits for a person.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Need {
    /// Why.
    pub kind: NeedKind,
    /// The task's URI or id.
    pub task: String,
    /// What people call it.
    pub title: Option<String>,
    /// The question, or what is the matter.
    pub text: String,
    /// What settles it. A word in capitals is for the person to fill in.
    pub command: String,
}

/// The first `most`, and how many there are. `is_idle` says that no work is free.
pub(super) fn needs<'a>(
    here: &Workplace<'_>,
    lives: &Lives<'a>,
    survey: &[(Piece<'a>, Life<'a>)],
    is_idle: bool,
    most: usize,
) -> Result<(Vec<Need>, usize)> {
    // A claim on a parent is the parent's business, though its parts share its state.
    let mut rows = Vec::from_iter(lives.worked_on().into_iter().map(|piece| (piece, lives.of(piece))));
    let holds_work_up = |piece: Piece<'_>| match (piece, lives.facts.plan()) {
        (Piece::Item(node), Some(plan)) => is_idle || plan.view.holds_up_work(node),
        _ => false,
    };
    let is_unlisted = |piece: Piece<'a>| lives.histories_of(piece).is_empty();
    let unowned = survey
        .iter()
        .filter(|(piece, life)| matches!(life, Life::Begun) && is_unlisted(*piece) && holds_work_up(*piece));
    rows.extend(unowned.copied());
    rows.extend(survey.iter().filter(|(piece, life)| matches!(life, Life::InDoubt(_)) && is_unlisted(*piece)).copied());

    let branches = LazyCell::new(|| here.worktree.git.as_ref().and_then(|git| git.branches().ok()).unwrap_or_default());
    let mut needs = Vec::new();
    for (piece, life) in rows {
        let name = shell_word(piece.name());
        let reopen = format!("project-state task reopen {name}");
        let (kind, text, command) = match life {
            Life::Asked(agent, question) => {
                (NeedKind::Question, format!("{agent} asks: {question}"), format!("project-state answer {name} TEXT"))
            }
            Life::GivenUp(count) => {
                (NeedKind::Attempts, format!("{count} attempts came to nothing"), format!("{reopen} --note TEXT"))
            }
            Life::InDoubt(title) => {
                let claim =
                    lives.rivals(piece).into_iter().find(|(claim, is_sure)| !is_sure && claim.is_live(lives.now));
                let command =
                    claim.map_or(reopen, |(it, _)| format!("project-state claim abandon {} --force", it.id.short()));
                (
                    NeedKind::InDoubt,
                    format!("it may be `{title}`, which was worked on; if it is other work, free it"),
                    command,
                )
            }
            Life::Begun => {
                let command = format!("project-state claim create --uri {name} --agent NAME");
                (
                    NeedKind::InProgress,
                    "its tracker has it as in progress or in review, and nobody holds it".into(),
                    command,
                )
            }
            Life::Landed(finish) => {
                let text = format!("it has landed on {}, and is still open", here.trunk_name().unwrap_or_default());
                (NeedKind::Close, text, command_to_close(here, piece, finish))
            }
            Life::Done(finish) => {
                let branch = finish.git_branch.as_ref().and_then(|name| branches.get_key_value(name));
                let in_branch = branch.map(|(name, tip)| (name, here.trunk.presence(tip, finish)));
                of_done_work(here, piece, finish, in_branch)
            }
            _ => continue,
        };
        needs.push(Need { kind, task: piece.name().into(), title: piece.title().map(String::from), text, command });
    }
    for entry in open_questions(here, lives.board)? {
        let piece = entry.about.iter().find_map(|name| lives.meant_by(name, entry.created_at));
        needs.extend(piece.map(|piece| Need {
            kind: NeedKind::OpenQuestion,
            task: piece.name().into(),
            title: piece.title().map(String::from),
            text: format!("{} asks: {}", entry.author.as_deref().unwrap_or("somebody"), entry.text),
            command: format!("project-state answer {} TEXT", shell_word(piece.name())),
        }));
    }
    needs.sort_by_key(|need| need.kind);
    let total = needs.len();
    needs.truncate(most);
    Ok((needs, total))
}

/// `in_branch` is the work's branch, if that still exists, with whether it has the work.
fn of_done_work(
    here: &Workplace<'_>,
    piece: Piece<'_>,
    finish: &Finished,
    in_branch: Option<(&String, Presence)>,
) -> (NeedKind, String, String) {
    let close = |text: String| (NeedKind::Close, text, command_to_close(here, piece, finish));
    let Some(trunk) = here.trunk_name() else { return close("it is done, and still open".into()) };
    let land = |source: &str| {
        (NeedKind::Land, format!("it is done, and {trunk} lacks it"), format!("git merge {}", shell_word(source)))
    };
    let worktree = shell_word(&finish.worktree);
    match (here.in_trunk(finish), in_branch) {
        (Presence::Empty, _) if !finish.was_closed() => close("it is done with no file changed, and still open".into()),
        (
            Presence::Absent | Presence::Empty,
            Some((branch, Presence::Empty | Presence::Present | Presence::Superseded)),
        ) => land(branch),
        (Presence::Absent, _) if finish.is_dirty && Path::new(&finish.worktree).is_dir() => {
            let text = format!("it is done, and not committed in {}", finish.worktree);
            (NeedKind::Uncommitted, text, format!("git -C {worktree} add --all && git -C {worktree} commit"))
        }
        (Presence::Absent, _) if finish.is_kept => land(&Git::kept_ref(finish.claim.short())),
        (Presence::Absent, _) => {
            let text = "it is done, and its work is in no commit here".into();
            (NeedKind::Uncommitted, text, format!("project-state task reopen {}", shell_word(piece.name())))
        }
        _ => close(format!("it is done, and whether {trunk} has all of it is unknown; if it has, close it")),
    }
}

fn command_to_close(here: &Workplace<'_>, piece: Piece<'_>, finish: &Finished) -> String {
    let node = match piece {
        Piece::Task(task) => return format!("project-state task done {}", task.id),
        Piece::Item(node) => node,
    };
    let entity = here.plan.view_if_readable().and_then(|view| view.entity(node).ok());
    match entity.map(|entity| how_to_close(here.project, &entity)) {
        Some(Ok(ItemState::NextStep(next_step))) => next_step,
        _ => format!("project-state claim done {} --close", finish.claim.short()),
    }
}
