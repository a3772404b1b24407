//! `current`: the project on one screen.

use std::collections::BTreeMap;

use project_state_base::{Digest, Result, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use super::brief::divergence;
use super::loose_ends::{done_but_open, expired_claims};
use crate::board::Piece;
use crate::model::{Agent, BranchName, Checkpoint, Claim, Headline, Id, Intent, Note, NoteKind, Task};
use crate::workplace::Workplace;

const SUMMARY_CHARACTERS: usize = 280;
const QUESTIONS_LISTED: usize = 6;
const LOOSE_ENDS_LISTED: usize = 3;
const MILESTONES_LISTED: usize = 5;
const TASKS_A_GROUP: usize = 8;
const ACTIVITY_LISTED: usize = 8;

/// The project on one screen. `counts` has the total of each list that is cut.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Overview {
    /// The `project` setting, or else the name of the project's folder.
    pub name: String,
    /// The time by the store's clock.
    pub now: Timestamp,
    /// From main's head.
    pub current_direction: Option<Direction>,
    /// How much there is of everything.
    pub counts: Counts,
    /// Up to six open questions, each divergence, three expired claims, three of what is done but open, and each live claim.
    pub attention: Vec<Attention>,
    /// Every live claim, newest first.
    pub active_work: Vec<Claim>,
    /// The newest five.
    pub recent_milestones: Vec<Note>,
    /// Up to eight of main's open tasks for each intent, and for `other`.
    pub open_tasks_by_intent: BTreeMap<&'static str, Vec<Task>>,
    /// The newest eight checkpoints of all branches.
    pub recent_activity: Vec<Activity>,
}

/// Where main is heading.
#[derive(Debug, Serialize, JsonSchema)]
#[allow(missing_docs, reason = "the fields are those of main's head")]
pub struct Direction {
    pub objective: String,
    /// Its message.
    pub headline: String,
    /// Cut after 280 characters, with an ellipsis.
    pub summary: String,
    pub checkpoint_id: Id,
    pub checkpoint_hash: Digest,
    pub author_agent: Option<Agent>,
    pub updated_at: Timestamp,
}

/// Totals.
#[derive(Debug, Serialize, JsonSchema)]
#[allow(missing_docs, reason = "each field is the number of what it names")]
pub struct Counts {
    pub checkpoints: u64,
    pub agents: usize,
    pub active_claims: usize,
    pub active_branches: usize,
    pub expired_claims: usize,
    pub done_but_open: usize,
    pub open_tasks: usize,
    pub open_questions: usize,
    pub milestones: u64,
}

/// Something to look at.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Attention {
    /// `open_question`, `divergence`, `expired_claim`, `done_but_open` or `active_work`.
    pub kind: &'static str,
    /// `info` or `warn`.
    pub severity: &'static str,
    /// What it is.
    pub message: String,
}

/// A recent checkpoint.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Activity {
    /// The checkpoint.
    #[serde(flatten)]
    pub headline: Headline,
    /// Whether a note marks it as a milestone.
    pub has_milestone: bool,
}

/// Gathers the overview.
pub fn overview(here: &Workplace<'_>) -> Result<Overview> {
    let (board, now) = (here.board_with_warnings()?, here.store.now());
    let main = board.main_head().map(|head| here.store.checkpoint(&head.id)).transpose()?;
    let questions = main.as_ref().map_or(&[][..], |main| &main.open_questions);
    let (heads, active_work) = (board.active_heads(), Vec::from_iter(board.claims.live(now).cloned()));
    let milestones: Vec<Note> =
        here.store.notes()?.into_iter().rev().filter(|it| it.kind == NoteKind::Milestone).collect();

    let info = |kind, message| Attention { kind, severity: "info", message };
    let warn = |kind, message| Attention { kind, severity: "warn", message };
    let mut attention: Vec<_> =
        questions.iter().take(QUESTIONS_LISTED).map(|it| info("open_question", it.clone())).collect();
    attention.extend(
        divergence(here, &board, main.as_ref(), &heads)?
            .iter()
            .map(|it| warn("divergence", format!("{} has decided differently from the main line", it.branch_name))),
    );

    let lives = here.lives(&board);
    let (expired, done_but_open) = (expired_claims(&lives), done_but_open(&lives));
    attention.extend(expired.iter().take(LOOSE_ENDS_LISTED).map(|claim| {
        warn("expired_claim", format!("the claim of {} has expired: {}", claim.agent, claim.title_or_scope()))
    }));
    attention.extend(done_but_open.iter().take(LOOSE_ENDS_LISTED).map(|it| {
        warn(
            "done_but_open",
            format!("{} is done, but still open: {}", it.uri, it.title.as_deref().unwrap_or("no title")),
        )
    }));
    attention
        .extend(active_work.iter().map(|claim| info("active_work", format!("{} is on: {}", claim.agent, claim.scope))));

    let mut open_tasks = board.tasks_for(&BranchName::main());
    open_tasks.retain(|task| task.is_open() || lives.return_of(Piece::Task(task)).is_some());
    let mut open_tasks_by_intent: BTreeMap<_, Vec<Task>> = BTreeMap::new();
    for task in &open_tasks {
        let group = open_tasks_by_intent.entry(task.intent_hint.map_or("other", Intent::as_str)).or_default();
        if group.len() < TASKS_A_GROUP {
            group.push((*task).clone());
        }
    }
    let activity = |headline: Headline| Activity {
        has_milestone: milestones.iter().any(|note| note.checkpoint_id == headline.id),
        headline,
    };
    Ok(Overview {
        name: here.project.name(),
        now,
        counts: Counts {
            checkpoints: board.checkpoint_count,
            agents: board.agents.len(),
            active_claims: active_work.len(),
            active_branches: heads.len(),
            expired_claims: expired.len(),
            done_but_open: done_but_open.len(),
            open_tasks: open_tasks.len(),
            open_questions: questions.len(),
            milestones: milestones.len() as u64,
        },
        current_direction: main.map(Direction::of),
        attention,
        active_work,
        open_tasks_by_intent,
        recent_activity: here.store.newest_checkpoints(ACTIVITY_LISTED)?.into_iter().map(activity).collect(),
        recent_milestones: milestones.into_iter().take(MILESTONES_LISTED).collect(),
    })
}

impl Direction {
    fn of(Checkpoint { headline, objective, mut summary, .. }: Checkpoint) -> Self {
        if summary.chars().count() > SUMMARY_CHARACTERS {
            summary = summary.chars().take(SUMMARY_CHARACTERS - 1).chain(['…']).collect();
        }
        Self {
            objective,
            headline: headline.message.to_string(),
            summary,
            checkpoint_id: headline.id,
            checkpoint_hash: headline.commit_hash,
            author_agent: headline.author_agent,
            updated_at: headline.created_at,
        }
    }
}
