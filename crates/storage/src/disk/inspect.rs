//! Looking at files without changing them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::Folder;

impl Folder {
    /// Whether users other than its owner may read or write `name`.
    pub fn is_exposed(&self, name: &str) -> bool {
        fs::metadata(self.path(name)).is_ok_and(|metadata| metadata.permissions().mode() & 0o077 != 0)
    }

    /// Fails unless a file can be made in it, which is tried if it exists.
    pub fn try_writing(&self) -> project_state_base::Result<()> {
        let name = format!("probe-{}", std::process::id());
        if self.exists() { self.stage(&name, b"", super::Access::Private).map(drop) } else { Ok(()) }
    }
}

/// Whether a shell would find the program `name`.
pub fn is_on_path(name: &str) -> bool {
    let runs = |path: &Path| fs::metadata(path).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| runs(&folder.join(name)))
}
