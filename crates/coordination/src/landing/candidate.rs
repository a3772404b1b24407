//! Builds one task's commit on top of a candidate: its work, merged, and its close.

use project_state_base::secrets::masked_prose;
use project_state_base::text::{clipped, on_one_line};
use project_state_base::{Code, Error, Result, both};
use project_state_git::{Bench, Commit, GitError, Offshoot};
use project_state_workspace::{Project, Reading};

use super::plan_files::{close_own, exports_of, merge_without_marks, untick};
use super::plan_rules::PlanChange;
use super::waiting::{Foundation, Work};
use super::yard::Yard;
use crate::board::Identities;
use crate::model::SentBack;
use crate::workplace::Workplace;

const SEE_TO_GIT: &str =
    "check the disk, and git's identity, signing and hooks, which `land` does not bypass; no work is lost";
const FILES_LISTED: usize = 20;
const LONGEST_SUBJECT: usize = 200;

/// The trunk's tip with some work on top, in our worktree.
pub(super) struct Candidate<'a> {
    here: &'a Workplace<'a>,
    yard: &'a Yard,
    pub(super) tip: Commit,
    is_trunk_alone: bool,
    /// The plan at the tip, once it has been read there.
    plan: Option<Option<Identities>>,
}

pub(super) enum Added {
    Yes(Commit),
    /// It contains the commits of this task, which have not landed.
    BuiltOn(String),
    Refused(SentBack),
    /// It needs a person's approval, for this reason.
    Held(String),
}

/// The commits to merge.
#[derive(Clone, Copy)]
struct Merge<'a> {
    source: &'a Commit,
    /// Where it left the candidate's history.
    fork: &'a Commit,
    /// A commit between the two whose task has landed, though not as that commit.
    squashed: Option<&'a Commit>,
}

impl<'a> Candidate<'a> {
    /// `here` is our worktree, at the trunk's `tip`, whose `plan` may have been read already.
    pub(super) fn on(here: &'a Workplace<'a>, yard: &'a Yard, tip: Commit, plan: Option<Option<Identities>>) -> Self {
        Self { here, yard, tip, is_trunk_alone: true, plan }
    }

    /// Unless `work` is added, the worktree is as it was.
    pub(super) fn add(&mut self, work: &Work, foundations: &[Foundation], others: &[Work]) -> Result<Added> {
        if let Some(doubt) = work.doubt.clone().filter(|_| !work.is_approved()) {
            return Ok(Added::Held(doubt));
        }
        let bench = self.yard.bench()?;
        let Offshoot { commits: own, fork } = match &work.source {
            Some(source) if !self.is_trunk_alone => bench.git.offshoot(source, &self.tip)?,
            _ => work.beyond_trunk.clone(),
        };
        let beneath = Vec::from_iter(
            own.iter()
                .flat_map(|commit| foundations.iter().filter(move |it| it.commit == *commit && it.task != work.task)),
        );
        // A task that was redone on top of a later one is both under and above it. It has to bring that one along.
        let is_entwined = |task: &String| {
            let theirs =
                others.iter().find(|it| it.task == *task && it.doubt.is_none()).and_then(|it| it.source.as_ref());
            let mut ours = foundations.iter().filter(|it| it.task == work.task && own.contains(&it.commit));
            theirs
                .filter(|it| own.contains(it))
                .is_some_and(|theirs| ours.any(|it| bench.git.is_ancestor(&it.commit, theirs).unwrap_or(false)))
        };
        // The newest has all that is older, so only an unlanded one above every landed one is in the way.
        let newest = beneath.into_iter().find(|it| it.has_landed || !is_entwined(&it.task));
        if let Some(unlanded) = newest.filter(|it| !it.has_landed) {
            return Ok(Added::BuiltOn(unlanded.task.clone()));
        }
        if self.is_on_reverted_work(bench, work, foundations)? {
            let cause = format!("it builds on its earlier work, which {} has reverted", self.yard.trunk);
            return Ok(refused(cause, Vec::new()));
        }
        let merge = match (work.source.as_ref().filter(|_| !own.is_empty()), &fork) {
            (None, _) => None,
            (Some(source), Some(fork)) => {
                let is_above_fork = |commit: &&Commit| bench.git.is_ancestor(fork, commit).unwrap_or(false);
                Some(Merge { source, fork, squashed: newest.map(|landed| &landed.commit).filter(is_above_fork) })
            }
            (Some(_), None) => {
                return Ok(refused(format!("it shares no history with {}", self.yard.trunk), Vec::new()));
            }
        };
        let added = self.build(bench, work, merge)?;
        match &added {
            Added::Yes(commit) => (self.tip, self.is_trunk_alone, self.plan) = (commit.clone(), false, None),
            _ => bench.reset(&self.tip)?,
        }
        Ok(added)
    }

    /// A merge skips the commits that the trunk has had, so such work would land without its beginning.
    fn is_on_reverted_work(&self, bench: &Bench, work: &Work, foundations: &[Foundation]) -> Result<bool> {
        let (git, Some(source)) = (&bench.git, &work.source) else { return Ok(false) };
        for earlier in foundations.iter().filter(|it| it.task == work.task && it.commit != *source) {
            if git.is_ancestor(&earlier.commit, source)? && git.is_ancestor(&earlier.commit, &self.tip)? {
                let unseen = git.last_steps(&self.tip, git.count_steps(&self.tip, Some(source))?)?;
                let revert = format!("Revert \"{}\"", subject_of(work));
                return Ok(unseen.iter().any(|step| step.text.contains(&revert)));
            }
        }
        Ok(false)
    }

