//! Which store a project uses: a folder on this machine, or a database that machines share.

use std::path::{Path, PathBuf};

use project_state_base::{Code, Error, Result};
use project_state_postgres::{Address, Database};
use project_state_storage::journal::Journal;

use super::local::Local;
use crate::model::ProjectName;

/// Stands for the project's usual folder.
const LOCAL: &str = "local";

/// Where one project's coordination journal is.
#[derive(Debug, Clone)]
pub struct Location {
    kind: Kind,
    pub(super) root: PathBuf,
    /// The folder under the root that the command was started in.
    pub(super) started_in: PathBuf,
    pub(crate) project: Option<ProjectName>,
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

pub(super) struct Found {
    pub(super) journal: Option<Journal>,
    /// Why it can only be read.
    pub(super) unwritable: Option<Error>,
}

impl Location {
    /// The folder at the project's root that is used outside git.
    pub const FOLDER: &str = ".project-state-store";
    /// The variable that names another folder, or a database.
    pub const VARIABLE: &str = "PROJECT_STATE_STORE";

    /// The store `chosen`, or else the usual one of the project at `root`. Nothing is opened.
    pub fn of(root: &Path, chosen: Option<&str>, project: Option<ProjectName>) -> Result<Self> {
        let kind = match chosen.filter(|chosen| Address::is_meant(chosen)) {
            Some(url) => {
                let address = Address::parse(url, |name| std::env::var(name).ok().filter(|it| !it.is_empty()))?;
                let project = project.as_ref().map(ToString::to_string).ok_or_else(|| {
                    let message = format!("{address} holds projects by name, and this one has none");
                    Error::new(Code::SettingInvalid, message, "add `project: NAME` to .project-state.yaml")
                })?;
                Kind::Shared(Database { address, project }.into())
            }
            None => {
                let store = Local::of(root, chosen.filter(|folder| *folder != LOCAL))?;
                let choice = chosen.map_or(Choice::None, |it| if it == LOCAL { Choice::Usual } else { Choice::Caller });
                Kind::Local { store, choice }
            }
        };
        Ok(Self { kind, root: root.into(), started_in: PathBuf::new(), project })
    }

    /// The store in `folder`, which the project's settings name.
    pub fn from_setting(root: &Path, folder: &str, project: Option<ProjectName>) -> Result<Self> {
        let mut location = Self::of(root, Some(folder), project)?;
        if let Kind::Local { choice: choice @ Choice::Caller, .. } = &mut location.kind {
            *choice = Choice::Setting;
        }
        Ok(location)
    }

    /// Notes the caller's working directory, which may later become a project of its own.
    #[must_use]
    pub fn started_in(self, folder: &Path) -> Self {
        Self { started_in: folder.strip_prefix(&self.root).map(Path::to_owned).unwrap_or_default(), ..self }
    }

    /// Whether `store` names a database and not a folder.
    pub fn is_database(store: &str) -> bool {
        Address::is_meant(store)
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
        let next_step = format!("set {} to the database's address, or to `{LOCAL}` if you mean that", Self::VARIABLE);
        Some(Error::new(Code::StoreIsLocal, message, next_step))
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
