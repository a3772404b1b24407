//! `state`

use clap::Args;
use project_state_base::{Result, Timestamp};
use project_state_coordination::model::{Agent, ClaimStatus, IdPrefix};
use project_state_coordination::service::brief::{Brief, BriefOptions, Freshness, brief};
use project_state_coordination::service::idleness::TaskState;
use project_state_coordination::service::loose_ends::DoneButOpen;
use project_state_coordination::service::memory::StandingDecision;
use project_state_coordination::service::projection_brief::ProjectionBrief;
use project_state_coordination::service::work_order::ClaimView;
use project_state_coordination::{Divergence, Purpose, RepoState};
use project_state_journey::{Summary, some_of};

use super::journey;
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::{
    self, DECISIONS, OBJECTIVE, SUMMARY, Style, TASKS, claim, headline, live_task, obstacle, task,
};
use crate::text::markdown::{FENCE, Section, bullet, document, inline};
use crate::text::work_order::{FOR_REVERTED_WORK, summary_and_note};
use crate::text::{affixed, compact};

/// Lists that grow with the ledgers show this many.
const LISTED: usize = 10;

const YOUR_WORK: &str = "Your work";
const CLAIMS: &str = "Active work";
const DIVERGENCE: &str = "Divergence signal";
const REPO: &str = "Repo state";
const BUILDABLE: &str = "Buildable now";
const BLOCKING: &str = "Blocking";
const WARNINGS: &str = "Warnings";
const ESSENTIALS: [&str; 9] = [YOUR_WORK, OBJECTIVE, REPO, CLAIMS, TASKS, BUILDABLE, BLOCKING, DIVERGENCE, WARNINGS];

/// The brief: what was decided, what is open, who is on what, and whether the repo has moved
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state state --compact")]
pub(crate) struct State {
    /// Leave out other lines of reasoning, claims and the divergence signal
    #[arg(long)]
    main_only: bool,
    /// Stay under 10,000 characters, with the essentials first; JSON is never cut
    #[arg(long)]
    compact: bool,
    /// Cut each artifact at 800 characters
    #[arg(long)]
    preview: bool,
    /// Say first whether any checkpoint has come after this one
    #[arg(long, value_name = "CHECKPOINT")]
    since: Option<IdPrefix>,
    /// Whose work to open with [default: PROJECT_STATE_AGENT, or the one agent with live claims from this worktree]
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
}

impl Command for State {
    type Reply = Brief;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Brief> {
        let options = BriefOptions { main_only: self.main_only, since: self.since.clone(), agent: self.agent.clone() };
        context.coordinate(Purpose::ReadIfReachable, |here| brief(here, &options))
    }

    fn text(&self, reply: &Brief) -> String {
        let style = if self.preview { Style::Preview } else { Style::Whole };
        page(reply, if self.compact { Style::Compact } else { style })
    }
}

pub(super) fn page(brief: &Brief, style: Style) -> String {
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

    let (open, done): (Vec<_>, Vec<_>) = brief.tasks.iter().partition(|view| view.state != TaskState::Finished);
    let last_done = brief.last_finished_tasks.iter().filter_map(|id| done.iter().find(|view| view.task.id == *id));
    let tasks = vec![
        Section::new(TASKS, open.iter().copied().map(live_task)).shown_by("task list"),
        Section::list("Finished tasks", last_done.map(|view| task(&view.task)))
            .of(done.len(), "task list --status done"),
    ];
    let mut sections = vec![Section::new(YOUR_WORK, brief.your_work.iter().map(|it| own_claim(it, now)))];
    sections.extend(brief.freshness.as_ref().map(|since| new_checkpoints(since, now)));
    sections.extend(checkpoint::sections(brief.commit.as_ref(), tasks, style));
    for section in &mut sections {
        match section.title {
            SUMMARY => attribute_summary(section, brief),
            DECISIONS => *section = decisions(brief, style),
            _ => {}
        }
    }
    let behind = brief.trunk.as_ref().filter(|_| brief.behind_trunk).map(|it| format!("This checkout is behind {it}"));
    sections.extend([
        Section::list("Other lines of reasoning", brief.active_branches.iter().map(|head| headline(head, now)))
            .of(brief.active_branches_total, "branch list"),
        Section::list(CLAIMS, brief.active_claims.iter().map(|it| claim(it, now)))
            .of(brief.active_claims.len(), "claim list"),
        Section::list("Expired claims", brief.expired_claims.iter().map(|it| claim(it, now)))
            .of(brief.expired_claims_total, "standup"),
        Section::list("Done, but still open", brief.done_but_open.iter().map(|it| done_but_open(it, brief.lands_work)))
            .of(brief.done_but_open_total, "standup"),
        Section::list("Sent back", brief.sent_back.iter().map(obstacle)).shown_by("standup"),
        Section::list("Waiting", brief.waiting.iter().map(obstacle)).shown_by("standup"),
        Section::new(DIVERGENCE, brief.divergence.iter().map(divergence)).of(brief.divergence_total, "current"),
        Section::list(REPO, brief.repo_state.iter().flat_map(repo).chain(behind.as_deref())),
    ]);
    sections.extend(brief.projection.iter().flat_map(projection));
    sections.extend(brief.journey.as_ref().map(design_journey));
    sections.push(Section::list(WARNINGS, &brief.warnings));

    match style {
        Style::Compact => compact::fit(&header, sections, &ESSENTIALS),
        _ => document(header.join("\n"), &sections),
    }
}

