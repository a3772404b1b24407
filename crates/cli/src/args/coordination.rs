//! The commands about checkpoints, tasks and work claims.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use project_state_base::Result;
use project_state_coordination::model::{Agent, BranchName, IdPrefix, Since};
use project_state_coordination::{BriefOptions, RecallRequest, Request};

use super::checkpoint::{BranchCommand, CheckpointCommand};
use super::work::{ClaimCommand, TaskCommand};
use crate::input::{self, Source};
use crate::text::Style;

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub(crate) enum Coordination {
    /// The brief: what was decided, what is open, who is on what, and whether the repo has moved
    #[command(after_help = "Example: project-state state --compact")]
    State(WithJson<StateArgs>),
    /// The project on one screen
    #[command(after_help = "Example: project-state current")]
    Current(WithJson<NoArgs>),
    /// Who is on what, what was finished, whether it was tested and merged, and what was decided
    #[command(after_help = "Example: project-state standup --since yesterday")]
    Standup(WithJson<StandupArgs>),
    /// Find decisions, notes, summaries and journey records
    #[command(after_help = "Example: project-state recall --about src/fares.rs")]
    Recall(WithJson<RecallArgs>),
    /// Record where things stand, or look at what was recorded
    #[command(after_help = "Example: project-state checkpoint create -m 'Refunds are tested'")]
    Checkpoint(Group<CheckpointCommand>),
    /// Add, close and list tasks
    #[command(after_help = "Example: project-state task add 'Test refunds'")]
    Task(Group<TaskCommand>),
    /// Take work so that nobody else does
    #[command(after_help = "Example: project-state claim next --agent night-shift")]
    Claim(Group<ClaimCommand>),
    /// List and close lines of reasoning
    #[command(after_help = "Example: project-state branch list")]
    Branch(Group<BranchCommand>),
    /// Start a line of reasoning from a checkpoint
    #[command(after_help = "Example: project-state fork 3f9a1c2 --branch try-postgres")]
    Fork(WithJson<ForkArgs>),
    /// Print an earlier checkpoint as a brief; changes nothing
    #[command(after_help = "Example: project-state restore 3f9a1c2")]
    Restore(WithJson<RestoreArgs>),
    /// Show what two checkpoints share and where they differ
    #[command(after_help = "Example: project-state compare main try-postgres")]
    Compare(WithJson<CompareArgs>),
    /// Print all checkpoints, tasks and claims as JSON lines
    #[command(after_help = "Example: project-state export > coordination.jsonl")]
    Export,
    /// Add what `export` printed to this project's store
    #[command(after_help = "Example: project-state import coordination.jsonl")]
    Import(WithJson<ImportArgs>),
    /// Adopt or ignore a store that was left behind
    #[command(after_help = "Example: project-state store adopt .git/project-state/root")]
    Store(Group<StoreCommand>),
}

#[derive(Debug, Subcommand)]
pub(crate) enum StoreCommand {
    /// Move another store's checkpoints, tasks and claims into this project's
    #[command(after_help = "Example: project-state store adopt .git/project-state/root")]
    Adopt {
        /// The store, as the warning names it
        folder: PathBuf,
    },
    /// Stop warning this project of a store that is another's
    #[command(after_help = "Example: project-state store ignore .git/project-state/root")]
    Ignore {
        /// The store, as the warning names it
        folder: PathBuf,
    },
}

/// How to show the reply.
pub(crate) enum ReplyFormat {
    Json,
    Text(Style),
}

