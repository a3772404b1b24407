//! Where landing happens: the lock that makes it the only writer on this clone, our worktree, and the logs.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use project_state_base::{Code, Error, Result, Timestamp};
use project_state_git::{Bench, Branch, Commit, Git, Repository};
use project_state_storage::disk::{Access, Folder, Lock};
use project_state_workspace::Project;

/// In git's own folder, which all worktrees share.
const FOLDER: &str = "project-state-land";
/// Holds the path of the worktree that we made, so that no other folder is ever taken for it.
const OWNED: &str = "worktree";
const LOCK: &str = "lock";
const LOCK_WAIT: Duration = Duration::from_secs(24 * 3600);
const LOGS_KEPT: usize = 100;

pub(super) struct Yard {
    pub(super) trunk: String,
    pub(super) branch: Branch,
    /// In the checkout that `land` was started in.
    pub(super) git: Git,
    top: PathBuf,
    bench: Option<Bench>,
    logs: Folder,
    _lock: Lock,
}

/// The top of our worktree.
pub(super) fn place_of_bench(project: &Project, repository: &Repository) -> PathBuf {
    let common = &repository.common_dir;
    let main = common.parent().filter(|_| common.ends_with(".git")).unwrap_or(common);
    let chosen = project.settings.worktrees.as_ref().map(|folder| main.join(&repository.project).join(folder));
    chosen.unwrap_or_else(|| main.with_added_extension("worktrees")).join("land")
}

/// Whether we have taken `top` for our worktree. Fails if it is somebody else's.
pub(super) fn is_ours(top: &Path, repository: &Repository) -> Result<bool> {
    let name = top.to_string_lossy();
    let is_ours = Folder::new(&repository.common_dir, FOLDER).read(OWNED)?.as_deref() == Some(name.as_bytes());
    if !is_ours && top.symlink_metadata().is_ok() {
        let next_step = "remove it, or name another folder with `worktrees:` in the settings";
        return Err(Error::new(Code::CannotLand, format!("{name} exists, and is not ours"), next_step));
    }
    Ok(is_ours)
}

impl Yard {
    /// Waits until no other `land` is at work on this clone, and calls `on_wait` first if one is.
    pub(super) fn enter(project: &Project, trunk: String, on_wait: impl FnOnce()) -> Result<Self> {
        let no_git = || Error::internal("a trunk without a repository");
        let (git, repository) = Git::at(&project.root).zip(Repository::around(&project.root)).ok_or_else(no_git)?;
        let folder = Folder::new(&repository.common_dir, FOLDER);
        folder.create()?;
        let lock = match folder.lock(LOCK, Duration::ZERO) {
            Err(held) if held.code == Code::Busy => {
                on_wait();
                folder.lock(LOCK, LOCK_WAIT)?
            }
            lock => lock?,
        };
        let top = place_of_bench(project, &repository);
        if !is_ours(&top, &repository)? {
            folder.replace(OWNED, top.to_string_lossy().as_bytes(), Access::Shared)?;
        }
        let branch = git.branch_called(&trunk)?;
        Ok(Self { trunk, branch, git, top, bench: None, logs: folder.child("logs"), _lock: lock })
    }

    /// Puts our worktree at the trunk's tip as it is now.
    pub(super) fn go_to_tip(&mut self) -> Result<Commit> {
        if let Branch::Local(name) = &self.branch {
            self.git.require_no_rebase_of(name)?;
        }
        let tip = self.git.latest(&self.branch).map_err(|cause| {
            Error::caused_by(
                Code::TrunkRefused,
                cause,
                "check that `git fetch` works without a prompt; no work is lost",
            )
        })?;
        let tip = tip.ok_or_else(|| {
            Error::new(Code::CannotLand, format!("{} is gone", self.trunk), "name another with --trunk")
        })?;
        match &self.bench {
            Some(bench) => bench.reset(&tip)?,
            None => self.bench = Some(self.git.bench(&self.top, &tip)?),
        }
        Ok(tip)
    }

    pub(super) fn bench(&self) -> Result<&Bench> {
        self.bench.as_ref().ok_or_else(|| Error::internal("our worktree has not been made"))
    }

    /// The project as our worktree has it now.
    pub(super) fn project(&self) -> Result<Project> {
        let root = self.bench()?.root();
        Ok(Project::open(Some(root), root)?.0.with_trunk(Some(self.trunk.clone())))
    }

    /// A new log, in place of the oldest.
    pub(super) fn new_log(&self) -> Result<(PathBuf, File)> {
        self.logs.create()?;
        let mut names = self.logs.list()?;
        names.sort();
        names.iter().rev().skip(LOGS_KEPT).for_each(|name| drop(std::fs::remove_file(self.logs.path(name))));
        let path = self.logs.path(&format!("{}.log", Timestamp::precise_now().to_string().replace(':', "")));
        let file = File::options().create(true).append(true).open(&path);
        let unwritable = |cause| {
            Error::new(Code::OutputFailed, format!("cannot write {}: {cause}", path.display()), "check the disk")
        };
        Ok((path.clone(), file.map_err(unwritable)?))
    }
}
