//! Which of a run's agents looks for work, when the queue is landed, and when the run is over.
//!
//! It has no rules about tasks. Whether any is free is what a seat finds out by asking for one.

use std::collections::HashSet;

use crate::model::Cost;

/// So many errors in a row, of git or the store, end the run.
const MOST_ERRORS: usize = 3;
/// With so much done since the landing under way began, nothing is started until it ends. Each task in the queue makes a
/// claim dearer, and what is begun now would be built on a trunk that lacks them all.
const MOST_QUEUED: usize = 64;
/// Seats that ask at once race for the same task, and all but one choose again.
const MOST_SEEKERS: usize = 4;
/// Agents can add work without end, and no such turn is a failure. So a run has this many turns that go well for each task
/// that it began with, and some to spare.
const TURNS_FOR_A_TASK: usize = 3;
const SPARE_TURNS: usize = 20;

/// When a run starts nothing new.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// After so many different tasks have failed with no success between them.
    pub failures: usize,
    /// After so many different tasks.
    pub tasks: Option<usize>,
    /// Once the clients have reported so much.
    pub cost: Option<Cost>,
}

/// What has happened. A number is a seat's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Input {
    /// So many tasks were open when the run began.
    Counted(usize),
    /// Its agent has begun this task.
    Claimed(usize, String),
    /// Its turn is over.
    TurnOver(usize, Turn),
    /// The landing is over.
    LandingOver(Landing),
    /// The journal or the trunk may have changed.
    Changed,
    /// The time that [`Action::Pause`] asked for has passed.
    PauseOver,
    /// Ctrl-C.
    Interrupt,
    /// SIGTERM.
    Terminate,
}

/// How a seat's turn went.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Turn {
    /// Nothing was free. It says whether others than this run are at work.
    NoWork(bool),
    /// An agent has worked, at this cost.
    Worked(Verdict, Cost),
    /// Git or the store failed.
    Error,
}

/// What an attempt says of the agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It works: it has finished its task, or has asked about it.
    Sound,
    /// It has failed on this task.
    Failed,
    /// It has shown no sign of working yet, and another failure would use up a task's attempts.
    Suspect,
    /// It cannot work.
    Unusable,
    /// It has met a rate limit.
    RateLimited,
    /// We have stopped it.
    Halted,
}

/// How a landing went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Landing {
    /// All that waited was dealt with, or somebody else has changed things since a seat last found no work.
    Complete,
    /// There was nothing to deal with, or only work that is held for a person.
    Empty,
    /// It is worth trying again at once.
    Outrun,
    /// The trunk fails or cannot be moved.
    Stuck,
}

/// What to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Give this seat a turn.
    Seek(usize),
    /// Land what waits.
    Land,
    /// Wait for the rate limit.
    Pause,
    /// Stop every agent.
    Halt,
    /// End the run.
    Finish,
}

/// Why nothing new is started.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its limit or its input")]
pub enum Stop {
    Signal,
    AgentUnusable,
    Errors,
    LandingStuck,
    Failures,
    Cost,
    Tasks,
    Runaway,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Seat {
    Free,
    /// It asks for work as things stood after so many changes.
    Seeking(u64),
    Working(String),
}

/// The state of a run.
#[derive(Debug)]
pub struct Schedule {
    limits: Limits,
    seats: Vec<Seat>,
    /// Counts all that may have freed work.
    changes: u64,
    /// After how many changes nothing was free, and whether others were at work then.
    drought: Option<(u64, bool)>,
    /// How many may ask at once. It grows with each success, so that one change does not wake every idle seat.
    seekers: usize,
    is_landing: bool,
    needs_landing: bool,
    /// The turns that have gone well since the last landing began.
    queued: usize,
    /// How many more may go well; none until the tasks are counted.
    turns_left: Option<usize>,
    is_landing_stuck: bool,
    /// After how many changes a last look at the queue was asked for.
    swept: Option<u64>,
    pauses: usize,
    begun: HashSet<String>,
    failed_in_a_row: HashSet<String>,
    is_suspect: bool,
    errors_in_a_row: usize,
    spent: Cost,
    /// A reason that no success takes back.
    stop: Option<Stop>,
    signals: usize,
}

impl Schedule {
    /// For so many `agents`. Its first input is [`Input::Changed`].
    pub fn new(agents: usize, limits: Limits) -> Self {
        Self {
            limits,
            seats: vec![Seat::Free; agents],
            changes: 0,
            drought: None,
            seekers: 1,
            is_landing: false,
            needs_landing: false,
            queued: 0,
            turns_left: None,
            is_landing_stuck: false,
            swept: None,
            pauses: 0,
            begun: HashSet::new(),
            failed_in_a_row: HashSet::new(),
            is_suspect: false,
            errors_in_a_row: 0,
            spent: Cost::default(),
            stop: None,
            signals: 0,
        }
    }

