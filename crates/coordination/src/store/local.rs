//! Where the coordination journal lies on this machine, and moving it when a folder becomes a repo.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use project_state_base::text::shell_word;
use project_state_base::{Code, Digest, Error, Place, Result};
use project_state_git::Repository;
use project_state_storage::disk::{Access, Folder};
use project_state_storage::journal::{Aggregate, Journal};
use project_state_workspace::STORE_FOLDER;
use project_state_workspace::settings::STORE_VARIABLE;

use crate::board::Board;

const MOVE_LOCK: &str = ".move.lock";
const MOVE_WAIT: Duration = Duration::from_secs(30);
const MOVED: &str = "moved.db";
/// In a store that was adopted: the path of the store that has its records now.
const FORWARD: &str = "adopted-by";
const MOST_FORWARDS: usize = 32;

/// The folder of one project's coordination journal.
#[derive(Debug, Clone)]
pub(super) struct Local {
    pub(super) folder: Folder,
    /// Whether the folder is in git's own directory.
    is_inside_git: bool,
    /// Where it would have been before the project was a repo of its own, or under an earlier release.
    former: Vec<Folder>,
    /// The adopted stores that led here.
    pub(super) forwarded_from: Vec<Folder>,
}

/// What opening a store gave.
pub(super) struct Found {
    pub(super) journal: Option<Journal>,
    /// Why it can only be read.
    pub(super) unwritable: Option<Error>,
}

impl Local {
    /// The store of the project at `root`; or the folder `chosen`.
    pub(super) fn of(root: &Path, chosen: Option<&str>) -> Result<Self> {
        let needs_the_repository = chosen.is_none_or(|chosen| Path::new(chosen).is_relative());
        if let Some(top) = Repository::broken_worktree(root).filter(|_| needs_the_repository) {
            return Err(broken_worktree(top));
        }
        let store = |folder, is_inside_git, former| Self { folder, is_inside_git, former, forwarded_from: Vec::new() };
        let mut repositories = Repository::all_around(root);
        let repository = repositories.next();
        let main_checkout = repository.as_ref().and_then(Repository::main_checkout);
        let local = |checkout: &Path| Folder::new(checkout, STORE_FOLDER);
        let found = match (chosen, repository) {
            // A relative path is the same folder for all worktrees: from the bare repository, or the main worktree.
            (Some(chosen), Some(repository)) if repository.is_bare() => {
                let in_the_worktree = named_folder(&root.join(chosen))?;
                store(named_folder(&repository.common_dir.join(chosen))?, false, vec![in_the_worktree])
            }
            (Some(chosen), _) => {
                store(named_folder(&main_checkout.as_deref().unwrap_or(root).join(chosen))?, false, Vec::new())
            }
            (None, None) => store(local(root), false, Vec::new()),
            (None, Some(repository)) => {
                let checkouts = [root].into_iter().chain(main_checkout.as_deref());
                let outer = repositories.map(|outer| folder_in(&outer));
                let former = checkouts.map(local).chain(outer).chain(former_submodule_folders(&repository));
                store(folder_in(&repository), true, former.collect())
            }
        };
        found.forwarded()
    }

    /// Follows each adopted store to the one that adopted it.
    fn forwarded(mut self) -> Result<Self> {
        while let Some(target) = successor_of(&self.folder) {
            if !target.is_dir() || self.forwarded_from.len() > MOST_FORWARDS {
                let message = format!("this store was adopted by {}, which is not there", target.display());
                let error = Error::new(Code::StoreUnavailable, message, "write the store's new path into this file");
                return Err(error.at(Place::file(self.folder.path(FORWARD).to_string_lossy())));
            }
            let next = named_folder(&target)?;
            self.forwarded_from.push(std::mem::replace(&mut self.folder, next));
        }
        Ok(self)
    }

    /// The journal, if there is one yet, after moving in a former one.
    pub(super) fn open_existing(&self, warn: impl Fn(Error)) -> Result<Found> {
        for former in self.former.iter().filter(|former| has_journal(former) && !is_same(former, &self.folder)) {
            match self.move_in(former) {
                Ok(()) => {}
                Err(error) if error.code == Code::ImportConflict => {
                    let message = format!("{} holds another history, which is not shown", path_of(former));
                    warn(Error::new(error.code, message, format!("run `{}`", store_command("adopt", former))));
                }
                // What cannot be moved can still be read where it is.
                Err(error) => return Ok(Found { journal: Journal::open_existing(former)?, unwritable: Some(error) }),
            }
        }
        Ok(Found { journal: Journal::open_existing(&self.folder)?, unwritable: None })
    }

    pub(super) fn create(&self) -> Result<Journal> {
        self.create_folder()?;
        Journal::open(&self.folder)
    }

