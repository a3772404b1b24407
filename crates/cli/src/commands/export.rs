//! `export`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::service::upkeep;

use crate::command::{Program, Table};
use crate::format::Format;
use crate::launch::Launch;

/// Print all checkpoints, tasks and claims as JSON lines
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state export > coordination.jsonl")]
pub(crate) struct Export {}

impl Program for Export {
    const FORMATS: &[Format] = &[Format::Json];

    fn run(&self, launch: &Launch, _: Option<Format>, _: Table) -> Result<()> {
        let lines = launch.run(&launch.open()?, |context| context.coordinate(Purpose::Read, upkeep::export))?;
        launch.console.print(lines).map(drop)
    }
}
