//! Which store a project uses: a folder on this machine, or a database that machines share.

use std::path::{Path, PathBuf};

use project_state_base::{Code, Error, Result};
use project_state_postgres::{Address, Database};
use project_state_storage::journal::Journal;
use project_state_workspace::Project;
use project_state_workspace::settings::{ProjectName, STORE_VARIABLE};

use super::local::{Found, Local};

/// Stands for the project's usual folder.
const LOCAL: &str = "local";

/// Where one project's coordination journal is.
#[derive(Debug, Clone)]
pub(crate) struct Location {
    kind: Kind,
    pub(super) root: PathBuf,
    /// The folder under the root that the command was started in, which may later become a project of its own.
    pub(super) started_in: PathBuf,
    project: Option<ProjectName>,
}

/// What says which folder the store is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    /// Nothing does, so it is the usual one.
    None,
    /// The caller asked for the usual one.
    Usual,
    /// The project's settings name one for all of its agents.
    Setting,
    /// This caller names one.
    Caller,
}

#[derive(Debug, Clone)]
enum Kind {
    Local { store: Local, choice: Choice },
    Shared(Box<Database>),
}

impl Location {
    /// The store that the caller, the settings or else the repository gives `project`. Nothing is opened.
    pub(crate) fn of(project: &Project) -> Result<Self> {
        let chosen = project.chosen_store();
        let not_text = || Error::new(Code::SettingInvalid, "the store's name is not UTF-8", "name another store");
        let chosen = chosen.as_ref().map(|chosen| chosen.to_str().ok_or_else(not_text)).transpose()?;
        let local = |folder, choice| Local::of(&project.root, folder).map(|store| Kind::Local { store, choice });
        let kind = match (chosen.filter(|chosen| !chosen.trim().is_empty()), project.settings.store.as_deref()) {
            (Some(url), _) if Address::is_meant(url) => Kind::Shared(database(url, project)?.into()),
            (Some(LOCAL), _) | (None, Some(LOCAL)) => local(None, Choice::Usual)?,
            (Some(folder), _) => local(Some(folder), Choice::Caller)?,
            (None, Some(folder)) => local(Some(folder), Choice::Setting)?,
            (None, None) => local(None, Choice::None)?,
        };
        let started_in = project.start.strip_prefix(&project.root).map(Path::to_owned).unwrap_or_default();
        Ok(Self { kind, root: project.root.clone(), started_in, project: project.settings.project.clone() })
    }

    pub(super) fn local(&self) -> Option<(&Local, Choice)> {
        if let Kind::Local { store, choice } = &self.kind { Some((store, *choice)) } else { None }
    }

    /// Fails if the store is a folder that cannot be written.
    pub(crate) fn try_writing(&self) -> Result<()> {
        self.local().map_or(Ok(()), |(store, _)| store.try_writing().map_err(|error| store.explain(error)))
    }

    /// The database, if the store is one.
    pub(crate) fn shared(&self) -> Option<&Database> {
        if let Kind::Shared(database) = &self.kind { Some(database) } else { None }
    }

    /// The warning for a project that is named for a database and uses the local store, where nobody sees its claims.
    pub(crate) fn local_store_warning(&self) -> Option<Error> {
        let project =
            self.project.as_ref().filter(|_| matches!(self.kind, Kind::Local { choice: Choice::None, .. }))?;
        let message = format!("`{project}` is named for a database, but the store in use is this machine's own");
        let next_step = format!("set {STORE_VARIABLE} to the database's address, or to `{LOCAL}` if you mean that");
        Some(Error::new(Code::StoreIsLocal, message, next_step))
    }

    /// Refuses a claim that the project's other machines would not see.
    pub(crate) fn require_intended(&self) -> Result<()> {
        self.local_store_warning().map_or(Ok(()), Err)
    }

    pub(super) fn open_existing(&self, warn: impl Fn(Error)) -> Result<Found> {
        match &self.kind {
            Kind::Local { store, .. } => store.open_existing(warn),
            Kind::Shared(database) => Ok(Found { journal: Some(database.open()?), unwritable: None }),
        }
    }

    pub(super) fn create(&self) -> Result<Journal> {
        match &self.kind {
            Kind::Local { store, .. } => store.create(),
            Kind::Shared(database) => database.open(),
        }
    }

    pub(crate) fn explain(&self, error: Error) -> Error {
        if let Kind::Local { store, .. } = &self.kind { store.explain(error) } else { error }
    }
}

fn database(url: &str, project: &Project) -> Result<Database> {
    let address = Address::parse(url, |name| std::env::var(name).ok().filter(|value| !value.is_empty()))?;
    let project = project.settings.project.as_ref().map(ToString::to_string).ok_or_else(|| {
        let message = format!("{address} holds projects by name, and this one has none");
        Error::new(Code::SettingInvalid, message, "add `project: NAME` to .project-state.yaml")
    })?;
    Ok(Database { address, project })
}
