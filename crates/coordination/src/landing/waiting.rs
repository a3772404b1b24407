//! The done work that waits to land, as the trunk's own plan and the journal have it.

use std::collections::{HashMap, HashSet};

use project_state_base::{Code, Result};
use project_state_git::{Commit, Git, Offshoot};
use project_state_workspace::closing::{ItemState, how_to_close};

use super::plan_files::exports_of;
use super::{Settled, Untried};
use crate::board::presence::Presence;
use crate::board::{Finished, Life, Lives, Piece};
use crate::model::{Landing, TaskStatus};
use crate::workplace::Workplace;

/// One task's done work.
#[derive(Debug, Clone)]
pub(super) struct Work {
    pub(super) task: String,
    pub(super) title: Option<String>,
    pub(super) finish: Finished,
    /// The commit that has all of it; none if the trunk has that already, and only its close is missing.
    pub(super) source: Option<Commit>,
    /// What the source has beyond the trunk's tip.
    pub(super) beyond_trunk: Offshoot,
    /// Why it needs a person's approval, if that shows before it is merged.
    pub(super) doubt: Option<String>,
}

/// The last commit of an attempt at some task, which work that is built on it would bring along.
#[derive(Debug, Clone)]
pub(super) struct Foundation {
    pub(super) task: String,
    pub(super) commit: Commit,
    /// Whether the trunk has that task's work.
    pub(super) has_landed: bool,
}

#[derive(Debug, Default)]
pub(super) struct Waiting {
    /// In the order of their claims.
    pub(super) works: Vec<Work>,
    pub(super) untried: Vec<Untried>,
    pub(super) foundations: Vec<Foundation>,
}

impl Work {
    pub(super) fn is_approved(&self) -> bool {
        self.finish.landing == Some(Landing::Approved)
    }

    pub(super) fn settled_as(&self, landing: Landing) -> Settled {
        Settled { task: self.task.clone(), title: self.title.clone(), landing }
    }
}

impl Waiting {
    /// `here` is our worktree, at the trunk's `tip`.
    pub(super) fn at(here: &Workplace<'_>, lives: &Lives<'_>, git: &Git, tip: &Commit) -> Result<Self> {
        let (past, current) = past_and_current(here, lives, git, tip)?;
        let commits = git.commits(current.iter().filter_map(|piece| lives.finish_of(*piece)).flat_map(names_of))?;
        let mut waiting = Self::default();
        for piece in current {
            let life = lives.of(piece);
            waiting.add_foundations(lives, piece, life);
            match Self::work_of(here, lives, &commits, piece, life) {
                Some(Ok(work)) if waiting.works.iter().all(|other| other.finish.claim != work.finish.claim) => {
                    let beyond_trunk = work.source.as_ref().map(|source| git.offshoot(source, tip)).transpose()?;
                    waiting.works.push(Work { beyond_trunk: beyond_trunk.unwrap_or_default(), ..work });
                }
                Some(Err(cause)) => waiting.untried.push(Untried { task: piece.name().into(), cause }),
                _ => {}
            }
        }
        // A past task matters only to work that would bring its commits along, as after a squash.
        let brought: HashSet<Commit> =
            waiting.works.iter().flat_map(|work| work.beyond_trunk.commits.clone()).collect();
        for piece in past {
            if attempts_at(lives, piece).any(|commit| brought.contains(&commit)) {
                waiting.add_foundations(lives, piece, lives.of(piece));
            }
        }
        let orphans = lives.orphans();
        waiting.add_unwanted(here, lives, &orphans, &brought)?;
        let orphans = orphans.into_iter().map(|finish| finish.subject.name().to_owned());
        waiting.untried.extend(orphans.map(|task| Untried { task, cause: "the trunk's plan has no such task".into() }));
        waiting.works.sort_by_key(|work| work.finish.claimed_at);
        Ok(waiting)
    }

