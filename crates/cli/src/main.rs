//! The `project-state` command. Each command is a type in `commands`, and a row in `table`.

mod colour;
mod command;
mod command_line;
mod commands;
mod console;
mod context;
mod format;
mod globals;
mod input;
mod launch;
mod mcp;
mod progress;
#[cfg(test)]
mod reference;
mod report;
#[cfg(test)]
mod schemas;
mod table;
mod text;
mod worktrees;

use std::process::ExitCode;

use project_state_actors::telemetry::Telemetry;

use crate::command_line::Invocation;
use crate::console::{Console, Exit};
use crate::globals::LogLevel;
use crate::launch::Launch;
use crate::table::COMMANDS;

/// A rebuild makes millions of small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Invocation { row, globals, format, action } = match Invocation::from_arguments(COMMANDS) {
        Ok(invocation) => invocation,
        // clap quotes an argument that it cannot place, and that may be a database's address.
        Err(error) if error.use_stderr() && std::env::args_os().any(|word| word.to_string_lossy().contains("://")) => {
            Console::new(true).remark(error.to_string().trim_end());
            return Exit::WrongArguments.into();
        }
        Err(error) => error.exit(),
    };
    let console = Console::new(globals.log_level <= LogLevel::Warning);
    let (telemetry, notice) = Telemetry::install(globals.log_level <= LogLevel::Info);
    console.warn(notice);
    if !row.is_server {
        telemetry.expect_exit();
    }

    let shows_progress = !row.is_server && globals.log_level == LogLevel::Warning;
    let launch = Launch::new(row.name(), globals, console, shows_progress);
    let outcome = launch.and_then(|launch| {
        let outcome = action.run(&launch, format, COMMANDS);
        launch.end();
        outcome
    });
    console.progress.end();
    let exit = outcome.unwrap_or_else(|error| console.fail(&error));
    telemetry.exit(exit as u8);
    exit.into()
}
