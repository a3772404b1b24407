//! A worktree that is ours, where commits are built and tested. It is the only place that is ever reset or cleaned.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::GitError;
use crate::layout::Repository;
use crate::objects::Commit;
use crate::question::{Git, Result};

/// Our worktree. Whoever has one holds a lock that covers it.
#[derive(Debug)]
pub struct Bench {
    /// Git at the project's root in it.
    pub git: Git,
}

impl Git {
    /// Our worktree at `top`, at `commit`. It is made if it is missing or broken, so `top` must be ours to remove.
    pub fn bench(&self, top: &Path, commit: &Commit) -> Result<Bench> {
        let ours = Repository::around(&self.root).map(|it| it.common_dir);
        let project = self.root.strip_prefix(&self.top).unwrap_or(Path::new(""));
        let bench = Bench { git: self.in_worktree(top, project) };
        let is_there = top.join(".git").is_file() && Repository::around(top).map(|it| it.common_dir) == ours;
        if is_there && bench.unlock().and_then(|()| bench.reset(commit)).is_ok() {
            return Ok(bench);
        }
        if top.exists() {
            fs::remove_dir_all(top).map_err(GitError::NotRun)?;
        }
        // Twice, for one that a kill has left locked.
        self.act(
            &[
                "worktree",
                "add",
                "--force",
                "--force",
                "--detach",
                "--no-checkout",
                &top.to_string_lossy(),
                commit.as_str(),
            ],
            "",
        )?;
        bench.reset(commit).map(|()| bench)
    }
}

impl Bench {
    /// The project's root in it.
    pub fn root(&self) -> &Path {
        &self.git.root
    }

    /// Removes the locks of a git that was killed here.
    fn unlock(&self) -> Result<()> {
        let folder = PathBuf::from(self.git.at_top().text(&["rev-parse", "--absolute-git-dir"])?);
        ["index.lock", "HEAD.lock"].iter().for_each(|name| drop(fs::remove_file(folder.join(name))));
        Ok(())
    }

    /// Makes its files exactly those of `commit`. Ignored files stay, so that builds stay warm.
    pub fn reset(&self, commit: &Commit) -> Result<()> {
        let git = self.git.at_top();
        // A test may have switched to somebody's branch, which a reset would move.
        git.act(&["update-ref", "--no-deref", "HEAD", commit.as_str()], "")?;
        git.act(&["reset", "--quiet", "--hard"], "")?;
        git.act(&["clean", "--quiet", "-ffd"], "")?;
        if git.top.join(".gitmodules").exists() {
            git.act(&["submodule", "--quiet", "update", "--init", "--recursive", "--force"], "")?;
        }
        Ok(())
    }

    /// Merges `source` without committing, and gives the files that are in conflict. With a `base`, only what came
    /// after that commit is merged. With `squash`, the next commit has only one parent.
    pub fn merge(&self, source: &Commit, base: Option<&Commit>, squash: bool) -> Result<Vec<String>> {
        let git = self.git.at_top();
        let style: &[&str] = if squash { &["--squash", "--ff"] } else { &["--no-ff", "--no-commit"] };
        let merge = |more: &[&str]| git.act(&[&["merge", "--quiet"], style, more, &[source.as_str()]].concat(), "");
        let merged = match base {
            None => merge(&[]),
            Some(base) => merge(&["--strategy=ours"])
                .and_then(|_| git.act(&["merge-recursive", base.as_str(), "--", "HEAD", source.as_str()], "")),
        };
        let Err(failure) = merged else { return Ok(Vec::new()) };
        Some(self.conflicts()?).filter(|conflicts| !conflicts.is_empty()).ok_or(failure)
    }

    /// The files that are in conflict now.
    pub fn conflicts(&self) -> Result<Vec<String>> {
        Ok(self.git.at_top().unmerged(".")?.into_iter().map(|path| self.git.path_from_root(path)).collect())
    }

    /// Stages these files as they are now.
    pub fn stage(&self, paths: &[String]) -> Result<()> {
        let listed = String::from_iter(paths.iter().map(|path| format!("{path}\0")));
        self.git.act(&["update-index", "--add", "--remove", "-z", "--stdin"], &listed).map(drop)
    }

    /// Commits what is staged, with the repository's hooks and signing.
    pub fn commit(&self, message: &str) -> Result<Commit> {
        self.git.act(&["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-"], message)?;
        self.git.commit("HEAD")?.ok_or_else(|| GitError::NotACommit("HEAD".into()))
    }
}
