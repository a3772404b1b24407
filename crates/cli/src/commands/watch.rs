//! `watch`

use std::ops::ControlFlow;

use clap::Args;
use project_state_actors::Cycle;
use project_state_base::{Result, canonical};

use crate::command::{Program, Table};
use crate::format::Format;
use crate::launch::Launch;
use crate::text;
use crate::text::pipeline::reconciled;

/// Reconcile and promote after each burst of ledger writes, until interrupted
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state watch >> cycles.jsonl")]
pub(crate) struct Watch {}

impl Program for Watch {
    const FORMATS: &[Format] = Format::USUAL;
    const IS_SERVER: bool = true;

    fn run(&self, launch: &Launch, asked: Option<Format>, _: Table) -> Result<()> {
        let (pipeline, console, format) = (launch.open()?, launch.console, asked.unwrap_or(Format::Json));
        let mut printed = Ok(true);
        launch.runtime.block_on(pipeline.watch(|cycle, notices| {
            console.warn(notices);
            let shown = if format == Format::Json { canonical::to_string(&cycle) } else { Ok(describe(&cycle)) };
            printed = shown.and_then(|shown| console.print_as(format, shown));
            if printed == Ok(true) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        }))?;
        printed.map(drop)
    }
}

fn describe(Cycle { cycle, reconciled: done, error }: &Cycle) -> String {
    let outcome = done.as_ref().map(reconciled).or(error.as_ref().map(text::error));
    format!("Cycle {cycle}\n{}\n", outcome.unwrap_or_default())
}
