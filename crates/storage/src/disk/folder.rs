//! Durable writes in a folder of the project.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use project_state_base::{Code, Error, Place, Result};

use super::{Sharing, list, open_within, read, read_to_end, sync_folder, unless_absent};

/// A projection is several times the size of its ledgers.
const OWN_FILE_BYTES: u64 = 1 << 30;
const GIT_RULES: &str = ".gitignore";

/// Who may read a file that is being created.
#[derive(Debug, Clone, Copy)]
pub enum Access {
    /// Mode 0644.
    Shared,
    /// Mode 0600.
    Private,
}

/// A folder of the project that we write in. No write through it leaves the project.
#[derive(Debug, Clone)]
pub struct Folder {
    root: PathBuf,
    relative: String,
    sharing: Sharing,
}

impl Folder {
    /// Names the folder `relative` under `root`, without touching the disk.
    pub fn new(root: &Path, relative: impl Into<String>) -> Self {
        Self { root: root.to_owned(), relative: relative.into(), sharing: Sharing::Umask }
    }

    /// Has what is created in it, and on the way to it, shared like this.
    #[must_use]
    pub fn shared(self, sharing: Sharing) -> Self {
        Self { sharing, ..self }
    }

    /// For the file `name`, which a library may have created.
    pub(crate) fn share(&self, name: &str) {
        self.sharing.apply_to(&self.path(name));
    }

    /// A folder inside this one.
    #[must_use]
    pub fn child(&self, name: &str) -> Self {
        Self::new(&self.root, self.relative_path(name)).shared(self.sharing)
    }

    /// The path of `name` as users see it: from the project root.
    pub fn relative_path(&self, name: &str) -> String {
        format!("{}/{name}", self.relative)
    }

    /// The full path of `name`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.location().join(name)
    }

    pub(super) fn location(&self) -> PathBuf {
        self.root.join(&self.relative)
    }

    /// Whether the folder is on disk.
    pub fn exists(&self) -> bool {
        self.location().is_dir()
    }

    /// Reads `name`, if it exists.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.read_with(name, read_to_end)
    }

    /// Reads `name`, which users and other programs write too, if it exists.
    pub fn read_input(&self, name: &str) -> Result<Option<Vec<u8>>> {
        read(&self.path(name)).map_err(self.failed("read", name))
    }

    /// What `read` makes of the open file `name`, if it exists.
    pub(crate) fn read_with<T>(&self, name: &str, read: impl FnOnce(File) -> io::Result<T>) -> Result<Option<T>> {
        let file = open_within(&self.path(name), OWN_FILE_BYTES);
        file.and_then(|opened| opened.map(|it| read(it.file)).transpose()).map_err(self.failed("read", name))
    }

    /// The sorted names in the folder.
    pub fn list(&self) -> Result<Vec<String>> {
        list(&self.location()).map_err(self.failed("list", ""))
    }

    /// Creates the folder and its parents, durably, where they are missing.
    pub fn create(&self) -> Result<()> {
        let create = || {
            let mut parent = self.root.clone();
            for segment in self.relative.split('/') {
                let folder = parent.join(segment);
                match fs::create_dir(&folder) {
                    Ok(()) => {
                        self.sharing.apply_to(&folder);
                        sync_folder(&parent)?;
                    }
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => self.stay_inside(&folder)?,
                    Err(error) => return Err(error),
                }
                parent = folder;
            }
            Ok(())
        };
        create().map_err(self.failed("create", ""))
    }

    /// Whether the folder is missing, or holds nothing but rules for git.
    pub fn is_unused(&self) -> Result<bool> {
        Ok(self.list()?.iter().all(|name| name == GIT_RULES))
    }

    /// Makes git ignore everything in the folder, unless it already has rules of its own.
    pub fn hide_from_git(&self) -> Result<()> {
        if self.is_hidden_from_git() { Ok(()) } else { self.append(GIT_RULES, b"*\n") }
    }

    /// Whether it has rules for git.
    pub fn is_hidden_from_git(&self) -> bool {
        fs::metadata(self.path(GIT_RULES)).is_ok_and(|rules| rules.len() > 0)
    }

    /// The full path of `name`, once it is safe to open for writing.
    pub(crate) fn writable_path(&self, name: &str) -> Result<PathBuf> {
        self.create().and_then(|()| self.checked_path(name))
    }

    /// The same, in a folder that is known to exist.
    pub(crate) fn checked_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.path(name);
        let check = || {
            self.stay_inside(&path)?;
            match unless_absent(fs::metadata(&path))? {
                Some(metadata) if !metadata.is_file() => Err(io::Error::other("not a regular file")),
                _ => Ok(()),
            }
        };
        check().map_err(self.failed("write", name))?;
        Ok(path)
    }

    /// Replaces `name` atomically and durably. See [`Folder::stage`].
    pub fn replace(&self, name: &str, bytes: &[u8], access: Access) -> Result<()> {
        self.stage(name, bytes, access)?.commit()
    }

    /// Writes and syncs the next content of `name` beside it.
    ///
    /// The caller holds a lock that covers `name`. That lets the temporary name be fixed, so what
    /// a crash leaves behind is removed by the next write.
    pub fn stage<'a>(&'a self, name: &'a str, bytes: &[u8], access: Access) -> Result<Staged<'a>> {
        self.create()?;
        let temporary = self.path(&format!(".{name}.project-state.tmp"));
        let staged = Staged { folder: self, name, temporary };
        let write = || {
            unless_absent(fs::remove_file(&staged.temporary))?;
            let mode = match access {
                Access::Shared => 0o644,
                Access::Private => 0o600,
            };
            let mut file = OpenOptions::new().write(true).create_new(true).mode(mode).open(&staged.temporary)?;
            if let Access::Shared = access {
                self.sharing.apply_to(&staged.temporary);
            }
            file.write_all(bytes)?;
            file.sync_all()
        };
        write().map_err(self.failed("write", name))?;
        Ok(staged)
    }

    /// Replaces `name` atomically, with no lock and no sync, for a file that can be lost.
    pub fn replace_lightly(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.create()?;
        let staged = Staged { folder: self, name, temporary: self.path(&format!(".{}.{name}", std::process::id())) };
        OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(0o644)
            .open(&staged.temporary)
            .and_then(|mut file| file.write_all(bytes))
            .map_err(self.failed("write", name))?;
        staged.commit_lightly()
    }

    /// Removes what it can of the files that end in `.ending`, but for the newest `kept`.
    pub(crate) fn evict(&self, ending: &str, kept: usize) {
        let names = self.create().and_then(|()| self.list()).unwrap_or_default().into_iter();
        let mut paths: Vec<_> =
            names.map(|name| self.path(&name)).filter(|it| it.extension().is_some_and(|it| it == ending)).collect();
        paths.sort_by_cached_key(|path| std::cmp::Reverse(path.symlink_metadata().and_then(|it| it.modified()).ok()));
        for path in paths.iter().skip(kept) {
            let _ = fs::remove_file(path);
        }
    }

    /// Appends `bytes` to `name` in one write, so that concurrent writers do not interleave.
    pub fn append(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.open_for_append(name)?.write_all(bytes).map_err(self.failed("append to", name))
    }

    /// Gives the file `from` the name `to`.
    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        fs::rename(self.writable_path(from)?, self.path(to)).map_err(self.failed("rename", from))
    }

    /// Gives the folder `from` the name `to`, durably.
    pub fn rename_child(&self, from: &str, to: &str) -> Result<()> {
        self.create()?;
        fs::rename(self.path(from), self.path(to)).map_err(self.failed("rename", from))?;
        sync_folder(&self.location()).map_err(self.failed("rename", from))
    }

    /// Removes the folder `name` with all that it holds.
    pub fn remove_child(&self, name: &str) -> Result<()> {
        self.create()?;
        unless_absent(fs::remove_dir_all(self.path(name))).map(drop).map_err(self.failed("remove", name))
    }

    pub(super) fn open_for_append(&self, name: &str) -> Result<File> {
        let path = self.writable_path(name)?;
        let file = OpenOptions::new().append(true).create(true).mode(0o644).open(path);
        file.inspect(|_| self.share(name)).map_err(self.failed("open", name))
    }

    fn stay_inside(&self, path: &Path) -> io::Result<()> {
        if path.is_symlink() && !path.canonicalize()?.starts_with(self.root.canonicalize()?) {
            return Err(io::Error::other("a symbolic link leads out of the project"));
        }
        Ok(())
    }

    pub(super) fn failed<'a>(&'a self, action: &'a str, name: &'a str) -> impl Fn(io::Error) -> Error + 'a {
        move |cause| {
            let next_step = "check the path, its permissions and the free space, then run the command again";
            Error::new(Code::StoreUnavailable, format!("cannot {action} this path: {cause}"), next_step)
                .at(Place::file(self.relative_path(name)))
        }
    }
}

