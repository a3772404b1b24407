//! The arguments of `query`.

use std::num::NonZeroUsize;

use clap::{Args, Subcommand};
use project_state_actors::Ask;
use project_state_projector::model::Modifier;
use project_state_projector::query::{FocusRequest, Query, StatusFilter};

use super::{Output, hex_prefix};

#[derive(Debug, Args)]
pub(crate) struct QueryArgs {
    #[command(subcommand)]
    op: Op,
    /// Fail if latest.json is not fresh, instead of reconciling
    #[arg(long, global = true, display_order = 97)]
    no_self_heal: bool,
    /// Fail unless the answer would come from this projection
    #[arg(long, global = true, value_name = "ID", value_parser = hex_prefix, display_order = 98)]
    projection_id: Option<String>,
    #[command(flatten)]
    pub(crate) output: Output,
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
    },
    /// What do I need to know to start on this?
    #[command(name = "focus_pack", alias = "focus-pack")]
    #[command(after_help = "Example: project-state query focus_pack --uri fares --include-tests")]
    FocusPack(FocusArgs),
    /// What must be retested if this changes?
    #[command(after_help = "Example: project-state query impact --uri component://fares")]
    Impact(Subject),
    /// Where is this declared, and what is written there?
    #[command(after_help = "Example: project-state query resolve --uri capability://bookings.hold")]
    Resolve(Subject),
    /// What has this status?
    #[command(name = "by_status", alias = "by-status")]
    #[command(after_help = "Example: project-state query by_status --status PLANNED --modifier BLOCKED")]
    ByStatus {
        /// PLANNED, DRAFT, APPROVED, WIP, IN_REVIEW, VERIFIED, or a stage of the integration ledger
        #[arg(long)]
        status: StatusFilter,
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
    /// The most tokens that a pack may have; a larger one is offered in parts
    #[arg(long, value_name = "TOKENS", default_value_t = FocusRequest::DEFAULT_CEILING)]
    ceiling: usize,
    /// Fetch this part of a pack that is over the ceiling
    #[arg(long, value_name = "N")]
    part: Option<NonZeroUsize>,
    /// Add the members' test paths and scenarios
    #[arg(long)]
    include_tests: bool,
    /// Add the unresolved observations about the members
    #[arg(long, overrides_with = "no_include_observations")]
    include_observations: bool,
    /// Leave observations out, which is the default
    #[arg(long)]
    no_include_observations: bool,
    /// Accepted for older callers; every pack is strict
    #[arg(long, value_parser = ["strict"])]
    relevance: Option<String>,
}

impl QueryArgs {
    pub(crate) fn message(&self) -> Ask {
        let query = match &self.op {
            Op::NextBuildable { limit } => Query::NextBuildable { limit: *limit },
            Op::FocusPack(focus) => Query::FocusPack(FocusRequest {
                uri: focus.subject.uri.clone(),
                depth: focus.depth,
                ceiling: focus.ceiling,
                include_tests: focus.include_tests,
                include_observations: focus.include_observations,
                part: focus.part,
            }),
            Op::Impact(Subject { uri }) => Query::Impact { uri: uri.clone() },
            Op::Resolve(Subject { uri }) => Query::Resolve { uri: uri.clone() },
            Op::ByStatus { status, modifier } => Query::ByStatus { status: *status, modifier: *modifier },
            Op::Orphans => Query::Orphans,
            Op::Findings => Query::Findings,
        };
        Ask { query, self_heal: !self.no_self_heal, projection_id: self.projection_id.clone() }
    }
}
