//! The replies of the coordination commands, as text.

use project_state_base::Timestamp;
use project_state_coordination::{BranchList, Forked, Overview, Response, TaskList};

use super::checkpoint::{self, claim, headline, live_task, task};
use super::markdown::{Section, bullet, inline};
use super::{blocks, brief, standup, table, work_order};

/// The most rows of a section of `current`, which is to fit one screen.
const LISTED: usize = 6;

/// How much to show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Whole,
    /// Artifacts are cut.
    Preview,
    /// Artifacts are only named, and the whole is bounded.
    Compact,
    /// One line that confirms a write.
    Receipt,
}

pub(crate) fn coordination(response: &Response, style: Style) -> String {
    let now = Timestamp::now();
    match response {
        Response::Brief(it) => brief::brief(it, style),
        Response::Overview(it) => overview(it),
        Response::Checkpoint(it) if style == Style::Receipt => {
            inline(&format!("Checkpoint {}", headline(&it.checkpoint.headline, now)))
        }
        Response::Checkpoint(it) => checkpoint::view(it, style, now),
        Response::Checkpoints(it) => {
            let shown = it.checkpoints.len();
            let cut = (it.total > shown as u64)
                .then(|| format!("{shown} of a total of {}; raise --limit for more.", it.total));
            let lines = it.checkpoints.iter().map(|each| headline(each, now));
            blocks([list(lines, if cut.is_some() { "" } else { "No checkpoints." })].into_iter().chain(cut))
        }
        Response::Note(it) => format!("Added a {} to checkpoint {}.", it.kind, it.checkpoint_id.short()),
        Response::Forked(it) => forked(it),
        Response::Comparison(it) => checkpoint::comparison(it, now),
        Response::Branches(it) => branches(it),
        Response::Task(it) => bullet(&task(it)),
        Response::Tasks(it) => tasks(it),
        Response::Claimed(it) => work_order::work_order(it, now),
        Response::Ended(it) if style == Style::Receipt => inline(&work_order::receipt(it, now).join(". ")),
        Response::Ended(it) => list(work_order::receipt(it, now).into_iter(), ""),
        Response::Standup(it) => standup::standup(it),
        Response::Recalled(it) => standup::recalled(it, now),
        Response::Claim(it) => bullet(&claim(it, now)),
        Response::Claims(it) => list(it.claims.iter().map(|each| claim(each, now)), "No claims."),
        Response::OtherStore(it) => inline(&match it.adopted_events {
            Some(events) => format!("Adopted {events} event(s) from {}.", it.folder),
            None => format!("{} is ignored from now on.", it.folder),
        }),
        Response::Export(lines) => lines.clone(),
        Response::Imported(it) => format!("Imported {} new events of {}.", it.imported, it.total),
    }
}

fn list(lines: impl Iterator<Item = String>, if_empty: &str) -> String {
    let lines: Vec<String> = lines.map(|line| bullet(&line)).collect();
    if lines.is_empty() { if_empty.into() } else { lines.join("\n") }
}

fn tasks(TaskList { tasks }: &TaskList) -> String {
    if tasks.is_empty() { "No tasks.".into() } else { tasks.iter().map(live_task).collect::<Vec<_>>().join("\n") }
}

fn forked(Forked { branch_name, parent_commit_id, joined }: &Forked) -> String {
    let (verb, at) =
        (if *joined { "Joined" } else { "Started" }, parent_commit_id.as_ref().map_or("nothing", |id| id.short()));
    inline(&format!("{verb} {branch_name} at {at}; write to it with `checkpoint create --branch {branch_name}`."))
}

fn branches(BranchList { branches }: &BranchList) -> String {
    let rows = branches.iter().map(|branch| {
        let (head, message) = branch.head.as_ref().map_or(("-", ""), |head| (head.id.short(), &head.message));
        let base = branch.base_commit_id.as_ref().map_or("-", |base| base.short());
        [&inline(&branch.name), branch.disposition.as_str(), base, head, &inline(message)].map(String::from)
    });
    table(["BRANCH", "DISPOSITION", "BASE", "HEAD", "MESSAGE"], rows, "No branches.")
}

/// Unlike the brief, this keeps its shape: an empty section says so.
fn overview(it: &Overview) -> String {
    let (counts, now) = (&it.counts, it.now);
    let direction = it.current_direction.iter().flat_map(|it| [&it.objective, &it.headline, &it.summary]);
    let totals = format!(
        "{} checkpoint(s), {} agent(s), {} live claim(s), {} active branch(es), {} open task(s), {} milestone(s)",
        counts.checkpoints,
        counts.agents,
        counts.active_claims,
        counts.active_branches,
        counts.open_tasks,
        counts.milestones
    );
    // Live claims have a section of their own.
    let mut attention = Vec::from_iter(it.attention.iter().filter(|it| it.kind != "active_work"));
    attention.sort_by_key(|it| it.severity != "warn");
    let divergences = attention.iter().filter(|it| it.kind == "divergence").count();
    let needing_attention = divergences + counts.open_questions + counts.expired_claims + counts.done_but_open;
    let sections = [
        Section::paragraph("Direction", direction.into_iter().find(|text| !text.is_empty()).map_or("", String::as_str)),
        Section::list(
            "Attention",
            attention.iter().take(LISTED + 2).map(|it| format!("[{}] {}", it.severity, it.message)),
        )
        .of(needing_attention, "state"),
        Section::list("Active work", it.active_work.iter().take(LISTED).map(|each| claim(each, now)))
            .of(counts.active_claims, "claim list"),
        Section::list(
            "Recent milestones",
            it.recent_milestones.iter().map(|it| format!("{}: {}", it.checkpoint_id.short(), it.text)),
        )
        .of(counts.milestones as usize, "export"),
        Section::list("Open tasks", it.open_tasks_by_intent.values().flatten().take(LISTED).map(task))
            .of(counts.open_tasks, "task list"),
        Section::list("Recent activity", it.recent_activity.iter().take(LISTED).map(|it| headline(&it.headline, now)))
            .of(counts.checkpoints as usize, "checkpoint list"),
    ];
    let render =
        |section: Section| if section.total == 0 { format!("## {}\nNone.", section.title) } else { section.render() };
    blocks([format!("# {}\n{totals}", inline(&it.name))].into_iter().chain(sections.map(render)))
}
