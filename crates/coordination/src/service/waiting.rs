//! Tasks that wait, and the words that free them.

use std::collections::HashSet;

use project_state_base::text::shell_word;
use project_state_base::{Code, Error, Result};
use project_state_projector::model::Withheld;
use project_state_workspace::closing::{ItemState, close};
use schemars::JsonSchema;
use serde::Serialize;

use super::checkpoints;
use crate::CheckpointDraft;
use crate::board::{Board, Command, Facts, Life, Lives, Piece};
use crate::model::{Agent, BranchName, Claim, ListEntry, ListName, NoteText, Release, Reopening, Task, Wait, Word};
use crate::workplace::{Workplace, named_agent};

/// A task that may be taken again.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Released {
    /// Its URI or its id.
    pub task: String,
    /// What people call it.
    pub title: Option<String>,
    /// What was said.
    #[serde(flatten)]
    pub word: Word,
    /// The task, if it is one of the store.
    #[serde(skip)]
    pub own: Option<Task>,
}

/// Answers what was asked about the task called `name`, and frees it.
pub fn answer(here: &Workplace<'_>, name: &str, text: &NoteText, by: Option<&Agent>) -> Result<Released> {
    let board = here.store.board()?;
    let lives = here.lives(&board);
    let piece = here.plan.piece_called(name, &board)?;
    let recorded = Vec::from_iter(open_questions_about(here, &lives, piece)?.into_iter().map(|entry| entry.text));
    let questions = [asked(&lives, piece), recorded.clone()].concat();
    if questions.is_empty() && !matches!(lives.of(piece), Life::GivenUp(_)) {
        let message = format!("nobody has asked anything about {}", piece.name());
        let next_step = format!(
            "see `project-state standup`, or leave a note with `project-state task reopen {} --note`",
            shell_word(piece.name())
        );
        return Err(Error::new(Code::NotFound, message, next_step));
    }
    let word = Word { at: here.store.now(), by: named_agent(by)?, questions, text: Some(text.clone()) };
    let released = release(here, &lives, piece, word, None)?;
    if !recorded.is_empty() {
        let draft = CheckpointDraft {
            message: "Answer an open question".parse().ok(),
            author_agent: released.word.by.clone(),
            drop_open_questions: Some(recorded),
            ..CheckpointDraft::default()
        };
        here.notices.tolerate(checkpoints::create(here, draft, &BranchName::main(), None).map(drop));
    }
    Ok(released)
}

/// Makes the task called `name` open again, whether it is done, dropped or waiting.
pub fn reopen(here: &Workplace<'_>, name: &str, note: Option<&NoteText>, by: Option<&Agent>) -> Result<Released> {
    let board = here.store.board()?;
    let lives = here.lives(&board);
    let piece = here.plan.piece_called(name, &board)?;
    let life = lives.of(piece);
    if let (Piece::Item(node), Life::Finished, Some(view)) = (piece, life, here.plan.view()?) {
        let place = here.trunk_name().map(|trunk| format!(", and commit that to {trunk}")).unwrap_or_default();
        let next_step = format!("open it in {}{place}; or revert its work", view.entity(node)?.source_ledger);
        return Err(Error::new(Code::TaskClosed, format!("{} is closed in the plan", node.name), next_step));
    }
    match life {
        Life::Done(finish) if lives.finish_of(piece).is_none_or(|own| own.claim != finish.claim) => {
            let whole = finish.subject.name();
            let message = format!("{} was done as a part of {whole}, which lands as one", piece.name());
            let next_step = format!("reopen that, with `project-state task reopen {}`", shell_word(whole));
            return Err(Error::new(Code::InputInvalid, message, next_step));
        }
        Life::Claimed(claim) => {
            let message =
                format!("{} is at work on it, and that goes on; to stop it, run `{}`", claim.agent, take_away(claim));
            here.notices.add(Code::Adjusted, message);
        }
        _ => {}
    }
    let word =
        Word { at: here.store.now(), by: named_agent(by)?, questions: asked(&lives, piece), text: note.cloned() };
    let how = if matches!(life, Life::Hollow(_)) { Reopening::UntilRedone } else { Reopening::UntilClosed };
    release(here, &lives, piece, word, Some(how))
}

/// Closes an item that was for a person to do. Takes one that the plan has as closed for finished, although the trunk
/// lacks the work that was done for it.
pub fn settle(here: &Workplace<'_>, name: &str) -> Result<Option<Released>> {
    let board = here.store.board()?;
    let lives = here.lives(&board);
    let piece @ Piece::Item(node) = here.plan.piece_called(name, &board)? else { return Ok(None) };
    if let Some(view) = here.plan.view()?.filter(|_| node.withheld == Some(Withheld::ForPerson)) {
        let entity = view.entity(node)?;
        if let ItemState::NextStep(next_step) | ItemState::Run(next_step) = close(here.project, &entity, here.notices)?
        {
            return Err(Error::new(Code::ItemInDoubt, format!("{} was not closed", node.name), next_step));
        }
        let trunk = here.trunk_name().filter(|_| !here.is_on_trunk());
        let onward = trunk.map(|trunk| format!(", and push or merge it to {trunk}")).unwrap_or_default();
        let message = format!("it is closed in {} of this checkout; commit that{onward}", entity.source_ledger);
        here.notices.add(Code::Adjusted, message);
    } else if !node.is_finished() && !matches!(lives.of(piece), Life::Hollow(_) | Life::Finished) {
        let next_step = "close it in the plan, or with `project-state claim done --close`";
        return Err(Error::new(Code::InputInvalid, format!("{} is an open item of the plan", node.name), next_step));
    }
    let subjects = Vec::from_iter(lives.histories_of(piece).into_iter().map(|history| history.subject.clone()));
    here.store.execute(|_, _| Ok(Command::Settle(subjects.clone())))?;
    let word = Word { at: lives.now, by: None, questions: Vec::new(), text: None };
    Ok(Some(Released { task: node.name.into(), title: node.title.map(String::from), word, own: None }))
}

