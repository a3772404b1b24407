//! The worktrees that are ours: where each is, the lock that covers it, and the logs of what ran there.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use project_state_base::{Code, Error, Result, Timestamp};
use project_state_git::{Bench, Commit, Git, Repository};
use project_state_storage::disk::{Access, Folder, Lock};
use project_state_workspace::Project;

/// In git's own folder, which all worktrees share. It has a folder for each of ours.
const RECORDS: &str = "project-state-work";
/// Holds the path of the worktree that we made, so that no other folder is ever taken for it.
const OWNED: &str = "worktree";
const LOCK: &str = "lock";
const LOGS_KEPT: usize = 100;

/// Where one of our worktrees is, or would be.
pub(crate) struct BenchSite {
    pub(crate) name: String,
    pub(crate) top: PathBuf,
    /// In the checkout that the command was started in.
    pub(crate) git: Git,
    pub(crate) repository: Repository,
    /// What we keep about it, outside it.
    pub(crate) records: Folder,
}

impl BenchSite {
    pub(crate) fn called(name: &str, project: &Project) -> Result<Self> {
        let no_git =
            || Error::new(Code::GitUnavailable, "the project is not in a git repository", "run `git init`, and commit");
        let (git, repository) = Git::at(&project.root).zip(Repository::around(&project.root)).ok_or_else(no_git)?;
        let common = &repository.common_dir;
        let main = common.parent().filter(|_| common.ends_with(".git")).unwrap_or(common);
        let chosen = project.settings.worktrees.as_ref().map(|folder| main.join(&repository.project).join(folder));
        let top = chosen.unwrap_or_else(|| main.with_added_extension("worktrees")).join(name);
        let records = Folder::new(common, RECORDS).shared(repository.sharing()).child(name);
        Ok(Self { name: name.into(), top, git, records, repository })
    }

    /// All that have ever been used in this clone, each where it was made.
    pub(crate) fn all(project: &Project) -> Result<Vec<Self>> {
        let Some(repository) = Repository::around(&project.root) else { return Ok(Vec::new()) };
        let mut sites = Vec::new();
        for name in Folder::new(&repository.common_dir, RECORDS).list()? {
            let site = Self::called(&name, project)?;
            let made = site.records.read(OWNED)?.map(|path| PathBuf::from(String::from_utf8_lossy(&path).into_owned()));
            sites.extend(made.filter(|top| top.ends_with(&name)).map(|top| Self { top, ..site }));
        }
        Ok(sites)
    }

    /// Whether we have taken its folder. Fails if that is somebody else's.
    pub(crate) fn is_ours(&self) -> Result<bool> {
        let name = self.top.to_string_lossy();
        let is_ours = self.records.read(OWNED)?.as_deref() == Some(name.as_bytes());
        if !is_ours && self.top.symlink_metadata().is_ok() {
            let next_step = "remove it, or name another folder with `worktrees:` in the settings";
            return Err(Error::new(Code::CannotLand, format!("{name} exists, and is not ours"), next_step));
        }
        Ok(is_ours)
    }

    /// None if another process still has it after `wait`.
    pub(crate) fn take(&self, wait: Duration) -> Result<Option<Lock>> {
        self.records.create()?;
        let lock = match self.records.lock(LOCK, wait) {
            Err(held) if held.code == Code::Busy => return Ok(None),
            lock => lock?,
        };
        if !self.is_ours()? {
            self.records.replace(OWNED, self.top.to_string_lossy().as_bytes(), Access::Shared)?;
        }
        Ok(Some(lock))
    }

    /// The worktree at `commit`, with the ignored files that it needs.
    pub(crate) fn bench_at(&self, commit: &Commit) -> Result<Bench> {
        let bench = self.git.bench(&self.top, commit)?;
        let main = self.repository.main_checkout().and_then(|root| Git::at(&root));
        bench.copy_included(main.as_ref().unwrap_or(&self.git))?;
        Ok(bench)
    }

    /// Removes the worktree, and the folder of ours that it was the last in. The caller has taken it.
    pub(crate) fn remove(&self) -> Result<()> {
        self.git.remove_bench(&self.top)?;
        let _ = self.top.parent().map(std::fs::remove_dir);
        std::fs::remove_file(self.records.path(OWNED)).map_err(unwritable(&self.records.path(OWNED)))
    }

    /// A new log, in place of the oldest.
    pub(crate) fn new_log(&self) -> Result<(PathBuf, File)> {
        let logs = self.records.child("logs");
        logs.create()?;
        let mut names = logs.list()?;
        names.sort();
        names.iter().rev().skip(LOGS_KEPT).for_each(|name| drop(std::fs::remove_file(logs.path(name))));
        let path = logs.path(&format!("{}.log", Timestamp::precise_now().to_string().replace(':', "")));
        let file = File::options().create(true).append(true).open(&path).map_err(unwritable(&path))?;
        Ok((path, file))
    }
}

fn unwritable(path: &Path) -> impl Fn(std::io::Error) -> Error + use<> {
    let path = path.display().to_string();
    move |cause| Error::new(Code::OutputFailed, format!("cannot write {path}: {cause}"), "check the disk")
}
