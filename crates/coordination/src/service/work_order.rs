//! The work order: a claim, with all that is needed to start on it.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use project_state_base::text::{as_typed, first_few};
use project_state_base::{Code, Result, Timestamp, vocabulary};
use project_state_git::Commit;
use project_state_projector::model::{Kind, Standing};
use project_state_projector::packages::{Packages, TouchedCode};
use project_state_projector::query::{Answer, FocusRequest, Query};
use project_state_projector::work::{PathSet, WorkItem, paths_in_prose};
use project_state_workspace::warn_of_old_exports;
use schemars::JsonSchema;
use serde::Serialize;

use super::earlier_work::{EarlierWork, earlier_work};
use super::memory::StandingDecision;
use super::overlaps::{BusyFiles, Overlap};
use super::waiting::open_questions_about;
use crate::board::{Board, Lives, Piece, Return};
use crate::model::{
    Attempt, Claim, ClaimedEntity, Event, Evidence, ListEntry, ListName, SentBack, Subject, Task, Wait, Word,
};
use crate::workplace::Workplace;

const ATTEMPTS_LISTED: usize = 5;
const COMMITS_LISTED: usize = 10;

vocabulary! {
    /// Why work that was finished is to be done again.
    Returned { Reverted = "reverted", Reopened = "reopened" }
}

/// A new claim, with what is needed to start on it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Claimed {
    /// The claim.
    #[serde(flatten)]
    pub claim: Claim,
    /// Its task.
    pub task: Option<Task>,
    /// The reply of `query focus_pack`, if `claim next` chose an entity.
    pub focus_pack: Option<Answer>,
    /// Whether the agent held it already.
    pub resumed: bool,
    /// The agent's own last summary under it.
    pub last_summary: Option<String>,
    /// The branch where work ends up; null without one.
    pub trunk: Option<String>,
    /// Why it is open again, if it was finished before.
    pub returned: Option<Returned>,
    /// Why `land` sent the last work on it back, if it did.
    pub sent_back: Option<SentBackView>,
    /// Whether `land` will close it.
    #[serde(skip)]
    pub is_closed_by_landing: bool,
    /// Whether `run` has put the work of an earlier attempt into the worktree.
    #[serde(skip)]
    pub has_earlier_work: bool,
    /// Whether all its parts are finished, so that only checking and closing it remain.
    pub parts_finished: bool,
    /// The commands that the work must pass in order to land.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    /// What people answered, and the notes with which they reopened it, oldest first.
    pub answers: Vec<Word>,
    /// The open questions that were recorded about it.
    pub open_questions: Vec<ListEntry>,
    /// The standing decisions about the work, its parents and its files: the records, then the rest, oldest first.
    pub decisions: Vec<StandingDecision>,
    /// The newest five earlier attempts at it.
    pub attempts: Vec<AttemptView>,
    /// How many there are.
    pub attempts_total: usize,
    /// Up to five pieces of finished work with a note or a decision: what it needs and its parts, then its siblings.
    pub earlier_work: Vec<EarlierWork>,
    /// The live claims that name or have changed the same files.
    pub overlaps: Vec<Overlap>,
    /// The packages that hold its files, if it names any that are in one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<TouchedCode>,
    /// The files and folders beside its plan that are worth reading, and that the projection does not name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_documents: Vec<String>,
    /// What the ledgers say of its entity. In JSON, the focus pack has that.
    #[serde(skip)]
    pub item: Option<WorkItem>,
}

/// Why work was sent back, and what it has yet to meet.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SentBackView {
    /// Why.
    #[serde(flatten)]
    pub why: SentBack,
    /// The subjects of the newest ten commits that the trunk has and the work lacks.
    pub landed_meanwhile: Vec<String>,
}

/// A claim, with what its holder last said.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ClaimView {
    /// The claim.
    #[serde(flatten)]
    pub claim: Claim,
    /// The summary of its holder's last checkpoint that gave one, or else the last message.
    pub last_summary: Option<String>,
}

/// An earlier claim on the same work.
#[derive(Debug, Serialize, JsonSchema)]
pub struct AttemptView {
    /// The claim, as it ended.
    #[serde(flatten)]
    pub view: ClaimView,
    /// When.
    pub ended_at: Timestamp,
    /// What could be seen of its work then.
    #[serde(flatten)]
    pub evidence: Evidence,
    /// What it left the task waiting for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<Wait>,
}

