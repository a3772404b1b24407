//! One turn of a seat: it claims a task, has the agent work on it, and judges that by the diff and not by its word.

use std::fs::File;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use project_state_base::secrets::masked;
use project_state_base::text::{as_typed, clipped, first_few, on_one_line};
use project_state_base::{Code, Error, Result};
use project_state_git::{Bench, Commit, Git, GitError};
use project_state_projector::query::FocusRequest;
use project_state_projector::work::Step;
use project_state_workspace::settings::UserCommand;

use super::client::{Assignment, Invocation, Listener, Trouble};
use super::leaks::purge_secrets;
use super::news::News;
use super::outlook::{needs_a_person, others_at_work, progress};
use super::preparation::Run;
use super::process::{Exit, Process};
use super::seat::{Seat, branch_of};
use crate::board::Command;
use crate::board::schedule::{Turn, Verdict};
use crate::model::{AgentRun, CLAIM_VARIABLE, Claim, ClaimStatus, Cost, RunOutcome, Wait};
use crate::service::claiming::{self, Next, NextWork, Terms};
use crate::service::ending::{self, ClaimChange, Outcome};
use crate::service::work_order::{Claimed, Returned};
use crate::workplace::{Caller, Purpose, Sight};

/// A claim outlasts the limits of its processes by this, so it never has to be renewed.
const SPARE_TIME: Duration = Duration::from_secs(1800);
/// How long an agent that has ended its own claim is given to exit, before the next attempt goes on without all its work.
const LONGEST_HANDOVER: Duration = Duration::from_secs(60);
const LONGEST_DETAIL: usize = 600;
const LONGEST_SUBJECT: usize = 200;

/// What the supervisor needs to know of a turn.
#[derive(Debug)]
pub struct Told {
    /// How it went.
    pub turn: Turn,
    /// Why nothing was free, or what was wrong with the agent.
    pub detail: Option<String>,
    /// How long its rate limit lasts, if the client said.
    pub pause: Option<Duration>,
    /// How things stood, if nothing was free.
    pub sight: Option<Sight>,
}

struct Attempt<'a> {
    caller: &'a Caller<'a>,
    run: &'a Run,
    seat: &'a Seat,
    tell: &'a dyn Fn(News),
    /// The trunk's tip that it starts from.
    start: Commit,
    claim: Claim,
    task: String,
    /// One more than those at its task that came to nothing.
    number: u32,
    /// Whether a failure would leave the task to a person.
    is_last: bool,
}

/// What an attempt has come to.
struct Judgement {
    outcome: RunOutcome,
    verdict: Verdict,
    detail: Option<String>,
    pause: Option<Duration>,
}

/// Gives `seat` one turn. `budget` is what is left of the run's.
pub fn take_turn(
    caller: &Caller<'_>,
    run: &Run,
    seat: &mut Seat,
    budget: Option<Cost>,
    tell: &dyn Fn(News),
) -> Result<Told> {
    if !seat.is_tidy {
        seat.tidy(caller, &run.trunk)?;
    }
    let start = seat.tip(&run.trunk)?;
    let bench = seat.site.bench_at(&start)?;
    seat.is_tidy = false;
    let request = request_for(run, seat)?;
    let found = caller.enter_bench(&bench, &run.trunk, Some(&start), |here| {
        let loaded = here.store.board_and_head()?;
        let sight = Sight { journal: loaded.1, trunk: start.clone() };
        let next = claiming::next_after(&here, &request, loaded)?;
        let board = here.store.board()?;
        let lives = here.lives(&board);
        tell(progress(run, &lives)?);
        Ok(match next {
            Next::Idle(idle) => {
                tell(needs_a_person(&here, &lives)?);
                Err((others_at_work(&here, run, seat, &lives, &idle), sight))
            }
            Next::Claimed(claimed) => {
                let setbacks = claimed
                    .claim
                    .held()
                    .filter_map(|subject| lives.find(&subject))
                    .map(|piece| lives.setbacks(piece))
                    .max();
                let number = setbacks.unwrap_or(0).saturating_add(1);
                Ok((claimed, number, number >= here.project.settings.max_attempts))
            }
        })
    })?;
    let told = match found {
        Err((others, sight)) => {
            Told { turn: Turn::NoWork(others.is_some()), detail: others, pause: None, sight: Some(sight) }
        }
        Ok((claimed, number, is_last)) => {
            let (claim, task) =
                (claimed.claim.clone(), claimed.claim.subjects().into_iter().next().unwrap_or_default());
            Attempt { caller, run, seat, tell, start, claim, task, number, is_last }
                .carry_out(&bench, *claimed, budget)?
        }
    };
    seat.is_tidy = true;
    Ok(told)
}

