//! The order in which waiting work is tested: all together, and halved on a failure.

use std::collections::VecDeque;

use project_state_base::Result;

/// How often a batch is tested again because the trunk has moved.
const MOST_RESTARTS: usize = 50;

/// Where the work goes. It keeps nothing that a crash could lose: the trunk and the journal have it all.
pub(crate) trait Track {
    type Work: Clone;
    type Failure;

    /// Builds `batch` on the trunk's tip, tests that, and moves the trunk if it passes.
    fn attempt(&mut self, batch: &[Self::Work]) -> Result<Attempted<Self::Work, Self::Failure>>;
    /// Whether the tip that the last attempt was built on passes by itself.
    fn does_trunk_pass(&mut self) -> Result<bool>;
    fn send_back(&mut self, work: &Self::Work, failure: Self::Failure) -> Result<()>;
}

pub(crate) struct Attempted<W, F> {
    /// What was in the candidate. The rest has been dealt with, or is `deferred`.
    pub(crate) included: Vec<W>,
    /// What cannot be judged until earlier work has been, since it conflicts with that or builds on it.
    pub(crate) deferred: Vec<W>,
    pub(crate) verdict: Verdict<F>,
}

pub(crate) enum Verdict<F> {
    Landed,
    Failed(F),
    /// It passed, but the trunk has moved meanwhile, or some of it is no longer wanted.
    Outdated,
}

/// What is left when nothing more can be tried.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Left<W> {
    Nothing,
    /// It failed on a trunk that fails by itself, so it is not to blame.
    Unjudged(Vec<W>),
    /// The trunk never stood still for as long as a test takes.
    Outrun,
}

