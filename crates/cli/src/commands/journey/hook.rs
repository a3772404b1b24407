//! `journey hook`

use clap::Args;
use project_state_base::{Notice, Result, canonical};
use project_state_journey::Summary;

use crate::command::{Program, Table};
use crate::format::{Format, JsonOnly};
use crate::input;
use crate::launch::Launch;
use crate::worktrees::Worktrees;

/// Print the reply to a SessionStart hook, or nothing if there is no journey
#[derive(Debug, Args)]
#[command(display_order = 99, after_help = "Example: echo '{\"cwd\": \".\"}' | project-state journey hook")]
pub(crate) struct Hook {
    #[command(flatten)]
    _format: JsonOnly,
}

impl Program for Hook {
    fn run(&self, launch: &Launch, _: Option<Format>, _: Table) -> Result<()> {
        // A hook must not spoil a session's start, so whatever goes wrong is only a warning.
        match summary(launch) {
            Ok(Some(summary)) => drop(launch.console.print(canonical::to_string(&summary.for_hook())?)?),
            Ok(None) => {}
            Err(error) => launch.console.warn([Notice::new(error.code, error.in_full())]),
        }
        Ok(())
    }
}

fn summary(launch: &Launch) -> Result<Option<Summary>> {
    let directory = input::hook().cwd.filter(|cwd| !cwd.as_os_str().is_empty()).unwrap_or_else(|| ".".into());
    let mut worktrees = Worktrees::new(launch, launch.open_from(&directory)?);
    let pipeline =
        worktrees.pipeline_for_hook(Some(directory.as_path()).filter(|directory| directory.is_absolute()))?;
    launch.run(pipeline, |context| context.journey(|journey| journey.summary()))
}
