//! Finding the project that a command is about.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use project_state_base::{Code, Error, Notice, Result};
use project_state_coordination::{Location, project_in_worktree};
use project_state_ledgers::{Catalog, Role};
use project_state_promoter::RunStore;
use project_state_storage::disk::Folder;

use crate::ledger_files::LedgerFiles;
use crate::settings::{self, Settings};

/// What people put in a project's root, beside its ledgers and `.git`.
const MARKERS: [&str; 3] = [settings::FILE, settings::OTHER_SPELLING, project_state_journey::FOLDER];
/// What our commands leave in a root, even in a folder where they were run by mistake.
const STORES: [&str; 2] = [RunStore::FOLDER, Location::FOLDER];

/// A project's folder and its settings.
pub struct Project {
    pub(crate) root: PathBuf,
    /// The folder that the root was looked for from.
    start: PathBuf,
    /// False for a working directory that nothing marks as a project.
    pub(crate) is_marked: bool,
    /// Whether the caller named the root.
    is_named: bool,
    pub(crate) settings: Settings,
    pub(crate) store: RunStore,
    pub(crate) catalog: Catalog,
    /// It can hold a password, which is why a project is not `Debug`.
    chosen_store: Option<OsString>,
}

impl Project {
    /// The project at `root`; or without one, the nearest at or above the working directory, and
    /// failing that the working directory itself. Nothing is created.
    pub fn open(root: Option<&Path>) -> Result<(Self, Vec<Notice>)> {
        Self::open_from(root, Path::new("."))
    }

    /// Like [`Self::open`], for a caller whose working directory is not ours.
    pub fn open_from(root: Option<&Path>, working_directory: &Path) -> Result<(Self, Vec<Notice>)> {
        Self::open_with(Catalog::standard(), root, working_directory)
    }

    /// Like [`Self::open_from`], with the ledger formats of `catalog`.
    pub fn open_with(catalog: Catalog, root: Option<&Path>, working_directory: &Path) -> Result<(Self, Vec<Notice>)> {
        let start = root.unwrap_or(working_directory);
        let not_found = |message| Error::new(Code::ProjectNotFound, message, "name its folder with --project-root");
        let start = start
            .canonicalize()
            .and_then(|start| start.read_dir().map(|_| start))
            .map_err(|cause| not_found(format!("cannot use {} as the project root: {cause}", start.display())))?;
        let marked = start.ancestors().find(|folder| root.is_some() || is_root(folder, &catalog));
        // Packages and test fixtures have folders that look like plans, so those mark a root only where nothing else does.
        let marked =
            marked.or_else(|| start.ancestors().find(|it| has_files(it, &catalog, Role::Plan))).map(Path::to_owned);
        let is_named = root.is_some();
        let (is_marked, root) = (marked.is_some(), marked.unwrap_or_else(|| start.clone()));
        let (settings, notices) = Settings::load(&root, &catalog)?;
        let store = RunStore::new(&root, settings.keep_generations);
        Ok((Self { store, catalog, settings, root, start, is_marked, is_named, chosen_store: None }, notices))
    }

    /// Uses this folder or database as the coordination store, whatever the environment says.
    #[must_use]
    pub fn with_store(self, chosen_store: Option<OsString>) -> Self {
        Self { chosen_store, ..self }
    }

    fn chosen_store(&self) -> Option<OsString> {
        self.chosen_store.clone().or_else(|| settings::variable(Location::VARIABLE))
    }

    /// An agent that was started in the wrong folder would otherwise make claims that no other agent sees.
    pub(crate) fn private_store_warning(&self) -> Option<Notice> {
        let is_intended = self.is_named
            || self.chosen_store().is_some_and(|chosen| !chosen.to_string_lossy().trim().is_empty())
            || self.root.ancestors().any(|folder| folder.join(".git").exists())
            || is_marked_by_its_users(&self.root, &self.catalog)
            || has_files(&self.root, &self.catalog, Role::Plan);
        (!is_intended).then(|| {
            let message = format!(
                "nothing marks {} as a project, so its store is private to that folder; name the project with \
                 --project-root, or create {} there if this is it",
                self.root.display(),
                settings::FILE
            );
            Notice::new(Code::StoreIsPrivate, message)
        })
    }

