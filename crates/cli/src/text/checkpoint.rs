//! Checkpoints, tasks and claims as lines. Each is shown the same way everywhere.

use project_state_base::Timestamp;
use project_state_coordination::model::{Artifact, BranchName, Checkpoint, Claim, ClaimStatus, Headline, Task, Word};
use project_state_coordination::service::checkpoints::{BranchList, CheckpointView};
use project_state_coordination::service::idleness::{Obstacle, TaskState};
use project_state_coordination::service::tasks::TaskView;
use project_state_coordination::service::waiting::Released;

use super::markdown::{Section, age, bullet, clipped, document, inline, verbatim, with_details};
use super::{affixed, on_one_line, table};

pub(crate) const OBJECTIVE: &str = "Current objective";
pub(crate) const SUMMARY: &str = "Where we are";
pub(crate) const DECISIONS: &str = "Decisions";
pub(crate) const TASKS: &str = "In progress";
const LONGEST_SCOPE: usize = 400;
const PREVIEW_CHARACTERS: usize = 800;

/// How much of a checkpoint's artifacts to show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Whole,
    /// They are cut.
    Preview,
    /// They are only named.
    Compact,
}

pub(crate) fn task(task: &Task) -> String {
    let labels = Some(task.blocked_by.join(", ")).filter(|labels| !labels.is_empty());
    let (intent, status) =
        (affixed(task.intent_hint, " [", "]"), affixed((!task.is_open()).then_some(task.status), " (", ")"));
    format!("{}{intent} (id: {}){status}{}", task.text, task.id, affixed(labels, " → blocked by: ", ""))
}

/// A task's line, and under it whether its labels are all met and who holds it.
pub(crate) fn live_task(it: &TaskView) -> String {
    let is_released = it.task.is_open() && !it.blocked && !it.task.blocked_by.is_empty();
    let released = affixed(is_released.then_some("no longer blocked"), "\n  - ", "");
    let state = match it.state {
        TaskState::Open if !it.task.is_open() => "\n  - its work was reverted, so it is offered again",
        TaskState::Done => "\n  - the trunk lacks its work",
        TaskState::Waiting => "\n  - waiting: see `project-state standup`",
        TaskState::Behind => "\n  - this checkout lacks what it needs",
        _ => "",
    };
    bullet(&task(&it.task))
        + &released
        + state
        + &affixed(it.claimed_by.as_deref().map(inline), "\n  - claimed by ", "")
}

pub(crate) fn obstacle(it: &Obstacle) -> String {
    format!("{}{}; {}", it.task, affixed(it.title.as_ref().map(|it| clipped(it, LONGEST_SCOPE)), ": ", ""), it.detail)
}

/// The receipt for an answer, or for an item that was reopened.
pub(crate) fn released(it: &Released) -> String {
    let line = format!("{}{} is open again", it.task, affixed(it.title.as_ref(), " (", ")"));
    with_details(&line, word(&it.word))
}

/// What a person said about a task, after the questions that it answers.
pub(crate) fn word(it: &Word) -> Vec<String> {
    let label = if it.questions.is_empty() { "Note" } else { "Answer" };
    let said =
        it.text.as_ref().map(|text| format!("{label}{}: {}", affixed(it.by.as_ref(), " by ", ""), on_one_line(text)));
    it.questions.iter().map(|question| format!("Question: {}", on_one_line(question))).chain(said).collect()
}

pub(crate) fn headline(it: &Headline, now: Timestamp) -> String {
    let (author, age) = (affixed(it.author_agent.as_ref(), " by ", ""), age(it.created_at, now));
    format!("{}{author}{}, {age}: {}", it.id.short(), reasoning(&it.branch_name), it.message)
}

/// The usual line is not named, since its name would pass for a git branch's.
fn reasoning(line: &BranchName) -> String {
    affixed((*line != BranchName::main()).then_some(line), ", reasoning on ", "")
}

pub(crate) fn claim(it: &Claim, now: Timestamp) -> String {
    let scope = match it.title.as_ref().filter(|title| !it.scope.starts_with(*title)) {
        Some(title) if it.subjects().contains(&it.scope) => title.clone(),
        Some(title) => format!("{title}: {}", it.scope),
        None => it.scope.clone(),
    };
    format!("{}: {}", claim_terms(it, now), clipped(&scope, LONGEST_SCOPE))
}

