//! `checkpoint show`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::model::IdPrefix;
use project_state_coordination::service::checkpoints::{self, CheckpointView};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::{Style, view};

/// Show a checkpoint with its tasks and notes
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state checkpoint show 3f9a1c2")]
pub(crate) struct Show {
    /// The checkpoint [default: the main line's newest]
    id: Option<IdPrefix>,
}

impl Command for Show {
    type Reply = CheckpointView;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<CheckpointView> {
        context.coordinate(Purpose::Read, |here| checkpoints::show(here, self.id.as_deref()))
    }

    fn text(&self, reply: &CheckpointView) -> String {
        view(reply, Style::Whole)
    }
}
