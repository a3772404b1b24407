//! A worktree that is ours, where commits are built and tested. It is the only place that is ever reset or cleaned.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use crate::error::GitError;
use crate::layout::{Repository, first_line, pointer_in};
use crate::objects::Commit;
use crate::question::{Git, Result};

/// Git's notes of something half done, which would shape the next commit.
const UNFINISHED: [&str; 5] = ["MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
const CLEAN: [&str; 3] = ["clean", "--quiet", "-ffd"];
const MERGE_HOOK: &str = "pre-merge-commit";
static ADDING: Mutex<()> = Mutex::new(());

/// Our worktree. Whoever has one holds a lock that covers it.
#[derive(Debug)]
pub struct Bench {
    /// Git at the project's root in it.
    pub git: Git,
    /// Where the repository would have its [`MERGE_HOOK`].
    merge_hook: OnceLock<PathBuf>,
}

impl Git {
    /// Our worktree at `top` as it was left, unless it is missing or broken.
    pub fn bench_as_left(&self, top: &Path) -> Option<Bench> {
        let ours = Repository::around(&self.root).map(|it| it.common_dir);
        let is_there = top.join(".git").is_file() && Repository::around(top).map(|it| it.common_dir) == ours;
        is_there.then(|| self.bench_in(top)).inspect(Bench::unlock)
    }

    fn bench_in(&self, top: &Path) -> Bench {
        let project = self.root.strip_prefix(&self.top).unwrap_or(Path::new(""));
        Bench { git: self.in_worktree(top, project), merge_hook: OnceLock::new() }
    }

    /// Removes our worktree at `top`, with all that is in it.
    pub fn remove_bench(&self, top: &Path) -> Result<()> {
        // Twice, for one that a kill has left locked. Git refuses one that is broken or has submodules.
        let remove = || self.act(&["worktree", "remove", "--force", "--force", &top.to_string_lossy()], "");
        if remove().is_err() && top.exists() {
            fs::remove_dir_all(top).map_err(GitError::NotRun)?;
            let _ = remove();
        }
        Ok(())
    }

    /// Our worktree at `top`, at `commit`. It is made if it is missing or broken, so `top` must be ours to remove.
    pub fn bench(&self, top: &Path, commit: &Commit) -> Result<Bench> {
        if let Some(bench) = self.bench_as_left(top).filter(|bench| bench.reset(commit).is_ok()) {
            return Ok(bench);
        }
        let bench = self.bench_in(top);
        // Git reads every worktree's files when it adds one, and fails on one that is half made.
        let only_one = ADDING.lock();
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
        drop(only_one);
        bench.overwrite(commit).map(|()| bench)
    }
}

impl Bench {
    /// The project's root in it.
    pub fn root(&self) -> &Path {
        &self.git.root
    }

    /// Where git keeps its own file `name` for this worktree.
    pub(crate) fn own_file(&self, name: &str) -> Option<PathBuf> {
        Some(pointer_in(&self.git.top)?.join(name))
    }

    /// Removes the locks of a git that was killed here.
    fn unlock(&self) {
        let folders = ["", "reftable"].into_iter().filter_map(|name| self.own_file(name));
        for file in folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
            if file.path().extension().is_some_and(|ending| ending == "lock") {
                let _ = fs::remove_file(file.path());
            }
        }
    }

    /// None if it is on a branch, or if only git can tell, as with a reftable.
    fn detached_at(&self) -> Option<Commit> {
        Commit::parse(&first_line(&self.own_file("HEAD")?)?)
    }

    /// Makes its files exactly those of `commit`. Ignored files stay, so that builds stay warm.
    pub fn reset(&self, commit: &Commit) -> Result<()> {
        let git = self.git.at_top();
        // `git status` says nothing of a submodule that is not checked out.
        let may_be_there = self.detached_at().as_ref() == Some(commit)
            && !git.top.join(".gitmodules").exists()
            && !UNFINISHED.into_iter().filter_map(|name| self.own_file(name)).any(|note| note.exists());
        // It mostly is, and making sure of that costs a third of a reset.
        if may_be_there {
            let changes = git.start(&["status", "--porcelain", "--no-renames", "--untracked-files=no"])?;
            git.act(&CLEAN, "")?;
            if changes.bytes().is_ok_and(|listed| listed.is_empty()) {
                return Ok(());
            }
        }
        self.overwrite(commit)
    }

    fn overwrite(&self, commit: &Commit) -> Result<()> {
        let git = self.git.at_top();
        // A test may have switched to somebody's branch, which a reset would move.
        git.act(&["update-ref", "--no-deref", "HEAD", commit.as_str()], "")?;
        git.act(&["reset", "--quiet", "--hard"], "")?;
        git.act(&CLEAN, "")?;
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
        if paths.is_empty() {
            return Ok(());
        }
        let listed = String::from_iter(paths.iter().map(|path| format!("{path}\0")));
        self.git.act(&["update-index", "--add", "--remove", "-z", "--stdin"], &listed).map(drop)
    }

    /// Runs the hook that `git merge` runs before it commits, and `git commit` does not.
    pub fn run_merge_hook(&self) -> Result<()> {
        let git = self.git.at_top();
        let hook = match self.merge_hook.get() {
            Some(known) => known,
            None => {
                let path = git.text(&["rev-parse", "--git-path", &format!("hooks/{MERGE_HOOK}")])?;
                self.merge_hook.get_or_init(|| git.top.join(path))
            }
        };
        if !hook.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0) {
            return Ok(());
        }
        // Git 2.30 lacks `git hook run`. An alias gets the same folder and PATH as a hook.
        let alias = r#"alias.project-state-hook=!run() { "$1"; }; run"#;
        match git.act(&["-c", alias, "project-state-hook", &hook.to_string_lossy()], "") {
            Err(GitError::Failed { message, .. }) => {
                Err(GitError::Failed { command: format!("hook run {MERGE_HOOK}"), message })
            }
            other => other.map(drop),
        }
    }

    /// Commits what is staged, with the repository's hooks and signing.
    pub fn commit(&self, message: &str) -> Result<Commit> {
        self.git.act(&["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-"], message)?;
        let ask = || self.git.commit("HEAD")?.ok_or_else(|| GitError::NotACommit("HEAD".into()));
        self.detached_at().map_or_else(ask, Ok)
    }
}
