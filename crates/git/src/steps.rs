//! A line of history as steps: each commit with what it changed from its first parent.

use std::collections::HashSet;

use crate::blobs::Blob;
use crate::objects::Commit;
use crate::question::{Git, Result};

/// Whatever the user's settings say.
const LOG: [&str; 11] = [
    "log",
    "--first-parent",
    "-m",
    "--root",
    "--raw",
    "-z",
    "--no-abbrev",
    "--no-renames",
    "--no-relative",
    "--no-show-signature",
    "--format=%H %at %P%n%B",
];

/// One commit.
#[derive(Debug, Clone)]
pub struct Step {
    /// Its id.
    pub commit: Commit,
    /// Its first parent.
    pub parent: Option<Commit>,
    /// Its whole message.
    pub text: String,
    /// What it changed.
    pub changes: Vec<Change>,
    /// In seconds. A rebase keeps it.
    authored_at: String,
    is_merge: bool,
}

/// One file before and after; none where it does not exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// The file.
    pub path: String,
    /// Its content before.
    pub before: Option<Blob>,
    /// Its content after.
    pub after: Option<Blob>,
}

impl Git {
    /// The last `count` steps that lead to `tip`, newest first.
    pub fn last_steps(&self, tip: &Commit, count: usize) -> Result<Vec<Step>> {
        self.steps(&[&format!("--max-count={count}"), tip.as_str()])
    }

    /// How many of the steps that lead to `tip` are not in the history of `since`.
    pub fn count_steps(&self, tip: &Commit, since: Option<&Commit>) -> Result<usize> {
        let range = since.map_or(tip.to_string(), |since| format!("{since}..{tip}"));
        Ok(self.text(&["rev-list", "--first-parent", "--count", &range, "--"])?.parse().unwrap_or(0))
    }

    /// The commits that somebody made on the way from `start` to `tip`, newest first. What a merge, a pull or a rebase
    /// brought in from the `trunk` is other people's, and so is the earlier work that a rebase copied.
    pub fn own_steps(&self, tip: &Commit, start: Option<&Commit>, trunk: Option<&Commit>) -> Result<Vec<Step>> {
        let range = |tip: &Commit, without: &[Option<&Commit>]| {
            let without = Vec::from_iter(without.iter().flatten().map(|commit| format!("^{commit}")));
            self.steps(&Vec::from_iter([tip.as_str()].into_iter().chain(without.iter().map(String::as_str))))
        };
        let reaches_start = |steps: &[Step]| steps.last().is_some_and(|oldest| oldest.parent.as_ref() == start);
        let mut steps = if Some(tip) == start { return Ok(Vec::new()) } else { range(tip, &[start, trunk])? };
        if !reaches_start(&steps) {
            // Some of the way is in the trunk. Only the reflog tells whether it was made here and merged early.
            let mut own = self.made_here()?;
            own.extend(steps.into_iter().map(|step| step.commit));
            steps = range(tip, &[start])?;
            let earlier = start.filter(|_| !reaches_start(&steps) && trunk.is_some());
            let earlier = earlier.map(|start| range(start, &[trunk])).transpose()?.unwrap_or_default();
            let is_copy =
                |step: &Step| earlier.iter().any(|it| (&it.authored_at, &it.text) == (&step.authored_at, &step.text));
            steps.retain(|step| own.contains(&step.commit) && !is_copy(step));
        }
        steps.retain(|step| !step.is_merge);
        Ok(steps)
    }

    /// All that differs between two commits.
    pub fn changes_between(&self, from: &Commit, to: &Commit) -> Result<Vec<Change>> {
        let compare = ["diff-tree", "-r", "--raw", "-z", "--no-renames", "--no-relative", from.as_str(), to.as_str()];
        let entries = self.start(&compare)?.entries()?;
        Ok(entries.chunks_exact(2).map(|pair| self.change(&pair[0], pair[1].clone())).collect())
    }

    /// From a line of git's raw format, which has two modes and then two ids.
    fn change(&self, raw: &str, path: String) -> Change {
        let mut blobs = raw.split(' ').skip(2).map(Blob::parse);
        Change { path: self.path_from_root(path), before: blobs.next().flatten(), after: blobs.next().flatten() }
    }

    fn made_here(&self) -> Result<HashSet<Commit>> {
        let log =
            self.text(&["log", "--walk-reflogs", "--max-count=1000", "--no-show-signature", "--format=%H %gs"])?;
        let makes_a_commit = |action: &str| {
            let verb = action.split(':').next().unwrap_or_default();
            ["commit", "cherry-pick", "revert", "am"].iter().any(|start| verb.starts_with(start))
                || ["(pick)", "(continue)", "(reword)", "(squash)", "(fixup)"].iter().any(|end| verb.ends_with(end))
        };
        let entries = log.lines().filter_map(|line| line.split_once(' ')).filter(|(_, action)| makes_a_commit(action));
        Ok(entries.filter_map(|(commit, _)| Commit::parse(commit)).collect())
    }

    fn steps(&self, range: &[&str]) -> Result<Vec<Step>> {
        let mut entries = self.start(&[&LOG[..], range, &["--"]].concat())?.entries()?.into_iter();
        let mut steps: Vec<Step> = Vec::new();
        while let Some(entry) = entries.next() {
            let entry = entry.trim_start_matches('\n');
            if let Some((raw, step)) = entry.strip_prefix(':').zip(steps.last_mut()) {
                step.changes.extend(entries.next().map(|path| self.change(raw, path)));
            } else {
                steps.extend(Step::parse(entry));
            }
        }
        Ok(steps)
    }
}

impl Step {
    fn parse(entry: &str) -> Option<Self> {
        let (heading, message) = entry.split_once('\n').unwrap_or((entry, ""));
        let mut words = heading.split_whitespace();
        Some(Self {
            commit: Commit::parse(words.next()?)?,
            authored_at: words.next()?.into(),
            parent: words.next().and_then(Commit::parse),
            is_merge: words.next().is_some(),
            text: message.into(),
            changes: Vec::new(),
        })
    }
}
