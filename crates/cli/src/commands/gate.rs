//! `gate`

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use project_state_actors::GateRequest;
use project_state_base::{Error, Result};
use project_state_projector::gate::{GateVerdict, Transition};

use super::flags::LedgerClaimArgs;
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::pipeline::{findings, projection};
use crate::text::{blocks, facts, table};

/// Reconcile and promote, then refuse if a blocking finding is in the way
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state gate --to INTEGRATED --uri component://fares")]
pub(crate) struct Gate {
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
    claim: LedgerClaimArgs,
}

impl Command for Gate {
    type Reply = GateVerdict;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<GateVerdict> {
        let request = GateRequest {
            to: self.to,
            uri: self.uri.clone(),
            is_strict: self.strict,
            claim_uuid: self.claim.claim_uuid,
            claim_use: self.claim.claim_use(),
        };
        Ok(context.wait(context.pipeline.gate(context.call, request)))
    }

    fn text(&self, reply: &GateVerdict) -> String {
        let verdict = facts([
            ("gate", Some(format!("{} to {}", if reply.passed { "open" } else { "closed" }, reply.to))),
            ("uri", reply.uri.as_ref().map(ToString::to_string)),
            ("projection", reply.projection_id.zip(reply.projection_generation).map(|(id, n)| projection(id, n))),
        ]);
        let unfinished = table(["UNFINISHED"], reply.unfinished.iter().map(|need| [need.clone()]), "");
        blocks([verdict, findings(&reply.findings, ""), unfinished])
    }

    fn default_format(&self) -> Format {
        Format::Json
    }

    fn failure(reply: &GateVerdict) -> Option<Vec<Error>> {
        reply.refusal().map(|error| vec![error])
    }
}

fn transition() -> impl TypedValueParser<Value = Transition> {
    PossibleValuesParser::new(["INTEGRATED", "VERIFIED"])
        .map(|stage| if stage.eq_ignore_ascii_case("VERIFIED") { Transition::Verified } else { Transition::Integrated })
}
