//! What it takes to have an agent work in one of our worktrees.

use std::fs;
use std::time::{Duration, Instant};

use crate::bench::Bench;
use crate::error::GitError;
use crate::layout::Repository;
use crate::objects::Commit;
use crate::question::{Git, Result};

/// Names, like `.gitignore`, the ignored files that every worktree needs.
const INCLUDED: &str = ".worktreeinclude";
/// Git itself waits one second for a lock on refs.
const LONGEST_LOCK: Duration = Duration::from_secs(5);

impl Git {
    /// Fails unless git knows who commits.
    pub fn require_identity(&self) -> Result<()> {
        ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].iter().try_for_each(|name| self.text(&["var", name]).map(drop))
    }

    /// Removes the branch `name`, which is ours and is checked out nowhere.
    pub fn delete_branch(&self, name: &str) -> Result<()> {
        let delete = || self.act_to_the_end(&["update-ref", "-d", &format!("refs/heads/{name}")]).map(drop);
        delete().or_else(|_| {
            self.remove_abandoned_locks(name);
            delete()
        })
    }

    /// Removes the locks that stand in the way of our `branch`, unless a git is at work under them. One that is ended just
    /// as it takes a lock leaves that behind, however gently it is asked.
    pub fn remove_abandoned_locks(&self, branch: &str) {
        let Some(Repository { common_dir: common, .. }) = Repository::around(&self.root) else { return };
        for lock in [format!("refs/heads/{branch}.lock"), "packed-refs.lock".into()].map(|name| common.join(name)) {
            let taken_at = || lock.metadata().and_then(|file| file.modified()).ok();
            let (first_seen, began) = (taken_at(), Instant::now());
            let is_held = || first_seen.is_some() && taken_at() == first_seen;
            while is_held() && began.elapsed() < LONGEST_LOCK {
                std::thread::sleep(Duration::from_millis(50));
            }
            if is_held() && !common.join("packed-refs.new").exists() {
                // If it stays, git names it.
                let _ = fs::remove_file(&lock);
            }
        }
    }
}

impl Bench {
    /// Makes the branch `name` at HEAD and goes there, with the files as they are.
    pub fn start_branch(&self, name: &str) -> Result<()> {
        let branch = format!("refs/heads/{name}");
        self.git.act(&["update-ref", &branch, "HEAD"], "")?;
        self.git.act(&["symbolic-ref", "HEAD", &branch], "").map(drop)
    }

    /// Leaves its branch, with the files as they are.
    pub fn detach(&self, head: &Commit) -> Result<()> {
        self.git.act(&["update-ref", "--no-deref", "HEAD", head.as_str()], "").map(drop)
    }

    /// Stages every file that is not ignored, and says whether that leaves anything to commit.
    pub fn stage_all(&self) -> Result<bool> {
        let git = self.git.at_top();
        git.act(&["add", "--all"], "")?;
        let is_merging = self.own_file("MERGE_HEAD").is_some_and(|note| note.exists());
        Ok(git.text_if_any(&["diff-index", "--cached", "--quiet", "HEAD"])?.is_none() || is_merging)
    }

    /// Removes these files if they are staged, and takes back the commits after `base`, which may have them. All else stays staged.
    pub fn purge(&self, paths: &[String], base: &Commit) -> Result<()> {
        let remove = ["--literal-pathspecs", "rm", "--quiet", "--force", "--ignore-unmatch", "--"];
        self.git.act(&Vec::from_iter(remove.into_iter().chain(paths.iter().map(String::as_str))), "")?;
        self.git.act(&["update-ref", "HEAD", base.as_str()], "").map(drop)
    }

    /// Commits what is staged, only so that it is not lost. It has no hooks and no signature, and never lands.
    pub fn set_aside(&self, message: &str) -> Result<Commit> {
        let tree = self.git.act(&["write-tree"], "")?;
        let commit = self.git.act(&["commit-tree", "--no-gpg-sign", "-p", "HEAD", &tree], message)?;
        self.git.act(&["update-ref", "HEAD", &commit], "")?;
        Commit::parse(&commit).ok_or(GitError::NotACommit(commit))
    }

    /// Makes these files as HEAD has them.
    pub fn restore(&self, paths: &[String]) -> Result<()> {
        let listed: String = paths.iter().map(|path| format!("{path}\0")).collect();
        let restore =
            ["restore", "--source=HEAD", "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"];
        self.git.act(&[&["--literal-pathspecs"], &restore[..]].concat(), &listed).map(drop)
    }

    /// Copies the files that the `.worktreeinclude` of the checkout `from` names. Only those that git ignores here are
    /// copied, so that none is ever committed.
    pub fn copy_included(&self, from: &Git) -> Result<()> {
        if !from.top.join(INCLUDED).is_file() {
            return Ok(());
        }
        let named = from
            .at_top()
            .act(&["ls-files", "-z", "--others", "--ignored", &format!("--exclude-from={INCLUDED}")], "")?;
        // It fails if there is none.
        let ignored = self.git.at_top().act(&["check-ignore", "-z", "--stdin"], &named).unwrap_or_default();
        for path in ignored.split('\0').filter(|path| !path.is_empty() && !path.ends_with('/')) {
            let (source, target) = (from.top.join(path), self.git.top.join(path));
            let copy = || {
                let (theirs, ours) = (source.symlink_metadata()?, target.symlink_metadata().ok());
                if ours
                    .as_ref()
                    .is_some_and(|ours| ours.len() == theirs.len() && ours.modified().ok() >= theirs.modified().ok())
                {
                    return Ok(());
                }
                fs::create_dir_all(target.parent().unwrap_or(&self.git.top))?;
                // An agent may have made it a link to a file elsewhere.
                ours.map(|_| fs::remove_file(&target)).transpose()?;
                match theirs.is_symlink() {
                    true => std::os::unix::fs::symlink(fs::read_link(&source)?, &target),
                    false => fs::copy(&source, &target).map(drop),
                }
            };
            copy().map_err(|cause| GitError::NotRun(std::io::Error::other(format!("cannot copy {path}: {cause}"))))?;
        }
        Ok(())
    }
}
