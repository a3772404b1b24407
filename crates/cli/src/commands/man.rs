//! `man`

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Args;
use project_state_base::{Error, Result};
use project_state_storage::disk::write_output;

use crate::command::{Program, Table};
use crate::command_line;
use crate::console::{refuse_link, unwritable};
use crate::format::Format;
use crate::launch::Launch;

/// Print the manual page
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state man | man -l -")]
pub(crate) struct Man {
    /// Write it, and a page for each command, into this folder instead
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Program for Man {
    fn run(&self, launch: &Launch, _: Option<Format>, table: Table) -> Result<()> {
        let mut program = command_line::definition(table).disable_help_subcommand(true);
        program.build();
        if let Some(folder) = &self.out {
            let made = refuse_link(folder).and_then(|()| fs::create_dir_all(folder));
            return made.and_then(|()| write_pages(&program, folder)).map_err(unwritable(folder));
        }
        let mut page = Vec::new();
        clap_mangen::Man::new(program).render(&mut page).map_err(Error::internal)?;
        launch.console.print(String::from_utf8_lossy(&page).into()).map(drop)
    }
}

/// A page for `command` and for each command under it.
fn write_pages(command: &clap::Command, folder: &Path) -> io::Result<()> {
    let (manual, mut page) = (clap_mangen::Man::new(command.clone()), Vec::new());
    manual.render(&mut page)?;
    write_output(&folder.join(manual.get_filename()), &page)?;
    command.get_subcommands().filter(|it| !it.is_hide_set()).try_for_each(|it| write_pages(it, folder))
}
