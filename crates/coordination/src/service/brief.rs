//! The brief: all that an agent needs to know at the start of a session, in one read.

use project_state_base::{Code, Result, Timestamp};
use project_state_journey::Summary;
use project_state_workspace::export_problems;
use schemars::JsonSchema;
use serde::Serialize;

use super::idleness::Obstacle;
use super::loose_ends::{DoneButOpen, done_but_open, expired_claims};
use super::memory::StandingDecision;
use super::projection_brief::{ProjectionBrief, projection_brief};
use super::tasks::{TaskView, task_views};
use super::work_order::{ClaimView, claim_view};
use crate::board::{Board, Facts};
use crate::model::{Agent, BranchName, Checkpoint, Claim, Headline, IdPrefix, ListName, TaskId, TaskStatus};
use crate::workplace::Workplace;
use crate::{Divergence, RepoState};

const BRANCHES_LISTED: usize = 5;
const OWN_CLAIMS_LISTED: usize = 5;
const LOOSE_ENDS_LISTED: usize = 10;
const DIVERGENCES_LISTED: usize = 2;
const NEW_CHECKPOINTS_LISTED: u64 = 5;

/// What to put in the brief.
#[derive(Debug, Clone, Default)]
pub struct BriefOptions {
    /// Leave out other branches, claims and the divergence signal.
    pub main_only: bool,
    /// Say what main has gained since this checkpoint.
    pub since: Option<IdPrefix>,
    /// Whose work to open with; by default whoever is speaking.
    pub agent: Option<Agent>,
}

/// Where the project stands.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Brief {
    /// The project.
    pub space: Space,
    /// The database that holds its checkpoints, tasks and claims; null for a store on this machine.
    pub database: Option<DatabaseState>,
    /// The time by the store's clock.
    pub now: Timestamp,
    /// Who is speaking, if that is known.
    pub speaker: Option<Agent>,
    /// Their newest five claims that have not ended.
    pub your_work: Vec<ClaimView>,
    /// Who wrote the summary of main's head, if that is known.
    pub summary_author: Option<Agent>,
    /// Whether that summary is another agent's, about its own task.
    pub is_summary_anothers: bool,
    /// The decisions of main's head, with who made each and for what.
    #[serde(skip)]
    pub decisions: Vec<StandingDecision>,
    /// Those of them that were made for work that has been reverted.
    pub reverted_decisions: Vec<String>,
    /// The branch where work ends up; null without one.
    pub trunk: Option<String>,
    /// Whether the project has a test, so that done work is left to `land`.
    #[serde(skip)]
    pub lands_work: bool,
    /// Whether the trunk has commits that this checkout lacks.
    pub behind_trunk: bool,
    /// Up to 20 of the tasks that wait, for a person or for another task.
    pub waiting: Vec<Obstacle>,
    /// Up to 20 of the tasks that `land` has sent back.
    pub sent_back: Vec<Obstacle>,
    /// The newest ten claims that lapsed with their work unfinished.
    pub expired_claims: Vec<Claim>,
    /// How many there are.
    pub expired_claims_total: usize,
    /// The newest ten of the work that is done here and open in its ledger.
    pub done_but_open: Vec<DoneButOpen>,
    /// How many there are.
    pub done_but_open_total: usize,
    /// The five tasks that were done last, newest first.
    pub last_finished_tasks: Vec<TaskId>,
    /// What `--since` found.
    pub freshness: Option<Freshness>,
    /// Main's head in short.
    pub head: Option<Headline>,
    /// Main's head in full.
    pub commit: Option<Checkpoint>,
    /// Main's tasks as they are now, without the dropped ones.
    pub tasks: Vec<TaskView>,
    /// The heads of the five most recently written active branches.
    pub active_branches: Vec<Headline>,
    /// How many there are.
    pub active_branches_total: usize,
    /// Every live claim, newest first.
    pub active_claims: Vec<Claim>,
    /// The two most recently written branches that disagree with main.
    pub divergence: Vec<Divergence>,
    /// How many there are.
    pub divergence_total: usize,
    /// Null outside git.
    pub repo_state: Option<RepoState>,
    /// Null without ledgers, or if they cannot be projected.
    pub projection: Option<ProjectionBrief>,
    /// Null without a design journey, or if it cannot be read.
    pub journey: Option<Summary>,
    /// Why a section is missing that should be there, or may lack something.
    pub warnings: Vec<String>,
}