    /// Takes `input`, and says what follows from it.
    pub fn step(&mut self, input: Input) -> Vec<Action> {
        let mut actions = Vec::from_iter(self.take(input));
        let is_halted = self.signals > 1;
        if self.needs_landing && !self.is_landing && !is_halted {
            (self.needs_landing, self.is_landing, self.queued) = (false, true, 0);
            actions.push(Action::Land);
        }
        while let Some(seat) = self.next_seeker() {
            self.seats[seat] = Seat::Seeking(self.changes);
            actions.push(Action::Seek(seat));
        }
        let is_quiet = self.seats.iter().all(|seat| *seat == Seat::Free) && (!self.is_landing || is_halted);
        let is_dry = self.drought == Some((self.changes, false));
        if is_quiet && (self.stop().is_some() || is_dry && self.swept == Some(self.changes)) {
            actions.push(Action::Finish);
        } else if is_quiet && is_dry {
            // Somebody who was at work by hand may have finished just before the last seat looked.
            (self.swept, self.is_landing) = (Some(self.changes), true);
            actions.push(Action::Land);
        }
        actions
    }

    /// Why nothing new is started now.
    pub fn stop(&self) -> Option<Stop> {
        let reasons = [
            (self.is_landing_stuck, Stop::LandingStuck),
            (self.is_suspect || self.failed_in_a_row.len() >= self.limits.failures, Stop::Failures),
            (self.limits.cost.is_some_and(|most| self.spent >= most), Stop::Cost),
            (self.limits.tasks.is_some_and(|most| self.begun.len() >= most), Stop::Tasks),
            (self.turns_left == Some(0), Stop::Runaway),
        ];
        self.stop.or(reasons.into_iter().find(|(holds, _)| *holds).map(|(_, stop)| stop))
    }

    /// What is left to spend.
    pub fn budget(&self) -> Option<Cost> {
        self.limits.cost.map(|most| most.less(self.spent))
    }

    /// Whether a change from outside could give anybody something to do.
    pub fn has_free_seat(&self) -> bool {
        self.seats.contains(&Seat::Free)
    }

    fn take(&mut self, input: Input) -> Option<Action> {
        match input {
            Input::Counted(open) => {
                let tasks = open.max(self.limits.tasks.unwrap_or(0));
                self.turns_left = Some(tasks.saturating_mul(TURNS_FOR_A_TASK).saturating_add(SPARE_TURNS));
            }
            Input::Claimed(seat, task) => {
                self.begun.insert(task.clone());
                self.seats[seat] = Seat::Working(task);
                self.seekers = MOST_SEEKERS.min(self.seekers + 1);
            }
            Input::TurnOver(seat, turn) => return self.end_turn(seat, turn),
            Input::LandingOver(landing) => {
                (self.is_landing, self.is_landing_stuck) = (false, landing == Landing::Stuck);
                if landing == Landing::Outrun {
                    self.count_error();
                    self.needs_landing |= self.stop != Some(Stop::Errors);
                }
                self.changes += u64::from(landing != Landing::Empty || self.swept != Some(self.changes));
            }
            Input::Changed => {
                // The same work on a trunk that fails would only fail again.
                self.needs_landing |= !self.is_landing_stuck && self.stop.is_none();
                self.changes += 1;
            }
            Input::PauseOver => self.pauses = self.pauses.saturating_sub(1),
            Input::Interrupt | Input::Terminate => {
                self.signals += if input == Input::Terminate { 2 } else { 1 };
                self.stop.get_or_insert(Stop::Signal);
                return (self.signals > 1).then_some(Action::Halt);
            }
        }
        None
    }

    fn end_turn(&mut self, seat: usize, turn: Turn) -> Option<Action> {
        match (turn, std::mem::replace(&mut self.seats[seat], Seat::Free)) {
            (Turn::NoWork(are_others_at_work), Seat::Seeking(changes)) => {
                self.drought = self.drought.max(Some((changes, are_others_at_work)));
                (self.seekers, self.errors_in_a_row) = (1, 0);
            }
            (Turn::Worked(verdict, cost), Seat::Working(task)) => {
                (self.spent, self.changes, self.errors_in_a_row) = (self.spent + cost, self.changes + 1, 0);
                match verdict {
                    Verdict::Sound => {
                        self.failed_in_a_row.clear();
                        self.turns_left = self.turns_left.map(|left| left.saturating_sub(1));
                        (self.is_suspect, self.needs_landing, self.queued) = (false, true, self.queued + 1);
                    }
                    Verdict::Failed => _ = self.failed_in_a_row.insert(task),
                    Verdict::Suspect => self.is_suspect = true,
                    Verdict::Unusable => _ = self.stop.get_or_insert(Stop::AgentUnusable),
                    Verdict::RateLimited => {
                        self.pauses += 1;
                        return Some(Action::Pause);
                    }
                    Verdict::Halted => {}
                }
            }
            _ => {
                self.count_error();
                (self.changes, self.needs_landing) = (self.changes + 1, true);
            }
        }
        None
    }

    fn count_error(&mut self) {
        self.errors_in_a_row += 1;
        if self.errors_in_a_row >= MOST_ERRORS {
            self.stop.get_or_insert(Stop::Errors);
        }
    }

    /// The lowest free seat goes first, since its build is the warmest.
    fn next_seeker(&self) -> Option<usize> {
        let seeking = self.seats.iter().filter(|seat| matches!(seat, Seat::Seeking(_))).count();
        let is_dry = self.drought.is_some_and(|(changes, _)| changes == self.changes);
        let has_room = seeking < self.seekers && self.limits.tasks.is_none_or(|most| self.begun.len() + seeking < most);
        let may_seek = has_room && !is_dry && self.queued < MOST_QUEUED && self.pauses == 0 && self.stop().is_none();
        self.seats.iter().position(|seat| may_seek && *seat == Seat::Free)
    }
}

#[cfg(test)]
mod tests;
