//! The project's source code on disk, for `affected` to search.

use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, panic, thread};

use project_state_base::{Code, Error, OBSERVATIONS_FOLDER, RUNS_FOLDER, Result};
use project_state_git::{Entry, EntryKind, Git};
use project_state_ledgers::mentions::{Mentions, mentions_in};
use project_state_ledgers::paths::join;
use project_state_projector::query::{Content, Listing, SourceTree};

const MOST_BYTES: u64 = 32 << 20;
const LISTING_TIME_LIMIT: Duration = Duration::from_secs(60);
/// Fewer files than this are read sooner than a thread starts.
const FEWEST_FOR_A_THREAD: usize = 32;
/// Outside git, these are the folders that tools fill, by their names or by a file that marks them.
const FILLED_FOLDERS: [&str; 5] = [".git", "node_modules", "__pycache__", RUNS_FOLDER, OBSERVATIONS_FOLDER];
const FILLED_MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// The files under a project's root that git does not ignore.
#[derive(Debug)]
pub struct SourceFiles {
    /// The project's root.
    pub root: PathBuf,
    /// The commits that the change is counted from. None if its files were only named.
    pub bases: Option<Vec<String>>,
}

impl SourceTree for SourceFiles {
    fn list(&self) -> Result<Listing> {
        let mut listing = Listing::default();
        let mut repositories = vec![String::new()];
        while let Some(folder) = repositories.pop() {
            for Entry { path, kind } in entries_in(&self.root.join(&folder))? {
                let path = join(&folder, &path);
                let on_disk = self.root.join(&path);
                match kind {
                    EntryKind::Submodule => {
                        let is_checked_out = on_disk.join(".git").exists() && !on_disk.is_symlink();
                        repositories.extend(is_checked_out.then(|| path.clone()));
                        listing.submodules.insert(path, is_checked_out);
                        continue;
                    }
                    EntryKind::Skipped if on_disk.symlink_metadata().is_err() => {
                        _ = listing.absent.insert(path.clone())
                    }
                    EntryKind::Skipped | EntryKind::Other => {
                        let target = fs::read_link(&on_disk).ok();
                        listing
                            .links
                            .extend(target.map(|target| (path.clone(), target.to_string_lossy().into_owned())));
                    }
                    EntryKind::File => {}
                }
                listing.files.insert(path);
            }
        }
        Ok(listing)
    }

    fn read(&self, paths: &[&str]) -> Vec<Content> {
        let threads = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let read_all = |paths: &[&str]| paths.iter().map(|path| self.content(path)).collect::<Vec<_>>();
        thread::scope(|scope| {
            let shares = paths.chunks(paths.len().div_ceil(threads).max(FEWEST_FOR_A_THREAD));
            let readers: Vec<_> = shares.map(|share| scope.spawn(move || read_all(share))).collect();
            readers
                .into_iter()
                .flat_map(|reader| reader.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
                .collect()
        })
    }

    fn read_former(&self, manifests: &[&str]) -> Option<Vec<(String, Mentions)>> {
        let git = Git::at(&self.root)?;
        let mut versions = Vec::new();
        for base in self.bases.as_ref()? {
            let files = git.files_in(&git.fork_from(base).ok()?).ok()?;
            let blobs: Vec<_> = manifests.iter().filter_map(|path| Some((*path, files.get(*path)?))).collect();
            let contents = git.read_blobs(&blobs.iter().map(|(_, blob)| *blob).collect::<Vec<_>>(), MOST_BYTES).ok()?;
            for (path, blob) in blobs {
                versions.push((path.to_owned(), mentions_in(path, contents.get(blob)?)));
            }
        }
        Some(versions)
    }
}

impl SourceFiles {
    fn content(&self, path: &str) -> Content {
        let on_disk = self.root.join(path);
        match fs::metadata(&on_disk) {
            // A name that is not UTF-8 has lost bytes on its way here.
            Err(_) if path.contains(char::REPLACEMENT_CHARACTER) => Content::Unreadable,
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Content::Gone,
            Ok(metadata) if !metadata.is_file() => Content::Gone,
            Ok(metadata) if metadata.len() <= MOST_BYTES => {
                fs::read(&on_disk).map_or(Content::Unreadable, |bytes| Content::Read(mentions_in(path, &bytes)))
            }
            _ => Content::Unreadable,
        }
    }
}

fn entries_in(folder: &Path) -> Result<Vec<Entry>> {
    let in_git = Git::at(folder).map(|git| git.time_limit(LISTING_TIME_LIMIT).entries()).transpose()?;
    // A repository around the project may ignore all of it.
    in_git.filter(|entries| !entries.is_empty()).map_or_else(|| walk(folder), Ok)
}

fn walk(root: &Path) -> Result<Vec<Entry>> {
    let (mut entries, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        let on_disk = root.join(&folder);
        let failed = |cause: io::Error| {
            Error::new(
                Code::LedgerUnreadable,
                format!("cannot list {}: {cause}", on_disk.display()),
                "check its permissions",
            )
        };
        if !folder.is_empty() && FILLED_MARKS.iter().any(|mark| on_disk.join(mark).exists()) {
            continue;
        }
        for entry in fs::read_dir(&on_disk).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let (name, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type().map_err(failed)?);
            if !kind.is_dir() {
                let kind = if kind.is_file() { EntryKind::File } else { EntryKind::Other };
                entries.push(Entry { path: join(&folder, &name), kind });
            } else if !FILLED_FOLDERS.contains(&&*name) {
                folders.push(join(&folder, &name));
            }
        }
    }
    Ok(entries)
}
