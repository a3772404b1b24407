//! `report`

use std::io;
use std::path::{self, Path, PathBuf};

use clap::Args;
use project_state_base::{Code, Error, Result};
use project_state_coordination::Purpose;
use project_state_coordination::service::report::report;
use project_state_promoter::RunStore;
use project_state_storage::disk::write_output;
use project_state_workspace::Project;

use crate::command::{Program, Table};
use crate::console::{refuse_link, unwritable};
use crate::format::Format;
use crate::launch::Launch;
use crate::text::printable;

/// Write one HTML page that shows the whole project, and needs no network
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state report --out report.html")]
pub(crate) struct Report {
    /// The file to write, or - for standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Program for Report {
    fn run(&self, launch: &Launch, _: Option<Format>, _: Table) -> Result<()> {
        let page = launch.run(&launch.open()?, |context| {
            let report = context.coordinate(Purpose::ReadIfReachable, report)?;
            // The report has a warning if there is a journey that cannot be read.
            let burndown = report.has_journey.then(|| context.journey(|journey| journey.burndown())).transpose()?;
            crate::report::page(&report, burndown.as_ref(), None)
        })?;
        let out = &self.out;
        if out == Path::new("-") {
            return launch.console.print(page).map(drop);
        }
        save(out, &page).map_err(unwritable(out))?;
        launch.console.print(printable(&out.to_string_lossy())).map(drop)
    }
}

fn save(path: &Path, page: &str) -> io::Result<()> {
    refuse_link(path).and_then(|()| write_output(path, page.as_bytes()))
}

/// Where `run` keeps the page.
pub(super) enum Destination {
    /// In the project's own folder, which git does not see.
    Usual,
    Named(PathBuf),
}

impl Destination {
    const USUAL_NAME: &str = "report.html";

    /// In full, as a browser takes it.
    pub(super) fn path(&self, project: &Project) -> PathBuf {
        match self {
            Self::Usual => project.folder(RunStore::FOLDER).path(Self::USUAL_NAME),
            Self::Named(path) => path::absolute(path).unwrap_or_else(|_| path.clone()),
        }
    }

    /// Replaces the page, whole or not at all.
    pub(super) fn keep(&self, project: &Project, page: &str) -> Result<()> {
        let Self::Named(path) = self else {
            let folder = project.folder(RunStore::FOLDER);
            return folder.hide_from_git().and_then(|()| folder.replace_lightly(Self::USUAL_NAME, page.as_bytes()));
        };
        // A pipe that nobody reads would keep the run from ending.
        let is_special = path.metadata().is_ok_and(|it| !it.is_file());
        let saved = if is_special { Err(io::Error::other("it is not a regular file")) } else { save(path, page) };
        saved.map_err(|cause| {
            let message = format!("cannot write {}: {cause}", path.display());
            Error::new(Code::OutputFailed, message, "name a file that you can write with --report")
        })
    }
}
