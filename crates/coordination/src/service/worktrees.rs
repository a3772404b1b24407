//! What can be seen of claims' work in their worktrees, and where two of them meet.

use std::collections::BTreeSet;
use std::path::Path;

use project_state_git::{Commit, Git};
use project_state_projector::model::Uri;
use project_state_projector::packages::Packages;
use project_state_projector::work::paths_overlap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Agent, Claim, Evidence, GitHead, Id};
use crate::workplace::Workplace;

const FILES_RECORDED: usize = 200;
const FILES_LISTED: usize = 10;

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

/// Live claims that work on the same files.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Overlap {
    /// The two claims.
    pub claims: [Id; 2],
    /// Their holders.
    pub agents: [Agent; 2],
    /// Their titles, or else their scopes.
    pub titles: [String; 2],
    /// The first ten of the files.
    pub files: Vec<String>,
    /// How many there are.
    pub files_total: usize,
}

/// Live claims that work in the same packages.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PackageOverlap {
    /// The two claims.
    pub claims: [Id; 2],
    /// Their holders.
    pub agents: [Agent; 2],
    /// The first ten of the packages.
    pub packages: Vec<Uri>,
    /// How many there are.
    pub packages_total: usize,
}

impl PackageOverlap {
    /// None if there are no `packages`.
    fn of<'a>(claims: [&Claim; 2], packages: impl Iterator<Item = &'a Uri> + Clone) -> Option<Self> {
        let packages_total = packages.clone().count();
        (packages_total > 0).then(|| Self {
            claims: claims.map(|claim| claim.id.clone()),
            agents: claims.map(|claim| claim.agent.clone()),
            packages: packages.take(FILES_LISTED).cloned().collect(),
            packages_total,
        })
    }
}

impl Overlap {
    /// None if there are no `files`.
    pub(super) fn of(claims: [&Claim; 2], files: impl IntoIterator<Item = String>) -> Option<Self> {
        let mut files = Vec::from_iter(files);
        let files_total = files.len();
        files.truncate(FILES_LISTED);
        (files_total > 0).then(|| Self {
            claims: claims.map(|claim| claim.id.clone()),
            agents: claims.map(|claim| claim.agent.clone()),
            titles: claims.map(|claim| claim.title_or_scope().into()),
            files,
            files_total,
        })
    }
}

/// What has happened in a worktree since a claim was made there.
#[derive(Debug, Clone)]
pub(super) struct Work {
    pub(super) head: GitHead,
    pub(super) is_dirty: bool,
    /// None if the claim did not record where it started.
    pub(super) commits: Option<u64>,
    /// From the project's root, committed or not.
    files: BTreeSet<String>,
}

/// A live claim, with the files that it names or has changed.
pub(super) struct BusyFiles {
    pub(super) claim: Claim,
    files: BTreeSet<String>,
}

impl BusyFiles {
    /// Those of its files that any of `wanted` covers, each in the more exact of the two spellings.
    pub(super) fn shared_with(&self, wanted: &[String]) -> BTreeSet<String> {
        let pairs = self.files.iter().flat_map(|busy| wanted.iter().map(move |wanted| (busy, wanted)));
        let shared = pairs.filter(|(busy, wanted)| paths_overlap(busy, wanted));
        shared
            .map(|(busy, wanted)| if wanted.starts_with(busy.as_str()) { wanted.clone() } else { busy.clone() })
            .collect()
    }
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

/// What git says of the work under `claim`; none if its worktree or git cannot be asked.
pub(super) fn work_under(here: &Workplace<'_>, claim: &Claim) -> Option<Work> {
    let git = Git::at(Path::new(&claim.project_root)).filter(|_| worktree_of(here, claim) == WorktreeState::Here)?;
    // Without either, the claim did not record where it started.
    let is_recorded = claim.progress.start_commit.is_some() || claim.progress.git_branch.is_some();
    let (head, uncommitted) = (git.head().ok()?, git.search_for_changes(None).ok()?.finish().ok()?);
    let start = claim.progress.start_commit.as_deref().and_then(Commit::parse);
    let (commits, committed) =
        if is_recorded && start != head.commit { git.own_commits_since(start.as_ref()).ok()? } else { (0, Vec::new()) };
    Some(Work {
        head: head.into(),
        is_dirty: !uncommitted.is_empty(),
        commits: is_recorded.then_some(commits),
        files: uncommitted.into_iter().chain(committed).collect(),
    })
}

/// Where the worktree of `claim` stands, for the record of its end.
pub(super) fn evidence_of(here: &Workplace<'_>, claim: &Claim) -> (Option<GitHead>, Evidence) {
    let Some(work) = work_under(here, claim) else { return Default::default() };
    let evidence = Evidence {
        dirty: Some(work.is_dirty),
        changed_files_total: work.files.len(),
        changed_files: Some(work.files.into_iter().take(FILES_RECORDED).collect()),
        checked: None,
    };
    (Some(work.head), evidence)
}

/// What each of `claims` has changed. Claims that started alike in one worktree are asked about once.
pub(super) fn work_under_each(here: &Workplace<'_>, claims: &[&Claim]) -> Vec<Option<Work>> {
    let mut works: Vec<Option<Work>> = Vec::new();
    for claim in claims {
        let start =
            |it: &Claim| (it.project_root.clone(), it.progress.machine.clone(), it.progress.start_commit.clone());
        let twin = claims.iter().zip(&works).find(|(earlier, _)| start(earlier) == start(claim));
        works.push(twin.map_or_else(|| work_under(here, claim), |(_, work)| work.clone()));
    }
    works
}

/// The pairs of `claims`, in different worktrees, whose `works` have changed the same files or packages.
pub(super) fn overlaps_among(
    here: &Workplace<'_>,
    claims: &[&Claim],
    works: &[Option<Work>],
) -> (Vec<Overlap>, Vec<PackageOverlap>) {
    let view = if claims.len() > 1 { here.plan.view_if_readable() } else { None };
    let packages = here.notices.tolerate(view.map(Packages::of).transpose()).unwrap_or_default();
    let seen = claims.iter().zip(works).filter_map(|(claim, work)| Some((*claim, &work.as_ref()?.files)));
    let seen = Vec::from_iter(seen.map(|(claim, files)| (claim, files, packages.telling_apart(files))));
    let (mut by_file, mut by_package) = (Vec::new(), Vec::new());
    for (place, (first, its_files, its_packages)) in seen.iter().enumerate() {
        for (other, files, packages) in seen[place + 1..].iter().filter(|it| it.0.project_root != first.project_root) {
            by_file.extend(Overlap::of([other, first], its_files.intersection(files).cloned()));
            by_package.extend(PackageOverlap::of([other, first], its_packages.intersection(packages)));
        }
    }
    (by_file, by_package)
}

pub(super) fn busy_files(here: &Workplace<'_>, claims: &[&Claim]) -> Vec<BusyFiles> {
    let busy = |(claim, work): (&&Claim, Option<Work>)| {
        let changed = work.into_iter().flat_map(|work| work.files);
        BusyFiles { claim: (*claim).clone(), files: changed.chain(claim.progress.files.iter().cloned()).collect() }
    };
    claims.iter().zip(work_under_each(here, claims)).map(busy).collect()
}