/// A file's next content, on disk but not yet visible. Dropping it discards the content.
#[derive(Debug)]
pub struct Staged<'a> {
    folder: &'a Folder,
    name: &'a str,
    temporary: PathBuf,
}

impl Staged<'_> {
    /// Renames the content into place and syncs the folder.
    pub fn commit(self) -> Result<()> {
        let (folder, name) = (self.folder, self.name);
        self.commit_lightly()?;
        sync_folder(&folder.location()).map_err(folder.failed("replace", name))
    }

    /// Renames the content into place, for a file that can be made again.
    pub fn commit_lightly(self) -> Result<()> {
        fs::rename(&self.temporary, self.folder.path(self.name)).map_err(self.folder.failed("replace", self.name))
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        // Already gone after a commit; otherwise the next write removes it.
        let _ = fs::remove_file(&self.temporary);
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_staged_write_that_is_dropped_leaves_the_old_content_and_no_litter() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::new(root.path(), "a/b");
        folder.replace("file", b"old", Access::Shared).unwrap();
        drop(folder.stage("file", b"new", Access::Shared).unwrap());
        assert_eq!(folder.read("file").unwrap().unwrap(), b"old");
        assert_eq!(folder.list().unwrap(), ["file"]);
    }

    #[test]
    fn no_link_carries_a_write_out_of_the_project() {
        let (root, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        symlink(outside.path(), root.path().join("linked")).unwrap();
        Folder::new(root.path(), "linked/deeper").replace("file", b"x", Access::Shared).unwrap_err();

        let folder = Folder::new(root.path(), "real");
        folder.create().unwrap();
        symlink(outside.path().join("log"), folder.path("log")).unwrap();
        folder.append("log", b"x").unwrap_err();
        assert!(list(outside.path()).unwrap().is_empty());
    }
}
