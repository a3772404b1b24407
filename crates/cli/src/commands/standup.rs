//! `standup`

use clap::Args;
use project_state_base::text::first_few;
use project_state_base::{Result, Timestamp};
use project_state_coordination::Purpose;
use project_state_coordination::model::{Attempt, Claim, Since};
use project_state_coordination::service::standup::{ActiveWork, FinishedWork, Standup, standup};
use project_state_coordination::service::worktrees::WorktreeState;
use project_state_projector::model::Uri;

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::affixed;
use crate::text::markdown::{Section, age, bullet, clipped, document, with_details};
use crate::text::work_order::git_location;

/// The most rows of each section.
const LISTED: usize = 15;
const LONGEST_TEXT: usize = 240;

/// Who is on what, what was finished, whether it was tested and merged, and what was decided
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
            "{} ({}{author}, {})",
            clipped(&decision.text, LONGEST_TEXT),
            decision.change,
            age(decision.at, now)
        ))
    });
    let section = |title, rows: Vec<String>, total| {
        Section::new(title, rows.into_iter().take(LISTED)).of(total, "standup --json")
    };
    let sections = [
        section("Active", it.active.iter().map(|work| active(work, now)).collect(), it.active_total),
        section("Expired, and unfinished", it.expired.iter().map(|work| active(work, now)).collect(), it.expired_total),
        section(
            "Abandoned, and not taken since",
            it.abandoned.iter().map(|it| abandoned(it, now)).collect(),
            it.abandoned.len(),
        ),
        section("Overlaps", overlaps.collect(), it.overlaps_total),
        section("In the same packages", package_overlaps.collect(), it.package_overlaps_total),
        section("Finished", it.finished.iter().map(|work| finished(work, now)).collect(), it.finished_total),
        section("Decisions", decisions.collect(), it.decisions.len().max(it.decision_checkpoints_total)),
    ];
    let heading = format!(
        "# Stand-up since {}\n{} active, {} expired, {} finished",
        it.since.to_the_second(),
        it.active_total,
        it.expired_total,
        it.finished_total
    );
    document(heading, &sections)
}

fn who_and_what(claim: &Claim) -> String {
    let title = clipped(claim.title.as_ref().unwrap_or(&claim.scope), LONGEST_TEXT);
    let subjects = claim.subjects().into_iter().chain([format!("claim {}", claim.id.short())]);
    format!("{}: {title} ({})", claim.agent, Vec::from_iter(subjects).join(", "))
}

fn note_of(claim: &Claim) -> Option<String> {
    claim.progress.last_note.as_ref().map(|note| format!("Note: {}", clipped(note, LONGEST_TEXT)))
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
    with_details(&who_and_what(&it.claim), [facts].into_iter().chain(note_of(&it.claim)))
}

fn abandoned(it: &Attempt, now: Timestamp) -> String {
    let facts = format!("{}{}", age(it.ended_at, now), git_location(&it.claim.progress, &it.evidence));
    with_details(&who_and_what(&it.claim), [facts].into_iter().chain(note_of(&it.claim)))
}

fn finished(it: &FinishedWork, now: Timestamp) -> String {
    let (claim, evidence) = (&it.attempt.claim, &it.attempt.evidence);
    let checked = evidence
        .checked
        .as_ref()
        .map_or("not checked".into(), |command| format!("checked with {}", clipped(command, LONGEST_TEXT)));
    let merged = match it.merged {
        Some(true) => "merged",
        Some(false) => "not merged",
        None => "merge unknown",
    };
    let closed = if it.closed { "closed" } else { "still open here" };
    let by = affixed(claim.progress.ended_by.as_ref().filter(|by| **by != claim.agent), ", ended by ", "");
    let facts = format!(
        "{}{}{by}; {checked}; {merged}; {closed}",
        age(it.attempt.ended_at, now),
        git_location(&claim.progress, evidence)
    );
    with_details(&who_and_what(claim), [facts].into_iter().chain(note_of(claim)))
}
