//! Agents, a lead, git and edits of the plan, in a random order. An oracle that only reads files judges the replies.
//!
//! `PROJECT_STATE_TEST_SEEDS=7..9` runs those seeds in place of the usual ones.

mod agents;
mod files;
mod lead;
mod oracle;
mod world;

use std::collections::BTreeSet;
use std::ops::Range;
use std::thread;

use self::files::Plan;
use self::lead::Landing;
use self::world::{AGENTS, Attempt, Stage, World};
use crate::support::rounds;

const STEPS: usize = 60;
const KINDS: [&str; 27] = [
    "abandon",
    "answer",
    "ask",
    "catch up",
    "cherry-pick",
    "claim",
    "claim from behind",
    "commit",
    "conflict",
    "delete branch",
    "done and closed",
    "done and left open",
    "done uncommitted",
    "failing test",
    "merge",
    "move",
    "new file",
    "passing test",
    "rebase",
    "regenerate",
    "remove worktree",
    "renumber",
    "revert",
    "settle",
    "shared line",
    "squash",
    "test that edits",
];

fn seeds() -> Range<u64> {
    let Ok(setting) = std::env::var("PROJECT_STATE_TEST_SEEDS") else { return 0..rounds(2, 40) as u64 };
    let (first, end) = setting.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

fn is_held(attempt: &Attempt) -> bool {
    attempt.stage == Stage::Held
}

impl World {
    /// None if the step that was drawn cannot be taken now.
    fn step(&mut self) -> Option<()> {
        match self.rng.u8(..32) {
            0..8 => {
                let agent = self.rng.usize(..AGENTS);
                if self.attempt_in(agent).is_some_and(|attempt| is_held(&self.attempts[attempt])) {
                    return None;
                }
                let lag = self.rng.choice([0, 0, 0, 1, 4])?;
                self.claim(agent, lag);
            }
            8 => self.pick(is_held).map(|attempt| self.work(attempt))?,
            9..11 => self.pick(is_held).map(|attempt| self.catch_up(attempt))?,
            11..17 => self.pick(is_held).map(|attempt| self.finish(attempt))?,
            17 => self.pick(is_held).map(|attempt| self.abandon(attempt))?,
            18 => self.pick(is_held).map(|attempt| self.ask(attempt))?,
            19..24 => {
                let is_ready = |attempt: &Attempt| attempt.is_committed && attempt.landing.is_empty();
                let attempt = self.pick(|attempt| attempt.stage == Stage::Done && is_ready(attempt))?;
                let source = self.attempts[attempt].source.clone().filter(|source| source.starts_with("work-"))?;
                let landing =
                    self.rng.choice([Landing::Merge, Landing::Squash, Landing::Rebase, Landing::CherryPick])?;
                self.land(attempt, &source, landing);
            }
            24 => {
                let attempt = self.pick(|attempt| attempt.stage == Stage::Done && !attempt.landing.is_empty())?;
                self.revert(attempt);
            }
            25 => {
                let attempt = self.pick(|attempt| !is_held(attempt) && attempt.agent.is_some())?;
                self.remove_worktree(attempt);
            }
            26 => {
                let has_branch = |attempt: &Attempt| attempt.source.is_some() && attempt.source != attempt.kept_as;
                let attempt = self.pick(|attempt| attempt.agent.is_none() && has_branch(attempt))?;
                self.delete_branch(attempt);
            }
            27 => self.renumber(),
            28 if self.rng.bool() => self.regenerate(),
            29 if self.rng.bool() => self.move_feature(),
            30.. => {
                let standup = self.true_standup(&self.lead);
                let need = self.rng.choice(standup["needs_you"].as_array().unwrap())?;
                self.settle(need);
            }
            _ => return None,
        }
        Some(())
    }

    /// Nothing is hidden if claiming, and doing what the stand-up asks, closes every task.
    fn drain(&mut self) {
        while let Some(attempt) = self.pick(is_held) {
            self.finish(attempt);
        }
        for _ in 0..STEPS {
            let standup = self.true_standup(&self.lead);
            if let Some(need) = standup["needs_you"].get(0) {
                self.settle(need);
            } else if let Some(attempt) = self.claim(0, 0) {
                self.finish(attempt);
            } else {
                let plan = Plan::read(&self.lead);
                assert!(plan.items.iter().all(|item| item.is_ticked), "hidden: {plan:?}\n{}", standup["idle"]);
                return assert_eq!(standup["idle"]["reason"], "finished");
            }
        }
        panic!("the stand-up's commands settle nothing: {}", self.true_standup(&self.lead)["needs_you"]);
    }
}

/// Gives the kinds of step that were taken.
fn play(seed: u64) -> BTreeSet<&'static str> {
    let mut world = World::new(seed);
    for step in 0..STEPS {
        while world.step().is_none() {}
        let checkout = world.worktrees[world.rng.usize(..AGENTS)].as_ref().filter(|_| world.rng.bool());
        // The stand-ups are most of the time that this takes.
        if step % 2 == 1 {
            world.true_standup(checkout.unwrap_or(&world.lead));
        }
    }
    world.move_feature();
    world.drain();
    world.happened
}

#[test]
fn no_task_is_held_twice_hidden_or_falsely_closed_and_no_evidence_is_false() {
    let (mut happened, mut failed) = (BTreeSet::new(), Vec::new());
    for pair in seeds().collect::<Vec<_>>().chunks(2) {
        let start = |&seed| (seed, thread::Builder::new().name(format!("seed {seed}")).spawn(move || play(seed)));
        for (seed, player) in pair.iter().map(start).collect::<Vec<_>>() {
            match player.unwrap().join() {
                Ok(kinds) => happened.extend(kinds),
                Err(_) => failed.push(seed),
            }
        }
    }
    assert_eq!(failed, [0_u64; 0], "these seeds failed");
    assert_eq!(happened, BTreeSet::from(KINDS), "every kind of step must happen");
}
