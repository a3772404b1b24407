//! One side of a merge: its `project.json`, and its earlier revisions from wherever git left them.

use std::collections::BTreeSet;

use project_state_base::{Code, Error, Place, Result};
use project_state_git::Snapshot;

use crate::change::merge::{Revision, noted_origin};
use crate::json::Json;
use crate::state::{PATH, State};
use crate::store::filed::{self, Version};
use crate::store::folder::{JourneyStore, ProjectFile};
use crate::store::kept::Slot;
use crate::store::seals::{self, Seals};

pub(super) struct Side<'a> {
    store: &'a JourneyStore<'a>,
    /// Where git has its files, best first. Files that git never had are looked for on disk.
    trees: Vec<Snapshot>,
    pub(super) file: ProjectFile,
    pub(super) newest: u64,
    /// The bytes of its `seals.jsonl`.
    pub(super) seal_lines: Vec<u8>,
    seals: Seals,
}

impl<'a> Side<'a> {
    /// The journey in `trees`, if they hold one.
    pub(super) fn in_git(store: &'a JourneyStore<'a>, trees: Vec<Snapshot>) -> Result<Option<Self>> {
        let read = |path: &str| store.git.read(&trees, path);
        let Some(bytes) = read(PATH)? else { return Ok(None) };
        let seal_lines = read(&store.folder.relative_path(seals::FILE))?.unwrap_or_default();
        Ok(Some(Self { trees, ..Self::on_disk(store, ProjectFile::of(bytes)?, seal_lines)? }))
    }

    pub(super) fn on_disk(store: &'a JourneyStore<'a>, file: ProjectFile, seal_lines: Vec<u8>) -> Result<Self> {
        let (newest, seals) = (file.state.revision()?, Seals::parse(&store.folder, &seal_lines)?);
        Ok(Self { store, trees: Vec::new(), file, newest, seal_lines, seals })
    }

    /// Its file in `slot`: from git, or for a side that is on disk from there, unless only `other` filed that.
    pub(super) fn own_file(&self, slot: &Slot, other: &Self) -> Result<Option<Vec<u8>>> {
        if !self.trees.is_empty() {
            return self.store.git.read(&self.trees, &slot.path());
        }
        Ok(slot.read()?.filter(|bytes| self.has_filed(bytes) || !other.has_filed(bytes)))
    }

    pub(super) fn has_filed(&self, bytes: &[u8]) -> bool {
        self.versions_after(0).any(|version| version.covers(bytes))
    }

    /// The first content of `slot` that `is_ours`: in git, on disk, or among the kept copies.
    pub(super) fn find(&self, slot: &Slot, is_ours: impl Fn(&[u8]) -> bool) -> Result<Option<Vec<u8>>> {
        let tracked = self.store.git.find(&self.trees, &slot.path(), &is_ours)?;
        if tracked.is_some() {
            return Ok(tracked);
        }
        Ok(slot.read()?.into_iter().chain(slot.copies()?).find(|it| is_ours(it)))
    }

    /// Its snapshot of `revision`. Without a seal, the history is all that tells it from another branch's.
    pub(super) fn snapshot(&self, revision: u64) -> Result<Option<Vec<u8>>> {
        let is_ours = |bytes: &[u8]| match self.seals.get(revision) {
            Some(seal) => seal.covers(bytes),
            None => State::parse(PATH, bytes)
                .is_ok_and(|it| it.revision() == Ok(revision) && it.events() == self.events_to(revision)),
        };
        let found = self.find(&self.store.snapshot_slot(revision), is_ours)?;
        Ok(found.or_else(|| (revision == self.newest && is_ours(&self.file.bytes)).then(|| self.file.bytes.clone())))
    }

    fn events_to(&self, revision: u64) -> &[Json] {
        let events = self.file.state.events();
        &events[..events.partition_point(|event| filed::revision_of(event).is_some_and(|at| at <= revision))]
    }

    fn event(&self, revision: u64) -> Result<&Json> {
        self.events_to(revision).last().filter(|event| filed::revision_of(event) == Some(revision)).ok_or_else(|| {
            let message = format!("the `history` of one side has no event for revision {revision}");
            Error::new(Code::JourneyInvalid, message, "correct it on that branch, then merge again")
                .at(Place::file(PATH))
        })
    }

