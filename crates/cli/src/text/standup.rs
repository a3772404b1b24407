//! The stand-up and what `recall` found, as Markdown.

use project_state_base::Timestamp;
use project_state_base::text::first_few;
use project_state_coordination::model::{Attempt, Claim};
use project_state_coordination::{ActiveWork, FinishedWork, Hit, Recalled, Standup, WorktreeState};
use project_state_projector::model::Uri;

use super::markdown::{Section, age, bullet, clipped, document};
use super::work_order::git_location;
use super::{affixed, blocks, on_one_line};

/// The most rows of each section.
const LISTED: usize = 15;
const LONGEST_TEXT: usize = 240;

pub(super) fn standup(it: &Standup) -> String {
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

fn with_details(first: &str, details: impl IntoIterator<Item = String>) -> String {
    details.into_iter().fold(bullet(first), |text, detail| format!("{text}\n  {}", bullet(&detail)))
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

pub(super) fn recalled(it: &Recalled, now: Timestamp) -> String {
    let hit = |hit: &Hit| {
        let facts = format!(
            "{}{}{}{}{}{}{}",
            hit.source,
            affixed(hit.path.as_ref().or(hit.id.as_ref()), " ", ""),
            affixed(hit.status.as_ref(), " (", ")"),
            affixed(hit.author.as_ref(), " by ", ""),
            affixed(hit.time.map(|time| age(time, now)), ", ", ""),
            affixed((!hit.about.is_empty()).then(|| first_few(&hit.about)), ", about ", ""),
            if hit.stands { "" } else { "; no longer stands" },
        );
        with_details(&on_one_line(&hit.text), [facts])
    };
    let cut = match (it.total, it.is_complete) {
        (0, true) => "Nothing was found.".into(),
        (total, true) if total == it.hits.len() => String::new(),
        (total, is_complete) => {
            let at_least = if is_complete { "" } else { "at least " };
            format!("{} of {at_least}{total} shown; add words, or raise --limit.", it.hits.len())
        }
    };
    blocks([Vec::from_iter(it.hits.iter().map(hit)).join("\n"), cut])
}
