//! Completions and manual pages, both made from the definition of the command line.

use std::path::Path;
use std::{fs, io};

use clap::CommandFactory;
use project_state_base::{Error, Result};
use project_state_storage::disk::write_output;

use crate::args::Cli;
use crate::console::{Console, Exit, refuse_link, unwritable};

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
        refuse_link(folder)
            .and_then(|()| fs::create_dir_all(folder))
            .and_then(|()| write_pages(&commands, folder))
            .map_err(unwritable(folder))?;
        return Ok(Exit::Success);
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(commands).render(&mut page).map_err(Error::internal)?;
    console.print(String::from_utf8_lossy(&page).into()).map(|_| Exit::Success)
}

/// A page for `command` and for each command under it.
fn write_pages(command: &clap::Command, folder: &Path) -> io::Result<()> {
    let (manual, mut page) = (clap_mangen::Man::new(command.clone()), Vec::new());
    manual.render(&mut page)?;
    write_output(&folder.join(manual.get_filename()), &page)?;
    command.get_subcommands().filter(|it| !it.is_hide_set()).try_for_each(|it| write_pages(it, folder))
}