    /// The hash that identifies `revision`: its seal's, or else its snapshot's, or else its event's.
    fn hash(&self, revision: u64) -> Result<String> {
        let hash = match self.seals.get(revision) {
            Some(seal) => return Ok(seal.sha256.to_string()),
            None => self.snapshot(revision)?.map(|bytes| seals::hash(&bytes)),
        };
        Ok(hash.map_or_else(|| self.event(revision)?.digest(), Ok)?.to_string())
    }

    pub(super) fn origin(&self, revision: u64) -> Result<String> {
        noted_origin(self.event(revision)?).map_or_else(|| self.hash(revision), |origin| Ok(origin.into()))
    }

    pub(super) fn origins_after(&self, shared: u64) -> Result<BTreeSet<String>> {
        (shared + 1..=self.newest).map(|revision| self.origin(revision)).collect()
    }

    /// The last revision that `other` has too, with its state.
    pub(super) fn last_shared(&self, other: &Self) -> Result<(u64, State)> {
        for revision in (1..=self.newest.min(other.newest)).rev() {
            if self.event(revision)? == other.event(revision)?
                && self.hash(revision)? == other.hash(revision)?
                && let Some(bytes) =
                    self.snapshot(revision)?.map_or_else(|| other.snapshot(revision), |it| Ok(Some(it)))?
            {
                return Ok((revision, State::parse(PATH, &bytes)?));
            }
        }
        let message = "the two sides share no snapshot, as when each began a journey of its own";
        let next_step = "nothing was changed; keep one of them, and add the other's records to it";
        Err(Error::new(Code::JourneyConflict, message, next_step).at(Place::file(PATH)))
    }

    /// Its revisions from the shared one on, each with the records that were filed by then.
    pub(super) fn revisions(&self, shared: u64, shared_state: &State) -> Result<Vec<Revision>> {
        let mut revisions: Vec<Revision> = Vec::new();
        for number in shared..=self.newest {
            let origin = self.origin(number)?;
            let previous = revisions.last().map(|it| &it.state);
            let found = match previous {
                _ if number == self.newest => Some(self.file.state.clone()),
                None => Some(shared_state.clone()),
                Some(_) => self.snapshot(number)?.map(|bytes| State::parse(PATH, &bytes)).transpose()?,
            };
            let is_stand_in = found.is_none();
            let mut state = found.unwrap_or_else(|| {
                let mut state = previous.unwrap_or(shared_state).clone();
                state.edit(|document| document.set("history", self.events_to(number)));
                state
            });
            state.filed = previous.map(|it| it.filed.clone()).unwrap_or_default();
            match previous {
                Some(_) => self.add_filing(&mut state, number)?,
                None => self.add_earlier_filings(&mut state, number)?,
            }
            revisions.push(Revision { number, origin, state, is_stand_in });
        }
        Ok(revisions)
    }

    pub(super) fn versions_after(&self, shared: u64) -> impl Iterator<Item = Version<'_>> {
        self.file.state.events().iter().filter_map(Version::filed_by).filter(move |it| it.revision > shared)
    }

    pub(super) fn version(&self, version: &Version<'_>) -> Result<Option<Vec<u8>>> {
        self.find(&self.store.version_slot(version), |bytes| version.covers(bytes))
    }

    fn add_filing(&self, state: &mut State, revision: u64) -> Result<()> {
        let Some(version) = Version::filed_by(self.event(revision)?) else { return Ok(()) };
        let path = self.store.version_slot(&version).path();
        let bytes = self.version(&version)?.ok_or_else(|| {
            let next_step = "nothing was changed; commit it on the branch that filed it, then merge again";
            Error::new(Code::SnapshotDamaged, "one side filed this, and does not have it", next_step)
                .at(Place::file(&path))
        })?;
        state.put_filed(version.kind, version.id, filed::parse(&path, &bytes)?);
        Ok(())
    }

    /// A version from before the sides parted may be lost without harm, since a later one holds the whole record.
    fn add_earlier_filings(&self, state: &mut State, revision: u64) -> Result<()> {
        for version in Version::newest(self.events_to(revision)) {
            if let Some(bytes) = self.version(&version)? {
                state.put_filed(version.kind, version.id, filed::parse(&version.name(), &bytes)?);
            }
        }
        Ok(())
    }
}
