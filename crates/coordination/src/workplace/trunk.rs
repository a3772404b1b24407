//! The branch where work ends up, and what it has.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use project_state_base::{Code, Error, Notices, Result};
use project_state_git::{Commit, Git, Repository};
use project_state_workspace::Project;
use project_state_workspace::committed::{closed_in, plan_in};

use super::line::{Footprint, Line, net_changes};
use super::worktree::Worktree;
use crate::board::presence::Presence;
use crate::board::{Finished, Identities};
use crate::model::{Attempt, FileChange, Subject};
use crate::store::CoordinationStore;

/// How many versions of a ledger are read to see whether an item was ever closed.
const VERSIONS_READ: usize = 24;

/// The trunk as it is now.
#[derive(Debug, Clone)]
pub(crate) struct Tip {
    pub(crate) name: String,
    pub(crate) commit: Commit,
}

pub(crate) struct Trunk<'a> {
    project: &'a Project,
    notices: &'a Notices,
    store: &'a CoordinationStore<'a>,
    git: Option<Git>,
    tip: OnceCell<Result<Option<Tip>>>,
    fork: OnceCell<Option<Commit>>,
    plans: [OnceCell<Option<Identities>>; 2],
    lines: RefCell<HashMap<Commit, Line>>,
}

impl<'a> Trunk<'a> {
    pub(super) fn new(project: &'a Project, notices: &'a Notices, store: &'a CoordinationStore<'a>) -> Self {
        let (tip, fork, plans, lines) = Default::default();
        Self { project, notices, store, git: Git::at(&project.root), tip, fork, plans, lines }
    }

