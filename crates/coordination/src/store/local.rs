//! Where the coordination journal lies on this machine, and moving it when a folder becomes a repo.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use project_state_base::{Code, Digest, Error, Place, Result};
use project_state_storage::disk::Folder;
use project_state_storage::journal::{Aggregate, Journal};

use super::location::{Found, Location};
use crate::board::Board;
use crate::git::Repository;

const MOVE_LOCK: &str = ".move.lock";
const MOVE_WAIT: Duration = Duration::from_secs(30);
const MOVED: &str = "moved.db";

/// The folder of one project's coordination journal.
#[derive(Debug, Clone)]
pub(super) struct Local {
    folder: Folder,
    is_inside_git: bool,
    /// Where it would have been before the project was a repo of its own.
    former: Vec<Folder>,
}

impl Local {
    /// The store of the project at `root`; or the folder `chosen`.
    pub(super) fn of(root: &Path, chosen: Option<&str>) -> Result<Self> {
        let outside_git = |folder| Self { folder, is_inside_git: false, former: Vec::new() };
        let mut repositories = Repository::all_around(root);
        let repository = repositories.next();
        let main_checkout = repository.as_ref().and_then(Repository::main_checkout);
        if let Some(chosen) = chosen {
            // From the main worktree, so that a relative path is the same folder for all of them.
            return named_folder(&main_checkout.as_deref().unwrap_or(root).join(chosen)).map(outside_git);
        }
        let local = |checkout: &Path| Folder::new(checkout, Location::FOLDER);
        let Some(repository) = repository else { return Ok(outside_git(local(root))) };
        let checkouts = [root].into_iter().chain(main_checkout.as_deref());
        let former = checkouts.map(local).chain(repositories.map(|outer| folder_in(&outer))).collect();
        Ok(Self { folder: folder_in(&repository), is_inside_git: true, former })
    }

    /// The journal, if there is one yet, after moving in a former one.
    pub(super) fn open_existing(&self, warn: impl Fn(Error)) -> Result<Found> {
        for former in self.former.iter().filter(|former| former.path(Journal::FILE).exists()) {
            match self.move_in(former) {
                Ok(()) => {}
                Err(error) if error.code == Code::ImportConflict => {
                    let message = format!("{} holds another history, which is not shown", former.path("").display());
                    warn(Error::new(error.code, message, format!("read it by setting {}", Location::VARIABLE)));
                }
                // What cannot be moved can still be read where it is.
                Err(error) => return Ok(Found { journal: Journal::open_existing(former)?, unwritable: Some(error) }),
            }
        }
        Ok(Found { journal: Journal::open_existing(&self.folder)?, unwritable: None })
    }

    pub(super) fn create(&self) -> Result<Journal> {
        if !self.is_inside_git && self.folder.is_unused()? {
            self.folder.hide_from_git()?;
        }
        Journal::open(&self.folder)
    }

    /// The advice that suits a cache would lose users' data here.
    pub(super) fn explain(&self, error: Error) -> Error {
        let is_ours = error.place.as_ref().is_some_and(|place| place.path.starts_with(&self.folder.relative_path("")));
        let next_step = match error.code {
            Code::StoreUnavailable if is_ours => {
                format!("make it writable, or set {} to a folder that every agent can write", Location::VARIABLE)
            }
            Code::JournalDamaged if is_ours => {
                "keep this file; restore a backup, or import an export into a new store".into()
            }
            _ => return error,
        };
        Error { next_step, ..error }.at(Place::file(self.folder.path(Journal::FILE).to_string_lossy()))
    }

    /// Copies first and renames last, so a crash in between only means copying nothing next time.
    fn move_in(&self, former: &Folder) -> Result<()> {
        let _moving = self.folder.lock(MOVE_LOCK, MOVE_WAIT)?;
        // A writer that has the old file open waits here, and SQLite then refuses its write.
        Journal::hand_over(former, Board::STREAM, |records| {
            Journal::open(&self.folder)?.adopt::<Board>(records)?;
            former.rename(Journal::FILE, MOVED)
        })
    }
}

fn folder_in(repository: &Repository) -> Folder {
    let path = repository.project.as_os_str();
    let key = if path.is_empty() { "root".into() } else { Digest::of(path.as_encoded_bytes()).short() };
    Folder::new(&repository.common_dir, format!("project-state/{key}"))
}

/// `path` as a folder under its nearest ancestor that exists.
fn named_folder(path: &Path) -> Result<Folder> {
    let invalid =
        |cause: &str| Error::new(Code::SettingInvalid, format!("the store's folder {cause}"), "name another folder");
    let path: PathBuf = fs::canonicalize(path).unwrap_or_else(|_| path.components().collect());
    let base = path.ancestors().skip(1).find(|ancestor| ancestor.is_dir()).ok_or_else(|| invalid("has no parent"))?;
    let relative = path.strip_prefix(base).ok().and_then(Path::to_str).ok_or_else(|| invalid("is not UTF-8"))?;
    Ok(Folder::new(base, relative))
}
