//! Stores that a project used before it was moved, split off or given a `store:` setting.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use project_state_base::{Code, Error, Result};
use project_state_git::{Git, Repository};
use project_state_storage::disk::Folder;
use project_state_workspace::STORE_FOLDER;

use super::label::Label;
use super::local::{Local, has_journal, is_same, key, named_folder, path_of, store_command, stores_in, successor_of};
use super::location::{Choice, Location};

/// The most subfolders that a label remembers.
const MOST_WRITTEN_FROM: usize = 200;

/// Says whether users have marked a folder as a project's root, by other means than `.git`.
pub(crate) type IsProject<'a> = &'a dyn Fn(&Path) -> bool;

/// A store that this project seems to have used.
#[derive(Debug)]
pub(crate) struct LeftBehind {
    pub(super) folder: Folder,
    name: String,
    cause: String,
}

impl LeftBehind {
    pub(crate) fn warning(&self) -> Error {
        let next_step = format!(
            "run `{}`, or `{}` if they are another project's",
            store_command("adopt", &self.folder),
            store_command("ignore", &self.folder)
        );
        let message = format!("tasks, claims and checkpoints were left behind, and are not shown: {}", self.cause);
        Error::new(Code::StoreLeftBehind, message, next_step)
    }
}

/// The store of another folder in the same repository, or outside git of a folder above.
struct Neighbour {
    folder: Folder,
    /// It stays the same when the repository is moved.
    name: String,
    /// That folder, unless it is in no commit of this checkout and no label names it.
    root: Option<PathBuf>,
    label: Label,
}

impl Neighbour {
    /// Why its records may be those of the project at `root`.
    fn cause(&self, root: &Path, is_project: IsProject<'_>) -> Option<String> {
        let Some(its_root) = self.root.as_ref().filter(|it| it.is_dir()) else {
            let project = self.root.as_ref().map_or("a project".into(), |it| it.to_string_lossy());
            return Some(format!("{project} has been moved or removed"));
        };
        let was_written_from_here = self.label.written_from.iter().any(|it| its_root.join(it).starts_with(root));
        if root.starts_with(its_root) && (was_written_from_here || !is_project(its_root)) {
            Some(format!("this folder used the store of {} before it had a ledger", its_root.display()))
        } else {
            let is_top = its_root.join(".git").exists();
            (!is_top && !is_project(its_root)).then(|| format!("{} is no longer a project", its_root.display()))
        }
    }

    /// The cause if one of the two stores was begun in place of the other. It holds even where a checkout
    /// has the project at both paths, as after a move of which only the new files were committed.
    fn recorded_cause(&self, root: &Path, own: &Label) -> Option<String> {
        let its_root = self.root.as_ref()?;
        let own_name = key(&own.project);
        // A subfolder that was split off takes nothing from the project above it.
        let follows_own = self.label.predecessors.contains(&own_name)
            && !self.label.ignored.contains(&own_name)
            && !its_root.starts_with(root);
        (follows_own || own.predecessors.contains(&self.name))
            .then(|| format!("{} seems to be this project at another path", its_root.display()))
    }
}

impl Location {
    pub(crate) fn left_behind(&self, is_project: IsProject<'_>) -> Vec<LeftBehind> {
        let Some((store, choice)) = self.local() else { return Vec::new() };
        let label = Label::of(&store.folder);
        let whole = |folder: &Folder, cause: &str| LeftBehind {
            folder: folder.clone(),
            name: path_of(folder),
            cause: cause.into(),
        };
        let mut found = Vec::from_iter(store.forwarded_from.iter().map(|it| whole(it, "an adoption was cut short")));
        match choice {
            Choice::Caller => {}
            Choice::Setting => {
                let usual = Local::of(&self.root, None).ok().filter(|usual| !is_same(&usual.folder, &store.folder));
                found.extend(usual.map(|usual| whole(&usual.folder, "they are from before the `store:` setting")));
            }
            Choice::None | Choice::Usual => {
                // Stores that have both been in use are two projects', whatever a checkout has of them.
                let relatives = LazyCell::new(|| self.relatives(label.as_ref()));
                let is_related = |other: &Neighbour| label.is_none() || relatives.contains(&other.name);
                found.extend(self.neighbours(store).into_iter().filter(is_related).filter_map(|other| {
                    let recorded = || other.recorded_cause(&self.root, label.as_ref()?);
                    let cause = other.cause(&self.root, is_project).or_else(recorded)?;
                    Some(LeftBehind { folder: other.folder, name: other.name, cause })
                }));
            }
        }
        let ignored = label.map(|label| label.ignored).unwrap_or_default();
        found.retain(|it| has_journal(&it.folder) && !ignored.contains(&it.name));
        found
    }

