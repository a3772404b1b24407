//! `import`

use std::path::PathBuf;

use clap::Args;
use project_state_base::{Code, Input, Result};
use project_state_coordination::Purpose;
use project_state_coordination::service::upkeep::{self, Imported};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::input;

/// Add what `export` printed to this project's store
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state import coordination.jsonl")]
pub(crate) struct Import {
    /// The export, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

impl Command for Import {
    type Reply = Imported;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Imported> {
        let (name, bytes) = input::read_export(&self.file)?;
        context.coordinate(Purpose::Write, |here| {
            upkeep::import(here, Input { name: &name, bytes: &bytes, code: Code::InputInvalid })
        })
    }

    fn text(&self, reply: &Imported) -> String {
        format!("Imported {} new events of {}.", reply.imported, reply.total)
    }
}
