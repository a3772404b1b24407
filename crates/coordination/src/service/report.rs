//! All that the report shows, from one projection.

use std::collections::BTreeMap;

use project_state_base::{Result, Timestamp};
use project_state_projector::model::Uri;
use project_state_projector::query::Outline;
use serde::Serialize;

use super::brief::{BriefOptions, brief};
use super::idleness::TaskState;
use super::loose_ends::{DoneButOpen, done_but_open};
use super::memory::{Hit, decisions_in_force};
use super::standup::{Standup, standup_of};
use super::tasks::TaskView;
use super::work_order::{ClaimView, claim_view};
use crate::Divergence;
use crate::board::{Lives, Piece};
use crate::model::{Claim, GitHead, Since};
use crate::workplace::Workplace;

/// The period of the stand-up.
const LAST_DAY: Since = Since::Ago(24 * 3600);

/// The report's data. It is only for serializing, and its shape is no interface.
#[derive(Debug, Serialize)]
pub struct Report {
    /// Whether there is a design journey that can be read.
    #[serde(skip)]
    pub has_journey: bool,
    name: String,
    now: Timestamp,
    objective: Option<String>,
    outline: Option<Outline>,
    /// Of the work that is ready or has been worked on; the outline has the state of the rest.
    states: BTreeMap<Uri, TaskState>,
    tasks: Vec<TaskView>,
    /// Every live claim, of which the stand-up has only the newest.
    claims: Vec<LiveClaim>,
    standup: Standup,
    done_but_open: Vec<DoneButOpen>,
    decisions: Vec<Hit>,
    open_questions: Vec<String>,
    divergence: Vec<Divergence>,
    git: Option<GitHead>,
    warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
struct LiveClaim {
    #[serde(flatten)]
    view: ClaimView,
    /// Its entity may have been renamed since the claim.
    current_uri: Option<Uri>,
}

/// Gathers what the report shows.
pub fn report(here: &Workplace<'_>) -> Result<Report> {
    // Ledgers that cannot be read must not pass for an empty plan.
    let outline = here.plan.view()?.map(Outline::of).transpose()?;
    let brief = brief(here, &BriefOptions::default())?;
    let board = here.store.board()?;
    let lives = here.lives(&board);
    let live = |claim: Claim| {
        let current_uri = here.plan.node_of(&claim).map(|(_, node)| node.uri());
        Ok(LiveClaim { view: claim_view(here, claim)?, current_uri })
    };
    let has_journey = brief.journey.is_some();
    let (objective, open_questions) = brief.commit.map(|it| (it.objective, it.open_questions)).unzip();
    Ok(Report {
        has_journey,
        name: brief.space.name,
        now: brief.now,
        objective,
        outline,
        states: states(&lives),
        tasks: brief.tasks,
        claims: brief.active_claims.into_iter().map(live).collect::<Result<_>>()?,
        standup: standup_of(here, &lives, LAST_DAY)?,
        done_but_open: done_but_open(&lives),
        decisions: decisions_in_force(here, &lives, has_journey)?,
        open_questions: open_questions.unwrap_or_default(),
        divergence: brief.divergence,
        git: brief.repo_state.map(|state| state.head),
        warnings: brief.warnings,
    })
}

fn states(lives: &Lives<'_>) -> BTreeMap<Uri, TaskState> {
    let worked_on =
        lives.worked_on().into_iter().filter_map(|piece| if let Piece::Item(node) = piece { Some(node) } else { None });
    let nodes = lives.ready().iter().copied().chain(worked_on);
    nodes.map(|node| (node.uri(), TaskState::of(lives.of(Piece::Item(node))))).collect()
}