    /// Notes a write in the store's label. Without that a warning may be missed, but nothing is lost.
    pub(crate) fn label_after_write(&self, left_behind: &[LeftBehind]) {
        let Some((store, Choice::None | Choice::Usual)) = self.local() else { return };
        let _ = Label::update(
            &store.folder,
            || self.first_label(left_behind),
            |label| {
                if !self.started_in.as_os_str().is_empty() && label.written_from.len() < MOST_WRITTEN_FROM {
                    label.written_from.insert(self.started_in.clone());
                }
            },
        );
    }

    /// Ends the warning about the store at `path`, and gives its full path.
    pub(crate) fn ignore(&self, path: &Path, left_behind: &[LeftBehind]) -> Result<String> {
        let folder = named_folder(path)?;
        let found = left_behind.iter().find(|it| is_same(&it.folder, &folder)).zip(self.local());
        let (ignored, (store, _)) = found.ok_or_else(|| {
            let message = format!("{} is not a store that this project is warned of", path.display());
            Error::new(Code::NotFound, message, "copy the command from the warning")
        })?;
        store.create_folder()?;
        let ignore = |label: &mut Label| _ = label.ignored.insert(ignored.name.clone());
        Label::update(&store.folder, || self.first_label(left_behind), ignore).map(|()| path_of(&folder))
    }

    fn first_label(&self, left_behind: &[LeftBehind]) -> Label {
        let predecessors = left_behind.iter().map(|it| it.name.clone()).collect();
        Label { project: self.project_path(), predecessors, ..Label::default() }
    }

    fn project_path(&self) -> PathBuf {
        Repository::around(&self.root).map(|repository| repository.project).unwrap_or_default()
    }

    /// The names of the stores that a chain of moves and adoptions joins to this project's.
    fn relatives(&self, own: Option<&Label>) -> BTreeSet<String> {
        let mut relatives = own.map(|label| label.predecessors.clone()).unwrap_or_default();
        let Some(repository) = Repository::around(&self.root) else { return relatives };
        relatives.insert(key(&repository.project));
        let stores = stores_in(&repository);
        let joined_to = |name: String| {
            let folder = stores.child(&name);
            let successor = successor_of(&folder).and_then(|it| Some(it.file_name()?.to_str()?.to_owned()));
            let mut names = Label::of(&folder).unwrap_or_default().predecessors;
            names.extend(successor.into_iter().chain([name]));
            names
        };
        let mut groups = Vec::from_iter(stores.list().unwrap_or_default().into_iter().map(joined_to));
        while let Some(at) = groups.iter().position(|group| !group.is_disjoint(&relatives)) {
            relatives.extend(groups.swap_remove(at));
        }
        relatives
    }

    fn neighbours(&self, own: &Local) -> Vec<Neighbour> {
        let is_other = |folder: &Folder| has_journal(folder) && !is_same(folder, &own.folder);
        let Some(repository) = Repository::around(&self.root) else {
            let above = self.root.ancestors().enumerate().skip(1).filter_map(|(steps, root)| {
                let folder = Some(Folder::new(root, STORE_FOLDER)).filter(is_other)?;
                let label = Label::of(&folder).unwrap_or_default();
                Some(Neighbour { folder, name: "../".repeat(steps), root: Some(root.into()), label })
            });
            return above.take(1).collect();
        };
        let top = self.root.ancestors().nth(repository.project.iter().count()).unwrap_or(&self.root);
        // The earliest stores have no label, and their name is a hash of their project's path.
        let committed =
            LazyCell::new(|| Git::at(&self.root).and_then(|git| git.committed_folders().ok()).unwrap_or_default());
        let project_called = |name: &str| {
            let is_it = |path: &PathBuf| key(path) == name;
            Some(PathBuf::new()).filter(is_it).or_else(|| committed.iter().map(PathBuf::from).find(is_it))
        };
        let stores = stores_in(&repository);
        let neighbours = stores.list().unwrap_or_default().into_iter().filter_map(|name| {
            let folder = Some(stores.child(&name)).filter(is_other)?;
            let label = Label::of(&folder);
            let project = label.as_ref().map(|label| label.project.clone()).or_else(|| project_called(&name));
            let root = project.map(|project| top.iter().chain(&project).collect());
            Some(Neighbour { folder, name, root, label: label.unwrap_or_default() })
        });
        neighbours.collect()
    }
}
