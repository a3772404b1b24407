//! The brief, as Markdown.

use project_state_base::Timestamp;
use project_state_coordination::model::ClaimStatus;
use project_state_coordination::{Brief, ClaimView, Divergence, DoneButOpen, Freshness, ProjectionBrief, RepoState};

use super::checkpoint::{self, SUMMARY, TASKS, claim, headline, live_task, task};
use super::markdown::{FENCE, Section, bullet, document, inline};
use super::work_order::summary_and_note;
use super::{Style, affixed, compact};

/// Lists that grow with the ledgers show this many.
const LISTED: usize = 10;

pub(super) const YOUR_WORK: &str = "Your work";
pub(super) const CLAIMS: &str = "Active work";
pub(super) const DIVERGENCE: &str = "Divergence signal";
pub(super) const REPO: &str = "Repo state";
pub(super) const BUILDABLE: &str = "Buildable now";
pub(super) const BLOCKING: &str = "Blocking";
pub(super) const WARNINGS: &str = "Warnings";

pub(super) fn brief(brief: &Brief, style: Style) -> String {
    let now = brief.now;
    let latest = match &brief.head {
        Some(head) => format!("Latest checkpoint: {}", headline(head, now)),
        None if brief.database.as_ref().is_some_and(|database| !database.reachable) => {
            "The database cannot be reached, so checkpoints, tasks and claims are unknown.".into()
        }
        None => "No checkpoint yet; make one with `project-state checkpoint create`.".into(),
    };
    let store = affixed(brief.database.as_ref().map(|it| &it.address), "; store: ", "");
    let mut header = vec![
        format!("# {}", inline(&brief.space.name)),
        bullet(&format!("Root: {}{store}", brief.space.project_root)),
        bullet(&latest),
    ];
    header.extend(brief.freshness.as_ref().map(verdict));

    let (open, done): (Vec<_>, Vec<_>) = brief.tasks.iter().partition(|view| view.task.is_open());
    let last_done = brief.last_finished_tasks.iter().filter_map(|id| done.iter().find(|view| view.task.id == *id));
    let tasks = vec![
        Section::new(TASKS, open.iter().copied().map(live_task)).shown_by("task list"),
        Section::list("Finished tasks", last_done.map(|view| task(&view.task)))
            .of(done.len(), "task list --status done"),
    ];
    let mut sections = vec![Section::new(YOUR_WORK, brief.your_work.iter().map(|it| own_claim(it, now)))];
    sections.extend(brief.freshness.as_ref().map(|since| new_checkpoints(since, now)));
    sections.extend(checkpoint::sections(brief.commit.as_ref(), tasks, style));
    let summary = sections.iter_mut().find(|section| section.title == SUMMARY);
    let author = brief.summary_author.as_ref().filter(|it| Some(*it) != brief.speaker.as_ref());
    if let Some((summary, author)) = summary.zip(author) {
        let byline = inline(&format!("By {author}:"));
        match summary.items.first_mut() {
            Some(first_line) if first_line == FENCE => summary.items.insert(0, byline),
            Some(first_line) => *first_line = format!("{byline} {first_line}"),
            None => {}
        }
    }
    sections.extend([
        Section::list("Active branches", brief.active_branches.iter().map(|head| headline(head, now)))
            .of(brief.active_branches_total, "branch list"),
        Section::list(CLAIMS, brief.active_claims.iter().map(|it| claim(it, now)))
            .of(brief.active_claims.len(), "claim list"),
        Section::list("Expired claims", brief.expired_claims.iter().map(|it| claim(it, now)))
            .of(brief.expired_claims_total, "standup"),
        Section::list("Done, but still open", brief.done_but_open.iter().map(done_but_open))
            .of(brief.done_but_open_total, "standup"),
        Section::new(DIVERGENCE, brief.divergence.iter().map(divergence)).of(brief.divergence_total, "current"),
        Section::list(REPO, brief.repo_state.iter().flat_map(repo)),
    ]);
    sections.extend(brief.projection.iter().flat_map(projection));
    sections.extend(brief.journey.as_ref().map(super::journey::section));
    sections.push(Section::list(WARNINGS, &brief.warnings));

    match style {
        Style::Compact => compact::fit(&header, sections),
        _ => document(header.join("\n"), &sections),
    }
}

