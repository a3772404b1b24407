//! Builds one task's commit on top of a candidate: its work, merged, and its close.

use project_state_base::text::{clipped, on_one_line};
use project_state_base::{Code, Error, Result};
use project_state_git::{Bench, Commit, GitError};
use project_state_workspace::{Project, Reading};

use super::plan_files::{close_own, fault_in, merge_without_marks};
use super::waiting::{Foundation, Work};
use super::yard::Yard;
use crate::board::Identities;
use crate::model::{SentBack, Subject};
use crate::workplace::Workplace;

const SEE_TO_GIT: &str = "see to git's identity, signing and hooks, which `land` does not bypass; no work is lost";
const FILES_LISTED: usize = 20;
const LONGEST_SUBJECT: usize = 200;

/// The trunk's tip with some work on top, in our worktree.
pub(super) struct Candidate<'a> {
    here: &'a Workplace<'a>,
    yard: &'a Yard,
    pub(super) tip: Commit,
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

impl<'a> Candidate<'a> {
    /// `here` is our worktree, at the trunk's `tip`.
    pub(super) fn on(here: &'a Workplace<'a>, yard: &'a Yard, tip: Commit) -> Self {
        Self { here, yard, tip, plan: None }
    }

    /// Unless `work` is added, the worktree is as it was.
    pub(super) fn add(&mut self, work: &Work, foundations: &[Foundation], others: &[Work]) -> Result<Added> {
        if let Some(doubt) = work.doubt.clone().filter(|_| !work.is_approved()) {
            return Ok(Added::Held(doubt));
        }
        let bench = self.yard.bench()?;
        let own =
            work.source.as_ref().map(|it| bench.git.commits_beyond(it, &self.tip)).transpose()?.unwrap_or_default();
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
            return Ok(Added::Refused(SentBack { cause, ..SentBack::default() }));
        }
        let source = work.source.as_ref().filter(|_| !own.is_empty());
        let added = self.build(bench, work, source, newest.map(|it| &it.commit))?;
        match &added {
            Added::Yes(commit) => (self.tip, self.plan) = (commit.clone(), None),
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

    /// `squashed` is a commit under the `source` whose task has landed, though not as that commit.
    fn build(
        &mut self,
        bench: &Bench,
        work: &Work,
        source: Option<&Commit>,
        squashed: Option<&Commit>,
    ) -> Result<Added> {
        let (here, trunk) = (self.here, &self.yard.trunk);
        let refused = |cause: String, mut files: Vec<String>| {
            files.truncate(FILES_LISTED);
            Ok(Added::Refused(SentBack { cause, files, ..SentBack::default() }))
        };
        let read = |project: &Project| Reading::of(project, here.notices).view().map(|view| view.map(Identities::of));
        let before = self.plan.take().map_or_else(|| read(here.project), Ok)?;
        let before = &*self.plan.insert(before);
        let (mut project, mut changed_plan) = (None, None);
        if let Some(source) = source {
            let Some(fork) = bench.git.merge_base(&self.tip, source)? else {
                return refused(format!("it shares no history with {trunk}"), Vec::new());
            };
            let squashed = squashed.filter(|it| bench.git.is_ancestor(&fork, it).unwrap_or(false));
            let base = squashed.unwrap_or(&fork);
            let is_plan = here.project.plan_files();
            let plan_files = Vec::from_iter(
                bench.git.changes_between(base, source)?.into_iter().map(|it| it.path).filter(|it| is_plan(it)),
            );
            let has_conflicts = !bench
                .merge(source, squashed, here.project.settings.squashes)
                .map_err(|cause| Error::caused_by(Code::CannotLand, cause, SEE_TO_GIT))?
                .is_empty();
            let mut conflicts = Vec::new();
            if !plan_files.is_empty() {
                conflicts = merge_without_marks(bench, here.project, &plan_files, [base, &self.tip, source])?;
            }
            if has_conflicts {
                conflicts
                    .extend(bench.conflicts()?.into_iter().filter(|it| !conflicts.contains(it)).collect::<Vec<_>>());
            }
            if !conflicts.is_empty() {
                return refused(format!("it conflicts with {trunk}"), conflicts);
            }
            let merged = match self.yard.project() {
                Ok(merged) => project.insert(merged),
                Err(cause) => return refused(format!("it breaks the settings: {cause}"), Vec::new()),
            };
            if merged.settings.commands != here.project.settings.commands && !work.is_approved() {
                return Ok(Added::Held("it changes the commands in the settings".into()));
            }
            if !plan_files.is_empty() {
                let after = match read(merged) {
                    Ok(after) => changed_plan.insert(after),
                    Err(cause) => return refused(format!("it breaks the plan: {cause}"), plan_files),
                };
                let own = |plan: &'_ Identities| match &work.finish.subject {
                    Subject::Item { entity, title } => {
                        fault_in(plan, after.as_ref(), plan.find(entity, title.as_deref()).item())
                    }
                    Subject::Task { .. } => fault_in(plan, after.as_ref(), None),
                };
                if let Some(fault) = before.as_ref().and_then(own) {
                    return refused(fault, plan_files);
                }
            }
        }
        if let Some(plan) = changed_plan.as_ref().unwrap_or(before) {
            let project = project.as_ref().unwrap_or(here.project);
            match close_own(here, bench, project, plan, &work.finish.subject, work.source.as_ref()) {
                Ok(files) => bench.stage(&files)?,
                Err(doubt) if doubt.code == Code::ItemInDoubt => return refused(doubt.to_string(), Vec::new()),
                Err(other) => return Err(other),
            }
        }
        self.commit(bench, work)
    }

    fn commit(&self, bench: &Bench, work: &Work) -> Result<Added> {
        let subject = subject_of(work);
        let message = format!("{subject}\n\nTask: {}\n{}\n", on_one_line(&work.task), work.finish.claim.trailer());
        let refusal = match bench.commit(&message) {
            Ok(commit) => return Ok(Added::Yes(commit)),
            Err(refusal @ GitError::Failed { .. }) => refusal,
            Err(other) => return Err(other.into()),
        };
        // If the same commit is refused without the work, the work is not to blame.
        bench.reset(&self.tip)?;
        match bench.commit(&message) {
            Ok(_) => Ok(Added::Refused(SentBack {
                cause: format!("its commit was refused: {refusal}"),
                ..SentBack::default()
            })),
            Err(cause) => Err(Error::new(
                Code::CannotLand,
                format!("the commit `{subject}` is refused even without its work: {cause}"),
                SEE_TO_GIT,
            )),
        }
    }
}

fn subject_of(work: &Work) -> String {
    clipped(&on_one_line(work.title.as_deref().unwrap_or(&work.task)), LONGEST_SUBJECT)
}