/// A shared store.
#[derive(Debug, Serialize, JsonSchema)]
pub struct DatabaseState {
    /// Its host, port and name.
    pub address: String,
    /// If not, the brief says nothing of checkpoints, tasks and claims, and `now` is this machine's.
    pub reachable: bool,
}

/// A project.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Space {
    /// The `project` setting, or else its folder's name.
    pub name: String,
    /// Its folder.
    pub project_root: String,
}

/// What main has gained since a checkpoint. Notes, tasks and claims do not count.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Freshness {
    /// What was asked about.
    pub since: IdPrefix,
    /// Whether main's head is another checkpoint.
    pub changed: bool,
    /// The newest five.
    pub new_checkpoints: Vec<Headline>,
    /// How many there are; all of main's if that checkpoint is not on main.
    pub new_checkpoints_total: u64,
}

/// Gathers the brief.
pub fn brief(here: &Workplace<'_>, options: &BriefOptions) -> Result<Brief> {
    let board = here.store.board()?;
    // A client's hook shows an agent only the brief, and not standard error.
    let mut hazards = here.hazards.of(&board);
    hazards.iter().for_each(|hazard| here.notices.add_problem(hazard));
    hazards.extend(here.hazards.of_stores_left_behind());
    let content = board.main_head().map(|head| here.store.content(&head.id)).transpose()?;
    let summary = content.as_ref().and_then(|it| it.entries(ListName::Summary).first().cloned());
    let decisions = content.as_ref().map(|it| it.entries(ListName::Decisions).to_vec()).unwrap_or_default();
    let commit = content.map(|content| content.checkpoint);
    let speaker = here.speaker(options.agent.as_ref(), &board)?;
    let recorded = commit.as_ref().map(|commit| &commit.context_blob);
    let others = Some(&board).filter(|_| !options.main_only);

    let (outage, local_store) = (here.store.outage(), here.store.location.local_store_warning());
    let git = here
        .worktree
        .git
        .as_ref()
        .map(|git| RepoState::ask(git, recorded.and_then(|then| then.repo_state.as_ref())))
        .transpose();
    here.worktree.remember_head(git.as_ref().ok().and_then(|state| Some(state.as_ref()?.head.clone())));
    let projection = here.plan.view();
    let journey = here.journey.summary();
    let mut ledger_problems = export_problems(here.project);
    ledger_problems.retain(|problem| projection.as_ref().err() != Some(problem));
    let failures = [git.as_ref().err(), projection.as_ref().err(), journey.as_ref().err()].into_iter().flatten();
    let unknown = outage.map(|it| format!("{}: checkpoints, tasks and claims are left out: {it}", it.code));
    let failures = local_store
        .iter()
        .chain(&hazards)
        .chain(failures)
        .chain(&ledger_problems)
        .map(|error| format!("{}: {}", error.code, error.in_full()));
    let warnings = unknown.into_iter().chain(failures).collect();
    let since = options.since.as_ref().filter(|_| outage.is_none());

    let lives = here.lives(&board);
    let now = lives.now;
    let decisions = Vec::from_iter(decisions.into_iter().map(|entry| StandingDecision::of(entry, &lives)));
    let live = || others.into_iter().flat_map(|board| board.claims.live(now));
    let heads = others.map(Board::active_heads).unwrap_or_default();
    let divergence = divergence(here, &board, commit.as_ref(), &heads)?;
    let tasks = board.tasks_for(&BranchName::main()).into_iter();
    let mut tasks = task_views(&lives, tasks.filter(|task| task.status != TaskStatus::Dropped));
    tasks.iter_mut().for_each(|task| _ = task.claimed_by.take_if(|_| options.main_only));
    let own = board.claims.open.iter().rev().filter(|claim| Some(&claim.agent) == speaker.as_ref());
    let expired = others.map(|_| expired_claims(&lives)).unwrap_or_default();
    let done_but_open = others.map(|_| done_but_open(&lives)).unwrap_or_default();
    Ok(Brief {
        your_work: own
            .take(OWN_CLAIMS_LISTED)
            .map(|claim| claim_view(here, claim.as_of(now)))
            .collect::<Result<_>>()?,
        is_summary_anothers: speaker.is_some()
            && summary.as_ref().is_some_and(|it| it.author != speaker && !it.about.is_empty()),
        speaker,
        summary_author: summary.and_then(|summary| summary.author),
        reverted_decisions: decisions.iter().filter(|it| it.reverted).map(|it| it.text.clone()).collect(),
        decisions,
        trunk: here.trunk_name(),
        sent_back: others.map(|_| Obstacle::sent_back(&lives)).unwrap_or_default(),
        lands_work: here.project.settings.commands.test.is_some(),
        behind_trunk: here.is_behind(),
        waiting: others.map(|_| Obstacle::waiting(&lives, here.trunk_name().as_deref())).unwrap_or_default(),
        expired_claims_total: expired.len(),
        expired_claims: expired.into_iter().take(LOOSE_ENDS_LISTED).collect(),
        done_but_open_total: done_but_open.len(),
        done_but_open: done_but_open.into_iter().take(LOOSE_ENDS_LISTED).collect(),
        last_finished_tasks: board.tasks.last_done().cloned().collect(),
        space: Space { name: here.project.name(), project_root: here.worktree.root.clone() },
        database: (here.store.location.shared())
            .map(|it| DatabaseState { address: it.address.to_string(), reachable: outage.is_none() }),
        now,
        freshness: since.map(|since| freshness(here, &board, since)).transpose()?,
        head: board.main_head().cloned(),
        tasks,
        active_branches_total: heads.len(),
        active_branches: heads.into_iter().take(BRANCHES_LISTED).cloned().collect(),
        active_claims: live().cloned().collect(),
        divergence_total: divergence.len(),
        divergence: divergence.into_iter().take(DIVERGENCES_LISTED).collect(),
        repo_state: here.notices.tolerate(git),
        projection: here
            .notices
            .tolerate(projection)
            .map(|it| projection_brief(here, it, recorded, &lives, options.main_only))
            .transpose()?,
        journey: here.notices.tolerate(journey),
        commit,
        warnings,
    })
}

