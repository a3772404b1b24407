//! Branches, and adding checkpoints to them. Each branch's history is a straight line.

use project_state_base::{Code, Digest, Error, Result, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Board, invalid};
use crate::CheckpointDraft;
use crate::model::{BranchName, Checkpoint, Context, Disposition, Event, Headline, Id, Statuses, Task};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Branch {
    /// The checkpoint that it was forked from.
    pub(crate) base: Option<Headline>,
    /// Its own newest checkpoint.
    pub(crate) head: Option<Headline>,
    pub(crate) disposition: Disposition,
}

impl From<Option<Headline>> for Branch {
    fn from(base: Option<Headline>) -> Self {
        Self { base, head: None, disposition: Disposition::Active }
    }
}

#[derive(Debug)]
pub(crate) struct NewCheckpoint {
    pub(crate) hash: Digest,
    pub(crate) now: Timestamp,
    pub(crate) branch: BranchName,
    pub(crate) draft: CheckpointDraft,
    pub(crate) root: String,
    pub(crate) context: Context,
    /// The whole of the checkpoint that [`Board::tip`] names.
    pub(crate) parent: Option<Checkpoint>,
    pub(crate) expected_parent: Option<Id>,
    /// Set if the journal does not have `context.statuses_id` yet.
    pub(crate) new_statuses: Option<Statuses>,
}

impl Board {
    pub(crate) fn main_head(&self) -> Option<&Headline> {
        self.branches.get(&BranchName::main())?.head.as_ref()
    }

    /// The parent of the next checkpoint on `name`. A new branch starts at main's head.
    pub(crate) fn tip(&self, name: &BranchName) -> Option<&Headline> {
        self.branches.get(name).map_or(self.main_head(), |branch| branch.head.as_ref().or(branch.base.as_ref()))
    }

    /// The heads of the branches other than main that are active, newest first.
    pub(crate) fn active_heads(&self) -> Vec<&Headline> {
        let active = self.branches.iter().filter(|(name, it)| !name.is_main() && it.disposition == Disposition::Active);
        let mut heads: Vec<_> = active.filter_map(|(_, branch)| branch.head.as_ref()).collect();
        heads.sort_by_key(|head| std::cmp::Reverse(head.number));
        heads
    }

    /// `checkpoint`, then the point where its branch was forked, and so on back.
    fn lineage<'a>(&'a self, checkpoint: &'a Headline) -> impl Iterator<Item = &'a Headline> {
        let base =
            |of: &&'a Headline| self.branches.get(&of.branch_name)?.base.as_ref().filter(|it| it.number < of.number);
        std::iter::successors(Some(checkpoint), base)
    }

