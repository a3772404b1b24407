//! `restore`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::model::IdPrefix;
use project_state_coordination::service::checkpoints::{self, CheckpointView};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::{Style, view};

/// Print an earlier checkpoint as a brief; changes nothing
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state restore 3f9a1c2")]
pub(crate) struct Restore {
    /// The checkpoint
    checkpoint: IdPrefix,
    /// Cut each artifact at 800 characters
    #[arg(long)]
    preview: bool,
}

impl Command for Restore {
    type Reply = CheckpointView;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<CheckpointView> {
        context.coordinate(Purpose::Read, |here| checkpoints::show(here, Some(&self.checkpoint)))
    }

    fn text(&self, reply: &CheckpointView) -> String {
        view(reply, if self.preview { Style::Preview } else { Style::Whole })
    }
}