fn request_for(run: &Run, seat: &Seat) -> Result<NextWork> {
    let lasting = run.request.time_limit.saturating_mul(2).saturating_add(SPARE_TIME);
    let ttl = (lasting.as_secs_f64() / 3600.0).min(24.0 * 365.0).to_string().parse().map_err(Error::internal)?;
    Ok(NextWork {
        terms: Terms { agent: Some(seat.agent.clone()), intent: None, branch: run.branch.clone(), ttl },
        filter: run.filter.clone(),
        unit: run.request.unit,
        manner: run.manner,
        resume: false,
        pack_ceiling: FocusRequest::DEFAULT_CEILING,
    })
}

impl Judgement {
    fn new(outcome: RunOutcome, verdict: Verdict, detail: impl Into<Option<String>>) -> Self {
        // It becomes the claim's note, which would be refused if the agent's last words had a secret.
        let detail = detail.into().map(|detail| masked(&clipped(&masked(&on_one_line(&detail)), LONGEST_DETAIL)));
        Self { outcome, verdict, detail, pause: None }
    }

    fn failed(detail: String) -> Self {
        Self::new(RunOutcome::Failed, Verdict::Failed, detail)
    }

    fn interrupted(verdict: Verdict, detail: String) -> Self {
        Self::new(RunOutcome::Interrupted, verdict, detail)
    }
}

