//! Finds the ledgers on disk, and reads or hashes them.

use std::io;
use std::path::Path;

use project_state_events::cache::{Cache, Shelf};
use project_state_events::pages::{self, Pages};
use project_state_events::pipeline::{Provenance, SourceHash};
use project_state_events::{Code, Digest, Error, Place, Result, disk};
use project_state_projector::{Source, Sources, is_source, observations, provenance, source_folders};

use crate::Project;
use crate::call::{Call, Stage};

pub(super) fn read_ledgers(project: &Project, stage: Stage) -> Result<Sources> {
    let cache = project.store.cache();
    let read = |root: &Path, path: &str| {
        let Some(bytes) = disk::read(&root.join(path))? else { return Ok(None) };
        let hash = sha256(cache.as_ref(), bytes.len(), || pages::checksum_of(&bytes), || Ok(Digest::of(&bytes)))?;
        Ok(Some((bytes.len(), Source::hashed(path, bytes, hash))))
    };
    each_ledger(&project.root, stage, read).map(Sources::from_iter)
}

/// The bytes are not kept: most commands need only to know that they have not changed.
pub(super) fn hash_ledgers(project: &Project, stage: Stage) -> Result<Provenance> {
    let cache = project.store.cache();
    let hash = |root: &Path, path: &str| {
        let Some(file) = disk::open(&root.join(path))?.map(Pages::scan).transpose()? else { return Ok(None) };
        // A file that is written to meanwhile is taken as it is when it is read again.
        let in_full = || Ok::<_, io::Error>(Digest::of(disk::read(&root.join(path))?.unwrap_or_default()));
        let hash = sha256(cache.as_ref(), file.size(), || file.checksum(), || file.sha256()).or_else(|_| in_full())?;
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
    work_out: impl FnOnce() -> io::Result<Digest>,
) -> io::Result<Digest> {
    const HASHES: Shelf = Shelf { name: "sha256", capacity: 64 };
    const LARGE: usize = 128 << 10;
    let Some((cache, checksum)) = cache.filter(|_| size >= LARGE).map(|cache| (cache, checksum())) else {
        return work_out();
    };
    cache.get(HASHES, checksum).map_or_else(|| work_out().inspect(|hash| cache.put(HASHES, checksum, hash)), Ok)
}

/// What `take` makes of each ledger. It also gives the file's size.
fn each_ledger<T>(
    root: &Path,
    stage: Stage,
    take: impl Fn(&Path, &str) -> io::Result<Option<(usize, T)>>,
) -> Result<Vec<T>> {
    let read = || {
        let mut taken = Vec::new();
        for folder in source_folders() {
            let names =
                unless_observations(&stage, folder, disk::list(&root.join(folder)).map_err(unreadable(folder)))?;
            for path in names.iter().map(|name| format!("{folder}/{name}")).filter(|path| is_source(path)) {
                let ledger = match take(root, &path) {
                    Ok(None) if path.contains(char::REPLACEMENT_CHARACTER) => {
                        Err(io::Error::other("its name is not UTF-8"))
                    }
                    ledger => ledger,
                };
                taken.extend(unless_observations(&stage, &path, ledger.map_err(unreadable(&path)))?);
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
    Ok(disk::read(&root.join(path)).map_err(unreadable(path))?.map(|bytes| Source::new(path, bytes)))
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
