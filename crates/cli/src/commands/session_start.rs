//! `session-start`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::service::brief::{BriefOptions, brief};

use super::state;
use crate::command::{Program, Table};
use crate::format::Format;
use crate::input;
use crate::launch::Launch;
use crate::text::checkpoint::Style;
use crate::worktrees::Worktrees;

/// For a SessionStart hook: print the compact brief of the worktree that the session is in
#[derive(Debug, Args)]
#[command(after_help = "Example: echo '{\"cwd\": \".\"}' | project-state session-start")]
pub(crate) struct SessionStart {}

impl Program for SessionStart {
    fn run(&self, launch: &Launch, _: Option<Format>, _: Table) -> Result<()> {
        let mut worktrees = Worktrees::new(launch, launch.open()?);
        let pipeline = worktrees.pipeline_for_hook(input::hook().cwd.as_deref())?;
        let brief = launch.run(pipeline, |context| {
            context.coordinate(Purpose::ReadIfReachable, |here| brief(here, &BriefOptions::default()))
        })?;
        // The client adds what is printed to the agent's context.
        launch.console.print_as(Format::Text, state::page(&brief, Style::Compact)).map(drop)
    }
}
