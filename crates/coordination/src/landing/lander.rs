//! Does what the queue asks for, with real git, the real test and the journal.

use std::cell::Cell;
use std::collections::HashMap;

use project_state_base::secrets::masked;
use project_state_base::text::{as_typed, command_line, first_few};
use project_state_base::{Code, Error, Result};
use project_state_git::{Branch, Commit};
use project_state_workspace::settings::{Commands, UserCommand};

use super::candidate::{Added, Candidate};
use super::waiting::{Waiting, Work};
use super::yard::Yard;
use super::{Landed, Progress, Terms, Untried};
use crate::board::queue::{Attempted, Left, Track, Verdict};
use crate::board::{Board, Command, Identities};
use crate::model::{FailedCheck, Id, Landing, SentBack};
use crate::service::checking::Check;
use crate::workplace::{Caller, Purpose, Sight, Workplace};

pub(super) struct Lander<'a> {
    caller: &'a Caller<'a>,
    yard: Yard,
    terms: &'a Terms,
    report: &'a dyn Fn(Progress),
    /// What the trunk had when it was last looked at.
    view: Option<TrunkView>,
    /// Whether the commits that were tested as the trunk's tip, or became that, passed.
    verdicts: HashMap<Commit, Result<(), FailedCheck>>,
    outcome: Landed,
}

struct TrunkView {
    tip: Commit,
    waiting: Waiting,
    /// Its plan, until a candidate takes it.
    plan: Cell<Option<Option<Identities>>>,
    commands: Commands,
    tests: Result<Vec<Vec<String>>>,
    /// Whether our worktree and the queue are still as they were then.
    is_fresh: bool,
}

impl<'a> Lander<'a> {
    pub(super) fn new(caller: &'a Caller<'a>, yard: Yard, terms: &'a Terms, report: &'a dyn Fn(Progress)) -> Self {
        let outcome = Landed { trunk: yard.trunk.clone(), ..Landed::default() };
        Self { caller, yard, terms, report, view: None, verdicts: HashMap::new(), outcome }
    }

    /// The claims whose work waits.
    pub(super) fn waiting(&mut self) -> Result<Vec<Id>> {
        self.look()?;
        let waiting = &self.view()?.waiting;
        let (claims, untried) =
            (waiting.works.iter().map(|work| work.finish.claim.clone()).collect(), waiting.untried.clone());
        self.outcome.waiting = untried;
        Ok(claims)
    }

    /// An error that comes after some work was dealt with must not hide that.
    pub(super) fn finish(mut self, left: Result<Left<Id>>) -> Result<Landed> {
        let trunk = &self.yard.trunk;
        let is_all_error = left.is_err() && self.outcome.tasks.is_empty() && self.outcome.logs.is_empty();
        self.outcome.stopped = match left {
            Ok(Left::Nothing) => None,
            Ok(Left::Unjudged(claims)) => {
                let failure = self.view().ok().and_then(|view| self.verdicts.get(&view.tip)?.as_ref().err());
                let cause = failure.map(|it| format!(": `{}` {}", it.command, it.cause)).unwrap_or_default();
                let message =
                    format!("{trunk} fails its test by itself, so {} task(s) could not be judged{cause}", claims.len());
                Some(Error::new(
                    Code::TrunkFails,
                    message,
                    format!("mend {trunk}, or finish a task that does; no work was sent back for it"),
                ))
            }
            Ok(Left::Outrun) => Some(Error::new(Code::Busy, format!("{trunk} keeps moving"), "try again")),
            Err(error) => Some(error),
        };
        if let Some(error) = &self.outcome.stopped {
            self.caller.notices.tolerate(self.record_stall(error));
            if is_all_error {
                return Err(error.clone());
            }
        }
        let settled = &self.outcome.tasks;
        self.outcome.waiting.retain(|untried| settled.iter().all(|it| it.task != untried.task));
        Ok(self.outcome)
    }

