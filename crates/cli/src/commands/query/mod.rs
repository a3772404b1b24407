//! `query`

mod explanations;
mod packages;
mod text;

use std::num::NonZeroUsize;

use clap::error::ErrorKind;
use clap::{Args, Subcommand};
use project_state_actors::{Ask, Changes};
use project_state_base::{Error, Result, UnknownWord};
use project_state_projector::model::Modifier;
use project_state_projector::query::{Answer, Body, FocusRequest, Query, StatusFilter};
use schemars::JsonSchema;
use serde::Serialize;

use super::flags::{FilterArgs, hex_prefix};
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;

pub(crate) const OPS: &[&str] = &[
    "next_buildable",
    "progress",
    "focus_pack",
    "impact",
    "affected",
    "packages",
    "why",
    "critical_path",
    "search",
    "resolve",
    "by_status",
    "orphans",
    "findings",
];

/// Ask one narrow question about the plan or the code's packages
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state query next_buildable --limit 5")]
pub(crate) struct AskQuery {
    #[command(subcommand)]
    op: Op,
    /// Fail if latest.json is not fresh, instead of reconciling
    #[arg(long, global = true, display_order = 97)]
    no_self_heal: bool,
    /// Fail unless the answer would come from this projection
    #[arg(long, global = true, value_name = "ID", value_parser = hex_prefix, display_order = 98)]
    projection_id: Option<String>,
    /// Answer from this promoted generation instead of the ledgers
    #[arg(long, global = true, value_name = "GENERATION", display_order = 96)]
    at: Option<u64>,
    /// Answer as callers of the Python script query.py expect
    #[arg(long, global = true, display_order = 98)]
    compat: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
pub(crate) struct Reply {
    answer: Answer,
    /// What `--format github` prints in place of a table.
    #[serde(skip)]
    github_outputs: Option<String>,
}

#[derive(Debug, Subcommand)]
enum Op {
    /// What can be worked on now?
    #[command(name = "next_buildable", alias = "next-buildable")]
    #[command(after_help = "Example: project-state query next_buildable --limit 5")]
    NextBuildable {
        /// List at most N
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        #[command(flatten)]
        filter: FilterArgs,
    },
    /// How far along is each ledger, feature and epic?
    #[command(after_help = "Example: project-state query progress --format text")]
    Progress {
        /// List at most N features or epics
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        #[command(flatten)]
        filter: FilterArgs,
    },
    /// What do I need to know to start on this?
    #[command(name = "focus_pack", alias = "focus-pack")]
    #[command(after_help = "Example: project-state query focus_pack --uri fares --include-tests")]
    FocusPack(FocusArgs),
    /// What must be retested if this changes?
    #[command(after_help = "Example: project-state query impact --uri component://fares")]
    Impact(Subject),
    /// What must be retested after the changes in this checkout?
    #[command(after_help = "Example: project-state query affected --base origin/main")]
    Affected {
        /// Count all since the checkout left this commit [default: what is uncommitted, or committed under a claim]
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        /// These files, from the project root, instead of those that git says have changed
        #[arg(long, value_name = "PATH", num_args = 0.., conflicts_with = "base")]
        files: Option<Vec<String>>,
    },
    /// Which packages does the code have, and which depend on which?
    #[command(after_help = "Example: project-state query packages --format text")]
    Packages,
    /// Why can this not start, or why does it depend on that?
    #[command(after_help = "Example: project-state query why --uri bookings --to timetable")]
    Why {
        #[command(flatten)]
        subject: Subject,
        /// Give the shortest chain of edges to this entity
        #[arg(long, value_name = "URI")]
        to: Option<String>,
        /// List at most N root causes, and N edges
        #[arg(long, value_name = "N", default_value_t = Query::DEFAULT_OBSTACLES, conflicts_with = "to")]
        limit: usize,
    },
    /// What is the longest chain of unfinished work, and what can run in parallel?
    #[command(name = "critical_path", alias = "critical-path")]
    #[command(after_help = "Example: project-state query critical_path --format text")]
    CriticalPath,
    /// What is it called?
    #[command(after_help = "Example: project-state query search --text \"card refund\"")]
    Search {
        /// Words from its name, title, texts, labels, files or assignee
        #[arg(long, value_name = "WORDS", required = true, num_args = 1..)]
        text: Vec<String>,
        /// List at most N
        #[arg(long, value_name = "N", default_value_t = Query::DEFAULT_MATCHES)]
        limit: usize,
    },
    /// Where is this declared, and what is written there?
    #[command(after_help = "Example: project-state query resolve --uri capability://bookings.hold")]
    Resolve(Subject),
    /// What has this status?
    #[command(name = "by_status", alias = "by-status")]
    #[command(after_help = "Example: project-state query by_status --status PLANNED --modifier BLOCKED")]
    ByStatus {
        /// PLANNED, DRAFT, APPROVED, WIP, IN_REVIEW, VERIFIED, or a stage of the integration ledger
        #[arg(long, value_parser = status_word)]
        status: StatusWord,
        /// TBC, BLOCKED, CHALLENGED, SKIPPED or RETIRED
        #[arg(long)]
        modifier: Option<Modifier>,
    },
    /// What does no entry point reach?
    #[command(after_help = "Example: project-state query orphans --format text")]
    Orphans,
    /// What is wrong in the ledgers?
    #[command(after_help = "Example: project-state query findings --format text")]
    Findings,
}

/// What `--status` takes.
#[derive(Debug, Clone)]
enum StatusWord {
    Known(StatusFilter),
    /// A status only with `--compat`. Without that flag, this is the refusal.
    Tbc(String),
}

fn status_word(word: &str) -> Result<StatusWord, UnknownWord> {
    match word.parse() {
        Ok(filter) => Ok(StatusWord::Known(filter)),
        Err(unknown) if matches!(word.parse(), Ok(Modifier::Tbc)) => {
            Ok(StatusWord::Tbc(format!("invalid value '{word}' for '--status <STATUS>': {unknown}\n")))
        }
        Err(unknown) => Err(unknown),
    }
}

#[derive(Debug, Args)]
struct Subject {
    /// A URI, or a bare name that is unique
    #[arg(long)]
    uri: String,
}

#[derive(Debug, Args)]
struct FocusArgs {
    #[command(flatten)]
    subject: Subject,
    /// How many edges to walk; entities at this distance come as summaries
    #[arg(long, value_name = "N", default_value_t = FocusRequest::DEFAULT_DEPTH)]
    depth: u32,
    /// The most tokens that a pack may have; a larger one is offered in parts [default: 60000]
    #[arg(long, value_name = "TOKENS")]
    ceiling: Option<usize>,
    /// Fetch this part of a pack that is over the ceiling
    #[arg(long, value_name = "N")]
    part: Option<NonZeroUsize>,
    /// Add the members' test paths and scenarios
    #[arg(long)]
    include_tests: bool,
    /// Add the unresolved observations about the members
    #[arg(long, overrides_with = "no_include_observations")]
    include_observations: bool,
    /// Leave observations out, which is the default without --compat
    #[arg(long)]
    no_include_observations: bool,
    /// Accepted from the script query.py; every pack is strict
    #[arg(long, value_parser = ["strict"])]
    relevance: Option<String>,
}

impl Command for AskQuery {
    type Reply = Reply;
    const FORMATS: &[Format] = &[Format::Json, Format::Text, Format::Github];