    /// Because branches are straight lines, this takes a step for each fork, not each checkpoint.
    pub(crate) fn common_ancestor<'a>(&'a self, a: &'a Headline, b: &'a Headline) -> Option<&'a Headline> {
        self.lineage(a).find_map(|ours| {
            let theirs = self.lineage(b).find(|theirs| theirs.branch_name == ours.branch_name)?;
            Some(if ours.number <= theirs.number { ours } else { theirs })
        })
    }

    /// The tasks that work on `branch` can take: main's, its own, and those that it inherited.
    pub(crate) fn tasks_for(&self, branch: &BranchName) -> Vec<&Task> {
        let lineage: Vec<&Headline> = self.tip(branch).into_iter().flat_map(|tip| self.lineage(tip)).collect();
        self.tasks.for_branch(branch, &lineage)
    }

    /// The tasks that `checkpoint` has named or inherited, as they are now.
    pub(crate) fn tasks_of(&self, checkpoint: &Headline) -> Vec<&Task> {
        self.tasks.inherited_by(&self.lineage(checkpoint).collect::<Vec<_>>())
    }

    /// Today's name that is free, or that already stands for a fork of `base`.
    pub(crate) fn default_fork_name(&self, base: &Headline, now: Timestamp) -> BranchName {
        let mut number = 1;
        while self.branches.get(&BranchName::dated(now, number)).is_some_and(|it| it.base.as_ref() != Some(base)) {
            number += 1;
        }
        BranchName::dated(now, number)
    }

    pub(crate) fn require_branch(&self, name: &BranchName) -> Result<()> {
        if name.is_main() || self.branches.contains_key(name) {
            return Ok(());
        }
        Err(Error::new(Code::NotFound, format!("there is no branch `{name}`"), "see `project-state branch list`"))
    }

    pub(super) fn checkpoint(&self, new: &NewCheckpoint) -> Result<Vec<Event>> {
        let NewCheckpoint { branch: name, draft, .. } = new;
        let message =
            draft.message.clone().ok_or_else(|| invalid("message", "it is required", "add a one-line message"))?;
        let tip = self.tip(name);
        if let Some(expected) =
            new.expected_parent.as_ref().filter(|expected| tip.is_none_or(|tip| tip.id != **expected))
        {
            let actual = tip.map_or("nothing", |tip| tip.id.short());
            let message = format!("the head of `{name}` is {actual}, not {}", expected.short());
            let next_step =
                format!("see what changed with `project-state state --since {}`, then write again", expected.short());
            return Err(Error::new(Code::ParentMismatch, message, next_step));
        }

        let branch = self.branches.get(name);
        let mut events = Vec::from_iter(match branch {
            None if !name.is_main() => Some(Event::BranchForked { name: name.clone(), base: tip.cloned() }),
            // Otherwise the new checkpoint would be hidden from everyone's brief.
            Some(branch) if branch.disposition != Disposition::Active => {
                Some(Event::BranchMarked { name: name.clone(), disposition: Disposition::Active })
            }
            _ => None,
        });
        events.extend(self.tasks.merge(&draft.tasks, name)?);
        let statuses = new.context.statuses_id.zip(new.new_statuses.clone());
        events.extend(statuses.map(|(id, statuses)| Event::StatusesRecorded { id, statuses }));

        let headline = Headline {
            id: Id::from_hash(new.hash),
            commit_hash: new.hash,
            parent_commit_id: tip.map(|tip| tip.id.clone()),
            branch_name: name.clone(),
            number: self.checkpoint_count.saturating_add(1),
            number_on_branch: branch
                .and_then(|it| it.head.as_ref())
                .map_or(1, |it| it.number_on_branch.saturating_add(1)),
            created_at: new.now.to_the_second(),
            author_agent: draft.author_agent.clone(),
            message,
        };
        events.push(Event::CheckpointCreated(Box::new(new.filled_in(headline))));
        Ok(events)
    }

    /// Forking to a name that exists joins that branch, and does not move it.
    pub(super) fn fork(&self, name: &BranchName, base: &Headline) -> Result<Vec<Event>> {
        match self.branches.get(name) {
            _ if name.is_main() => Err(invalid("--branch", "main is not a fork", "choose another name")),
            Some(_) => Ok(Vec::new()),
            None => Ok(vec![Event::BranchForked { name: name.clone(), base: Some(base.clone()) }]),
        }
    }

    pub(super) fn mark_branch(&self, name: &BranchName, disposition: Disposition) -> Result<Vec<Event>> {
        self.require_branch(name)?;
        match self.branches.get(name) {
            _ if name.is_main() => Err(invalid("NAME", "main cannot be closed", "name another branch")),
            Some(branch) if branch.disposition == disposition => Ok(Vec::new()),
            _ => Ok(vec![Event::BranchMarked { name: name.clone(), disposition }]),
        }
    }
}

impl NewCheckpoint {
    fn filled_in(&self, headline: Headline) -> Checkpoint {
        let Self { draft, parent, .. } = self;
        fn carried<T: Clone + Default>(own: &Option<T>, inherited: Option<&T>) -> T {
            own.as_ref().or(inherited).cloned().unwrap_or_default()
        }
        let list = |own, inherited: fn(&Checkpoint) -> &Vec<String>| {
            let items = carried(own, parent.as_ref().map(inherited));
            items.iter().map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect()
        };
        Checkpoint {
            headline,
            objective: carried(&draft.objective, parent.as_ref().map(|parent| &parent.objective)),
            summary: carried(&draft.summary, parent.as_ref().map(|parent| &parent.summary)),
            decisions: list(&draft.decisions, |parent| &parent.decisions),
            assumptions: list(&draft.assumptions, |parent| &parent.assumptions),
            open_questions: list(&draft.open_questions, |parent| &parent.open_questions),
            entities: list(&draft.entities, |parent| &parent.entities),
            artifacts: carried(&draft.artifacts, parent.as_ref().map(|parent| &parent.artifacts)),
            project_root: draft.project_root.clone().unwrap_or_else(|| self.root.clone()),
            context_blob: self.context.clone(),
        }
    }
}
