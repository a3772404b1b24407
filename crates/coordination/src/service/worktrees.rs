//! What git shows of the work under claims.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::thread;

use project_state_base::{Error, Result};
use project_state_git::{Change, Commit, Git, Head, Repository, Uncommitted};
use schemars::JsonSchema;
use serde::Serialize;

use crate::board::{Board, Displaced};
use crate::model::{Claim, Evidence, FileChange, GitHead};
use crate::workplace::{Workplace, Worktree, net_changes};

const FILES_RECORDED: usize = 200;
/// Each mostly waits for its git.
const WORKTREES_ASKED_AT_ONCE: usize = 8;

/// Whether a claim's worktree can be looked at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorktreeState {
    /// It is on this machine.
    Here,
    /// Its folder no longer exists.
    Gone,
    /// It is on another machine.
    OtherMachine,
}

/// Where the work under a claim is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Site {
    /// In the project's root in this worktree.
    Worktree(PathBuf),
    /// Only in this branch's commits.
    Branch(String),
    /// Only up to this commit of the claim's branch.
    Commit(Commit, Option<String>),
}

/// What has been done under a claim.
#[derive(Debug, Clone)]
pub(super) struct Work {
    pub(super) head: Head,
    /// None if no worktree has the work.
    pub(super) uncommitted: Option<Vec<Uncommitted>>,
    /// None if the claim did not record where it started.
    pub(super) commits: Option<u64>,
    /// From the project's root, committed or not.
    pub(super) files: BTreeSet<String>,
    committed: BTreeMap<String, Change>,
}

/// All that it takes to ask git about one claim, on any thread.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Inquiry {
    pub(super) site: Site,
    /// None if the claim did not record where it started, and empty if that was before the first commit.
    start: Option<Option<Commit>>,
    trunk: Option<Commit>,
    /// Where earlier attempts at the same task ended. Work that goes on from one includes it.
    earlier: Vec<Commit>,
    own_root: PathBuf,
}

/// What has been committed in this worktree under claims that have not ended.
#[derive(Debug, Default)]
pub struct ClaimedCommits {
    /// The files that they change, from the project's root.
    pub files: BTreeSet<String>,
    /// The commits at which the claims started.
    pub starts: Vec<String>,
}

/// Fails if the store or git cannot tell.
pub fn claimed_commits(here: &Workplace<'_>) -> Result<ClaimedCommits> {
    let board = here.store.board()?;
    let Worktree { root, machine, .. } = &here.worktree;
    let mut commits = ClaimedCommits::default();
    // An agent whose claim has lapsed while it worked still has to test that work.
    let is_current = |claim: &&Claim| claim.is_live(here.store.now()) || claim.is_from(root, machine.as_deref());
    let inquiries =
        board.claims.open.iter().filter(is_current).filter_map(|claim| Inquiry::from_here(here, &board, claim));
    for inquiry in inquiries.filter(|inquiry| inquiry.site == Site::Worktree(here.project.root.clone())) {
        commits.files.extend(inquiry.answer()?.committed.into_keys());
        commits.starts.extend(inquiry.start.flatten().map(|start| start.to_string()));
    }
    Ok(commits)
}

pub(super) fn worktree_of(here: &Workplace<'_>, claim: &Claim) -> WorktreeState {
    match () {
        _ if claim.progress.machine.is_some() && claim.progress.machine != here.worktree.machine => {
            WorktreeState::OtherMachine
        }
        _ if Path::new(&claim.project_root).is_dir() => WorktreeState::Here,
        _ => WorktreeState::Gone,
    }
}

impl Inquiry {
    /// None if this machine has no trace of the work.
    pub(super) fn about(here: &Workplace<'_>, board: &Board, claim: &Claim) -> Option<Self> {
        let branch = claim.progress.git_branch.clone();
        let site = match (worktree_of(here, claim), board.claims.displaced.get(&claim.id)) {
            (WorktreeState::OtherMachine, _) => return None,
            (_, Some(Displaced::At(commit))) => Site::Commit(Commit::parse(commit.as_ref()?)?, branch),
            (WorktreeState::Here, None) => Site::Worktree(claim.project_root.clone().into()),
            _ => Site::Branch(branch?),
        };
        Self::at(here, board, claim, site)
    }

