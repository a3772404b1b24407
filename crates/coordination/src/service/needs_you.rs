//! What only a person can settle, each with the command that does.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use project_state_base::text::shell_word;
use project_state_base::{Result, vocabulary};
use project_state_git::{Commit, Git};
use project_state_workspace::closing::{ItemState, how_to_close};
use schemars::JsonSchema;
use serde::Serialize;

use super::idleness::{is_held_by_its_author, reservation};
use super::waiting::{open_questions, take_away};
use super::worktrees::{WorktreeState, worktree_of};
use crate::board::presence::Presence;
use crate::board::{Facts, Finished, Life, Lives, Piece};
use crate::model::{ClaimStatus, Landing, Subject};
use crate::workplace::Workplace;

vocabulary! {
    /// Why a person is needed, the most urgent first.
    NeedKind {
        Question = "question",
        Attempts = "attempts",
        Approve = "approve",
        ForPerson = "for_person",
        Held = "held",
        InDoubt = "in_doubt",
        InProgress = "in_progress",
        WorktreeGone = "worktree_gone",
        OpenQuestion = "open_question",
        Uncommitted = "uncommitted",
        Land = "land",
        Close = "close",
    }
}

/// Something that waits for a person.
#[derive(Debug, Clone, Serialize, JsonSchema)]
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

