//! All that is checked and settled before a run starts its first agent.

use std::sync::atomic::{AtomicBool, Ordering};

use project_state_base::secrets::masked;
use project_state_base::text::{as_typed, first_few};
use project_state_base::{Code, Error, Result};
use project_state_git::{Git, Snapshot};
use project_state_ledgers::Choice;
use project_state_projector::model::{Description, Withheld};
use project_state_projector::work::WorkFilter;
use project_state_projector::{Node, View};
use project_state_workspace::committed::settings_in;
use project_state_workspace::settings::{Commands, STORE_VARIABLE, UserCommand};

use super::request::Request;
use crate::board::{Chooser, Lives, Manner};
use crate::landing::{fetch_tip, missing_program};
use crate::model::BranchName;
use crate::workplace::{Tip, Workplace};

/// A run that can begin. Its seats share it.
#[derive(Debug)]
pub struct Run {
    /// What was asked for.
    pub request: Request,
    /// The trunk's name.
    pub trunk: String,
    pub(super) filter: WorkFilter,
    pub(super) manner: Manner,
    pub(super) branch: BranchName,
    /// As the trunk had them at the start.
    pub(super) commands: Commands,
    pub(super) tests: Vec<String>,
    /// What every agent needs in order to find the same store and trunk.
    pub(super) variables: Vec<(&'static str, String)>,
    /// Whether any agent has shown that it works, by a change or by ending its claim.
    pub(super) is_proven: AtomicBool,
    is_halted: AtomicBool,
}

impl Run {
    /// Refuses what would otherwise fail on every task. It changes nothing, but fetches a remote trunk.
    pub fn prepare(here: &Workplace<'_>, request: &Request) -> Result<Self> {
        here.store.location.require_intended()?;
        let folder = std::env::current_dir().map_err(Error::internal)?;
        let client = match request.client.found_from(&folder) {
            Err(missing) if request.is_rehearsal => {
                here.notices.add_problem(&missing);
                request.client.clone()
            }
            found => found?,
        };
        let request = Request { client, ..request.clone() };
        let next_step = "commit the plan to a git branch, and name that with --trunk if it is not checked out";
        let no_trunk = || Error::new(Code::CannotRun, "there is no trunk to land work on", next_step);
        let (git, tip) = here.worktree.git.as_ref().zip(here.trunk.find(&here.worktree)?).ok_or_else(no_trunk)?;
        let tip = Tip { commit: fetch_tip(git, &git.branch_called(&tip.name)?, &tip.name)?, name: tip.name.clone() };
        here.project.keep_trunk(&tip.name);
        git.require_identity().map_err(|cause| {
            Error::caused_by(Code::CannotRun, cause, "set user.name and user.email with `git config`")
        })?;
        if request.limits.cost.is_some() && !request.client.reports_cost() {
            let message = "this agent reports no cost, so --max-cost would not limit anything";
            return Err(Error::new(Code::CannotRun, message, "limit the run with --max-tasks"));
        }

        let view = here.plan.view()?;
        let filter = request.filter.clone().map_or_else(|| view.map_or(Ok(WorkFilter::default()), current_plan), Ok)?;
        require_committed(here, git, &tip, &filter)?;
        let commands = settings_in(here.project, git, &tip.commit)?.commands;
        let tests: Vec<String> =
            request.landing.proof.commands(here, &commands)?.iter().map(|words| as_typed(words)).collect();
        // What is not installed yet may be by `setup`, and a file may be the work of the first task.
        let first_command = commands.setup.as_ref().and_then(UserCommand::words).map(|words| as_typed(&words));
        if let Some(command) = first_command.as_ref().or(tests.first())
            && let Some(program) = missing_program(command, &here.project.root)
        {
            let message =
                format!("no work could land, since `{}` needs `{program}`, which is not on PATH", masked(command));
            let next_step = "install it, or commit another `test` or `setup` in .project-state.yaml";
            return Err(Error::new(Code::CannotRun, message, next_step));
        }
        let store = here.project.chosen_store().map(|store| (STORE_VARIABLE, store.to_string_lossy().into_owned()));
        Ok(Self {
            manner: Manner::Supervised { takes_all_tasks: request.filter.is_none() },
            variables: store.into_iter().chain([("PROJECT_STATE_TRUNK", tip.name.clone())]).collect(),
            trunk: tip.name,
            branch: BranchName::main(),
            request,
            filter,
            commands,
            tests,
            is_proven: AtomicBool::new(false),
            is_halted: AtomicBool::new(false),
        })
    }

