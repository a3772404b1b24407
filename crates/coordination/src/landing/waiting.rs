//! The done work that waits to land, as the trunk's own plan and the journal have it.

use project_state_base::Code;
use project_state_git::Commit;
use project_state_git::Git;
use project_state_workspace::closing::{ItemState, how_to_close};

use super::Untried;
use crate::board::presence::Presence;
use crate::board::{Finished, Life, Lives, Piece};
use crate::model::Landing;
use crate::workplace::Workplace;

/// One task's done work.
#[derive(Debug, Clone)]
pub(super) struct Work {
    pub(super) task: String,
    pub(super) title: Option<String>,
    pub(super) finish: Finished,
    /// The commit that has all of it; none if the trunk has that already, and only its close is missing.
    pub(super) source: Option<Commit>,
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
}

impl Waiting {
    /// `here` is our worktree, at the trunk's tip.
    pub(super) fn at(here: &Workplace<'_>, lives: &Lives<'_>) -> Self {
        let mut waiting = Self::default();
        for piece in lives.worked_on() {
            let life = lives.of(piece);
            let commits =
                lives.histories_of(piece).into_iter().flat_map(|it| &it.commits).filter_map(|id| Commit::parse(id));
            let has_landed = matches!(life, Life::Finished | Life::Landed(_));
            waiting.foundations.extend(commits.map(|commit| Foundation {
                task: piece.name().into(),
                commit,
                has_landed,
            }));
            match Self::work_of(here, lives, piece, life) {
                Some(Ok(work)) if waiting.works.iter().all(|it| it.finish.claim != work.finish.claim) => {
                    waiting.works.push(work)
                }
                Some(Err(cause)) => waiting.untried.push(Untried { task: piece.name().into(), cause }),
                _ => {}
            }
        }
        let orphans = lives.orphans().into_iter().map(|finish| finish.subject.name().to_owned());
        waiting.untried.extend(orphans.map(|task| Untried { task, cause: "the trunk's plan has no such task".into() }));
        waiting.works.sort_by_key(|work| work.finish.claimed_at);
        waiting
    }

    fn work_of<'a>(
        here: &Workplace<'_>,
        lives: &Lives<'a>,
        piece: Piece<'a>,
        life: Life<'a>,
    ) -> Option<Result<Work, String>> {
        let trunk = &here.tip()?.name;
        let work = |finish: &Finished, source, doubt| Work {
            task: piece.name().into(),
            title: piece.title().map(String::from),
            finish: finish.clone(),
            source,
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
        Some(match source_of(here, finish) {
            Some(source) => {
                warn_of_later_commits(here, piece, finish, &source);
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

fn is_closable(here: &Workplace<'_>, piece: Piece<'_>) -> bool {
    let (Piece::Item(node), Some(view)) = (piece, here.plan.view_if_readable()) else { return false };
    node.children().all(|part| part.is_finished())
        && view.entity(node).and_then(|entity| how_to_close(here.project, &entity)) == Ok(ItemState::Closable)
}

/// The commit that `claim done` saw. If work was uncommitted then, the first that is known to have all of it.
fn source_of(here: &Workplace<'_>, finish: &Finished) -> Option<Commit> {
    let git = here.worktree.git.as_ref()?;
    let later = [
        finish.followed_at.clone(),
        Some(Git::kept_ref(finish.claim.short())),
        finish.git_branch.as_ref().map(|it| format!("refs/heads/{it}")),
    ];
    let names = finish.commit.clone().into_iter().chain(later.into_iter().flatten().filter(|_| finish.is_dirty));
    let mut commits = names.filter_map(|name| git.commit(&name).ok().flatten());
    commits.find(|it| {
        !finish.is_dirty
            || finish.landing == Some(Landing::Approved)
            || matches!(here.trunk.presence(it, finish), Presence::Present | Presence::Empty)
    })
}

/// An agent that amends its work after `claim done` may think that the new version lands.
fn warn_of_later_commits(here: &Workplace<'_>, piece: Piece<'_>, finish: &Finished, source: &Commit) {
    let later_work = || {
        let (git, branch) = here.worktree.git.as_ref().zip(finish.git_branch.as_ref())?;
        let end = finish.followed_at.as_deref().and_then(Commit::parse).or_else(|| git.branch_tip(branch).ok()?)?;
        let steps = git.own_steps(&end, Some(source), Some(&here.tip()?.commit)).ok()?;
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