    /// So that the stand-up says why work waits, and no run on another clone waits for it.
    fn record_stall(&self, error: &Error) -> Result<()> {
        if !matches!(error.code, Code::TrunkFails | Code::TrunkRefused | Code::CannotLand) {
            return Ok(());
        }
        let stall = Landing::Stalled { cause: error.message.clone() };
        // What follows the colon is git's or the test's, and names another commit at each try.
        let gist = |cause: &str| cause.split(':').next().map(String::from);
        let is_news = |work: &&Work| !matches!(&work.finish.landing, Some(Landing::Stalled { cause }) if gist(cause) == gist(&error.message));
        let works = self.view()?.waiting.works.iter().filter(is_news);
        self.journal(&Vec::from_iter(works.map(|work| (work, stall.clone())))).map(drop)
    }

    fn view(&self) -> Result<&TrunkView> {
        self.view.as_ref().ok_or_else(|| Error::internal("the trunk has not been looked at"))
    }

    /// Does `work` on the store, as our worktree sees it at the trunk's `tip`.
    fn on_bench<T>(&self, tip: &Commit, work: impl Fn(Workplace<'_>) -> Result<T>) -> Result<T> {
        self.caller.enter_bench(self.yard.bench()?, &self.yard.trunk, Some(tip), work)
    }

    /// Puts our worktree at the trunk's tip, and finds out again what waits there.
    fn look(&mut self) -> Result<()> {
        let tip = self.yard.go_to_tip()?;
        let (view, journal) = self.on_bench(&tip, |here| {
            // A plan that cannot be read must not pass for one without these tasks.
            here.plan.view()?;
            let (board, journal) = here.store.board_and_head()?;
            let waiting = Waiting::at(&here, &here.lives(&board), &self.yard.bench()?.git, &tip)?;
            let (commands, tests) = (
                here.project.settings.commands.clone(),
                self.terms.proof.commands(&here, &here.project.settings.commands),
            );
            let plan = Cell::new(Some(here.plan.into_identities()?));
            Ok((TrunkView { tip: tip.clone(), waiting, plan, commands, tests, is_fresh: true }, journal))
        })?;
        self.view = Some(view);
        self.outcome.sight.get_or_insert(Sight { journal, trunk: tip });
        Ok(())
    }

    /// Runs the trunk's test on `commit`, which has so many `tasks` on top of the trunk.
    fn test(&mut self, commit: &Commit, tasks: usize) -> Result<Result<(), FailedCheck>> {
        let (view, bench) = (self.view()?, self.yard.bench()?);
        let tests = view.tests.clone()?;
        if tests.is_empty() {
            return Ok(Ok(()));
        }
        // A hook may have left files behind that the commit lacks.
        bench.reset(commit)?;
        let (path, log) = self.yard.site.new_log()?;
        (self.report)(Progress::Testing(tasks, path.clone()));
        let mut verdict = Ok(());
        for command in view.commands.setup.as_ref().and_then(UserCommand::words).iter().chain(&tests) {
            let (check, log) =
                (Check { command, time_limit: self.terms.time_limit }, log.try_clone().map_err(Error::internal)?);
            verdict = check.run_in(bench.root(), |job| job.logged(log));
            if verdict.is_ok() {
                let (head, files) = bench.git.uncommitted()?;
                let edited = Vec::from_iter(files.into_iter().filter(|it| it.committed.is_some()).map(|it| it.path));
                if head.commit.as_ref() != Some(commit) || !edited.is_empty() {
                    let cause = format!(
                        "changed the tree that it was to prove: {}",
                        first_few(&if edited.is_empty() { vec!["HEAD".into()] } else { edited })
                    );
                    verdict = Err(FailedCheck { command: command_line(command), cause, output: String::new() });
                }
            }
            if verdict.is_err() {
                break;
            }
        }
        self.outcome.logs.push(path);
        Ok(verdict)
    }

    /// With one opening of the store, however many there are. Gives the claims of which somebody else has just said
    /// the same, as when two clones have made the very same commit of a task that changed no file.
    fn journal(&self, landings: &[(&Work, Landing)]) -> Result<Vec<Id>> {
        self.caller.enter(Purpose::Write, |here| {
            let mut repeated = Vec::new();
            for (Work { finish, .. }, landing) in landings {
                let (board, events) =
                    here.store.execute(|_, _| Ok(Command::RecordLanding(finish.claim.clone(), landing.clone())))?;
                if events.is_empty() && finish.landing.as_ref() != Some(landing) && stands(&board, &finish.claim) {
                    repeated.push(finish.claim.clone());
                }
            }
            Ok(repeated)
        })
    }

    /// The same, and tells of the rest.
    fn record(&mut self, landings: &[(&Work, Landing)]) -> Result<Vec<Id>> {
        let repeated = self.journal(landings)?;
        for (work, landing) in landings.iter().filter(|(work, _)| !repeated.contains(&work.finish.claim)) {
            let settled = work.settled_as(landing.clone());
            (self.report)(Progress::Settled(settled.clone().into()));
            self.outcome.tasks.push(settled);
        }
        Ok(repeated)
    }

    /// A person may have reopened or dropped a task while its test ran.
    fn is_still_wanted(&self, included: &[(&Work, Commit)]) -> Result<bool> {
        let board = self.caller.enter(Purpose::Read, |here| here.store.board())?;
        Ok(included.iter().all(|(work, _)| stands(&board, &work.finish.claim)))
    }

    /// Held work is tried again at every landing, which is news only if it ends in another way.
    fn hold(&mut self, work: &Work, held: Landing) -> Result<()> {
        if work.finish.landing.as_ref() != Some(&held) {
            return self.record(&[(work, held)]).map(drop);
        }
        self.outcome.tasks.push(work.settled_as(held));
        Ok(())
    }

    fn refuse(&mut self, work: &Work, why: SentBack) -> Result<()> {
        let (git, tip) = (&self.yard.git, &self.view()?.tip);
        let source = work.source.as_ref().unwrap_or(tip);
        git.keep(work.finish.claim.short(), source)?;
        self.record(&[(work, Landing::SentBack(SentBack { work: source.to_string(), ..why }))]).map(drop)
    }

    fn advance(&self, to: &Commit) -> Result<bool> {
        let Yard { git, branch, trunk, .. } = &self.yard;
        git.advance(branch, &self.view()?.tip, to).map_err(|cause| {
            let next_step = match branch {
                Branch::Local(_) => {
                    format!("commit or put away what is in the way where {trunk} is checked out, then land again")
                }
                Branch::Remote(..) => format!(
                    "if {trunk} is protected, land on another branch with --trunk, and open a pull request from that"
                ),
            };
            Error::new(Code::TrunkRefused, format!("{trunk} was not moved, and the work is kept: {cause}"), next_step)
        })
    }

    /// It runs where a person's tracker is, since ours is only a copy that is about to be reset.
    fn run_on_land(&self, work: &Work) -> Result<()> {
        let Some(command) = self.view()?.commands.on_land.as_ref().and_then(UserCommand::words) else { return Ok(()) };
        let (path, log) = self.yard.site.new_log()?;
        let check = Check { command: &command, time_limit: self.terms.time_limit };
        if let Err(failure) =
            check.run_in(&self.caller.project.root, |job| job.variable("PROJECT_STATE_TASK", &work.task).logged(log))
        {
            let message = format!("{} has landed, but `on_land` {}; see {}", work.task, failure.cause, path.display());
            self.caller.notices.add(Code::OnLandFailed, message);
        }
        Ok(())
    }
}

fn stands(board: &Board, claim: &Id) -> bool {
    board.claims.histories.standing().any(|finish| finish.claim == *claim)
}

impl Track for Lander<'_> {
    type Work = Id;
    type Failure = FailedCheck;