    /// The part of the plan that it works on, in words; none for all of it.
    pub fn scope(&self) -> Option<String> {
        let label = self.filter.label.as_ref().map(|label| format!("label {label}"));
        let parts: Vec<String> = self.filter.under.iter().cloned().chain(label).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    /// How many of the plan's items are open outside its scope.
    pub(super) fn open_elsewhere(&self, here: &Workplace<'_>) -> Result<usize> {
        let Some(view) = here.plan.view()? else { return Ok(0) };
        let passes = self.filter.over(view)?;
        let is_open =
            |node: &Node<'_>| node.is_work && !node.is_finished() && node.withheld != Some(Withheld::SetAside);
        Ok(view.nodes().filter(is_open).filter(|node| !passes(*node)).count())
    }

    /// Has every agent stopped, and its work kept.
    pub fn halt(&self) {
        self.is_halted.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_halted(&self) -> bool {
        self.is_halted.load(Ordering::Relaxed)
    }

    pub(super) fn chooser<'r, 'a>(&'r self, lives: &'r Lives<'a>) -> Chooser<'r, 'a> {
        let Self { filter, manner, branch, request, .. } = self;
        Chooser { lives, agent: "", intent: None, branch, filter, unit: request.unit, manner: *manner }
    }
}

/// Of a plan of boxes, the feature that its tool names or that ranks first, since old ones keep stray boxes. Of a
/// tracker, all.
fn current_plan(view: &View) -> Result<WorkFilter> {
    let only = |name: &str| WorkFilter { under: Some(name.into()), label: None };
    let mut first = None;
    for node in view.nodes().filter(|node| node.kind.has_progress()) {
        let is_feature = !node.is_work && node.ancestors().is_empty();
        if !is_feature && (!node.is_work || node.is_finished()) {
            continue;
        }
        let entity = view.entity(node)?;
        match (is_feature, node.ancestors().pop()) {
            (true, _) if Description::of(&entity).is_current && node.children().next().is_some() => {
                return Ok(only(node.name));
            }
            (true, _) => {}
            (false, Some(feature)) if !entity.rank.is_empty() => {
                let place = (node.withheld.is_some(), entity.rank, feature.name);
                first = Some(first.take().map_or(place.clone(), |first| place.min(first)));
            }
            _ if node.withheld.is_none() => return Ok(WorkFilter::default()),
            _ => {}
        }
    }
    Ok(first.map(|(.., feature)| only(feature)).unwrap_or_default())
}

/// Agents start from the trunk, so they would work from another plan than the one that the lead sees.
fn require_committed(here: &Workplace<'_>, git: &Git, tip: &Tip, filter: &WorkFilter) -> Result<()> {
    let (is_plan, layout) = (here.project.plan_files(), here.project.ledger_files().layout);
    // Every worktree reads a tracker's export in the main checkout.
    let is_export = |path: &str| layout.parts().iter().any(|part| part.declares_in(path) && part.database().is_some());
    let uncommitted = git.uncommitted()?.1.into_iter().map(|file| file.path);
    let mut files: Vec<String> = uncommitted
        .filter(|path| Choice::FILES.contains(&path.as_str()) || is_plan(path) && !is_export(path))
        .collect();
    if let Some(view) = here.plan.view()? {
        let passes = filter.over(view)?;
        let first = view.nodes().find(|node| node.is_work && !node.is_finished() && passes(*node));
        // One that git ignores is in no list of changes.
        let file = first.map(|node| view.entity(node)).transpose()?.map(|entity| entity.source_ledger.to_string());
        if let Some(file) = file.filter(|file| !is_export(file) && !files.contains(file))
            && git.file(&Snapshot::Commit(tip.commit.clone()), &file)?.is_none()
        {
            files.push(file);
        }
    }
    if files.is_empty() {
        return Ok(());
    }
    let message =
        format!("agents start from {}, which lacks what this checkout has in {}", tip.name, first_few(&files));
    Err(Error::new(Code::CannotRun, message, format!("commit that to {}", tip.name)))
}
