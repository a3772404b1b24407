//! The command line, and the message that each command stands for.

mod checkpoint;
mod coordination;
mod graph;
mod help;
mod init;
mod journey;
mod mcp;
mod pipeline;
mod query;
mod work;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};

pub(crate) use self::coordination::{Coordination, ReplyFormat};
pub(crate) use self::graph::{Diagram, GraphArgs};
pub(crate) use self::help::grouped_help;
use self::init::InitArgs;
use self::journey::JourneyArgs;
use self::mcp::McpArgs;
pub(crate) use self::pipeline::LogArgs;
use self::pipeline::{GateArgs, PromoteArgs, ReconcileArgs};
use self::query::QueryArgs;
pub(crate) use self::query::QueryFormat;

/// Tells coding agents where a project stands: small, fresh, verified answers from its ledgers.
#[derive(Debug, Parser)]
#[command(name = "project-state", version, after_help = AFTER_HELP)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,

    /// The project's folder [default: the nearest one upwards with a ledger or .git]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    pub(crate) project_root: Option<PathBuf>,

    /// Where checkpoints, tasks and claims are kept: a postgres:// address, a folder, or `local`
    /// [default: PROJECT_STATE_STORE, or else local]
    #[arg(long, global = true, value_name = "STORE", display_order = 100)]
    pub(crate) store: Option<OsString>,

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

impl Cli {
    /// The definition of the command line, with every deferred subcommand built.
    pub(crate) fn built() -> clap::Command {
        let mut commands = Self::command();
        commands.build();
        commands
    }

    /// Refuses what parses, but is wrong as a whole.
    pub(crate) fn checked(self) -> Result<Self, clap::Error> {
        if let Command::Query(args) = &self.command {
            args.check()?;
        }
        Ok(self)
    }

    pub(crate) fn shows_progress(&self) -> bool {
        let has_the_terminal = match &self.command {
            Command::Watch | Command::Mcp(_) => false,
            Command::Coordination(command) => !command.runs_a_check(),
            _ => true,
        };
        has_the_terminal && self.log_level == LogLevel::Warning
    }
}

const AFTER_HELP: &str = "Example: project-state claim next --agent agent-1\n\nExit codes: 0 success, 1 refusal or failure, 2 wrong arguments, 75 busy (try again).";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Ask one narrow question; reconciles first if the ledgers have changed
    #[command(after_help = "Example: project-state query next_buildable --limit 5")]
    Query(QueryArgs),
    /// Project the ledgers into a signed run, and request its promotion
    #[command(after_help = "Example: project-state reconcile --promote")]
    Reconcile(ReconcileArgs),
    /// Check a requested run and copy it into latest.json
    #[command(after_help = "Example: project-state promote --wait 5")]
    Promote(PromoteArgs),
    /// Reconcile and promote, then refuse if a blocking finding is in the way
    #[command(after_help = "Example: project-state gate --to INTEGRATED --uri component://fares")]
    Gate(GateArgs),
    /// What changed between two promoted generations
    #[command(after_help = "Example: project-state diff 3 5 --format text")]
    Diff {
        /// A generation [default: the one before the newest]
        from: Option<u64>,
        /// Another [default: the newest]
        to: Option<u64>,
        #[command(flatten)]
        output: Output,
    },
    /// Check latest.json, the kept runs and the journals' hash chains
    #[command(after_help = "Example: project-state verify --format text")]
    Verify(Output),
    /// Reconcile and promote after each burst of ledger writes, until interrupted
    #[command(after_help = "Example: project-state watch >> cycles.jsonl")]
    Watch,
    /// Show the journal's events
    #[command(after_help = "Example: project-state log --type Promoted --limit 10")]
    Log(LogArgs),
    #[command(flatten)]
    Coordination(Box<Coordination>),
    /// The design record: why this is being built, on what evidence, and what is only assumed
    #[command(after_help = journey::FIRST_STEPS)]
    Journey(Box<JourneyArgs>),
    /// Set this repo up for Claude Code, Codex, Gemini CLI, Cursor, VS Code or OpenCode
    #[command(after_help = "Example: project-state init --client claude --client codex --dry-run")]
    Init(InitArgs),
    /// Say what is wrong, and how to fix it
    #[command(after_help = "Example: project-state doctor")]
    Doctor {
        /// One line of canonical JSON
        #[arg(long, display_order = 99)]
        json: bool,
    },
    /// Serve the Model Context Protocol on standard input and output
    #[command(after_help = "Example: claude mcp add project-state -- project-state mcp")]
    Mcp(McpArgs),
    /// For a SessionStart hook: print the compact brief of the worktree that the session is in
    #[command(after_help = r#"Example: echo '{"cwd": "."}' | project-state session-start"#)]
    SessionStart,
    /// For a PostToolUse hook: reconcile and promote if the file that was written is a ledger
    #[command(
        after_help = r#"Example: echo '{"tool_input": {"file_path": "progress/flows.yaml"}}' | project-state after-edit"#
    )]
    AfterEdit,
    /// Print the graph in Mermaid or DOT
    #[command(after_help = "Example: project-state graph --format dot --uri fares | dot -Tsvg > fares.svg")]
    Graph(GraphArgs),
    /// Write one HTML page that shows the whole project, and needs no network
    #[command(after_help = "Example: project-state report --out report.html")]
    Report {
        /// The file to write, or - for standard output
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Print completions for a shell
    #[command(after_help = "Example: source <(project-state completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Example: project-state man | man -l -")]
    Man {
        /// Write it, and a page for each command, into this folder instead
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum LogLevel {
    Debug,
    Info,
    #[value(alias = "warn")]
    Warning,
    #[value(alias = "critical")]
    Error,
}

#[derive(Debug, Args)]
pub(crate) struct Output {
    /// One line of canonical JSON, or a table for people
    #[arg(long, global = true, default_value = "json", display_order = 99)]
    pub(crate) format: Format,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Json,
    Text,
}

impl Format {
    pub(crate) fn json_if(is_asked_for: bool) -> Self {
        if is_asked_for { Self::Json } else { Self::Text }
    }
}

/// An id in hex, or enough of its start to be unambiguous.
fn hex_prefix(text: &str) -> Result<String, String> {
    let is_prefix = (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_prefix { Ok(text.to_lowercase()) } else { Err("expected 7 to 64 hex digits".into()) }
}
