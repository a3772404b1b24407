//! The arguments of `init`.

use clap::Args;
use project_state_setup::Init;

#[derive(Debug, Args)]
pub(crate) struct InitArgs {
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take out what `init` put in, and nothing else
    #[arg(long)]
    uninstall: bool,
    /// Also write a small contract map and ledger, if the project has none
    #[arg(long, conflicts_with = "uninstall")]
    starter: bool,
    /// One line of canonical JSON
    #[arg(long, display_order = 99)]
    pub(crate) json: bool,
}

impl InitArgs {
    pub(crate) fn message(&self) -> Init {
        Init { uninstall: self.uninstall, starter: self.starter, dry_run: self.dry_run }
    }
}
