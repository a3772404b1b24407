//! The `project-state` command. It turns arguments into a message for the actors, and their reply
//! into output and an exit code; it decides nothing.

mod args;
mod colour;
mod commands;
mod console;
mod github;
mod hooks;
mod input;
mod manual;
mod mcp;
mod pictures;
mod progress;
mod report;
mod text;
mod worktrees;

use std::process::ExitCode;

use clap::Parser;
use clap::error::ErrorKind;
use project_state_actors::telemetry::Telemetry;
use project_state_base::Error;

use crate::args::{Cli, Command, LogLevel, grouped_help};
use crate::console::{Console, Exit};

/// A rebuild makes millions of small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = match Cli::try_parse().and_then(Cli::checked) {
        Ok(cli) => cli,
        // clap quotes an argument that it cannot place, and that may be a database's address.
        Err(error) if error.use_stderr() && error.to_string().contains("://") => {
            Console::new(true).remark(error.to_string().trim_end());
            return Exit::WrongArguments.into();
        }
        Err(error)
            if matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand) =>
        {
            grouped_help().unwrap_or(error).exit()
        }
        Err(error) => error.exit(),
    };
    let console = Console::new(cli.log_level <= LogLevel::Warning);
    let (telemetry, notice) = Telemetry::install(cli.log_level <= LogLevel::Info);
    console.warn(notice);
    if !matches!(cli.command, Command::Mcp(_) | Command::Watch) {
        telemetry.expect_exit();
    }

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::internal);
    let outcome = runtime.and_then(|runtime| {
        let outcome = runtime.block_on(commands::run(cli, console));
        // An observer that is stuck on a disk must not keep the process alive.
        runtime.shutdown_background();
        outcome
    });
    console.progress.end();
    let exit = outcome.unwrap_or_else(|error| console.fail(&error));
    telemetry.exit(exit as u8);
    exit.into()
}
