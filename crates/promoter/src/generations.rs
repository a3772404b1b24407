//! Earlier generations, from the promoted runs that are kept.

use project_state_base::{Code, Error, Result};
use project_state_storage::key::Key;
use project_state_storage::seal::{self, Sealed};

use crate::{Latest, Run, RunStore};

/// A projection that was promoted.
#[derive(Debug)]
pub enum Generation {
    /// It verifies under the current key.
    Sealed(Box<Sealed>),
    /// It was signed with an earlier key. Its text still hashes to the id that the journal has.
    Intact(String),
}

impl RunStore {
    /// The generations that can be read, oldest first.
    fn generations(&self) -> Result<Vec<u64>> {
        let history = self.history()?;
        let kept = history.runs.iter().filter(|run| run.is_promoted).map(|run| run.projected.projection_generation);
        let mut generations: Vec<u64> =
            kept.chain(self.untampered_latest()?.header().map(|it| it.generation)).collect();
        generations.sort_unstable();
        generations.dedup();
        Ok(generations)
    }

    /// The projection that was promoted as `generation`.
    pub fn generation(&self, generation: u64) -> Result<Generation> {
        if let Latest::Trusted(sealed) = self.untampered_latest()?
            && sealed.header().generation == generation
        {
            return Ok(Generation::Sealed(sealed.into()));
        }
        let history = self.history()?;
        let Some(run) =
            history.runs.iter().rfind(|run| run.is_promoted && run.projected.projection_generation == generation)
        else {
            return Err(not_kept(&format!("generation {generation} is not kept"), &self.generations()?));
        };
        self.read_kept(run, self.key()?.as_ref())
    }

    /// A kept run, checked as far as the current `key` allows.
    pub(crate) fn read_kept(&self, run: &Run, key: Option<&Key>) -> Result<Generation> {
        if let Some(key) = key.filter(|key| key.fingerprint() == run.projected.key_fingerprint) {
            return self.load_run(run, key).map(|run| Generation::Sealed(run.sealed.into()));
        }
        let (id, file) = (run.projected.run_id, self.read_run(run.projected.run_id)?);
        match seal::intact_id(&file).map_err(|flaw| self.damaged(id, flaw))? {
            content if content == run.projected.projection_id => {
                String::from_utf8(file).map(Generation::Intact).map_err(Error::internal)
            }
            _ => Err(self.damaged(id, "it is another projection than the journal records")),
        }
    }

    /// The two that `diff` compares. `to` is the newest, and `from` the one before it, unless they are given.
    pub fn generation_pair(&self, from: Option<u64>, to: Option<u64>) -> Result<(u64, u64)> {
        let kept = self.generations()?;
        let to = to.or(kept.last().copied());
        let from = from.or(kept.iter().copied().rfind(|earlier| Some(*earlier) < to));
        from.zip(to).ok_or_else(|| not_kept("there are not two generations to compare", &kept))
    }

    fn untampered_latest(&self) -> Result<Latest> {
        match self.latest()? {
            Latest::Tampered(tampering) => Err(tampering.error),
            latest => Ok(latest),
        }
    }
}

fn not_kept(cause: &str, kept: &[u64]) -> Error {
    let (there_are, next_step) = match kept {
        [] => ("nothing has been promoted".into(), "run `project-state reconcile --promote` after each change"),
        [only] => {
            (format!("only generation {only} is"), "`project-state reconcile --promote` makes one for each change")
        }
        [first, .., last] => {
            (format!("{first} to {last} are"), "name one of those; `keep_generations` says how many are kept")
        }
    };
    let kept = if kept.is_empty() { "" } else { " kept" };
    Error::new(Code::GenerationNotKept, format!("{cause}; {there_are}{kept}"), next_step)
}
