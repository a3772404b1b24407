//! `promote`

use std::time::Duration;

use clap::Args;
use project_state_base::{ClaimId, Result, RunId};
use project_state_promoter::{Order, Promotion, Selector};

use super::flags::seconds;
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::facts;
use crate::text::pipeline::{FRESH, projection};

/// Check a requested run and copy it into latest.json
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state promote --wait 5")]
pub(crate) struct Promote {
    /// Take the request of this lease [default: the newest pending request]
    #[arg(long, value_name = "UUID", conflicts_with = "run_id")]
    claim_uuid: Option<ClaimId>,
    /// Take the request for this run
    #[arg(long, value_name = "UUID")]
    run_id: Option<RunId>,
    /// Wait this long for a held lock before exiting with 75
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = seconds)]
    wait: Duration,
    /// Promote even if the request's lease has lapsed
    #[arg(long)]
    skip_claim_check: bool,
}

impl Command for Promote {
    type Reply = Promotion;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Promotion> {
        let selector =
            self.claim_uuid.map(Selector::Claim).or(self.run_id.map(Selector::Run)).unwrap_or(Selector::Newest);
        let order = Order { selector, wait: self.wait, check_claim: !self.skip_claim_check, recover: false };
        context.wait(context.pipeline.promote(context.call, order))
    }

    fn text(&self, reply: &Promotion) -> String {
        facts([
            ("outcome", Some(if reply.promoted { "promoted" } else { FRESH }.into())),
            ("projection", Some(projection(reply.projection_id, reply.projection_generation))),
            ("run", reply.run_id.map(|run| run.to_string())),
        ])
    }

    fn default_format(&self) -> Format {
        Format::Json
    }
}
