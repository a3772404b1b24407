//! `completions`

use clap::Args;
use project_state_base::Result;

use crate::command::{Program, Table};
use crate::command_line;
use crate::format::Format;
use crate::launch::Launch;

/// Print completions for a shell
#[derive(Debug, Args)]
#[command(after_help = "Example: source <(project-state completions bash)")]
pub(crate) struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Program for Completions {
    fn run(&self, launch: &Launch, _: Option<Format>, table: Table) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command_line::built(table), "project-state", &mut script);
        // For bash, clap_complete spells the hyphen in our name in two ways, and then matches no subcommand.
        let script = String::from_utf8_lossy(&script).replace("project__subcmd__state", "project__state");
        launch.console.print(script).map(drop)
    }
}
