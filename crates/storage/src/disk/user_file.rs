//! Files that belong to the user, and that we edit only when asked to.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use project_state_base::{Code, Error, Place, Result};

use super::unless_absent;

/// A file of the project. A link to it stays a link, and its permissions stay.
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
        let temporary = self.real.with_extension(format!("{}.tmp", std::process::id()));
        let write = || {
            self.real.parent().map(fs::create_dir_all).transpose()?;
            let mut file = OpenOptions::new().write(true).create_new(true).open(&temporary)?;
            unless_absent(fs::metadata(&self.real))?.map(|old| file.set_permissions(old.permissions())).transpose()?;
            file.write_all(bytes).and_then(|()| file.sync_all()).and_then(|()| fs::rename(&temporary, &self.real))
        };
        write().inspect_err(|_| drop(fs::remove_file(&temporary))).map_err(|cause| failed(&self.relative, &cause))
    }

    /// Removes it, and the folders that this leaves empty. One that is linked to is only emptied.
    pub fn remove(&self) -> Result<()> {
        let path = self.root.join(&self.relative);
        if path.is_symlink() {
            return self.write(b"");
        }
        fs::remove_file(&path).map_err(|cause| failed(&self.relative, &cause))?;
        let _ = path.ancestors().skip(1).take_while(|folder| *folder != self.root).try_for_each(fs::remove_dir);
        Ok(())
    }
}

fn failed(relative: &str, cause: &io::Error) -> Error {
    Error::new(Code::StoreUnavailable, format!("cannot write this path: {cause}"), "check the path and its permissions")
        .at(Place::file(relative))
}
