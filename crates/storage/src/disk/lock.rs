//! Locks, as `flock(2)` has them.

use std::fs::File;
use std::time::{Duration, Instant};

use project_state_base::{Code, Error, Place, Result};

use super::Folder;

const LOCK_POLL: Duration = Duration::from_millis(2);

/// A held `flock`, released on drop or when the process dies.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Folder {
    /// Takes an exclusive `flock` on `name`, trying for at most `wait`.
    pub fn lock(&self, name: &str, wait: Duration) -> Result<Lock> {
        self.acquire(self.open_for_append(name)?, name, wait)
    }

    /// Like [`Self::lock`], on the folder itself, for one that git tracks and a lock file would litter.
    pub fn lock_itself(&self, wait: Duration) -> Result<Lock> {
        self.create()?;
        self.acquire(File::open(self.location()).map_err(self.failed("open", ""))?, "", wait)
    }

    fn acquire(&self, file: File, name: &str, wait: Duration) -> Result<Lock> {
        let started = Instant::now();
        loop {
            match fs4::FileExt::try_lock(&file) {
                Ok(()) => return Ok(Lock { _file: file }),
                Err(fs4::TryLockError::Error(error)) => return Err(self.failed("lock", name)(error)),
                Err(fs4::TryLockError::WouldBlock) if started.elapsed() < wait => std::thread::sleep(LOCK_POLL),
                Err(fs4::TryLockError::WouldBlock) => {
                    let next_step = "try again in a moment; never delete a lock file";
                    let busy = Error::new(Code::Busy, "another process holds this lock", next_step);
                    return Err(busy.at(Place::file(self.relative_path(name))));
                }
            }
        }
    }

    /// Says so if a process holds the lock `name` now.
    pub fn held(&self, name: &str) -> Option<Error> {
        let (file, path) = (self.path(name), self.relative_path(name));
        let is_held = |file: File| matches!(fs4::FileExt::try_lock_shared(&file), Err(fs4::TryLockError::WouldBlock));
        let next_step =
            format!("if it stays held, stop the process that `lsof {path}` names; never delete a lock file");
        let held = Error::new(Code::Busy, "a process holds this lock", next_step).at(Place::file(path));
        (file.is_file() && File::open(file).is_ok_and(is_held)).then_some(held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_lock_is_busy_until_it_is_dropped() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::new(root.path(), "locks");
        let held = folder.lock("one", Duration::ZERO).unwrap();
        assert_eq!(folder.lock("one", Duration::ZERO).unwrap_err().code, Code::Busy);
        drop(held);
        folder.lock("one", Duration::ZERO).unwrap();
    }
}
