//! Reads the two sides of a conflict from git. It never fetches and never writes, not even the index.

use std::path::Path;
use std::time::Duration;

use project_state_storage::git;

use super::folder::FOLDER;

/// Long, since a version of a file that git does not give in time counts as missing.
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// Where git has a version of the journey's files: a commit, or a stage of the index.
#[derive(Clone)]
pub(super) struct Tree(String);

impl Tree {
    /// The index's version of a conflicted file: 1 is the base, 2 ours and 3 theirs.
    pub(super) fn stage(number: u8) -> Self {
        Self(format!(":{number}"))
    }

    pub(super) fn head() -> Self {
        Self("HEAD".into())
    }
}

/// The commit that git is bringing in.
#[derive(Default)]
pub(super) struct Incoming {
    /// The commit and, for a stash, its untracked files.
    pub(super) trees: Vec<Tree>,
    /// What git takes its changes to start from.
    pub(super) base: Option<Tree>,
}

pub(super) struct Git<'a> {
    pub(super) root: &'a Path,
}

impl Git<'_> {
    /// The journey's files that are in conflict, by their paths from the project's root.
    pub(super) fn unmerged(&self) -> Vec<String> {
        let listing = self.text(&["ls-files", "--unmerged", "-z", "--", FOLDER]).unwrap_or_default();
        let mut paths = Vec::from_iter(listing.split('\0').filter_map(|row| Some(row.split_once('\t')?.1.to_owned())));
        paths.dedup();
        paths
    }

    pub(super) fn read(&self, Tree(tree): &Tree, path: &str) -> Option<Vec<u8>> {
        self.ask(&["cat-file", "blob", &format!("{tree}:./{path}")])
    }

    pub(super) fn commit(&self, name: &str) -> Option<Tree> {
        self.text(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).map(Tree)
    }

    /// Finds the commit by its content at the `unmerged` paths: git does not say which stash it is applying, and can
    /// leave `REBASE_HEAD` behind.
    pub(super) fn incoming(&self, unmerged: &[String]) -> Option<Incoming> {
        let theirs = |path| Some((path, self.read(&Tree::stage(3), path)?));
        let conflicted: Vec<(&str, Vec<u8>)> = unmerged.iter().map(String::as_str).filter_map(theirs).collect();
        let is_theirs = |it: &Tree| conflicted.iter().all(|(path, bytes)| self.read(it, path).as_ref() == Some(bytes));
        if let Some(commit) = self.commit("MERGE_HEAD").filter(is_theirs) {
            let base = self.text(&["merge-base", "HEAD", &commit.0]).map(Tree);
            return Some(Incoming { trees: vec![commit], base });
        }
        let parent = |commit: &Tree, number: u8| self.commit(&format!("{}^{number}", commit.0));
        let stashes = self.text(&["stash", "list", "--format=%H"]).unwrap_or_default();
        let names = ["CHERRY_PICK_HEAD", "REBASE_HEAD", "MERGE_AUTOSTASH"].into_iter().chain(stashes.lines());
        let commit = names.filter_map(|name| self.commit(name)).find(is_theirs)?;
        let (base, untracked) = (parent(&commit, 1), parent(&commit, 3));
        Some(Incoming { trees: [commit].into_iter().chain(untracked).collect(), base })
    }

    fn text(&self, arguments: &[&str]) -> Option<String> {
        self.ask(arguments).map(|bytes| String::from_utf8_lossy(&bytes).trim_end().to_owned())
    }

    /// What git prints, or `None` if it fails, cannot be run or takes too long.
    fn ask(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        git::output(self.root, arguments, TIME_LIMIT).ok().flatten()
    }
}
