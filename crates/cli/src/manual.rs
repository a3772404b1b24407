//! Completions and manual pages, both made from the definition of the command line.

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use project_state_base::{Error, Result};

use crate::args::Cli;
use crate::console::{Console, Exit, not_a_link, unwritable};

pub(crate) fn completions(shell: clap_complete::Shell, console: Console) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "project-state", &mut script);
    // For bash, clap_complete spells the hyphen in our name in two ways, and then matches no subcommand.
    let script = String::from_utf8_lossy(&script).replace("project__subcmd__state", "project__state");
    console.print(script).map(|_| Exit::Success)
}

pub(crate) fn pages(out: Option<&Path>, console: Console) -> Result<Exit> {
    let mut commands = Cli::command().disable_help_subcommand(true);
    commands.build();
    if let Some(folder) = out {
        not_a_link(folder)
            .and_then(|()| fs::create_dir_all(folder))
            .and_then(|()| clap_mangen::generate_to(commands, folder))
            .map_err(unwritable(folder))?;
        return Ok(Exit::Success);
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(commands).render(&mut page).map_err(Error::internal)?;
    console.print(String::from_utf8_lossy(&page).into()).map(|_| Exit::Success)
}