/// The first `most`, and how many there are. `is_idle` says that no work is free. Of the tasks that were worked on, only
/// those count whose state `is_wanted`.
pub(crate) fn needs<'a>(
    here: &Workplace<'_>,
    lives: &Lives<'a>,
    survey: &[(Piece<'a>, Life<'a>)],
    is_idle: bool,
    most: usize,
    is_wanted: impl Fn(Life<'_>) -> bool,
) -> Result<(Vec<Need>, usize)> {
    // A claim on a parent is the parent's business, though its parts share its state.
    let mut rows = Vec::from_iter(lives.worked_on().into_iter().map(|piece| (piece, lives.of(piece))));
    rows.retain(|(_, life)| is_wanted(*life));
    // Earlier work comes first, since later work may build on it.
    rows.sort_by_cached_key(|(piece, _)| lives.histories_of(*piece).iter().map(|history| history.at).max());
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

    let is_reserved = |piece: Piece<'a>, life: &Life<'_>| match life {
        Life::ForPerson => true,
        Life::Blocked | Life::Withheld => is_idle && is_held_by_its_author(piece, lives),
        _ => false,
    };
    rows.retain(|(_, life)| !matches!(life, Life::ForPerson | Life::Blocked | Life::Withheld));
    rows.extend(survey.iter().filter(|(piece, life)| is_reserved(*piece, life)).copied());

    let (mut quoted, mut given_up) = (HashSet::new(), 0);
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
                // Each cause is read from the store, and those past the limit are only counted.
                given_up += 1;
                let cause = (given_up <= most).then(|| last_setback(here, lives, piece)).flatten();
                let last = cause.map(|cause| format!("; the last: {cause}")).unwrap_or_default();
                (NeedKind::Attempts, format!("{count} attempts came to nothing{last}"), format!("{reopen} --note TEXT"))
            }
            Life::InDoubt(title) => {
                let claim = lives.rivals(piece).into_iter().find(|(it, is_sure)| !is_sure && it.is_live(lives.now));
                if let Some(finish) = lives.doubtful_finish(piece) {
                    let (_, text, command) = of_done_work(here, piece, finish, &branches);
                    (
                        NeedKind::InDoubt,
                        format!("it may be `{title}`: {text}. If it is other work, run `{reopen}`"),
                        command,
                    )
                } else {
                    let Some((claim, _)) = claim else { continue };
                    let text = format!(
                        "it may be `{title}`, which {} holds. If it is, let that go on; if not, free it",
                        claim.agent
                    );
                    (NeedKind::InDoubt, text, take_away(claim))
                }
            }
            Life::Hollow(finish) => {
                let (trunk, accept) = (
                    here.trunk_name().unwrap_or_default(),
                    format!("If that is right, run `project-state task done {name}`"),
                );
                match here.in_trunk(finish) {
                    Presence::Reverted => (
                        NeedKind::InDoubt,
                        format!("it is closed, but {trunk} has reverted its work. {accept}"),
                        reopen,
                    ),
                    _ => (
                        NeedKind::Land,
                        format!("it is closed, but {trunk} lacks its work. {accept}"),
                        of_done_work(here, piece, finish, &branches).2,
                    ),
                }
            }
            Life::Begun => {
                let command = format!("project-state claim create --uri {name} --agent NAME");
                (
                    NeedKind::InProgress,
                    "its tracker has it as in progress or in review, and nobody holds it. To have it handed out, set it back to open there".into(),
                    command,
                )
            }
            Life::ForPerson => {
                let said = reservation(here, piece).map(|remark| format!(": {remark}")).unwrap_or_default();
                (
                    NeedKind::ForPerson,
                    format!("it is for a person to do{said}"),
                    format!("project-state task done {name}"),
                )
            }
            Life::Blocked | Life::Withheld => {
                // One banner holds a whole plan.
                let Some(remark) = reservation(here, piece).filter(|remark| quoted.insert(remark.to_string())) else {
                    continue;
                };
                let line = remark.line.map(|line| format!(" +{line}")).unwrap_or_default();
                (
                    NeedKind::Held,
                    format!("it is held until these words go: {remark}"),
                    format!("$EDITOR{line} {}", shell_word(&remark.path)),
                )
            }
            Life::Landed(_) if piece.has_open_parts() => continue,
            Life::Landed(finish) => {
                let text = format!("it has landed on {}, and is still open", here.trunk_name().unwrap_or_default());
                (NeedKind::Close, text, command_to_close(here, piece, finish))
            }
            Life::Done(finish) => of_done_work(here, piece, finish, &branches),
            _ => continue,
        };
        needs.push(Need { kind, task: piece.name().into(), title: piece.title().map(String::from), text, command });
    }
    for claim in lives.board.claims.live(lives.now).filter(|it| worktree_of(here, it) == WorktreeState::Gone) {
        needs.extend(claim.held().find_map(|subject| lives.find(&subject)).map(|piece| Need {
            kind: NeedKind::WorktreeGone,
            task: piece.name().into(),
            title: piece.title().map(String::from),
            text: format!("{} holds it, and the worktree {} is gone", claim.agent, claim.project_root),
            command: take_away(claim),
        }));
    }
    for finish in lives.orphans() {
        let (kept, title) = (Git::kept_ref(finish.claim.short()), finish.subject.title().map(String::from));
        if here.worktree.git.as_ref().is_some_and(|git| matches!(git.commit(&kept), Ok(Some(_)))) {
            let text = format!(
                "it is done, and no longer in the plan. `land` tests and lands it only if it is put back there. If its work is not wanted, run `git update-ref -d {kept}`"
            );
            let place = if let Subject::Item { entity, .. } = &finish.subject { entity.place.as_ref() } else { None };
            let command = match place.filter(|_| here.project.settings.commands.test.is_some()) {
                Some(place) => format!("$EDITOR {}", shell_word(&place.file)),
                None => format!("git merge {kept}"),
            };
            needs.push(Need { kind: NeedKind::InDoubt, task: finish.subject.name().into(), title, text, command });
        }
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

fn last_setback<'a>(here: &Workplace<'_>, lives: &Lives<'a>, piece: Piece<'a>) -> Option<String> {
    let claim = here.notices.tolerate(here.store.newest_attempt(piece.name(), |_| true))?.0.claim;
    match claim.status {
        ClaimStatus::Done => lives.sent_back(piece).map(|why| why.cause.clone()),
        _ => claim.progress.last_note.map(|note| note.to_string()),
    }
}

/// False where a person may know better: the trunk may have the work in another form, and nothing is going to land it.
pub(super) fn has_yet_to_land(here: &Workplace<'_>, piece: Piece<'_>, finish: &Finished) -> bool {
    let branches = here.worktree.git.as_ref().and_then(|git| git.branches().ok()).unwrap_or_default();
    finish.is_kept
        && (here.project.settings.commands.test.is_some() || here.in_trunk(finish) == Presence::Absent)
        && of_done_work(here, piece, finish, &branches).0 != NeedKind::Close
}

