//! How two checkpoints differ.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::matching;
use crate::model::{BranchName, Checkpoint, Headline, Id, Task};

const DECISIONS_A_SIDE: usize = 3;

/// Sentences by their matching key. The first wording of each is kept.
struct Side<'a>(BTreeMap<String, &'a str>);

impl<'a> Side<'a> {
    fn of(sentences: impl IntoIterator<Item = &'a str>) -> Self {
        let mut by_key = BTreeMap::new();
        for sentence in sentences {
            by_key.entry(matching::key(sentence)).or_insert(sentence);
        }
        Self(by_key)
    }

    fn listed(sentences: &'a [String]) -> Self {
        Self::of(sentences.iter().map(String::as_str))
    }

    fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// The wording of those whose key is `wanted`, sorted.
    fn pick(&self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let mut picked: Vec<String> = self.0.iter().filter(|(key, _)| wanted(key)).map(|(_, s)| (*s).into()).collect();
        picked.sort();
        picked
    }

    /// Shared, only here, and only there.
    fn split(&self, other: &Self) -> [Vec<String>; 3] {
        [self.pick(|key| other.has(key)), self.pick(|key| !other.has(key)), other.pick(|key| !self.has(key))]
    }
}

/// Two checkpoints side by side.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Comparison {
    /// The first.
    pub checkpoint_a: Headline,
    /// The second.
    pub checkpoint_b: Headline,
    /// What they share and what they do not.
    pub diff: Diff,
}

/// Each list is sorted, in its original wording; A's where it is shared.
#[derive(Debug, Serialize, JsonSchema)]
#[allow(missing_docs, reason = "each name says its side")]
pub struct Diff {
    /// The nearest checkpoint that both descend from. It may be either of them.
    pub common_ancestor_commit_id: Option<Id>,
    pub summary_a: String,
    pub summary_b: String,
    pub objective_a: String,
    pub objective_b: String,
    pub decisions_shared: Vec<String>,
    pub decisions_only_a: Vec<String>,
    pub decisions_only_b: Vec<String>,
    pub assumptions_shared: Vec<String>,
    pub assumptions_only_a: Vec<String>,
    pub assumptions_only_b: Vec<String>,
    pub tasks_shared: Vec<String>,
    pub tasks_only_a: Vec<String>,
    pub tasks_only_b: Vec<String>,
}

impl Comparison {
    pub(crate) fn of([a, b]: [Checkpoint; 2], tasks: [&[Task]; 2], ancestor: Option<Id>) -> Self {
        let [decisions_shared, decisions_only_a, decisions_only_b] =
            Side::listed(&a.decisions).split(&Side::listed(&b.decisions));
        let [assumptions_shared, assumptions_only_a, assumptions_only_b] =
            Side::listed(&a.assumptions).split(&Side::listed(&b.assumptions));
        let [tasks_a, tasks_b] = tasks.map(|tasks| Side::of(tasks.iter().map(|task| &*task.text)));
        let [tasks_shared, tasks_only_a, tasks_only_b] = tasks_a.split(&tasks_b);
        let diff = Diff {
            common_ancestor_commit_id: ancestor,
            summary_a: a.summary,
            summary_b: b.summary,
            objective_a: a.objective,
            objective_b: b.objective,
            decisions_shared,
            decisions_only_a,
            decisions_only_b,
            assumptions_shared,
            assumptions_only_a,
            assumptions_only_b,
            tasks_shared,
            tasks_only_a,
            tasks_only_b,
        };
        Self { checkpoint_a: a.headline, checkpoint_b: b.headline, diff }
    }
}

/// A branch that has decided something differently from main.
#[derive(Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Divergence {
    /// The branch.
    pub branch_name: BranchName,
    /// Its head.
    pub branch_commit_id: Id,
    /// Main's head.
    pub main_commit_id: Id,
    /// Up to three decisions that main has and the branch does not.
    pub main_only_decisions: Vec<String>,
    /// How many there are.
    pub main_only_total: usize,
    /// Up to three decisions that the branch made and main does not have.
    pub branch_only_decisions: Vec<String>,
    /// How many there are.
    pub branch_only_total: usize,
}

impl Divergence {
    /// A branch that has only fallen behind main disagrees with nothing. It diverges once it has
    /// itself, since `inherited`, made a decision that main lacks or dropped one that main keeps.
    pub(crate) fn between(main: &Checkpoint, branch: &Checkpoint, inherited: &[String]) -> Option<Self> {
        let [ours, theirs, inherited] = [&main.decisions, &branch.decisions, inherited].map(Side::listed);
        let made = theirs.pick(|key| !ours.has(key) && !inherited.has(key));
        let dropped = ours.pick(|key| !theirs.has(key) && inherited.has(key));
        if made.is_empty() && dropped.is_empty() {
            return None;
        }
        let main_only = [dropped, ours.pick(|key| !theirs.has(key) && !inherited.has(key))].concat();
        Some(Self {
            branch_name: branch.headline.branch_name.clone(),
            branch_commit_id: branch.headline.id.clone(),
            main_commit_id: main.headline.id.clone(),
            main_only_total: main_only.len(),
            branch_only_total: made.len(),
            main_only_decisions: main_only.into_iter().take(DECISIONS_A_SIDE).collect(),
            branch_only_decisions: made.into_iter().take(DECISIONS_A_SIDE).collect(),
        })
    }
}
