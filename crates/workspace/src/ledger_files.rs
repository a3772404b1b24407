//! Finds the ledgers, on disk or in a commit.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use project_state_base::{Code, Error, Place, Result, limits};
use project_state_ledgers::observations::ACTIVE_PATH;
use project_state_ledgers::{Catalog, FolderEntry, Found, Layout, LedgerSurvey, Part, Source, Sources};
use project_state_storage::disk::{self, SizedFile};

/// A project's files, by their paths from its root.
pub trait Tree {
    /// The entries of `folder`; none if there is no such folder.
    fn list(&self, folder: &str) -> Result<Vec<FolderEntry>>;

    /// The file at `path`, if there is one.
    fn read(&self, path: &str) -> Result<Option<Source>>;

    /// The same for a file that another names. A fault in it is its format's to report.
    fn read_linked(&self, path: &str, needs_content: bool) -> Option<Source>;
}

impl Tree for Path {
    fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
        let entries = disk::entries(&self.join(folder)).map_err(unreadable(folder))?;
        Ok(entries.into_iter().map(|(name, is_folder)| FolderEntry { name, is_folder }).collect())
    }

    fn read(&self, path: &str) -> Result<Option<Source>> {
        read_file(self, path)
    }

    fn read_linked(&self, path: &str, needs_content: bool) -> Option<Source> {
        let file = self.join(path);
        let bytes = if needs_content { disk::read(&file) } else { Ok(file.exists().then(Vec::new)) };
        bytes.map_or_else(|cause| Some(Source::unreadable(path, cause.to_string())), |it| Some(Source::new(path, it?)))
    }
}

/// Where one project's ledgers are, by its side files as they were a moment ago.
pub struct LedgerFiles<'a, T: ?Sized = Path> {
    root: &'a T,
    pub(crate) side_files: Sources,
    /// The files that had to be read to find each other.
    pub(crate) linked: Vec<Source>,
    unreadable: Vec<(String, Error)>,
    /// Which files are whose.
    pub layout: Layout,
}

impl<'a, T: Tree + ?Sized> LedgerFiles<'a, T> {
    pub(crate) fn locate(root: &'a T, catalog: &Catalog) -> Self {
        let mut side_files = Sources::default();
        let mut unreadable = Vec::new();
        let mut tried = HashSet::new();
        loop {
            let mut paths = catalog.side_files(&side_files);
            paths.retain(|path| tried.insert(path.clone()));
            if paths.is_empty() {
                break;
            }
            for path in paths {
                match root.read(&path) {
                    Ok(None) => {}
                    Ok(file) => side_files = side_files.into_iter().chain(file).collect(),
                    Err(error) => unreadable.push((path, error)),
                }
            }
        }
        let mut layout = catalog.layout(&side_files);
        layout.choose(&side_files, |folder| root.list(folder));
        let linked =
            layout.follow_links(|folder| root.list(folder), |path, is_needed| root.read_linked(path, is_needed));
        Self { root, layout, side_files, linked, unreadable }
    }

    /// Where each kind of ledger was looked for, and what is there.
    pub fn survey(&self) -> Vec<LedgerSurvey> {
        self.layout.survey(&self.side_files, |folder| self.root.list(folder))
    }

    /// A side file that cannot be read is an error only where its ledger exists.
    pub fn find(&self) -> Result<Found> {
        let found = self.layout.find(|folder| self.root.list(folder))?;
        let mut in_use = self.layout.parts().iter().filter(|part| found.files.iter().any(|it| part.declares_in(it)));
        let error_of = |part: &Part| self.unreadable.iter().find(|(path, _)| part.has_side_file(path));
        in_use.find_map(error_of).map_or(Ok(found), |(_, error)| Err(error.clone()))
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
