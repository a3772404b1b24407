//! The store's paths, its lock, and plain reads of `project.json` and the snapshots.

use std::path::Path;
use std::time::Duration;

use project_state_base::{Code, Error, Input, JsonBounds, Notices, Place, Result};
use project_state_storage::disk::{Access, Folder, Lock};

use super::conflicts::or_conflict;
use super::git::Versions;
use super::kept::Slot;
use crate::state::{PATH, State};

/// The journey's folder in a project.
pub const FOLDER: &str = ".design-council";
pub(super) const FILE: &str = "project.json";
/// A `project.json` up to this size is quick to parse, and if we wrote it, within every limit.
pub(super) const SMALL_FILE_BYTES: usize = 2 << 20;
/// The folder for other branches' snapshots.
const SIDE_HISTORY: &str = "side-history";
const LOCK_WAIT: Duration = Duration::from_secs(30);

pub(crate) struct JourneyStore<'a> {
    pub(crate) folder: Folder,
    pub(super) history: Folder,
    pub(super) git: Versions,
    pub(super) notices: &'a Notices,
}

/// The bytes of `project.json` or a snapshot, and the state parsed from them.
pub(super) struct ProjectFile {
    pub(super) bytes: Vec<u8>,
    pub(super) state: State,
}

impl ProjectFile {
    pub(super) fn of(bytes: Vec<u8>) -> Result<Self> {
        let state = check_json_limits(&bytes).and_then(|()| State::parse(PATH, &bytes));
        Ok(Self { state: state.map_err(|error| or_conflict(error, &bytes))?, bytes })
    }
}

/// Refuses a `project.json` that repeats a key or passes a limit. Snapshots cannot be corrected, so they skip this.
pub(super) fn check_json_limits(bytes: &[u8]) -> Result<()> {
    Input { name: PATH, bytes, code: Code::JourneyInvalid }.json_text(JsonBounds::FILE).map(drop)
}

pub(super) fn snapshot_name(revision: u64) -> String {
    format!("rev-{revision:06}.json")
}

fn no_journey() -> Error {
    let next_step = "begin one with `project-state journey init`, or name the project with --project-root";
    Error::new(Code::JourneyNotFound, "this project has no design journey", next_step).at(Place::file(PATH))
}

impl<'a> JourneyStore<'a> {
    pub(crate) fn new(root: &'a Path, notices: &'a Notices) -> Self {
        let folder = Folder::new(root, FOLDER);
        Self { history: folder.child("history"), folder, git: Versions::at(root), notices }
    }

    pub(crate) fn require_folder(&self) -> Result<()> {
        if self.folder.exists() { Ok(()) } else { Err(no_journey()) }
    }

    pub(super) fn read_project_file(&self) -> Result<ProjectFile> {
        ProjectFile::of(self.bytes()?)
    }

    pub(super) fn bytes(&self) -> Result<Vec<u8>> {
        self.folder.read_input(FILE)?.ok_or_else(|| self.missing_project_file().unwrap_or_else(no_journey))
    }

    /// The error for snapshots without a `project.json`, if there are any.
    pub(super) fn missing_project_file(&self) -> Option<Error> {
        let next_step = format!(
            "`project-state journey repair` makes it again from history/{}; to begin anew, move the folder away",
            snapshot_name(*self.snapshots().ok()?.last()?)
        );
        Some(
            Error::new(Code::JourneyNotFound, "it is missing, but its history is here", next_step)
                .at(Place::file(PATH)),
        )
    }

    /// `project.json` alone, without a look at the snapshots.
    pub(crate) fn read_document(&self) -> Result<Option<State>> {
        self.folder.read_input(FILE)?.map(|bytes| Ok(ProjectFile::of(bytes)?.state)).transpose()
    }

    /// An earlier revision, or the current one.
    pub(crate) fn revision(&self, current: &State, revision: u64) -> Result<State> {
        let (slot, latest) = (self.snapshot_slot(revision), current.revision()?);
        let path = slot.path();
        match slot.read()? {
            _ if revision == latest => Ok(current.clone()),
            Some(bytes) if revision < latest => State::parse(&path, &bytes),
            _ if (1..latest).contains(&revision) => {
                let next_step = "restore it from version control, or ask for another revision";
                Err(Error::new(Code::SnapshotDamaged, "this snapshot is missing", next_step).at(Place::file(path)))
            }
            _ => Err(Error::new(
                Code::NotFound,
                format!("there is no revision {revision}"),
                format!("name one from 1 to {latest}"),
            )),
        }
    }

    pub(super) fn lock(&self) -> Result<Lock> {
        self.folder.lock_itself(LOCK_WAIT)
    }

    pub(super) fn snapshot_slot(&self, revision: u64) -> Slot {
        Slot { folder: self.history.clone(), name: snapshot_name(revision), kept_in: self.folder.child(SIDE_HISTORY) }
    }

    pub(super) fn has_snapshot(&self, revision: u64) -> bool {
        self.history.path(&snapshot_name(revision)).exists()
    }

    /// The revisions that have a snapshot, in order.
    pub(super) fn snapshots(&self) -> Result<Vec<u64>> {
        let revision = |name: &String| {
            let revision = name.strip_prefix("rev-")?.strip_suffix(".json")?.parse().ok()?;
            (*name == snapshot_name(revision)).then_some(revision)
        };
        let mut revisions: Vec<u64> = self.history.list()?.iter().filter_map(revision).collect();
        revisions.sort_unstable();
        Ok(revisions)
    }

    /// Writes an export, and gives its path.
    pub(crate) fn export(&self, name: &str, text: &str) -> Result<String> {
        let _lock = self.lock()?;
        let exports = self.folder.child("exports");
        exports.replace(name, text.as_bytes(), Access::Shared).map(|()| exports.relative_path(name))
    }
}
