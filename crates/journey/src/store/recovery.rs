//! What to do when `project.json` and the snapshots disagree. A read only warns.
//!
//! | On disk | Cause | A write | `repair` |
//! |---|---|---|---|
//! | no snapshot of the current revision | a crash after the commit | makes it from `project.json` | the same |
//! | a snapshot ahead | git put `project.json` back | is refused | sets it aside |
//! | a snapshot that is missing or not the sealed one | git | goes on | puts the sealed one back, if it is here |
//! | no `project.json` | it was deleted | is refused | makes it from the newest snapshot |

use project_state_base::{Code, Error, Place, Result, both};
use project_state_storage::disk::{Access, Lock};
use schemars::JsonSchema;
use serde::Serialize;

use super::conflicts::{MERGE_IT, or_conflict};
use super::folder::{FILE, JourneyStore, ProjectFile, SMALL_FILE_BYTES, check_json_limits};
use super::seals::Seals;
use crate::state::{PATH, State};

/// The next step when snapshots are ahead of `project.json`.
pub(super) const WHEN_AHEAD: &str = "if you stashed those revisions, `git stash pop` on their branch brings them back; otherwise \
    `project-state journey merge` adds them to this branch, and `project-state journey repair` sets them aside";

/// What `repair` did.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Repaired {
    /// The current revision.
    pub revision: u64,
    /// The files that were put back.
    pub restored: Vec<String>,
    /// Where the files that were in the way are now.
    pub set_aside: Vec<String>,
}

impl JourneyStore<'_> {
    /// The whole journey. It writes nothing.
    pub(crate) fn read(&self) -> Result<State> {
        let (mut state, _lock) = self.read_settled()?;
        self.load_filed(&mut state)?;
        let Ok(revision) = state.revision() else { return Ok(state) };
        if !self.has_snapshot(revision) {
            self.include_last_filing(&mut state)?;
            self.warn_of_missing_snapshot(revision);
        }
        if let Err(error) = self.require_none_ahead(revision) {
            self.notices.add_problem(&error);
        }
        Ok(state)
    }

    pub(super) fn warn_of_missing_snapshot(&self, revision: u64) {
        let next_step = "the next mutation, or `project-state journey repair`, supplies it";
        self.notices.add(Code::SnapshotDamaged, format!("the snapshot of revision {revision} is missing; {next_step}"));
    }

    /// `project.json`. A mutation that is under way looks like a disagreement, so one is read again under the lock.
    pub(super) fn read_settled(&self) -> Result<(State, Option<Lock>)> {
        let state = self.read_project_file()?.state;
        if !state.revision().is_ok_and(|revision| !self.has_snapshot(revision) || self.has_snapshot(revision + 1)) {
            return Ok((state, None));
        }
        let lock = self.lock().ok();
        Ok((self.read_project_file()?.state, lock))
    }

    fn require_none_ahead(&self, revision: u64) -> Result<()> {
        if !self.has_snapshot(revision + 1) {
            return Ok(());
        }
        let newest = self.snapshots()?.last().copied().unwrap_or_default();
        let message =
            format!("it is at revision {revision}, but the snapshots go up to {newest}, and none is ever overwritten");
        Err(Error::new(Code::SnapshotDamaged, message, WHEN_AHEAD).at(Place::file(PATH)))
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
        let state = if is_own { state } else { check_json_limits(&bytes).and(state).map(State::respelled) };
        let state = state.map_err(|error| or_conflict(error, &bytes))?;
        Ok((ProjectFile { state, bytes }, seals))
    }

    /// Reads the journey for a mutation, and finishes the last one if a crash cut it short.
    pub(super) fn recover(&self, _: &Lock) -> Result<(ProjectFile, Seals)> {
        let (file, seals) = self.read_with_seals()?;
        self.require_no_conflict(&seals)?;
        let Ok(revision) = file.state.revision() else { return Ok((file, seals)) };
        let is_in_order = self.has_snapshot(revision) && !self.has_snapshot(revision + 1);
        // An invalid file is not repaired: its revision number may have been edited by hand.
        if is_in_order || !file.state.problems().is_empty() {
            return Ok((file, seals));
        }
        self.require_none_ahead(revision)?;
        let mut repaired = Repaired::default();
        let missing =
            (1..=revision).rev().take_while(|it| !self.has_snapshot(*it) && (*it == revision || seals.has(*it)));
        for at in missing.collect::<Vec<_>>() {
            self.restore_snapshot(at, &file, &seals, &mut repaired)?;
        }
        for path in &repaired.restored {
            self.notices.add(Code::Adjusted, format!("{path} was missing, and is restored"));
        }
        for path in &repaired.set_aside {
            self.notices.add(Code::Adjusted, format!("an edit is kept as {path}"));
        }
        Ok((file, seals))
    }

    /// Git can merge `project.json` line by line into something valid, while the seals show the conflict.
    fn require_no_conflict(&self, seals: &Seals) -> Result<()> {
        if !seals.has_conflict_markers || self.git.unmerged(&self.folder).unwrap_or_default().is_empty() {
            return Ok(());
        }
        Err(Error::new(Code::JourneyConflict, "git has the journey in conflict", MERGE_IT))
    }

    /// Makes the snapshots agree with `project.json`. Whatever is in the way is kept.
    pub(crate) fn repair(&self) -> Result<Repaired> {
        self.require_folder()?;
        let _lock = self.lock()?;
        let seals = Seals::load(&self.folder)?;
        self.require_no_conflict(&seals)?;
        let (snapshots, is_lost) = (self.snapshots()?, self.folder.read_input(FILE)?.is_none());
        let file = match snapshots.last() {
            Some(&newest) if is_lost => ProjectFile::of(self.snapshot_slot(newest).read()?.unwrap_or_default())?,
            _ => self.read_project_file()?,
        };
        file.state.require_valid()?;
        let revision = file.state.revision()?;
        let mut repaired = Repaired { revision, ..Repaired::default() };
        if is_lost {
            self.folder.replace(FILE, &file.bytes, Access::Private)?;
            repaired.restored.push(PATH.into());
        }
        for ahead in snapshots.into_iter().filter(|it| *it > revision) {
            repaired.set_aside.extend(self.snapshot_slot(ahead).set(None, |_| false)?);
        }
        for at in seals.revisions().filter(|it| *it < revision).chain([revision]) {
            self.restore_snapshot(at, &file, &seals, &mut repaired)?;
        }
        Ok(repaired)
    }

    /// Puts the snapshot of `revision` in its place, from `project.json` or a kept copy that its seal vouches for.
    fn restore_snapshot(&self, revision: u64, file: &ProjectFile, seals: &Seals, done: &mut Repaired) -> Result<()> {
        let (slot, is_current) = (self.snapshot_slot(revision), file.state.revision()? == revision);
        let is_right = |bytes: &Vec<u8>| seals.get(revision).is_none_or(|seal| seal.covers(bytes));
        if slot.read()?.as_ref().is_some_and(is_right) {
            return Ok(());
        }
        let current = is_current.then(|| file.bytes.clone());
        let Some(bytes) = current.into_iter().chain(slot.copies()?).find(is_right) else { return Ok(()) };
        if is_current {
            done.set_aside.extend(self.finish_last_filing(&file.state)?);
        }
        done.set_aside.extend(slot.set(Some(&bytes), |_| false)?);
        done.restored.push(slot.path());
        Ok(())
    }
}
