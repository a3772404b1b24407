//! `.design-council/` on disk.
//!
//! A mutation stages `project.json` and its snapshot, then renames them in that order, which is the
//! only one that does not block the other tool after a crash. The first rename is the commit.

mod filed;
mod recovery;
mod seals;
mod verify;

use std::path::Path;
use std::time::Duration;

use project_state_base::{Code, Error, Input, JsonBounds, Place, Result, Timestamp, both};
use project_state_storage::disk::{Access, Folder, Lock};

use self::seals::Seals;
pub use self::verify::Verification;
use crate::change::{Edit, Filing};
use crate::ids::Marks;
use crate::json::file_text;
use crate::state::{self, PATH, State};

/// The journey's folder in a project.
pub const FOLDER: &str = ".design-council";
const FILE: &str = "project.json";
const SUBFOLDERS: [&str; 6] = ["history", "council-rounds", "inquiry", "participation", "artifacts", "exports"];
/// A `project.json` up to this size is quick to parse, and if we wrote it, within every limit.
const MODEST_BYTES: usize = 2 << 20;
const LOCK_WAIT: Duration = Duration::from_secs(30);

pub(crate) struct Store<'a> {
    pub(crate) folder: Folder,
    history: Folder,
    warn: &'a dyn Fn(Code, String),
}

/// `project.json` as it was found.
struct Found {
    bytes: Vec<u8>,
    state: State,
}

impl Found {
    fn of(bytes: Vec<u8>) -> Result<Self> {
        require_plain(&bytes)?;
        Ok(Self { state: State::parse(PATH, &bytes)?, bytes })
    }
}

/// Refuses a `project.json` that repeats a key or passes a limit. Snapshots are history, and are read as they are.
fn require_plain(bytes: &[u8]) -> Result<()> {
    Input { name: PATH, bytes, code: Code::JourneyInvalid }.json_text(JsonBounds::FILE).map(drop)
}

/// Refuses to write a `project.json` that no later command would read.
fn require_readable(text: &str) -> Result<()> {
    if text.len() <= MODEST_BYTES {
        return Ok(());
    }
    require_plain(text.as_bytes()).map_err(|fault| {
        let message = format!("with this change {}; nothing was stored", fault.message);
        Error::new(Code::InputInvalid, message, "keep bulky data in files of its own").at(Place::file(PATH))
    })
}

fn snapshot_name(revision: u64) -> String {
    format!("rev-{revision:06}.json")
}

pub(crate) fn no_journey() -> Error {
    let next_step = "begin one with `project-state journey init`, or name the project with --project-root";
    Error::new(Code::JourneyNotFound, "this project has no design journey", next_step).at(Place::file(PATH))
}

impl<'a> Store<'a> {
    pub(crate) fn new(root: &Path, warn: &'a dyn Fn(Code, String)) -> Self {
        let folder = Folder::new(root, FOLDER);
        Self { history: folder.child("history"), folder, warn }
    }

    fn require(&self) -> Result<Found> {
        Found::of(self.bytes()?)
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        self.folder.read_input(FILE)?.ok_or_else(|| self.only_history().unwrap_or_else(no_journey))
    }

    /// The error for snapshots without a `project.json`, if there are any.
    fn only_history(&self) -> Option<Error> {
        let next_step = format!(
            "copy history/{} to {FILE}, or move the folder away",
            snapshot_name(*self.snapshots().ok()?.last()?)
        );
        Some(
            Error::new(Code::JourneyNotFound, "it is missing, but its history is here", next_step)
                .at(Place::file(PATH)),
        )
    }

    /// `project.json` alone, with nothing repaired.
    pub(crate) fn peek(&self) -> Result<Option<State>> {
        self.folder.read_input(FILE)?.map(|bytes| Ok(Found::of(bytes)?.state)).transpose()
    }

    /// The whole journey. It takes the lock only if a crash has left something to repair.
    pub(crate) fn read(&self) -> Result<State> {
        let mut found = self.require()?;
        if self.looks_interrupted(&found) {
            match self.lock().and_then(|lock| self.recover(&lock)) {
                Ok((repaired, _)) => found = repaired,
                Err(error) => (self.warn)(error.code, error.in_full()),
            }
        }
        self.load_filed(&mut found.state)?;
        Ok(found.state)
    }

