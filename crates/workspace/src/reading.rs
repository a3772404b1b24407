//! Reads and hashes every ledger.

use std::io;

use project_state_base::{Code, Digest, Notices, Result, SourceHash, both};
use project_state_ledgers::observations::ACTIVE_PATH;
use project_state_ledgers::{Files, Inventory, Layout, Source, Sources};
use project_state_projector::{Draft, View};
use project_state_storage::cache::{Cache, CacheKind};
use project_state_storage::disk::{self, SizedFile};
use project_state_storage::pages::{self, Pages};

use crate::caches::ParseCache;
use crate::checkout::{Checkout, unreadable};
use crate::project::Project;

/// The SHA-256 of each large ledger, by its checksum, which is many times faster to work out.
const HASHES: CacheKind = CacheKind { name: "sha256", capacity: 64 };
const LARGE_BYTES: u64 = 128 << 10;
/// From this many files on, reading them on two threads pays for starting one.
const MANY_FILES: usize = 64;

/// A project's sources, to build from.
pub struct Ledgers {
    /// Their bytes.
    pub sources: Sources,
    /// Which files are whose.
    pub layout: Layout,
    /// Their hashes.
    pub inventory: Inventory,
}

/// The hashes of a project's sources, and the bytes of the small ones. Most commands need only to know that
/// nothing has changed, so a large file is not held in memory.
pub struct HashedLedgers {
    files: Vec<HashedFile>,
    layout: Layout,
    /// Their hashes.
    pub inventory: Inventory,
    /// The runs that there were before any file was read.
    runs_before: Vec<String>,
}

enum HashedFile {
    Whole(Source),
    Large(SourceHash),
}

/// Reads one project's files for one step.
struct FileReader<'a> {
    checkout: Checkout<'a>,
    layout: &'a Layout,
    cache: Option<Cache>,
    keeps_large_files: bool,
}

/// One pass over a project's files, which counts what it reads.
pub struct Reading<'a> {
    project: &'a Project,
    notices: &'a Notices,
    /// How many files it has read.
    pub sources: usize,
    /// The size of those that were not needed to find the others.
    pub bytes: u64,
}

impl<'a> Reading<'a> {
    /// One that has read nothing yet.
    pub fn of(project: &'a Project, notices: &'a Notices) -> Self {
        Self { project, notices, sources: 0, bytes: 0 }
    }

    /// The hashes of all sources.
    pub fn hashes(&mut self) -> Result<HashedLedgers> {
        let runs_before = self.project.runs.run_names();
        let files = self.project.ledger_files();
        let found = files.find()?;
        let paths: Vec<&str> = found.files.iter().map(String::as_str).chain([ACTIVE_PATH]).collect();
        let mut hashed = self.read(&FileReader::new(self.project, &files.layout), &paths)?;
        hashed.extend(files.side_files.into_iter().chain(files.linked).map(HashedFile::Whole));
        self.sources = hashed.len();
        let inventory = files.layout.inventory(hashed.iter().map(HashedFile::hash));
        Ok(HashedLedgers { files: hashed, layout: files.layout, inventory, runs_before })
    }

    /// All sources, whole.
    pub fn ledgers(&mut self) -> Result<Ledgers> {
        self.hashes().and_then(|hashed| self.all_bytes(hashed))
    }

    /// The projection of the files as they are, stored nowhere; none without ledgers.
    pub fn view(&mut self) -> Result<Option<View>> {
        let Ledgers { sources, layout, inventory } = self.ledgers()?;
        if inventory.require_enough().is_err() {
            return Ok(None);
        }
        let declarations = layout.parse_inventoried(&sources, &inventory, &())?;
        View::of(Draft::link(declarations, &self.project.catalog)?.with_observations(None)).map(Some)
    }

    /// The projection of what `layout` alone reads; none if it has no files.
    pub(crate) fn view_of(&mut self, layout: &Layout, side_files: &Sources) -> Result<Option<View>> {
        let reader = FileReader { keeps_large_files: true, ..FileReader::new(self.project, layout) };
        let found = layout.find(|folder| reader.checkout.list(folder))?.files;
        if found.is_empty() {
            return Ok(None);
        }
        let files = self.read(&reader, &found.iter().map(String::as_str).collect::<Vec<_>>())?;
        let sources = files.into_iter().filter_map(HashedFile::into_source).chain(side_files.iter().cloned()).collect();
        let declarations = layout.parse(&sources, &ParseCache { cache: reader.cache, may_reuse: true })?;
        View::of(Draft::link(declarations, &self.project.catalog)?.with_observations(None)).map(Some)
    }

