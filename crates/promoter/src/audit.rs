//! `verify`: checks everything in the store from its bytes, trusting no cache.

use project_state_base::{Code, Digest, Error, Provenance, Result};
use project_state_storage::journal::Journal;
use project_state_storage::seal::Header;
use schemars::JsonSchema;
use serde::Serialize;

use crate::history::RunHistory;
use crate::{Latest, Run, RunStore};

/// The state of `latest.json`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LatestState {
    /// It verifies and matches the ledgers.
    Fresh,
    /// It verifies, but the ledgers have moved on. That is no damage.
    Stale,
    /// There is none.
    Missing,
    /// It was not signed with the current key.
    Foreign,
    /// It was changed after it was signed.
    Tampered,
}

impl std::fmt::Display for LatestState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// What `verify` found.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Audit {
    /// Whether `problems` is empty.
    pub ok: bool,
    /// The state of `latest.json`.
    pub latest: LatestState,
    /// Its content hash, if it verifies.
    pub projection_id: Option<Digest>,
    /// Its generation, if it verifies.
    pub projection_generation: Option<u64>,
    /// How many runs were checked.
    pub runs_checked: usize,
    /// How many events of the pipeline's hash chain were checked.
    pub events_checked: u64,
    /// How many of the coordination store's were, if all of them are sound.
    pub coordination_events_checked: u64,
    /// Everything that is wrong.
    pub problems: Vec<Error>,
}

impl RunStore {
    /// Checks `latest.json`, the journal's hash chain and every kept run. Takes no lock.
    pub fn audit(&self, ledgers: &Provenance) -> Result<Audit> {
        self.without_cache().audit_bytes(ledgers)
    }

    fn audit_bytes(&self, ledgers: &Provenance) -> Result<Audit> {
        let mut problems = Vec::new();
        // The journal before `latest.json`, which a promotion changes first.
        let replayed = Journal::open_existing(&self.folder).and_then(|journal| match journal {
            Some(journal) => journal.replay::<RunHistory>(),
            None => Ok(Default::default()),
        });
        let (history, head) = replayed.unwrap_or_else(|problem| {
            problems.push(problem);
            Default::default()
        });

        let latest = match self.latest() {
            // Without the journal, nothing says that the file should have verified.
            Err(error) if error.code == Code::JournalDamaged => {
                let message = "it does not verify, and the damaged journal cannot tell whether it should";
                let next_step = "fix the journal, then verify again";
                Latest::Foreign(Error::new(Code::ProjectionForeign, message, next_step).at(self.latest_place()))
            }
            latest => latest?,
        };
        let (state, problem) = match &latest {
            Latest::Missing => (LatestState::Missing, self.lost_promotion(&history, None)),
            Latest::Foreign(error) => (LatestState::Foreign, Some(error.clone())),
            Latest::Tampered(tampering) => (LatestState::Tampered, Some(tampering.error.clone())),
            Latest::Trusted(sealed) => {
                let state = if latest.fresh_for(ledgers).is_some() { LatestState::Fresh } else { LatestState::Stale };
                (state, self.lost_promotion(&history, Some(sealed.header())))
            }
        };
        problems.extend(problem);

        let key = self.key()?;
        for run in &history.runs {
            if let Err(problem) = self.read_kept(run, key.as_ref())
                && self.is_still_kept(run)
            {
                problems.push(problem);
            }
        }
        Ok(Audit {
            ok: problems.is_empty(),
            latest: state,
            projection_id: latest.header().map(|header| header.projection_id),
            projection_generation: latest.header().map(|header| header.generation),
            runs_checked: history.runs.len(),
            events_checked: head.seq,
            coordination_events_checked: 0,
            problems,
        })
    }

    /// A signature does not stop an older signed file from being put back; the journal shows it.
    fn lost_promotion(&self, history: &RunHistory, latest: Option<&Header>) -> Option<Error> {
        let last = history.last_promotion.as_ref()?;
        let generation = last.projection_generation;
        let found = match latest {
            None => "is missing".into(),
            Some(header) if header.generation < generation => format!("holds generation {}", header.generation),
            Some(header) if header.generation == generation && header.projection_id != last.projection_id => {
                "holds another projection".into()
            }
            Some(_) => return None,
        };
        let message = format!("it {found}, but the journal's last promotion is of generation {generation}");
        let error = Error::new(Code::ProjectionLost, message, "run `project-state reconcile --force --promote`");
        Some(error.at(self.latest_place()))
    }

    /// Another process may have pruned it since the journal was read.
    fn is_still_kept(&self, run: &Run) -> bool {
        self.history().map_or(true, |history| history.has_run(run.projected.run_id))
    }
}
