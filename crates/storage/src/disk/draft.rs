//! The next content of a user's file, until it takes that file's place.
//!
//! It is in a folder of its own that git ignores, so that no copy which a crash leaves is ever committed, and so that
//! its name does not depend on the file's, which may be as long as a name can be.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use super::unless_absent;

pub(super) struct Draft<'a> {
    real: &'a Path,
    folder: PathBuf,
}

impl<'a> Draft<'a> {
    /// Removes what an earlier one with this `suffix` has left. The caller sees to it that none is in use.
    pub(super) fn beside(real: &'a Path, suffix: &str) -> io::Result<Self> {
        let folder = real.with_file_name(format!(".project-state{suffix}.tmp"));
        unless_absent(fs::remove_dir_all(&folder)).map(|_| Self { real, folder })
    }

    /// Gives the file these `bytes` if `last_check` passes.
    pub(super) fn replace(self, bytes: &[u8], last_check: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        fs::create_dir(&self.folder)?;
        fs::write(self.folder.join(".gitignore"), "*")?;
        let path = self.folder.join("next");
        let mut file = File::create_new(&path)?;
        let old = unless_absent(fs::metadata(self.real))?;
        let can_take_its_place = old.map_or(Ok(true), |old| imitate(&file, &old))?;
        file.write_all(bytes)?;
        file.sync_all()?;
        last_check()?;
        if can_take_its_place {
            return fs::rename(path, self.real);
        }
        // This is not atomic, but a crash leaves the whole content in the draft.
        let mut real = File::options().write(true).open(self.real)?;
        real.write_all(bytes).and_then(|()| real.set_len(bytes.len() as u64)).and_then(|()| real.sync_all())
    }
}

/// Gives `file` the owner and permissions of `old`. False if a rename would still change who has it: only root can
/// give a file away, and its other names would keep the old content.
fn imitate(file: &File, old: &Metadata) -> io::Result<bool> {
    let has_its_owner = fchown(file, Some(old.uid()), Some(old.gid())).is_ok();
    file.set_permissions(old.permissions()).map(|()| has_its_owner && old.nlink() == 1)
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        // The copy goes before the rule that hides it.
        let _ = fs::remove_file(self.folder.join("next"));
        let _ = fs::remove_dir_all(&self.folder);
    }
}
