//! All that the report shows, from one projection.

use std::collections::BTreeMap;

use project_state_base::{Result, Timestamp};
use project_state_projector::model::Uri;
use project_state_projector::query::Outline;
use serde::Serialize;

use super::brief::{BriefOptions, brief};
use super::loose_ends::{DoneButOpen, done_but_open};
use super::memory::{Hit, decisions_in_force};
use super::standup::{Standup, standup_of};
use super::tasks::TaskView;
use super::work_order::{ClaimView, claim_view};
use crate::Divergence;
use crate::board::{Board, Chooser, Unavailable};
use crate::model::{BranchName, Claim, GitHead, Since};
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
    /// Why `claim next` would pass over each piece of buildable work that it does.
    unavailable: BTreeMap<Uri, Unavailable>,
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
        unavailable: unavailable(here, &board, brief.now),
        tasks: brief.tasks,
        claims: brief.active_claims.into_iter().map(live).collect::<Result<_>>()?,
        standup: standup_of(here, &board, LAST_DAY)?,
        done_but_open: done_but_open(here, &board),
        decisions: decisions_in_force(here, &board, has_journey)?,
        open_questions: open_questions.unwrap_or_default(),
        divergence: brief.divergence,
        git: brief.repo_state.map(|state| state.head),
        warnings: brief.warnings,
    })
}

/// As an agent finds it to whom nothing is assigned.
fn unavailable(here: &Workplace<'_>, board: &Board, now: Timestamp) -> BTreeMap<Uri, Unavailable> {
    let Some(view) = here.plan.view_if_readable() else { return BTreeMap::new() };
    let (branch, checkout) = (&BranchName::main(), &here.worktree.checkout());
    let chooser = Chooser { board, agent: "", intent: None, branch, checkout, now };
    view.buildable().filter_map(|(node, row)| Some((row.uri, chooser.obstacle(view, node)?))).collect()
}
