//! The brief: all that an agent needs to know at the start of a session, in one read.

use project_state_base::{Code, Result, Timestamp};
use project_state_journey::Summary;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ClaimView, DoneButOpen, ProjectionBrief, Session, TaskView};
use crate::board::Board;
use crate::git::Git;
use crate::model::{Agent, BranchName, Checkpoint, Claim, Headline, IdPrefix, ListName, TaskId, TaskStatus};
use crate::store::LeftBehind;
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

impl Session<'_> {
    pub(super) fn brief(&self, options: &BriefOptions, agent: Option<&Agent>) -> Result<Brief> {
        let board = self.store.board()?;
        // A client's hook shows an agent only the brief, and not standard error.
        let mut hazards = self.hazards(&board);
        hazards.iter().for_each(|hazard| self.warn_of(hazard));
        hazards.extend(self.left_behind.iter().map(LeftBehind::warning));
        let content = board.main_head().map(|head| self.store.content(&head.id)).transpose()?;
        let summary_author = content.as_ref().and_then(|it| it.entries(ListName::Summary).first()?.author.clone());
        let commit = content.map(|content| content.checkpoint);
        let speaker = self.speaker(agent, &board)?;
        let recorded = commit.as_ref().map(|commit| &commit.context_blob);
        let others = Some(&board).filter(|_| !options.main_only);

        let (outage, local_store) = (self.store.outage(), self.service.location.local_store_warning());
        let git =
            Git::at(self.service.root).map(|git| git.state(recorded.and_then(|it| it.repo_state.as_ref()))).transpose();
        // Git need not be asked again where it stands.
        self.git_head.get_or_init(|| git.as_ref().ok().and_then(|state| Some(state.as_ref()?.head.clone())));
        let projection = self.service.surroundings.projection();
        let journey = self.service.surroundings.journey();
        let mut ledger_problems = self.service.surroundings.ledger_problems();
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

        let now = self.store.now();
        let live = || others.into_iter().flat_map(|board| board.claims.live(now));
        let heads = others.map(Board::active_heads).unwrap_or_default();
        let divergence = self.divergence(&board, commit.as_ref(), &heads)?;
        let tasks = board.tasks_for(&BranchName::main()).into_iter();
        let own = board.claims.open.iter().rev().filter(|claim| Some(&claim.agent) == speaker.as_ref());
        let expired = others.map(|board| self.expired_claims(board, now)).unwrap_or_default();
        let done_but_open = others.map(|board| self.done_but_open(board)).unwrap_or_default();
        Ok(Brief {
            your_work: own
                .take(OWN_CLAIMS_LISTED)
                .map(|claim| self.claim_view(claim.as_of(now)))
                .collect::<Result<_>>()?,
            speaker,
            summary_author,
            expired_claims_total: expired.len(),
            expired_claims: expired.into_iter().take(LOOSE_ENDS_LISTED).collect(),
            done_but_open_total: done_but_open.len(),
            done_but_open: done_but_open.into_iter().take(LOOSE_ENDS_LISTED).collect(),
            last_finished_tasks: board.tasks.last_done().cloned().collect(),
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
            let ancestor =
                board.common_ancestor(&main.headline, head).map(|it| self.store.list_of(&it.id, ListName::Decisions));
            let inherited = ancestor.transpose()?.unwrap_or_default().texts();
            Ok(Divergence::between(main, &self.store.checkpoint(&head.id)?, &inherited))
        };
        heads.iter().map(judge).filter_map(Result::transpose).collect()
    }

    fn freshness(&self, board: &Board, since: &IdPrefix) -> Result<Freshness> {
        let known = match self.store.headline(since) {
            Err(error) if error.code == Code::NotFound => self.tolerate(Err(error)),
            found => Some(found?),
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
