//! Where the work of two live claims meets.

use std::collections::BTreeSet;

use project_state_projector::model::Uri;
use project_state_projector::packages::Packages;
use project_state_projector::work::PathSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::worktrees::{Work, work_under_each};
use crate::board::Board;
use crate::model::{Agent, Claim, Id};
use crate::workplace::Workplace;

const FILES_LISTED: usize = 10;
/// Choosing needs only a hint of who is on which files, and must not slow down as agents are added.
const WORKTREES_ASKED_FOR_A_HINT: usize = 4;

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

/// A live claim, with the files that it names or has changed.
pub(super) struct BusyFiles {
    pub(super) claim: Claim,
    files: Vec<String>,
}

impl BusyFiles {
    /// The live claims but `own`. Only the newest few have their worktrees asked.
    pub(super) fn all(here: &Workplace<'_>, board: &Board, own: Option<&Id>) -> Vec<Self> {
        let claims = Vec::from_iter(board.claims.live(here.store.now()).filter(|claim| Some(&claim.id) != own));
        let mut asked = BTreeSet::new();
        let is_asked = |claim: &&Claim| {
            asked.contains(&claim.project_root)
                || asked.len() < WORKTREES_ASKED_FOR_A_HINT && asked.insert(claim.project_root.clone())
        };
        let (near, far): (Vec<_>, Vec<_>) = claims.into_iter().partition(is_asked);
        let works = work_under_each(here, board, &near).into_iter().chain(std::iter::repeat(None));
        let busy = |(claim, work): (&Claim, Option<Work>)| {
            let changed = work.into_iter().flat_map(|work| work.files);
            Self { claim: claim.clone(), files: changed.chain(claim.progress.files.iter().cloned()).collect() }
        };
        near.into_iter().chain(far).zip(works).map(busy).collect()
    }

    /// Those of its files that any of `wanted` covers, each in the more exact of the two spellings.
    pub(super) fn shared_with(&self, wanted: &[String]) -> Vec<String> {
        PathSet::of(wanted).shared_with(&PathSet::of(&self.files)).into_iter().map(String::from).collect()
    }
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
