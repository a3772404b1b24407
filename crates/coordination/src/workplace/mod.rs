//! Where a command gets its facts: the store, the plan, the worktree and the trunk. Each gathers a fact at most once, and only
//! if it is asked for.

mod benches;
mod facts;
mod hazards;
mod line;
mod plan;
mod trunk;
mod worktree;

use project_state_base::{Code, Error, Notices, Result, TraceId};
use project_state_git::{Bench, Commit, Head};
use project_state_journey::JourneyService;
use project_state_projector::View;
use project_state_storage::journal;
use project_state_workspace::{Project, Reading};

pub(crate) use self::benches::BenchSite;
pub(crate) use self::hazards::Hazards;
pub(crate) use self::line::net_changes;
pub(crate) use self::plan::Plan;
pub(crate) use self::trunk::{Tip, Trunk};
pub(crate) use self::worktree::Worktree;
use crate::board::Board;
use crate::model::Agent;
use crate::store::{CoordinationStore, Location};

/// Where the journal and the trunk stood when somebody looked. No work comes free while both stand still, but by a
/// claim's expiry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sight {
    pub(crate) journal: journal::Head,
    pub(crate) trunk: Commit,
}

/// The command that is asking.
pub struct Caller<'a> {
    /// Its project.
    pub project: &'a Project,
    /// Takes what the user should know, and does not stop the command.
    pub notices: &'a Notices,
    /// Its trace.
    pub trace_id: TraceId,
    /// Gives a fresh projection; none in a project without ledgers.
    pub read_plan: &'a dyn Fn() -> Result<Option<View>>,
}

/// What a command wants of the store, which decides what it is warned of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To read it.
    Read,
    /// To read it if it can be reached, since what this checkout knows by itself is worth having too.
    ReadIfReachable,
    /// To write to it.
    Write,
    /// To check or mend it. Such a command says itself what is wrong.
    Upkeep,
}

/// The sources of one command's facts.
pub struct Workplace<'a> {
    pub(crate) store: &'a CoordinationStore<'a>,
    pub(crate) hazards: Hazards<'a>,
    pub(crate) plan: Plan<'a>,
    pub(crate) worktree: Worktree<'a>,
    pub(crate) trunk: Trunk<'a>,
    pub(crate) journey: JourneyService<'a>,
    pub(crate) project: &'a Project,
    pub(crate) notices: &'a Notices,
}

impl Caller<'_> {
    /// Opens the store, does `work`, and closes it.
    pub fn enter<T>(&self, purpose: Purpose, work: impl Fn(&Workplace<'_>) -> Result<T>) -> Result<T> {
        if let Some(warning) = (purpose == Purpose::Write).then(|| self.project.private_store_warning()).flatten() {
            self.notices.add(warning.code, warning.message);
        }
        let location = Location::of(self.project)?;
        location.local_store_warning().iter().for_each(|warning| self.notices.add_problem(warning));
        let store = CoordinationStore::open(&location, self.trace_id, |problem| self.notices.add_problem(&problem));
        let store = store.map(|store| store.allowing_sensitive(self.project.allows_sensitive));
        match store.and_then(|store| self.work_in(&store, purpose, &work)) {
            Err(outage) if outage.code == Code::StoreUnreachable && purpose == Purpose::ReadIfReachable => {
                self.notices.add(outage.code, &outage);
                self.work_in(&CoordinationStore::unreachable(&location, self.trace_id, outage), purpose, &work)
            }
            outcome => outcome.map_err(|error: Error| location.explain(error)),
        }
    }

    /// Does `work` on the store, as our worktree `bench` sees it. If that has just been put at the trunk's tip, git need
    /// not be asked for that again.
    pub(crate) fn enter_bench<T>(
        &self,
        bench: &Bench,
        trunk: &str,
        tip: Option<&Commit>,
        work: impl Fn(Workplace<'_>) -> Result<T>,
    ) -> Result<T> {
        let project = Project::open(Some(bench.root()), bench.root())?.0.with_trunk(Some(trunk.into()));
        let read_plan = || Reading::of(&project, self.notices).view();
        self.enter(Purpose::Write, |here| {
            let there = Workplace::new(here.store, &project, self.notices, &read_plan);
            if let Some(tip) = tip {
                there.trunk.remember(Tip { name: trunk.into(), commit: tip.clone() });
                there.worktree.remember_head(Some(Head { commit: Some(tip.clone()), branch: None }.into()));
            }
            work(there)
        })
    }

    fn work_in<T>(
        &self,
        store: &CoordinationStore<'_>,
        purpose: Purpose,
        work: impl Fn(&Workplace<'_>) -> Result<T>,
    ) -> Result<T> {
        let here = Workplace::new(store, self.project, self.notices, self.read_plan);
        if purpose != Purpose::Upkeep {
            here.hazards.of_stores_left_behind().for_each(|warning| self.notices.add_problem(&warning));
        }
        let outcome = work(&here);
        if store.has_written() {
            store.location.label_after_write(&here.hazards.left_behind);
        }
        outcome
    }
}

impl<'a> Workplace<'a> {
    fn new(
        store: &'a CoordinationStore<'a>,
        project: &'a Project,
        notices: &'a Notices,
        read_plan: &'a dyn Fn() -> Result<Option<View>>,
    ) -> Self {
        Self {
            store,
            hazards: Hazards::around(store, project),
            plan: Plan::new(project, notices, read_plan),
            worktree: Worktree::new(project, notices, store.location.shared().is_some()),
            trunk: Trunk::new(project, notices, store),
            journey: JourneyService { root: &project.root, notices },
            project,
            notices,
        }
    }

    /// The board, after a warning for each hazard.
    pub(crate) fn board_with_warnings(&self) -> Result<Board> {
        self.store.board().inspect(|board| self.warn_of_hazards(board))
    }

    pub(crate) fn warn_of_hazards(&self, board: &Board) {
        self.hazards.of(board).iter().for_each(|hazard| self.notices.add_problem(hazard));
    }

    /// Who is speaking: the agent that is named, or else the one that holds live claims from this worktree.
    pub(crate) fn speaker(&self, flag: Option<&Agent>, board: &Board) -> Result<Option<Agent>> {
        let Worktree { root, machine, .. } = &self.worktree;
        let holder = || board.claims.sole_agent_in(root, machine.as_deref(), self.store.now()).cloned();
        Ok(named_agent(flag)?.or_else(holder))
    }
}

/// The agent that a flag or else the environment names.
pub(crate) fn named_agent(flag: Option<&Agent>) -> Result<Option<Agent>> {
    flag.map_or_else(
        || project_state_workspace::settings::name_in("PROJECT_STATE_AGENT"),
        |agent| Ok(Some(agent.clone())),
    )
}
