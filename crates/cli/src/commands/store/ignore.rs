//! `store ignore`

use std::path::PathBuf;

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::service::upkeep::{self, OtherStore};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::markdown::inline;

/// Stop warning this project of a store that is another's
#[derive(Debug, Args)]
#[command(after_help = "Example: store ignore .git/project-state/root")]
pub(crate) struct Ignore {
    /// The store, as the warning names it
    folder: PathBuf,
}

impl Command for Ignore {
    type Reply = OtherStore;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<OtherStore> {
        context.coordinate(Purpose::Upkeep, |here| upkeep::ignore_store(here, &self.folder))
    }

    fn text(&self, reply: &OtherStore) -> String {
        inline(&format!("{} is ignored from now on.", reply.folder))
    }
}
