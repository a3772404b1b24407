//! Which store a project uses: a folder on this machine, or a database that machines share.

use std::path::Path;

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
    pub(crate) project: Option<ProjectName>,
}

#[derive(Debug, Clone)]
enum Kind {
    Local { store: Local, is_chosen: bool },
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
                Kind::Local { store, is_chosen: chosen.is_some() }
            }
        };
        Ok(Self { kind, project })
    }

    /// The database, if the store is one.
    pub(crate) fn shared(&self) -> Option<&Database> {
        if let Kind::Shared(database) = &self.kind { Some(database) } else { None }
    }

    /// A project is named for a database. Working beside that unawares would mean claims that nobody sees.
    pub(crate) fn surprise(&self) -> Option<Error> {
        let project = self.project.as_ref().filter(|_| matches!(self.kind, Kind::Local { is_chosen: false, .. }))?;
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
