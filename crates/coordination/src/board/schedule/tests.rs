//! Seeded runs against a naive world, in which whatever has been asked for happens in any order.

use fastrand::Rng;

use super::*;

const MOST_ATTEMPTS: u32 = 3;
const NO_LIMITS: Limits = Limits { failures: usize::MAX, tasks: None, cost: None };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    Held,
    Queued,
    Landed,
}

struct Task {
    need: Option<usize>,
    /// How many of its attempts come to nothing.
    flaws: u32,
    setbacks: u32,
    state: State,
    landings: usize,
}

/// Something that is under way. What a seat or the lander has seen may be old by the time that it is told.
enum Pending {
    Seek(usize),
    Work(usize, usize),
    Land(Option<Vec<usize>>),
    Tell(Input),
}

struct World {
    rng: Rng,
    tasks: Vec<Task>,
    pending: Vec<Pending>,
    claims: usize,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let count = rng.usize(..25);
        let mut task = |number: usize| Task {
            need: (number > 0 && rng.bool()).then(|| rng.usize(..number)),
            flaws: rng.choice([0, 0, 0, 0, 1, 2, 9]).unwrap(),
            setbacks: 0,
            state: State::Open,
            landings: 0,
        };
        Self { tasks: (0..count).map(&mut task).collect(), rng, pending: Vec::new(), claims: 0 }
    }

    fn free_task(&self) -> Option<usize> {
        let has_need = |task: &Task| task.need.is_none_or(|need| self.tasks[need].state == State::Landed);
        self.tasks.iter().position(|task| task.state == State::Open && task.setbacks < MOST_ATTEMPTS && has_need(task))
    }

    fn can_land(&self, task: usize) -> bool {
        self.tasks[task].flaws < MOST_ATTEMPTS && self.tasks[task].need.is_none_or(|need| self.can_land(need))
    }

    /// Whether this attempt comes to nothing, in which case the task is open again.
    fn fails(&mut self, task: usize) -> bool {
        let task = &mut self.tasks[task];
        let fails = task.setbacks < task.flaws;
        if fails {
            (task.setbacks, task.state) = (task.setbacks + 1, State::Open);
        }
        fails
    }

    fn advance(&mut self) -> Option<Input> {
        assert!(!self.pending.is_empty(), "the run waits for nothing");
        let next = match self.pending.swap_remove(self.rng.usize(..self.pending.len())) {
            Pending::Tell(input) => return Some(input),
            Pending::Seek(seat) => match self.free_task() {
                None => Pending::Tell(Input::TurnOver(seat, Turn::NoWork(false))),
                Some(task) => {
                    (self.tasks[task].state, self.claims) = (State::Held, self.claims + 1);
                    self.pending.push(Pending::Work(seat, task));
                    return Some(Input::Claimed(seat, task.to_string()));
                }
            },
            Pending::Work(seat, task) => {
                let (state, verdict) = match self.rng.u8(..10) {
                    0 => (State::Open, Verdict::RateLimited),
                    1..5 if self.fails(task) => (State::Open, Verdict::Failed),
                    _ => (State::Queued, Verdict::Sound),
                };
                self.tasks[task].state = state;
                Pending::Tell(Input::TurnOver(seat, Turn::Worked(verdict, 1.0.into())))
            }
            Pending::Land(None) => Pending::Land(Some(
                (0..self.tasks.len()).filter(|task| self.tasks[*task].state == State::Queued).collect(),
            )),
            Pending::Land(Some(batch)) if batch.is_empty() => Pending::Tell(Input::LandingOver(Landing::Empty)),
            Pending::Land(Some(batch)) => {
                for task in batch {
                    if !self.fails(task) {
                        (self.tasks[task].state, self.tasks[task].landings) =
                            (State::Landed, self.tasks[task].landings + 1);
                    }
                }
                Pending::Tell(Input::LandingOver(Landing::Complete))
            }
        };
        self.pending.push(next);
        None
    }

    /// Runs to the end. With a `kill`, the run is killed after so many steps, and all that it held is free again.
    fn run(&mut self, limits: Limits, kill: Option<usize>) -> Option<Stop> {
        let mut schedule = Schedule::new(self.rng.usize(1..9), limits);
        self.pending = vec![Pending::Tell(Input::Changed)];
        for step in 0.. {
            assert!(step < 20_000, "the run does not end");
            if kill == Some(step) {
                self.tasks
                    .iter_mut()
                    .filter(|task| task.state == State::Held)
                    .for_each(|task| task.state = State::Open);
                break;
            }
            for action in self.advance().map(|input| schedule.step(input)).unwrap_or_default() {
                match action {
                    Action::Seek(seat) => {
                        assert_eq!(schedule.stop(), None);
                        self.pending.push(Pending::Seek(seat));
                    }
                    Action::Land => {
                        assert!(!self.pending.iter().any(|other| matches!(other, Pending::Land(_))));
                        self.pending.push(Pending::Land(None));
                    }
                    Action::Pause => self.pending.push(Pending::Tell(Input::PauseOver)),
                    Action::Halt => panic!("nobody has sent a signal"),
                    Action::Finish => {
                        assert!(self.tasks.iter().all(|task| matches!(task.state, State::Open | State::Landed)));
                        return schedule.stop();
                    }
                }
            }
        }
        None
    }
}

