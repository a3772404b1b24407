//! The flags that every command takes.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Debug, Args)]
pub(crate) struct Globals {
    /// The project's folder [default: the nearest one upwards with a plan or .git]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    pub(crate) project_root: Option<PathBuf>,
    /// Where tasks and claims are kept: a postgres:// address, a folder, or `local` [default: PROJECT_STATE_STORE]
    #[arg(long, global = true, value_name = "STORE", display_order = 100)]
    pub(crate) store: Option<OsString>,
    /// The branch where work ends up [default: `trunk` in the settings, or the main worktree's branch]
    #[arg(long, global = true, value_name = "BRANCH", display_order = 100)]
    pub(crate) trunk: Option<String>,
    /// Store text even if it looks like a secret, or in the journey like an email address or a phone number
    #[arg(long, global = true, hide_short_help = true, display_order = 100)]
    pub(crate) allow_sensitive: bool,
    /// How much to say on standard error
    #[arg(
        long,
        global = true,
        value_name = "LEVEL",
        default_value = "warning",
        ignore_case = true,
        display_order = 101
    )]
    pub(crate) log_level: LogLevel,
}

/// The aliases are Python's names, which callers of the two scripts pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum LogLevel {
    Debug,
    Info,
    #[value(alias = "warn")]
    Warning,
    #[value(alias = "critical")]
    Error,
}
