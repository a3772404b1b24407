//! `report`

use std::path::{Path, PathBuf};

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::service::report::report;
use project_state_storage::disk::write_output;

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
            crate::report::page(&report, burndown.as_ref())
        })?;
        let out = &self.out;
        if out == Path::new("-") {
            return launch.console.print(page).map(drop);
        }
        refuse_link(out).and_then(|()| write_output(out, page.as_bytes())).map_err(unwritable(out))?;
        launch.console.print(printable(&out.to_string_lossy())).map(drop)
    }
}
