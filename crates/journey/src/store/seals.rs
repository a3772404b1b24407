//! `seals.jsonl`: a line for each revision, with its snapshot's hash and the highest ids used.
//!
//! The format has no room for either. Lines that are lost are made again from the snapshots.

use std::collections::BTreeMap;

use project_state_base::{Digest, Error, Place, Result, canonical};
use project_state_storage::disk::{Access, Folder};
use serde::{Deserialize, Serialize};

use super::conflicts::conflict_line;
use crate::ids::HighestIds;

pub(super) const FILE: &str = "seals.jsonl";
const VERSION: u32 = 1;

/// The one field that every version of a line has.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

/// One line of `seals.jsonl`.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Seal {
    #[serde(default)]
    version: u32,
    revision: u64,
    pub(super) sha256: Digest,
    /// Whether the snapshot was there before it was sealed, and so may have been edited already.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) adopted: bool,
    /// The prefixes whose highest number rose.
    highest_ids: HighestIds,
}

#[derive(Default)]
pub(super) struct Seals {
    by_revision: BTreeMap<u64, Seal>,
    highest_ids: HighestIds,
    unsaved: String,
    pub(super) has_conflict_markers: bool,
}

impl Seal {
    pub(super) fn covers(&self, snapshot: &[u8]) -> bool {
        self.sha256 == hash(snapshot)
    }
}

/// A snapshot's SHA-256 without carriage returns, which git may add and which no JSON string holds.
pub(super) fn hash(snapshot: &[u8]) -> Digest {
    match snapshot.contains(&b'\r') {
        true => Digest::of(snapshot.iter().copied().filter(|byte| *byte != b'\r').collect::<Vec<_>>()),
        false => Digest::of(snapshot),
    }
}

impl Seals {
    pub(super) fn load(folder: &Folder) -> Result<Self> {
        Self::parse(folder, &folder.read(FILE)?.unwrap_or_default())
    }

    pub(super) fn parse(folder: &Folder, bytes: &[u8]) -> Result<Self> {
        let mut seals = Self::default();
        for (line, number) in bytes.split(|byte| *byte == b'\n').zip(1..) {
            let seal = serde_json::from_slice::<Seal>(line).ok();
            let declared = || serde_json::from_slice(line).ok().map(|Versioned { version }| version);
            if let Some(later) = seal.as_ref().map(|it| it.version).or_else(declared).filter(|it| *it > VERSION) {
                let place = Place::line(folder.relative_path(FILE), number);
                return Err(Error::newer(format!("this seal has version {later}")).at(place));
            }
            let Some(seal) = seal else {
                seals.has_conflict_markers |= conflict_line(line).is_some();
                continue;
            };
            seals.highest_ids.include(&seal.highest_ids);
            seals.by_revision.insert(seal.revision, seal);
        }
        if bytes.last().is_some_and(|last| *last != b'\n') {
            seals.unsaved.push('\n');
        }
        Ok(seals)
    }

    pub(super) fn get(&self, revision: u64) -> Option<&Seal> {
        self.by_revision.get(&revision)
    }

    pub(super) fn has(&self, revision: u64) -> bool {
        self.by_revision.contains_key(&revision)
    }

    pub(super) fn revisions(&self) -> impl Iterator<Item = u64> {
        self.by_revision.keys().copied()
    }

    /// Whether the newest seal is of `bytes`, and was made as they were written.
    pub(super) fn end_with(&self, bytes: &[u8]) -> bool {
        self.by_revision.values().next_back().is_some_and(|seal| !seal.adopted && seal.covers(bytes))
    }

    pub(super) fn highest_ids(&self) -> &HighestIds {
        &self.highest_ids
    }

    pub(super) fn seal(&mut self, revision: u64, sha256: Digest, highest_ids: &HighestIds) {
        self.add(revision, sha256, false, highest_ids);
    }

    pub(super) fn adopt(&mut self, revision: u64, snapshot: &[u8]) {
        // Ids are found by text search: there can be thousands of snapshots, and a damaged one's ids count too.
        let (text, mut highest_ids) = (String::from_utf8_lossy(snapshot), HighestIds::default());
        for rest in text.split("\"id\"").skip(1) {
            let value = rest.trim_start().strip_prefix(':').and_then(|rest| rest.trim_start().strip_prefix('"'));
            if let Some(id) = value.and_then(|value| value.split('"').next()) {
                highest_ids.note(id);
            }
        }
        self.add(revision, hash(snapshot), true, &highest_ids);
    }

    fn add(&mut self, revision: u64, sha256: Digest, adopted: bool, highest_ids: &HighestIds) {
        let seal =
            Seal { version: VERSION, revision, sha256, adopted, highest_ids: highest_ids.above(&self.highest_ids) };
        self.unsaved += &canonical::to_string(&seal).map(|line| line + "\n").unwrap_or_default();
        self.highest_ids.include(&seal.highest_ids);
        self.by_revision.insert(seal.revision, seal);
    }

    /// Replaces the file with the `lines` that these were parsed from, and the seals made since.
    pub(super) fn save_after(self, lines: &[u8], folder: &Folder) -> Result<()> {
        folder.replace(FILE, &[lines, self.unsaved.as_bytes()].concat(), Access::Shared)
    }

    pub(super) fn save(&mut self, folder: &Folder) -> Result<()> {
        folder.append(FILE, std::mem::take(&mut self.unsaved).as_bytes())
    }
}
