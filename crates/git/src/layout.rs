//! Finds a repository's folders from its files. Where the store lies must not depend on whether
//! git is installed, or on its variables.

use std::path::{Path, PathBuf};

use project_state_storage::disk::{self, Sharing};

/// A repository, and the place of a project in it.
#[derive(Debug)]
pub struct Repository {
    /// The folder that all worktrees share.
    pub common_dir: PathBuf,
    /// The project's root, from the top of its worktree.
    pub project: PathBuf,
}

impl Repository {
    /// The innermost repository that holds the project at `root`.
    pub fn around(root: &Path) -> Option<Self> {
        Self::all_around(root).next()
    }

    /// The innermost first.
    pub fn all_around(root: &Path) -> impl Iterator<Item = Self> {
        root.ancestors().filter_map(|top| Self::at(top, root))
    }

    fn at(top: &Path, root: &Path) -> Option<Self> {
        let git_dir = pointer_in(top).unwrap_or_else(|| top.join(".git"));
        is_git_dir(&git_dir).then_some(())?;
        let common_dir = git_dir.join(first_line(&git_dir.join("commondir")).unwrap_or_default());
        Some(Self { common_dir: common_dir.canonicalize().ok()?, project: root.strip_prefix(top).ok()?.to_owned() })
    }

    /// The top of the worktree around `root`, if its `.git` file points to no repository.
    pub fn broken_worktree(root: &Path) -> Option<&Path> {
        let mut below_any_repository = root.ancestors().take_while(|top| Self::at(top, root).is_none());
        below_any_repository.find(|top| pointer_in(top).is_some())
    }

    /// For a submodule, the common directory of the outermost repository and the submodule's path in it.
    /// Git gives each worktree its own copy of a submodule, and these are the same for all of them.
    pub fn as_submodule(&self) -> Option<(&Path, PathBuf)> {
        let outer = self.common_dir.ancestors().skip(1).filter(|folder| is_git_dir(folder)).last()?;
        let path = self.common_dir.strip_prefix(outer).ok()?;
        let path = PathBuf::from_iter(path.iter().skip(if path.starts_with("worktrees") { 2 } else { 0 }));
        path.starts_with("modules").then_some((outer, path))
    }

    /// The same project in the main worktree and in each linked one.
    pub fn checkouts(&self) -> impl Iterator<Item = PathBuf> {
        let worktrees = self.common_dir.join("worktrees");
        let linked = disk::list(&worktrees).unwrap_or_default().into_iter().filter_map(move |name| {
            let git_dir = worktrees.join(name);
            Some(git_dir.join(first_line(&git_dir.join("gitdir"))?).parent()?.join(&self.project))
        });
        self.main_checkout().into_iter().chain(linked)
    }

    /// Whether it has only linked worktrees.
    pub fn is_bare(&self) -> bool {
        self.main_checkout().is_none() && self.core_setting("bare").is_some_and(|value| is_true(&value))
    }

    /// What `core.sharedRepository` asks of the files in git's folder.
    pub fn sharing(&self) -> Sharing {
        match self.core_setting("sharedrepository").unwrap_or_default().as_str() {
            "all" | "world" | "everybody" | "2" => Sharing::AtLeast(0o664),
            value if value == "group" || is_true(value) => Sharing::AtLeast(0o660),
            value => u32::from_str_radix(value, 8)
                .ok()
                .filter(|mode| mode & 0o600 == 0o600)
                .map_or(Sharing::Umask, Sharing::Exactly),
        }
    }

    /// In lower case, from the repository's own file. No other section has the keys that we ask for.
    fn core_setting(&self, key: &str) -> Option<String> {
        let text = String::from_utf8_lossy(&disk::read(&self.common_dir.join("config")).ok()??).to_lowercase();
        let mut settings = text.lines().filter_map(|line| line.split(['#', ';']).next()?.split_once('='));
        settings.rfind(|(name, _)| name.trim() == key).map(|(_, value)| value.trim().trim_matches('"').into())
    }

    /// The same project in the main worktree, unless the repository is bare.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git")).map(|top| top.join(&self.project))
    }
}

/// Where the project at `root` is in the worktree around `folder`, if that is one of the same repository.
/// Neither path may lead through a link.
pub fn project_in_worktree(root: &Path, folder: &Path) -> Option<PathBuf> {
    // Each worktree has its own copy of a submodule, so only the repository around those is the same.
    let levels = if Repository::around(root)?.as_submodule().is_some() { usize::MAX } else { 1 };
    // One that git has forgotten must not pass for the worktree that it lies in.
    Repository::broken_worktree(folder).is_none().then_some(())?;
    Repository::all_around(root).take(levels).find_map(|ours| {
        let is_top = |top: &&Path| Repository::at(top, top).is_some_and(|it| it.common_dir == ours.common_dir);
        folder.ancestors().find(is_top).map(|top| top.iter().chain(&ours.project).collect())
    })
}

/// For the worktree whose own files git keeps in `git_dir`.
pub(crate) fn branch_being_rebased(git_dir: &Path) -> Option<String> {
    let name =
        ["rebase-merge", "rebase-apply"].iter().find_map(|kind| first_line(&git_dir.join(kind).join("head-name")))?;
    name.strip_prefix("refs/heads/").map(String::from)
}

fn is_true(value: &str) -> bool {
    ["true", "yes", "on", "1"].contains(&value)
}

fn is_git_dir(folder: &Path) -> bool {
    folder.join("HEAD").symlink_metadata().is_ok()
}

/// Where `.git` leads, if it is a file as in a linked worktree or a submodule.
pub(crate) fn pointer_in(top: &Path) -> Option<PathBuf> {
    Some(top.join(first_line(&top.join(".git"))?.strip_prefix("gitdir:")?.trim()))
}

pub(crate) fn first_line(path: &Path) -> Option<String> {
    String::from_utf8(disk::read(path).ok()??).ok()?.lines().next().map(String::from)
}
