//! Who else may use the files that we create.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const SET_GROUP: u32 = 0o2000;

/// The permissions of new files, in the terms of git's `core.sharedRepository`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Those that the user's umask leaves.
    Umask,
    /// Those, and these.
    AtLeast(u32),
    /// These.
    Exactly(u32),
}

impl Sharing {
    /// Only its owner can change a file, and whoever made it has done so, so a failure is of no interest.
    pub(super) fn apply_to(self, path: &Path) {
        let (kept, added) = match self {
            Self::Umask => return,
            Self::AtLeast(mode) => (0o777, mode & 0o666),
            Self::Exactly(mode) => (0, mode & 0o666),
        };
        let Ok(metadata) = fs::metadata(path) else { return };
        let mode = metadata.permissions().mode() & kept | added;
        // Whoever may read a folder may enter it, and what is made there stays in its group.
        let mode = if metadata.is_dir() { mode | (mode & 0o444) >> 2 | SET_GROUP } else { mode };
        if mode != metadata.permissions().mode() & 0o7777 {
            let _ = fs::set_permissions(path, Permissions::from_mode(mode));
        }
    }
}