/// Another agent's next step must not pass for the reader's, whose own is under "Your work".
fn attribute_summary(summary: &mut Section, brief: &Brief) {
    let Some(author) = brief.summary_author.as_ref().filter(|it| Some(*it) != brief.speaker.as_ref()) else { return };
    if let Some(head) = brief.head.as_ref().filter(|_| brief.is_summary_anothers) {
        let line =
            format!("1 summary by {author}, about their own task: `project-state checkpoint show {}`", head.id.short());
        *summary = Section::list(SUMMARY, [line]);
        return;
    }
    let byline = inline(&format!("By {author}:"));
    match summary.items.first_mut() {
        Some(first_line) if first_line == FENCE => summary.items.insert(0, byline),
        Some(first_line) => *first_line = format!("{byline} {first_line}"),
        None => {}
    }
}

/// The compact brief leaves out what other agents decided for their own tasks, once there is much of that.
fn decisions(brief: &Brief, style: Style) -> Section {
    let own_work = Vec::from_iter(brief.your_work.iter().flat_map(|it| it.claim.subjects()));
    let is_own = |it: &&StandingDecision| {
        it.about.is_empty()
            || it.author.is_some() && it.author == brief.speaker
            || it.about.iter().any(|it| own_work.contains(it))
    };
    let is_crowded = style == Style::Compact && brief.decisions.len() > LISTED;
    let shown = brief.decisions.iter().filter(|it| !is_crowded || is_own(it));
    let lines = shown.map(|it| format!("{}{}", it.text, if it.reverted { FOR_REVERTED_WORK } else { "" }));
    Section::list(DECISIONS, lines).of(brief.decisions.len(), "state")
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

fn done_but_open(it: &DoneButOpen, lands_work: bool) -> String {
    let next_step = match it.closed_there && !it.landed {
        _ if lands_work && !it.landed => "it waits for `project-state land`".into(),
        true => format!("merge {}", it.git_branch.as_deref().unwrap_or("their work")),
        false => format!("`project-state claim done {} --close`", it.claim_id.short()),
    };
    format!("{}{}, by {}; {next_step}", it.uri, affixed(it.title.as_ref(), ": ", ""), it.agent)
}

fn verdict(Freshness { since, new_checkpoints_total: total, changed, .. }: &Freshness) -> String {
    let since = &since[..since.len().min(7)];
    match changed {
        true => format!("- Freshness: changed since {since}, with {total} new checkpoint(s)"),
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
        vec![format!("### The main line ↔ {branch}")],
        vec![format!("In full: `project-state compare {} {}`", it.main_commit_id.short(), it.branch_commit_id.short())],
        side("the main line", &it.main_only_decisions, it.main_only_total),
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

fn design_journey(summary: &Summary) -> Section {
    let ids = |label: &str, ids: &[String]| (!ids.is_empty()).then(|| format!("{label}: {}", some_of(ids, 10)));
    let lines = [
        Some(format!("{}; build gate {}", journey::position(summary), journey::gate(summary))),
        summary.frame.as_ref().map(|frame| format!("Frame: {frame}")),
        summary.current_decision.as_ref().map(|decision| format!("Deciding: {decision}")),
        ids("Open at high risk", &summary.open_high_risk),
        ids("Being tested", &summary.testing),
        Some(format!("Next move: {}", summary.next_move)),
    ];
    Section::list("Design journey", lines.into_iter().flatten()).shown_by("journey show")
}