    fn add_foundations<'a>(&mut self, lives: &Lives<'a>, piece: Piece<'a>, life: Life<'a>) {
        let has_landed = matches!(life, Life::Finished | Life::Landed(_));
        let foundation = |commit| Foundation { task: piece.name().into(), commit, has_landed };
        self.foundations.extend(attempts_at(lives, piece).map(foundation));
    }

    /// The tasks that have left the plan or were dropped, whose commits must not be `brought` along by other work.
    fn add_unwanted(
        &mut self,
        here: &Workplace<'_>,
        lives: &Lives<'_>,
        orphans: &[&Finished],
        brought: &HashSet<Commit>,
    ) -> Result<()> {
        let dropped = lives.board.tasks.all().into_iter().filter(|task| task.status == TaskStatus::Dropped);
        let dropped = Vec::from_iter(dropped.map(|task| task.id.to_string()));
        let attempts =
            if brought.is_empty() || dropped.is_empty() { Vec::new() } else { here.store.attempts(dropped)? };
        let dropped = attempts.iter().filter_map(|it| Some(Finished::of(it, it.claim.held().next()?)));
        for finish in dropped.filter(|it| it.is_kept).chain(orphans.iter().copied().cloned()) {
            if let Some(commit) = finish.commit.as_deref().and_then(Commit::parse).filter(|it| brought.contains(it)) {
                let has_landed = lives.facts.in_trunk(&finish).has_arrived();
                self.foundations.push(Foundation { task: finish.subject.name().into(), commit, has_landed });
            }
        }
        Ok(())
    }

    /// `commits` has what the [`names_of`] its finish stand for.
    fn work_of<'a>(
        here: &Workplace<'_>,
        lives: &Lives<'a>,
        commits: &HashMap<String, Commit>,
        piece: Piece<'a>,
        life: Life<'a>,
    ) -> Option<Result<Work, String>> {
        let trunk = &here.tip()?.name;
        let work = |finish: &Finished, source, doubt| Work {
            task: piece.name().into(),
            title: piece.title().map(String::from),
            finish: finish.clone(),
            source,
            beyond_trunk: Offshoot::default(),
            doubt,
        };
        let (finish, doubt) = match life {
            Life::Landed(finish) => return is_closable(here, piece).then(|| Ok(work(finish, None, None))),
            Life::Done(finish) => (finish, None),
            Life::Hollow(finish) if lives.facts.in_trunk(finish).is_lacking() => {
                (finish, Some(format!("{trunk} has closed its task meanwhile")))
            }
            Life::InDoubt(title) => {
                return lives.doubtful_finish(piece).map(|_| Err(format!("it may be `{title}`, which is in doubt")));
            }
            _ => return None,
        };
        // Its parts share a parent's finish. And work that changed no file leaves no other sign of having landed.
        let is_empty = lives.facts.in_trunk(finish) == Presence::Empty;
        if lives.finish_of(piece).is_none_or(|own| own.claim != finish.claim)
            || is_empty && matches!(finish.landing, Some(Landing::Landed { .. })) && !is_closable(here, piece)
        {
            return None;
        }
        Some(match source_of(here, commits, finish) {
            Some(source) => {
                let later = end_of(commits, finish).filter(|end| **end != source);
                if later.is_some_and(|end| is_rewritten(here, &source, end) == Some(true)) {
                    let cause = if finish.is_dirty && finish.followed_at.is_some() {
                        "the rest of it was committed only after the next task had begun, so it can land only without that"
                    } else {
                        "its commit was amended after `claim done`, and only the old version can land"
                    };
                    return Some(Ok(work(finish, Some(source), Some(cause.into()))));
                }
                later.into_iter().for_each(|end| warn_of_later_commits(here, piece, finish, &source, end));
                Ok(work(finish, Some(source), doubt))
            }
            None if finish.is_dirty => Err(format!(
                "not all of it was committed in {}; commit the rest, or land without it with --approve",
                finish.worktree
            )),
            None => Err("no commit in this clone has it".into()),
        })
    }
}

/// The tasks that were worked on, parted by whether `land` is through with them: the trunk has the commit that it made,
/// and there is nothing to close. Working out the state of each would make a landing cost more with every earlier one.
fn past_and_current<'a>(
    here: &Workplace<'_>,
    lives: &Lives<'a>,
    git: &Git,
    tip: &Commit,
) -> Result<(Vec<Piece<'a>>, Vec<Piece<'a>>)> {
    let landing_of = |piece| match &lives.finish_of(piece)?.landing {
        Some(Landing::Landed { commit, .. }) => Commit::parse(commit),
        _ => None,
    };
    let (pieces, is_export) = (lives.worked_on(), exports_of(here.project));
    let landings = pieces.iter().filter_map(|piece| Some(landing_of(*piece)?.to_string()));
    let on_trunk = git.ancestors_among(landings, tip)?;
    let lacks_its_close = |piece| match (piece, here.plan.view_if_readable()) {
        (Piece::Item(node), Some(view)) if !node.is_finished() => {
            view.entity(node).is_ok_and(|entity| !is_export(&entity.source_ledger)) && is_closable(here, piece)
        }
        _ => false,
    };
    let has_landed = |piece| landing_of(piece).is_some_and(|commit| on_trunk.contains(&commit));
    Ok(pieces.into_iter().partition(|piece| has_landed(*piece) && !lacks_its_close(*piece)))
}

