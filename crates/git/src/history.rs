//! How commits stand to each other.

use std::collections::HashSet;

use crate::objects::Commit;
use crate::question::{Git, Result};

/// How far one commit is from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Distance {
    /// The commits that only it has.
    pub ahead: u64,
    /// Those that only the other has.
    pub behind: u64,
}

/// What one commit's history has beyond another's.
#[derive(Debug, Clone, Default)]
pub struct Offshoot {
    /// Newest first.
    pub commits: Vec<Commit>,
    /// The best common ancestor that they grew from. None without any commits, or if the histories are unrelated.
    pub fork: Option<Commit>,
}

impl Git {
    /// The best common ancestor, if there is one.
    pub fn merge_base(&self, a: &Commit, b: &Commit) -> Result<Option<Commit>> {
        Ok(self.text_if_any(&["merge-base", a.as_str(), b.as_str()])?.as_deref().and_then(Commit::parse))
    }

    /// How far `commit` is from `other`, or from the beginning. None if this clone lacks the history between them.
    pub fn distance(&self, commit: &Commit, other: Option<&Commit>) -> Result<Option<Distance>> {
        let count = |range: &str| Ok(self.text(&["rev-list", "--count", range, "--"])?.parse().unwrap_or(0));
        let Some(other) = other else { return Ok(Some(Distance { ahead: count(commit.as_str())?, behind: 0 })) };
        if self.commit(other.as_str())?.is_none() {
            return Ok(None);
        }
        let counts = self.text(&["rev-list", "--count", "--left-right", &format!("{commit}...{other}"), "--"])?;
        let mut counts = counts.split('\t').map(|count| count.parse().unwrap_or(0));
        let (ahead, behind) = (counts.next().unwrap_or(0), counts.next().unwrap_or(0));
        // A shallow clone can have both commits and lack the history that joins them.
        let is_cut_off = ahead > 0
            && behind > 0
            && self.text(&["rev-parse", "--is-shallow-repository"])? == "true"
            && self.merge_base(commit, other)?.is_none();
        Ok((!is_cut_off).then_some(Distance { ahead, behind }))
    }

    /// The commits in the history of `tip` that `other` lacks, newest first.
    pub fn commits_beyond(&self, tip: &Commit, other: &Commit) -> Result<Vec<Commit>> {
        let listed = self.text(&["rev-list", "--topo-order", &format!("{other}..{tip}"), "--"])?;
        Ok(listed.lines().filter_map(Commit::parse).collect())
    }

    /// Those commits, and where they left the history of `other`.
    pub fn offshoot(&self, tip: &Commit, other: &Commit) -> Result<Offshoot> {
        let listed = self.text(&["rev-list", "--topo-order", "--boundary", &format!("{other}..{tip}"), "--"])?;
        let roots: Vec<&str> = listed.lines().filter_map(|line| line.strip_prefix('-')).collect();
        let fork = match roots[..] {
            [] => None,
            [only] => Commit::parse(only),
            _ => self.merge_base(other, tip)?,
        };
        Ok(Offshoot { commits: listed.lines().filter_map(Commit::parse).collect(), fork })
    }

    /// Those of the commits with these `ids` that are in the history of `tip`.
    pub fn ancestors_among(&self, ids: impl IntoIterator<Item = String>, tip: &Commit) -> Result<HashSet<Commit>> {
        let mut ancestors: HashSet<Commit> = self.commits(ids)?.into_values().collect();
        if ancestors.iter().any(|commit| commit != tip) {
            let others = self.start_with(&["rev-list", "--stdin", &format!("^{tip}")], &ancestors)?.text()?;
            for other in others.lines().filter_map(Commit::parse) {
                ancestors.remove(&other);
            }
        }
        Ok(ancestors)
    }

    /// Whether `commit` is in the history of `tip`. It is not if this clone lacks it.
    pub fn is_ancestor(&self, commit: &Commit, tip: &Commit) -> Result<bool> {
        Ok(self.commit(commit.as_str())?.is_some() && self.merge_base(commit, tip)?.as_ref() == Some(commit))
    }
}
