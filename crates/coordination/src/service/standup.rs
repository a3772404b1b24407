//! `standup`: how everybody's work is going, on one bounded page.

use std::collections::{BTreeMap, HashMap, HashSet};

use project_state_base::{Code, Result, Timestamp};
use project_state_git::Commit;
use project_state_projector::work::WorkFilter;
use project_state_storage::journal::Search;
use project_state_workspace::UnreadPlan;
use schemars::JsonSchema;
use serde::Serialize;

use super::idleness::{self, Idle, Obstacle, TaskState};
use super::loose_ends::{expired_claims, is_left_undone};
use super::memory::is_for_reverted_work;
use super::needs_you::{Need, needs};
use super::overlaps::{Overlap, PackageOverlap, overlaps_among};
use super::worktrees::{Work, WorktreeState, work_under_each, worktree_of};
use crate::board::presence::Presence;
use crate::board::{Board, Chooser, Facts, Life, Lives};
use crate::model::{Agent, Attempt, BranchName, Claim, Event, Finish, Id, Landing, Since};
use crate::workplace::Workplace;

/// The most rows of each list.
const LISTED: usize = 50;

/// Everybody's work. Each list has the newest 50.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Standup {
    /// The time by the store's clock.
    pub now: Timestamp,
    /// The start of the period that `abandoned`, `finished` and `decisions` cover.
    pub since: Timestamp,
    /// The branch where work ends up; null without one.
    pub trunk: Option<String>,
    /// What only a person can settle.
    pub needs_you: Vec<Need>,
    /// How much there is.
    pub needs_you_total: usize,
    /// Why an agent would get no work; null if some is free.
    pub idle: Option<Idle>,
    /// The plans that have open work, and are not read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread_plans: Vec<UnreadPlan>,
    /// Up to 20 of the tasks that wait, for a person or for another task.
    pub waiting: Vec<Obstacle>,
    /// Up to 20 of the tasks that `land` has sent back.
    pub sent_back: Vec<Obstacle>,
    /// How many tasks are in each state.
    pub counts: BTreeMap<TaskState, usize>,
    /// The live claims.
    pub active: Vec<ActiveWork>,
    /// How many there are.
    pub active_total: usize,
    /// The claims that lapsed with their work unfinished.
    pub expired: Vec<ActiveWork>,
    /// How many there are.
    pub expired_total: usize,
    /// Of the newest 50 claims that were abandoned, those whose work nobody has claimed or finished since.
    pub abandoned: Vec<Attempt>,
    /// The claims that ended `done`.
    pub finished: Vec<FinishedWork>,
    /// How many there are.
    pub finished_total: usize,
    /// The pairs of listed live claims, in different worktrees, that have changed the same files.
    pub overlaps: Vec<Overlap>,
    /// How many there are.
    pub overlaps_total: usize,
    /// The pairs of those claims that have changed files in the same packages.
    pub package_overlaps: Vec<PackageOverlap>,
    /// How many there are.
    pub package_overlaps_total: usize,
    /// What the newest 50 checkpoints added and dropped, up to 100 decisions.
    pub decisions: Vec<DecisionChange>,
    /// How many checkpoints changed decisions.
    pub decision_checkpoints_total: usize,
}

/// A claim that has not ended, and its worktree.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ActiveWork {
    /// The claim, with git's branch and commit as they are now if its worktree is here.
    #[serde(flatten)]
    pub claim: Claim,
    /// The folder that it was made from.
    pub worktree: String,
    /// Whether that can be looked at.
    pub worktree_state: WorktreeState,
    /// The commits there since the claim; null if that is unknown.
    pub commits: Option<u64>,
    /// Whether it has uncommitted changes; null if that is unknown.
    pub dirty: Option<bool>,
    /// When it was last made, renewed or given a checkpoint.
    pub last_activity: Timestamp,
    /// Whether its work is already closed in this checkout.
    pub closed: bool,
}

/// A claim that ended `done`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct FinishedWork {
    /// Its record, with the first ten changed files.
    #[serde(flatten)]
    pub attempt: Attempt,
    /// Whether the trunk has its work; null if that cannot be known.
    pub merged: Option<bool>,
    /// What `land` last did with it, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landing: Option<Landing>,
    /// Whether the trunk had it, and has reverted it.
    pub reverted: bool,
    /// Where its task is now; null if this checkout has no such task.
    pub state: Option<TaskState>,
    /// Whether its work is closed in this checkout.
    pub closed: bool,
}

