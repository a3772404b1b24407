//! Why there is no work to take.

use std::collections::BTreeMap;

use project_state_base::text::first_few;
use project_state_base::{Code, Error, Result, vocabulary};
use project_state_projector::View;
use project_state_projector::model::{Class, Modifier, Remark, Withheld};
use project_state_workspace::{UnreadPlan, export_problems};
use schemars::JsonSchema;
use serde::Serialize;

use crate::board::presence::Presence;
use crate::board::{Chooser, Life, Lives, Manner, Piece};
use crate::workplace::Workplace;

const LISTED: usize = 20;

vocabulary! {
    /// Where a task is in its life.
    TaskState {
        Open = "open",
        Claimed = "claimed",
        Done = "done",
        Landed = "landed",
        Waiting = "waiting",
        InDoubt = "in_doubt",
        InProgress = "in_progress",
        Assigned = "assigned",
        Behind = "behind",
        Blocked = "blocked",
        Withheld = "withheld",
        ForPerson = "for_person",
        SetAside = "set_aside",
        Finished = "finished",
    }
}

vocabulary! {
    /// What it would take for work to become free.
    Reason { Wait = "wait", Person = "person", Finished = "finished", NoPlan = "no_plan" }
}

/// There is no work to take.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Idle {
    /// `wait` while any work is claimed or yet to land, else `person`, `finished` or `no_plan`.
    pub reason: Reason,
    /// Whether the trunk has work to take that this checkout lacks, so that waiting is not enough.
    pub behind: bool,
    /// The trunk's name; null without one.
    pub trunk: Option<String>,
    /// How many tasks are in each state.
    pub counts: BTreeMap<TaskState, usize>,
    /// The first 20 of the tasks that hold the rest up.
    pub in_the_way: Vec<Obstacle>,
    /// How many there are.
    pub in_the_way_total: usize,
    /// The same in words.
    #[serde(skip)]
    pub refusal: Error,
}

/// A task that cannot be taken.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Obstacle {
    /// Its URI or its id.
    pub task: String,
    /// What people call it.
    pub title: Option<String>,
    /// Where it is in its life.
    pub state: TaskState,
    /// That in a few words.
    pub detail: String,
}

impl TaskState {
    pub(super) fn of(life: Life<'_>) -> Self {
        match life {
            Life::Free => Self::Open,
            Life::Claimed(_) => Self::Claimed,
            Life::Done(_) => Self::Done,
            Life::Landed(_) => Self::Landed,
            Life::Finished => Self::Finished,
            Life::Asked(..) | Life::GivenUp(_) | Life::Awaits(_) => Self::Waiting,
            Life::InDoubt(_) | Life::Hollow(_) => Self::InDoubt,
            Life::Blocked => Self::Blocked,
            Life::Behind => Self::Behind,
            Life::Begun => Self::InProgress,
            Life::Assigned(_) => Self::Assigned,
            Life::Withheld => Self::Withheld,
            Life::ForPerson => Self::ForPerson,
        }
    }

    /// What is set aside holds nothing up, as if it were finished, and is counted apart.
    pub(super) fn as_counted(piece: Piece<'_>, life: Life<'_>) -> Self {
        let is_set_aside = matches!(piece, Piece::Item(node) if node.withheld == Some(Withheld::SetAside));
        if is_set_aside { Self::SetAside } else { Self::of(life) }
    }

    /// What follows a number of tasks in this state.
    pub fn words(self, trunk: Option<&str>) -> String {
        match (self, trunk) {
            (Self::Open, _) => "free".into(),
            (Self::Claimed, _) => "held by a claim".into(),
            (Self::Done, Some(trunk)) => format!("done but still open on {trunk}"),
            (Self::Landed, Some(trunk)) => format!("landed on {trunk} but still open"),
            (Self::Done | Self::Landed, None) => "done but still open".into(),
            (Self::InDoubt, _) => "in doubt".into(),
            (Self::InProgress, _) => "in progress or in review".into(),
            (Self::Assigned, _) => "assigned to somebody else".into(),
            (Self::Behind, _) => format!("behind {}", trunk.unwrap_or("the trunk")),
            (Self::Withheld, _) => "not offered by the plan".into(),
            (Self::ForPerson, _) => "for a person".into(),
            (Self::SetAside, _) => "set aside".into(),
            (Self::Waiting | Self::Blocked | Self::Finished, _) => self.to_string(),
        }
    }
}