    /// Makes sure, under the build lock, that no run was built from later ledgers than these. If there is no new run,
    /// only `active.yaml` is read again, since a failed build writes that too.
    pub fn not_older_than_any_run(&mut self, mut hashed: HashedLedgers) -> Result<HashedLedgers> {
        if self.project.runs.run_names() != hashed.runs_before {
            return self.hashes();
        }
        let active = self.read(&FileReader::new(self.project, &hashed.layout), &[ACTIVE_PATH])?.pop();
        let earlier = hashed.files.extract_if(.., |file| file.path() == ACTIVE_PATH).last();
        let is_unchanged = earlier.as_ref().map(HashedFile::hash) == active.as_ref().map(HashedFile::hash);
        hashed.files.extend(active);
        Ok(if is_unchanged { hashed } else { hashed.with_new_inventory() })
    }

    /// Reads the large files, as they are now.
    pub fn all_bytes(&mut self, mut hashed: HashedLedgers) -> Result<Ledgers> {
        if hashed.has_large_files() {
            let large: Vec<HashedFile> = hashed.files.extract_if(.., |file| file.is_large()).collect();
            let reader = FileReader { keeps_large_files: true, ..FileReader::new(self.project, &hashed.layout) };
            let whole = self.read(&reader, &large.iter().map(HashedFile::path).collect::<Vec<_>>())?;
            hashed.files.extend(whole);
            hashed = hashed.with_new_inventory();
        }
        let sources = hashed.files.into_iter().filter_map(HashedFile::into_source).collect();
        Ok(Ledgers { sources, layout: hashed.layout, inventory: hashed.inventory })
    }

    /// Those of `paths` that exist.
    fn read(&mut self, reader: &FileReader<'_>, paths: &[&str]) -> Result<Vec<HashedFile>> {
        let notices = self.notices;
        let read_each = |paths: &[&str]| -> Result<Vec<(HashedFile, u64)>> {
            paths.iter().filter_map(|path| reader.read_or_stand_in(path, notices).transpose()).collect()
        };
        let files = if paths.len() < MANY_FILES {
            read_each(paths)?
        } else {
            let (first, second) = paths.split_at(paths.len() / 2);
            let (first, second) = both(|| read_each(first), || read_each(second));
            first?.into_iter().chain(second?).collect()
        };
        self.sources += files.len();
        self.bytes += files.iter().map(|(_, size)| size).sum::<u64>();
        Ok(files.into_iter().map(|(file, _)| file).collect())
    }
}

impl HashedLedgers {
    /// Whether any file was only hashed, and has to be read again for a build.
    pub fn has_large_files(&self) -> bool {
        self.files.iter().any(HashedFile::is_large)
    }

    fn with_new_inventory(self) -> Self {
        Self { inventory: self.layout.inventory(self.files.iter().map(HashedFile::hash)), ..self }
    }
}

impl HashedFile {
    fn is_large(&self) -> bool {
        matches!(self, Self::Large(_))
    }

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
        Self { checkout: project.checkout(), layout, cache: project.runs.cache(), keeps_large_files: false }
    }

    /// A file with its size. Some formats make a finding of a file that cannot be read, and observations fail open.
    fn read_or_stand_in(&self, path: &str, notices: &Notices) -> Result<Option<(HashedFile, u64)>> {
        match self.read_one(path) {
            Err(cause) if self.layout.tolerates_fault_in(path) => {
                Ok(Some((HashedFile::Whole(Source::unreadable(path, cause.to_string())), 0)))
            }
            Err(cause) if path == ACTIVE_PATH => {
                notices.add(Code::ObserverFailed, unreadable(path)(cause));
                Ok(None)
            }
            read => read.map_err(unreadable(path)),
        }
    }

    fn read_one(&self, path: &str) -> io::Result<Option<(HashedFile, u64)>> {
        let Some(opened) = SizedFile::open(&self.checkout.full_path(path), self.layout.most_bytes(path))? else {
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
                let read_again =
                    |_| disk::read(&self.checkout.full_path(path)).map(|it| Digest::of(it.unwrap_or_default()));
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
