//! Reads and hashes every ledger, as a traced step. The reader does so, and the promoter again under its lock.

use std::io;
use std::path::Path;

use project_state_base::{Code, Digest, Result, SourceHash, both};
use project_state_ledgers::observations::ACTIVE_PATH;
use project_state_ledgers::{Inventory, Layout, Source, Sources};
use project_state_storage::cache::{Cache, CacheKind};
use project_state_storage::disk::{self, SizedFile};
use project_state_storage::pages::{self, Pages};

use crate::call::{Call, Stage};
use crate::ledger_files::unreadable;
use crate::project::Project;

/// The SHA-256 of each large ledger, by its checksum, which is many times faster to work out.
const HASHES: CacheKind = CacheKind { name: "sha256", capacity: 64 };
const LARGE_BYTES: u64 = 128 << 10;
/// From this many files on, reading them on two threads pays for starting one.
const MANY_FILES: usize = 64;

/// A project's sources, to build from.
pub(crate) struct Ledgers {
    pub(crate) sources: Sources,
    pub(crate) layout: Layout,
    pub(crate) inventory: Inventory,
}

/// The hashes of a project's sources, and the bytes of the small ones. Most commands need only to know that
/// nothing has changed, so a large file is not held in memory.
pub(crate) struct HashedLedgers {
    files: Vec<HashedFile>,
    layout: Layout,
    pub(crate) inventory: Inventory,
    /// The runs that there were before any file was read.
    runs_before: Vec<String>,
}

enum HashedFile {
    Whole(Source),
    Large(SourceHash),
}

/// Reads one project's files for one step.
struct FileReader<'a> {
    root: &'a Path,
    layout: &'a Layout,
    cache: Option<Cache>,
    keeps_large_files: bool,
}

pub(crate) fn hash_ledgers(project: &Project, stage: Stage) -> Result<HashedLedgers> {
    let runs_before = project.store.run_names();
    let files = project.ledger_files();
    let hashed = files.find().and_then(|found| {
        let paths = Vec::from_iter(found.files.iter().map(String::as_str).chain([ACTIVE_PATH]));
        let mut hashed = FileReader::new(project, &files.layout).read(&paths, &stage)?;
        hashed.extend(files.side_files.into_iter().chain(files.linked).map(HashedFile::Whole));
        stage.count("sources", hashed.len());
        let inventory = files.layout.inventory(hashed.iter().map(HashedFile::hash));
        Ok(HashedLedgers { files: hashed, layout: files.layout, inventory, runs_before })
    });
    stage.finish(hashed)
}

pub(crate) fn read_ledgers(project: &Project, call: &Call) -> Result<Ledgers> {
    hash_ledgers(project, call.stage("read"))?.with_all_bytes(project, call)
}

impl HashedLedgers {
    /// Makes sure, under the build lock, that no run was built from later ledgers than these. If there is no new run,
    /// only `active.yaml` is read again, since a failed build writes that too.
    pub(crate) fn not_older_than_any_run(mut self, project: &Project, stage: Stage) -> Result<Self> {
        if project.store.run_names() != self.runs_before {
            return hash_ledgers(project, stage);
        }
        let active = FileReader::new(project, &self.layout).read(&[ACTIVE_PATH], &stage);
        stage.count("sources", active.as_ref().map_or(0, Vec::len));
        let active = stage.finish(active)?.pop();
        let earlier = self.files.extract_if(.., |file| file.path() == ACTIVE_PATH).last();
        let is_unchanged = earlier.as_ref().map(HashedFile::hash) == active.as_ref().map(HashedFile::hash);
        self.files.extend(active);
        Ok(if is_unchanged { self } else { self.with_new_inventory() })
    }

    /// Reads the large files, as they are now.
    pub(crate) fn with_all_bytes(mut self, project: &Project, call: &Call) -> Result<Ledgers> {
        let large = Vec::from_iter(self.files.extract_if(.., |file| matches!(file, HashedFile::Large(_))));
        if !large.is_empty() {
            let stage = call.stage("read");
            stage.count("sources", large.len());
            let reader = FileReader { keeps_large_files: true, ..FileReader::new(project, &self.layout) };
            let whole = reader.read(&Vec::from_iter(large.iter().map(HashedFile::path)), &stage);
            self.files.extend(stage.finish(whole)?);
            self = self.with_new_inventory();
        }
        let sources = self.files.into_iter().filter_map(HashedFile::into_source).collect();
        Ok(Ledgers { sources, layout: self.layout, inventory: self.inventory })
    }

