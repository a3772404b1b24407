//! Reading, durable writing and locking. All platform-specific file code lives here.

mod draft;
mod folder;
mod inspect;
mod lock;
mod sharing;
mod user_file;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use project_state_base::limits;

pub use self::folder::{Access, Folder, Staged};
pub use self::inspect::is_on_path;
pub use self::lock::Lock;
pub use self::sharing::Sharing;
pub use self::user_file::{UserFile, write_output};

/// Opens a file of the user's for reading, or gives `None` if there is none. A FIFO or device is refused unopened.
pub fn open(path: &Path, most_bytes: u64) -> io::Result<Option<File>> {
    Ok(SizedFile::open(path, most_bytes)?.map(|opened| opened.file))
}

/// An open file, and the size that it had then. Knowing that saves system calls on each of thousands of files.
#[derive(Debug)]
pub struct SizedFile {
    /// The file.
    pub file: File,
    /// Its size in bytes.
    pub size: u64,
}

impl SizedFile {
    /// Like [`open`].
    pub fn open(path: &Path, most_bytes: u64) -> io::Result<Option<Self>> {
        match open_within(path, most_bytes)? {
            None if path.is_symlink() => Err(io::Error::other("a symbolic link leads to nothing")),
            opened => Ok(opened),
        }
    }

    /// All of it, even if it has grown.
    pub fn read(self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.size as usize);
        // A bare `File` would ask the system for its size and position again.
        self.file.take(u64::MAX).read_to_end(&mut bytes).map(|_| bytes)
    }
}

/// Reads a whole file, as [`open`] finds it, within the usual limit.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    SizedFile::open(path, limits::FILE_BYTES)?.map(SizedFile::read).transpose()
}

fn open_within(path: &Path, most_bytes: u64) -> io::Result<Option<SizedFile>> {
    unless_absent(fs::metadata(path).and_then(|metadata| {
        if !metadata.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        if metadata.len() > most_bytes {
            return Err(io::Error::other(limits::too_large(most_bytes)));
        }
        Ok(SizedFile { file: File::open(path)?, size: metadata.len() })
    }))
}

/// The rest of an open file.
pub fn read_to_end(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map(|_| bytes)
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: usize) -> io::Result<()> {
    file.read_exact_at(buffer, offset as u64)
}

/// The sorted names in a folder; none if there is no such folder.
pub fn list(path: &Path) -> io::Result<Vec<String>> {
    let mut names: Vec<String> = entries(path)?.into_iter().map(|(name, _)| name).collect();
    names.sort();
    Ok(names)
}

/// The names in a folder, each with whether it is a folder itself; none if there is no such folder.
pub fn entries(path: &Path) -> io::Result<Vec<(String, bool)>> {
    let describe = |entry: fs::DirEntry| {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        (entry.file_name().to_string_lossy().into_owned(), is_folder)
    };
    unless_absent(fs::read_dir(path))?.into_iter().flatten().map(|entry| entry.map(describe)).collect()
}

/// Whether both paths lead to one file, through any kind of link.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().map(|metadata| (metadata.dev(), metadata.ino())).ok();
    a == b || identity(a).is_some_and(|own| Some(own) == identity(b))
}

/// Makes the names in a folder durable.
fn sync_folder(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// The id of the process that started this one.
pub fn parent_process_id() -> u32 {
    std::os::unix::process::parent_id()
}
