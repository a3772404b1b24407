//! `mcp`

use clap::{Args, ValueEnum};
use project_state_base::{Code, Error, Result};

use crate::command::{Program, Table};
use crate::format::Format;
use crate::launch::Launch;

const VARIABLE: &str = "PROJECT_STATE_REPLIES";

/// Serve the Model Context Protocol on standard input and output
#[derive(Debug, Args)]
#[command(after_help = "Example: claude mcp add project-state -- project-state mcp")]
pub(crate) struct Mcp {
    /// Reply with each command's JSON, or with its text [default: PROJECT_STATE_REPLIES, or else json]
    #[arg(long, value_name = "FORMAT", value_parser = Format::parser(Format::USUAL))]
    replies: Option<Format>,
}

impl Program for Mcp {
    const IS_SERVER: bool = true;

    fn run(&self, launch: &Launch, _: Option<Format>, table: Table) -> Result<()> {
        crate::mcp::serve(launch, table, self.replies()?)
    }
}

impl Mcp {
    fn replies(&self) -> Result<Format> {
        let unknown =
            || Error::new(Code::SettingInvalid, format!("`{VARIABLE}` is no format"), "set it to json or text");
        match (self.replies, std::env::var_os(VARIABLE).filter(|word| !word.is_empty())) {
            (Some(format), _) => Ok(format),
            (None, Some(word)) => Format::from_str(&word.to_string_lossy(), true)
                .ok()
                .filter(|format| Format::USUAL.contains(format))
                .ok_or_else(unknown),
            (None, None) => Ok(Format::Json),
        }
    }
}