fn of_done_work(
    here: &Workplace<'_>,
    piece: Piece<'_>,
    finish: &Finished,
    branches: &HashMap<String, Commit>,
) -> (NeedKind, String, String) {
    let close = |text: String| (NeedKind::Close, text, command_to_close(here, piece, finish));
    let Some(trunk) = here.tip() else { return close("it is done, and still open".into()) };
    let (name, presence) = (&trunk.name, here.in_trunk(finish));
    if let Some(need) = of_another_clones_work(here, piece, finish, presence) {
        return need;
    }
    if let Some(Landing::Stalled { cause }) = &finish.landing {
        return (
            NeedKind::Land,
            format!("it is done, and when it was last to land, {cause}"),
            "project-state land".into(),
        );
    }
    if presence == Presence::Empty && !finish.was_closed() {
        return close("it is done with no file changed, and still open".into());
    }
    if let Some(Landing::Held { cause }) = &finish.landing {
        let (task, commit) = (shell_word(piece.name()), finish.commit.as_ref().and_then(|id| id.get(..7)));
        let read = commit.map(|commit| format!(" To read it, run `git diff {}...{commit}`.", shell_word(name)));
        let text = format!(
            "it is done, and {cause}.{} To have it done again, run `project-state task reopen {task} --note TEXT`",
            read.unwrap_or_default()
        );
        return (NeedKind::Approve, text, format!("project-state land --approve {task}"));
    }
    if let Some(Landing::BuiltOn { other }) = &finish.landing {
        let text = format!(
            "it is done, and contains commits of {other}, so it lands only after that task. To have it redone without them, reopen it"
        );
        return (NeedKind::Land, text, format!("project-state task reopen {}", shell_word(piece.name())));
    }
    let has_test = here.project.settings.commands.test.is_some();
    let can_land = |source: &String| {
        let tip = || here.worktree.git.as_ref()?.commit(source).ok()?;
        finish.may_land_from(|| tip().map_or(Presence::Unknown, |tip| here.trunk.presence(&tip, finish)))
    };
    let source = source_of(here, finish, branches);
    let is_in_part = has_test && source.as_ref().is_some_and(|source| !can_land(source));
    if let Some(source) = source.filter(|_| !is_in_part) {
        if has_test {
            return (NeedKind::Land, format!("it is done, and waits to land on {name}"), "project-state land".into());
        }
        let push = if branches.contains_key(name) { "" } else { " && git push" };
        return (
            NeedKind::Land,
            format!("it is done, and {name} lacks it"),
            format!("git merge {}{push}", shell_word(&source)),
        );
    }
    let is_uncommitted = Git::at(Path::new(&finish.worktree))
        .and_then(|git| git.uncommitted().ok())
        .is_some_and(|(head, files)| head.branch == finish.git_branch && !files.is_empty());
    let worktree = shell_word(&finish.worktree);
    match presence {
        _ if is_uncommitted && (finish.is_dirty || finish.was_closed()) && finish.followed_at.is_none() => {
            let text = format!("it is done, and not all of it is committed in {}", finish.worktree);
            (NeedKind::Uncommitted, text, format!("git -C {worktree} add --all && git -C {worktree} commit"))
        }
        _ if is_in_part => {
            let text = "it is done, and its commits lack some of what was uncommitted then".into();
            (NeedKind::Approve, text, format!("project-state land --approve {}", shell_word(piece.name())))
        }
        Presence::Empty => close(format!("it is done with no file changed, and still open on {name}")),
        Presence::Absent => {
            let text = "it is done, and its work is in no commit here".into();
            (NeedKind::Uncommitted, text, format!("project-state task reopen {}", shell_word(piece.name())))
        }
        _ => close(format!("it is done, and whether {name} has all of it is unknown; if it has, close it")),
    }
}