/// The last commit of each attempt.
fn attempts_at<'a>(lives: &Lives<'a>, piece: Piece<'a>) -> impl Iterator<Item = Commit> + use<'a> {
    lives.histories_of(piece).into_iter().flat_map(|history| &history.commits).filter_map(|id| Commit::parse(id))
}

fn is_closable(here: &Workplace<'_>, piece: Piece<'_>) -> bool {
    let (Piece::Item(node), Some(view)) = (piece, here.plan.view_if_readable()) else { return false };
    node.children().all(|part| part.is_finished())
        && view.entity(node).and_then(|entity| how_to_close(here.project, &entity)) == Ok(ItemState::Closable)
}

/// Where the work of `finish` may be: first the commit that `claim done` saw, and then what may have come after it.
fn names_of(finish: &Finished) -> impl Iterator<Item = String> + use<> {
    let kept = Some(Git::kept_ref(finish.claim.short()));
    [finish.commit.clone(), finish.followed_at.clone(), kept, branch_ref_of(finish)].into_iter().flatten()
}

fn branch_ref_of(finish: &Finished) -> Option<String> {
    finish.git_branch.as_ref().map(|name| format!("refs/heads/{name}"))
}

/// The commit that `claim done` saw. If work was uncommitted then, the first that is known to have all of it.
fn source_of(here: &Workplace<'_>, commits: &HashMap<String, Commit>, finish: &Finished) -> Option<Commit> {
    let names = names_of(finish).filter(|name| finish.is_dirty || finish.commit.as_ref() == Some(name));
    names
        .filter_map(|name| commits.get(&name).cloned())
        .find(|commit| finish.may_land_from(|| here.trunk.presence(commit, finish)))
}

/// Where the branch of `finish` stood last before other work began on it.
fn end_of<'c>(commits: &'c HashMap<String, Commit>, finish: &Finished) -> Option<&'c Commit> {
    commits.get(&finish.followed_at.clone().or_else(|| branch_ref_of(finish))?)
}

/// Whether the branch has put another version in the place of `source`. An amended commit may have lost what must
/// never land, so the old one needs a person's word. A rebase or a new message changes nothing.
fn is_rewritten(here: &Workplace<'_>, source: &Commit, end: &Commit) -> Option<bool> {
    let (git, tip) = (here.worktree.git.as_ref()?, &here.tip()?.commit);
    let now = git.offshoot(end, tip).ok().filter(|now| !now.commits.contains(source))?;
    let is_plan = here.project.plan_files();
    let changes = |fork: Option<Commit>, commit| {
        let changes = git.changes_between(&fork?, commit).ok()?.into_iter().filter(|change| !is_plan(&change.path));
        Some(HashMap::<_, _>::from_iter(changes.map(|change| (change.path, (change.before, change.after)))))
    };
    let (old, new) = (changes(git.offshoot(source, tip).ok()?.fork, source)?, changes(now.fork, end)?);
    let differs = |path: &String| match (old.get(path), new.get(path)) {
        (Some(old), Some(new)) => old.0 == new.0 && old.1 != new.1,
        _ => true,
    };
    Some(old.keys().any(|path| new.contains_key(path)) && old.keys().chain(new.keys()).any(differs))
}

/// An agent that adds to its work after `claim done` may think that the addition lands.
fn warn_of_later_commits(here: &Workplace<'_>, piece: Piece<'_>, finish: &Finished, source: &Commit, end: &Commit) {
    let later_work = || {
        let (git, branch) = here.worktree.git.as_ref().zip(finish.git_branch.as_ref())?;
        let steps = git.own_steps(end, Some(source), Some(&here.tip()?.commit)).ok()?;
        let is_plan = (!steps.is_empty()).then(|| here.project.plan_files())?;
        steps.iter().flat_map(|step| &step.changes).any(|change| !is_plan(&change.path)).then_some(branch)
    };
    if let Some(branch) = later_work() {
        let message = format!(
            "{branch} has changed since {} was done; what came after `claim done` is not part of it",
            piece.name()
        );
        here.notices.add(Code::Adjusted, message);
    }
}