/// The state of all the work that `chooser` is asked about.
pub(crate) fn survey<'a>(chooser: &Chooser<'_, 'a>) -> Result<Vec<(Piece<'a>, Life<'a>)>> {
    let tasks = chooser.tasks().into_iter().filter(|task| chooser.intent.is_none_or(|it| it == task.intent()));
    let mut pieces = Vec::from_iter(tasks.map(Piece::Task));
    if let Some(view) = chooser.builds().then(|| chooser.lives.facts.plan()).flatten().map(|plan| &plan.view) {
        let passes = chooser.filter.over(view)?;
        pieces.extend(view.nodes().filter(|node| node.is_work && passes(*node)).map(Piece::Item));
    }
    Ok(pieces.into_iter().map(|piece| (piece, chooser.lives.of(piece))).collect())
}

pub(crate) fn counts(survey: &[(Piece<'_>, Life<'_>)]) -> BTreeMap<TaskState, usize> {
    survey.iter().fold(BTreeMap::new(), |mut counts, (piece, life)| {
        *counts.entry(TaskState::as_counted(*piece, *life)).or_default() += 1;
        counts
    })
}

impl Idle {
    /// For a `chooser` that has found nothing among the work of its `survey`.
    pub(crate) fn of<'a>(
        here: &Workplace<'_>,
        chooser: &Chooser<'_, 'a>,
        mut survey: Vec<(Piece<'a>, Life<'a>)>,
    ) -> Result<Self> {
        let (lives, trunk) = (chooser.lives, here.trunk_name());
        // What seems free was passed over for a finish that has left the board, and that this clone has yet to fetch.
        // In a run, it waits for other work on its files.
        let passed_over = if chooser.manner == Manner::ByHand { Life::Behind } else { Life::Blocked };
        survey.iter_mut().filter(|(_, life)| matches!(life, Life::Free)).for_each(|(_, life)| *life = passed_over);
        let counts = counts(&survey);
        let behind = counts.contains_key(&TaskState::Behind)
            || chooser.builds() && chooser.filter.is_empty() && has_new_work_on_trunk(lives);
        let is_over = |life: &Life<'_>| matches!(life, Life::Finished | Life::Landed(_));
        let is_on_its_way = |life: &Life<'_>| match life {
            Life::Done(finish) => {
                lives.facts.has_trunk() && (finish.was_closed() || lives.facts.in_trunk(finish) != Presence::Empty)
            }
            _ => matches!(life, Life::Claimed(_)),
        };
        // What a part of the plan waits for may lie outside that part.
        let is_any_on_its_way = || {
            lives
                .board
                .claims
                .live(lives.now)
                .chain(lives.facts.claims_elsewhere())
                .any(|claim| !claim.subjects().is_empty())
                || lives.worked_on().into_iter().any(|piece| is_on_its_way(&lives.of(piece)))
        };
        let reason = match () {
            _ if behind => Reason::Wait,
            _ if survey.is_empty() => Reason::NoPlan,
            _ if survey.iter().all(|(_, life)| is_over(life)) => Reason::Finished,
            _ if is_any_on_its_way() => Reason::Wait,
            _ => Reason::Person,
        };

        let is_a_cause = |(piece, life): &(Piece<'_>, Life<'_>)| {
            !matches!(life, Life::Blocked | Life::Withheld) || is_held_by_its_author(*piece, lives)
        };
        survey.retain(|(_, life)| !is_over(life));
        if survey.iter().any(is_a_cause) {
            survey.retain(is_a_cause);
        }
        survey.sort_by_key(|(_, life)| is_on_its_way(life));
        let in_the_way = survey.iter().take(LISTED).map(|(piece, life)| {
            let obstacle = Obstacle::of(*piece, *life, trunk.as_deref());
            match (life, reservation(here, *piece)) {
                (Life::Blocked | Life::Withheld | Life::ForPerson, Some(remark)) => {
                    Obstacle { detail: remark.to_string(), ..obstacle }
                }
                _ => obstacle,
            }
        });
        let (in_the_way, refusal) = (in_the_way.collect(), Error::internal(""));
        let idle = Self { reason, behind, trunk, counts, in_the_way, in_the_way_total: survey.len(), refusal };
        idle.explained(here, chooser)
    }

    fn explained(mut self, here: &Workplace<'_>, chooser: &Chooser<'_, '_>) -> Result<Self> {
        let (builds, trunk) = (chooser.builds(), self.trunk.as_deref());
        let projection = if builds { here.plan.view()? } else { None };
        let counts = Vec::from_iter(self.counts.iter().map(|(state, count)| format!("{count} {}", state.words(trunk))));
        let named = Vec::from_iter(self.in_the_way.iter().map(|it| format!("{} ({})", it.task, it.detail)));
        let named = if named.is_empty() { String::new() } else { format!("; in the way: {}", first_few(&named)) };
        let all = counts.join(", ") + &named;
        // A plan that is not read must not pass for none or for a finished one.
        let findings = projection.map(View::findings).transpose()?.unwrap_or_default();
        let unread = findings.iter().find_map(|finding| {
            let next_step = match finding.class {
                Class::MergeConflict => "finish the merge, then ask again",
                Class::UnreadablePlan if chooser.filter.is_empty() || counts.is_empty() => {
                    "mend the file, then ask again"
                }
                _ => return None,
            };
            Some(Error::new(Code::Finding, finding.to_string(), next_step))
        });
        let update = format!("merge or rebase onto {}, then ask again", trunk.unwrap_or("the trunk"));
        let (cause, next_step) = match (self.reason, &counts[..]) {
            (_, []) if unread.is_some() => ("the plan cannot be read".into(), ""),
            _ if self.behind => (format!("this checkout is behind {}; {all}", trunk.unwrap_or("the trunk")), &*update),
            (_, []) if !chooser.filter.is_empty() => {
                ("no work matches".into(), "ask again without --under and --label")
            }
            (_, []) if builds && projection.is_none_or(|view| !view.nodes().any(|node| node.kind.has_progress())) => {
                ("no plan was found".into(), "add a task with `project-state task add`, or see `project-state doctor`")
            }
            (_, []) if !builds => ("no task has that intent".into(), "ask again without an intent"),
            (_, []) => ("the plan has no such work".into(), "see `project-state state`"),
            _ if !builds => (all, "ask again without an intent"),
            (Reason::Finished, [only]) => (format!("all {only}"), "nothing is left to do; see `project-state standup`"),
            (Reason::Finished, _) => (all, "nothing is left to do; see `project-state standup`"),
            (Reason::Wait, _) => {
                (all, "add --wait SECONDS to wait for other work to land, or see `project-state standup`")
            }
            _ => (all, "`project-state standup` says what a person has to do"),
        };
        let kind = chooser.intent.map(|intent| format!(" `{intent}`")).unwrap_or_default();
        let message = format!("no{kind} work is free to claim: {}", cause.trim_end_matches("; "));
        self.refusal = match unread.or_else(|| export_problems(here.project).pop().filter(|_| builds)) {
            Some(problem) => {
                // What could not be read may hold work.
                self.reason = if self.reason == Reason::Wait { Reason::Wait } else { Reason::Person };
                Error::new(Code::NothingToClaim, format!("{message}; {problem}"), problem.next_step)
            }
            None => Error::new(Code::NothingToClaim, message, next_step),
        };
        if builds && chooser.filter.is_empty() {
            self.name_unread(here.plan.unread());
        }
        Ok(self)
    }

    /// Not all is finished while a plan is open and unread, unless the settings have said that it does not count.
    fn name_unread(&mut self, plans: &[UnreadPlan]) {
        for plan in plans {
            self.refusal.message += &format!("; {plan}");
            if matches!(self.reason, Reason::Finished | Reason::NoPlan) {
                self.refusal.next_step = plan.next_step();
                self.reason = if plan.is_left_out { self.reason } else { Reason::Person };
            }
        }
    }
}

