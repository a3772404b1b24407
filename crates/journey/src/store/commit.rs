//! Writes a revision.
//!
//! A mutation stages `project.json` and its snapshot, then renames them in that order, which is the
//! only one that does not block the other tool after a crash. The first rename is the commit.

use project_state_base::{Code, Error, Place, Result, Timestamp, both};
use project_state_storage::disk::Access;

use super::folder::{FILE, JourneyStore, ProjectFile, SMALL_FILE_BYTES, check_json_limits, snapshot_name};
use super::seals::{self, Seals};
use crate::change::{Edit, Filing};
use crate::ids::HighestIds;
use crate::json::file_text;
use crate::state::{PATH, State};

const SUBFOLDERS: [&str; 6] = ["history", "council-rounds", "inquiry", "participation", "artifacts", "exports"];

impl JourneyStore<'_> {
    pub(crate) fn create(&self, first: &State) -> Result<()> {
        let _lock = self.lock()?;
        if self.folder.read_input(FILE)?.is_some() {
            let error = Error::new(
                Code::JourneyExists,
                "this project has a journey already",
                "see `project-state journey show`",
            );
            return Err(error.at(Place::file(PATH)));
        }
        if let Some(error) = self.missing_project_file() {
            return Err(error);
        }
        SUBFOLDERS.iter().try_for_each(|name| self.folder.child(name).create())?;
        self.commit(None, first, None, &HighestIds::default(), Seals::load(&self.folder)?)
    }

    /// Commits one revision made by `change`, and returns its result.
    pub(crate) fn mutate<T>(&self, change: impl FnOnce(&mut Edit) -> Result<T>) -> Result<T> {
        self.require_folder()?;
        let lock = self.lock()?;
        let (ProjectFile { bytes, mut state }, mut seals) = self.recover(&lock)?;
        let format_errors = std::mem::take(&mut state.format_errors);
        if !format_errors.is_empty() {
            state.require_valid()?;
        }
        self.adopt_snapshots(&mut seals, state.revision()?)?;
        let mut highest_ids = self.load_filed(&mut state)?;
        highest_ids.include(seals.highest_ids());
        let mut edit = Edit::new(state, highest_ids, Timestamp::now());
        let outcome = change(&mut edit)?;
        self.commit(Some(&bytes), &edit.state, edit.filing.as_ref(), &edit.highest_ids, seals)?;
        if let Some(first) = format_errors.first() {
            self.notices
                .add(Code::Adjusted, format!("{PATH} is now spelled as its format asks, at `{}` first", first.path));
        }
        Ok(outcome)
    }

    fn commit(
        &self,
        read: Option<&[u8]>,
        state: &State,
        filing: Option<&Filing>,
        highest_ids: &HighestIds,
        mut seals: Seals,
    ) -> Result<()> {
        let (revision, text) = (state.revision()?, file_text(state.document())?);
        require_readable(&text)?;
        let name = snapshot_name(revision);
        let (history, folder, bytes) = (&self.history, &self.folder, text.as_bytes());
        let (hash, (snapshot, canonical)) = both(
            || seals::hash(bytes),
            || both(|| history.stage(&name, bytes, Access::Private), || folder.stage(FILE, bytes, Access::Private)),
        );
        let (canonical, snapshot) = (canonical?, snapshot?);
        seals.seal(revision, hash, highest_ids);
        // The other tool takes no lock.
        if self.folder.read_input(FILE)?.as_deref() != read || self.has_snapshot(revision) {
            let error = Error::new(
                Code::Busy,
                "another program wrote it meanwhile; nothing was stored",
                "run the command again",
            );
            return Err(error.at(Place::file(PATH)));
        }
        if let Some(filing) = filing {
            self.save_version(filing, state)?;
        }

        let finish = || {
            canonical.commit()?;
            self.publish_last_filing(state)?;
            // If a power cut loses this rename, the next mutation makes the snapshot again.
            snapshot.commit_lightly()?;
            seals.save(&self.folder)
        };
        match finish() {
            // Once it is committed, a failure would make the caller repeat it.
            Err(error) if self.folder.read_input(FILE)?.as_deref() == Some(text.as_bytes()) => {
                self.notices.add(
                    error.code,
                    format!("revision {revision} is stored, and the next mutation will finish it: {error}"),
                );
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Seals the snapshots that the other tool has left, and notes the ids in them.
    fn adopt_snapshots(&self, seals: &mut Seals, latest: u64) -> Result<()> {
        if (1..=latest).all(|revision| seals.has(revision)) {
            return Ok(());
        }
        let unsealed = self.snapshots()?.into_iter().filter(|it| *it <= latest && !seals.has(*it));
        for revision in unsealed.collect::<Vec<_>>() {
            if let Some(bytes) = self.snapshot_slot(revision).read()? {
                seals.adopt(revision, &bytes);
            }
        }
        Ok(())
    }
}

/// Refuses to write a `project.json` that no later command would read.
pub(super) fn require_readable(text: &str) -> Result<()> {
    if text.len() <= SMALL_FILE_BYTES {
        return Ok(());
    }
    check_json_limits(text.as_bytes()).map_err(|fault| {
        let message = format!("with this change {}; nothing was stored", fault.message);
        Error::new(Code::InputInvalid, message, "keep bulky data in files of its own").at(Place::file(PATH))
    })
}
