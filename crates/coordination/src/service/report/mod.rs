//! All that the report shows: the plan, the stand-up, the state of each task, and the attempts at it.

mod attempts;

use std::collections::{BTreeMap, HashMap};

use project_state_base::{Result, Timestamp};
use project_state_projector::query::Outline;
use serde::Serialize;

use self::attempts::Attempts;
use super::brief::{BriefOptions, brief};
use super::idleness::{Obstacle, TaskState};
use super::memory::{Hit, decisions_in_force};
use super::standup::{Standup, standup_of};
use crate::Divergence;
use crate::board::{Life, Lives, Piece};
use crate::model::{Agent, BranchName, GitHead, Landing, SentBack, Since, Task};
use crate::workplace::Workplace;

/// The period of the stand-up.
const LAST_DAY: Since = Since::Ago(24 * 3600);

/// The report's data. It is only for serializing, and its shape is no interface.
#[derive(Debug, Serialize)]
pub struct Report {
    /// Whether there is a design journey that can be read.
    #[serde(skip)]
    pub has_journey: bool,
    name: String,
    now: Timestamp,
    /// False while the database is down.
    has_store: bool,
    objective: Option<String>,
    outline: Option<Outline>,
    tasks: Vec<Task>,
    /// Of every task, and of each group that has been worked on as a whole.
    states: BTreeMap<String, TaskState>,
    /// Where the state alone does not say what a task waits for.
    details: BTreeMap<String, String>,
    standup: Standup,
    /// In the order in which `land` takes it.
    queue: Vec<Queued>,
    /// Why, for each task that the stand-up has as sent back.
    sent_back: BTreeMap<String, SentBack>,
    #[serde(flatten)]
    attempts: Attempts,
    decisions: Vec<Hit>,
    open_questions: Vec<String>,
    divergence: Vec<Divergence>,
    git: Option<GitHead>,
    /// Each with its next step.
    unread_plans: Vec<String>,
    warnings: Vec<String>,
}

/// Done work that the trunk lacks.
#[derive(Debug, Serialize)]
struct Queued {
    task: String,
    agent: Agent,
    ended_at: Option<Timestamp>,
    git_branch: Option<String>,
    landing: Option<Landing>,
}

/// Gathers what the report shows.
pub fn report(here: &Workplace<'_>) -> Result<Report> {
    // Work lands meanwhile. In a plan that was read before the trunk's tip, it would look reopened.
    here.tip();
    let board = here.store.board()?;
    // Ledgers that cannot be read must not pass for an empty plan.
    let view = here.plan.view()?;
    let lives = here.lives(&board);
    // Before any state is worked out, which would otherwise look each task's attempt up by itself.
    let attempts = Attempts::of(here, &lives)?;
    let standup = standup_of(here, &lives, LAST_DAY)?;
    let brief = brief(here, &BriefOptions::default())?;

    let tasks = board.tasks_for(&BranchName::main());
    let items = view.into_iter().flat_map(|view| view.nodes()).filter(|node| node.is_work).map(Piece::Item);
    let claimed = board.claims.open.iter().flat_map(|claim| claim.held()).filter_map(|subject| lives.find(&subject));
    let pieces = items.chain(tasks.iter().copied().map(Piece::Task)).chain(claimed).chain(lives.worked_on());
    let pieces = HashMap::<_, _>::from_iter(pieces.map(|piece| (piece.name(), piece)));
    let survey = Vec::from_iter(pieces.values().map(|piece| (*piece, lives.of(*piece))));
    let why_sent_back = |it: &Obstacle| Some((it.task.clone(), lives.sent_back(*pieces.get(&*it.task)?)?.clone()));

    let has_journey = brief.journey.is_some();
    let (objective, open_questions) = brief.commit.map(|it| (it.objective, it.open_questions)).unzip();
    Ok(Report {
        has_journey,
        name: brief.space.name,
        now: lives.now,
        has_store: here.store.outage().is_none(),
        objective,
        outline: view.map(Outline::of).transpose()?,
        tasks: tasks.into_iter().cloned().collect(),
        states: survey.iter().map(|(it, life)| (it.name().into(), TaskState::as_counted(*it, *life))).collect(),
        details: details(&survey, standup.trunk.as_deref()),
        queue: queue(&lives, &survey),
        sent_back: standup.sent_back.iter().filter_map(why_sent_back).collect(),
        unread_plans: standup.unread_plans.iter().map(|plan| format!("{plan}; {}", plan.next_step())).collect(),
        standup,
        attempts,
        decisions: decisions_in_force(here, &lives, has_journey)?,
        open_questions: open_questions.unwrap_or_default(),
        divergence: brief.divergence,
        git: brief.repo_state.map(|state| state.head),
        warnings: brief.warnings,
    })
}

fn details(survey: &[(Piece<'_>, Life<'_>)], trunk: Option<&str>) -> BTreeMap<String, String> {
    let waiting =
        survey.iter().filter(|(_, life)| matches!(TaskState::of(*life), TaskState::Waiting | TaskState::InDoubt));
    waiting.map(|(piece, life)| Obstacle::of(*piece, *life, trunk)).map(|it| (it.task, it.detail)).collect()
}

fn queue<'a>(lives: &Lives<'a>, survey: &[(Piece<'a>, Life<'a>)]) -> Vec<Queued> {
    // The parts of a group share its finish, and land with it.
    let own_finish = |(piece, life): &(Piece<'a>, Life<'a>)| match life {
        Life::Done(finish) if lives.finish_of(*piece)?.claim == finish.claim => Some((piece.name(), *finish)),
        _ => None,
    };
    let mut done = Vec::from_iter(survey.iter().filter_map(own_finish));
    done.sort_by_key(|(name, finish)| (finish.claimed_at, *name));
    let queued = done.into_iter().map(|(name, finish)| Queued {
        task: name.into(),
        agent: finish.agent.clone(),
        ended_at: finish.ended_at,
        git_branch: finish.git_branch.clone(),
        landing: finish.landing.clone(),
    });
    queued.collect()
}
