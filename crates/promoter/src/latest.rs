//! Reads `latest.json`, and classifies it as trusted, foreign or tampered with.

use std::ops::ControlFlow;

use project_state_base::text::first_few;
use project_state_base::{Code, Error, Place, Provenance, Result};
use project_state_storage::seal::{Flaw, Header, Rejected, Sealed};

use crate::RunStore;
use crate::store::LATEST;

/// How often to start again when the file is replaced while it is being judged.
const MAX_READS: usize = 8;

/// The promoted projection.
#[derive(Debug)]
pub enum Latest {
    /// Nothing has been promoted.
    Missing,
    /// It verifies under the current key. It may still be stale.
    Trusted(Sealed),
    /// It does not verify, and nothing says that it should: the key was rotated, the project was
    /// copied, or the file is unsigned.
    Foreign(Error),
    /// It was signed with the current key, and no longer verifies.
    Tampered(Tampering),
}

/// A `latest.json` that was changed after it was signed.
#[derive(Debug)]
pub struct Tampering {
    /// What to tell the user.
    pub error: Error,
    pub(crate) file: Vec<u8>,
}

impl Latest {
    /// Its verified facts, if it is trusted.
    pub fn header(&self) -> Option<&Header> {
        match self {
            Self::Trusted(sealed) => Some(sealed.header()),
            _ => None,
        }
    }

    /// Its verified facts, if it was made from `ledgers` by this projector.
    pub(crate) fn fresh_for(&self, ledgers: &Provenance) -> Option<&Header> {
        self.header().filter(|header| header.provenance() == *ledgers)
    }

    /// The projection if it is fresh for `ledgers`, or else this again.
    pub fn into_fresh(self, ledgers: &Provenance) -> ControlFlow<Sealed, Self> {
        match (self.fresh_for(ledgers).is_some(), self) {
            (true, Self::Trusted(sealed)) => ControlFlow::Break(sealed),
            (_, stale) => ControlFlow::Continue(stale),
        }
    }

    /// Why it is not fresh for `ledgers`.
    pub fn staleness(&self, ledgers: &Provenance) -> Error {
        let cause = match self {
            Self::Trusted(sealed) => {
                let promoted = sealed.header().provenance();
                match first_few(&Vec::from_iter(promoted.changed_paths(ledgers))) {
                    changed if changed.is_empty() => format!("another projector made it ({})", promoted.generated_by),
                    changed => format!("these ledgers changed since it was made: {changed}"),
                }
            }
            Self::Missing => "nothing has been promoted yet".into(),
            Self::Foreign(_) | Self::Tampered(_) => "it does not verify under the current key".into(),
        };
        let next_step = "run `project-state reconcile --promote`, or ask without --no-self-heal";
        Error::new(Code::StaleProjectionHashMismatch, format!("latest.json is not fresh: {cause}"), next_step)
    }
}

impl RunStore {
    /// Reads and judges `latest.json`. Takes no lock, and writes nothing but the cache.
    pub fn latest(&self) -> Result<Latest> {
        if let Some(sealed) = self.key().ok().flatten().and_then(|key| self.recognise(&self.folder, LATEST, &key)) {
            return Ok(Latest::Trusted(sealed));
        }
        for _ in 0..MAX_READS {
            // The file first: its key is always written before it is.
            let Some(file) = self.folder.read(LATEST)? else { return Ok(Latest::Missing) };
            let Some(key) = self.key()? else { return Ok(self.foreign("there is no key to check it with")) };
            let Rejected { flaw, file } = match self.verify(file, &key) {
                Ok(sealed) => return Ok(Latest::Trusted(sealed)),
                Err(Rejected { flaw: newer @ Flaw::Newer(_), .. }) => {
                    return Err(Error::newer(newer).at(self.latest_place()));
                }
                Err(rejected) => rejected,
            };
            let fingerprint = key.fingerprint();
            if fingerprint.appears_in(&file) {
                return Ok(self.tampered(&flaw, file));
            }
            if self.history()?.last_promotion.is_none_or(|promoted| promoted.key_fingerprint != fingerprint) {
                return Ok(self.foreign(&flaw.to_string()));
            }
            // That promotion may be newer than the bytes in hand, which were then merely foreign.
            if self.folder.read(LATEST)?.as_ref() == Some(&file) {
                return Ok(self.tampered(&flaw, file));
            }
        }
        Err(Error::new(Code::Busy, "latest.json keeps being replaced", "try again in a moment"))
    }

    pub(crate) fn latest_place(&self) -> Place {
        Place::file(self.folder.relative_path(LATEST))
    }

    fn foreign(&self, why: &str) -> Latest {
        let message = format!("it was not signed with the current key and is not served: {why}");
        let next_step = "run `project-state reconcile --promote`; this is routine after a new session key";
        Latest::Foreign(Error::new(Code::ProjectionForeign, message, next_step).at(self.latest_place()))
    }

    fn tampered(&self, flaw: &Flaw, file: Vec<u8>) -> Latest {
        let message = format!("HMAC verification failed; it was tampered with after it was signed: {flaw}");
        let next_step = "find out what wrote it, then run `project-state reconcile --force --promote`, which keeps it \
                         as evidence";
        let error = Error::new(Code::ProjectionTampered, message, next_step).at(self.latest_place());
        Latest::Tampered(Tampering { error, file })
    }
}
