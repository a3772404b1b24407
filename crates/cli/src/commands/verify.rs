//! `verify`

use clap::Args;
use project_state_base::{Error, Result};
use project_state_coordination::Purpose;
use project_state_coordination::service::upkeep;
use project_state_promoter::Audit;

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::facts;
use crate::text::pipeline::projection;

/// Check latest.json, the kept runs and the journals' hash chains
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state verify --format text")]
pub(crate) struct Verify {}

impl Command for Verify {
    type Reply = Audit;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Audit> {
        audit(context)
    }

    fn text(&self, reply: &Audit) -> String {
        facts([
            ("latest.json", Some(reply.latest.to_string())),
            ("projection", reply.projection_id.zip(reply.projection_generation).map(|(id, n)| projection(id, n))),
            ("runs checked", Some(reply.runs_checked.to_string())),
            ("events checked", Some(reply.events_checked.to_string())),
            ("coordination events", Some(reply.coordination_events_checked.to_string())),
            ("problems", Some(reply.problems.len().to_string())),
        ])
    }

    fn default_format(&self) -> Format {
        Format::Json
    }

    fn failure(reply: &Audit) -> Option<Vec<Error>> {
        (!reply.ok).then(|| reply.problems.clone())
    }
}

pub(super) fn audit(context: &Context<'_>) -> Result<Audit> {
    let mut audit = context.wait(context.pipeline.verify(context.call))?;
    match context.coordinate(Purpose::Upkeep, upkeep::verify) {
        Ok(events) => audit.coordination_events_checked = events,
        Err(problem) => audit.problems.push(problem),
    }
    Ok(Audit { ok: audit.problems.is_empty(), ..audit })
}
