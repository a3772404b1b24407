//! The arguments of the commands that drive and inspect the pipeline.

use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use project_state_actors::{ClaimUse, GateRequest, Pipeline, Reconcile, Reply};
use project_state_base::{ClaimId, RunId, Timestamp};
use project_state_events::{PipelineEvent, ReconcileRequested};
use project_state_projector::gate::{GateVerdict, Transition};
use project_state_promoter::{LogFilter, Order, Selector};

use super::{Output, hex_prefix};

#[derive(Debug, Args)]
struct ClaimArgs {
    /// Work under this ledger claim, and write a request file for it
    #[arg(long, value_name = "UUID")]
    claim_uuid: Option<ClaimId>,
    /// Neither check nor renew the claim
    #[arg(long)]
    skip_claim_check: bool,
    /// Check the claim, but do not lock or renew it
    #[arg(long)]
    skip_heartbeat: bool,
}

impl ClaimArgs {
    fn claim_use(&self) -> ClaimUse {
        match (self.skip_claim_check, self.skip_heartbeat) {
            (true, _) => ClaimUse::Unchecked,
            (false, true) => ClaimUse::CheckOnly,
            (false, false) => ClaimUse::Heartbeat,
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct ReconcileArgs {
    /// Promote the run as well
    #[arg(long)]
    promote: bool,
    /// Build a new run even if nothing has changed; with --promote, recover from tampering
    #[arg(long)]
    force: bool,
    /// Accepted from the script reconcile.py, whose callers need nothing changed
    #[arg(long)]
    compat: bool,
    #[command(flatten)]
    claim: ClaimArgs,
    #[command(flatten)]
    pub(crate) output: Output,
}

impl ReconcileArgs {
    pub(crate) fn message(&self) -> Reconcile {
        let request =
            ReconcileRequested { force: self.force, promote: self.promote, claim_uuid: self.claim.claim_uuid };
        Reconcile { request, claim_use: self.claim.claim_use() }
    }
}

#[derive(Debug, Args)]
pub(crate) struct PromoteArgs {
    /// Take the request of this claim [default: the newest pending request]
    #[arg(long, value_name = "UUID", conflicts_with = "run_id")]
    claim_uuid: Option<ClaimId>,
    /// Take the request for this run
    #[arg(long, value_name = "UUID")]
    run_id: Option<RunId>,
    /// Wait this long for a held lock before exiting with 75
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = seconds)]
    wait: Duration,
    /// Promote even if the request's claim has lapsed
    #[arg(long)]
    skip_claim_check: bool,
    #[command(flatten)]
    pub(crate) output: Output,
}

impl PromoteArgs {
    pub(crate) fn message(&self) -> Order {
        let selector = self.claim_uuid.map(Selector::Claim).or(self.run_id.map(Selector::Run));
        let selector = selector.unwrap_or(Selector::Newest);
        Order { selector, wait: self.wait, check_claim: !self.skip_claim_check, recover: false }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds from 0 up")
}

#[derive(Debug, Args)]
pub(crate) struct GateArgs {
    /// The stage that is about to be entered
    #[arg(long, value_name = "STAGE", ignore_case = true, value_parser = transition())]
    to: Transition,
    /// Count only the findings on this entity and on what it needs
    #[arg(long)]
    uri: Option<String>,
    /// Also refuse while anything that --uri needs is unfinished
    #[arg(long, requires = "uri")]
    strict: bool,
    #[command(flatten)]
    claim: ClaimArgs,
    #[command(flatten)]
    pub(crate) output: Output,
}

impl GateArgs {
    pub(crate) async fn ask(&self, pipeline: &Pipeline) -> Reply<GateVerdict> {
        let (claim_uuid, claim_use) = (self.claim.claim_uuid, self.claim.claim_use());
        let request = GateRequest { to: self.to, uri: self.uri.clone(), claim_uuid, claim_use };
        if self.strict { pipeline.strict_gate(request).await } else { pipeline.gate(request).await }
    }
}

fn transition() -> impl TypedValueParser<Value = Transition> {
    PossibleValuesParser::new(["INTEGRATED", "VERIFIED"])
        .map(|stage| if stage.eq_ignore_ascii_case("VERIFIED") { Transition::Verified } else { Transition::Integrated })
}

#[derive(Debug, Args)]
pub(crate) struct LogArgs {
    /// Only events of this type; may be repeated
    #[arg(long = "type", value_name = "TYPE", ignore_case = true, value_parser = PipelineEvent::NAMES.to_vec())]
    types: Vec<String>,
    /// Only events that this actor caused
    #[arg(long, value_parser = ["caller", "reader", "projector", "promoter"])]
    actor: Option<String>,
    /// Only events that name this run
    #[arg(long, value_name = "UUID")]
    run_id: Option<RunId>,
    /// Only the events of one command
    #[arg(long, value_name = "ID", value_parser = hex_prefix)]
    trace_id: Option<String>,
    /// Only events from this date or time on, in UTC unless it has an offset
    #[arg(long, value_name = "TIME")]
    since: Option<Timestamp>,
    /// Only events after this sequence number
    #[arg(long, value_name = "SEQ", default_value_t = 0)]
    after: u64,
    /// Only the newest N
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// One line of canonical JSON for each event
    #[arg(long)]
    pub(crate) json: bool,
}

impl LogArgs {
    pub(crate) fn message(&self) -> LogFilter {
        LogFilter {
            types: self.types.clone(),
            actor: self.actor.clone(),
            run_id: self.run_id,
            trace_id: self.trace_id.clone(),
            since: self.since,
            after: self.after,
            limit: self.limit,
        }
    }
}
