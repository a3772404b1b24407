//! Finds what was edited or lost: snapshots, filed versions and artifacts.

use project_state_base::{Code, Error, Place, Result};
use project_state_storage::disk::Folder;
use schemars::JsonSchema;
use serde::Serialize;

use super::filed::{self, Version};
use super::folder::JourneyStore;
use super::recovery::WHEN_AHEAD;
use super::seals::{Seal, Seals};
use crate::change::artifact;
use crate::json::Json;
use crate::kinds::Kind;
use crate::shape::artifact::Artifact;
use crate::state::{PATH, State};

const RESTORE: &str = "restore it from version control";
const REPAIR: &str = "run `project-state journey repair`; if that has no copy of it, restore it from version control";

/// Whether the history is whole.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Verification {
    /// True if there are no problems.
    pub ok: bool,
    /// The current revision.
    pub revision: u64,
    /// How many snapshots there are.
    pub snapshots: usize,
    /// How many of them were checked against a hash. The rest were only compared with the history.
    pub sealed: usize,
    /// Each file that is missing or was edited.
    pub problems: Vec<Error>,
}

fn damaged(path: impl Into<String>, message: impl Into<String>, next_step: &str) -> Error {
    Error::new(Code::SnapshotDamaged, message, next_step).at(Place::file(path))
}

impl JourneyStore<'_> {
    pub(crate) fn verify(&self) -> Result<Verification> {
        let (current, _lock) = self.read_settled()?;
        let (revision, seals, present) = (current.revision()?, Seals::load(&self.folder)?, self.snapshots()?);
        // A crash after the commit loses nothing. A snapshot that was sealed and is gone was not lost in one.
        let is_unfinished = !present.contains(&revision) && !seals.has(revision);
        if is_unfinished {
            self.warn_of_missing_snapshot(revision);
        }

        let mut problems = self.gaps(&present, revision, is_unfinished);
        for &at in present.iter().filter(|at| **at <= revision) {
            let path = self.snapshot_slot(at).path();
            let bytes = self.snapshot_slot(at).read()?.unwrap_or_default();
            let problem = match seals.get(at) {
                Some(seal) if !seal.covers(&bytes) => Some(wrong_hash(&path, seal)),
                // A seal that was made with its snapshot is proof enough. The newest snapshot is still
                // compared, to find an edit of `project.json`.
                Some(seal) if !seal.adopted && at < revision => None,
                _ => check_content(&path, &bytes, at, &current).err(),
            };
            problems.extend(problem);
        }
        problems.extend(self.check_versions(&current, is_unfinished.then_some(revision)));
        problems.extend(current.all::<Artifact>(Kind::Artifact).iter().filter_map(|it| self.check_artifact(it).err()));
        let sealed = present.iter().filter(|at| seals.has(**at)).count();
        Ok(Verification { ok: problems.is_empty(), revision, snapshots: present.len(), sealed, problems })
    }

    fn gaps(&self, present: &[u64], revision: u64, is_unfinished: bool) -> Vec<Error> {
        let path = |at| self.snapshot_slot(at).path();
        let (mut problems, mut expected) = (Vec::new(), 1);
        let end = if is_unfinished { revision } else { revision + 1 };
        for at in present.iter().copied().filter(|at| (1..=revision).contains(at)).chain([end]) {
            match at - expected {
                0 => {}
                1 => problems.push(damaged(path(expected), "this snapshot is missing", REPAIR)),
                more => problems.push(damaged(
                    path(expected),
                    format!("this snapshot and the next {} are missing", more - 1),
                    REPAIR,
                )),
            }
            expected = at + 1;
        }
        // Another process may have gone on since `project.json` was read.
        let latest = self.read_document().ok().flatten().and_then(|state| state.revision().ok()).unwrap_or(revision);
        let ahead = present.last().filter(|newest| **newest > latest);
        problems.extend(
            ahead.map(|at| {
                damaged(path(*at), format!("it is ahead of {PATH}, which is at revision {latest}"), WHEN_AHEAD)
            }),
        );
        problems
    }

    /// The version of an `unfinished` revision need not be current yet.
    fn check_versions(&self, state: &State, unfinished: Option<u64>) -> Vec<Error> {
        let check = |folder: &Folder, name: &str, version: &Version<'_>, next_step: &str| {
            let message = match filed::read(folder, name).and_then(|record| record.map(|it| it.digest()).transpose()) {
                Ok(Some(hash)) if hash.to_string() == version.sha256 => return None,
                Ok(None) => "this file is missing".into(),
                Ok(Some(_)) => format!("it differs from the version that revision {} filed", version.revision),
                Err(error) => format!("it cannot be read: {}", error.message),
            };
            Some(damaged(folder.relative_path(name), message, next_step))
        };
        let versions = state.events().iter().filter_map(Version::filed_by);
        let kept = versions.filter_map(|it| check(&self.versions_of(it.kind, it.id), &it.name(), &it, RESTORE));
        let newest = Version::newest(state.events()).into_iter().filter(|it| Some(it.revision) != unfinished);
        let current = newest.filter_map(|version| {
            let (folder, name) = self.current_file(version.kind, version.id);
            let next_step = "if it was edited on purpose, the record's next update takes that in; otherwise restore it \
                from version control";
            check(&folder, &name, &version, next_step)
        });
        kept.chain(current).collect()
    }

    fn check_artifact(&self, it: &Artifact) -> Result<()> {
        let folder = self.folder.child("artifacts").child(&it.artifact_id);
        let Some(manifest) = filed::read(&folder, artifact::MANIFEST)? else {
            return Err(damaged(&*it.manifest_path, "this file is missing", RESTORE));
        };
        let recorded = Json::of(it);
        let differs = |(key, value): &(&str, &Json)| recorded.get(key).is_some_and(|it| it != *value);
        if let Some((key, _)) = manifest.members().find(differs) {
            return Err(damaged(&*it.manifest_path, format!("`{key}` differs from the record in {PATH}"), RESTORE));
        }
        artifact::check_files(&it.artifact_id, &it.files, &it.file_sha256, &|name| folder.read(name))
            .map_err(|error| Error { code: Code::SnapshotDamaged, next_step: RESTORE.into(), ..error })
    }
}

