//! A run in plain text: a line for each event, the last screen, and the dry run.

use project_state_coordination::model::{AgentRun, RunOutcome};
use project_state_coordination::running::{News, Portion, Rehearsal, Summary};
use project_state_coordination::service::idleness::Obstacle;

use crate::commands::land::settled;
use crate::text::markdown::{Section, bullet, document, inline};
use crate::text::{affixed, printable};

/// The last screen lists so many of the tasks that have landed.
const LISTED: usize = 20;

/// None for what only a live view shows. It may have control characters.
pub(super) fn line(news: &News) -> Option<String> {
    let titled = |task: &String, title: &Option<String>| format!("{task}{}", affixed(title.as_ref(), ": ", ""));
    Some(match news {
        News::Begun { trunk, scope, agents, report } => {
            format!(
                "Working off {} with {} agent(s), onto {trunk}; report: {report}",
                scope.as_deref().unwrap_or("the plan"),
                agents.len()
            )
        }
        News::Started { agent, task, title, attempt, .. } => {
            format!(
                "{agent} starts {}{}",
                titled(task, title),
                affixed((*attempt > 1).then_some(attempt), " (attempt ", ")")
            )
        }
        News::Ended { agent, task, run, .. } => format!("{agent} {}", ended(task, run)),
        News::Testing { tasks: 0, log } => format!("Testing the trunk alone; log: {}", log.display()),
        News::Testing { tasks, log } => format!("Testing {tasks} task(s); log: {}", log.display()),
        News::Settled(task) => settled(task),
        News::Waiting { cause } => format!("Waiting: {cause}"),
        News::Paused { until } => format!("A rate limit keeps agents from starting until {until}"),
        News::Stopping { cause } => format!("Starting nothing new: {cause}"),
        News::Warning { code, message } => format!("warning[{code}]: {message}"),
        News::Progress { .. } | News::Said { .. } | News::NeedsYou { .. } | News::QueueDone => return None,
    })
}

fn ended(task: &str, run: &AgentRun) -> String {
    let (detail, log) = (run.detail.as_deref().unwrap_or_default(), &run.log);
    match run.outcome {
        RunOutcome::Done => format!(
            "is done with {task}, in {}{}",
            duration(run.milliseconds as f64 / 1000.0),
            affixed(run.cost_usd, " for ", "")
        ),
        RunOutcome::Asked => format!("asks about {task}: {detail}"),
        RunOutcome::Blocked => format!("sets {task} aside: {detail}"),
        RunOutcome::Failed => format!("failed on {task}: {detail}; log: {log}"),
        RunOutcome::Interrupted => format!("left {task}: {detail}; log: {log}"),
    }
}

pub(super) fn duration(seconds: f64) -> String {
    match seconds as u64 {
        0..60 => format!("{seconds:.1} s"),
        whole @ 60..3600 => format!("{} min {} s", whole / 60, whole % 60),
        whole => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}

pub(super) fn summary(summary: &Summary) -> String {
    let Summary { trunk, landed, attempts, tests, needs_you, .. } = summary;
    let counts: Vec<String> =
        summary.counts.iter().map(|(state, count)| format!("{count} {}", state.words(Some(trunk)))).collect();
    let opening = format!(
        "{} task(s) landed on {trunk} in {}, from {attempts} attempt(s) and {tests} run(s) of the test{}.\n{}: {}.{}{}",
        landed.len(),
        duration(summary.seconds),
        affixed(summary.cost_usd, ", for ", ""),
        summary.scope.as_deref().unwrap_or("The plan"),
        if counts.is_empty() { "no work".into() } else { counts.join(", ") },
        affixed(open_elsewhere(summary.open_elsewhere), " ", "."),
        affixed(summary.report.as_deref().map(printable), "\nReport: ", ""),
    );
    let needs = needs_you.iter().map(|need| {
        let what = format!("{}{}; {}", need.task, affixed(need.title.as_ref(), ": ", ""), need.text);
        format!("{}\n  {}", bullet(&what), inline(&format!("`{}`", need.command)))
    });
    let in_the_way = summary.in_the_way.iter().filter(|other| needs_you.iter().all(|need| need.task != other.task));
    let sections = [
        Section::list("Landed", landed.iter().take(LISTED).map(settled)).of(landed.len(), "standup"),
        Section::new("Needs you", needs).of(summary.needs_you_total, "standup"),
        Section::list("In the way", in_the_way.map(obstacle)),
    ];
    document(opening.lines().map(inline).collect::<Vec<_>>().join("\n"), &sections)
}

pub(super) fn open_elsewhere(count: usize) -> Option<String> {
    (count > 0).then(|| format!("{count} task(s) are open in other parts of the plan, which --all includes"))
}

fn obstacle(obstacle: &Obstacle) -> String {
    format!("{}{}; {}", obstacle.task, affixed(obstacle.title.as_ref(), ": ", ""), obstacle.detail)
}

pub(super) fn rehearsal(rehearsal: &Rehearsal) -> String {
    let Rehearsal { trunk, rounds, most_agents, stalled, .. } = rehearsal;
    let work = match rounds.iter().map(Vec::len).sum::<usize>() {
        0 => "no work for an agent".into(),
        orders => format!(
            "{orders} work order(s) in {} round(s), onto {trunk}. Up to {most_agents} agent(s) can be busy",
            rounds.len()
        ),
    };
    let opening = format!(
        "{}: {work}.{}{}",
        rehearsal.scope.as_deref().unwrap_or("The plan"),
        affixed((*stalled > 0).then_some(stalled), " ", " task(s) would wait for a person."),
        affixed(open_elsewhere(rehearsal.open_elsewhere), " ", "."),
    );
    let portion = |round: usize, Portion { task, title, items }: &Portion| {
        format!(
            "Round {round}: {task}{}{}",
            affixed(title.as_ref(), ": ", ""),
            affixed((*items > 1).then_some(items), " (", " boxes)")
        )
    };
    let order =
        rounds.iter().zip(1..).flat_map(|(portions, round)| portions.iter().map(move |one| portion(round, one)));
    let sections = [
        Section::list("Order", order),
        Section::list("Left for a person", rehearsal.left.iter().map(obstacle)),
        Section::list("Commands", rehearsal.commands.iter().map(|(name, command)| format!("{name}: {command}"))),
    ];
    document(inline(&opening), &sections)
}
