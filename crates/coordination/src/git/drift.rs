//! The state of the checkout, and its drift from the commit that the last checkpoint recorded.

use project_state_base::vocabulary;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::GitHead;

vocabulary! {
    /// How HEAD stands to the commit that the last checkpoint recorded.
    Relation { InSync = "in_sync", Ahead = "ahead", Behind = "behind", Diverged = "diverged", Unknown = "unknown" }
}

/// The checkout, and how it has moved.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RepoState {
    /// Where HEAD is.
    #[serde(flatten)]
    pub head: GitHead,
    /// Null if the last checkpoint recorded no git state.
    pub relation: Option<Relation>,
    /// What deserves a word, the checkpoint's drift first.
    pub findings: Vec<RepoFinding>,
}

/// One thing about the checkout.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RepoFinding {
    /// A stable name.
    pub kind: &'static str,
    /// The same in words.
    pub message: String,
    /// `attention` or `info`.
    pub severity: &'static str,
    /// The number of files or commits, where there is one.
    pub count: Option<u64>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Distance {
    Commits { ahead: u64, behind: u64 },
    Unknown,
}

pub(super) struct WorkingTree {
    pub(super) head: GitHead,
    upstream: String,
    ahead: u64,
    behind: u64,
    changed: u64,
    untracked: u64,
}

impl GitHead {
    pub(super) fn new(head: Option<String>, branch: Option<String>) -> Self {
        Self { head_short: head.as_ref().map(|head| head.chars().take(7).collect()), head, branch }
    }
}

impl WorkingTree {
    /// From `git status --porcelain=v2 --branch`.
    pub(super) fn parse(status: &str) -> Self {
        let header = |name: &str| status.lines().find_map(|line| line.strip_prefix("# branch.")?.strip_prefix(name));
        let unless = |name, absent: &str| header(name).filter(|value| *value != absent).map(String::from);
        let (ahead, behind) = header("ab +").and_then(|counts| counts.split_once(" -")).unwrap_or_default();
        let entries = |marks: &[char]| status.lines().filter(|line| line.starts_with(marks)).count() as u64;
        Self {
            head: GitHead::new(unless("oid ", "(initial)"), unless("head ", "(detached)")),
            upstream: header("upstream ").unwrap_or_default().into(),
            ahead: ahead.parse().unwrap_or(0),
            behind: behind.parse().unwrap_or(0),
            changed: entries(&['1', '2', 'u']),
            untracked: entries(&['?']),
        }
    }
}

impl RepoState {
    /// Whether HEAD is at the commit that the last checkpoint recorded.
    pub fn is_unchanged(&self) -> bool {
        self.relation == Some(Relation::InSync)
    }

    pub(super) fn judge(tree: WorkingTree, since_checkpoint: Option<(&GitHead, Distance)>) -> Self {
        let WorkingTree { head, upstream, ahead, behind, changed, untracked } = tree;
        let (relation, drift) = since_checkpoint.map(|(recorded, distance)| drift(recorded, distance)).unzip();
        let branches = since_checkpoint.and_then(|(recorded, _)| recorded.branch.as_ref().zip(head.branch.as_ref()));
        let switched = branches.filter(|(then, now)| then != now).map(|(then, now)| {
            let message = format!("The last checkpoint was made on a different branch: {then}, not {now}");
            attention("checkpoint_branch_changed", None, message)
        });
        let counted =
            |kind, count: u64, what: &str| (count > 0).then(|| attention(kind, Some(count), format!("{count} {what}")));
        let findings = [
            drift.flatten(),
            switched,
            counted("dirty_worktree", changed, "file(s) with uncommitted changes"),
            counted("untracked_files", untracked, "untracked path(s)"),
            head.branch.is_none().then(|| attention("detached_head", None, "HEAD is detached".into())),
            counted("behind_upstream", behind, &format!("commit(s) behind the upstream, {upstream}")),
            counted("ahead_upstream", ahead, &format!("commit(s) ahead of the upstream, {upstream}"))
                .map(|unpushed| RepoFinding { severity: "info", ..unpushed }),
        ];
        Self { head, relation, findings: findings.into_iter().flatten().collect() }
    }
}

fn drift(recorded: &GitHead, distance: Distance) -> (Relation, Option<RepoFinding>) {
    let (relation, kind, count, message) = match distance {
        Distance::Commits { ahead: 0, behind: 0 } => return (Relation::InSync, None),
        Distance::Commits { ahead, behind: 0 } => {
            let message = format!("HEAD is {ahead} commit(s) ahead of the last checkpoint, so this brief may be stale");
            (Relation::Ahead, "ahead_of_checkpoint", Some(ahead), message)
        }
        Distance::Commits { ahead: 0, behind } => {
            let message = format!("HEAD is {behind} commit(s) behind the last checkpoint");
            (Relation::Behind, "behind_checkpoint", Some(behind), message)
        }
        Distance::Commits { ahead, behind } => {
            let message = format!("HEAD has diverged from the last checkpoint: {ahead} commit(s) here, {behind} there");
            (Relation::Diverged, "diverged_from_checkpoint", None, message)
        }
        Distance::Unknown => {
            let commit = recorded.head_short.as_deref().unwrap_or_default();
            let message = format!("The last checkpoint's commit, {commit}, is missing from the history that is here");
            (Relation::Unknown, "checkpoint_commit_missing", None, message)
        }
    };
    (relation, Some(attention(kind, count, message)))
}

fn attention(kind: &'static str, count: Option<u64>, message: String) -> RepoFinding {
    RepoFinding { kind, message, severity: "attention", count }
}