    /// The same when its holder, or somebody unknown, is speaking from this worktree.
    pub(super) fn from_here(here: &Workplace<'_>, board: &Board, claim: &Claim) -> Option<Self> {
        let (root, branch) = (&here.project.root, &here.worktree.checkout().git_branch);
        let main = Repository::around(root)?.main_checkout();
        // Agents often claim first, and then make the worktree that they work in.
        let has_moved_out = main.as_deref() == Some(Path::new(&claim.project_root))
            && main.as_ref() != Some(root)
            && worktree_of(here, claim) == WorktreeState::Here
            && board.claims.live_in(&here.worktree.root, here.worktree.machine.as_deref(), here.store.now()).is_empty();
        let own = Self::at(here, board, claim, Site::Worktree(root.clone()))?;
        let is_on_its_branch = branch.is_some()
            && *branch == claim.progress.git_branch
            && worktree_of(here, claim) != WorktreeState::OtherMachine;
        if is_on_its_branch || has_moved_out && own.answer().is_ok_and(|work| !work.files.is_empty()) {
            Some(own)
        } else {
            Self::about(here, board, claim)
        }
    }

    fn at(here: &Workplace<'_>, board: &Board, claim: &Claim, site: Site) -> Option<Self> {
        let progress = &claim.progress;
        let histories =
            board.claims.histories.all.iter().filter(|it| claim.held().any(|own| own.is_alike(&it.subject)));
        let is_recorded = progress.start_commit.is_some() || progress.git_branch.is_some();
        here.worktree.git.as_ref().map(|_| Self {
            site,
            start: is_recorded.then(|| progress.start_commit.as_deref().and_then(Commit::parse)),
            trunk: here.tip().map(|tip| tip.commit.clone()),
            earlier: histories.flat_map(|history| &history.commits).filter_map(|id| Commit::parse(id)).collect(),
            own_root: here.project.root.clone(),
        })
    }

    fn git(&self) -> Result<Git> {
        let root = if let Site::Worktree(root) = &self.site { root } else { &self.own_root };
        Git::at(root).ok_or_else(|| {
            let message = format!("{} is no worktree any more", root.display());
            Error::new(project_state_base::Code::GitUnavailable, message, "see `git worktree list`")
        })
    }

    pub(super) fn answer(&self) -> Result<Work> {
        let git = self.git()?;
        let (head, uncommitted) = match &self.site {
            Site::Worktree(_) => git.uncommitted().map(|(head, files)| (head, Some(files)))?,
            Site::Branch(name) => (Head { commit: git.branch_tip(name)?, branch: Some(name.clone()) }, None),
            Site::Commit(commit, branch) => (Head { commit: Some(commit.clone()), branch: branch.clone() }, None),
        };
        let steps = match (&head.commit, &self.start) {
            (Some(tip), Some(start)) => Some(git.own_steps(tip, start.as_ref(), self.trunk.as_ref())?),
            (None, Some(_)) if uncommitted.is_some() => Some(Vec::new()),
            _ => None,
        };
        // Without its worktree, a branch that has not moved says nothing of the work.
        let steps = steps.filter(|steps| uncommitted.is_some() || !steps.is_empty());
        let head = Head { commit: head.commit.filter(|_| uncommitted.is_some() || steps.is_some()), ..head };
        let mut committed = net_changes(steps.as_deref().unwrap_or_default());
        head.commit.iter().try_for_each(|tip| self.add_earlier_work(&git, tip, &mut committed))?;
        let files = committed.keys().chain(uncommitted.iter().flatten().map(|file| &file.path)).cloned().collect();
        Ok(Work { head, uncommitted, commits: steps.map(|steps| steps.len() as u64), files, committed })
    }

    /// If `tip` goes on from an earlier attempt, that one's files are the work's too. All are then compared with the
    /// trunk, since a merge may have settled a conflict in them.
    fn add_earlier_work(&self, git: &Git, tip: &Commit, own: &mut BTreeMap<String, Change>) -> Result<()> {
        let Some(trunk) = self.trunk.as_ref().filter(|_| !self.earlier.is_empty()) else { return Ok(()) };
        let Some(attempt) = git.commits_beyond(tip, trunk)?.into_iter().find(|it| self.earlier.contains(it)) else {
            return Ok(());
        };
        let beyond_trunk = |commit: &Commit| -> Result<Vec<Change>> {
            let fork = git.merge_base(commit, trunk)?;
            Ok(fork.map(|fork| git.changes_between(&fork, commit)).transpose()?.unwrap_or_default())
        };
        let attempted = BTreeSet::from_iter(beyond_trunk(&attempt)?.into_iter().map(|change| change.path));
        let changes =
            beyond_trunk(tip)?.into_iter().filter(|it| attempted.contains(&it.path) || own.contains_key(&it.path));
        *own = changes.map(|change| (change.path.clone(), change)).collect();
        Ok(())
    }

