//! Branches. Each branch's history is a straight line.

use project_state_base::{Code, Error, Result, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Board, invalid};
use crate::model::{BranchName, Disposition, Event, Headline, Task};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

impl Board {
    pub(crate) fn main_head(&self) -> Option<&Headline> {
        self.branches.get(&BranchName::main())?.head.as_ref()
    }

    /// The parent of the next checkpoint on `name`. A new branch starts at main's head.
    pub(crate) fn tip(&self, name: &BranchName) -> Option<&Headline> {
        self.branches.get(name).map_or(self.main_head(), |branch| branch.head.as_ref().or(branch.base.as_ref()))
    }

    /// The checkpoint that `name` was, or would be, forked from.
    pub(crate) fn base_of(&self, name: &BranchName) -> Option<&Headline> {
        self.branches.get(name).map_or(self.main_head(), |branch| branch.base.as_ref())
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
        Err(Error::new(
            Code::NotFound,
            format!("there is no line of reasoning `{name}`"),
            "see `project-state branch list`",
        ))
    }

    /// Forking to a name that exists joins that branch, and does not move it.
    pub(super) fn fork(&self, name: &BranchName, base: &Headline) -> Result<Vec<Event>> {
        match self.branches.get(name) {
            _ if name.is_main() => Err(invalid("--branch", "the main line is not a fork", "choose another name")),
            Some(_) => Ok(Vec::new()),
            None => Ok(vec![Event::BranchForked { name: name.clone(), base: Some(base.clone()) }]),
        }
    }

    pub(super) fn mark_branch(&self, name: &BranchName, disposition: Disposition) -> Result<Vec<Event>> {
        self.require_branch(name)?;
        match self.branches.get(name) {
            _ if name.is_main() => Err(invalid("NAME", "the main line cannot be closed", "name another")),
            Some(branch) if branch.disposition == disposition => Ok(Vec::new()),
            _ => Ok(vec![Event::BranchMarked { name: name.clone(), disposition }]),
        }
    }
}
