//! `doctor`

use clap::Args;
use project_state_base::{Checkup, Error, Result};
use project_state_coordination::landing;
use project_state_coordination::service::upkeep;
use project_state_ledgers::LedgerSurvey;
use project_state_workspace::health;
use schemars::JsonSchema;
use serde::Serialize;

use super::verify::audit;
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::printable;

/// A check lists this many of its problems, and of its notes.
const LISTED: usize = 10;

/// What `doctor` found.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Diagnosis {
    /// Whether no check has a problem.
    ok: bool,
    /// Each thing that was looked at.
    checks: Vec<Check>,
    /// Each kind of ledger that was looked for.
    ledgers: Vec<LedgerSurvey>,
}

/// One thing that was looked at.
#[derive(Debug, Serialize, JsonSchema)]
struct Check {
    /// `key`, `locks`, `store`, `ledgers`, `paths`, `journey`, `landing` or `agents`.
    name: &'static str,
    /// What was found there.
    #[serde(flatten)]
    found: Checkup,
}

/// Say what is wrong, and how to fix it
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state doctor")]
pub(crate) struct Doctor {}

impl Command for Doctor {
    type Reply = Diagnosis;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Diagnosis> {
        let project = context.project;
        let mut store = audit(context).map_or_else(|error| vec![error], |audit| audit.problems);
        store.extend(context.as_caller(|caller| Ok(upkeep::examine(caller)))?.problems);
        let journey = context.journey(|journey| Ok(journey.problems()))?;
        let (view, surveys) = (context.view(), project.ledger_files().survey());
        let mut ledgers = health::ledgers(project, &view, &surveys)?;
        ledgers.problems.retain(|problem| !store.contains(problem));
        let paths = view.ok().flatten().map(|view| health::paths(project, &view)).transpose()?;
        let checks = [
            ("key", Checkup::of_problems(project.runs.permission_problems())),
            ("locks", health::locks(project)),
            ("ledgers", ledgers),
            ("store", Checkup::of_problems(store)),
            ("paths", paths.unwrap_or_default()),
            ("journey", Checkup::of_problems(journey)),
            ("landing", context.as_caller(|caller| Ok(landing::examine(caller)))?),
            ("agents", project_state_setup::examine(&project.root)),
        ];
        // Whatever the checks have warned of on their way is in the diagnosis.
        context.call.notices.take();
        let ok = checks.iter().all(|(_, found)| found.problems.is_empty());
        Ok(Diagnosis { ok, checks: checks.map(|(name, found)| Check { name, found }).into(), ledgers: surveys })
    }

    fn text(&self, reply: &Diagnosis) -> String {
        let mut lines = Vec::new();
        for check in &reply.checks {
            let verdict = if check.found.problems.is_empty() { "ok" } else { "FAILED" };
            lines.push(format!("{:8} {verdict}", check.name));
            if check.name == "ledgers" {
                lines.extend(ledger_lines(reply).iter().map(|line| format!("  {}", printable(line))));
            }
            for (label, found) in [("problem", &check.found.problems), ("note", &check.found.notes)] {
                let lines_of = |it: &Error| {
                    format!("  {label}: {}\n    next: {}", printable(&it.to_string()), printable(&it.next_step))
                };
                lines.extend(found.iter().take(LISTED).map(lines_of));
                lines.extend(
                    (found.len() > LISTED).then(|| format!("  … of a total of {}; --json has them all", found.len())),
                );
            }
        }
        lines.join("\n")
    }

    fn failure(reply: &Diagnosis) -> Option<Vec<Error>> {
        (!reply.ok).then(Vec::new)
    }
}

/// The ledgers that are read, and where the others were looked for.
fn ledger_lines(diagnosis: &Diagnosis) -> Vec<String> {
    let (read, absent): (Vec<_>, Vec<_>) =
        diagnosis.ledgers.iter().filter(|it| it.is_read).partition(|it| it.files > 0);
    let read = read.iter().map(|it| format!("read: {}, {} file(s)", it.name, it.files));
    let usual_paths = Vec::from_iter(absent.iter().filter_map(|it| it.looked_for.first().map(String::as_str)));
    read.chain((!absent.is_empty()).then(|| format!("looked for and not found: {}", usual_paths.join(", ")))).collect()
}
