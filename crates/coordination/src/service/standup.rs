//! `standup`: how everybody's work is going, on one bounded page.

use std::collections::{HashMap, HashSet};

use project_state_base::{Result, Timestamp};
use project_state_git::{Commit, Git};
use project_state_storage::journal::Search;
use schemars::JsonSchema;
use serde::Serialize;

use super::loose_ends::{expired_claims, is_left_undone};
use super::worktrees::{Overlap, PackageOverlap, Work, WorktreeState, overlaps_among, work_under_each, worktree_of};
use crate::board::Board;
use crate::model::{Agent, Attempt, BranchName, Claim, ClaimProgress, Event, Finish, Since};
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
    /// Whether its commit, or if it was not committed yet the next on its branch, is in this checkout's HEAD;
    /// null if that cannot be known.
    pub merged: Option<bool>,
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
}

/// Gathers the stand-up.
pub fn standup(here: &Workplace<'_>, since: Since) -> Result<Standup> {
    standup_of(here, &here.board_with_warnings()?, since)
}

pub(super) fn standup_of(here: &Workplace<'_>, board: &Board, since: Since) -> Result<Standup> {
    let now = here.store.now();
    let since = since.before(now);
    let live: Vec<&Claim> = board.claims.live(now).collect();
    let lapsed = expired_claims(here, board, now);
    let listed = &live[..live.len().min(LISTED)];
    let works = work_under_each(here, listed);
    let (mut overlaps, mut package_overlaps) = overlaps_among(here, listed, &works);
    let (overlaps_total, package_overlaps_total) = (overlaps.len(), package_overlaps.len());
    overlaps.truncate(LISTED);
    package_overlaps.truncate(LISTED);
    let expired = Vec::from_iter(lapsed.iter().take(LISTED));
    let (finished, finished_total) = finished_work(here, board, since)?;
    let (decisions, decision_checkpoints_total) = decision_changes(here, since)?;
    Ok(Standup {
        now,
        since,
        active: active_work(here, board, listed, &works),
        active_total: live.len(),
        expired: active_work(here, board, &expired, &work_under_each(here, &expired)),
        expired_total: lapsed.len(),
        abandoned: abandoned_work(here, board, since)?,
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
        claim.progress.move_to(work.as_ref().map(|work| &work.head));
        ActiveWork {
            worktree: claim.project_root.clone(),
            worktree_state: worktree_of(here, &claim),
            commits: work.as_ref().and_then(|work| work.commits),
            dirty: work.as_ref().map(|work| work.is_dirty),
            last_activity: claim.progress.last_activity_at.unwrap_or(claim.claimed_at),
            closed: here.plan.is_closed(&claim, board),
            claim,
        }
    };
    claims.iter().zip(works).map(row).collect()
}

fn abandoned_work(here: &Workplace<'_>, board: &Board, since: Timestamp) -> Result<Vec<Attempt>> {
    let (events, _) = newest(here, Event::ATTEMPT_RECORDED, since, Event::ABANDONED_MEMBER)?;
    let mut seen = HashSet::new();
    let mut attempts = Vec::from_iter(events.into_iter().filter_map(listed_attempt));
    attempts.retain(|it| seen.insert(Attempt::key_of(&it.claim)) && is_left_undone(here, &it.claim, board));
    Ok(attempts)
}

fn finished_work(here: &Workplace<'_>, board: &Board, since: Timestamp) -> Result<(Vec<FinishedWork>, usize)> {
    let (events, total) = newest(here, Event::ATTEMPT_RECORDED, since, Event::DONE_MEMBER)?;
    let git = &here.worktree.git;
    let mut merged = HashMap::new();
    let row = |attempt: Attempt| {
        let closed = attempt.claim.subjects().is_empty() || here.plan.is_closed(&attempt.claim, board);
        // If the edit that closed it was not committed and is not here, neither may the rest of the work be.
        let was_closed = attempt.finish.as_ref().is_some_and(Finish::is_closed);
        let may_be_lost = was_closed && !closed && attempt.evidence.dirty == Some(true);
        let merged = git.as_ref().and_then(|git| is_merged(git, &attempt, &mut merged));
        FinishedWork { merged: merged.filter(|is_merged| !(*is_merged && may_be_lost)), closed, attempt }
    };
    Ok((events.into_iter().filter_map(listed_attempt).map(row).collect(), total))
}

fn decision_changes(here: &Workplace<'_>, since: Timestamp) -> Result<(Vec<DecisionChange>, usize)> {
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

/// The attempt that `event` records, with its first ten changed files.
fn listed_attempt(event: Event) -> Option<Attempt> {
    let Event::AttemptRecorded { mut attempt, .. } = event else { return None };
    attempt.evidence.changed_files.iter_mut().for_each(|files| files.truncate(10));
    Some(*attempt)
}

/// `known` has the commits that git has been asked about.
fn is_merged(git: &Git, attempt: &Attempt, known: &mut HashMap<Commit, Option<bool>>) -> Option<bool> {
    let ClaimProgress { git_commit, git_branch, start_commit, .. } = &attempt.claim.progress;
    let mut commit = Commit::parse(git_commit.as_ref()?)?;
    // Work that was not committed when its claim ended is in a later commit than the recorded one.
    if attempt.evidence.dirty == Some(true) {
        match git_branch.as_ref().and_then(|branch| git.commit_after(&commit, branch).ok()) {
            Some(Some(later)) => commit = later,
            unknown if git_commit == start_commit => return unknown.map(|_| false),
            _ => {}
        }
    }
    *known.entry(commit).or_insert_with_key(|commit| git.has_merged(commit).ok())
}