pub(crate) fn drain<T: Track>(track: &mut T, waiting: Vec<T::Work>) -> Result<Left<T::Work>> {
    let (mut batches, mut unjudged, mut restarts) = (VecDeque::from([waiting]), Vec::new(), 0);
    while let Some(batch) = batches.pop_front() {
        let Attempted { mut included, deferred, verdict } = track.attempt(&batch)?;
        batches.extend((!deferred.is_empty()).then_some(deferred));
        match verdict {
            _ if included.is_empty() => {}
            // It may have mended the trunk.
            Verdict::Landed => batches.extend((!unjudged.is_empty()).then(|| std::mem::take(&mut unjudged))),
            Verdict::Outdated if restarts == MOST_RESTARTS => return Ok(Left::Outrun),
            Verdict::Outdated => {
                restarts += 1;
                batches.push_front(included);
            }
            Verdict::Failed(_) if included.len() > 1 => {
                batches.push_front(included.split_off(included.len() / 2));
                batches.push_front(included);
            }
            Verdict::Failed(failure) if track.does_trunk_pass()? => track.send_back(&included[0], failure)?,
            Verdict::Failed(_) => unjudged.extend(included),
        }
    }
    Ok(if unjudged.is_empty() { Left::Nothing } else { Left::Unjudged(unjudged) })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use project_state_base::Error;

    use super::*;

    /// Works are numbers, and a tree is the set of them. Others' commits are numbers from 100.
    #[derive(Default)]
    struct World {
        trunk: Vec<u8>,
        /// Each fails when all of its members are in a tree.
        faults: Vec<Vec<u8>>,
        conflicts: Vec<[u8; 2]>,
        sent_back: BTreeSet<u8>,
        tested: BTreeSet<Vec<u8>>,
        runs: usize,
        /// The chance, one in so many, of a crash or of somebody else's commit at each step; 0 for none.
        trouble: u8,
        rng: fastrand::Rng,
    }

    impl World {
        fn passes(&self, tree: &[u8]) -> bool {
            !self.faults.iter().any(|fault| fault.iter().all(|work| tree.contains(work)))
        }

        fn test(&mut self, tree: Vec<u8>) -> bool {
            self.runs += usize::from(!self.tested.contains(&tree) || !self.passes(&tree));
            let passes = self.passes(&tree);
            self.tested.insert(tree);
            passes
        }

        fn has_trouble(&mut self) -> bool {
            self.trouble > 0 && self.rng.u8(..self.trouble) == 0
        }

        fn step(&mut self) -> Result<()> {
            if self.has_trouble() { Err(Error::internal("killed")) } else { Ok(()) }
        }

        fn waiting(&self, count: u8) -> Vec<u8> {
            (0..count).filter(|work| !self.trunk.contains(work) && !self.sent_back.contains(work)).collect()
        }
    }

    impl Track for World {
        type Work = u8;
        type Failure = ();

        fn attempt(&mut self, batch: &[u8]) -> Result<Attempted<u8, ()>> {
            let (mut included, mut deferred) = (Vec::new(), Vec::new());
            for work in batch {
                self.step()?;
                let clashes = |tree: &[u8]| {
                    self.conflicts.iter().any(|it| it.contains(work) && it.iter().any(|it| tree.contains(it)))
                };
                match (clashes(&self.trunk), clashes(&included)) {
                    (true, _) => drop(self.sent_back.insert(*work)),
                    (_, true) => deferred.push(*work),
                    _ => included.push(*work),
                }
            }
            let tree = [&self.trunk[..], &included].concat();
            let verdict = if !self.test(tree.clone()) {
                Verdict::Failed(())
            } else if self.has_trouble() {
                self.trunk.push(100);
                Verdict::Outdated
            } else {
                self.step()?;
                self.trunk = tree;
                self.step()?;
                Verdict::Landed
            };
            Ok(Attempted { included, deferred, verdict })
        }

        fn does_trunk_pass(&mut self) -> Result<bool> {
            self.step().map(|()| self.test(self.trunk.clone()))
        }

        fn send_back(&mut self, work: &u8, (): ()) -> Result<()> {
            self.step().map(|()| _ = self.sent_back.insert(*work))
        }
    }

    #[test]
    fn through_crashes_and_other_peoples_commits_all_good_work_lands_once_and_no_other() {
        for seed in 0..2000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let count = rng.u8(2..16);
            let faults =
                Vec::from_iter((0..rng.u8(..4)).map(|it| rng.choose_multiple(0..count, 1 + usize::from(it % 2))));
            let conflicts =
                Vec::from_iter((0..rng.u8(..3)).map(|_| rng.choose_multiple(0..count, 2).try_into().unwrap()));
            let mut world = World { faults, conflicts, trouble: rng.u8(12..40), rng, ..World::default() };
            while let waiting @ [_, ..] = &world.waiting(count)[..] {
                if let Ok(left) = drain(&mut world, waiting.to_vec()) {
                    assert_eq!((left, world.waiting(count)), (Left::Nothing, Vec::new()), "seed {seed}");
                }
                assert!(world.passes(&world.trunk), "seed {seed}");
            }
            for work in 0..count {
                let times = world.trunk.iter().filter(|it| **it == work).count();
                assert_eq!(times, usize::from(!world.sent_back.contains(&work)), "seed {seed}");
            }
            for work in &world.sent_back {
                let clashes =
                    world.conflicts.iter().any(|it| it.contains(work) && it.iter().any(|it| world.trunk.contains(it)));
                assert!(
                    clashes || !world.passes(&[&world.trunk[..], &[*work]].concat()),
                    "seed {seed}: {work} was good"
                );
            }
        }
    }

    #[test]
    fn good_work_takes_one_run_and_one_bad_piece_among_24_at_most_12() {
        let runs = |faults: Vec<Vec<u8>>| {
            let mut world = World { faults, ..World::default() };
            assert_eq!(drain(&mut world, (0..24).collect()).unwrap(), Left::Nothing);
            world.runs
        };
        assert_eq!(runs(Vec::new()), 1);
        assert!((0..24).all(|bad| runs(vec![vec![bad]]) <= 12));
    }

    #[test]
    fn nobody_is_blamed_on_a_trunk_that_fails_by_itself() {
        let mut world = World { trunk: vec![100], faults: vec![vec![100]], ..World::default() };
        assert_eq!(drain(&mut world, vec![0, 1, 2]).unwrap(), Left::Unjudged(vec![0, 1, 2]));
        assert_eq!((world.trunk, world.sent_back), (vec![100], BTreeSet::new()));
    }
}
