//! `standup`

use clap::Args;
use project_state_base::text::first_few;
use project_state_base::{Result, Timestamp};
use project_state_coordination::Purpose;
use project_state_coordination::model::{Attempt, Claim, Landing, Since};
use project_state_coordination::service::idleness::{Idle, Reason};
use project_state_coordination::service::needs_you::Need;
use project_state_coordination::service::standup::{ActiveWork, FinishedWork, Standup, standup};
use project_state_coordination::service::worktrees::WorktreeState;
use project_state_projector::model::Uri;

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::obstacle;
use crate::text::markdown::{Section, age, bullet, clipped, document, inline, with_details};
use crate::text::work_order::{FOR_REVERTED_WORK, git_location, other_notes};
use crate::text::{affixed, on_one_line};

/// The most rows of each section.
const LISTED: usize = 15;
const LONGEST_TEXT: usize = 240;
const IDLE: &str = "Why agents are idle";

/// What needs you, why agents are idle, who is on what, and what has landed
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state standup --since yesterday")]
pub(crate) struct ShowStandup {
    /// A span such as 24h or 7d, today, yesterday, or a date; days start in UTC
    #[arg(long, value_name = "WHEN", default_value = "24h")]
    since: Since,
}

impl Command for ShowStandup {
    type Reply = Standup;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Standup> {
        context.coordinate(Purpose::Read, |here| standup(here, self.since))
    }

    fn text(&self, reply: &Standup) -> String {
        page(reply)
    }
}

fn page(it: &Standup) -> String {
    let now = it.now;
    let overlaps = it.overlaps.iter().map(|overlap| {
        let [first, second] = &overlap.agents;
        bullet(&format!(
            "{first} and {second} have both changed {} file(s): {}",
            overlap.files_total,
            first_few(&overlap.files)
        ))
    });
    let package_overlaps = it.package_overlaps.iter().map(|overlap| {
        let ([first, second], packages) = (&overlap.agents, Vec::from_iter(overlap.packages.iter().map(Uri::as_str)));
        bullet(&format!(
            "{first} and {second} both work in {} package(s): {}",
            overlap.packages_total,
            first_few(&packages)
        ))
    });
    let decisions = it.decisions.iter().map(|decision| {
        let author = affixed(decision.author.as_ref(), " by ", "");
        bullet(&format!(
            "{} ({}{author}, {}){}",
            clipped(&decision.text, LONGEST_TEXT),
            decision.change,
            age(decision.at, now),
            if decision.reverted { FOR_REVERTED_WORK } else { "" },
        ))
    });
    let section = |title, rows: Vec<String>, total| {
        Section::new(title, rows.into_iter().take(LISTED)).of(total, "standup --json")
    };
    let trunk = it.trunk.as_deref();
    let is_listed = |task: &String| it.idle.is_some() || it.needs_you.iter().any(|need| need.task == *task);
    let awaiting = it.waiting.iter().filter(|it| !is_listed(&it.task));
    let sections = [
        section("Needs you", it.needs_you.iter().map(need).collect(), it.needs_you_total),
        it.idle.as_ref().map_or(Section::new(IDLE, []), |why| idle(why, !it.unread_plans.is_empty())),
        Section::list(
            "Plans that are not read",
            it.unread_plans.iter().map(|plan| format!("{plan}; {}", plan.next_step())),
        ),
        Section::list("Sent back", it.sent_back.iter().map(obstacle)),
        Section::list("Waiting for other work", awaiting.map(obstacle)),
        section("Active", it.active.iter().map(|work| active(work, now)).collect(), it.active_total),
        section("Expired, and unfinished", it.expired.iter().map(|work| active(work, now)).collect(), it.expired_total),
        section(
            "Abandoned, and not taken since",
            it.abandoned.iter().map(|it| abandoned(it, now)).collect(),
            it.abandoned.len(),
        ),
        section("Overlaps", overlaps.collect(), it.overlaps_total),
        section("In the same packages", package_overlaps.collect(), it.package_overlaps_total),
        section("Finished", it.finished.iter().map(|work| finished(work, trunk, now)).collect(), it.finished_total),
        section("Decisions", decisions.collect(), it.decisions.len().max(it.decision_checkpoints_total)),
    ];
    let counts =
        Vec::from_iter(it.counts.iter().map(|(state, count)| format!("{count} {}", inline(&state.words(trunk)))));
    let heading = format!(
        "# Stand-up since {}\n{} active, {} expired, {} finished{}",
        it.since.to_the_second(),
        it.active_total,
        it.expired_total,
        it.finished_total,
        affixed(Some(counts.join(", ")).filter(|counts| !counts.is_empty()), "\nTasks: ", ""),
    );
    document(heading, &sections)
}

