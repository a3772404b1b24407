//! How far along each ledger is, and each feature, change or epic in it.

use std::collections::{BTreeMap, HashSet};

use project_state_base::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::graph::Topology;
use crate::model::{Kind, Status, Uri, Withheld};
use crate::work::WorkFilter;
use crate::{Node, View};

/// The work, counted by where it stands.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Progress {
    /// All of it.
    pub overall: Counts,
    /// By the start of its URIs: a ledger such as `task://speckit`, a Task Master tag, or `component://`.
    pub ledgers: Vec<ProgressRow>,
    /// By the feature, change, epic or component that it is a part of. Those with open work come first.
    pub groups: Vec<ProgressRow>,
    /// How many groups there are without `--limit`.
    pub groups_total: usize,
}

/// One ledger or group.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ProgressRow {
    /// Its name, which `--under` takes.
    pub uri: Uri,
    /// What people call it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Its work.
    #[serde(flatten)]
    pub counts: Counts,
}

/// Each piece of work is in one of the counts after `total`. The ledgers alone decide which, so a claim changes none.
#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Counts {
    /// The sum of the others.
    pub total: usize,
    /// Done or cancelled.
    pub finished: usize,
    /// Begun or in review.
    pub in_progress: usize,
    /// Not begun, and in `next_buildable`.
    pub ready: usize,
    /// Waiting for other work, or marked as blocked or deferred.
    pub blocked: usize,
    /// Not offered by its ledger: set aside, for a person, not approved, or in a tag that is not in use.
    pub withheld: usize,
}

/// Which of the counts a piece of work is in.
#[derive(Debug, Clone, Copy)]
enum WorkState {
    Finished,
    InProgress,
    Ready,
    Blocked,
    Withheld,
}

impl WorkState {
    fn of(node: Node<'_>, is_buildable: bool) -> Self {
        match () {
            _ if node.withheld == Some(Withheld::SetAside) => Self::Withheld,
            _ if node.is_finished() => Self::Finished,
            _ if matches!(node.status, Status::Wip | Status::InReview) => Self::InProgress,
            _ if is_buildable => Self::Ready,
            _ if node.withheld.is_some() => Self::Withheld,
            _ => Self::Blocked,
        }
    }
}

impl Counts {
    fn add(&mut self, state: WorkState) {
        self.total += 1;
        *match state {
            WorkState::Finished => &mut self.finished,
            WorkState::InProgress => &mut self.in_progress,
            WorkState::Ready => &mut self.ready,
            WorkState::Blocked => &mut self.blocked,
            WorkState::Withheld => &mut self.withheld,
        } += 1;
    }
}

pub(super) fn progress(view: &View, filter: &WorkFilter, limit: Option<usize>) -> Result<Progress> {
    let (topology, passes) = (view.topology(), filter.over(view)?);
    let buildable: HashSet<usize> = view.buildable().map(|(node, _)| node.position).collect();
    let tops = tops(topology);
    let mut overall = Counts::default();
    let mut ledgers = BTreeMap::<&str, Counts>::new();
    let mut groups = BTreeMap::<usize, Counts>::new();
    for node in view.nodes().filter(|node| passes(*node)) {
        let top = Some(tops[node.position]).filter(|top| *top != node.position);
        if node.is_work {
            let group = top.map(|top| groups.entry(top).or_default());
            for counts in [&mut overall, ledgers.entry(ledger_of(node)).or_default()].into_iter().chain(group) {
                counts.add(WorkState::of(node, buildable.contains(&node.position)));
            }
        } else if node.kind == Kind::Task && top.is_none() {
            // A feature that has no tasks yet.
            groups.entry(node.position).or_default();
        }
    }
    let group = |(top, counts): (usize, Counts)| {
        let top = topology.node(top);
        ProgressRow { uri: top.uri(), title: top.title.map(String::from), counts }
    };
    let mut groups = Vec::from_iter(groups.into_iter().map(group));
    groups.sort_by_key(|row| (row.counts.finished == row.counts.total, row.counts.total > 0));
    let groups_total = groups.len();
    groups.truncate(limit.unwrap_or(groups_total));
    let ledgers = ledgers.into_iter().map(|(name, counts)| ProgressRow { uri: Uri::known(name), title: None, counts });
    Ok(Progress { overall, ledgers: ledgers.collect(), groups, groups_total })
}

pub(super) fn ledger_of(node: Node<'_>) -> &str {
    let body = node.body();
    let first_part = if node.kind == Kind::Task { body.find('/').unwrap_or(0) } else { 0 };
    &node.name[..node.name.len() - body.len() + first_part]
}

/// For each entity, where the line of its first parents ends.
fn tops(topology: &Topology) -> Vec<usize> {
    let mut tops: Vec<Option<usize>> = vec![None; topology.len()];
    for start in 0..topology.len() {
        let (mut line, mut at) = (Vec::new(), start);
        // Each stands as its own top while the line is walked, which also ends a walk round a cycle.
        while tops[at].is_none() {
            tops[at] = Some(at);
            line.push(at);
            at = topology.holders(at).next().unwrap_or(at);
        }
        let top = tops[at];
        line.into_iter().for_each(|entity| tops[entity] = top);
    }
    tops.into_iter().flatten().collect()
}
