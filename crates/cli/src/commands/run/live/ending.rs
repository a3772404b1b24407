//! The last screen. What has landed is above it already, so it has only the figures and what is left.

use project_state_coordination::running::Summary;
use project_state_coordination::service::idleness::{Obstacle, TaskState};
use project_state_coordination::service::needs_you::Need;

use super::record::Entry;
use super::words::{FAINT, GOOD, HEED, clock, counted, label, plain};
use crate::commands::run::lines::open_elsewhere;
use crate::text::{affixed, printable};

pub(super) fn lines(summary: &Summary, columns: usize) -> Vec<String> {
    let needs = summary.needs_you.iter().map(|Need { task, title, text, command, .. }| {
        let mut entry = Entry::new(HEED.bold(), "needs you", label(task, title.as_deref()), vec![plain(text)]);
        entry.command = Some(printable(command));
        entry
    });
    let is_listed = |task: &str| summary.needs_you.iter().any(|need| need.task == task);
    let obstacles = summary.in_the_way.iter().filter(|obstacle| !is_listed(&obstacle.task));
    let obstacles = obstacles.map(|Obstacle { task, title, detail, .. }| {
        Entry::new(FAINT, "in the way", label(task, title.as_deref()), vec![plain(detail)])
    });
    let more = summary.needs_you_total.saturating_sub(summary.needs_you.len());
    let more = (more > 0)
        .then(|| Entry::new(HEED.bold(), "needs you", format!("{more} more; see `project-state standup`"), Vec::new()));
    let entries = [figures(summary)].into_iter().chain(needs).chain(more).chain(obstacles);
    [String::new()].into_iter().chain(entries.flat_map(|entry| entry.lines("", columns))).collect()
}

fn figures(summary: &Summary) -> Entry {
    let trunk = plain(&summary.trunk);
    let subject = format!(
        "{} landed on {trunk} in {}{}",
        counted(summary.landed.len(), "task"),
        clock(summary.seconds as i64),
        affixed(summary.cost_usd, ", for ", "")
    );
    let effort = format!("{}, {} of the test", counted(summary.attempts, "attempt"), counted(summary.tests, "run"));
    let left = summary.counts.iter().filter(|(state, _)| **state != TaskState::Finished);
    let left: Vec<String> = left.map(|(state, count)| format!("{count} {}", state.words(Some(&trunk)))).collect();
    let left = (!left.is_empty()).then(|| format!("left: {}", left.join(", ")));
    let report = summary.report.as_ref().map(|report| plain(&format!("report: {report}")));
    let (style, verb) = if summary.complete { (GOOD, "finished") } else { (HEED, "unfinished") };
    Entry::new(
        style.bold(),
        verb,
        subject,
        [effort].into_iter().chain(left).chain(open_elsewhere(summary.open_elsewhere)).chain(report).collect(),
    )
}
