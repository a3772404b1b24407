//! One function for each command: send the message, show the reply.

use std::ops::ControlFlow;

use project_state_actors::{Pipeline, Project};
use project_state_base::{Result, canonical};
use project_state_coordination::Response;
use project_state_projector::query::Body;
use serde::Serialize;

use crate::args::{Cli, Command, Format, LogArgs, QueryFormat, ReplyFormat};
use crate::console::{Console, Exit};
use crate::input::Source;
use crate::text::{self, Text};
use crate::worktrees::Worktrees;
use crate::{github, hooks, manual, mcp, pictures};

pub(crate) async fn run(cli: Cli, console: Console) -> Result<Exit> {
    match &cli.command {
        Command::Journey(args) if args.is_hook() => {
            return hooks::journey_hook(cli.project_root.as_deref(), console).await;
        }
        Command::Completions { shell } => return manual::completions(*shell, console),
        Command::Man { out } => return manual::pages(out.as_deref(), console),
        _ => {}
    }
    let (project, notices) = Project::open(cli.project_root.as_deref())?;
    console.warn(notices);
    let shows_progress = cli.shows_progress();
    let pipeline = Pipeline::start(project.with_store(cli.store.clone()));
    if shows_progress {
        console.progress.follow(pipeline.progress());
    }

    match cli.command {
        Command::Reconcile(args) => {
            let reconciled = console.receive(pipeline.reconcile(args.message()).await)?;
            show(console, &reconciled, args.output.format)
        }
        Command::Promote(args) => {
            let promotion = console.receive(pipeline.promote(args.message()).await)?;
            show(console, &promotion, args.output.format)
        }
        Command::Query(args) => {
            let answer = console.receive(pipeline.query(args.message()).await)?;
            let shown = match (&answer.body, args.format) {
                (Body::Affected(affected), QueryFormat::Github) => github::set_outputs(console, affected)?,
                (_, format) => show(console, &answer, Format::json_if(format == QueryFormat::Json))?,
            };
            answer.failure().map_or(Ok(shown), Err)
        }
        Command::Gate(args) => {
            let verdict = console.receive(args.ask(&pipeline).await)?;
            show(console, &verdict, args.output.format)?;
            verdict.refusal().map_or(Ok(Exit::Success), Err)
        }
        Command::Diff { from, to, output } => {
            show(console, &console.receive(pipeline.diff(from, to).await)?, output.format)
        }
        Command::Verify(output) => {
            let audit = console.receive(pipeline.verify().await)?;
            show(console, &audit, output.format)?;
            Ok(console.fail_each(&audit.problems))
        }
        Command::Coordination(command) => {
            let (request, format_asked) = command.message(&Source::Files)?;
            let response = console.receive(pipeline.coordinate(request).await)?;
            match (format_asked, response) {
                (_, Response::Export(lines)) => console.print(lines)?,
                (ReplyFormat::Json, response) => console.print(canonical::to_string(&response)?)?,
                (ReplyFormat::Text(style), response) => {
                    console.print_for_people(text::coordination(&response, style))?
                }
            };
            Ok(Exit::Success)
        }
        Command::Journey(args) => {
            let (request, format) = args.message(&Source::Files)?;
            let response = console.receive(pipeline.journey(request).await)?;
            show(console, &response, format)?;
            Ok(console.fail_each(&response.failures()))
        }
        Command::Init(args) => {
            let installation = console.receive(pipeline.init_for(args.message(), args.clients).await)?;
            show(console, &installation, Format::json_if(args.json))
        }
        Command::Doctor { json } => {
            // Whatever the checks warn of on their way is in the diagnosis.
            let diagnosis = pipeline.doctor().await.result?;
            show(console, &diagnosis, Format::json_if(json))?;
            Ok(if diagnosis.ok { Exit::Success } else { Exit::Refused })
        }
        Command::Mcp(args) => {
            mcp::serve(Worktrees::new(pipeline, cli.store, console), args.replies()?).await.map(|()| Exit::Success)
        }
        Command::SessionStart => hooks::session_start(Worktrees::new(pipeline, cli.store, console), console).await,
        Command::AfterEdit => hooks::after_edit(Worktrees::new(pipeline, cli.store, console), console).await,
        Command::Graph(args) => pictures::graph(&pipeline, console, &args).await,
        Command::Report { out } => pictures::report(&pipeline, console, &out).await,
        Command::Completions { .. } | Command::Man { .. } => Ok(Exit::Success),
        Command::Watch => watch(&pipeline, console).await,
        Command::Log(args) => log(&pipeline, console, &args).await,
    }
}

pub(crate) fn show(console: Console, reply: &(impl Serialize + Text), format: Format) -> Result<Exit> {
    match format {
        Format::Json => console.print(canonical::to_string(reply)?)?,
        Format::Text => console.print_for_people(reply.text())?,
    };
    Ok(Exit::Success)
}

async fn watch(pipeline: &Pipeline, console: Console) -> Result<Exit> {
    let mut printed = Ok(true);
    let watching = pipeline.watch(|cycle, notices| {
        console.warn(notices);
        printed = canonical::to_string(&cycle).and_then(|line| console.print(line));
        if printed == Ok(true) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    watching.await?;
    printed.map(|_| Exit::Success)
}

async fn log(pipeline: &Pipeline, console: Console, args: &LogArgs) -> Result<Exit> {
    let log = console.receive(pipeline.log(args.message()).await)?;
    if args.json {
        let lines = log.records.iter().map(canonical::to_string).collect::<Result<Vec<_>>>()?;
        if !lines.is_empty() {
            console.print(lines.join("\n"))?;
        }
    } else {
        console.print(text::events(&log.records))?;
    }
    if log.records.len() < log.total {
        console.remark(&format!("the newest {} of a total of {} events", log.records.len(), log.total));
    }
    Ok(Exit::Success)
}
