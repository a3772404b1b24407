//! The state of the checkout, and its drift from the commit that the last checkpoint recorded.

use project_state_base::{Result, vocabulary};
use project_state_git::{Commit, Distance, Git, Head, Status};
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

impl From<Head> for GitHead {
    fn from(Head { commit, branch }: Head) -> Self {
        let head = commit.map(|commit| commit.to_string());
        Self { head_short: head.as_ref().map(|head| head.chars().take(7).collect()), head, branch }
    }
}

impl RepoState {
    /// Whether HEAD is at the commit that the last checkpoint recorded.
    pub fn is_unchanged(&self) -> bool {
        self.relation == Some(Relation::InSync)
    }

    /// The checkout now, against what the last checkpoint `recorded`.
    pub(crate) fn ask(git: &Git, recorded: Option<&GitHead>) -> Result<Self> {
        let status = git.status()?;
        let distance = |recorded: &GitHead| match (recorded.head.as_deref().map(Commit::parse), &status.head.commit) {
            (None, None) => Ok(Some(Distance { ahead: 0, behind: 0 })),
            (Some(Some(then)), Some(now)) if then == *now => Ok(Some(Distance { ahead: 0, behind: 0 })),
            (None, Some(now)) => git.distance(now, None),
            (Some(Some(then)), Some(now)) => git.distance(now, Some(&then)),
            _ => Ok(None),
        };
        let distance = recorded.map(distance).transpose()?;
        Ok(Self::judge(status, recorded.zip(distance)))
    }

    fn judge(status: Status, since_checkpoint: Option<(&GitHead, Option<Distance>)>) -> Self {
        let Status { head, upstream, ahead, behind, changed, untracked } = status;
        let head = GitHead::from(head);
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

fn drift(recorded: &GitHead, distance: Option<Distance>) -> (Relation, Option<RepoFinding>) {
    let (relation, kind, count, message) = match distance {
        Some(Distance { ahead: 0, behind: 0 }) => return (Relation::InSync, None),
        Some(Distance { ahead, behind: 0 }) => {
            let message = format!("HEAD is {ahead} commit(s) ahead of the last checkpoint, so this brief may be stale");
            (Relation::Ahead, "ahead_of_checkpoint", Some(ahead), message)
        }
        Some(Distance { ahead: 0, behind }) => {
            let message = format!("HEAD is {behind} commit(s) behind the last checkpoint");
            (Relation::Behind, "behind_checkpoint", Some(behind), message)
        }
        Some(Distance { ahead, behind }) => {
            let message = format!("HEAD has diverged from the last checkpoint: {ahead} commit(s) here, {behind} there");
            (Relation::Diverged, "diverged_from_checkpoint", None, message)
        }
        None => {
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