    /// What `work` has done to the files outside the plan, uncommitted ones included; none if that is unknown.
    pub(super) fn changes(&self, work: &Work, is_plan: impl Fn(&str) -> bool) -> Result<Option<Vec<FileChange>>> {
        let mut changes = work.committed.clone();
        if let Site::Worktree(root) = &self.site {
            let dirty =
                Vec::from_iter(work.uncommitted.iter().flatten().filter(|it| !is_plan(&it.path)).take(FILES_RECORDED));
            let kind = |file: &Uncommitted| root.join(&file.path).symlink_metadata().map(|it| it.is_file());
            // A link or a submodule has no content that we could name.
            let regular = Vec::from_iter(dirty.iter().copied().filter(|file| kind(file).unwrap_or(false)));
            let blobs = self.git()?.blobs_of(&Vec::from_iter(regular.iter().map(|file| file.path.as_str())))?;
            let removed = dirty.iter().copied().filter(|file| kind(file).is_err()).map(|file| (file, None));
            for (file, after) in regular.into_iter().zip(blobs).chain(removed) {
                let unchanged = || Change { path: file.path.clone(), before: file.committed.clone(), after: None };
                changes.entry(file.path.clone()).or_insert_with(unchanged).after = after;
            }
        }
        let changes = changes.into_values().filter(|it| it.before != it.after && !is_plan(&it.path));
        Ok(work.commits.map(|_| changes.take(FILES_RECORDED).map(Into::into).collect()))
    }
}

impl Work {
    pub(super) fn is_dirty(&self) -> Option<bool> {
        self.uncommitted.as_ref().map(|files| !files.is_empty())
    }

    /// The record of it, for the end of `claim`. Its commits are kept, so that removing its branch loses nothing.
    pub(super) fn record(&self, here: &Workplace<'_>, claim: &Claim) -> (Option<GitHead>, Evidence) {
        let keep = |(git, commit): (&Git, &Commit)| git.keep(claim.id.short(), commit).map_err(Error::from);
        let kept = here
            .worktree
            .git
            .as_ref()
            .zip(self.head.commit.as_ref())
            .filter(|_| self.commits > Some(0) || !self.committed.is_empty())
            .map(keep);
        let is_known = self.commits.is_some() || self.uncommitted.is_some();
        let evidence = Evidence {
            dirty: self.is_dirty(),
            changed_files_total: self.files.len(),
            changed_files: is_known.then(|| self.files.iter().take(FILES_RECORDED).cloned().collect()),
            kept_as: here.notices.tolerate(kept.transpose()).map(|()| Git::kept_ref(claim.id.short())),
            checked: None,
        };
        (Some(self.head.clone().into()), evidence)
    }
}

/// What each of `claims` has changed; none where git cannot say. The worktrees are asked side by side, and those
/// claims that started alike in one are asked about once.
pub(super) fn work_under_each(here: &Workplace<'_>, board: &Board, claims: &[&Claim]) -> Vec<Option<Work>> {
    let inquiries = Vec::from_iter(claims.iter().map(|claim| Inquiry::about(here, board, claim)));
    let distinct = Vec::from_iter(BTreeSet::from_iter(inquiries.iter().flatten()));
    let answers: BTreeMap<&Inquiry, Result<Work>> = thread::scope(|scope| {
        let shares = distinct.chunks(distinct.len().div_ceil(WORKTREES_ASKED_AT_ONCE).max(1));
        let askers = Vec::from_iter(
            shares.map(|share| scope.spawn(|| Vec::from_iter(share.iter().map(|it| (*it, it.answer()))))),
        );
        askers.into_iter().flat_map(|asker| asker.join().unwrap_or_default()).collect()
    });
    let work = |inquiry: &Option<Inquiry>| here.notices.tolerate(answers.get(inquiry.as_ref()?)?.clone().map(Some));
    inquiries.iter().map(work).collect()
}
