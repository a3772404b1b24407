//! Copies of files that a merge or a repair replaced. Each is named for its content, so none is ever written over.

use std::fs;

use project_state_base::{Code, Error, Place, Result};
use project_state_storage::disk::{Access, Folder};

use super::conflicts::conflict_line;
use super::seals;

/// A file, and the folder in which its other contents are kept.
pub(super) struct Slot {
    pub(super) folder: Folder,
    pub(super) name: String,
    pub(super) kept_in: Folder,
}

impl Slot {
    pub(super) fn path(&self) -> String {
        self.folder.relative_path(&self.name)
    }

    pub(super) fn read(&self) -> Result<Option<Vec<u8>>> {
        self.folder.read(&self.name)
    }

    /// The start of the names of its copies.
    fn stem(&self) -> String {
        format!("{}.kept-", self.name.trim_end_matches(".json"))
    }

    /// Keeps `bytes` as a copy, and gives its path.
    pub(super) fn keep(&self, bytes: &[u8]) -> Result<String> {
        let name = format!("{}{:.12}.json", self.stem(), seals::hash(bytes).to_string());
        self.kept_in.replace(&name, bytes, Access::Private)?;
        Ok(self.kept_in.relative_path(&name))
    }

    pub(super) fn copies(&self) -> Result<Vec<Vec<u8>>> {
        let stem = self.stem();
        let names = self.kept_in.list()?.into_iter().filter(|name| name.starts_with(&stem));
        names.filter_map(|name| self.kept_in.read(&name).transpose()).collect()
    }

    /// Makes the file hold `new`, or removes it. What it held is kept first, unless that is git's conflict markers or
    /// `is_held_elsewhere`. Gives the copy's path.
    pub(super) fn set(&self, new: Option<&[u8]>, is_held_elsewhere: impl Fn(&[u8]) -> bool) -> Result<Option<String>> {
        let old = self.read()?;
        if old.as_deref().map(seals::hash) == new.map(seals::hash) {
            return Ok(None);
        }
        let worth_keeping = old.filter(|old| conflict_line(old).is_none() && !is_held_elsewhere(old));
        let copy = worth_keeping.map(|old| self.keep(&old)).transpose()?;
        match new {
            Some(bytes) => self.folder.replace(&self.name, bytes, Access::Private)?,
            None => self.remove()?,
        }
        Ok(copy)
    }

    fn remove(&self) -> Result<()> {
        // This refuses a folder that is a link out of the project.
        self.folder.create()?;
        fs::remove_file(self.folder.path(&self.name)).map_err(|cause| {
            let next_step = "check the path and its permissions, then run the command again";
            Error::new(Code::StoreUnavailable, format!("cannot remove this path: {cause}"), next_step)
                .at(Place::file(self.path()))
        })
    }
}
