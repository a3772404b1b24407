//! Stores a merge. Copies are kept before anything is replaced, and `project.json` is written last, so a merge that
//! was cut short can be run again.

use std::collections::BTreeSet;

use project_state_base::{Error, Result};
use project_state_storage::disk::Access;

use super::sides::MergeInputs;
use crate::catalog::Catalog;
use crate::change::merge::Merge;
use crate::json::file_text;
use crate::state::{PATH, State};
use crate::store::commit::require_readable;
use crate::store::filed::Version;
use crate::store::folder::{FILE, JourneyStore};
use crate::store::kept::Slot;
use crate::store::seals::{self, Seals};

#[derive(Default)]
pub(super) struct Written {
    /// The files that now hold what the merge gives them.
    pub(super) paths: BTreeSet<String>,
    pub(super) kept: BTreeSet<String>,
}

impl Written {
    fn set(&mut self, slot: &Slot, new: Option<&[u8]>, is_held_elsewhere: impl Fn(&[u8]) -> bool) -> Result<()> {
        if self.paths.insert(slot.path()) {
            self.kept.extend(slot.set(new, is_held_elsewhere)?);
        }
        Ok(())
    }
}

impl JourneyStore<'_> {
    pub(super) fn write_merge(
        &self,
        inputs: &MergeInputs<'_>,
        shared: u64,
        merge: &Merge,
        left_out: &[u64],
    ) -> Result<Written> {
        let MergeInputs { ours, theirs, .. } = inputs;
        let texts = merge.revisions.iter().map(|(_, state)| file_text(state.document())).collect::<Result<Vec<_>>>()?;
        if let Some(text) = texts.last() {
            require_readable(text)?;
        }
        let result = merge.revisions.last().map_or(&ours.file.state, |(_, state)| state);

        let mut written = Written::default();
        for &revision in merge.revisions.iter().map(|(it, _)| &it.from).chain(left_out) {
            let is_unchanged = |bytes: &Vec<u8>| texts.iter().any(|text| text.as_bytes() == bytes);
            if let Some(bytes) = theirs.snapshot(revision)?.filter(|bytes| !is_unchanged(bytes)) {
                written.kept.insert(self.snapshot_slot(revision).keep(&bytes)?);
            }
        }
        self.write_filed(inputs, shared, merge, result, &mut written)?;

        for revision in shared..=ours.newest {
            if let Some(bytes) = ours.snapshot(revision)? {
                written.set(&self.snapshot_slot(revision), Some(&bytes), |_| false)?;
            }
        }
        let mut seals = Seals::parse(&self.folder, &ours.seal_lines)?;
        for ((replayed, state), text) in merge.revisions.iter().zip(&texts) {
            written.set(&self.snapshot_slot(replayed.to), Some(text.as_bytes()), |_| false)?;
            let mut highest_ids = seals.highest_ids().clone();
            state.note_ids(&mut highest_ids);
            if !seals.get(replayed.to).is_some_and(|seal| seal.covers(text.as_bytes())) {
                seals.seal(replayed.to, seals::hash(text.as_bytes()), &highest_ids);
            }
        }
        for revision in self.snapshots()?.into_iter().filter(|revision| *revision > shared) {
            written.set(&self.snapshot_slot(revision), None, |_| false)?;
        }

        seals.save_after(&ours.seal_lines, &self.folder)?;
        self.folder.replace(FILE, texts.last().map_or(&ours.file.bytes, String::as_bytes), Access::Private)?;
        written.paths.extend([PATH.into(), self.folder.relative_path(seals::FILE)]);
        Ok(written)
    }

    /// Writes the versions and current files of filed records, and clears away those that git brought under their ids.
    fn write_filed(
        &self,
        MergeInputs { ours, theirs, .. }: &MergeInputs<'_>,
        shared: u64,
        merge: &Merge,
        result: &State,
        written: &mut Written,
    ) -> Result<()> {
        let mut touched = BTreeSet::new();
        for version in ours.versions_after(shared) {
            written.set(&self.version_slot(&version), ours.version(&version)?.as_deref(), |_| false)?;
        }
        for (_, state) in &merge.revisions {
            let Some(version) = Version::filed_by_last_event(state) else { continue };
            let record = Catalog::of(state).get(version.kind, version.id).map(|entry| entry.record);
            let text = file_text(record.ok_or_else(|| Error::internal("a filed record is lost"))?)?;
            written.set(&self.version_slot(&version), Some(text.as_bytes()), |_| false)?;
            touched.insert((version.kind, version.id));
        }
        for version in theirs.versions_after(shared) {
            written.set(&self.version_slot(&version), None, |_| false)?;
            touched.insert((version.kind, version.id));
        }

        let newest = Version::newest(result.events());
        let is_a_version = |bytes: &[u8]| ours.has_filed(bytes) || theirs.has_filed(bytes);
        for (kind, id) in touched {
            let slot = self.current_slot(kind, id);
            let bytes = match newest.iter().find(|it| (it.kind, it.id) == (kind, id)) {
                Some(version) if version.revision > ours.newest => self.version_slot(version).read()?,
                Some(version) => ours.own_file(&slot, theirs)?.or(ours.version(version)?),
                None => ours.own_file(&slot, theirs)?,
            };
            written.set(&slot, bytes.as_deref(), is_a_version)?;
        }
        Ok(())
    }
}
