//! Finds the ledgers on disk, and reads or hashes them.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::Path;

use project_state_base::{Code, Digest, Error, Place, Result, SourceHash, both, limits};
use project_state_ledgers::observations::ACTIVE_PATH;
use project_state_ledgers::{Catalog, FolderEntry, Found, Layout, LedgerSurvey, Part, Source, Sources};
use project_state_storage::cache::{Cache, CacheKind};
use project_state_storage::disk;
use project_state_storage::pages::{self, Pages};

/// The SHA-256 of each large ledger, by its checksum, which is many times faster to work out.
const HASHES: CacheKind = CacheKind { name: "sha256", capacity: 64 };
const LARGE_BYTES: u64 = 128 << 10;
/// From this many files on, reading them on two threads pays for starting one.
const MANY_FILES: usize = 64;

/// Where one project's ledgers are, by its side files as they were a moment ago.
pub(crate) struct LedgerFiles<'a> {
    root: &'a Path,
    pub(crate) side_files: Sources,
    /// The files that had to be read to find each other.
    linked: Vec<Source>,
    unreadable: Vec<(String, Error)>,
    pub(crate) layout: Layout,
}

/// What was made of each source, and the size of them all.
pub(crate) struct Taken<T> {
    pub(crate) files: Vec<T>,
    pub(crate) bytes: u64,
    /// Why `active.yaml` could not be read. Observations fail open, so it then counts as not there.
    pub(crate) observations_error: Option<Error>,
}

impl<'a> LedgerFiles<'a> {
    pub(crate) fn locate(root: &'a Path, catalog: &Catalog) -> Self {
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
                match read_file(root, &path) {
                    Ok(None) => {}
                    Ok(file) => side_files = side_files.into_iter().chain(file).collect(),
                    Err(error) => unreadable.push((path, error)),
                }
            }
        }
        let mut layout = catalog.layout(&side_files);
        layout.choose(&side_files, |folder| list(root, folder));
        let linked =
            layout.follow_links(|folder| list(root, folder), |path, is_needed| read_linked(root, path, is_needed));
        Self { root, layout, side_files, linked, unreadable }
    }

    /// Where each kind of ledger was looked for, and what is there.
    pub(crate) fn survey(&self) -> Vec<LedgerSurvey> {
        self.layout.survey(&self.side_files, |folder| list(self.root, folder))
    }

    /// A side file that cannot be read is an error only where its ledger exists.
    pub(crate) fn find(&self) -> Result<Found> {
        let found = self.layout.find(|folder| list(self.root, folder))?;
        let mut in_use = self.layout.parts().iter().filter(|part| found.files.iter().any(|it| part.declares_in(it)));
        let error_of = |part: &Part| self.unreadable.iter().find(|(path, _)| part.has_side_file(path));
        in_use.find_map(error_of).map_or(Ok(found), |(_, error)| Err(error.clone()))
    }

    /// Every source with its bytes, to build from.
    pub(crate) fn read(&self, cache: Option<&Cache>) -> Result<Taken<Source>> {
        let mut taken = self.take_each(
            |unreadable| unreadable,
            |path, file, size| {
                let bytes = disk::read_to_end(file)?;
                let hash = match cache.filter(|_| size >= LARGE_BYTES) {
                    Some(cache) => cached_sha256(cache, pages::checksum_of(&bytes), || Ok(Digest::of(&bytes)))?,
                    None => Digest::of(&bytes),
                };
                Ok(Source::hashed(path, bytes, hash))
            },
        )?;
        taken.files.extend(self.side_files.iter().chain(&self.linked).cloned());
        Ok(taken)
    }

    /// Every source's hash. The bytes are not kept: most commands need only to know that they have not changed.
    pub(crate) fn hash(&self, cache: Option<&Cache>) -> Result<Taken<SourceHash>> {
        let mut taken = self.take_each(
            |unreadable| unreadable.hash(),
            |path, file, size| {
                let hash = match cache.filter(|_| size >= LARGE_BYTES) {
                    Some(cache) => {
                        let pages = Pages::scan(file)?;
                        // A file that is written to meanwhile is taken as it is when it is read again.
                        let read_again =
                            |_| disk::read(&self.root.join(path)).map(|it| Digest::of(it.unwrap_or_default()));
                        cached_sha256(cache, pages.checksum(), || pages.sha256()).or_else(read_again)?
                    }
                    None => Digest::of(disk::read_to_end(file)?),
                };
                Ok(SourceHash { path: path.into(), hash })
            },
        )?;
        taken.files.extend(self.side_files.iter().chain(&self.linked).map(Source::hash));
        Ok(taken)
    }

    /// `stand_in` takes a file that cannot be read, where its format makes a finding of that.
    fn take_each<T: Send>(
        &self,
        stand_in: fn(Source) -> T,
        take: impl Fn(&str, File, u64) -> io::Result<T> + Sync,
    ) -> Result<Taken<T>> {
        let take_one = |path: &str| {
            let Some(file) = disk::open(&self.root.join(path), self.layout.most_bytes(path))? else {
                let is_misnamed = path.contains(char::REPLACEMENT_CHARACTER);
                return if is_misnamed { Err(io::Error::other("its name is not UTF-8")) } else { Ok(None) };
            };
            let size = file.metadata()?.len();
            take(path, file, size).map(|taken| Some((size, taken)))
        };
        let take_one = |path: &str| match take_one(path) {
            Err(cause) if self.layout.tolerates_fault_in(path) => {
                Ok(Some((0, stand_in(Source::unreadable(path, cause.to_string())))))
            }
            taken => taken,
        };
        let take_all = |paths: &[String]| -> Result<Vec<(u64, T)>> {
            paths.iter().filter_map(|path| take_one(path).map_err(unreadable(path)).transpose()).collect()
        };

        let paths = Vec::from_iter(self.find()?.files);
        let mut taken = if paths.len() < MANY_FILES {
            take_all(&paths)?
        } else {
            let (first, second) = paths.split_at(paths.len() / 2);
            let (first, second) = both(|| take_all(first), || take_all(second));
            first?.into_iter().chain(second?).collect()
        };
        let observations_error = take_all(&[ACTIVE_PATH.into()]).map(|active| taken.extend(active)).err();
        let bytes = taken.iter().map(|(size, _)| size).sum();
        Ok(Taken { files: taken.into_iter().map(|(_, file)| file).collect(), bytes, observations_error })
    }
}