/// Whether `piece` is marked as blocked or not approved, and would be next otherwise.
pub(super) fn is_held_by_its_author(piece: Piece<'_>, lives: &Lives<'_>) -> bool {
    let (Piece::Item(node), Some(plan)) = (piece, lives.facts.plan()) else { return false };
    (node.withheld == Some(Withheld::NotApproved) || node.modifier == Some(Modifier::Blocked))
        && plan.view.has_prerequisites(node, |_| false)
}

/// The words with which its author keeps `piece` from being offered.
pub(crate) fn reservation(here: &Workplace<'_>, piece: Piece<'_>) -> Option<Remark> {
    let Piece::Item(node) = piece else { return None };
    here.plan.view_if_readable()?.reservation(node).ok()?
}

/// Whether the trunk offers an item that this checkout lacks, or has closed by an older word than the trunk's.
fn has_new_work_on_trunk(lives: &Lives<'_>) -> bool {
    let Some(trunk) = lives.facts.is_behind().then(|| lives.facts.plan_on_trunk()).flatten() else { return false };
    trunk.view.buildable().any(|(theirs, _)| {
        let remembered = trunk.remember(theirs, "");
        let at_fork = lives.facts.plan_at_fork().and_then(|plan| plan.find(&remembered, theirs.title).item());
        let is_held = lives.board.claims.live(lives.now).any(|claim| claim.overlaps(&remembered, theirs.title));
        let is_lacking = lives
            .facts
            .plan()
            .and_then(|plan| plan.find(&remembered, theirs.title).item())
            .is_none_or(|it| it.is_finished());
        is_lacking && !is_held && at_fork.is_none_or(|node| node.is_finished())
    })
}