/// Who holds what until when, without the work's words.
pub(crate) fn claim_terms(it: &Claim, now: Timestamp) -> String {
    let held = affixed(it.task_id.as_ref(), " (task: ", ")")
        + &affixed(it.entity.as_ref().map(|held| &held.uri), " (uri: ", ")");
    let git = affixed(it.progress.git_branch.as_ref(), " on git branch ", "");
    let reasoning = reasoning(&it.branch_name);
    let standing = match it.status {
        ClaimStatus::Active => format!("until {}", it.expires_at.to_the_second()),
        ended => ended.to_string(),
    };
    let Claim { agent, intent_type, id, .. } = it;
    let age = age(it.claimed_at, now);
    format!("{agent} [{intent_type}]{held}{git}{reasoning}, {age}, claim {} {standing}", id.short())
}

/// A checkpoint's content, with `tasks` in its place.
pub(crate) fn sections(checkpoint: Option<&Checkpoint>, tasks: Vec<Section>, style: Style) -> Vec<Section> {
    let Some(it) = checkpoint else { return tasks };
    let artifacts = it.artifacts.iter().map(|each| artifact(each, it.headline.id.short(), style));
    let before = [
        Section::paragraph(OBJECTIVE, &it.objective),
        Section::paragraph(SUMMARY, &it.summary),
        Section::list(DECISIONS, &it.decisions),
        Section::list("Assumptions we are relying on", &it.assumptions),
        Section::list("Open questions", &it.open_questions),
    ];
    let after =
        [Section::new("Attached artifacts", artifacts), Section::paragraph("Key entities", &it.entities.join(", "))];
    before.into_iter().chain(tasks).chain(after).collect()
}

fn artifact(Artifact { label, content }: &Artifact, checkpoint: &str, style: Style) -> String {
    let (label, length) = (inline(label), content.chars().count());
    let whole = format!("`project-state checkpoint show {checkpoint}`");
    match style {
        Style::Compact => format!("- {label} ({length} characters: {whole})"),
        Style::Preview if length > PREVIEW_CHARACTERS => {
            let start = verbatim(&content.chars().take(PREVIEW_CHARACTERS).collect::<String>());
            format!("Artifact: {label}\n\n{start}\n\n… and {} more characters: {whole}", length - PREVIEW_CHARACTERS)
        }
        _ => format!("Artifact: {label}\n\n{}", verbatim(content)),
    }
}

pub(crate) fn view(CheckpointView { checkpoint, tasks, notes }: &CheckpointView, style: Style) -> String {
    let now = Timestamp::now();
    let (id, context) = (&checkpoint.headline.id, &checkpoint.context_blob);
    let git = context.repo_state.as_ref().map(|git| {
        format!(
            "{} on {}",
            git.head_short.as_deref().unwrap_or("no commit"),
            git.branch.as_deref().unwrap_or("no branch")
        )
    });
    let facts = [
        Some(headline(&checkpoint.headline, now)),
        checkpoint.headline.parent_commit_id.as_ref().map(|parent| format!("Parent: {}", parent.short())),
        git.map(|git| format!("Git: {git}")),
        context.projection_id.map(|projection| format!("Projection: {}", projection.short())),
        context.journey_revision.map(|revision| format!("Journey: revision {revision}")),
    ];
    let facts: Vec<String> = facts.iter().flatten().map(|fact| bullet(fact)).collect();
    let notes = notes.iter().map(|it| format!("{} [{}], {}: {}", it.author, it.kind, age(it.created_at, now), it.text));
    let mut sections = sections(Some(checkpoint), vec![Section::list(TASKS, tasks.iter().map(task))], style);
    sections.push(Section::list("Notes", notes));
    document(format!("# Checkpoint {id}\n{}", facts.join("\n")), &sections)
}

pub(crate) fn branches(BranchList { branches }: &BranchList) -> String {
    let rows = branches.iter().map(|branch| {
        let (head, message) = branch.head.as_ref().map_or(("-", ""), |head| (head.id.short(), &head.message));
        let base = branch.base_commit_id.as_ref().map_or("-", |base| base.short());
        [&inline(&branch.name), branch.disposition.as_str(), base, head, &inline(message)].map(String::from)
    });
    table(["LINE", "DISPOSITION", "BASE", "HEAD", "MESSAGE"], rows, "No lines of reasoning.")
}
