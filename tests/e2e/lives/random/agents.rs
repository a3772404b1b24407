//! What agents do.

use super::files::{Plan, Work};
use super::world::{Attempt, SHARED_LINES, Stage, World};
use crate::support::short_id;

impl World {
    /// Asks for work on a new branch, which starts `lag` commits behind the trunk. Gives the attempt, if there is work.
    pub(super) fn claim(&mut self, agent: usize, lag: usize) -> Option<usize> {
        if let Some(previous) = self.attempt_in(agent) {
            self.commit(previous);
            self.attempts[previous].agent = None;
        }
        let branch = format!("work-{}", self.fresh_number());
        let commits = self.lead.git("rev-list --first-parent trunk");
        // The first commit has no plan.
        let start = commits.lines().nth(lag.min(commits.lines().count() - 2)).unwrap();
        match &self.worktrees[agent] {
            Some(worktree) => drop(worktree.git(&format!("switch -c {branch} {start}"))),
            None => {
                self.lead.git(&format!("worktree add ../{branch} -b {branch} {start}"));
                self.worktrees[agent] = Some(self.lead.at(&format!("../{branch}")));
            }
        }
        let outcome = self.worktrees[agent].as_ref().unwrap().run(&format!("claim next --json --agent agent-{agent}"));
        if outcome.code != Some(0) {
            outcome.exits(1).says("error[NOTHING_TO_CLAIM]");
            return None;
        }
        let order = outcome.json();
        let words = order["title"].as_str().unwrap();
        self.note(if lag == 0 { "claim" } else { "claim from behind" }, &format!("#{} {words}", self.attempts.len()));
        self.assert_was_free(words);
        self.attempts.push(Attempt {
            claim: short_id(&order),
            words: words.into(),
            stage: Stage::Held,
            work: None,
            agent: Some(agent),
            source: Some(branch),
            kept_as: None,
            is_committed: false,
            checked: None,
            landing: Vec::new(),
        });
        Some(self.attempts.len() - 1)
    }

    pub(super) fn work(&mut self, attempt: usize) {
        if self.attempts[attempt].work.is_some() {
            return;
        }
        let text = format!("{} in attempt {attempt}", self.attempts[attempt].words);
        let (has_file, has_line) = self.rng.choice([(true, false), (false, true), (true, true)]).unwrap();
        let work = Work {
            file: has_file.then(|| (format!("made-{attempt}.txt"), format!("{text}\n"))),
            line: has_line.then(|| (self.rng.usize(..=SHARED_LINES), text)),
        };
        work.write(&self.worktree_of(attempt));
        for (is_written, kind) in [(has_file, "new file"), (has_line, "shared line")] {
            if is_written {
                self.note_on(kind, attempt);
            }
        }
        self.attempts[attempt].work = Some(work);
        if self.rng.u8(..3) > 0 {
            self.commit(attempt);
        }
    }

    pub(super) fn commit(&mut self, attempt: usize) {
        let worktree = self.worktree_of(attempt);
        worktree.git("add --all");
        if worktree.try_git(&format!("commit -m attempt-{attempt}")).status.success() {
            self.note_on("commit", attempt);
        }
        self.attempts[attempt].is_committed = self.attempts[attempt].work.is_some();
    }

    /// Brings the trunk's plan under a live claim.
    pub(super) fn catch_up(&mut self, attempt: usize) {
        self.commit(attempt);
        self.note_on("catch up", attempt);
        self.rebase_in(&self.worktree_of(attempt), attempt, false);
    }

    pub(super) fn finish(&mut self, attempt: usize) {
        self.work(attempt);
        let (worktree, words) = (self.worktree_of(attempt), self.attempts[attempt].words.clone());
        let plan = Plan::read(&worktree);
        let closes = plan.is_ticked(&words).is_some() && self.rng.u8(..4) > 0;
        let done = format!("claim done --json {}", if closes { "--close" } else { "" });
        if self.rng.u8(..5) == 0 {
            self.note_on("failing test", attempt);
            worktree.run(&format!("{done} -- false")).refuses("CHECK_FAILED");
            assert_eq!(Plan::read(&worktree), plan);
        }
        self.note_on(if closes { "done and closed" } else { "done and left open" }, attempt);
        if !self.attempts[attempt].is_committed {
            self.note_on("done uncommitted", attempt);
        }
        let ended = match (self.rng.u8(..4), &mut self.attempts[attempt].work.as_mut().unwrap().file) {
            (0, Some((path, text))) => {
                *text += "afterthought\n";
                let ended =
                    worktree.run_with_text(&format!("{done} -- sh -c"), &format!("echo afterthought >> {path}"));
                self.attempts[attempt].is_committed = false;
                self.note_on("test that edits", attempt);
                ended
            }
            (1, _) => worktree.run(&done),
            _ => {
                self.attempts[attempt].checked = Some("true".into());
                self.note_on("passing test", attempt);
                worktree.run(&format!("{done} -- true"))
            }
        };
        let ended = ended.exits(0).json();
        assert_eq!(ended["closed"], closes, "{ended}");
        assert_eq!(Plan::read(&worktree), plan.marked(&words, closes), "only its own box may change");
        self.attempts[attempt].kept_as = ended["kept_as"].as_str().map(String::from);
        self.attempts[attempt].stage = Stage::Done;
        if self.rng.u8(..3) > 0 {
            self.commit(attempt);
        }
    }

    pub(super) fn abandon(&mut self, attempt: usize) {
        self.note_on("abandon", attempt);
        self.worktree_of(attempt).text("claim abandon");
        self.attempts[attempt].stage = Stage::Over;
    }

    pub(super) fn ask(&mut self, attempt: usize) {
        self.note_on("ask", attempt);
        self.worktree_of(attempt).text("claim ask How?");
        self.attempts[attempt].stage = Stage::Asked;
    }
}