impl Obstacle {
    /// The tasks that `land` has sent back, and that nobody has finished since; the newest first.
    pub(super) fn sent_back(lives: &Lives<'_>) -> Vec<Self> {
        let row = |piece| {
            let (why, life) = (lives.sent_back(piece)?, lives.of(piece));
            let files = if why.files.is_empty() { String::new() } else { format!(": {}", first_few(&why.files)) };
            (!matches!(life, Life::Finished))
                .then(|| Self { detail: format!("{}{files}", why.cause), ..Self::of(piece, life, None) })
        };
        lives.worked_on().into_iter().filter_map(row).take(LISTED).collect()
    }

    /// The tasks that were worked on and now wait, for a person or for another task; the newest first.
    pub(super) fn waiting(lives: &Lives<'_>, trunk: Option<&str>) -> Vec<Self> {
        let all = lives.worked_on().into_iter().map(|piece| Self::of(piece, lives.of(piece), trunk));
        all.filter(|it| matches!(it.state, TaskState::Waiting | TaskState::InDoubt)).take(LISTED).collect()
    }

    pub(crate) fn of(piece: Piece<'_>, life: Life<'_>, trunk: Option<&str>) -> Self {
        let state = TaskState::of(life);
        let detail = match life {
            Life::Claimed(claim) => format!("held by {}", claim.agent),
            Life::Asked(..) => "waits for an answer".into(),
            Life::GivenUp(count) => format!("waits for a person after {count} attempts"),
            Life::Awaits(subject) => format!("waits for {}", subject.name()),
            Life::InDoubt(title) => format!("in doubt: it may be `{title}`"),
            Life::Hollow(_) => format!("closed, but {} lacks its work", trunk.unwrap_or("the trunk")),
            Life::Done(_) if matches!(piece, Piece::Task(_)) => {
                format!("done, but {} lacks its work", trunk.unwrap_or("the trunk"))
            }
            Life::Begun => "in progress in its tracker, and nobody holds it".into(),
            Life::Assigned(name) => format!("assigned to {name}"),
            Life::Withheld => "not offered by the plan".into(),
            _ => state.words(trunk),
        };
        Self { task: piece.name().into(), title: piece.title().map(String::from), state, detail }
    }
}
