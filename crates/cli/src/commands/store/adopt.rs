//! `store adopt`

use std::path::PathBuf;

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::service::upkeep::{self, OtherStore};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::markdown::inline;

/// Move another store's checkpoints, tasks and claims into this project's
#[derive(Debug, Args)]
#[command(after_help = "Example: store adopt .git/project-state/root")]
pub(crate) struct Adopt {
    /// The store, as the warning names it
    folder: PathBuf,
}

impl Command for Adopt {
    type Reply = OtherStore;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<OtherStore> {
        context.coordinate(Purpose::Upkeep, |here| upkeep::adopt_store(here, &self.folder))
    }

    fn text(&self, reply: &OtherStore) -> String {
        inline(&format!("Adopted {} event(s) from {}.", reply.adopted_events.unwrap_or(0), reply.folder))
    }
}