pub(super) fn divergence(
    here: &Workplace<'_>,
    board: &Board,
    main: Option<&Checkpoint>,
    heads: &[&Headline],
) -> Result<Vec<Divergence>> {
    let Some(main) = main else { return Ok(Vec::new()) };
    let judge = |head: &&Headline| {
        let ancestor =
            board.common_ancestor(&main.headline, head).map(|it| here.store.list_of(&it.id, ListName::Decisions));
        let inherited = ancestor.transpose()?.unwrap_or_default().texts();
        Ok(Divergence::between(main, &here.store.checkpoint(&head.id)?, &inherited))
    };
    heads.iter().map(judge).filter_map(Result::transpose).collect()
}

fn freshness(here: &Workplace<'_>, board: &Board, since: &IdPrefix) -> Result<Freshness> {
    let known = match here.store.headline(since) {
        Err(error) if error.code == Code::NotFound => here.notices.tolerate(Err(error)),
        found => Some(found?),
    };
    let seen = known.filter(|known| known.branch_name.is_main()).map_or(0, |known| known.number_on_branch);
    let total = board.main_head().map_or(0, |head| head.number_on_branch).saturating_sub(seen);
    Ok(Freshness {
        since: since.clone(),
        changed: total > 0,
        new_checkpoints: here.store.history_from(board.main_head(), total.min(NEW_CHECKPOINTS_LISTED))?,
        new_checkpoints_total: total,
    })
}