pub(crate) fn list(root: &Path, folder: &str) -> Result<Vec<FolderEntry>> {
    let entries = disk::entries(&root.join(folder)).map_err(unreadable(folder))?;
    Ok(entries.into_iter().map(|(name, is_folder)| FolderEntry::new(name, is_folder)).collect())
}

fn cached_sha256(cache: &Cache, checksum: Digest, work_out: impl FnOnce() -> io::Result<Digest>) -> io::Result<Digest> {
    cache.get(HASHES, checksum).map_or_else(|| work_out().inspect(|hash| cache.put(HASHES, checksum, hash)), Ok)
}

/// The file at `path`, from `root`, if there is one.
pub(crate) fn read_file(root: &Path, path: &str) -> Result<Option<Source>> {
    read_within(root, path, limits::FILE_BYTES)
}

/// A fault in such a file is its format's to report.
fn read_linked(root: &Path, path: &str, needs_content: bool) -> Option<Source> {
    let bytes = if needs_content { disk::read(&root.join(path)) } else { Ok(root.join(path).exists().then(Vec::new)) };
    bytes.map_or_else(|cause| Some(Source::unreadable(path, cause.to_string())), |it| Some(Source::new(path, it?)))
}

pub(crate) fn read_observations(root: &Path) -> Result<Option<Source>> {
    read_within(root, ACTIVE_PATH, limits::OBSERVATION_BYTES)
}

fn read_within(root: &Path, path: &str, most_bytes: u64) -> Result<Option<Source>> {
    let bytes = disk::open(&root.join(path), most_bytes).and_then(|file| file.map(disk::read_to_end).transpose());
    Ok(bytes.map_err(unreadable(path))?.map(|bytes| Source::new(path, bytes)))
}

fn unreadable(path: &str) -> impl Fn(io::Error) -> Error {
    move |cause| {
        let next_step = "make it a regular file that you can read, within the limit";
        Error::new(Code::LedgerUnreadable, format!("cannot read it: {cause}"), next_step).at(Place::file(path))
    }
}
