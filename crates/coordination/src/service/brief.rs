//! The brief: all that an agent needs to know at the start of a session, in one read.

use project_state_base::{Code, Result, Timestamp};
use project_state_journey::Summary;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ProjectionBrief, Session, TaskView};
use crate::board::Board;
use crate::git::Git;
use crate::model::{BranchName, Checkpoint, Claim, Headline, IdPrefix, TaskStatus};
use crate::{Divergence, RepoState};

const BRANCHES_LISTED: usize = 5;
const DIVERGENCES_LISTED: usize = 2;
const NEW_CHECKPOINTS_LISTED: u64 = 5;

/// What to put in the brief.
#[derive(Debug, Clone, Default)]
pub struct BriefOptions {
    /// Leave out other branches, claims and the divergence signal.
    pub main_only: bool,
    /// Say what main has gained since this checkpoint.
    pub since: Option<IdPrefix>,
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
    /// Why a section is missing that should be there.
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

impl Session<'_> {
    pub(super) fn brief(&self, options: &BriefOptions) -> Result<Brief> {
        let board = self.store.board()?;
        let commit = board.main_head().map(|head| self.store.checkpoint(&head.id)).transpose()?;
        let recorded = commit.as_ref().map(|commit| &commit.context_blob);
        let others = Some(&board).filter(|_| !options.main_only);

        let (outage, surprise) = (self.store.outage(), self.service.location.surprise());
        let git =
            Git::at(self.service.root).map(|git| git.state(recorded.and_then(|it| it.repo_state.as_ref()))).transpose();
        let projection = self.service.surroundings.projection();
        let journey = self.service.surroundings.journey();
        let mut ledger_problems = self.service.surroundings.ledger_problems();
        ledger_problems.retain(|problem| projection.as_ref().err() != Some(problem));
        let failures = [git.as_ref().err(), projection.as_ref().err(), journey.as_ref().err()].into_iter().flatten();
        let unknown = outage.map(|it| format!("{}: checkpoints, tasks and claims are left out: {it}", it.code));
        let failures = surprise
            .iter()
            .chain(failures)
            .chain(&ledger_problems)
            .map(|error| format!("{}: {}", error.code, error.in_full()));
        let warnings = unknown.into_iter().chain(failures).collect();
        let since = options.since.as_ref().filter(|_| outage.is_none());

        let now = self.store.now();
        let live = || others.into_iter().flat_map(|board| board.claims.live(now));
        let heads = others.map(Board::active_heads).unwrap_or_default();
        let divergence = self.divergence(&board, commit.as_ref(), &heads)?;
        let tasks = board.tasks_for(&BranchName::main()).into_iter();
        Ok(Brief {
            space: Space { name: self.project_name(), project_root: self.root() },
            database: (self.service.location.shared())
                .map(|it| DatabaseState { address: it.address.to_string(), reachable: outage.is_none() }),
            now,
            freshness: since.map(|since| self.freshness(&board, since)).transpose()?,
            head: board.main_head().cloned(),
            tasks: self.task_views(&board, tasks.filter(|task| task.status != TaskStatus::Dropped), live()),
            active_branches_total: heads.len(),
            active_branches: heads.into_iter().take(BRANCHES_LISTED).cloned().collect(),
            active_claims: live().cloned().collect(),
            divergence_total: divergence.len(),
            divergence: divergence.into_iter().take(DIVERGENCES_LISTED).collect(),
            repo_state: self.tolerate(git),
            projection: self
                .tolerate(projection)
                .map(|it| self.projection_brief(it, recorded, others, now))
                .transpose()?,
            journey: self.tolerate(journey),
            commit,
            warnings,
        })
    }

    pub(super) fn divergence(
        &self,
        board: &Board,
        main: Option<&Checkpoint>,
        heads: &[&Headline],
    ) -> Result<Vec<Divergence>> {
        let Some(main) = main else { return Ok(Vec::new()) };
        let judge = |head: &&Headline| {
            let ancestor = board.common_ancestor(&main.headline, head).map(|it| self.store.checkpoint(&it.id));
            let inherited = ancestor.transpose()?.map(|ancestor| ancestor.decisions).unwrap_or_default();
            Ok(Divergence::between(main, &self.store.checkpoint(&head.id)?, &inherited))
        };
        heads.iter().map(judge).filter_map(Result::transpose).collect()
    }

    fn freshness(&self, board: &Board, since: &IdPrefix) -> Result<Freshness> {
        let known = match self.store.checkpoint(since) {
            Err(error) if error.code == Code::NotFound => self.tolerate(Err(error)),
            found => Some(found?.headline),
        };
        let seen = known.filter(|known| known.branch_name.is_main()).map_or(0, |known| known.number_on_branch);
        let total = board.main_head().map_or(0, |head| head.number_on_branch).saturating_sub(seen);
        Ok(Freshness {
            since: since.clone(),
            changed: total > 0,
            new_checkpoints: self.store.history_from(board.main_head(), total.min(NEW_CHECKPOINTS_LISTED))?,
            new_checkpoints_total: total,
        })
    }
}