fn need(it: &Need) -> String {
    let task = format!("{}{}", it.task, affixed(it.title.as_ref().map(|it| clipped(it, LONGEST_TEXT)), ": ", ""));
    let command = if it.command.contains('`') { it.command.clone() } else { format!("`{}`", it.command) };
    with_details(&task, [on_one_line(&it.text), command])
}

fn idle(it: &Idle, has_unread_plans: bool) -> Section {
    let trunk = it.trunk.as_deref().unwrap_or("the trunk");
    let reason = match it.reason {
        _ if it.behind => format!("This checkout is behind {trunk}, which has work to take."),
        Reason::Wait => "No work is free until other work is finished or has landed.".into(),
        Reason::Person => "No work is free until a person acts.".into(),
        Reason::Finished if has_unread_plans => "The work in the plans that are read is finished.".into(),
        Reason::Finished => "All work is finished.".into(),
        Reason::NoPlan => "There is no plan with work in it.".into(),
    };
    let obstacles = it.in_the_way.iter().take(LISTED).map(|it| bullet(&obstacle(it)));
    Section::new(IDLE, [inline(&reason)].into_iter().chain(obstacles)).of(1 + it.in_the_way_total, "standup --json")
}

fn who_and_what(claim: &Claim) -> String {
    let title = clipped(claim.title.as_ref().unwrap_or(&claim.scope), LONGEST_TEXT);
    let subjects = claim.subjects().into_iter().chain([format!("claim {}", claim.id.short())]);
    format!("{}: {title} ({})", claim.agent, Vec::from_iter(subjects).join(", "))
}

fn note_of(claim: &Claim) -> impl Iterator<Item = String> {
    let own = claim.progress.last_note.as_ref().map(|note| format!("Note: {note}"));
    own.into_iter().chain(other_notes(&claim.progress)).map(|note| clipped(&note, LONGEST_TEXT))
}

fn active(it: &ActiveWork, now: Timestamp) -> String {
    let worktree = match it.worktree_state {
        WorktreeState::Gone => " (gone)".into(),
        WorktreeState::OtherMachine => {
            format!(" (on another machine{})", affixed(it.claim.progress.machine.as_ref(), ", ", ""))
        }
        _ => String::new(),
    };
    let facts = format!(
        "{}{worktree}{}{}{}; last active {}{}",
        it.worktree,
        affixed(it.claim.progress.git_branch.as_ref(), " on git branch ", ""),
        affixed(it.commits, ", ", " commit(s) since the claim"),
        if it.dirty == Some(true) { ", uncommitted changes" } else { "" },
        age(it.last_activity, now),
        if it.closed { "; already closed here" } else { "" },
    );
    let failed = it
        .claim
        .progress
        .failed_check
        .as_ref()
        .map(|check| format!("Its last test: `{}` {}", clipped(&check.command, LONGEST_TEXT), check.cause));
    with_details(&who_and_what(&it.claim), [facts].into_iter().chain(failed).chain(note_of(&it.claim)))
}

fn abandoned(it: &Attempt, now: Timestamp) -> String {
    let facts = format!("{}{}", age(it.ended_at, now), git_location(&it.claim.progress, &it.evidence));
    with_details(&who_and_what(&it.claim), [facts].into_iter().chain(note_of(&it.claim)))
}

fn finished(it: &FinishedWork, trunk: Option<&str>, now: Timestamp) -> String {
    let (claim, evidence) = (&it.attempt.claim, &it.attempt.evidence);
    let checked = match (&it.landing, &evidence.checked) {
        (Some(Landing::Landed { tested_with: Some(command), .. }), _) => {
            format!("landed after {} passed", clipped(command, LONGEST_TEXT))
        }
        (_, Some(command)) => format!("checked with {}", clipped(command, LONGEST_TEXT)),
        (_, None) => "not checked".into(),
    };
    let merged = match (it.merged, trunk) {
        (_, Some(trunk)) if it.reverted => format!("reverted on {trunk}"),
        (Some(true), Some(trunk)) => format!("merged into {trunk}"),
        (Some(false), Some(trunk)) => format!("not merged into {trunk}"),
        _ if evidence.changed_files.as_ref().is_some_and(Vec::is_empty) => "no file changed".into(),
        _ => "merge unknown".into(),
    };
    let closed = match it.state {
        _ if it.closed => "closed",
        None => "not in the plan here",
        Some(_) => "still open here",
    };
    let by = affixed(claim.progress.ended_by.as_ref().filter(|by| **by != claim.agent), ", ended by ", "");
    // What the trunk and the plan have of work that was sent back is a later attempt's.
    let is_sent_back = matches!(it.landing, Some(Landing::SentBack(_)));
    let fate = if is_sent_back { "sent back".into() } else { format!("{checked}; {merged}; {closed}") };
    let facts = format!("{}{}{by}; {fate}", age(it.attempt.ended_at, now), git_location(&claim.progress, evidence));
    with_details(&who_and_what(claim), [facts].into_iter().chain(note_of(claim)))
}