    /// An earlier revision, or the current one.
    pub(crate) fn revision(&self, current: &State, revision: u64) -> Result<State> {
        let (name, latest) = (snapshot_name(revision), current.revision()?);
        let path = self.history.relative_path(&name);
        match self.history.read(&name)? {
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

    fn lock(&self) -> Result<Lock> {
        self.folder.lock_itself(LOCK_WAIT)
    }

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
        self.only_history().map_or(Ok(()), Err)?;
        SUBFOLDERS.iter().try_for_each(|name| self.folder.child(name).create())?;
        self.commit(None, first, None, &Marks::default(), Seals::load(&self.folder)?)
    }

    /// Makes one revision with `change`, and gives what that gave.
    pub(crate) fn mutate<T>(&self, change: impl FnOnce(&mut Edit) -> Result<T>) -> Result<T> {
        if !self.folder.exists() {
            return Err(no_journey());
        }
        let lock = self.lock()?;
        let (Found { bytes, mut state }, mut seals) = self.recover(&lock)?;
        let departures = std::mem::take(&mut state.departures);
        let problems = if departures.is_empty() { Vec::new() } else { state.problems() };
        if !problems.is_empty() {
            return Err(state::invalid(&problems));
        }
        self.adopt_snapshots(&mut seals, state.revision()?)?;
        let mut marks = self.load_filed(&mut state)?;
        marks.include(seals.marks());
        let mut edit = Edit::new(state, marks, Timestamp::now());
        let outcome = change(&mut edit)?;
        self.commit(Some(&bytes), &edit.state, edit.filing.as_ref(), &edit.marks, seals)?;
        if let Some(first) = departures.first() {
            (self.warn)(Code::Adjusted, format!("{PATH} is now spelled as its format asks, at `{}` first", first.path));
        }
        Ok(outcome)
    }

    fn commit(
        &self,
        read: Option<&[u8]>,
        state: &State,
        filing: Option<&Filing>,
        marks: &Marks,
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
        seals.seal(revision, hash, marks);
        // The other tool takes no lock.
        if self.folder.read_input(FILE)?.as_deref() != read || self.has_snapshot(revision) {
            let error = Error::new(
                Code::Busy,
                "another program wrote it meanwhile; nothing was stored",
                "run the command again",
            );
            return Err(error.at(Place::file(PATH)));
        }
        filing.map(|filing| self.keep_version(filing, state)).transpose()?;

        let finish = |committed: Result<()>| {
            committed?;
            self.publish_last_filing(state)?;
            // If a power cut loses this rename, the next command makes the snapshot again.
            snapshot.commit_lightly()?;
            seals.save(&self.folder)
        };
        match finish(canonical.commit()) {
            // Once it is committed, a failure would make the caller repeat it.
            Err(error) if self.folder.read_input(FILE)?.as_deref() == Some(text.as_bytes()) => {
                (self.warn)(
                    error.code,
                    format!("revision {revision} is stored, and the next command will finish it: {error}"),
                );
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// The revisions that have a snapshot, in order.
    fn snapshots(&self) -> Result<Vec<u64>> {
        let revision = |name: &String| {
            let revision = name.strip_prefix("rev-")?.strip_suffix(".json")?.parse().ok()?;
            (*name == snapshot_name(revision)).then_some(revision)
        };
        let mut revisions: Vec<u64> = self.history.list()?.iter().filter_map(revision).collect();
        revisions.sort_unstable();
        Ok(revisions)
    }

    /// Seals the snapshots that the other tool has left, and learns the ids in them.
    fn adopt_snapshots(&self, seals: &mut Seals, latest: u64) -> Result<()> {
        if (1..=latest).all(|revision| seals.get(revision).is_some()) {
            return Ok(());
        }
        let unsealed = self.snapshots()?.into_iter().filter(|it| *it <= latest && seals.get(*it).is_none());
        for revision in unsealed.collect::<Vec<_>>() {
            if let Some(bytes) = self.history.read(&snapshot_name(revision))? {
                seals.adopt(revision, &bytes);
            }
        }
        Ok(())
    }

    /// Writes an export, and gives its path.
    pub(crate) fn export(&self, name: &str, text: &str) -> Result<String> {
        let (_lock, exports) = (self.lock()?, self.folder.child("exports"));
        exports.replace(name, text.as_bytes(), Access::Shared).map(|()| exports.relative_path(name))
    }
}