/// A decision that was added or dropped.
#[derive(Debug, Serialize, JsonSchema)]
pub struct DecisionChange {
    /// `added` or `dropped`.
    pub change: &'static str,
    /// The decision.
    pub text: String,
    /// Who changed it.
    pub author: Option<Agent>,
    /// When.
    pub at: Timestamp,
    /// On which line of reasoning.
    pub branch_name: BranchName,
    /// Whether it was made for work that has been reverted.
    pub reverted: bool,
}

/// Gathers the stand-up.
pub fn standup(here: &Workplace<'_>, since: Since) -> Result<Standup> {
    if let Some(error) = here.trunk.find(&here.worktree).err().filter(|it| it.code == Code::SettingInvalid) {
        return Err(error);
    }
    standup_of(here, &here.lives(&here.board_with_warnings()?), since)
}

pub(super) fn standup_of(here: &Workplace<'_>, lives: &Lives<'_>, since: Since) -> Result<Standup> {
    let (board, now) = (lives.board, lives.now);
    let since = since.before(now);
    let live: Vec<&Claim> = board.claims.live(now).collect();
    let lapsed = expired_claims(lives);
    let listed = &live[..live.len().min(LISTED)];
    let works = work_under_each(here, board, listed);
    let (mut overlaps, mut package_overlaps) = overlaps_among(here, listed, &works);
    let (overlaps_total, package_overlaps_total) = (overlaps.len(), package_overlaps.len());
    overlaps.truncate(LISTED);
    package_overlaps.truncate(LISTED);
    let expired = Vec::from_iter(lapsed.iter().take(LISTED));
    let (finished, finished_total) = finished_work(here, lives, since)?;
    let (decisions, decision_checkpoints_total) = decision_changes(here, lives, since)?;
    // As an agent finds it to whom nothing is assigned.
    let chooser = Chooser {
        lives,
        agent: "",
        intent: None,
        branch: &BranchName::main(),
        filter: &WorkFilter::default(),
        unit: crate::board::Unit::Item,
        manner: crate::board::Manner::ByHand,
    };
    let survey = idleness::survey(&chooser)?;
    let is_idle = !survey.iter().any(|(_, life)| matches!(life, Life::Free));
    let (needs_you, needs_you_total) = needs(here, lives, &survey, is_idle, LISTED, |_| true)?;
    Ok(Standup {
        now,
        since,
        trunk: here.trunk_name(),
        needs_you,
        unread_plans: here.plan.unread().to_vec(),
        sent_back: Obstacle::sent_back(lives),
        waiting: Obstacle::waiting(lives, here.trunk_name().as_deref()),
        needs_you_total,
        counts: idleness::counts(&survey),
        idle: here.notices.tolerate(is_idle.then(|| Idle::of(here, &chooser, survey)).transpose()),
        active: active_work(here, board, listed, &works),
        active_total: live.len(),
        expired: active_work(here, board, &expired, &work_under_each(here, board, &expired)),
        expired_total: lapsed.len(),
        abandoned: abandoned_work(here, lives, since)?,
        finished,
        finished_total,
        overlaps,
        overlaps_total,
        package_overlaps,
        package_overlaps_total,
        decisions,
        decision_checkpoints_total,
    })
}

fn active_work(here: &Workplace<'_>, board: &Board, claims: &[&Claim], works: &[Option<Work>]) -> Vec<ActiveWork> {
    let row = |(claim, work): (&&Claim, &Option<Work>)| {
        let mut claim = (*claim).clone();
        claim.progress.move_to(work.as_ref().map(|work| work.head.clone().into()).as_ref());
        ActiveWork {
            worktree: claim.project_root.clone(),
            worktree_state: worktree_of(here, &claim),
            commits: work.as_ref().and_then(|work| work.commits),
            dirty: work.as_ref().and_then(Work::is_dirty),
            last_activity: claim.progress.last_activity_at.unwrap_or(claim.claimed_at),
            closed: here.plan.is_closed(&claim, board),
            claim,
        }
    };
    claims.iter().zip(works).map(row).collect()
}

fn abandoned_work(here: &Workplace<'_>, lives: &Lives<'_>, since: Timestamp) -> Result<Vec<Attempt>> {
    let (events, _) = newest(here, Event::ATTEMPT_RECORDED, since, Event::ABANDONED_MEMBER)?;
    let mut seen = HashSet::new();
    let attempt =
        |event| if let Event::AttemptRecorded { attempt, .. } = event { Some(shortened(*attempt)) } else { None };
    let mut attempts = Vec::from_iter(events.into_iter().filter_map(attempt));
    attempts.retain(|it| seen.insert(Attempt::key_of(&it.claim)) && is_left_undone(lives, &it.claim));
    Ok(attempts)
}