/// None unless this clone lacks the commits of `finish`, so that nothing can be done about it here but to fetch.
fn of_another_clones_work(
    here: &Workplace<'_>,
    piece: Piece<'_>,
    finish: &Finished,
    presence: Presence,
) -> Option<(NeedKind, String, String)> {
    let git = here.worktree.git.as_ref()?;
    let lacks = |id: &str| matches!(git.commit(id), Ok(None));
    if let Some(Landing::Landed { commit, .. }) = &finish.landing
        && lacks(commit)
    {
        return Some((NeedKind::Land, "it has landed, and this clone has not fetched that".into(), "git fetch".into()));
    }
    let is_unseen = finish.landing.is_some() || matches!(presence, Presence::Absent | Presence::Unknown);
    if !is_unseen || !lacks(finish.commit.as_ref()?) {
        return None;
    }
    let (task, land) = (shell_word(piece.name()), "project-state land --project-root CLONE");
    let (kind, cause, command) = match &finish.landing {
        Some(Landing::Held { cause }) => {
            (NeedKind::Approve, format!(", and {cause}"), format!("{land} --approve {task}"))
        }
        Some(Landing::Stalled { cause }) => (NeedKind::Land, format!(", where {cause}"), land.into()),
        Some(Landing::BuiltOn { other }) => (NeedKind::Land, format!(", and contains commits of {other}"), land.into()),
        _ if finish.is_dirty => (NeedKind::Uncommitted, ", where not all of it was committed".into(), land.into()),
        None if here.project.settings.commands.test.is_none() => (NeedKind::Land, String::new(), "git fetch".into()),
        _ => (NeedKind::Land, String::new(), land.into()),
    };
    let text = format!(
        "it was done in {}{cause}. Only that clone has it; if that is lost, run `project-state task reopen {task}`",
        finish.worktree
    );
    Some((kind, text, command))
}

/// What to merge in order to get the work of `finish`, and no later task's. None if nothing that the trunk lacks has it.
fn source_of(here: &Workplace<'_>, finish: &Finished, branches: &HashMap<String, Commit>) -> Option<String> {
    let (git, trunk) = (here.worktree.git.as_ref()?, &here.tip()?.commit);
    let branch = finish.git_branch.as_ref().and_then(|name| branches.get_key_value(name));
    let end =
        finish.followed_at.as_deref().and_then(Commit::parse).filter(|end| branch.is_none_or(|(_, tip)| tip != end));
    let candidates =
        end.map(|end| (end.to_string(), end)).into_iter().chain(branch.map(|(name, tip)| (name.clone(), tip.clone())));
    // An amended commit, or a formatter, changes the work's files in another way than was recorded.
    let mut candidates = candidates
        .filter(|(_, tip)| !matches!(here.trunk.presence(tip, finish), Presence::Absent | Presence::Reverted));
    let kept = Git::kept_ref(finish.claim.short());
    let Some((name, tip)) = candidates.next() else {
        let tip = git.commit(&kept).ok().flatten().filter(|_| here.in_trunk(finish).is_lacking())?;
        return here.trunk.presence(&tip, finish).has_arrived().then_some(kept);
    };
    if finish.is_dirty && here.trunk.presence(&tip, finish).has_arrived() {
        // It was committed after its claim had ended. A repository that cannot be written still has the branch.
        let _ = git.keep(finish.claim.short(), &tip);
    }
    (!git.is_ancestor(&tip, trunk).unwrap_or(true)).then_some(name)
}

fn command_to_close(here: &Workplace<'_>, piece: Piece<'_>, finish: &Finished) -> String {
    let node = match piece {
        Piece::Task(task) => return format!("project-state task done {}", task.id),
        Piece::Item(node) => node,
    };
    let entity = here.plan.view_if_readable().and_then(|view| view.entity(node).ok());
    match entity.map(|entity| how_to_close(here.project, &entity)) {
        Some(Ok(ItemState::NextStep(next_step) | ItemState::Run(next_step))) => next_step,
        _ => format!("project-state claim done {} --close", finish.claim.short()),
    }
}
