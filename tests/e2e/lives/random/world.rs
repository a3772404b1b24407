//! A repository, and all that has been done in it.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::files::{Item, Plan, SHARED, Work};
use crate::lives::with_file;
use crate::support::Project;

pub(super) const AGENTS: usize = 3;
pub(super) const SHARED_LINES: usize = 8;
const FIRST_TASKS: usize = 7;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Held,
    Asked,
    Done,
    /// It was abandoned, answered, reopened or reverted, and keeps nobody from its task.
    Over,
}

/// One claim, on a branch of its own.
#[derive(Debug)]
pub(super) struct Attempt {
    pub(super) claim: String,
    pub(super) words: String,
    pub(super) stage: Stage,
    pub(super) work: Option<Work>,
    /// The agent whose worktree has its branch checked out.
    pub(super) agent: Option<usize>,
    /// Its branch, or once that is deleted, the ref that keeps its commits.
    pub(super) source: Option<String>,
    pub(super) kept_as: Option<String>,
    /// Whether `source` has all of the work.
    pub(super) is_committed: bool,
    /// The test that passed on exactly this work.
    pub(super) checked: Option<String>,
    /// The commits that brought it to the trunk, newest first.
    pub(super) landing: Vec<String>,
}

pub(super) struct World {
    /// Always has the trunk checked out, with nothing uncommitted.
    pub(super) lead: Project,
    pub(super) worktrees: [Option<Project>; AGENTS],
    pub(super) attempts: Vec<Attempt>,
    pub(super) rng: Rng,
    pub(super) happened: BTreeSet<&'static str>,
    names_given: usize,
}

impl World {
    pub(super) fn new(seed: u64) -> Self {
        let shared: Vec<String> = (0..SHARED_LINES).map(|line| format!("common line {line}\n")).collect();
        let mut world = Self {
            lead: with_file(SHARED, &shared.concat()),
            worktrees: Default::default(),
            attempts: Vec::new(),
            rng: Rng::with_seed(seed),
            happened: BTreeSet::new(),
            names_given: 0,
        };
        let items = (0..FIRST_TASKS).map(|_| world.new_item()).collect();
        Plan { feature: "001-hives".into(), items }.write(&world.lead);
        world.lead.commit_all("plan");
        world
    }

    pub(super) fn fresh_number(&mut self) -> usize {
        self.names_given += 1;
        self.names_given
    }

    /// Some titles are so alike that one may be taken for a rewording of another.
    pub(super) fn new_item(&mut self) -> Item {
        let start = if self.rng.bool() { "Paint" } else { "Inspect the" };
        Item { words: format!("{start} hive{}", self.fresh_number()), is_ticked: false }
    }

    /// Records a step. The test harness shows the steps of a test that fails.
    #[allow(clippy::print_stdout, reason = "the harness captures it")]
    pub(super) fn note(&mut self, kind: &'static str, detail: &str) {
        println!("{}: {kind} {detail}", std::thread::current().name().unwrap_or_default());
        self.happened.insert(kind);
    }

    pub(super) fn note_on(&mut self, kind: &'static str, attempt: usize) {
        self.note(kind, &format!("#{attempt} {}", self.attempts[attempt].words));
    }

    /// Any one of the attempts that pass `test`.
    pub(super) fn pick(&mut self, test: impl Fn(&Attempt) -> bool) -> Option<usize> {
        let passing: Vec<usize> = (0..self.attempts.len()).filter(|index| test(&self.attempts[*index])).collect();
        self.rng.choice(passing)
    }

    pub(super) fn attempt_in(&self, agent: usize) -> Option<usize> {
        self.attempts.iter().position(|attempt| attempt.agent == Some(agent))
    }

    pub(super) fn worktree_of(&self, attempt: usize) -> Project {
        self.worktrees[self.attempts[attempt].agent.unwrap()].as_ref().unwrap().at(".")
    }

    pub(super) fn is_on_trunk(&self, attempt: &Attempt) -> bool {
        attempt.work.as_ref().is_some_and(|work| work.is_wholly_in(&self.lead))
    }
}
