//! A project's files on disk. In a linked worktree, some of them are the main checkout's.

use std::io;
use std::path::{Path, PathBuf};

use project_state_base::{Code, Error, Place, Result, limits};
use project_state_ledgers::observations::ACTIVE_PATH;
use project_state_ledgers::{Catalog, Files, FolderEntry, Source};
use project_state_storage::disk::{self, SizedFile};

/// Files that can be read as sources, on disk or in a commit.
pub trait Tree: Files {
    /// The file at `path`, if there is one.
    fn read(&self, path: &str) -> Result<Option<Source>>;

    /// The same for a file that another names. A fault in it is its format's to report.
    fn read_linked(&self, path: &str, needs_content: bool) -> Option<Source>;
}

/// A borrowed file keeps its usual path, so the same bytes give the same projection in every worktree.
pub struct Checkout<'a> {
    root: &'a Path,
    /// The root in the main checkout, with the files and folders that are taken from there.
    borrowed: Option<(&'a Path, Vec<String>)>,
}

impl<'a> Checkout<'a> {
    /// The files at `root`, and no others.
    pub(crate) fn at(root: &'a Path) -> Self {
        Self { root, borrowed: None }
    }

    /// The files at `root`, in a worktree that is linked to the checkout at `main`.
    pub(crate) fn linked(root: &'a Path, main: &'a Path, catalog: &Catalog) -> Self {
        Self { root, borrowed: Some((main, catalog.borrowed_paths(&Self::at(root), &Self::at(main)))) }
    }

    /// The folder that `path` starts from.
    pub(crate) fn root_of(&self, path: &str) -> &'a Path {
        match &self.borrowed {
            Some((main, paths)) if paths.iter().any(|borrowed| Path::new(path).starts_with(borrowed)) => main,
            _ => self.root,
        }
    }

    pub(crate) fn full_path(&self, path: &str) -> PathBuf {
        self.root_of(path).join(path)
    }

    /// The full paths of the files and folders that are taken from the main checkout.
    pub fn borrowed(&self) -> impl Iterator<Item = PathBuf> {
        self.borrowed.iter().flat_map(|(main, paths)| paths.iter().map(|path| main.join(path)))
    }
}

impl Files for Checkout<'_> {
    fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
        let entries = disk::entries(&self.full_path(folder)).map_err(unreadable(folder))?;
        Ok(entries.into_iter().map(|(name, is_folder)| FolderEntry { name, is_folder }).collect())
    }

    fn peek(&self, path: &str) -> Option<Vec<u8>> {
        disk::read(&self.full_path(path)).ok()?
    }
}

impl Tree for Checkout<'_> {
    fn read(&self, path: &str) -> Result<Option<Source>> {
        read_file(self.root_of(path), path)
    }

    fn read_linked(&self, path: &str, needs_content: bool) -> Option<Source> {
        let file = self.full_path(path);
        let bytes = if needs_content { disk::read(&file) } else { Ok(file.exists().then(Vec::new)) };
        bytes.map_or_else(|cause| Some(Source::unreadable(path, cause.to_string())), |it| Some(Source::new(path, it?)))
    }
}

/// The file at `path`, from `root`, if there is one.
pub fn read_file(root: &Path, path: &str) -> Result<Option<Source>> {
    read_within(root, path, limits::FILE_BYTES)
}

/// `active.yaml`, if there is one.
pub fn read_observations(root: &Path) -> Result<Option<Source>> {
    read_within(root, ACTIVE_PATH, limits::OBSERVATION_BYTES)
}

fn read_within(root: &Path, path: &str, most_bytes: u64) -> Result<Option<Source>> {
    let bytes = SizedFile::open(&root.join(path), most_bytes).and_then(|file| file.map(SizedFile::read).transpose());
    Ok(bytes.map_err(unreadable(path))?.map(|bytes| Source::new(path, bytes)))
}

pub(crate) fn unreadable(path: &str) -> impl Fn(io::Error) -> Error {
    move |cause| {
        let next_step = "make it a regular file that you can read, within the limit";
        Error::new(Code::LedgerUnreadable, format!("cannot read it: {cause}"), next_step).at(Place::file(path))
    }
}
