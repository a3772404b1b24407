//! Random git commands between journey commands. No acknowledged record is lost, repeated or wrongly linked.

#![allow(clippy::print_stdout, reason = "a failure shows the commands that led to it")]

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use super::STATE;
use crate::support::{Project, rounds};

const BRANCHES: [&str; 3] = ["trunk", "b", "c"];

type Statements = BTreeSet<String>;

/// What each need says. One that says `x<y` must link to the one that says `y`.
#[track_caller]
fn statements(state: &str) -> Statements {
    let state: Value = serde_json::from_str(state).unwrap();
    let needs = state["needs"].as_array().unwrap();
    let says = |need: &Value| need["statement"].as_str().unwrap().to_owned();
    for need in needs {
        let target = needs.iter().find(|it| it["id"] == need["after_id"]);
        assert_eq!(says(need).split_once('<').map(|(_, earlier)| earlier.to_owned()), target.map(says));
    }
    let distinct = Statements::from_iter(needs.iter().map(says));
    assert_eq!(distinct.len(), needs.len(), "a record is there twice");
    distinct
}

struct Run {
    project: Project,
    rng: Rng,
    acknowledged: Statements,
    merges: usize,
}

impl Run {
    fn here(&self) -> Statements {
        statements(&self.project.read(STATE))
    }

    fn at(&self, commit: &str) -> Statements {
        // The first commit has no parent.
        if !self.project.try_git(&format!("rev-parse --verify {commit}")).status.success() {
            return Statements::new();
        }
        statements(&self.project.git(&format!("show {commit}:{STATE}")))
    }

    fn git(&self, arguments: &str) -> bool {
        println!("git {arguments}");
        self.project.try_git(arguments).status.success()
    }

    fn write(&mut self) {
        let mut expected = self.here();
        let needs = self.project.state()["needs"].as_array().unwrap().clone();
        let (mut statement, mut link) = (format!("n{}", self.acknowledged.len()), String::new());
        if let Some(earlier) = self.rng.choice(&needs).filter(|_| self.rng.u8(..3) == 0) {
            statement += &format!("<{}", earlier["statement"].as_str().unwrap());
            link = format!("--set after_id={}", earlier["id"].as_str().unwrap());
        }
        let add = format!("add need --statement {statement} {link}");
        println!("journey {add}");
        let outcome = self.project.journey(&add);
        if outcome.code != Some(0) {
            outcome.says("journey repair");
            self.project.did("repair");
            self.project.journey(&add).exits(0);
        }
        expected.insert(statement.clone());
        self.acknowledged.insert(statement);
        assert_eq!(self.here(), expected);
    }

    fn read(&mut self) {
        let before = self.project.journey_files();
        self.project.journey(self.rng.choice(["list", "verify", "burndown"]).unwrap());
        assert!(self.project.journey_files() == before);
    }

    /// Leaves no tracked file changed, so that aborting a later step drops nothing.
    fn put_away(&mut self) {
        match self.rng.u8(..8) {
            0 | 1 => drop(self.git("stash")),
            2 => drop(self.git("stash --include-untracked")),
            _ => drop(self.git("add --all") && self.git("commit -m work")),
        }
    }

    /// Resolves the conflict that bringing in `theirs` has left. False if git stopped otherwise, or we refuse.
    fn resolve(&mut self, theirs: &str, base: &str) -> bool {
        if self.project.git("ls-files --unmerged").is_empty() {
            return false;
        }
        let expected = &self.at("HEAD") | &(&self.at(theirs) - &self.at(base));
        let before = self.project.journey_files();
        let outcome = self.project.journey("merge");
        println!("{outcome}");
        if outcome.code != Some(0) {
            assert!(["is needed", "a snapshot is missing"].iter().any(|it| outcome.stderr.contains(it)), "{outcome}");
            assert!(self.project.journey_files() == before);
            return false;
        }
        self.merges += 1;
        assert_eq!(self.here(), expected);
        assert_eq!(self.project.journey("validate").exits(0).json()["warnings"], Value::Array(Vec::new()));
        // Git can have left a snapshot of our side on another branch, or another branch's in its place.
        let ours: Value = serde_json::from_str(&self.project.git(&format!("show HEAD:{STATE}"))).unwrap();
        for problem in self.project.journey("verify --json").json()["problems"].as_array().unwrap() {
            let path = problem["place"]["path"].as_str().unwrap();
            assert!(*path <= *super::snapshot(ours["revision"].as_u64().unwrap()), "{problem}");
        }
        self.git("add --all")
    }

    fn step(&mut self) {
        let other = self.rng.choice(BRANCHES).unwrap();
        self.write();
        self.put_away();
        match self.rng.u8(..10) {
            0..4 => drop(self.git(&format!("checkout {other}"))),
            4 | 5 if !self.git(&format!("merge {other}")) => {
                let base = self.project.git(&format!("merge-base HEAD {other}"));
                let is_resolved = self.resolve(other, base.trim());
                self.git(if is_resolved { "commit -m merge" } else { "merge --abort" });
            }
            6 if !self.git(&format!("cherry-pick {other}")) => {
                let is_resolved = self.resolve(other, &format!("{other}^"));
                self.git(if is_resolved { "commit --allow-empty -m pick" } else { "cherry-pick --abort" });
            }
            7 if !self.git(&format!("rebase {other}")) => loop {
                let is_resolved = self.resolve("REBASE_HEAD", "REBASE_HEAD^");
                if self.git(if is_resolved { "rebase --continue" } else { "rebase --abort" }) || !is_resolved {
                    break;
                }
            },
            8 | 9 if !self.git("stash pop") => {
                let is_resolved = self.resolve("stash", "stash^");
                self.git(if is_resolved { "stash drop" } else { "reset --hard" });
            }
            _ => {}
        }
        self.read();
    }
}

#[test]
fn no_acknowledged_record_is_lost_between_random_git_commands() {
    let mut merges = 0;
    for seed in 0..rounds(3, 40) {
        println!("seed {seed}");
        let project = Project::with_journey().in_git();
        BRANCHES[1..].iter().for_each(|branch| drop(project.git(&format!("branch {branch}"))));
        let mut run = Run { project, rng: Rng::with_seed(seed as u64), acknowledged: Statements::new(), merges: 0 };
        (0..20).for_each(|_| run.step());

        let stashes = run.project.git("stash list --format=%H");
        let held = BRANCHES.into_iter().chain(stashes.lines()).flat_map(|commit| run.at(commit)).chain(run.here());
        assert_eq!(held.collect::<Statements>(), run.acknowledged);
        merges += run.merges;
    }
    assert!(merges >= 5, "only {merges} conflicts were met");
}