/// The claim stands whatever happens here, so a part that cannot be read is only a warning.
/// Without a `pack_ceiling` there is no focus pack.
pub(super) fn work_order(
    here: &Workplace<'_>,
    claim: &Claim,
    board: &Board,
    pack_ceiling: Option<usize>,
    busy: &OnceCell<Vec<BusyFiles>>,
) -> Claimed {
    let entity = here.plan.node_of(claim);
    let pack = entity.zip(pack_ceiling).map(|((view, node), ceiling)| {
        Query::FocusPack(FocusRequest { ceiling, ..FocusRequest::of(node.name) }).answer(view)
    });
    let mut names = claim.subjects();
    names.extend(claim.entity.iter().flat_map(ClaimedEntity::names).skip(1).map(ToString::to_string));
    let lives = here.lives(board);
    let pieces = Vec::from_iter(claim.held().filter_map(|subject| lives.find(&subject)));
    names.extend(pieces.iter().flat_map(|piece| lives.histories_of(*piece)).map(|it| it.subject.name().to_owned()));
    let (attempts, answers) = here.notices.tolerate(story_of(here, &lives, &names, &pieces));
    let attempts_total = attempts.len();
    let attempts = attempts.into_iter().take(ATTEMPTS_LISTED).map(|attempt| attempt_view(here, attempt));
    let open_questions = pieces.first().map(|piece| open_questions_about(here, &lives, *piece));
    names.extend(entity.iter().flat_map(|(_, node)| node.ancestors()).map(|parent| parent.name.to_owned()));
    let files = &claim.progress.files;

    let listed = here.notices.tolerate(standing_decisions(here, board, claim));
    let records = if entity.is_some() { here.plan.decision_records() } else { Vec::new() };
    let records = records.into_iter().filter(|record| record.standing == Standing::Accepted);
    let all = records.map(StandingDecision::from).chain(listed.into_iter().map(|it| StandingDecision::of(it, &lives)));
    let (decisions, other_decisions): (Vec<_>, Vec<_>) = all.partition(|it| {
        it.about.iter().any(|about| names.contains(about))
            || !PathSet::of(files).shared_with(&PathSet::of(&it.about)).is_empty()
    });
    let mut item = here.notices.tolerate(entity.map(|(view, node)| WorkItem::of(view, node)).transpose());
    let other_documents = add_documents(here, claim, item.as_mut());
    for other in item.iter_mut().flat_map(|item| item.children.iter_mut().chain(&mut item.needs)) {
        other.is_finished |=
            matches!(lives.labelled(other.uri.as_str()), Some(Piece::Item(node)) if lives.is_delivered(node));
    }
    if entity.is_some() {
        warn_of_old_exports(here.project, here.notices);
    }
    let earlier_work = earlier_work(here, claim, item.as_ref(), &lives, &other_decisions);

    let others = || BusyFiles::all(here, board, Some(&claim.id));
    let busy = if files.is_empty() { &[][..] } else { busy.get_or_init(others) };
    let overlaps =
        Vec::from_iter(busy.iter().filter_map(|other| Overlap::of([claim, &other.claim], other.shared_with(files))));
    if !overlaps.is_empty() {
        let agents = first_few(&Vec::from_iter(overlaps.iter().map(|overlap| &*overlap.agents[1])));
        here.notices.add(Code::FilesOverlap, format!("this work shares files with the work of {agents}"));
    }
    Claimed {
        claim: claim.clone(),
        task: board.task_of(claim).cloned(),
        focus_pack: here.notices.tolerate(pack.transpose()),
        resumed: false,
        last_summary: here.notices.tolerate(last_summary(here, claim)),
        trunk: here.trunk_name(),
        returned: pieces.iter().find_map(|piece| lives.return_of(*piece)).map(|(why, _)| match why {
            Return::Reverted => Returned::Reverted,
            Return::Reopened => Returned::Reopened,
        }),
        parts_finished: entity.is_some_and(|(_, node)| {
            node.children().next().is_some() && node.children().all(|it| lives.is_delivered(it))
        }),
        tests: Vec::from_iter(
            here.project.settings.commands.test.iter().filter_map(|test| Some(as_typed(&test.words()?))),
        ),
        sent_back: pieces.iter().find_map(|piece| lives.sent_back(*piece)).map(|why| sent_back_view(here, why)),
        is_closed_by_landing: here.lands_work(),
        has_earlier_work: false,
        answers,
        open_questions: here.notices.tolerate(open_questions.transpose()).unwrap_or_default(),
        decisions,
        attempts: here.notices.tolerate(attempts.collect()),
        attempts_total,
        earlier_work: here.notices.tolerate(earlier_work),
        overlaps,
        code: here.notices.tolerate(code_touched_by(here, claim)),
        other_documents,
        item,
    }
}