    fn with_new_inventory(self) -> Self {
        Self { inventory: self.layout.inventory(self.files.iter().map(HashedFile::hash)), ..self }
    }
}

impl HashedFile {
    fn path(&self) -> &str {
        match self {
            Self::Whole(source) => source.path(),
            Self::Large(hash) => &hash.path,
        }
    }

    fn hash(&self) -> SourceHash {
        match self {
            Self::Whole(source) => source.hash(),
            Self::Large(hash) => hash.clone(),
        }
    }

    fn into_source(self) -> Option<Source> {
        match self {
            Self::Whole(source) => Some(source),
            Self::Large(_) => None,
        }
    }
}

impl<'a> FileReader<'a> {
    fn new(project: &'a Project, layout: &'a Layout) -> Self {
        Self { root: &project.root, layout, cache: project.store.cache(), keeps_large_files: false }
    }

    /// Those of `paths` that exist.
    fn read(&self, paths: &[&str], stage: &Stage) -> Result<Vec<HashedFile>> {
        let read_each = |paths: &[&str]| -> Result<Vec<(HashedFile, u64)>> {
            paths.iter().filter_map(|path| self.read_or_stand_in(path, stage).transpose()).collect()
        };
        let files = if paths.len() < MANY_FILES {
            read_each(paths)?
        } else {
            let (first, second) = paths.split_at(paths.len() / 2);
            let (first, second) = both(|| read_each(first), || read_each(second));
            first?.into_iter().chain(second?).collect()
        };
        stage.count("bytes", files.iter().map(|(_, size)| size).sum::<u64>());
        Ok(files.into_iter().map(|(file, _)| file).collect())
    }

    /// A file with its size. Some formats make a finding of a file that cannot be read, and observations fail open.
    fn read_or_stand_in(&self, path: &str, call: &Call) -> Result<Option<(HashedFile, u64)>> {
        match self.read_one(path) {
            Err(cause) if self.layout.tolerates_fault_in(path) => {
                Ok(Some((HashedFile::Whole(Source::unreadable(path, cause.to_string())), 0)))
            }
            Err(cause) if path == ACTIVE_PATH => {
                call.notify(Code::ObserverFailed, unreadable(path)(cause));
                Ok(None)
            }
            read => read.map_err(unreadable(path)),
        }
    }

    fn read_one(&self, path: &str) -> io::Result<Option<(HashedFile, u64)>> {
        let Some(opened) = SizedFile::open(&self.root.join(path), self.layout.most_bytes(path))? else {
            let is_misnamed = path.contains(char::REPLACEMENT_CHARACTER);
            return if is_misnamed { Err(io::Error::other("its name is not UTF-8")) } else { Ok(None) };
        };
        let size = opened.size;
        let file = match self.cache.as_ref().filter(|_| size >= LARGE_BYTES) {
            None => HashedFile::Whole(Source::new(path, opened.read()?)),
            Some(cache) if self.keeps_large_files => {
                let bytes = opened.read()?;
                let hash = cached_sha256(cache, pages::checksum_of(&bytes), || Ok(Digest::of(&bytes)))?;
                HashedFile::Whole(Source::hashed(path, bytes, hash))
            }
            Some(cache) => {
                let pages = Pages::scan(opened.file)?;
                // A file that is written to meanwhile is taken as it is when it is read again.
                let read_again = |_| disk::read(&self.root.join(path)).map(|it| Digest::of(it.unwrap_or_default()));
                let hash = cached_sha256(cache, pages.checksum(), || pages.sha256()).or_else(read_again)?;
                HashedFile::Large(SourceHash { path: path.into(), hash })
            }
        };
        Ok(Some((file, size)))
    }
}

fn cached_sha256(cache: &Cache, checksum: Digest, work_out: impl FnOnce() -> io::Result<Digest>) -> io::Result<Digest> {
    cache.get(HASHES, checksum).map_or_else(|| work_out().inspect(|hash| cache.put(HASHES, checksum, hash)), Ok)
}
