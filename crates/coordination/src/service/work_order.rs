//! The work order: a claim, with all that is needed to start on it.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use project_state_base::text::first_few;
use project_state_base::{Code, Result, Timestamp};
use project_state_projector::model::{Kind, Standing};
use project_state_projector::packages::{Packages, TouchedCode};
use project_state_projector::query::{Answer, FocusRequest, Query};
use project_state_projector::work::{WorkItem, paths_in_prose, paths_overlap};
use schemars::JsonSchema;
use serde::Serialize;

use super::earlier_work::{EarlierWork, earlier_work};
use super::memory::StandingDecision;
use super::worktrees::BusyFiles;
use super::worktrees::{Overlap, busy_files};
use crate::board::Board;
use crate::model::{Claim, ClaimedEntity, Evidence, ListEntry, ListName, Task};
use crate::workplace::Workplace;

const ATTEMPTS_LISTED: usize = 5;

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
    /// What the ledgers say of its entity. In JSON, the focus pack has that.
    #[serde(skip)]
    pub item: Option<WorkItem>,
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
    let (attempts, attempts_total) = here.notices.tolerate(attempts_at(here, &names));
    names.extend(entity.iter().flat_map(|(_, node)| node.ancestors()).map(|parent| parent.name.to_owned()));
    let files = &claim.progress.files;

    let listed = here.notices.tolerate(standing_decisions(here, board, claim));
    let records = if entity.is_some() { here.plan.decision_records() } else { Vec::new() };
    let records = records.into_iter().filter(|record| record.standing == Standing::Accepted);
    let all = records.map(StandingDecision::from).chain(listed.into_iter().map(Into::into));
    let is_about_it = |about: &String| names.contains(about) || files.iter().any(|file| paths_overlap(file, about));
    let (decisions, other_decisions): (Vec<_>, Vec<_>) = all.partition(|it| it.about.iter().any(is_about_it));
    let item = here.notices.tolerate(entity.map(|(view, node)| WorkItem::of(view, node)).transpose());
    let earlier_work = earlier_work(here, claim, item.as_ref(), board, &other_decisions);

    let others =
        || busy_files(here, &Vec::from_iter(board.claims.live(here.store.now()).filter(|it| it.id != claim.id)));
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
        decisions,
        attempts,
        attempts_total,
        earlier_work: here.notices.tolerate(earlier_work),
        overlaps,
        code: here.notices.tolerate(code_touched_by(here, claim)),
        item,
    }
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

fn attempts_at(here: &Workplace<'_>, names: &[String]) -> Result<(Vec<AttemptView>, usize)> {
    let attempts = here.store.attempts(names)?;
    let total = attempts.len();
    let views = attempts.into_iter().take(ATTEMPTS_LISTED).map(|attempt| {
        Ok(AttemptView {
            view: claim_view(here, attempt.claim)?,
            ended_at: attempt.ended_at,
            evidence: attempt.evidence,
        })
    });
    Ok((views.collect::<Result<_>>()?, total))
}