    /// Without a `merge`, only the task's close is missing.
    fn build(&mut self, bench: &Bench, work: &Work, merge: Option<Merge<'_>>) -> Result<Added> {
        let here = self.here;
        let read = |project: &Project| Reading::of(project, here.notices).view().map(|view| view.map(Identities::of));
        let before = self.plan.take().map_or_else(|| read(here.project), Ok)?;
        let before = &*self.plan.insert(before);
        let (mut project, mut changed_plan, is_plan) = (None, None, here.project.plan_files());
        let (before, own) = (before.as_ref(), &work.finish.subject);
        let unchanged = PlanChange { before, after: before, own, files: &[], is_plan: &is_plan };
        if let Some(merge) = merge {
            let (plan_files, conflicts) = merge.stage(bench, here.project, &self.tip, &is_plan)?;
            if !conflicts.is_empty() {
                return Ok(refused(format!("it conflicts with {}", self.yard.trunk), conflicts));
            }
            let merged = match self.yard.project() {
                Ok(merged) => &*project.insert(merged),
                Err(cause) => return Ok(refused(format!("it breaks the settings: {cause}"), Vec::new())),
            };
            if merged.settings.commands != here.project.settings.commands && !work.is_approved() {
                return Ok(Added::Held("it changes the commands in the settings".into()));
            }
            if !plan_files.is_empty() {
                let mut after = match read(merged) {
                    Ok(after) => after,
                    Err(cause) => return Ok(refused(format!("it breaks the plan: {cause}"), plan_files)),
                };
                let is_export = exports_of(merged);
                let files: Vec<String> = plan_files.iter().filter(|path| !is_export(path)).cloned().collect();
                let change = PlanChange { files: &files, ..unchanged };
                let ticked = PlanChange { after: after.as_ref(), ..change }.stray_ticks()?;
                if !ticked.is_empty() {
                    untick(bench, merged, &ticked, here.notices)?;
                    after = read(merged)?;
                }
                if let Some(fault) = (PlanChange { after: after.as_ref(), ..change }).fault()? {
                    return Ok(refused(fault, plan_files));
                }
                changed_plan = Some(after);
            }
        }
        let change = PlanChange { after: changed_plan.as_ref().map_or(before, Option::as_ref), ..unchanged };
        match close_own(here, bench, project.as_ref().unwrap_or(here.project), &change, work.source.as_ref()) {
            Ok(files) => bench.stage(&files)?,
            Err(doubt) if doubt.code == Code::ItemInDoubt => return Ok(refused(doubt.to_string(), Vec::new())),
            Err(other) => return Err(other),
        }
        self.commit(bench, work, merge.is_some() && !here.project.settings.squashes)
    }

    fn commit(&self, bench: &Bench, work: &Work, is_merge: bool) -> Result<Added> {
        let subject = subject_of(work);
        let message = format!("{subject}\n\nTask: {}\n{}\n", on_one_line(&work.task), work.finish.claim.trailer());
        let commit = || {
            if is_merge {
                bench.run_merge_hook()?;
            }
            bench.commit(&message)
        };
        let refusal = match commit() {
            Ok(commit) => return Ok(Added::Yes(commit)),
            Err(refusal @ GitError::Failed { .. }) => refusal,
            Err(other) => return Err(other.into()),
        };
        // If the same commit is refused without the work, the work is not to blame.
        bench.reset(&self.tip)?;
        match commit() {
            Ok(_) => Ok(refused(format!("its commit was refused: {refusal}"), Vec::new())),
            Err(cause) => Err(Error::new(
                Code::CannotLand,
                format!("the commit `{subject}` is refused even without its work: {cause}"),
                SEE_TO_GIT,
            )),
        }
    }
}

impl Merge<'_> {
    /// Merges into `tip`, without the marks of the source. Gives the files of the plan that the source has changed, and
    /// the files that are in conflict.
    fn stage(
        self,
        bench: &Bench,
        project: &Project,
        tip: &Commit,
        is_plan: impl Fn(&str) -> bool,
    ) -> Result<(Vec<String>, Vec<String>)> {
        let Self { source, fork, squashed } = self;
        let base = squashed.unwrap_or(fork);
        let (changes, merged) = both(
            || bench.git.changes_between(base, source),
            || bench.merge(source, squashed, project.settings.squashes),
        );
        let has_conflicts = !merged.map_err(|cause| Error::caused_by(Code::CannotLand, cause, SEE_TO_GIT))?.is_empty();
        let plan_files: Vec<String> =
            changes?.into_iter().map(|change| change.path).filter(|path| is_plan(path)).collect();
        let mut conflicts = Vec::new();
        if !plan_files.is_empty() {
            conflicts = merge_without_marks(bench, project, &plan_files, [base, tip, source])?;
        }
        if has_conflicts {
            let others: Vec<String> = bench.conflicts()?.into_iter().filter(|path| !conflicts.contains(path)).collect();
            conflicts.extend(others);
        }
        Ok((plan_files, conflicts))
    }
}

fn refused(cause: String, mut files: Vec<String>) -> Added {
    files.truncate(FILES_LISTED);
    Added::Refused(SentBack { cause, files, ..SentBack::default() })
}

fn subject_of(work: &Work) -> String {
    clipped(&on_one_line(&masked_prose(work.title.as_deref().unwrap_or(&work.task))), LONGEST_SUBJECT)
}