fn own_claim(it: &ClaimView, now: Timestamp) -> String {
    let notes = summary_and_note(it.last_summary.as_deref(), &it.claim.progress, "  ");
    let order = match it.claim.status {
        ClaimStatus::Active if it.claim.subjects().is_empty() => None,
        ClaimStatus::Active => Some("  - Its work order: `project-state claim next --resume`".into()),
        _ => Some(format!("  - To go on with it: `project-state claim renew {}`", it.claim.id.short())),
    };
    Vec::from_iter([bullet(&claim(&it.claim, now))].into_iter().chain(notes).chain(order)).join("\n")
}

fn done_but_open(it: &DoneButOpen) -> String {
    let next_step = match it.closed_there {
        true => format!("merge {}", it.git_branch.as_deref().unwrap_or("their work")),
        false => format!("`project-state claim done {} --close`", it.claim_id.short()),
    };
    format!("{}{}, by {}; {next_step}", it.uri, affixed(it.title.as_ref(), ": ", ""), it.agent)
}

fn verdict(Freshness { since, new_checkpoints_total: total, changed, .. }: &Freshness) -> String {
    let since = &since[..since.len().min(7)];
    match changed {
        true => format!("- Freshness: changed since {since}, with {total} new checkpoint(s) on main"),
        false => format!("- Freshness: unchanged since {since}"),
    }
}

fn new_checkpoints(freshness: &Freshness, now: Timestamp) -> Section {
    Section::list("New checkpoints", freshness.new_checkpoints.iter().map(|new| headline(new, now)))
        .of(freshness.new_checkpoints_total as usize, "checkpoint list --branch main")
}

fn divergence(it: &Divergence) -> String {
    let side = |name: &str, decisions: &[String], total: usize| {
        let more =
            (total > decisions.len()).then(|| format!("- … and {} more only on {name}", total - decisions.len()));
        decisions.iter().map(|decision| bullet(&format!("Only on {name}: {decision}"))).chain(more).collect::<Vec<_>>()
    };
    let branch = inline(&it.branch_name);
    let lines = [
        vec![format!("### main ↔ {branch}")],
        vec![format!("In full: `project-state compare {} {}`", it.main_commit_id.short(), it.branch_commit_id.short())],
        side("main", &it.main_only_decisions, it.main_only_total),
        side(&branch, &it.branch_only_decisions, it.branch_only_total),
    ];
    lines.concat().join("\n")
}

fn repo(state: &RepoState) -> impl Iterator<Item = &str> {
    let unchanged = state.is_unchanged().then_some("HEAD is unchanged since the last checkpoint");
    unchanged.into_iter().chain(state.findings.iter().map(|finding| finding.message.as_str()))
}

fn projection(it: &ProjectionBrief) -> [Section; 3] {
    let offers = it.unfinished.iter().map(|offer| {
        let (holder, title) =
            (affixed(offer.claimed_by.as_ref(), ", claimed by ", ""), affixed(offer.row.title.as_ref(), ": ", ""));
        format!("{} ({}{holder}){title}", offer.row.uri, offer.row.status)
    });
    let changes = it.status_changes.iter().map(|change| {
        format!(
            "{}{}: {} → {}",
            change.uri,
            affixed(change.title.as_ref(), " (", ")"),
            change.from.as_deref().unwrap_or("new"),
            change.to.as_deref().unwrap_or("gone")
        )
    });
    [
        Section::list(BUILDABLE, offers).of(it.unfinished_total, "query next_buildable"),
        Section::list(BLOCKING, it.blocking.iter().take(LISTED)).of(it.blocking.len(), "state --json"),
        Section::list("Status changes since the last checkpoint", changes.take(LISTED))
            .of(it.status_changes.len(), "state --json"),
    ]
}
