//! What the journal knows of each task that somebody has worked on: its finish, its wait and its setbacks.

use project_state_base::Timestamp;
use serde::{Deserialize, Serialize};

use super::presence::Presence;
use crate::model::{
    Agent, Attempt, Claim, ClaimStatus, Event, Finish, Id, Intent, Landing, Release, Reopening, Subject, Wait,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Histories {
    /// A task that was renumbered between two claims has two.
    pub(crate) all: Vec<History>,
    /// Whether the journal has finishes that are no longer here.
    pub(crate) has_archive: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct History {
    pub(crate) subject: Subject,
    pub(crate) finish: Option<Finished>,
    /// Set if a person has sent that finish back.
    pub(crate) reopened: Option<Reopening>,
    pub(crate) waiting: Option<Waiting>,
    /// The attempts that came to nothing since it was last finished or released.
    pub(crate) setbacks: u32,
    /// How often `land` has sent it back since it was last released.
    pub(crate) returns: u32,
    /// The last commit of each claim on it that made any.
    pub(crate) commits: Vec<String>,
    /// When it was last claimed or released.
    pub(crate) at: Timestamp,
}

/// The claim that finished a task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finished {
    pub(crate) claim: Id,
    pub(crate) subject: Subject,
    /// The name that the journal has its attempt under.
    pub(crate) filed_under: String,
    pub(crate) agent: Agent,
    pub(crate) claimed_at: Timestamp,
    /// None for a task of the store.
    pub(crate) ledger: Option<Finish>,
    pub(crate) worktree: String,
    pub(crate) git_branch: Option<String>,
    pub(crate) commit: Option<String>,
    pub(crate) landing: Option<Landing>,
    pub(crate) is_dirty: bool,
    pub(crate) is_kept: bool,
    /// Where the next claim on its branch began. What follows that commit is not its work.
    pub(crate) followed_at: Option<String>,
    /// None if the journal has no attempt for it, which keeps it on the board.
    pub(crate) ended_at: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Waiting {
    pub(crate) agent: Agent,
    pub(crate) waits_for: Wait,
}

impl Finished {
    fn of_claim(claim: &Claim, subject: Subject, ledger: Option<Finish>) -> Self {
        Self {
            claim: claim.id.clone(),
            subject,
            filed_under: claim.subjects().into_iter().next().unwrap_or_default(),
            agent: claim.agent.clone(),
            claimed_at: claim.claimed_at,
            ledger,
            worktree: claim.project_root.clone(),
            git_branch: claim.progress.git_branch.clone(),
            commit: claim.progress.git_commit.clone(),
            landing: None,
            is_dirty: false,
            is_kept: false,
            followed_at: None,
            ended_at: None,
        }
    }

    pub(crate) fn of(attempt: &Attempt, subject: Subject) -> Self {
        let ledger = attempt.finish.clone().filter(|_| matches!(subject, Subject::Item { .. }));
        Self {
            is_dirty: attempt.evidence.dirty == Some(true),
            is_kept: attempt.evidence.kept_as.is_some(),
            ended_at: Some(attempt.ended_at),
            ..Self::of_claim(&attempt.claim, subject, ledger)
        }
    }

    /// Whether `claim` is the first after it in its worktree and on its branch.
    pub(crate) fn is_followed_by(&self, claim: &Claim) -> bool {
        self.followed_at.is_none()
            && self.worktree == claim.project_root
            && self.git_branch == claim.progress.git_branch
    }

    /// Whether it may land from a commit in which its work has this `presence`. A part of it takes a person's word.
    pub(crate) fn may_land_from(&self, presence: impl FnOnce() -> Presence) -> bool {
        !self.is_dirty
            || self.landing == Some(Landing::Approved)
            || matches!(presence(), Presence::Present | Presence::Empty)
    }

    /// Whether the finisher's own ledger had it as closed.
    pub(crate) fn was_closed(&self) -> bool {
        self.ledger.as_ref().is_some_and(Finish::is_closed)
    }
}

impl Histories {
    /// The finishes that nobody has sent back.
    pub(crate) fn standing(&self) -> impl Iterator<Item = &Finished> {
        self.all.iter().filter(|history| history.reopened.is_none()).filter_map(|history| history.finish.as_ref())
    }

    /// `claim` has ended with its entity at `finish`. That is all that version 1 recorded.
    pub(super) fn finish_item(&mut self, claim: &Claim, finish: &Finish) {
        for subject in claim.held().filter(|subject| matches!(subject, Subject::Item { .. })) {
            self.of(&subject, claim.claimed_at).finish(claim, Finished::of_claim(claim, subject, Some(finish.clone())));
        }
    }

    pub(super) fn evolve(&mut self, event: &Event) {
        match event {
            Event::AttemptRecorded { attempt, changes, .. } => {
                let has_work = changes.as_ref().is_some_and(|changes| !changes.is_empty());
                attempt.claim.held().for_each(|subject| self.record(attempt, subject, has_work));
            }
            Event::ClaimMade(claim) => {
                let finishes = self.all.iter_mut().filter_map(|history| history.finish.as_mut());
                finishes
                    .filter(|it| it.is_followed_by(claim))
                    .for_each(|it| it.followed_at.clone_from(&claim.progress.start_commit));
            }
            Event::LandingRecorded { id, landing } => {
                for history in &mut self.all {
                    let Some(finish) = history.finish.as_mut().filter(|finish| finish.claim == *id) else { continue };
                    finish.landing = Some(landing.clone());
                    if matches!(landing, Landing::SentBack(_)) {
                        history.reopened = Some(Reopening::UntilClosed);
                        history.returns = history.returns.saturating_add(1);
                    }
                }
            }
            Event::TaskReleased { release, .. } => self.release(release),
            Event::FinishesArchived { uris, subjects } => {
                let is_meant = |it: &Subject| {
                    uris.iter().any(|uri| uri.as_str() == it.name()) || subjects.iter().any(|other| other.is_alike(it))
                };
                for history in self.all.extract_if(.., |history| is_meant(&history.subject)) {
                    self.has_archive |= matches!(history.subject, Subject::Item { .. });
                }
            }
            _ => {}
        }
    }

    fn record(&mut self, attempt: &Attempt, subject: Subject, has_work: bool) {
        let (claim, remembered) = (&attempt.claim, subject.clone());
        let is_task = matches!(subject, Subject::Task { .. });
        // An agent that takes its own work up again has not given it up, and a review is no attempt at the work.
        let is_setback = match claim.status {
            ClaimStatus::Abandoned => true,
            ClaimStatus::TakenOver => claim.progress.ended_by.as_ref() != Some(&claim.agent),
            _ => false,
        } && (is_task || claim.intent_type != Intent::Review);
        match (claim.status, &attempt.waits_for) {
            (_, Some(waits_for)) => {
                let waiting = Waiting { agent: claim.agent.clone(), waits_for: waits_for.clone() };
                self.of(&subject, claim.claimed_at).waiting = Some(waiting);
            }
            // A task that changed no file has nothing to land.
            (ClaimStatus::Done, _) if is_task && !has_work => self.all.retain(|it| it.subject != subject),
            (ClaimStatus::Done, _) if is_task || attempt.finish.is_some() => {
                self.of(&subject, claim.claimed_at).finish(claim, Finished::of(attempt, subject));
            }
            _ if is_setback => {
                let history = self.of(&subject, claim.claimed_at);
                history.setbacks = history.setbacks.saturating_add(1);
            }
            _ => {}
        }
        for history in
            self.all.iter_mut().filter(|it| attempt.evidence.kept_as.is_some() && it.subject.is_alike(&remembered))
        {
            history.commits.extend(claim.progress.git_commit.clone());
        }
    }

    fn release(&mut self, release: &Release) {
        let at = release.word.at;
        for subject in &release.subjects {
            let history = self.of(subject, at);
            // An adopted store's release can be older than our finish.
            if history.finish.as_ref().is_some_and(|finish| finish.claimed_at <= at) {
                history.reopened = release.reopens.or(history.reopened);
            }
            (history.waiting, history.setbacks, history.returns) = (None, 0, 0);
        }
    }

    fn of(&mut self, subject: &Subject, at: Timestamp) -> &mut History {
        let place = self.all.iter().rposition(|history| history.subject.is_alike(subject)).unwrap_or_else(|| {
            self.all.push(History {
                subject: subject.clone(),
                finish: None,
                reopened: None,
                waiting: None,
                setbacks: 0,
                returns: 0,
                commits: Vec::new(),
                at,
            });
            self.all.len() - 1
        });
        let history = &mut self.all[place];
        if history.at <= at {
            (history.subject, history.at) = (subject.clone(), at);
        }
        history
    }
}

impl History {
    fn finish(&mut self, claim: &Claim, finish: Finished) {
        let is_the_work = claim.intent_type == Intent::Implement || claim.task_id.is_some();
        let is_replaced = |own: &Finished| own.claim == claim.id || is_the_work && own.claimed_at <= claim.claimed_at;
        if self.reopened.is_some() || self.finish.as_ref().is_none_or(is_replaced) {
            self.reopened = None;
            (self.finish, self.waiting, self.setbacks) = (Some(finish), None, 0);
        }
    }
}