#[derive(Debug, Args)]
pub(crate) struct WithJson<A: Args> {
    #[command(flatten)]
    args: A,
    /// One line of canonical JSON
    #[arg(long, display_order = 99)]
    json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Group<C: Subcommand> {
    #[command(subcommand)]
    command: C,
    /// One line of canonical JSON
    #[arg(long, global = true, display_order = 99)]
    json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct NoArgs {}

#[derive(Debug, Args)]
pub(crate) struct StateArgs {
    /// Leave out other branches, claims and the divergence signal
    #[arg(long)]
    main_only: bool,
    /// Stay under 10,000 characters, with the essentials first; JSON is never cut
    #[arg(long)]
    compact: bool,
    /// Cut each artifact at 800 characters
    #[arg(long)]
    preview: bool,
    /// Say first whether main has moved on from this checkpoint
    #[arg(long, value_name = "CHECKPOINT")]
    since: Option<IdPrefix>,
    /// Whose work to open with [default: PROJECT_STATE_AGENT, or the one agent with live claims from this worktree]
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
}

#[derive(Debug, Args)]
pub(crate) struct StandupArgs {
    /// A span such as 24h or 7d, today, yesterday, or a date; days start in UTC
    #[arg(long, value_name = "WHEN", default_value = "24h")]
    since: Since,
}

#[derive(Debug, Args)]
pub(crate) struct RecallArgs {
    /// Words that a hit must all hold
    #[arg(required_unless_present = "about")]
    words: Vec<String>,
    /// Only what is about this entity, task or path
    #[arg(long, value_name = "URI|PATH")]
    about: Option<String>,
    /// List at most N
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

#[derive(Debug, Args)]
pub(crate) struct ForkArgs {
    /// The checkpoint to start from
    checkpoint: IdPrefix,
    /// The branch's name; one that exists is joined [default: branch-YYYY-MM-DD]
    #[arg(long, value_name = "NAME")]
    branch: Option<BranchName>,
}

#[derive(Debug, Args)]
pub(crate) struct RestoreArgs {
    /// The checkpoint
    checkpoint: IdPrefix,
    /// Cut each artifact at 800 characters
    #[arg(long)]
    preview: bool,
}

#[derive(Debug, Args)]
pub(crate) struct CompareArgs {
    /// A checkpoint, or a branch for its head
    a: String,
    /// The other
    b: String,
}

#[derive(Debug, Args)]
pub(crate) struct ImportArgs {
    /// The export, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

impl Coordination {
    /// Whether another program will write to the terminal.
    pub(crate) fn runs_a_check(&self) -> bool {
        matches!(self, Self::Claim(group) if group.command.runs_a_check())
    }

    pub(crate) fn message(self, source: &Source) -> Result<(Request, ReplyFormat)> {
        let previewed = |preview| if preview { Style::Preview } else { Style::Whole };
        let (request, json, style) = match self {
            Self::State(WithJson { args: StateArgs { main_only, compact, preview, since, agent }, json }) => {
                let options = BriefOptions { main_only, since };
                let request = match agent {
                    Some(agent) => Request::StateFor(options, agent),
                    None => Request::State(options),
                };
                (request, json, if compact { Style::Compact } else { previewed(preview) })
            }
            Self::Current(WithJson { json, .. }) => (Request::Current, json, Style::Whole),
            Self::Standup(WithJson { args, json }) => (Request::Standup(args.since), json, Style::Whole),
            Self::Recall(WithJson { args: RecallArgs { words, about, limit }, json }) => {
                (Request::Recall(RecallRequest::new(words.join(" "), about, limit)), json, Style::Whole)
            }
            Self::Checkpoint(Group { command, json }) => {
                let style = if matches!(command, CheckpointCommand::Create(_)) { Style::Receipt } else { Style::Whole };
                (command.message(source)?, json, style)
            }
            Self::Task(Group { command, json }) => (command.message(), json, Style::Whole),
            Self::Claim(Group { command, json }) => (command.message(), json, Style::Whole),
            Self::Branch(Group { command, json }) => (command.message(), json, Style::Whole),
            Self::Fork(WithJson { args: ForkArgs { checkpoint, branch }, json }) => {
                (Request::Fork { checkpoint, branch }, json, Style::Whole)
            }
            Self::Restore(WithJson { args: RestoreArgs { checkpoint, preview }, json }) => {
                (Request::ShowCheckpoint { id: Some(checkpoint) }, json, previewed(preview))
            }
            Self::Compare(WithJson { args: CompareArgs { a, b }, json }) => {
                (Request::Compare { a, b }, json, Style::Whole)
            }
            Self::Store(Group { command, json }) => match command {
                StoreCommand::Adopt { folder } => (Request::AdoptStore(folder), json, Style::Whole),
                StoreCommand::Ignore { folder } => (Request::IgnoreStore(folder), json, Style::Whole),
            },
            Self::Export => (Request::Export, true, Style::Whole),
            Self::Import(WithJson { args, json }) => {
                let (name, bytes) = input::read_export(&args.file)?;
                (Request::Import { name, bytes }, json, Style::Whole)
            }
        };
        Ok((request, if json { ReplyFormat::Json } else { ReplyFormat::Text(style) }))
    }
}