/// Adds the documents that lie beside the plan to those that the projection has for `item`, and gives them.
fn add_documents(here: &Workplace<'_>, claim: &Claim, item: Option<&mut WorkItem>) -> Vec<String> {
    let entity = here.plan.node_of(claim).and_then(|(view, node)| view.entity(node).ok());
    let Some((item, entity)) = item.zip(entity) else { return Vec::new() };
    let mut documents = here.project.documents_for(&entity);
    documents.retain(|path| !item.description.documents.contains(path));
    item.description.documents.extend(documents.iter().cloned());
    documents
}

/// The packages of the claim's files and of the paths in its task's prose; without any, of those in its parent task's.
fn code_touched_by(here: &Workplace<'_>, claim: &Claim) -> Result<Option<TouchedCode>> {
    let mut files = BTreeSet::from_iter(claim.progress.files.iter().cloned());
    if let Some((view, node)) = here.plan.node_of(claim).filter(|(_, node)| node.kind == Kind::Task) {
        let exists = |name: &str| here.project.root.join(name).exists();
        files.extend(paths_in_prose(view, node, exists)?);
        if let Some(parent) = node.ancestors().first().filter(|parent| parent.is_work && files.is_empty()) {
            files.extend(paths_in_prose(view, *parent, exists)?);
        }
    }
    let files = Vec::from_iter(files);
    let view = if files.is_empty() { None } else { here.plan.view()? };
    view.map_or(Ok(None), |view| Ok(Packages::of(view)?.touched_by(view, &files)))
}

pub(super) fn claim_view(here: &Workplace<'_>, claim: Claim) -> Result<ClaimView> {
    Ok(ClaimView { last_summary: last_summary(here, &claim)?, claim })
}

fn last_summary(here: &Workplace<'_>, claim: &Claim) -> Result<Option<String>> {
    Ok(match (&claim.progress.summary_checkpoint_id, &claim.progress.last_checkpoint_id) {
        (Some(id), _) => here.store.list_of(id, ListName::Summary)?.texts().pop(),
        (None, Some(id)) => Some(here.store.headline(id)?.message.to_string()),
        (None, None) => None,
    })
}

fn standing_decisions(here: &Workplace<'_>, board: &Board, claim: &Claim) -> Result<Vec<ListEntry>> {
    let list = board.tip(&claim.branch_name).map(|tip| here.store.list_of(&tip.id, ListName::Decisions));
    Ok(list.transpose()?.unwrap_or_default().entries)
}

/// The attempts at any of `pieces`, newest first, and the words that freed them, oldest first. The journal has them
/// under `names`, which other tasks may have had too.
fn story_of<'a>(
    here: &Workplace<'_>,
    lives: &Lives<'a>,
    names: &[String],
    pieces: &[Piece<'a>],
) -> Result<(Vec<Attempt>, Vec<Word>)> {
    let remembered = Vec::from_iter(pieces.iter().flat_map(|piece| lives.histories_of(*piece)).map(|it| &it.subject));
    let is_it = |subject: &Subject| {
        remembered.iter().any(|it| it.is_alike(subject))
            || lives.find(subject).is_some_and(|found| pieces.iter().any(|it| it.name() == found.name()))
    };
    let (mut attempts, mut words) = (Vec::new(), Vec::new());
    for event in here.store.story(names)? {
        match event {
            Event::AttemptRecorded { attempt, .. } if attempt.claim.held().any(|it| is_it(&it)) => {
                attempts.push(*attempt)
            }
            Event::TaskReleased { release, .. }
                if release.word.says_anything() && release.subjects.iter().any(is_it) =>
            {
                words.insert(0, release.word);
            }
            _ => {}
        }
    }
    Ok((attempts, words))
}

fn sent_back_view(here: &Workplace<'_>, why: &SentBack) -> SentBackView {
    let steps = || {
        let (git, tip, work) = (here.worktree.git.as_ref()?, &here.tip()?.commit, Commit::parse(&why.work)?);
        git.last_steps(tip, git.count_steps(tip, Some(&work)).ok()?.min(COMMITS_LISTED)).ok()
    };
    let subjects = steps().into_iter().flatten().map(|step| step.text.lines().next().unwrap_or_default().into());
    SentBackView { why: why.clone(), landed_meanwhile: subjects.collect() }
}

fn attempt_view(here: &Workplace<'_>, attempt: Attempt) -> Result<AttemptView> {
    let Attempt { claim, ended_at, evidence, waits_for, .. } = attempt;
    Ok(AttemptView { view: claim_view(here, claim)?, ended_at, evidence, waits_for })
}
