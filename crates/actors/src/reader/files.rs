//! Finds the ledgers on disk, and reads or hashes them.

use std::fs::File;
use std::io;
use std::path::Path;

use project_state_base::{Code, Digest, Error, Place, Provenance, Result, SourceHash};
use project_state_projector::{
    Source, Sources, is_source, most_bytes, observations, provenance, require_within_limits, source_folders,
};
use project_state_storage::cache::{Cache, CacheKind};
use project_state_storage::disk;
use project_state_storage::pages::{self, Pages};

use crate::Project;
use crate::call::{Call, Stage};

/// Hashing a file of this size can take longer than a refusal may.
const HUGE: usize = 12 << 20;

pub(super) fn read_ledgers(project: &Project, stage: Stage) -> Result<Sources> {
    let cache = project.store.cache();
    let read = |path: &str| {
        let Some(bytes) = read_bytes(&project.root, path)? else { return Ok(None) };
        let hash = sha256(cache.as_ref(), bytes.len(), || pages::checksum_of(&bytes), || Ok(Digest::of(&bytes)))?;
        Ok(Some((bytes.len(), Source::hashed(path, bytes, hash))))
    };
    each_ledger(&project.root, stage, read).map(Sources::from_iter)
}

/// What the hashes are for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// If they are new, the ledgers will be parsed, so one that is sure to be refused need not be hashed.
    Projecting,
    Comparing,
}

/// The bytes are not kept: most commands need only to know that they have not changed.
pub(super) fn hash_ledgers(project: &Project, stage: Stage, purpose: Purpose) -> Result<Provenance> {
    let cache = project.store.cache();
    let hash = |path: &str| {
        let file = open(&project.root, path).and_then(|file| file.map(Pages::scan).transpose());
        let Some(file) = file.map_err(unreadable(path))? else { return Ok(None) };
        let in_full = || read_bytes(&project.root, path).map(Option::unwrap_or_default);
        let work_out = || {
            if purpose == Purpose::Projecting && file.size() >= HUGE {
                require_within_limits(path, &in_full()?)?;
            }
            file.sha256().map_err(unreadable(path))
        };
        let hash = match sha256(cache.as_ref(), file.size(), || file.checksum(), work_out) {
            // A file that is written to meanwhile is taken as it is when it is read again.
            Err(error) if error.code == Code::LedgerUnreadable => Digest::of(in_full()?),
            hash => hash?,
        };
        Ok(Some((file.size(), SourceHash { path: path.into(), hash })))
    };
    each_ledger(&project.root, stage, hash).map(provenance)
}

/// A ledger's SHA-256. Every byte is checksummed each time, which is many times faster, so that
/// the SHA-256 of a large one need be worked out only once.
fn sha256(
    cache: Option<&Cache>,
    size: usize,
    checksum: impl FnOnce() -> Digest,
    work_out: impl FnOnce() -> Result<Digest>,
) -> Result<Digest> {
    const HASHES: CacheKind = CacheKind { name: "sha256", capacity: 64 };
    const LARGE: usize = 128 << 10;
    let Some((cache, checksum)) = cache.filter(|_| size >= LARGE).map(|cache| (cache, checksum())) else {
        return work_out();
    };
    cache.get(HASHES, checksum).map_or_else(|| work_out().inspect(|hash| cache.put(HASHES, checksum, hash)), Ok)
}

/// What `take` makes of each ledger. It also gives the file's size.
fn each_ledger<T>(root: &Path, stage: Stage, take: impl Fn(&str) -> Result<Option<(usize, T)>>) -> Result<Vec<T>> {
    let read = || {
        let mut taken = Vec::new();
        for folder in source_folders() {
            let names =
                unless_observations(&stage, folder, disk::list(&root.join(folder)).map_err(unreadable(folder)))?;
            for path in names.iter().map(|name| format!("{folder}/{name}")).filter(|path| is_source(path)) {
                let ledger = match take(&path) {
                    Ok(None) if path.contains(char::REPLACEMENT_CHARACTER) => {
                        Err(unreadable(&path)(io::Error::other("its name is not UTF-8")))
                    }
                    ledger => ledger,
                };
                taken.extend(unless_observations(&stage, &path, ledger)?);
            }
        }
        stage.count("sources", taken.len());
        stage.count("bytes", taken.iter().map(|(size, _)| size).sum::<usize>());
        Ok(taken.into_iter().map(|(_, ledger)| ledger).collect())
    };
    let ledgers = read();
    stage.finish(ledgers)
}

/// Observations fail open in both directions: what cannot be read counts as not there.
pub(super) fn unless_observations<T: Default>(call: &Call, path: &str, read: Result<T>) -> Result<T> {
    match read {
        Err(error) if path.starts_with(observations::FOLDER) => {
            call.notify(Code::ObserverFailed, error);
            Ok(T::default())
        }
        read => read,
    }
}

pub(crate) fn read_file(root: &Path, path: &str) -> Result<Option<Source>> {
    Ok(read_bytes(root, path)?.map(|bytes| Source::new(path, bytes)))
}

fn read_bytes(root: &Path, path: &str) -> Result<Option<Vec<u8>>> {
    open(root, path).and_then(|file| file.map(disk::read_to_end).transpose()).map_err(unreadable(path))
}

fn open(root: &Path, path: &str) -> io::Result<Option<File>> {
    disk::open(&root.join(path), most_bytes(path))
}

fn unreadable(path: &str) -> impl Fn(io::Error) -> Error {
    move |cause| {
        Error::new(
            Code::LedgerUnreadable,
            format!("cannot read it: {cause}"),
            "make it a regular file that you can read, within the limit",
        )
        .at(Place::file(path))
    }
}
