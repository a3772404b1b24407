//! Where a run stands: how far it is, whether waiting can help, and what it came to.

use std::time::Duration;

use project_state_base::text::first_few;
use project_state_base::{Code, Digest, Error, Result, Timestamp};
use project_state_projector::model::Withheld;

use super::news::{News, Summary};
use super::preparation::Run;
use super::seat::Seat;
use crate::board::{Life, Lives, Piece};
use crate::landing::Settled;
use crate::model::{Cost, Landing};
use crate::service::idleness::{Idle, Reason, counts, survey};
use crate::service::needs_you::{NeedKind, needs};
use crate::workplace::{Caller, Workplace};

const NEEDS_LISTED: usize = 50;

/// What a run has done so far.
#[derive(Debug, Default)]
pub struct Tally {
    landed: Vec<Settled>,
    attempts: usize,
    tests: usize,
    cost: Option<Cost>,
}

impl Tally {
    /// Counts `news`.
    pub fn add(&mut self, news: &News) {
        match news {
            News::Started { .. } => self.attempts += 1,
            News::Testing { .. } => self.tests += 1,
            News::Ended { run, .. } => self.cost = run.cost_usd.into_iter().chain(self.cost).reduce(|a, b| a + b),
            News::Settled(settled) if matches!(settled.landing, Landing::Landed { .. }) => {
                self.landed.push(settled.clone())
            }
            _ => {}
        }
    }
}

/// It asks git only about work that is open in the plan and has been worked on, so its cost does not grow.
pub(super) fn progress<'a>(run: &Run, lives: &Lives<'a>) -> Result<News> {
    let mut pieces: Vec<Piece<'_>> = run.chooser(lives).tasks().into_iter().map(Piece::Task).collect();
    if let Some(view) = lives.facts.plan().map(|plan| &plan.view) {
        let passes = run.filter.over(view)?;
        pieces.extend(
            view.nodes()
                .filter(|node| node.is_work && node.withheld != Some(Withheld::SetAside) && passes(*node))
                .map(Piece::Item),
        );
    }
    let is_finished = |piece: &&Piece<'a>| match **piece {
        Piece::Item(node) if node.is_finished() => true,
        Piece::Item(_) if lives.finish_of(**piece).is_none() => false,
        piece => matches!(lives.of(piece), Life::Finished | Life::Landed(_)),
    };
    Ok(News::Progress { finished: pieces.iter().filter(is_finished).count(), total: pieces.len() })
}

/// Without the work that waits to land, which the run sees to itself.
pub(super) fn needs_a_person(here: &Workplace<'_>, lives: &Lives<'_>) -> Result<News> {
    // Finding the command for each would take several gits, at every look for work.
    let is_queued =
        |life: Life<'_>| matches!(life, Life::Done(it) if it.landing.is_none() && it.is_kept && !it.is_dirty);
    let (mut needs, _) = needs(here, lives, &[], false, NEEDS_LISTED, |life| !is_queued(life))?;
    needs.retain(|need| need.kind != NeedKind::Land);
    Ok(News::NeedsYou { needs })
}

/// Who may yet free work for a run that has found none: agents that hold claims, and clones that have yet to land theirs.
pub(super) fn others_at_work(
    here: &Workplace<'_>,
    run: &Run,
    seat: &Seat,
    lives: &Lives<'_>,
    idle: &Idle,
) -> Option<String> {
    if idle.reason != Reason::Wait {
        return None;
    }
    let held =
        lives.board.claims.live(lives.now).filter(|claim| !seat.has_its_crew_made(claim, here)).filter_map(|claim| {
            Some(format!("{} holds {} in {}", claim.agent, claim.subjects().first()?, claim.project_root))
        });
    let patience = i64::try_from(run.request.landing.time_limit.as_secs()).unwrap_or(i64::MAX);
    // What has landed comes with the next fetch, and what is held, stalled or uncommitted waits for a person.
    let mut queued = Vec::from_iter(lives.board.claims.histories.standing().filter(|finish| {
        matches!((&finish.landing, finish.is_dirty), (None, false) | (Some(Landing::Approved), _))
            && finish.ended_at.is_some_and(|at| lives.now.seconds_since(at) < patience)
            && lives
                .find(&finish.subject)
                .is_some_and(|piece| piece.is_open() && matches!(lives.of(piece), Life::Done(_)))
    }));
    let commits = queued.iter().filter_map(|finish| finish.commit.clone());
    let at_hand = here.worktree.git.as_ref().and_then(|git| git.commits(commits).ok());
    queued.retain(|it| it.commit.as_ref().zip(at_hand.as_ref()).is_some_and(|(id, at_hand)| !at_hand.contains_key(id)));
    let others: Vec<String> = held
        .chain(
            queued.iter().map(|finish| format!("{} has yet to land from {}", finish.subject.name(), finish.worktree)),
        )
        .collect();
    (!others.is_empty()).then(|| first_few(&others))
}