    fn run(&self, context: &Context<'_>, format: Format) -> Result<Reply> {
        let answer = context.wait(context.pipeline.query(context.call, self.question(context)))?;
        let github_outputs = match &answer.body {
            Body::Affected(affected) if format == Format::Github => Some(packages::set_github_outputs(affected)?),
            _ => None,
        };
        Ok(Reply { answer, github_outputs })
    }

    fn text(&self, reply: &Reply) -> String {
        reply.github_outputs.clone().unwrap_or_else(|| text::answer(&reply.answer))
    }

    fn default_format(&self) -> Format {
        Format::Json
    }

    fn failure(reply: &Reply) -> Option<Vec<Error>> {
        reply.answer.failure().map(|error| vec![error])
    }

    /// clap cannot make a value depend on a flag that may stand before the op.
    fn check(&self, asked: Option<Format>) -> Result<(), clap::Error> {
        match &self.op {
            Op::ByStatus { status: StatusWord::Tbc(refusal), .. } if !self.compat => {
                Err(clap::Error::raw(ErrorKind::ValueValidation, refusal))
            }
            Op::Affected { .. } => Ok(()),
            _ if asked == Some(Format::Github) => {
                Err(clap::Error::raw(ErrorKind::ValueValidation, "'--format github' is only for 'query affected'\n"))
            }
            _ => Ok(()),
        }
    }
}

impl AskQuery {
    fn question(&self, context: &Context<'_>) -> Ask {
        let query = match &self.op {
            Op::NextBuildable { limit, filter } => Query::NextBuildable { filter: filter.filter(), limit: *limit },
            Op::Progress { limit, filter } => Query::Progress { filter: filter.filter(), limit: *limit },
            Op::FocusPack(focus) => Query::FocusPack(FocusRequest {
                uri: focus.subject.uri.clone(),
                depth: focus.depth,
                ceiling: focus.ceiling.unwrap_or(context.pack_ceiling()),
                include_tests: focus.include_tests,
                include_observations: focus.include_observations || (self.compat && !focus.no_include_observations),
                part: focus.part,
            }),
            Op::Impact(Subject { uri }) => Query::Impact { uri: uri.clone() },
            Op::Resolve(Subject { uri }) => Query::Resolve { uri: uri.clone() },
            Op::ByStatus { status: StatusWord::Known(status), modifier } => {
                Query::ByStatus { status: *status, modifier: *modifier }
            }
            Op::ByStatus { status: StatusWord::Tbc(_), modifier } => Query::VisualOnly { modifier: *modifier },
            Op::Affected { base, files } => {
                Query::Affected(packages::request(context, base.as_deref(), files.as_deref()))
            }
            Op::Why { subject, to: Some(to), .. } => Query::Dependence { uri: subject.uri.clone(), to: to.clone() },
            Op::Why { subject, limit, .. } => Query::Obstacles { uri: subject.uri.clone(), limit: *limit },
            Op::CriticalPath => Query::CriticalPath,
            Op::Search { text, limit } => Query::Search { text: text.join(" "), limit: *limit },
            Op::Packages => Query::Packages,
            Op::Orphans => Query::Orphans,
            Op::Findings => Query::Findings,
        };
        let query = if self.compat { Query::Compat(query.into()) } else { query };
        let changes = match &self.op {
            Op::Affected { base, files: None } => Some(Changes { base: base.clone() }),
            _ => None,
        };
        Ask { query, self_heal: !self.no_self_heal, projection_id: self.projection_id.clone(), at: self.at, changes }
    }
}
