//! `land`. It runs the commands in the settings, so no tool has it.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use clap::Args;
use project_state_actors::Land;
use project_state_base::text::first_few;
use project_state_base::{Code, Error, Result, canonical};
use project_state_coordination::Purpose;
use project_state_coordination::landing::{self, Landed, Progress, Settled, Terms};
use project_state_coordination::model::Landing;

use super::flags::{ProofArgs, seconds};
use crate::command::Command;
use crate::context::{Context, FrontEnd};
use crate::format::Format;
use crate::text::markdown::{Section, document, inline};
use crate::text::{self, affixed, printable};

const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(1);

/// Test done work together with the trunk, and put it there
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state land --test 'cargo test'")]
pub(crate) struct LandWork {
    #[command(flatten)]
    proof: ProofArgs,
    /// Stop the test after this long
    #[arg(long, value_name = "SECONDS", default_value = "3600", value_parser = seconds)]
    timeout: Duration,
    /// First let this task's work go on, which is held for a person; may be repeated
    #[arg(long, value_name = "TASK")]
    approve: Vec<String>,
    /// Keep landing work as it is done, until interrupted
    #[arg(long)]
    watch: bool,
}

impl Command for LandWork {
    type Reply = Landed;

    fn run(&self, context: &Context<'_>, format: Format) -> Result<Landed> {
        for task in &self.approve {
            context.coordinate(Purpose::Write, |here| landing::approve(here, task))?;
        }
        let FrontEnd::CommandLine(console) = context.front_end else {
            return Err(Error::internal("a tool asked to land"));
        };
        context.give_up_the_terminal();
        let terms = Terms { proof: self.proof.proof(), time_limit: self.timeout };
        let report =
            Arc::new(move |progress| progress_line(progress).iter().for_each(|line| console.remark(&printable(line))));
        let land =
            || context.wait(context.pipeline.land(context.call, Land { terms: terms.clone(), report: report.clone() }));
        if !self.watch {
            return land();
        }
        let mut last = None;
        loop {
            // The same work on the same trunk would end the same way.
            let state = context.coordinate(Purpose::Read, landing::fingerprint).ok();
            if state.is_none() || state != last {
                match land() {
                    Ok(landed) if landed.tasks.is_empty() && landed.stopped.is_none() => {}
                    Ok(landed) => {
                        console.print_as(
                            format,
                            if format == Format::Json { canonical::to_string(&landed)? } else { self.text(&landed) },
                        )?;
                        landed.stopped.iter().for_each(|error| console.remark(&text::error(error)));
                    }
                    Err(error) if matches!(error.code, Code::CannotLand | Code::SettingInvalid) => return Err(error),
                    Err(error) => console.remark(&text::error(&error)),
                }
                console.warn(context.call.notices.take());
                last = state;
            }
            thread::sleep(LOOK_AGAIN_AFTER);
        }
    }

    fn text(&self, reply: &Landed) -> String {
        let rows = |title, is_wanted: fn(&Landing) -> bool| {
            Section::list(title, reply.tasks.iter().filter(|it| is_wanted(&it.landing)).map(settled))
        };
        let sections = [
            rows("Landed", |it| matches!(it, Landing::Landed { .. })),
            rows("Sent back", |it| matches!(it, Landing::SentBack(_))),
            rows("Needs you", |it| matches!(it, Landing::Held { .. })),
            Section::list("Waiting", reply.waiting.iter().map(|it| format!("{}: {}", it.task, it.cause))),
        ];
        let opening = format!(
            "{} task(s) landed on {}, in {} run(s) of the test.",
            sections[0].total,
            reply.trunk,
            reply.logs.len()
        );
        document(inline(&opening), &sections)
    }

    fn failure(reply: &Landed) -> Option<Vec<Error>> {
        (!reply.is_complete()).then(|| Vec::from_iter(reply.stopped.clone()))
    }
}

fn progress_line(progress: Progress) -> Option<String> {
    match progress {
        Progress::Queued => Some("Waiting for another `land` in this clone to finish".into()),
        Progress::Batch(_) => None,
        Progress::Testing(0, log) => Some(format!("Testing the trunk alone; log: {}", log.display())),
        Progress::Testing(tasks, log) => Some(format!("Testing {tasks} task(s); log: {}", log.display())),
        Progress::Settled(it) => Some(format!("  {}", settled(&it))),
    }
}

pub(super) fn settled(it: &Settled) -> String {
    let outcome = match &it.landing {
        Landing::Landed { commit, .. } => format!("landed as {}", commit.get(..7).unwrap_or(commit)),
        Landing::SentBack(why) if why.files.is_empty() => why.cause.clone(),
        Landing::SentBack(why) => format!("{}: {}", why.cause, first_few(&why.files)),
        Landing::Held { cause } => format!("{cause}; `project-state land --approve {}` lets it land", it.task),
        Landing::BuiltOn { other } => format!("waits for {other}"),
        Landing::Stalled { cause } => cause.clone(),
        Landing::Approved => "approved".into(),
    };
    format!("{}{}; {outcome}", it.task, affixed(it.title.as_ref(), ": ", ""))
}