    pub(crate) fn coordination_store(&self) -> Result<Location> {
        let chosen = self.chosen_store();
        let not_text = || Error::new(Code::SettingInvalid, "the store's name is not UTF-8", "name another store");
        let chosen = chosen.as_ref().map(|chosen| chosen.to_str().ok_or_else(not_text)).transpose()?;
        let project = self.settings.project.clone();
        let location = match (chosen.filter(|it| !it.trim().is_empty()), &self.settings.store) {
            (None, Some(folder)) => Location::from_setting(&self.root, folder, project),
            (chosen, _) => Location::of(&self.root, chosen, project),
        };
        location.map(|location| location.started_in(&self.start))
    }

    /// Fails if the project has been moved since it was opened, as it can be under a server.
    pub(crate) fn require_root(&self) -> Result<()> {
        if self.root.is_dir() {
            return Ok(());
        }
        let message = format!("the project is no longer at {}", self.root.display());
        Err(Error::new(Code::ProjectNotFound, message, "start this again in the project's new folder"))
    }

    /// This project's root in the worktree around `folder`, which is a full path or one from the root.
    pub(crate) fn root_in_worktree(&self, folder: &Path) -> Result<PathBuf> {
        let refusal = |cause: String| {
            let next_step = "give the full path of a worktree that `git worktree list` shows, or none";
            Error::new(
                Code::ProjectNotFound,
                format!("cannot use the worktree {}: {cause}", folder.display()),
                next_step,
            )
        };
        let real = self.root.join(folder).canonicalize().map_err(|cause| refusal(cause.to_string()))?;
        match project_in_worktree(&self.root, &real) {
            Some(root) if root.is_dir() => Ok(root),
            Some(root) => Err(refusal(format!("it lacks the project's folder {}", root.display()))),
            None if real == self.root => Ok(real),
            None => Err(refusal(format!("it is no worktree of the repository of {}", self.root.display()))),
        }
    }

    /// Whether `folder` has a ledger, settings or a journey.
    pub(crate) fn is_project(&self, folder: &Path) -> bool {
        has_project_files(folder, &self.catalog)
    }

    /// `path` from the root, if it is a full path inside the project; otherwise as it is.
    pub(crate) fn relative(&self, path: &str) -> String {
        // The file may be gone, and the way to it may lead through a link.
        let is_root = |folder: &&Path| folder.is_absolute() && folder.canonicalize().is_ok_and(|it| it == self.root);
        let inside = Path::new(path).ancestors().find(is_root).and_then(|root| Path::new(path).strip_prefix(root).ok());
        inside.map_or_else(|| path.into(), |inside| inside.to_string_lossy().into_owned())
    }

    pub(crate) fn ledger_files(&self) -> LedgerFiles<'_> {
        LedgerFiles::locate(&self.root, &self.catalog)
    }

    pub(crate) fn folder(&self, relative: &str) -> Folder {
        Folder::new(&self.root, relative)
    }
}

fn is_root(folder: &Path, catalog: &Catalog) -> bool {
    STORES.iter().any(|store| folder.join(store).exists()) || is_marked_by_its_users(folder, catalog)
}

/// Observations are no sign of a root, since any tool that runs in a subfolder can leave them there.
fn is_marked_by_its_users(folder: &Path, catalog: &Catalog) -> bool {
    folder.join(".git").exists() || has_project_files(folder, catalog)
}

fn has_project_files(folder: &Path, catalog: &Catalog) -> bool {
    MARKERS.iter().any(|marker| folder.join(marker).exists()) || has_files(folder, catalog, Role::Primary)
}

fn has_files(folder: &Path, catalog: &Catalog, role: Role) -> bool {
    LedgerFiles::locate(folder, &catalog.only(role)).find().is_ok_and(|found| !found.files.is_empty())
}