fn finished_work(here: &Workplace<'_>, lives: &Lives<'_>, since: Timestamp) -> Result<(Vec<FinishedWork>, usize)> {
    let (events, total) = newest(here, Event::ATTEMPT_RECORDED, since, Event::DONE_MEMBER)?;
    // A piece of work can be held and approved before it lands.
    let search = Search { kind: Event::LANDING_RECORDED, since, texts: &[] };
    let landing = |event| if let Event::LandingRecorded { id, landing } = event { Some((id, landing)) } else { None };
    let landings = if events.is_empty() { Vec::new() } else { here.store.search(search, 4 * LISTED)? };
    let mut landings: HashMap<Id, Landing> = landings.into_iter().rev().filter_map(landing).collect();
    let mut rows = Vec::new();
    // Oldest first, so that the trunk's history is read once.
    for event in events.into_iter().rev() {
        let Event::AttemptRecorded { attempt, changes, .. } = event else { continue };
        let is_of_version_2 = changes.is_none();
        let presence = here.tip().map(|tip| here.trunk.presence_of(&tip.commit, &attempt, changes));
        let merged = presence.and_then(|presence| is_merged(here, &attempt, presence, is_of_version_2));
        let piece = attempt.claim.held().find_map(|subject| lives.find(&subject));
        rows.push(FinishedWork {
            merged,
            landing: landings.remove(&attempt.claim.id),
            reverted: presence == Some(Presence::Reverted),
            state: piece.map(|piece| TaskState::of(lives.of(piece))),
            closed: attempt.claim.subjects().is_empty() || here.plan.is_closed(&attempt.claim, lives.board),
            attempt: shortened(*attempt),
        });
    }
    rows.reverse();
    Ok((rows, total))
}

fn is_merged(here: &Workplace<'_>, attempt: &Attempt, presence: Presence, is_of_version_2: bool) -> Option<bool> {
    let Claim { entity, title, progress, .. } = &attempt.claim;
    let is_closed_on_trunk =
        || Some(here.plan_on_trunk()?.find(entity.as_ref()?, title.as_deref()).item()?.is_finished());
    match presence {
        Presence::Present => Some(true),
        // It may have been changed after it was done.
        Presence::Otherwise if is_closed_on_trunk() == Some(true) => None,
        Presence::Absent | Presence::Otherwise | Presence::Reverted => Some(false),
        // Its mark in the plan is all that it has to merge.
        Presence::Empty if attempt.finish.as_ref().is_some_and(Finish::is_closed) => is_closed_on_trunk(),
        // Such a record stands for its commit, whatever that changed.
        Presence::Empty if is_of_version_2 => here
            .worktree
            .git
            .as_ref()?
            .is_ancestor(&Commit::parse(progress.git_commit.as_ref()?)?, &here.tip()?.commit)
            .ok(),
        Presence::Empty | Presence::Unknown | Presence::Superseded => None,
    }
}

fn decision_changes(here: &Workplace<'_>, lives: &Lives<'_>, since: Timestamp) -> Result<(Vec<DecisionChange>, usize)> {
    let (events, total) = newest(here, Event::LIST_CHANGED, since, Event::DECISIONS_MEMBER)?;
    let mut changes = Vec::new();
    for event in events {
        let Event::ListChanged(change) = event else { continue };
        let texts =
            change.added.iter().map(|text| ("added", text)).chain(change.dropped.iter().map(|text| ("dropped", text)));
        changes.extend(texts.map(|(word, text)| DecisionChange {
            change: word,
            text: text.clone(),
            author: change.author.clone(),
            at: change.created_at,
            branch_name: change.branch_name.clone(),
            reverted: word == "added" && is_for_reverted_work(lives, &change.about, change.created_at),
        }));
    }
    changes.truncate(2 * LISTED);
    Ok((changes, total))
}

/// The newest events of a kind that have a `member`, and how many there are.
fn newest(here: &Workplace<'_>, kind: &str, since: Timestamp, member: &str) -> Result<(Vec<Event>, usize)> {
    let texts = [member.to_owned()];
    let search = Search { kind, since, texts: &texts };
    let events = here.store.search(search, LISTED)?;
    let total = if events.len() < LISTED { events.len() } else { here.store.count(search)? };
    Ok((events, total))
}

/// With its first ten changed files.
fn shortened(mut attempt: Attempt) -> Attempt {
    attempt.evidence.changed_files.iter_mut().for_each(|files| files.truncate(10));
    attempt
}
