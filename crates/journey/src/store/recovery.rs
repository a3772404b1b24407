//! Finishes a mutation that a crash cut short.
//!
//! | On disk | Cause | Repair |
//! |---|---|---|
//! | no snapshot of the current revision | a crash after the commit | copy `project.json` |
//! | a snapshot one ahead that continues it | a writer that puts the snapshot first | copy the snapshot |
//! | any other snapshot ahead | `project.json` was put back | none: refuse to write over history |

use project_state_base::{Code, Error, Place, Result, both};
use project_state_storage::disk::{Access, Lock};

use super::{FILE, Found, MODEST_BYTES, Seals, Store, require_plain, snapshot_name};
use crate::state::{PATH, State};

impl Store<'_> {
    pub(super) fn has_snapshot(&self, revision: u64) -> bool {
        self.history.path(&snapshot_name(revision)).exists()
    }

    pub(super) fn looks_interrupted(&self, found: &Found) -> bool {
        found.state.revision().is_ok_and(|revision| !self.has_snapshot(revision) || self.has_snapshot(revision + 1))
    }

    /// The very bytes of our last write need no second check.
    fn find(&self) -> Result<(Found, Seals)> {
        let (bytes, folder) = (self.bytes()?, &self.folder);
        if bytes.len() > MODEST_BYTES {
            return Ok((Found::of(bytes)?, Seals::load(folder)?));
        }
        let (sealed, state) = both(
            || Seals::load(folder).map(|seals| (seals.end_with(&bytes), seals)),
            || State::parse_unchecked(PATH, &bytes),
        );
        let (is_own, seals) = sealed?;
        let state = if is_own { state? } else { require_plain(&bytes).and(state)?.respelled() };
        Ok((Found { state, bytes }, seals))
    }

    /// The state as it is once it is whole.
    pub(super) fn recover(&self, _: &Lock) -> Result<(Found, Seals)> {
        let (mut found, seals) = self.find()?;
        // A revision number that was edited by hand is no ground for a repair.
        if !self.looks_interrupted(&found) || !found.state.problems().is_empty() {
            return Ok((found, seals));
        }
        let revision = found.state.revision()?;
        if self.has_snapshot(revision + 1) {
            found = self.continuation(&found, revision)?;
            self.folder.replace(FILE, &found.bytes, Access::Private)?;
            self.publish_last_filing(&found.state)?;
            (self.warn)(
                Code::Adjusted,
                format!("{PATH} was one behind its snapshots, and is now at revision {}", revision + 1),
            );
        } else if seals.get(revision).is_none_or(|seal| seal.covers(&found.bytes)) {
            self.publish_last_filing(&found.state)?;
            self.history.replace(&snapshot_name(revision), &found.bytes, Access::Private)?;
            (self.warn)(
                Code::Adjusted,
                format!("the snapshot of revision {revision} was missing, and is restored from {PATH}"),
            );
        }
        Ok((found, seals))
    }

    /// The next snapshot, if taking it loses nothing.
    fn continuation(&self, found: &Found, revision: u64) -> Result<Found> {
        let read = |revision| -> Result<Option<Found>> {
            let bytes = self.history.read(&snapshot_name(revision))?;
            Ok(bytes.and_then(|bytes| Found::of(bytes).ok()))
        };
        let newest = self.snapshots()?.last().copied().unwrap_or_default();
        let is_unedited = read(revision)?.is_some_and(|own| own.state.document() == found.state.document());
        let continues = |next: &Found| {
            next.state.revision() == Ok(revision + 1)
                && next.state.events().starts_with(found.state.events())
                && next.state.problems().is_empty()
        };
        read(revision + 1)?.filter(|next| newest == revision + 1 && is_unedited && continues(next)).ok_or_else(|| {
            let message = format!(
                "it is at revision {revision}, but the snapshots go up to {newest}, and none is ever overwritten"
            );
            let next_step = format!("copy history/{} over it, or move the later snapshots away", snapshot_name(newest));
            Error::new(Code::SnapshotDamaged, message, next_step).at(Place::file(PATH))
        })
    }
}