impl Attempt<'_> {
    fn carry_out(&self, bench: &Bench, mut claimed: Claimed, budget: Option<Cost>) -> Result<Told> {
        let (path, log) = self.seat.site.new_log()?;
        let (agent, task, title) = (self.seat.agent.to_string(), self.task.clone(), self.claim.title.clone());
        (self.tell)(News::Started {
            agent: agent.clone(),
            task: task.clone(),
            title: title.clone(),
            attempt: self.number as usize,
            resumed: claimed.attempts_total > 0,
            log: path.clone(),
        });

        let began = Instant::now();
        let (judgement, cost) = match self.set_up(bench, &log)? {
            Some(judgement) => (judgement, None),
            None => {
                claimed.tests.clone_from(&self.run.tests);
                self.await_handover(&claimed)?;
                claimed.has_earlier_work = self.go_on_from_earlier_work(bench, &claimed)?;
                bench.start_branch(&branch_of(&self.claim.id))?;
                let steps: Vec<Step> = claimed.item.iter().flat_map(|item| &item.steps).cloned().collect();
                self.run_agent(bench, &(self.run.request.render)(&claimed), &steps, &log, budget)?
            }
        };
        let Judgement { outcome, verdict, detail, pause } = self.end(judgement)?;

        let milliseconds = u64::try_from(began.elapsed().as_millis()).unwrap_or(u64::MAX);
        let run = AgentRun {
            outcome,
            detail: detail.clone(),
            milliseconds,
            cost_usd: cost,
            log: path.to_string_lossy().into(),
        };
        let record = || Command::RecordExit(self.claim.id.clone(), run.clone());
        self.caller.enter(Purpose::Write, |here| here.store.execute(|_, _| Ok(record())))?;
        (self.tell)(News::Ended { agent, task, title, run });
        Ok(Told { turn: Turn::Worked(verdict, cost.unwrap_or_default()), detail, pause, sight: None })
    }

    fn process<'a>(&'a self, bench: &'a Bench, log: &'a File, tell: &'a dyn Fn(String)) -> Process<'a> {
        Process { run: self.run, root: bench.root(), log, tell }
    }

    fn say(&self, text: String) {
        (self.tell)(News::Said { agent: self.seat.agent.to_string(), text: clipped(&text, LONGEST_DETAIL) });
    }

    /// Runs `setup`. If that fails, it would for any task.
    fn set_up(&self, bench: &Bench, log: &File) -> Result<Option<Judgement>> {
        let Some(words) = self.run.commands.setup.as_ref().and_then(UserCommand::words) else { return Ok(None) };
        let name = format!("the setup `{}`", as_typed(&words));
        let invocation = Invocation { words, variables: Vec::new(), input: Vec::new() };
        let (exit, _, last_words) =
            self.process(bench, log, &|text| self.say(text)).run(invocation, Listener::default());
        let detail = match exit {
            Exit::Halted => return Ok(Some(Judgement::interrupted(Verdict::Halted, "the run was stopped".into()))),
            Exit::Failed(how) | Exit::NotStarted(how) => {
                format!("{name} {how}{}", last_words.map(|words| format!(": {words}")).unwrap_or_default())
            }
            Exit::Clean => {
                let files: Vec<String> = bench.git.uncommitted()?.1.into_iter().map(|file| file.path).collect();
                if files.is_empty() {
                    return Ok(None);
                }
                format!(
                    "{name} changes files that git does not ignore, which would land as work: {}",
                    first_few(&files)
                )
            }
        };
        bench.reset(&self.start)?;
        Ok(Some(Judgement::interrupted(Verdict::Unusable, detail)))
    }

    /// `claim abandon` and `claim ask` free a task while its agent still runs. Only when its seat has put its branch away
    /// is all of its work kept, and rid of secrets.
    fn await_handover(&self, claimed: &Claimed) -> Result<()> {
        let Some(last) = claimed.attempts.first() else { return Ok(()) };
        let (branch, began) = (format!("refs/heads/{}", branch_of(&last.view.claim.id)), Instant::now());
        while self.seat.site.git.commit(&branch)?.is_some()
            && began.elapsed() < LONGEST_HANDOVER
            && !self.run.is_halted()
        {
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    /// Puts the newest work that was kept for the task into the worktree, uncommitted. Says whether that still applied.
    fn go_on_from_earlier_work(&self, bench: &Bench, claimed: &Claimed) -> Result<bool> {
        let is_sent_back = claimed.sent_back.is_some() && claimed.returned != Some(Returned::Reverted);
        let claims = claimed.attempts.iter().map(|attempt| &attempt.view.claim);
        // Work that was done and not sent back has landed, or a person has thrown it away.
        let unfinished = claims.take_while(|claim| claim.status != ClaimStatus::Done || is_sent_back);
        let Some(work) =
            unfinished.map(|claim| Git::kept_ref(claim.id.short())).find_map(|name| bench.git.commit(&name).ok()?)
        else {
            return Ok(false);
        };
        let is_plan = self.caller.project.plan_files();
        let applies = match bench.merge(&work, None, true) {
            Ok(conflicts) if conflicts.is_empty() => true,
            // It loses only its ticks.
            Ok(conflicts) if conflicts.iter().all(|path| is_plan(path)) => bench.restore(&conflicts).is_ok(),
            _ => false,
        };
        if !applies {
            bench.reset(&self.start)?;
        }
        Ok(applies)
    }

    fn run_agent(
        &self,
        bench: &Bench,
        order: &str,
        steps: &[Step],
        log: &File,
        budget: Option<Cost>,
    ) -> Result<(Judgement, Option<Cost>)> {
        let own = [
            ("PROJECT_STATE_AGENT", self.seat.agent.to_string()),
            (CLAIM_VARIABLE, self.claim.id.to_string()),
            ("PROJECT_STATE_TASK", self.task.clone()),
        ];
        let variables: Vec<(&str, String)> = self.run.variables.iter().cloned().chain(own).collect();
        let (client, scratch) = (&self.run.request.client, self.seat.site.records.child("client"));
        scratch.create()?;
        let assignment = Assignment {
            order,
            root: bench.root(),
            scratch: &scratch.path(""),
            tests: &self.run.tests,
            variables: &variables,
            budget,
        };
        let mut invocation = client.invocation(&assignment)?;
        invocation.variables.extend(variables.iter().map(|(name, value)| ((*name).into(), value.clone())));
        let (exit, account, last_words) =
            self.process(bench, log, &|text| self.say(text)).run(invocation, client.listener());

        let judgement = match (exit, account.trouble) {
            (Exit::Halted, _) => Judgement::interrupted(Verdict::Halted, "the run was stopped".into()),
            (Exit::NotStarted(cause), _) => {
                Judgement::interrupted(Verdict::Unusable, format!("the agent cannot be started: {cause}"))
            }
            (_, Some(Trouble::Unusable(cause))) => {
                Judgement::interrupted(Verdict::Unusable, format!("the agent cannot work: {cause}"))
            }
            (_, Some(Trouble::RateLimited(pause))) => {
                Judgement { pause, ..Judgement::interrupted(Verdict::RateLimited, "the agent met a rate limit".into()) }
            }
            (_, Some(Trouble::Failed(cause))) => self.failure(format!("the agent failed: {cause}"))?,
            (Exit::Failed(how), None) => self.failure(format!(
                "the agent {how}{}",
                last_words.map(|words| format!(": {words}")).unwrap_or_default()
            ))?,
            (Exit::Clean, None) => self.commit_and_judge(steps)?,
        };
        Ok((judgement, account.cost))
    }

    /// The worktree, unless the agent has removed it or left its branch.
    fn bench_on_its_branch(&self) -> Option<Bench> {
        let bench = self.seat.site.git.bench_as_left(&self.seat.site.top)?;
        (bench.git.head().ok()?.branch? == branch_of(&self.claim.id)).then_some(bench)
    }

    /// An agent that is not signed in, or may not edit, fails like this on every task, and must not use up any task's attempts.
    fn failure(&self, detail: String) -> Result<Judgement> {
        let is_untouched = |bench: Bench| {
            bench
                .git
                .uncommitted()
                .is_ok_and(|(head, files)| files.is_empty() && head.commit.as_ref() == Some(&self.start))
        };
        if !self.bench_on_its_branch().is_some_and(is_untouched) {
            self.run.is_proven.store(true, Ordering::Relaxed);
        }
        let is_suspect = self.is_last && !self.run.is_proven.load(Ordering::Relaxed);
        Ok(if is_suspect { Judgement::interrupted(Verdict::Suspect, detail) } else { Judgement::failed(detail) })
    }

    fn claim_now(&self) -> Result<Claim> {
        let id = self.claim.id.parse().map_err(Error::internal)?;
        self.caller.enter(Purpose::Read, |here| here.store.claim(&id))
    }

    /// For an agent that has exited cleanly. `steps` are the open boxes that it was given, if it was given a group.
    fn commit_and_judge(&self, steps: &[Step]) -> Result<Judgement> {
        let Some(bench) = self.bench_on_its_branch() else {
            return Ok(Judgement::failed("the agent removed its worktree, or left its branch".into()));
        };
        let claim = self.claim_now()?;
        if !matches!(claim.status, ClaimStatus::Active | ClaimStatus::Expired) {
            return Ok(Judgement::failed("the agent's claim has ended".into()));
        }
        let subject = clipped(&on_one_line(claim.title.as_deref().unwrap_or(&self.task)), LONGEST_SUBJECT);
        let commit = || {
            Ok::<_, GitError>(if bench.stage_all()? { Some(bench.commit(&subject)?) } else { bench.git.head()?.commit })
        };
        let head = match commit() {
            Ok(head) => head.unwrap_or_else(|| self.start.clone()),
            Err(refusal) => return Ok(Judgement::failed(format!("its work could not be committed: {refusal}"))),
        };
        // The agent may have merged the trunk, whose changes are not its work.
        let base = bench.git.merge_base(&head, &self.seat.tip(&self.run.trunk)?)?.unwrap_or_else(|| self.start.clone());
        let is_plan = self.caller.project.plan_files();
        let leaks = purge_secrets(&bench, &base, &head)?;
        if !leaks.is_empty() {
            let names = first_few(&leaks);
            return self.failure(format!("{names} seems to hold a secret, and was removed; have git ignore it first"));
        }
        let has_changed = bench.git.changes_between(&base, &head)?.iter().any(|change| !is_plan(&change.path));
        if !(has_changed || claim.progress.said_done && claim.progress.last_note.is_some()) {
            return self.failure(
                "the agent changed nothing outside the plan, and did not say why with `claim done --note`".into(),
            );
        }
        self.run.is_proven.store(true, Ordering::Relaxed);
        let has_ticked = || {
            self.caller.enter_bench(&bench, &self.run.trunk, None, |here| {
                let view = here.plan.view()?;
                Ok(steps.iter().any(|step| {
                    // One without a number has another URI once it has a note. Landing judges what is left.
                    view.is_some_and(|view| view.node(step.item.uri.as_str()).is_none_or(|node| node.is_finished()))
                }))
            })
        };
        // A plan or settings that the agent has broken are its own failure.
        if !steps.is_empty() && !has_ticked().unwrap_or(false) {
            return Ok(Judgement::failed("the agent ticked none of its boxes".into()));
        }
        Ok(Judgement::new(RunOutcome::Done, Verdict::Sound, None))
    }

    /// Keeps the work, and ends the claim. If the agent has ended that itself, its word stands.
    fn end(&self, judgement: Judgement) -> Result<Judgement> {
        let (branch, is_done) = (branch_of(&self.claim.id), judgement.outcome == RunOutcome::Done);
        let bench =
            if is_done { self.seat.site.git.bench_as_left(&self.seat.site.top) } else { self.bench_on_its_branch() };
        if let Some(bench) = bench.as_ref().filter(|_| !is_done) {
            self.caller.notices.tolerate(self.seat.set_aside(bench, &self.run.trunk));
        }
        let outcome = match judgement.outcome {
            RunOutcome::Done => Outcome::Done { close: false },
            RunOutcome::Interrupted => Outcome::Interrupted,
            _ => Outcome::Abandoned,
        };
        let note = judgement.detail.as_ref().and_then(|detail| detail.parse().ok());
        let change =
            ClaimChange { id: self.claim.id.parse().ok(), agent: Some(self.seat.agent.clone()), note, force: true };
        // What is in a worktree that has left its branch is not the attempt's work.
        let bench = bench.map_or_else(|| self.seat.site.bench_at(&self.start), Ok)?;
        let end = |here: &crate::workplace::Workplace<'_>| ending::end(here, &change, outcome);
        let ended = match self.caller.enter_bench(&bench, &self.run.trunk, None, |here| end(&here)) {
            // The agent may have broken the settings in its worktree.
            Err(broken) if broken.code == Code::SettingInvalid => self.caller.enter(Purpose::Write, end),
            ended => ended,
        };
        match ended.as_ref().ok().and_then(|ended| Commit::parse(ended.attempt.claim.progress.git_commit.as_ref()?)) {
            Some(head) if is_done => self.seat.drop_branch(&branch, &head)?,
            _ => self.seat.put_away(&branch, &self.run.trunk)?,
        }
        match ended {
            Err(refusal) if refusal.code == Code::ClaimEnded => self.as_the_agent_ended_it(judgement),
            ended => ended.map(|_| judgement),
        }
    }

    fn as_the_agent_ended_it(&self, ours: Judgement) -> Result<Judgement> {
        let attempts = self.caller.enter(Purpose::Read, |here| here.store.attempts(self.claim.subjects()))?;
        let Some(attempt) = attempts.into_iter().find(|attempt| attempt.claim.id == self.claim.id) else {
            return Ok(ours);
        };
        self.run.is_proven.store(true, Ordering::Relaxed);
        let note = attempt.claim.progress.last_note.as_deref().unwrap_or("no note");
        Ok(match (attempt.claim.status, attempt.waits_for) {
            (_, Some(Wait::Question(question))) => {
                Judgement::new(RunOutcome::Asked, Verdict::Sound, question.to_string())
            }
            (_, Some(Wait::Task(other))) => {
                Judgement::new(RunOutcome::Blocked, Verdict::Sound, format!("it waits for {}", other.name()))
            }
            (ClaimStatus::Done, _) => Judgement::new(RunOutcome::Done, Verdict::Sound, None),
            _ => Judgement::failed(format!("its claim was given up: {note}")),
        })
    }
}