    fn attempt(&mut self, batch: &[Id]) -> Result<Attempted<Id, FailedCheck>> {
        (self.report)(Progress::Batch(batch.len()));
        if !self.view()?.is_fresh {
            self.look()?;
        }
        self.view.iter_mut().for_each(|view| view.is_fresh = false);
        let view = self.view()?;
        view.tests.as_ref().map_err(Clone::clone)?;
        let works =
            Vec::from_iter(view.waiting.works.iter().filter(|work| batch.contains(&work.finish.claim)).cloned());
        let (tip, results) = self.on_bench(&view.tip, |here| {
            let (mut candidate, mut foundations) = (
                Candidate::on(&here, &self.yard, view.tip.clone(), view.plan.take()),
                view.waiting.foundations.clone(),
            );
            let mut results = Vec::new();
            for work in &works {
                let (is_first, added) =
                    (candidate.tip == view.tip, candidate.add(work, &foundations, &view.waiting.works)?);
                let has_landed = matches!(added, Added::Yes(_));
                foundations.iter_mut().filter(|it| it.task == work.task).for_each(|it| it.has_landed = has_landed);
                results.push((added, is_first));
            }
            Ok((candidate.tip, results))
        })?;

        let added = works.iter().zip(&results).filter(|(_, (added, _))| matches!(added, Added::Yes(_)));
        let added_tasks = Vec::from_iter(added.map(|(work, _)| work.task.clone()));
        let (mut included, mut deferred) = (Vec::new(), Vec::<&Work>::new());
        for (work, (added, is_on_trunk_alone)) in works.iter().zip(results) {
            match added {
                Added::Yes(commit) => included.push((work, commit)),
                Added::BuiltOn(task) if added_tasks.contains(&task) || deferred.iter().any(|it| it.task == task) => {
                    deferred.push(work)
                }
                Added::BuiltOn(task) => {
                    let cause = format!("it contains commits of {task}, which has not landed");
                    self.outcome.waiting.retain(|it| it.task != work.task);
                    self.outcome.waiting.push(Untried { task: work.task.clone(), cause });
                    if !work.is_approved() {
                        self.journal(&[(work, Landing::BuiltOn { other: task })])?;
                    }
                }
                Added::Held(cause) => self.hold(work, Landing::Held { cause })?,
                Added::Refused(why) if is_on_trunk_alone => self.refuse(work, why)?,
                // What it conflicts with may yet fail.
                Added::Refused(_) => deferred.push(work),
            }
        }
        let verdict = match if included.is_empty() { Ok(()) } else { self.test(&tip, included.len())? } {
            Err(failure) => Verdict::Failed(failure),
            Ok(()) if included.is_empty() || !self.is_still_wanted(&included)? || !self.advance(&tip)? => {
                Verdict::Outdated
            }
            Ok(()) => {
                self.verdicts.insert(tip, Ok(()));
                let tests = self.view()?.tests.iter().flatten().map(|words| masked(&as_typed(words)));
                let tested_with = tests.reduce(|all, next| format!("{all} && {next}"));
                let landed = included.iter().map(|(work, commit)| {
                    (*work, Landing::Landed { commit: commit.to_string(), tested_with: tested_with.clone() })
                });
                let recorded = self.record(&landed.collect::<Vec<_>>());
                // The trunk has them whatever became of the record, and no later `land` would run this.
                let is_ours =
                    |work: &&Work| !recorded.as_ref().is_ok_and(|repeated| repeated.contains(&work.finish.claim));
                included.iter().map(|(work, _)| *work).filter(is_ours).try_for_each(|work| self.run_on_land(work))?;
                recorded?;
                Verdict::Landed
            }
        };
        let claim = |work: &Work| work.finish.claim.clone();
        Ok(Attempted {
            included: included.iter().map(|(work, _)| claim(work)).collect(),
            deferred: deferred.into_iter().map(claim).collect(),
            verdict,
        })
    }

    fn does_trunk_pass(&mut self) -> Result<bool> {
        let tip = self.view()?.tip.clone();
        let verdict = self.verdicts.get(&tip).cloned().map_or_else(|| self.test(&tip, 0), Ok)?;
        Ok(self.verdicts.entry(tip).or_insert(verdict).is_ok())
    }

    fn send_back(&mut self, claim: &Id, failure: FailedCheck) -> Result<()> {
        let work = self.view()?.waiting.works.iter().find(|work| work.finish.claim == *claim).cloned();
        let why = SentBack {
            cause: format!("it fails the test on {}", self.yard.trunk),
            failed_check: Some(failure),
            ..SentBack::default()
        };
        work.map_or(Ok(()), |work| self.refuse(&work, why))
    }
}