#[test]
fn every_task_that_can_land_does_so_once_however_often_the_run_is_killed() {
    for seed in 0..1500 {
        let mut world = World::new(seed);
        for _ in 0..seed % 4 {
            let kill = world.rng.usize(..80);
            world.run(NO_LIMITS, Some(kill));
        }
        assert_eq!(world.run(NO_LIMITS, None), None, "seed {seed}");
        for (number, task) in world.tasks.iter().enumerate() {
            assert_eq!(task.landings, usize::from(world.can_land(number)), "seed {seed}, task {number}");
        }
    }
}

#[test]
fn a_run_keeps_its_limits_and_still_lands_what_was_done() {
    let mut stopped = 0;
    for seed in 0..500 {
        let mut world = World::new(seed);
        stopped += usize::from(world.run(Limits { tasks: Some(4), ..NO_LIMITS }, None) == Some(Stop::Tasks));
        assert!(world.tasks.iter().filter(|task| task.landings > 0).count() <= 4, "seed {seed}");

        // Each attempt costs a dollar, and those that have begun are paid for.
        let mut world = World::new(seed);
        world.run(Limits { cost: Some(3.0.into()), ..NO_LIMITS }, None);
        assert!(world.claims < 3 + 8, "seed {seed}");
    }
    assert!(stopped > 250);
}

#[test]
fn failures_stop_a_run_only_until_another_agent_succeeds() {
    let mut schedule = Schedule::new(3, Limits { failures: 2, ..NO_LIMITS });
    let over = |seat, verdict| Input::TurnOver(seat, Turn::Worked(verdict, Cost::default()));
    assert_eq!(schedule.step(Input::Changed), [Action::Land, Action::Seek(0)]);
    assert_eq!(schedule.step(Input::Claimed(0, "a".into())), [Action::Seek(1), Action::Seek(2)]);
    schedule.step(Input::Claimed(1, "b".into()));
    schedule.step(Input::Claimed(2, "c".into()));
    assert_eq!(schedule.step(over(0, Verdict::Failed)), [Action::Seek(0)]);
    assert_eq!((schedule.step(over(1, Verdict::Failed)), schedule.stop()), (vec![], Some(Stop::Failures)));
    assert_eq!(schedule.step(over(2, Verdict::Sound)), [Action::Seek(1), Action::Seek(2)]);
}

#[test]
fn a_run_ends_only_once_the_queue_was_empty_after_its_last_look_for_work() {
    let mut schedule = Schedule::new(1, NO_LIMITS);
    let dry = || Input::TurnOver(0, Turn::NoWork(false));
    schedule.step(Input::Changed);
    schedule.step(Input::LandingOver(Landing::Empty));
    assert_eq!(schedule.step(dry()), [Action::Seek(0)]);
    assert_eq!(schedule.step(dry()), [Action::Land]);
    assert_eq!(schedule.step(Input::LandingOver(Landing::Complete)), [Action::Seek(0)]);
    assert_eq!(schedule.step(dry()), [Action::Land]);
    assert_eq!(schedule.step(Input::LandingOver(Landing::Empty)), [Action::Finish]);
}

#[test]
fn a_long_queue_holds_new_work_back_until_its_landing_begins() {
    let mut schedule = Schedule::new(1, NO_LIMITS);
    schedule.step(Input::Changed);
    for done in 1..=MOST_QUEUED {
        schedule.step(Input::Claimed(0, done.to_string()));
        let actions = schedule.step(Input::TurnOver(0, Turn::Worked(Verdict::Sound, Cost::default())));
        assert_eq!(actions.is_empty(), done == MOST_QUEUED);
    }
    assert_eq!(schedule.step(Input::LandingOver(Landing::Complete)), [Action::Land, Action::Seek(0)]);
}
