//! `graph` and `report`.

use std::path::Path;

use project_state_actors::Pipeline;
use project_state_base::text::printable;
use project_state_base::{Code, Error, Result};
use project_state_journey as journey;
use project_state_storage::disk::write_output;

use crate::args::{Diagram, GraphArgs};
use crate::console::{Console, Exit, refuse_link, unwritable};
use crate::report;
use crate::text::diagram;

pub(crate) async fn graph(pipeline: &Pipeline, console: Console, args: &GraphArgs) -> Result<Exit> {
    let picture = console.receive(pipeline.picture(args.uri.as_deref().map(|uri| (uri, args.depth))).await)?;
    let no_ledgers =
        || Error::new(Code::LedgerMissing, "the project has no ledgers", "run `project-state init --starter`");
    let picture = picture.ok_or_else(no_ledgers)?;
    console.print(match args.format {
        Diagram::Mermaid => diagram::mermaid(&picture),
        Diagram::Dot => diagram::dot(&picture),
    })?;
    Ok(Exit::Success)
}

pub(crate) async fn report(pipeline: &Pipeline, console: Console, out: &Path) -> Result<Exit> {
    let report = console.receive(pipeline.report().await)?;
    // The report has a warning if there is a journey that cannot be read.
    let response = match report.has_journey {
        true => Some(console.receive(pipeline.journey(journey::Request::Burndown).await)?),
        false => None,
    };
    let burndown = if let Some(journey::Response::Burndown(burndown)) = &response { Some(burndown) } else { None };
    let page = report::page(&report, burndown)?;
    if out == Path::new("-") {
        console.print(page)?;
    } else {
        refuse_link(out).and_then(|()| write_output(out, page.as_bytes())).map_err(unwritable(out))?;
        console.print(printable(&out.to_string_lossy()))?;
    }
    Ok(Exit::Success)
}