    /// None without git, and before the first commit.
    pub(crate) fn find(&self, worktree: &Worktree<'_>) -> Result<Option<&Tip>> {
        let find = || self.git.as_ref().map_or(Ok(None), |git| self.look_up(git, worktree));
        self.tip.get_or_init(find).as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// Saves asking git for what it has just said.
    pub(crate) fn remember(&self, tip: Tip) {
        self.tip.get_or_init(|| Ok(Some(tip)));
    }

    fn look_up(&self, git: &Git, worktree: &Worktree<'_>) -> Result<Option<Tip>> {
        if let Some(name) = self.project.fixed_trunk() {
            let next_step = "name a branch, such as main or origin/main, with --trunk or `trunk:` in the settings";
            let unknown =
                || Error::new(Code::SettingInvalid, format!("the trunk `{name}` is no branch here"), next_step);
            return Ok(Some(Tip { name: name.clone(), commit: git.branch_tip(name)?.ok_or_else(unknown)? }));
        }
        let main = Repository::around(&self.project.root).and_then(|repository| repository.main_checkout());
        let (branch, commit) =
            match worktree.head().filter(|head| head.branch.is_some() && main.as_ref() == Some(&self.project.root)) {
                Some(head) => (head.branch.clone(), head.head.as_deref().and_then(Commit::parse)),
                None => git.main_head().map(|head| (head.branch, head.commit))?,
            };
        let found = if branch.is_some() { branch.zip(commit) } else { git.default_branch()? };
        Ok(found.map(|(name, commit)| Tip { name, commit }))
    }

    /// The newest commit that `head` shares with `tip`.
    pub(super) fn fork(&self, head: &Commit, tip: &Tip) -> Option<&Commit> {
        let find = || match self.git.as_ref() {
            Some(git) if *head != tip.commit => {
                self.notices.tolerate(git.merge_base(head, &tip.commit).map_err(Into::into))
            }
            _ => Some(head.clone()),
        };
        self.fork.get_or_init(find).as_ref()
    }

    pub(super) fn plan(&self, tip: &Tip) -> Option<&Identities> {
        self.plans[0].get_or_init(|| self.read_plan(&tip.commit, &tip.name)).as_ref()
    }

    pub(super) fn plan_at_fork(&self, fork: &Commit) -> Option<&Identities> {
        self.plans[1].get_or_init(|| self.read_plan(fork, fork.as_str())).as_ref()
    }

    fn read_plan(&self, commit: &Commit, name: &str) -> Option<Identities> {
        let plan = plan_in(self.project, self.git.as_ref()?, commit);
        let named =
            |error: Error| Error::new(error.code, format!("the plan on {name} is unknown: {error}"), error.next_step);
        self.notices.tolerate(plan.map_err(named)).map(Identities::of)
    }

    /// Whether the history of `tip` has the work of `finish`.
    pub(crate) fn presence(&self, tip: &Commit, finish: &Finished) -> Presence {
        self.presence_by(tip, &finish.claim, || self.footprint_of(finish))
    }

    /// The same for an attempt that is at hand.
    pub(crate) fn presence_of(&self, tip: &Commit, attempt: &Attempt, changes: Option<Vec<FileChange>>) -> Presence {
        self.presence_by(tip, &attempt.claim.id, || self.footprint(attempt, changes))
    }

    fn presence_by(
        &self,
        tip: &Commit,
        claim: &crate::model::Id,
        work: impl FnOnce() -> Result<Footprint>,
    ) -> Presence {
        let verdict = self.on_line(tip, |line| match line.verdicts.presences.get(claim) {
            Some(known) => Ok(*known),
            None => {
                let work = work()?;
                let verdict = line.presence_of(&work)?;
                // Work that is unknown now may be known once it is committed.
                line.verdicts.presences.extend(work.changes.map(|_| (claim.clone(), verdict)));
                Ok(verdict)
            }
        });
        verdict.unwrap_or(Presence::Unknown)
    }

    /// Whether the history of `tip` has had the item of `finish` closed at any time since its claim.
    pub(super) fn was_closed(
        &self,
        tip: &Commit,
        finish: &Finished,
        file_now: impl FnOnce() -> Option<String>,
    ) -> bool {
        let (Subject::Item { entity, title }, Some(git)) = (&finish.subject, &self.git) else { return false };
        let verdict = self.on_line(tip, |line| {
            if let Some(known) = line.verdicts.were_closed.get(&finish.claim) {
                return Ok(*known);
            }
            let Some(file) = entity.place.as_ref().map(|it| it.file.clone()).or_else(file_now) else {
                return Ok(false);
            };
            let has_namesakes = entity.place.as_ref().is_none_or(|place| place.namesakes > 0);
            let is_it = |(uri, words): &(String, Option<String>)| {
                words == title && (!has_namesakes || uri == entity.uri.as_str())
            };
            let closing_file = self.project.ledger_files().layout.closing_file(&file);
            let file = closing_file.clone().unwrap_or(file);
            let mut was_closed = false;
            for version in
                line.contents_of(&file, self.footprint_of(finish)?.since.as_ref())?.iter().take(VERSIONS_READ)
            {
                was_closed = was_closed
                    || match version {
                        Some(_) if closing_file.is_some() => true,
                        Some(version) => closed_in(self.project, git, &file, version)?.iter().any(is_it),
                        None => finish.was_closed(),
                    };
            }
            line.verdicts.were_closed.insert(finish.claim.clone(), was_closed);
            Ok(was_closed)
        });
        verdict.unwrap_or(false)
    }

    /// None if git cannot say, as in a clone that has not fetched the commit where a claim began.
    fn on_line<T>(&self, tip: &Commit, ask: impl FnOnce(&mut Line) -> Result<T>) -> Option<T> {
        let (git, mut lines) = (self.git.as_ref()?, self.lines.borrow_mut());
        let line =
            lines.entry(tip.clone()).or_insert_with(|| Line::to(tip.clone(), git.clone(), self.project.runs.cache()));
        ask(line).ok()
    }

    fn footprint_of(&self, finish: &Finished) -> Result<Footprint> {
        let recorded = self.store.newest_attempt(&finish.filed_under, |attempt| attempt.claim.id == finish.claim)?;
        let unknown = Footprint { trailer: String::new(), since: None, commit: None, changes: None };
        recorded.map_or(Ok(unknown), |(attempt, changes)| self.footprint(&attempt, changes))
    }

    fn footprint(&self, attempt: &Attempt, changes: Option<Vec<FileChange>>) -> Result<Footprint> {
        let progress = &attempt.claim.progress;
        let [trunk, start, commit] = [&progress.trunk_commit, &progress.start_commit, &progress.git_commit]
            .map(|id| id.as_deref().and_then(Commit::parse));
        let changes = match (changes, self.git.as_ref().zip(commit.as_ref())) {
            (None, Some((git, commit))) => self.changes_by_commits(git, attempt, start.as_ref(), commit)?,
            (changes, _) => changes,
        };
        Ok(Footprint {
            trailer: attempt.claim.id.trailer(),
            since: trunk.or(start),
            commit: commit.filter(|_| attempt.evidence.dirty == Some(false)),
            changes,
        })
    }

    /// Version 2 recorded only the names of the files, so their contents come from its commits. What was not committed
    /// then is in the next commit on its branch, if that has those files.
    fn changes_by_commits(
        &self,
        git: &Git,
        attempt: &Attempt,
        start: Option<&Commit>,
        commit: &Commit,
    ) -> Result<Option<Vec<FileChange>>> {
        let (evidence, is_plan) = (&attempt.evidence, self.project.plan_files());
        let Some(named) = &evidence.changed_files else { return Ok(None) };
        let branch = attempt.claim.progress.git_branch.as_ref().filter(|_| evidence.dirty == Some(true));
        let later = branch.map(|name| git.branch_tip(name)).transpose()?.flatten();
        let next =
            later.map(|tip| git.own_steps(&tip, Some(commit), None)).transpose()?.and_then(|mut steps| steps.pop());
        let steps = Vec::from_iter(next.into_iter().chain(git.own_steps(commit, start, None)?));
        let mut changes = net_changes(&steps);
        let own = named.iter().filter(|path| !is_plan(path)).map(|path| changes.remove(path).map(Into::into));
        Ok(own.collect())
    }
}
