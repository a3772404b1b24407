//! `log`

use clap::Args;
use project_state_base::{Result, RunId, Timestamp, canonical};
use project_state_events::{PipelineEvent, Promoted, RunProjected};
use project_state_promoter::LogFilter;
use project_state_storage::journal::Record;

use super::flags::hex_prefix;
use crate::command::{Program, Table};
use crate::format::Format;
use crate::launch::Launch;
use crate::text::pipeline::projection;
use crate::text::table;

/// Show the journal's events
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state log --type Promoted --limit 10")]
pub(crate) struct Log {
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
}

impl Program for Log {
    const FORMATS: &[Format] = Format::USUAL;

    fn run(&self, launch: &Launch, asked: Option<Format>, _: Table) -> Result<()> {
        let (console, filter) = (launch.console, self.filter());
        let log = launch.run(&launch.open()?, |context| context.wait(context.pipeline.log(filter)))?;
        if asked != Some(Format::Json) {
            console.print(events(&log.records))?;
        } else if !log.records.is_empty() {
            console.print(log.records.iter().map(canonical::to_string).collect::<Result<Vec<_>>>()?.join("\n"))?;
        }
        if log.records.len() < log.total {
            console.remark(&format!("the newest {} of a total of {} events", log.records.len(), log.total));
        }
        Ok(())
    }
}

impl Log {
    fn filter(&self) -> LogFilter {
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

fn events(records: &[Record]) -> String {
    let row = |record: &Record| {
        let entry = &record.entry;
        let detail = record.event().map_or_else(|| entry.payload.as_str().to_owned(), detail);
        let trace = entry.trace_id.chars().take(8).collect();
        [entry.seq.to_string(), entry.time.to_string(), trace, entry.actor.clone(), entry.kind.clone(), detail]
    };
    table(["SEQ", "TIME", "TRACE", "ACTOR", "TYPE", "DETAIL"], records.iter().map(row), "No events.")
}

fn detail(event: PipelineEvent) -> String {
    let flag = |is_set: bool, word: &str| is_set.then(|| word.to_owned());
    let claim = |claim| format!("claim {claim}");
    let run = |run| format!("run {run}");
    let parts = match event {
        PipelineEvent::ReconcileRequested(asked) => {
            vec![flag(asked.force, "force"), flag(asked.promote, "promote"), asked.claim_uuid.map(claim)]
        }
        PipelineEvent::LedgersRead(read) => vec![Some(format!("sources: {}", read.sources.len()))],
        PipelineEvent::RunProjected(RunProjected { run_id, projection_id, projection_generation, .. }) => {
            vec![Some(run(run_id)), Some(projection(projection_id, projection_generation))]
        }
        PipelineEvent::PromotionRequested(asked) => vec![Some(run(asked.run_id)), asked.claim_uuid.map(claim)],
        PipelineEvent::Promoted(Promoted { run_id, projection_id, projection_generation, adopted, .. }) => {
            vec![run_id.map(run), Some(projection(projection_id, projection_generation)), flag(adopted, "adopted")]
        }
        PipelineEvent::ReconcileFailed(failed) => {
            vec![Some(failed.code), failed.place.map(|place| place.to_string()), Some(failed.message)]
        }
        PipelineEvent::EvidenceKept(kept) => vec![Some(kept.path)],
        PipelineEvent::RunsPruned(pruned) => pruned.run_ids.into_iter().map(run).map(Some).collect(),
    };
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
