//! The arguments of `mcp`.

use clap::{Args, ValueEnum};
use project_state_base::{Code, Error, Result};

use super::Format;

const VARIABLE: &str = "PROJECT_STATE_REPLIES";

#[derive(Debug, Args)]
pub(crate) struct McpArgs {
    /// Reply with each command's JSON, or with its text [default: PROJECT_STATE_REPLIES, or else json]
    #[arg(long, value_name = "FORMAT")]
    replies: Option<Format>,
}

impl McpArgs {
    pub(crate) fn replies(&self) -> Result<Format> {
        let unknown =
            |_| Error::new(Code::SettingInvalid, format!("`{VARIABLE}` is no format"), "set it to json or text");
        match (self.replies, std::env::var_os(VARIABLE).filter(|word| !word.is_empty())) {
            (Some(format), _) => Ok(format),
            (None, Some(word)) => Format::from_str(&word.to_string_lossy(), true).map_err(unknown),
            (None, None) => Ok(Format::Json),
        }
    }
}
