//! Files that belong to the user, and that we edit only when asked to.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use project_state_base::{Code, Error, Place, Result};

use super::draft::Draft;
use super::{Folder, read, sync_folder, unless_absent};

const EDIT_WAIT: Duration = Duration::from_secs(60);
const TOOL_LOCK_POLL: Duration = Duration::from_millis(50);

/// A file of the project. A link to it stays a link, and its owner and permissions stay.
#[derive(Debug)]
pub struct UserFile {
    root: PathBuf,
    relative: String,
    /// With every link followed.
    real: PathBuf,
}

impl UserFile {
    /// The file `relative`, which need not exist, unless the way to it leaves `root`.
    pub fn at(root: &Path, relative: &str) -> Result<Self> {
        let resolve = || {
            let path = root.join(relative);
            let present = path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(root);
            let mut real = unless_absent(present.canonicalize())?
                .ok_or_else(|| io::Error::other("a symbolic link leads to nothing"))?;
            real.extend(path.strip_prefix(present).map_err(io::Error::other)?);
            if !real.starts_with(root.canonicalize()?) {
                return Err(io::Error::other("a symbolic link leads out of the project"));
            }
            Ok(Self { root: root.into(), relative: relative.into(), real })
        };
        resolve().map_err(|cause| failed(relative, &cause))
    }

    /// Replaces its content atomically.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.real.parent().map_or(Ok(()), fs::create_dir_all).map_err(|cause| failed(&self.relative, &cause))?;
        self.edit(None, |_| Ok(Some(bytes.into())))
    }

    /// Replaces its content with what `change` makes of it, if anything: all of it or nothing. A file that does not
    /// exist counts as empty.
    ///
    /// Our own processes take turns. `tool_lock` is the path of another program's lock, from the
    /// root, and the age at which that program takes it for abandoned.
    pub fn edit(
        &self,
        tool_lock: Option<(&str, Duration)>,
        change: impl FnOnce(&[u8]) -> Result<Option<Vec<u8>>>,
    ) -> Result<()> {
        let folder = self.real.parent().unwrap_or(&self.root);
        let _turn = Folder::new(folder, ".").lock_itself(EDIT_WAIT)?;
        let _tool_lock =
            tool_lock.map(|(path, stale_after)| ToolLock::take(&self.root, path, stale_after)).transpose()?;
        // A fixed name, so that what a crash left is removed here.
        let draft = Draft::beside(&self.real, "").map_err(|cause| failed(&self.relative, &cause))?;

        let before = read(&self.real).map_err(|cause| failed(&self.relative, &cause))?;
        let Some(after) = change(before.as_deref().unwrap_or_default())? else { return Ok(()) };
        // An editor takes no lock, so the race with one can only be narrowed.
        let is_unchanged = || match read(&self.real)? {
            now if now == before => Ok(()),
            _ => Err(io::Error::other("another program changed it meanwhile")),
        };
        let replaced = draft.replace(&after, is_unchanged);
        replaced.and_then(|()| sync_folder(folder)).map_err(|cause| failed(&self.relative, &cause))
    }

    /// Removes it, and the folders that this leaves empty.
    pub fn remove(&self) -> Result<()> {
        let path = self.root.join(&self.relative);
        fs::remove_file(&path).map_err(|cause| failed(&self.relative, &cause))?;
        let _ = path.ancestors().skip(1).take_while(|folder| *folder != self.root).try_for_each(fs::remove_dir);
        Ok(())
    }
}

/// Replaces the file that a user named for output, whole or not at all. A device or a pipe is simply written to.
pub fn write_output(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path.metadata().is_ok_and(|target| !target.is_file()) {
        return fs::write(path, bytes);
    }
    let real = unless_absent(path.canonicalize())?.unwrap_or_else(|| path.into());
    Draft::beside(&real, &format!(".{}", std::process::id()))?.replace(bytes, || Ok(()))
}

/// Another program's lock, which is held by whoever makes a folder or a file at its path.
struct ToolLock(PathBuf);

impl ToolLock {
    fn take(root: &Path, relative: &str, stale_after: Duration) -> Result<Self> {
        let path = root.join(relative);
        let started = Instant::now();
        path.parent().map(fs::create_dir_all).transpose().map_err(|cause| failed(relative, &cause))?;
        loop {
            match fs::create_dir(&path) {
                Ok(()) => return Ok(Self(path)),
                Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => return Err(failed(relative, &cause)),
                Err(_) if started.elapsed() > 2 * stale_after => {
                    let busy = Error::new(Code::Busy, "another program holds this lock", "try again in a moment");
                    return Err(busy.at(Place::file(relative)));
                }
                Err(_) => {}
            }
            let age = path.symlink_metadata().and_then(|it| it.modified()).ok().and_then(|made| made.elapsed().ok());
            if age.is_some_and(|age| age > stale_after) {
                // If the lock cannot be removed, the wait ends as busy.
                let _ = fs::remove_dir(&path).or_else(|_| fs::remove_file(&path));
            }
            std::thread::sleep(TOOL_LOCK_POLL);
        }
    }
}

impl Drop for ToolLock {
    fn drop(&mut self) {
        // A lock that cannot be removed is taken for abandoned once it is old enough.
        let _ = fs::remove_dir(&self.0);
    }
}

fn failed(relative: &str, cause: &io::Error) -> Error {
    Error::new(Code::StoreUnavailable, format!("cannot write this path: {cause}"), "check the path and its permissions")
        .at(Place::file(relative))
}
