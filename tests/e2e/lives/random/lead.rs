//! What the lead does with git and to the plan.

use serde_json::Value;

use super::files::{Plan, SHARED};
use super::world::{Stage, World};
use crate::support::Project;

#[derive(Debug, Clone, Copy)]
pub(super) enum Landing {
    Merge,
    Squash,
    Rebase,
    CherryPick,
}

impl World {
    pub(super) fn land(&mut self, attempt: usize, source: &str, landing: Landing) {
        let (lead, words) = (self.lead.at("."), &self.attempts[attempt].words);
        let before = lead.git("rev-parse HEAD");
        let ticks = lead.git(&format!("grep -h -F [P] {source} -- specs"));
        let ticks = ticks.lines().any(|line| line.starts_with("- [x]") && line.ends_with(&format!(" {words}")));
        let apply = |world: &mut Self, command: &str| {
            if !lead.try_git(command).status.success() {
                world.resolve(&lead, attempt, true, ticks);
                lead.commit_all("resolved");
            }
        };
        match landing {
            Landing::Merge => {
                self.note_on("merge", attempt);
                apply(self, &format!("merge --no-edit {source}"));
            }
            Landing::Squash => {
                self.note_on("squash", attempt);
                apply(self, &format!("merge --squash {source}"));
                lead.try_git("commit -m squashed");
            }
            Landing::Rebase => {
                self.note_on("rebase", attempt);
                lead.git(&format!("switch --detach {source}"));
                self.rebase_in(&lead, attempt, ticks);
                lead.git("switch -C trunk");
            }
            Landing::CherryPick => {
                self.note_on("cherry-pick", attempt);
                for commit in lead.git(&format!("rev-list --reverse trunk..{source}")).lines() {
                    apply(self, &format!("cherry-pick {commit}"));
                }
            }
        }
        let commits = lead.git(&format!("rev-list --first-parent {}..trunk", before.trim()));
        self.attempts[attempt].landing = commits.lines().map(String::from).collect();
    }

    pub(super) fn rebase_in(&mut self, checkout: &Project, attempt: usize, ticks: bool) {
        let mut outcome = checkout.try_git("rebase trunk");
        while !outcome.status.success() {
            assert_ne!(checkout.git("ls-files --unmerged"), "", "{outcome:?}");
            self.resolve(checkout, attempt, true, ticks);
            outcome = checkout.try_git("rebase --continue");
        }
    }

    /// Settles a conflict as a careful person would: the trunk's plan and shared file, with this attempt's own changes.
    fn resolve(&mut self, checkout: &Project, attempt: usize, has_work: bool, ticks: bool) {
        self.note_on("conflict", attempt);
        checkout.remove("specs");
        checkout.git(&format!("checkout HEAD -- specs {SHARED}"));
        let attempt = &self.attempts[attempt];
        attempt.work.iter().for_each(|work| work.set_line(checkout, has_work));
        if ticks {
            Plan::read(checkout).marked(&attempt.words, true).write(checkout);
        }
        checkout.git("add --all");
    }

    pub(super) fn revert(&mut self, attempt: usize) {
        self.note_on("revert", attempt);
        let lead = self.lead.at(".");
        for commit in self.attempts[attempt].landing.clone() {
            if !lead.try_git(&format!("revert --no-edit -m 1 {commit}")).status.success() {
                self.resolve(&lead, attempt, false, false);
                lead.commit_all("Revert");
            }
        }
        // Its box may have been ticked by a commit of its own.
        Plan::read(&lead).marked(&self.attempts[attempt].words, false).write(&lead);
        lead.try_git("commit --all -m untick");
        assert!(!self.is_on_trunk(&self.attempts[attempt]));
        self.attempts[attempt].stage = Stage::Over;
    }