fn wrong_hash(path: &str, seal: &Seal) -> Error {
    let or_reseal = "; if it was already damaged when it was sealed, delete its line in seals.jsonl";
    let next_step = format!("{REPAIR}{}", if seal.adopted { or_reseal } else { "" });
    damaged(path, "its SHA-256 differs from the one in seals.jsonl", &next_step)
}

/// Checks that the snapshot of `revision` has that number and the start of the current history, and
/// that the newest snapshot equals the current state.
fn check_content(path: &str, bytes: &[u8], revision: u64, current: &State) -> Result<()> {
    let unreadable = |error: Error| damaged(path, format!("it cannot be read: {}", error.message), RESTORE);
    let snapshot = State::parse(path, bytes).map_err(unreadable)?;
    let stated = snapshot.revision().map_err(unreadable)?;
    if stated != revision {
        return Err(damaged(path, format!("it holds revision {stated}, not {revision}"), RESTORE));
    }
    let mut events = snapshot.events().iter().enumerate();
    if let Some((index, _)) = events.find(|(index, event)| current.events().get(*index) != Some(event)) {
        let next_step = "restore whichever of the two was edited from version control";
        return Err(damaged(path, format!("`history[{index}]` differs from {PATH}"), next_step));
    }
    let (stored, latest) = (snapshot.document(), current.document());
    let mut keys = stored.members().chain(latest.members()).map(|(key, _)| key);
    if revision == current.revision()?
        && let Some(key) = keys.find(|key| stored.get(key) != latest.get(key))
    {
        let next_step = "if you edited project.json on purpose, the next mutation takes a snapshot of that";
        return Err(damaged(path, format!("`{key}` differs from {PATH}"), next_step));
    }
    Ok(())
}