    pub(super) fn create_folder(&self) -> Result<()> {
        if !self.is_inside_git && self.folder.is_unused()? { self.folder.hide_from_git() } else { self.folder.create() }
    }

    /// Fails unless a write would be possible. Nothing is left behind.
    pub(super) fn try_writing(&self) -> Result<()> {
        self.folder.try_creating()?;
        if has_journal(&self.folder) { self.folder.try_opening_to_write(Journal::FILE) } else { Ok(()) }
    }

    /// Leads all later commands from `adopted` to this store.
    pub(super) fn lead_here_from(&self, adopted: &Folder) -> Result<()> {
        let (from, to) = (PathBuf::from(path_of(adopted)), PathBuf::from(path_of(&self.folder)));
        // Relative, so that it survives a move of the whole repository.
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let up = from.iter().skip(shared).map(|_| "..".as_ref());
        let target = PathBuf::from_iter(up.chain(to.iter().skip(shared)));
        adopted.replace(FORWARD, format!("{}\n", target.display()).as_bytes(), Access::Shared)
    }

    /// `error` with a next step for this store. The usual one, to discard the journal, would lose users' data.
    pub(super) fn explain(&self, error: Error) -> Error {
        let is_ours = error.place.as_ref().is_some_and(|place| place.path.starts_with(&self.folder.relative_path("")));
        let next_step = match error.code {
            Code::StoreUnavailable if is_ours => format!(
                "make it writable, or commit `store: FOLDER` in .project-state.yaml, naming a folder that every agent \
                 can write; {STORE_VARIABLE} for one agent alone would hide its claims from the others"
            ),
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

fn broken_worktree(top: &Path) -> Error {
    let message = "this worktree has lost its repository, which holds the tasks and claims";
    let next_step = format!(
        "run `git worktree repair {}` in the main checkout; in a copy that has no repository, delete this file",
        shell_word(&top.to_string_lossy())
    );
    Error::new(Code::WorktreeBroken, message, next_step).at(Place::file(top.join(".git").to_string_lossy()))
}

/// The folder that holds a store for each project of `repository`.
pub(super) fn stores_in(repository: &Repository) -> Folder {
    let folder = match repository.as_submodule() {
        Some((outer, path)) => Folder::new(outer, format!("project-state/submodule-{}", key(&path))),
        None => Folder::new(&repository.common_dir, "project-state"),
    };
    folder.shared(repository.sharing())
}

/// The name of the store of the project at `path` in its repository.
pub(super) fn key(path: &Path) -> String {
    let path = path.as_os_str();
    if path.is_empty() { "root".into() } else { Digest::of(path.as_encoded_bytes()).short() }
}

fn folder_in(repository: &Repository) -> Folder {
    stores_in(repository).child(&key(&repository.project))
}

/// A submodule's store was once kept in the submodule's own git directory, of which each worktree has one.
fn former_submodule_folders(repository: &Repository) -> Vec<Folder> {
    let Some((outer, path)) = repository.as_submodule() else { return Vec::new() };
    let mut git_dirs = vec![outer.join(path), repository.common_dir.clone()];
    git_dirs.dedup();
    git_dirs.iter().map(|git_dir| Folder::new(git_dir, "project-state").child(&key(&repository.project))).collect()
}

/// The store that has adopted the one in `folder`, if any has.
pub(super) fn successor_of(folder: &Folder) -> Option<PathBuf> {
    Some(folder.path(String::from_utf8_lossy(&folder.read(FORWARD).ok()??).trim_end_matches('\n')))
}

pub(super) fn has_journal(folder: &Folder) -> bool {
    folder.path(Journal::FILE).exists()
}

pub(super) fn is_same(a: &Folder, b: &Folder) -> bool {
    a.path("") == b.path("")
}

pub(super) fn path_of(folder: &Folder) -> String {
    folder.path("").components().as_path().to_string_lossy().into_owned()
}

pub(super) fn store_command(action: &str, folder: &Folder) -> String {
    format!("project-state store {action} {}", shell_word(&path_of(folder)))
}

/// `path` as a folder under its nearest ancestor that exists.
pub(super) fn named_folder(path: &Path) -> Result<Folder> {
    let invalid =
        |cause: &str| Error::new(Code::SettingInvalid, format!("the store's folder {cause}"), "name another folder");
    let path: PathBuf = fs::canonicalize(path).unwrap_or_else(|_| path.components().collect());
    let base = path.ancestors().skip(1).find(|ancestor| ancestor.is_dir()).ok_or_else(|| invalid("has no parent"))?;
    let relative = path.strip_prefix(base).ok().and_then(Path::to_str).ok_or_else(|| invalid("is not UTF-8"))?;
    Ok(Folder::new(base, relative))
}
