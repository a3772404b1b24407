//! The plans that a project has, that have open work, and that it is not read with.

use std::fmt;

use project_state_base::{Notices, Result};
use project_state_projector::{Node, View};
use schemars::JsonSchema;
use serde::Serialize;

use crate::project::Project;
use crate::reading::Reading;
use crate::settings;

/// A plan with open work, none of which is offered.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct UnreadPlan {
    /// Its name in the setting `ledgers`.
    pub name: &'static str,
    /// One of its files that has open work.
    pub file: String,
    /// How many of its tasks are open.
    pub open: usize,
    /// Whether that setting leaves it out. Otherwise it gives way to another ledger.
    pub is_left_out: bool,
}

impl UnreadPlan {
    /// What a person can do about it.
    pub fn next_step(&self) -> String {
        format!("list what is to be read under `ledgers:` in {}, with or without `{}`", settings::FILE, self.name)
    }
}

impl fmt::Display for UnreadPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} plan is not read, and has {} open task(s), as in {}", self.name, self.open, self.file)
    }
}

/// This parses those plans, so it is no part of an ordinary answer.
pub fn unread_plans(project: &Project, notices: &Notices) -> Vec<UnreadPlan> {
    let files = project.ledger_files();
    let is_left_out = files.layout.is_chosen_by_settings;
    let plans = files.layout.into_unread_plans().filter_map(|(name, layout)| {
        let view = Reading::of(project, notices).view_of(&layout, &files.side_files);
        // What the settings leave out may be left out for being broken.
        let view = if is_left_out { view.ok()? } else { notices.tolerate(view) }?;
        let (open, file) = notices.tolerate(open_work(&view))?;
        Some(UnreadPlan { name, file, open, is_left_out })
    });
    plans.collect()
}

/// How much there is, and the file of the last, which is as a rule the newest.
fn open_work(view: &View) -> Result<Option<(usize, String)>> {
    let open: Vec<Node<'_>> = view.nodes().filter(|node| node.is_work && !node.is_finished()).collect();
    open.last().map(|last| Ok((open.len(), view.entity(*last)?.source_ledger.to_string()))).transpose()
}
