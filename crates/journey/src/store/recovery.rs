//! Finishes a mutation that a crash cut short.
//!
//! | On disk | Cause | Repair |
//! |---|---|---|
//! | no snapshot of the current revision | a crash after the commit | copy `project.json` |
//! | a snapshot one ahead that continues it | a writer that puts the snapshot first | copy the snapshot |
//! | any other snapshot ahead | `project.json` was put back | none: refuse to write over history |

use project_state_base::{Code, Error, Place, Result, both};
use project_state_storage::disk::{Access, Lock};

use super::folder::{FILE, JourneyStore, ProjectFile, SMALL_FILE_BYTES, check_json_limits, snapshot_name};
use super::seals::Seals;
use crate::state::{PATH, State};

impl JourneyStore<'_> {
    /// The whole journey. It takes the lock only if a crash has left something to repair.
    pub(crate) fn read(&self) -> Result<State> {
        let mut file = self.read_project_file()?;
        if self.looks_interrupted(&file) {
            match self.lock().and_then(|lock| self.recover(&lock)) {
                Ok((repaired, _)) => file = repaired,
                Err(error) => (self.warn)(error.code, error.in_full()),
            }
        }
        self.load_filed(&mut file.state)?;
        Ok(file.state)
    }

    fn looks_interrupted(&self, file: &ProjectFile) -> bool {
        file.state.revision().is_ok_and(|revision| !self.has_snapshot(revision) || self.has_snapshot(revision + 1))
    }

    /// Reads `project.json` and the seals. Validation is skipped if the file is exactly our last write.
    fn read_with_seals(&self) -> Result<(ProjectFile, Seals)> {
        let (bytes, folder) = (self.bytes()?, &self.folder);
        if bytes.len() > SMALL_FILE_BYTES {
            return Ok((ProjectFile::of(bytes)?, Seals::load(folder)?));
        }
        let (sealed, state) = both(
            || Seals::load(folder).map(|seals| (seals.end_with(&bytes), seals)),
            || State::parse_unchecked(PATH, &bytes),
        );
        let (is_own, seals) = sealed?;
        let state = if is_own { state? } else { check_json_limits(&bytes).and(state)?.respelled() };
        Ok((ProjectFile { state, bytes }, seals))
    }

    /// Repairs an interrupted mutation, if there is one, and returns the resulting file.
    pub(super) fn recover(&self, _: &Lock) -> Result<(ProjectFile, Seals)> {
        let (mut file, seals) = self.read_with_seals()?;
        // An invalid file is not repaired: its revision number may have been edited by hand.
        if !self.looks_interrupted(&file) || !file.state.problems().is_empty() {
            return Ok((file, seals));
        }
        let revision = file.state.revision()?;
        if self.has_snapshot(revision + 1) {
            file = self.continuation(&file, revision)?;
            self.folder.replace(FILE, &file.bytes, Access::Private)?;
            self.publish_last_filing(&file.state)?;
            (self.warn)(
                Code::Adjusted,
                format!("{PATH} was one behind its snapshots, and is now at revision {}", revision + 1),
            );
        } else if seals.get(revision).is_none_or(|seal| seal.covers(&file.bytes)) {
            self.publish_last_filing(&file.state)?;
            self.history.replace(&snapshot_name(revision), &file.bytes, Access::Private)?;
            (self.warn)(
                Code::Adjusted,
                format!("the snapshot of revision {revision} was missing, and is restored from {PATH}"),
            );
        }
        Ok((file, seals))
    }

    /// The next snapshot, if taking it loses nothing.
    fn continuation(&self, file: &ProjectFile, revision: u64) -> Result<ProjectFile> {
        let read = |revision| -> Result<Option<ProjectFile>> {
            let bytes = self.history.read(&snapshot_name(revision))?;
            Ok(bytes.and_then(|bytes| ProjectFile::of(bytes).ok()))
        };
        let newest = self.snapshots()?.last().copied().unwrap_or_default();
        let is_unedited = read(revision)?.is_some_and(|own| own.state.document() == file.state.document());
        let continues = |next: &ProjectFile| {
            next.state.revision() == Ok(revision + 1)
                && next.state.events().starts_with(file.state.events())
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