/// The command that ends somebody else's `claim`.
pub(super) fn take_away(claim: &Claim) -> String {
    format!("project-state claim abandon {} --force", claim.id.short())
}

fn asked<'a>(lives: &Lives<'a>, piece: Piece<'a>) -> Vec<String> {
    let waits = lives.since_finish(piece).into_iter().filter_map(|history| history.waiting.as_ref());
    waits
        .filter_map(|it| if let Wait::Question(text) = &it.waits_for { Some(text.to_string()) } else { None })
        .collect()
}

fn release<'a>(
    here: &Workplace<'_>,
    lives: &Lives<'a>,
    piece: Piece<'a>,
    word: Word,
    reopens: Option<Reopening>,
) -> Result<Released> {
    let own = here.plan.subject_of(piece)?;
    let earlier = lives.histories_of(piece).into_iter().map(|history| history.subject.clone());
    let subjects = [own.clone()].into_iter().chain(earlier.filter(|subject| !subject.is_alike(&own))).collect();
    let release = Release { subjects, reopens, about: vec![piece.name().into()], word };
    let (board, _) = here.store.execute(|_: &Board, _| Ok(Command::Release(release.clone().into())))?;
    let own = if let Piece::Task(task) = piece { board.tasks.get(&task.id).ok().cloned() } else { None };
    Ok(Released { task: piece.name().into(), title: piece.title().map(String::from), word: release.word, own })
}

/// Refuses a wait that nothing could end, or that is over already.
pub(super) fn require_possible<'a>(lives: &Lives<'a>, claim: &Claim, wait: &'a Wait) -> Result<()> {
    let own = Vec::from_iter(claim.held().filter_map(|subject| Some(lives.find(&subject)?.name())));
    if claim.subjects().is_empty() {
        let message = format!("claim {} holds no task that could wait", claim.id.short());
        return Err(Error::new(Code::InputInvalid, message, "end it with `claim abandon --note`"));
    }
    let Wait::Task(subject) = wait else { return Ok(()) };
    if lives.wait_for(subject).is_none() {
        let message = format!("{} is finished or set aside, so waiting for it would change nothing", subject.name());
        return Err(Error::new(Code::TaskClosed, message, "go on, or ask a person with `project-state claim ask`"));
    }
    let (mut pending, mut seen) = (Vec::from_iter(lives.find(subject)), HashSet::new());
    while let Some(piece) = pending.pop() {
        // The parts of a task wait with it.
        if [piece].into_iter().chain(piece.ancestors()).any(|it| own.contains(&it.name())) {
            let message =
                format!("{} cannot wait for {}, which cannot be finished before it", piece.name(), subject.name());
            return Err(Error::new(Code::WaitCycle, message, "ask a person with `project-state claim ask`"));
        }
        if seen.insert(piece.name()) && !matches!(lives.of(piece), Life::Finished | Life::Landed(_)) {
            pending.extend(prerequisites(lives, piece));
        }
    }
    Ok(())
}

fn prerequisites<'a>(lives: &Lives<'a>, piece: Piece<'a>) -> Vec<Piece<'a>> {
    let declared = match (piece, lives.facts.plan()) {
        (Piece::Task(task), _) => task.blocked_by.iter().filter_map(|label| lives.labelled(label)).collect(),
        (Piece::Item(node), Some(plan)) => plan.view.prerequisites(node).into_iter().map(Piece::Item).collect(),
        (Piece::Item(_), None) => Vec::new(),
    };
    let found =
        lives.since_finish(piece).into_iter().filter_map(|history| match &history.waiting.as_ref()?.waits_for {
            Wait::Task(subject) => lives.find(subject),
            Wait::Question(_) => None,
        });
    declared.into_iter().chain(found).collect()
}

/// The open questions of main's checkpoints.
pub(super) fn open_questions(here: &Workplace<'_>, board: &Board) -> Result<Vec<ListEntry>> {
    let list = board.main_head().map(|head| here.store.list_of(&head.id, ListName::OpenQuestions));
    Ok(list.transpose()?.unwrap_or_default().entries)
}

/// Those that were recorded under a claim on `piece`, or about it.
pub(super) fn open_questions_about<'a>(
    here: &Workplace<'_>,
    lives: &Lives<'a>,
    piece: Piece<'a>,
) -> Result<Vec<ListEntry>> {
    let mut entries = open_questions(here, lives.board)?;
    entries.retain(|entry| {
        entry
            .about
            .iter()
            .any(|name| lives.meant_by(name, entry.created_at).is_some_and(|it| it.name() == piece.name()))
    });
    Ok(entries)
}
