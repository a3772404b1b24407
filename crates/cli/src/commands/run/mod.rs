//! `run`. It runs the agents and the commands in the settings, so no tool has it.

mod lines;
mod live;
mod page;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use clap::{ArgGroup, Args, value_parser};
use project_state_base::{Error, Result, canonical};
use project_state_coordination::Purpose;
use project_state_coordination::landing::Terms;
use project_state_coordination::model::Cost;
use project_state_coordination::running::schedule::Limits;
use project_state_coordination::running::{self, Client, News, Rehearsal, Request, Run, Summary};
use project_state_coordination::service::claiming::Unit;
use schemars::JsonSchema;
use serde::Serialize;

use self::page::Keeper;
use super::flags::{FilterArgs, ProofArgs, seconds};
use super::report::Destination;
use crate::command::Command;
use crate::console::Console;
use crate::context::{Context, FrontEnd};
use crate::format::Format;
use crate::text::printable;
use crate::text::work_order::work_order;

/// Work the plan off with several agents; only tested work reaches the trunk
#[derive(Debug, Args)]
#[command(group = ArgGroup::new("agent").args(["client", "command", "clean"]).required(true).multiple(true))]
#[command(after_help = "Example: project-state run --agents 4 --client claude")]
pub(crate) struct WorkOff {
    /// How many agents work at once
    #[arg(long, value_name = "N", default_value = "2", value_parser = value_parser!(u16).range(1..=256))]
    agents: u16,
    /// The client that works on each task
    #[arg(long, value_name = "NAME", value_parser = Client::PRESETS)]
    client: Option<String>,
    /// More flags for the client, or without one, the agent's command; it gets the work order on standard input
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
    /// Show the order of the work and the commands, and start nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    filter: FilterArgs,
    /// Every feature and change, not only the current one
    #[arg(long, conflicts_with = "under")]
    all: bool,
    /// group for a whole phase or story where its boxes are too small, or item
    #[arg(long, default_value = "group")]
    unit: Unit,
    #[command(flatten)]
    proof: ProofArgs,
    /// Stop an attempt after this long
    #[arg(long, value_name = "SECONDS", default_value = "3600", value_parser = seconds)]
    timeout: Duration,
    /// Stop an agent that has printed nothing for this long
    #[arg(long, value_name = "SECONDS", default_value = "1800", value_parser = seconds)]
    silence: Duration,
    /// Stop the test after this long
    #[arg(long, value_name = "SECONDS", default_value = "3600", value_parser = seconds)]
    test_timeout: Duration,
    /// Start nothing new once so many tasks have failed in a row
    #[arg(long, value_name = "N", default_value = "5", value_parser = value_parser!(u32).range(1..))]
    max_failures: u32,
    /// Start no more than so many tasks
    #[arg(long, value_name = "N")]
    max_tasks: Option<usize>,
    /// Start nothing new once the client has reported so much
    #[arg(long, value_name = "DOLLARS", value_parser = dollars)]
    max_cost: Option<Cost>,
    /// Keep the report current in this file, instead of .project-state/report.html
    #[arg(long, value_name = "FILE", value_parser = file)]
    report: Option<PathBuf>,
    /// Remove the worktrees of `run` and `land`, and start nothing
    #[arg(long, conflicts_with_all = ["client", "command", "dry_run"])]
    clean: bool,
}

/// The last line of a run. Each line before it is one of its `news`.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Ending {
    /// The run is over.
    Finished(Box<Summary>),
    /// With `--dry-run`.
    DryRun(Rehearsal),
    /// With `--clean`.
    Cleaned {
        /// The worktrees that were removed.
        removed: Vec<PathBuf>,
    },
}

fn dollars(text: &str) -> Result<Cost, &'static str> {
    let dollars =
        text.trim_start_matches('$').parse::<f64>().ok().filter(|dollars| dollars.is_finite() && *dollars > 0.0);
    dollars.map(Cost::from).ok_or("expected an amount above 0")
}

fn file(text: &str) -> Result<PathBuf, &'static str> {
    if matches!(text, "" | "-") { Err("expected the name of a file") } else { Ok(text.into()) }
}

impl WorkOff {
    fn request(&self, report: String) -> Request {
        let preset = self.client.as_deref().and_then(|name| Client::preset(name, self.command.clone()));
        Request {
            is_rehearsal: self.dry_run,
            agents: self.agents.into(),
            client: preset.unwrap_or_else(|| Client::Command(self.command.clone())),
            filter: Some(self.filter.filter()).filter(|filter| self.all || !filter.is_empty()),
            unit: self.unit,
            time_limit: self.timeout,
            silence_limit: self.silence,
            limits: Limits { failures: self.max_failures as usize, tasks: self.max_tasks, cost: self.max_cost },
            landing: Terms { proof: self.proof.proof(), time_limit: self.test_timeout },
            report,
            render: work_order,
        }
    }
}

impl Command for WorkOff {
    type Reply = Ending;

    fn run(&self, context: &Context<'_>, format: Format) -> Result<Ending> {
        let FrontEnd::CommandLine(console) = context.front_end else {
            return Err(Error::internal("a tool asked for a run"));
        };
        if self.clean {
            return context.as_caller(running::remove_worktrees).map(|removed| Ending::Cleaned { removed });
        }
        let destination = self.report.clone().map_or(Destination::Usual, Destination::Named);
        let request = self.request(destination.path(context.project).to_string_lossy().into());
        if self.dry_run {
            return context
                .coordinate(Purpose::Read, |here| running::rehearse(here, &Run::prepare(here, &request)?))
                .map(Ending::DryRun);
        }
        let run = context.coordinate(Purpose::Write, |here| Run::prepare(here, &request))?;
        context.give_up_the_terminal();
        let (to_show, news) = mpsc::channel();
        let (subscriber, keeper) = Keeper::start(context, destination, to_show);
        // On a thread of its own, so that a reader who has stopped reading holds no agent up.
        let showing = thread::spawn(move || show(&news, console, format));
        let summary = context.wait(context.pipeline.work_off(context.call, run, subscriber));
        let has_report = keeper.join().unwrap_or(false);
        let _ = showing.join();
        let mut summary = Box::new(summary?);
        summary.report.take_if(|_| !has_report);
        Ok(Ending::Finished(summary))
    }

    fn text(&self, reply: &Ending) -> String {
        match reply {
            Ending::Finished(summary) if live::is_possible() => live::summary(summary),
            Ending::Finished(summary) => lines::summary(summary),
            Ending::DryRun(rehearsal) => lines::rehearsal(rehearsal),
            Ending::Cleaned { removed } => format!("Removed {} worktree(s).", removed.len()),
        }
    }

    fn failure(reply: &Ending) -> Option<Vec<Error>> {
        let Ending::Finished(summary) = reply else { return None };
        (!summary.complete).then(|| summary.stopped.iter().cloned().collect())
    }
}

/// Shows the news until there is no more: live on a terminal, and otherwise as a line for each.
fn show(news: &Receiver<News>, console: Console, format: Format) {
    if format == Format::Text && live::is_possible() {
        return live::show(news);
    }
    for news in news {
        let line = match (&news, format) {
            (News::Said { .. } | News::NeedsYou { .. } | News::QueueDone, _) => None,
            (_, Format::Json) => canonical::to_string(&news).ok(),
            _ => lines::line(&news).map(|line| printable(&line)),
        };
        let _ = line.map(|line| console.print(line));
    }
}