/// Changes with the journal and the trunk, and once a minute, since claims expire and a remote may move unseen.
pub fn fingerprint(here: &Workplace<'_>) -> Result<Digest> {
    let (_, head) = here.store.board_and_head()?;
    let minute = here.store.now().seconds_since(Timestamp::EPOCH) / 60;
    Ok(Digest::of(format!("{} {:?} {minute}", head.seq, here.tip().map(|tip| &tip.commit))))
}

/// How things stand on the trunk at the end of `run`. `seat` is any of its seats.
pub fn summarise(
    caller: &Caller<'_>,
    run: &Run,
    seat: &mut Seat,
    tally: Tally,
    took: Duration,
    stopped: Option<Error>,
) -> Result<Summary> {
    if !seat.is_tidy {
        seat.tidy(caller, &run.trunk)?;
    }
    let tip = seat.tip(&run.trunk)?;
    let bench = seat.site.bench_at(&tip)?;
    caller.enter_bench(&bench, &run.trunk, Some(&tip), |here| {
        let summary = Summary {
            trunk: run.trunk.clone(),
            scope: run.scope(),
            open_elsewhere: 0,
            complete: false,
            landed: tally.landed.clone(),
            attempts: tally.attempts,
            tests: tally.tests,
            seconds: took.as_millis() as f64 / 1000.0,
            cost_usd: tally.cost,
            counts: Default::default(),
            needs_you: Vec::new(),
            needs_you_total: 0,
            in_the_way: Vec::new(),
            report: Some(run.request.report.clone()),
            stopped: loss_of_scope(&here, run)?,
        };
        if summary.stopped.is_some() {
            return Ok(summary);
        }
        let board = here.store.board()?;
        let lives = here.lives(&board);
        let chooser = run.chooser(&lives);
        let survey = survey(&chooser)?;
        let is_idle = !survey.iter().any(|(_, life)| matches!(life, Life::Free));
        let (counts, (needs_you, needs_you_total)) =
            (counts(&survey), needs(&here, &lives, &survey, is_idle, NEEDS_LISTED, |_| true)?);
        let idle = is_idle.then(|| Idle::of(&here, &chooser, survey)).transpose()?;
        // Some agents remove a finished box, or archive a finished change.
        let is_cleared = !tally.landed.is_empty() && needs_you.is_empty();
        let complete =
            idle.as_ref().is_some_and(|it| it.reason == Reason::Finished || it.reason == Reason::NoPlan && is_cleared);
        let (in_the_way, refusal) = idle
            .map(|idle| (idle.in_the_way, (counts.is_empty() || needs_you.is_empty()).then_some(idle.refusal)))
            .unwrap_or_default();
        Ok(Summary {
            open_elsewhere: run.open_elsewhere(&here)?,
            complete,
            counts,
            needs_you,
            needs_you_total,
            in_the_way,
            stopped: stopped.clone().or(refusal).filter(|_| !complete),
            ..summary
        })
    })
}

/// Why the trunk's plan no longer has the part that `run` began with, if it has not.
fn loss_of_scope(here: &Workplace<'_>, run: &Run) -> Result<Option<Error>> {
    if here.plan.view()?.is_none_or(|view| run.filter.over(view).is_ok()) {
        return Ok(None);
    }
    let cause = here.plan.identities().and_then(|plan| plan.unreadable().pop());
    let (cause, next_step) = match cause {
        Some(finding) => (format!(": {finding}"), "mend the file, commit that, and run this again"),
        None => (String::new(), "if it has been renamed, run this again"),
    };
    let message = format!("the plan on {} no longer has {}{cause}", run.trunk, run.scope().unwrap_or_default());
    Ok(Some(Error::new(Code::RunStopped, message, next_step)))
}
