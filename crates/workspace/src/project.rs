//! Finding the project that a command is about.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use project_state_base::{Code, Error, Notice, Result};
use project_state_git::{Repository, project_in_worktree};
use project_state_ledgers::model::Entity;
use project_state_ledgers::{Catalog, Role};
use project_state_promoter::RunStore;
use project_state_storage::disk::Folder;

use crate::checkout::Checkout;
use crate::ledger_files::LedgerFiles;
use crate::settings::{self, Settings};

/// What parts the files in a list on one line.
const LIST_MARKS: [char; 3] = [' ', '\t', ','];
/// The folder at a project's root that holds its tasks and claims outside git.
pub const STORE_FOLDER: &str = ".project-state-store";
/// What people put in a project's root, beside its ledgers and `.git`.
const MARKERS: [&str; 3] = [settings::FILE, settings::OTHER_SPELLING, project_state_journey::FOLDER];
/// What our commands leave in a root, even in a folder where they were run by mistake.
const STORES: [&str; 2] = [RunStore::FOLDER, STORE_FOLDER];

/// A project's folder and its settings.
pub struct Project {
    /// Its folder, as a full path without links.
    pub root: PathBuf,
    /// Its folder in the main checkout, if this is a linked worktree.
    pub main_root: Option<PathBuf>,
    /// The folder that the root was looked for from.
    pub start: PathBuf,
    /// False for a working directory that nothing marks as a project.
    pub is_marked: bool,
    /// Whether the caller named the root.
    is_named: bool,
    /// Its settings.
    pub settings: Settings,
    /// Its runs, and `latest.json`.
    pub runs: RunStore,
    /// The formats that it is read with.
    pub catalog: Catalog,
    /// Whether the caller wants text stored even if it looks like a secret.
    pub allows_sensitive: bool,
    kept_trunk: OnceLock<String>,
    /// It can hold a password, which is why a project is not `Debug`.
    chosen_store: Option<OsString>,
}

impl Project {
    /// The project at `root`; or without one, the nearest at or above `working_directory`, and failing that the
    /// working directory itself. Nothing is created.
    pub fn open(root: Option<&Path>, working_directory: &Path) -> Result<(Self, Vec<Notice>)> {
        Self::open_with(Catalog::standard(), root, working_directory)
    }

    /// Like [`Self::open`], with the ledger formats of `catalog`.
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
        let runs = RunStore::new(&root, settings.keep_generations);
        let main_root = Repository::around(&root).and_then(|repository| repository.main_checkout());
        let main_root = main_root.filter(|main| *main != root);
        Ok((
            Self {
                runs,
                catalog,
                settings,
                root,
                main_root,
                start,
                is_marked,
                is_named,
                allows_sensitive: false,
                kept_trunk: OnceLock::new(),
                chosen_store: None,
            },
            notices,
        ))
    }

    /// Uses this folder or database as the coordination store, whatever the environment says.
    #[must_use]
    pub fn with_store(self, chosen_store: Option<OsString>) -> Self {
        Self { chosen_store, ..self }
    }

    /// Takes this branch as the trunk, if one is given, whatever the settings say.
    #[must_use]
    pub fn with_trunk(mut self, trunk: Option<String>) -> Self {
        self.settings.trunk = trunk.or(self.settings.trunk);
        self
    }

    /// Makes this the trunk from now on. What moves a trunk for a long time must not follow a person to another branch.
    pub fn keep_trunk(&self, name: &str) {
        self.kept_trunk.get_or_init(|| name.into());
    }

    /// The trunk, if it does not depend on the main worktree's branch.
    pub fn fixed_trunk(&self) -> Option<&String> {
        self.settings.trunk.as_ref().or(self.kept_trunk.get())
    }

    /// The coordination store that a flag or the environment names.
    pub fn chosen_store(&self) -> Option<OsString> {
        self.chosen_store.clone().or_else(|| settings::variable(settings::STORE_VARIABLE))
    }

    /// An agent that was started in the wrong folder would otherwise make claims that no other agent sees.
    pub fn private_store_warning(&self) -> Option<Notice> {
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

    /// Fails if the project has been moved since it was opened, as it can be under a server.
    pub fn require_root(&self) -> Result<()> {
        if self.root.is_dir() {
            return Ok(());
        }
        let message = format!("the project is no longer at {}", self.root.display());
        Err(Error::new(Code::ProjectNotFound, message, "start this again in the project's new folder"))
    }

    /// This project's root in the worktree around `folder`, which is a full path or one from the root.
    pub fn root_in_worktree(&self, folder: &Path) -> Result<PathBuf> {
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
    pub fn is_project(&self, folder: &Path) -> bool {
        has_project_files(folder, &self.catalog)
    }

    /// `path` from the root, if it is a full path inside the project; otherwise as it is.
    pub fn relative(&self, path: &str) -> String {
        // The file may be gone, and the way to it may lead through a link.
        let is_root = |folder: &&Path| folder.is_absolute() && folder.canonicalize().is_ok_and(|it| it == self.root);
        let inside = Path::new(path).ancestors().find(is_root).and_then(|root| Path::new(path).strip_prefix(root).ok());
        inside.map_or_else(|| path.into(), |inside| inside.to_string_lossy().into_owned())
    }

    /// The files that one argument names, from the root. A shell may have put a whole list into it.
    pub fn files_named(&self, argument: &str) -> Vec<String> {
        let mut files = Vec::new();
        for line in argument.split(['\n', '\r', '\0']) {
            let file = self.relative(line);
            // It may also be a deleted file with such a name, so it counts both ways.
            if line.contains(LIST_MARKS) && self.root.join(&file).symlink_metadata().is_err() {
                files.extend(line.split(LIST_MARKS).map(|word| self.relative(word)));
            }
            files.push(file);
        }
        files
    }

    /// Its files as they are now.
    pub(crate) fn checkout(&self) -> Checkout<'_> {
        match &self.main_root {
            Some(main) => Checkout::linked(&self.root, main, &self.catalog),
            None => Checkout::at(&self.root),
        }
    }

    /// Where its ledgers are now.
    pub fn ledger_files(&self) -> LedgerFiles<Checkout<'_>> {
        LedgerFiles::locate(self.checkout(), &self.catalog)
    }

    /// The documents that lie beside the plan of `item`.
    pub fn documents_for(&self, item: &Entity) -> Vec<String> {
        self.catalog.documents(item, &Checkout::at(&self.root))
    }

    /// Whether the file at `path`, in full or from the root, is one of its ledgers.
    pub fn is_ledger(&self, path: &str) -> bool {
        self.ledger_files().layout.is_source(self.relative(path).trim_start_matches("./"))
    }

    /// Tells of a path from the root whether it is a file of the plan, which manifests and decision records are not.
    pub fn plan_files(&self) -> impl Fn(&str) -> bool + use<> {
        let layout = LedgerFiles::locate(self.checkout(), &self.catalog.of_plans()).layout;
        // A crash can leave the lock of an edit beside the file.
        move |path| layout.ledger_of(path.trim_end_matches(".lock")).is_some()
    }

    /// The `project` setting, or else its folder's name.
    pub fn name(&self) -> String {
        let folder = || self.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.settings.project.as_ref().map_or_else(folder, ToString::to_string)
    }

    /// A folder of ours under the root.
    pub fn folder(&self, relative: &str) -> Folder {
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
    LedgerFiles::locate(Checkout::at(folder), &catalog.only(role)).find().is_ok_and(|found| !found.files.is_empty())
}