    /// Whatever is uncommitted there is lost.
    pub(super) fn remove_worktree(&mut self, attempt: usize) {
        self.note_on("remove worktree", attempt);
        let worktree = self.worktrees[self.attempts[attempt].agent.take().unwrap()].take().unwrap();
        self.lead.git(&format!("worktree remove --force ../{}", worktree.root.file_name().unwrap().display()));
    }

    pub(super) fn delete_branch(&mut self, attempt: usize) {
        self.note_on("delete branch", attempt);
        let attempt = &mut self.attempts[attempt];
        self.lead.git(&format!("branch -D {}", attempt.source.take().unwrap()));
        attempt.source = attempt.kept_as.clone();
    }

    pub(super) fn renumber(&mut self) {
        self.note("renumber", "");
        let mut plan = Plan::read(&self.lead);
        self.rng.shuffle(&mut plan.items);
        plan.write(&self.lead);
        self.lead.commit_all("renumber");
    }

    /// New tasks take the ids of those that are ticked, and of one more.
    pub(super) fn regenerate(&mut self) {
        let mut plan = Plan::read(&self.lead);
        let dropped = self.rng.usize(..plan.items.len());
        self.note("regenerate", &format!("without {}", plan.items[dropped].words));
        for (place, item) in plan.items.iter_mut().enumerate() {
            if item.is_ticked || place == dropped {
                *item = self.new_item();
            }
        }
        plan.write(&self.lead);
        self.lead.commit_all("regenerate");
    }

    pub(super) fn move_feature(&mut self) {
        self.note("move", "");
        let (old, number) = (Plan::read(&self.lead).feature, self.fresh_number());
        self.lead.git(&format!("mv specs/{old} specs/{number:03}-hives"));
        self.lead.commit_all("move");
    }

    /// Does what a row of `needs_you` says.
    pub(super) fn settle(&mut self, need: &Value) {
        let [kind, task, words, text, command] =
            ["kind", "task", "title", "text", "command"].map(|key| need[key].as_str().unwrap());
        self.note("settle", &format!("{words}: {text}: {command}"));
        let newest = self.attempts.iter().rposition(|attempt| attempt.words == words);
        let is_on_trunk = newest.is_some_and(|attempt| self.is_on_trunk(&self.attempts[attempt]));
        match (kind, command.strip_prefix("project-state ")) {
            ("land", _) => {
                assert!(!is_on_trunk, "the trunk has it: {need}");
                self.land(newest.unwrap(), command.strip_prefix("git merge ").unwrap(), Landing::Merge);
            }
            ("uncommitted", None) => {
                assert!(self.attempts[newest.unwrap()].agent.is_some(), "no worktree has it: {need}");
                self.commit(newest.unwrap());
            }
            ("close", Some(arguments)) if is_on_trunk => {
                let plan = Plan::read(&self.lead);
                self.lead.text(arguments);
                assert_eq!(Plan::read(&self.lead), plan.marked(words, true), "{need}");
                self.lead.commit_all("close");
            }
            ("close", _) => {
                assert!(text.contains("is unknown"), "the trunk lacks it: {need}");
                self.free(words, &format!("task reopen {task}"));
            }
            ("question", Some(arguments)) => {
                self.note("answer", words);
                self.free(words, arguments);
            }
            ("in_doubt", Some(arguments)) if arguments.starts_with("claim abandon") => {
                self.lead.text(arguments);
                let claim = self.pick(|attempt| arguments.contains(&attempt.claim)).unwrap();
                self.attempts[claim].stage = Stage::Over;
            }
            (_, arguments) => self.free(words, arguments.unwrap()),
        }
    }

    /// Runs a command after which the task with these words may be taken again.
    fn free(&mut self, words: &str, arguments: &str) {
        self.lead.text(arguments);
        for attempt in self.attempts.iter_mut().filter(|attempt| attempt.words == words) {
            assert_ne!(attempt.stage, Stage::Held, "{arguments}");
            attempt.stage = Stage::Over;
        }
    }
}
